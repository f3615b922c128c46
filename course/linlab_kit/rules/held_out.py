"""The rule for predictions that are marked on how near they come to held-out targets."""

import math
from typing import Any

import numpy as np

from linlab_kit.marking.compare import Problem, as_numbers, as_shape
from linlab_kit.marking.rules import rule
from linlab_kit.marking.sheet import Case


@rule
def near_held_out_targets(value: Any, case: Case) -> Problem | None:
    """For the arguments (X_train, t_train, X_test).

    `case.expected` holds the test targets, and the greatest distance from them that passes.
    """
    t, limit = case.expected
    shapes = {(len(t), 1): "column-vector", np.shape(case.args[1]): "predicts-training-rows"}
    shape = as_numbers(value).shape
    if shape != t.shape and shape in shapes:
        detail = f"It has shape {shape}, and should have shape {t.shape}."
        return Problem("The result has the wrong shape.", mistake=shapes[shape], detail=detail)
    y = as_shape(value, t.shape)
    if not np.isfinite(y).all():
        return Problem("The result holds nan or inf.", mistake="not-finite")
    distance = math.dist(y, t)
    if distance <= limit:
        return None
    return Problem(
        "The held-out error is too large for this tier.",
        "Look at your residuals on the practice cohort: what pattern is left? "
        "If you use a penalty, are the columns on one scale before it acts?",
        _symptom(y, case),
        f"Its RMSE is {distance / limit:.3g} times the tier's limit.",
    )


def _symptom(y: np.ndarray, case: Case) -> str | None:
    """The id of what plainly ails predictions that miss. Its hint is in the lesson's checks."""
    (_, t_train, X_test), (t, limit) = case.args, case.expected
    spread = t.std()
    if np.ptp(y) <= 1e-9 * spread:
        return "constant-prediction"
    if len(t_train) < 3 * X_test.shape[1] and y.std() > spread / 2:
        return "overfitted"
    if not y.std() < 3 * spread:
        return "wild-predictions"
    if abs(y.mean()) < spread / 10 and y.std() < spread / 10:
        return "standardised-targets"
    correlation = np.corrcoef(y, t)[0, 1]
    if abs(correlation) < 0.3:
        return "unrelated-to-targets"
    if correlation < 0.6:
        return None
    offset, selection = y.mean() - t.mean(), t.mean() - t_train.mean()
    timid = y.std() < 0.65 * correlation * spread
    if not timid and abs(selection) > spread / 3 and abs(offset + selection) < abs(selection) / 4:
        return "test-set-statistics"
    if abs(offset) > spread and math.dist(y - offset, t) <= limit:
        return "shifted"
    if _curved_part(y, X_test) < 1e-6 * spread and _curved_part(t, X_test) > limit:
        return "straight-only"
    return "over-shrunk" if timid else None


def _curved_part(values: np.ndarray, X: np.ndarray) -> float:
    """How far `values` lie from all that is a constant plus multiples of the columns of X."""
    directions = np.linalg.qr(X - X.mean(axis=0))[0]
    centred = values - values.mean()
    return math.dist(centred, directions @ (centred @ directions))
