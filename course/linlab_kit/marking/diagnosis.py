"""Name the mistake behind a wrong answer, only where the evidence leaves little doubt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from linlab_kit.marking.calling import Outcome
from linlab_kit.marking.compare import (
    Problem,
    WrongForm,
    as_numbers,
    close,
    compare,
    parts_of,
    split_like,
)
from linlab_kit.marking.inspection import Facts
from linlab_kit.marking.sheet import Case, Sheet
from linlab_kit.marking.slips import SLIPS

_SIZE_SLIPS = ("shapes-do-not-fit", "index-out-of-range")


@dataclass(frozen=True)
class Trial:
    group: str
    case: Case
    outcome: Outcome
    problem: Problem | None


def diagnose(sheet: Sheet, trials: list[Trial], facts: Facts) -> Problem:
    """The first problem among `trials`, with the best explanation that there is for it."""
    first = next(trial for trial in trials if trial.problem)
    problem = first.problem
    assert problem is not None
    if problem.mistake:
        return replace(problem, hint=sheet.hints.get(problem.mistake, problem.hint))
    found = _known(sheet, trials, first) or _general(trials) or _from_code(sheet, facts, first)
    return replace(problem, mistake=found[0], hint=found[1]) if found else problem


def _known(sheet: Sheet, trials: list[Trial], first: Trial) -> tuple[str, str] | None:
    """The known mistake that acts like the answer on the whole of the first failed group.

    Elsewhere the answer may be wrong in further ways, but not right where the mistake is wrong.
    """
    best, most = None, 0
    for mistake in sheet.hints:
        alike = [_acts_like(mistake, trial) for trial in trials]
        pairs = list(zip(alike, trials, strict=True))
        if any(not same and (t.group == first.group or not t.problem) for same, t in pairs):
            continue
        # Any two functions can raise on the same input, so only values count as evidence.
        if (
            any(same and t.problem and not t.outcome.error for same, t in pairs)
            and sum(alike) > most
        ):
            best, most = mistake, sum(alike)
    return (best, sheet.hints[best]) if best else None


def _acts_like(mistake: str, trial: Trial) -> bool:
    case, outcome = trial.case, trial.outcome
    if outcome.error or mistake not in case.mistaken:
        return bool(outcome.error) and mistake not in case.mistaken
    if case.rule != "same_values" and not trial.problem:
        return True  # many values are right here, so a right one tells nothing
    try:
        return compare(outcome.value, case.mistaken[mistake], case) is None
    except (ValueError, TypeError):  # the mistake's own result is not an array
        return False


Distortion = Callable[[np.ndarray, Case], np.ndarray]


def _size(case: Case, axis: int) -> float:
    shape = next((arg.shape for arg in case.args if isinstance(arg, np.ndarray)), ())
    return shape[axis] if axis < len(shape) else np.nan


def _distortions() -> Iterator[tuple[str, str, Distortion]]:
    yield "wrong-sign", "The sign is flipped. Check the order of a subtraction.", lambda v, c: -v
    yield (
        "column-vector",
        "The numbers are right, but stand in a column of shape (N, 1). Vectors here are (N,).",
        lambda v, c: v[..., None] if v.ndim == 1 else v,
    )
    yield (
        "row-vector",
        "The numbers are right, but are wrapped in an extra axis of length 1.",
        lambda v, c: v[None],
    )
    yield (
        "transposed",
        "The numbers are right, but rows and columns have changed places.",
        lambda v, c: v.T,
    )
    two, mean = "Look for a 2 or a ½.", "Is it a sum or a mean, and over which axis?"
    rows, columns = "N, the number of rows", "D, the number of columns"
    factors: list[tuple[str, str, str, Callable[[Case], float]]] = [
        ("2", "2", two, lambda c: 2),
        ("4", "4", two, lambda c: 4),
        ("n", rows, mean, lambda c: _size(c, 0)),
        ("2n", f"2{rows}", f"{mean} {two}", lambda c: 2 * _size(c, 0)),
        ("half-n", f"half of {rows}", f"{mean} {two}", lambda c: _size(c, 0) / 2),
        ("root-n", f"the root of {rows}", mean, lambda c: _size(c, 0) ** 0.5),
        ("d", columns, mean, lambda c: _size(c, 1)),
        ("n-over-d", "N/D", "Check which size you divide by.", lambda c: _size(c, 0) / _size(c, 1)),
        (
            "n-minus-one",
            "N/(N − 1)",
            "Check whether you divide by N or by N − 1.",
            lambda c: np.divide(_size(c, 0), _size(c, 0) - 1),
        ),
    ]
    for key, name, advice, factor in factors:
        for power, side in ((1, "large"), (-1, "small")):
            hint = f"The values are too {side} by a factor of {name}. {advice}"
            yield f"factor-{key}-too-{side}", hint, _scaled(factor, power)
    yield (
        "wrong-sign-and-factor-2",
        f"The sign is flipped, and the size is doubled. {two}",
        lambda v, c: -2 * v,
    )
    yield "squared", "Yours is the square of the right result.", lambda v, c: v**2
    yield "square-root", "Yours is the square root of the right result.", lambda v, c: np.sqrt(v)


def _scaled(factor: Callable[[Case], float], power: int) -> Distortion:
    return lambda value, case: value * np.float64(factor(case)) ** power


def _general(trials: list[Trial]) -> tuple[str, str] | None:
    """One simple distortion that turns the right values into the answer's, on every case."""
    try:
        results = [
            (t.case, [as_numbers(p) for p in split_like(t.outcome.value, t.case.expected)])
            for t in trials
            if t.case.rule == "same_values"
        ]
    except WrongForm:
        return None
    wrong = {
        part
        for case, gots in results
        for part, right in enumerate(parts_of(case.expected))
        if not close(gots[part], right, case)
    }
    if not wrong:
        return None

    def explains(distorted: Callable[[list[np.ndarray], int, Case], Any]) -> bool:
        for case, gots in results:
            for part in wrong:
                value = distorted(parts_of(case.expected), part, case)
                if not (np.isfinite(value).all() and close(gots[part], value, case)):
                    return False
        return True

    if len(wrong) > 1 and explains(lambda rights, part, case: rights[-1 - part]):
        return "swapped-order", "The parts are right, but come back in the wrong order."
    for mistake, hint, distort in _distortions():
        if explains(_on_part(distort)):
            return mistake, hint
    return None


def _on_part(distort: Distortion) -> Callable[[list[np.ndarray], int, Case], np.ndarray]:
    return lambda rights, part, case: distort(rights[part], case)


def _from_code(sheet: Sheet, facts: Facts, first: Trial) -> tuple[str, str] | None:
    slip = first.outcome.slip
    # The notebook's own data explains wrong values and shapes that do not fit, but no other error.
    if facts.global_data and (not first.outcome.error or slip in _SIZE_SLIPS):
        return "global-used", (
            f"Your function reads `{facts.global_data[0]}` from the notebook. "
            "It must work on any data, so use only what it gets through its arguments."
        )
    if slip:
        return slip, SLIPS[slip].hint
    ignored = [name for position, name in enumerate(sheet.parameters) if position in facts.unused]
    if ignored and not first.outcome.error:
        return "argument-ignored", f"Your function never uses `{ignored[0]}`. Where does it belong?"
    return None
