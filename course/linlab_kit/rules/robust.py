"""The rule for a Huber fit, which is marked only on how near its total loss is to the least."""

from typing import Any

import numpy as np

from linlab_kit.marking.compare import Problem, as_parts, as_shape
from linlab_kit.marking.rules import rule
from linlab_kit.marking.sheet import Case

# A case's own tolerance says only how near to a known mistake an answer must be to get its name.
ALLOWED = 1e-6


@rule
def least_huber_loss(value: Any, case: Case) -> Problem | None:
    X, t, delta = case.args

    def loss(w: np.ndarray, b: Any) -> float:
        size = abs(X @ w + b - t)
        within = np.minimum(size, delta)
        return float(within @ (size - within / 2))

    w, b = as_parts(value, 2)
    ratio = loss(as_shape(w, X.shape[1:], "w"), as_shape(b, (), "b")) / loss(*case.expected)
    if ratio <= 1 + ALLOWED:
        return None
    if not np.isfinite(ratio):
        hint = "Look for a division by zero, or the root of a negative row weight."
        return Problem("The parameters are huge, or are nan or inf.", hint)
    hint = (
        "Print w after each round. If it is still moving, go on for longer. "
        "If it has settled, check your row weights against the lesson."
    )
    what = "The total loss is above the least by more than is allowed."
    return Problem(what, hint, detail=f"It is {ratio:.7g} times the least.")
