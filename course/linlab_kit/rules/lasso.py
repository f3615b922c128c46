"""The rule for a lasso fit, which is marked only on how near its objective is to the least.

A case expects (best, least, slope, curvature): the best weights with the bias last, their
objective, and the cost's first and second derivatives there. The cost is quadratic, so these
give its value everywhere, and the kit needs no code for it.
"""

from typing import Any

import numpy as np

from linlab_kit.marking.compare import Problem, as_numbers, as_parts, as_shape
from linlab_kit.marking.rules import rule
from linlab_kit.marking.sheet import Case

# An iterative answer only approaches a wrong target. It is taken to be aiming at one when it
# misses that by less than this share of its distance from the right one.
NEAR = 0.03
TOO_HIGH = "The objective is above the least by more than is allowed."


@rule
def least_lasso_objective(value: Any, case: Case) -> Problem | None:
    best, least, slope, curvature = case.expected
    w, b = as_parts(value, 2)
    if as_numbers(w).shape == () and as_numbers(b).shape == (len(best) - 1,):
        hint = "The weights come first, and then the bias."
        return Problem("The parts come back in the wrong order.", hint, "swapped-order")
    got = np.append(as_shape(w, (len(best) - 1,), "w"), as_shape(b, (), "b"))
    move, lam = got - best, case.args[2]
    growth = np.sum(abs(got[:-1]) - abs(best[:-1]))
    excess = (move @ (slope + curvature @ move / 2) + lam * growth) / least
    if excess <= case.rtol:
        return None
    if not excess < 1e6:
        hint = "If you take steps, they have diverged. Is the learning rate safe for this X?"
        return Problem("The parameters are huge, or are nan or inf.", hint, "diverges")
    detail = f"It is {1 + excess:.5g} times the least."
    if mistake := _aimed_at(got, case):
        return Problem(TOO_HIGH, mistake=mistake, detail=detail)
    if price := _price_solved_for(got, slope + curvature @ move, lam):
        side = "large" if price > lam else "small"
        hint = f"This is the lasso for a λ that is too {side}. What do you threshold by?"
        return Problem(TOO_HIGH, hint, f"lambda-too-{side}", detail)
    hint = (
        "Print the objective as your method runs. If it is still falling, go on for longer. "
        "If it has settled or it jumps about, check each step against the lesson."
    )
    return Problem(TOO_HIGH, hint, detail=detail)


def _aimed_at(got: np.ndarray, case: Case) -> str | None:
    misses = {id: np.linalg.norm(got - np.append(*fit)) for id, fit in case.mistaken.items()}
    near = [id for id in misses if misses[id] < NEAR * np.linalg.norm(got - case.expected[0])]
    return min(near, key=lambda id: float(misses[id]), default=None)


def _price_solved_for(got: np.ndarray, slope: np.ndarray, lam: float) -> float | None:
    """Another λ at which `got` is best: every weight that is not zero is pulled outward by it."""
    kept = got[:-1] != 0
    if kept.sum() < 2:
        return None
    pulls = -slope[:-1][kept] * np.sign(got[:-1][kept])
    price = float(abs(slope[:-1]).max())
    unbalanced = max(abs(pulls - price).max(), abs(slope[-1]))
    return price if unbalanced < NEAR * abs(price - lam) else None
