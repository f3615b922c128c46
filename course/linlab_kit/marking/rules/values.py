"""The rules that look only at the numbers in a result."""

from typing import Any

import numpy as np

from linlab_kit.marking.compare import Problem, as_shape, compare
from linlab_kit.marking.rules import rule
from linlab_kit.marking.sheet import Case


@rule
def same_values(value: Any, case: Case) -> Problem | None:
    return compare(value, case.expected, case)


@rule
def never_negative(value: Any, case: Case) -> Problem | None:
    array = as_shape(value, np.shape(case.expected))
    if np.isfinite(array).all() and (array >= 0).all():
        return None
    hint = (
        "Rounding can push a difference of large numbers below zero. What is the least it can be?"
    )
    return Problem("Some entries are below zero, or are not finite.", hint, "below-zero")
