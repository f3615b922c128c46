"""Rules for fits that rounding can ruin.

A ruined fit's values depend on the order of every sum, so no known mistake can reproduce them.
These rules accept just what `same_values` does, and name the mistake from the kind of failure.
Their groups go last, so that an answer which fails on plain data is diagnosed there.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from linlab_kit.marking.compare import Problem, as_parts, as_shape
from linlab_kit.marking.differences import compare
from linlab_kit.marking.rules import rule
from linlab_kit.marking.sheet import Case


@rule
def accurate_line(value: Any, case: Case) -> Problem | None:
    for part in as_parts(value, 2):
        as_shape(part, ())
    problem = compare(value, case.expected, case)
    return problem and replace(problem, mistake="inaccurate-far-from-zero")


@rule
def shortest_best_fit(value: Any, case: Case) -> Problem | None:
    X, t = case.args
    w = as_shape(value, np.shape(case.expected))
    if compare(w, case.expected, case) is None:
        return None
    if np.linalg.norm(X @ (w - case.expected)) <= case.rtol * np.linalg.norm(t):
        what = "These weights fit as well as any, but are not the shortest that do."
        return Problem(what, mistake="not-shortest")
    return Problem("Other weights fit better than these.", mistake="singular-matrix")
