"""What each argument must be. A name means the same in every function, so one table serves all."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from ._arrays import to_numpy


@dataclass(frozen=True)
class Floats:
    """An array of floats. An axis with the same name has the same length in every argument."""

    axes: tuple[str, ...] | None  # None for any shape
    values: Literal["finite", "non-negative", "weights", "not NaN", "any"] = "finite"
    may_be_empty: bool = True
    sets_dtype: bool = True  # False for settings, which follow the data's library and dtype
    may_be_none: bool = False


Rule: TypeAlias = Floats | Callable[[str, Any], Any]


def number(name: str, value: Any) -> float:
    try:
        if isinstance(value, str) or getattr(value, "ndim", 0) != 0:
            raise TypeError
        result = float(value)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a number, not {value!r}") from None
    if not math.isfinite(result):
        raise ValueError(f"{name} must be finite, not {result}")
    return result


def non_negative(name: str, value: Any) -> float:
    if (result := number(name, value)) < 0:
        raise ValueError(f"{name} must be zero or more, not {result}")
    return result


def positive(name: str, value: Any) -> float:
    if (result := number(name, value)) <= 0:
        raise ValueError(f"{name} must be more than zero, not {result}")
    return result


def fraction(name: str, value: Any) -> float:
    if not 0 <= (result := number(name, value)) <= 1:
        raise ValueError(f"{name} must be between 0 and 1, not {result}")
    return result


def proper_fraction(name: str, value: Any) -> float:
    if not 0 < (result := number(name, value)) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, such as 0.95, not {result}")
    return result


def whole(least: int) -> Callable[[str, Any], int]:
    def rule(name: str, value: Any) -> int:
        try:
            result = operator.index(value)
        except TypeError:
            raise TypeError(f"{name} must be a whole number, not {value!r}") from None
        if result < least:
            raise ValueError(f"{name} must be at least {least}, not {result}")
        return result

    return rule


def list_of(rule: Callable[[str, Any], Any]) -> Callable[[str, Any], list[Any]]:
    def list_rule(name: str, values: Any) -> list[Any]:
        if getattr(values, "ndim", 0) > 0:
            values = to_numpy(values)
        try:
            values = list(values)
        except TypeError:
            raise TypeError(f"{name} must be a sequence, not {values!r}") from None
        if not values:
            raise ValueError(f"{name} is empty")
        return [rule(f"{name}[{i}]", value) for i, value in enumerate(values)]

    return list_rule


def row_lists(name: str, lists: Any, n_rows: int) -> list[np.ndarray]:
    """Folds or epoch orders as NumPy arrays of row numbers, each checked against the data."""
    try:
        lists = [to_numpy(rows) for rows in (to_numpy(lists) if hasattr(lists, "ndim") else lists)]
    except TypeError:
        raise TypeError(f"{name} must be a sequence of arrays of row numbers") from None
    for i, rows in enumerate(lists):
        if rows.ndim != 1 or rows.size == 0 or rows.dtype.kind not in "iu":
            raise ValueError(f"{name}[{i}] must be a non-empty list of whole row numbers")
    if lists and not 0 <= (every := np.concatenate(lists)).min() <= every.max() < n_rows:
        raise ValueError(f"{name} has a row number outside 0 to {n_rows - 1}")
    return lists


def some_rows(rows: Any, shown: int = 5) -> str:
    """The first few row numbers or labels, for a message."""
    listed = ", ".join(str(row) for row in rows[:shown])
    more = f" and {len(rows) - shown:,} more" if len(rows) > shown else ""
    return f"row {listed}" if len(rows) == 1 else f"rows {listed}{more}"


def generator(name: str, value: Any) -> np.random.Generator:
    if not isinstance(value, np.random.Generator):
        raise TypeError(f"{name} must be a Generator, such as np.random.default_rng(0)")
    return value


RULES: dict[str, Rule] = {
    # Data
    "X": Floats(("N", "D")),
    "x": Floats(("N",)),
    "t": Floats(("N",), may_be_empty=False),
    "X_train": Floats(("N_train", "D"), may_be_empty=False),
    "x_train": Floats(("N_train",)),
    "t_train": Floats(("N_train",), may_be_empty=False),
    "X_val": Floats(("N_val", "D")),
    "x_val": Floats(("N_val",)),
    "t_val": Floats(("N_val",), may_be_empty=False),
    "X_test": Floats(("N_test", "D")),
    "X_new": Floats(("M", "D")),
    "R1": Floats(("N_1", "D")),
    "R2": Floats(("N_2", "D")),
    "c": Floats(("D",)),
    "times": Floats(("D",), sets_dtype=False),  # what the function of that name returns
    "weights": Floats(("N",), "weights", sets_dtype=False),
    "sample_weight": Floats(("N",), "weights", sets_dtype=False, may_be_none=True),
    "A": Floats(("N_A", "D")),
    "B": Floats(("N_B", "D")),
    "K": Floats(("N", "N")),
    "predictions": Floats(("models", "points"), may_be_empty=False),
    "truth": Floats(("points",), may_be_empty=False),
    "costs": Floats(("K", "L"), "not NaN", may_be_empty=False),
    # A descent that diverged leaves inf and NaN in these, and its cost can still be asked for.
    "w": Floats(("D",), "any"),
    "W": Floats(("K", "D"), "any"),
    "b": Floats((), "any", sets_dtype=False),
    "y": Floats(("N",), "any"),
    "z": Floats(None, "any"),
    # Settings
    "ws": Floats(("len(ws)",), sets_dtype=False),
    "bs": Floats(("len(bs)",), sets_dtype=False),
    "centers": Floats(("C",), sets_dtype=False),
    "lams": Floats(("L",), "non-negative", may_be_empty=False, sets_dtype=False),
    "gamma": Floats(None, "non-negative", sets_dtype=False),
    "lam": non_negative,
    "alpha": non_negative,
    "alphas": list_of(non_negative),
    "delta": positive,
    "level": proper_fraction,
    "resamples": whole(2),
    "h": positive,
    "q": positive,
    "tol": positive,
    "width": positive,
    "period": positive,
    "test_fraction": fraction,
    "steps": whole(0),
    "epochs": whole(0),
    "degree": whole(0),
    "degrees": list_of(whole(0)),
    "harmonics": whole(0),
    "batch_size": whole(1),
    "max_steps": whole(1),
    "sizes": list_of(whole(1)),
    "n": whole(1),
    "k": whole(1),
    "rng": generator,
}

LAZY_X = Floats(("N", "D"), "any")
"""For solvers that find NaN in XᵀX for nothing, where a look at all of X would slow them down."""
