"""Arguments that are not arrays or numbers, described as data and built just before a call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from linlab_kit.marking.plain import record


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


def build(argument: Any) -> Any:
    """What a function receives for `argument`: always a copy that it is free to damage."""
    if isinstance(argument, Rng):
        return np.random.default_rng(argument.seed)
    if isinstance(argument, Formula):
        return argument.function()
    if isinstance(argument, np.ndarray):
        return argument.copy()
    if isinstance(argument, list | tuple):
        return type(argument)(map(build, argument))
    return argument
