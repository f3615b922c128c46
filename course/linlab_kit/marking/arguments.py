"""Arguments that are not arrays or numbers, described as data and built just before a call."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from linlab_kit.marking.plain import record, value_record
from linlab_kit.marking.snapshots import revived, walk


@record
@dataclass(frozen=True)
class Rng:
    """A fresh NumPy `Generator` with this seed."""

    seed: int


@record
@dataclass(frozen=True)
class Formula:
    """The function of `w` that a NumPy expression spells, such as `np.sum(a * w**3)`."""

    expression: str
    constants: dict[str, Any] = field(default_factory=dict)

    def function(self) -> Callable[[Any], Any]:
        code = compile(self.expression, "<f>", "eval")
        return lambda w: eval(code, {"np": np, **self.constants, "w": np.asarray(w)})


@value_record
@dataclass(frozen=True)
class OnePass:
    """An iterator over `items`, which acts like a reader that has room for only one of them."""

    items: list[Any]

    def iterator(self) -> Iterator[Any]:
        """An item's arrays are filled with zeros as soon as the next item is asked for."""
        for item in self.items:
            yield item
            for part in walk(item):
                if isinstance(part, np.ndarray):
                    part.fill(0)


@value_record
@dataclass(frozen=True)
class Keywords:
    """As a case's last argument, those that are passed by name."""

    by_name: dict[str, Any]


def build(argument: Any) -> Any:
    """What a function receives for `argument`: always a copy that it is free to damage."""
    return revived(argument, _made)


def _made(described: Any) -> Any:
    if isinstance(described, Rng):
        return np.random.default_rng(described.seed)
    if isinstance(described, OnePass):
        return described.iterator()
    return described.function() if isinstance(described, Formula) else described


def split_keywords(args: Sequence[Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if args and isinstance(args[-1], Keywords):
        return tuple(args[:-1]), args[-1].by_name
    return tuple(args), {}


def applied(function: Callable[..., Any], args: Sequence[Any]) -> Any:
    by_position, by_name = split_keywords(args)
    return function(*by_position, **by_name)
