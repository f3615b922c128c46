"""From the outcomes of an exercise's cases to its marks."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from linlab_kit.kinds.kind import Kind
from linlab_kit.marking.arguments import split_keywords
from linlab_kit.marking.calling import TIME_OUT, Outcome, call
from linlab_kit.marking.compare import Problem, WrongForm
from linlab_kit.marking.diagnosis import Trial, diagnose
from linlab_kit.marking.inspection import Facts, facts_about
from linlab_kit.marking.placement import FAULTS, THROUGH_THE_HOST, Placed, unplaced
from linlab_kit.marking.rules import apply_rule
from linlab_kit.marking.sheet import Case, Sheet
from linlab_kit.marking.snapshots import identical

NOT_YET = "Not written yet."
WRONG_FORM = "wrong-form"
TIMED_OUT = Problem(
    "Time-out: the code ran past its time limit.", "Look for a loop that never ends."
)


def not_offered(package: str) -> Problem:
    return Problem(
        f"It uses `{package}`, which this lesson does not offer.",
        "Do without that package. If it is a file of your own, keep it beside the notebook and "
        "hand it in too.",
        "package-not-offered",
    )


@dataclass(frozen=True)
class Verdict:
    sheet: Sheet
    passed: list[bool]  # for each group
    problem: Problem | None = None
    trial: Trial | None = None  # where the problem first shows
    printed: str = ""  # on that case, or else on the first
    slowest: float = 0.0  # the seconds of its longest call
    first_result: Any = None

    @property
    def score(self) -> float:
        return sum(g.points for g, ok in zip(self.sheet.groups, self.passed, strict=True) if ok)

    @property
    def blank(self) -> bool:
        return self.problem is not None and self.problem.what == NOT_YET

    @property
    def timed_out(self) -> bool:
        return self.problem is not None and self.problem.what == TIMED_OUT.what


def failed(sheet: Sheet, problem: Problem) -> Verdict:
    return Verdict(sheet, [False] * len(sheet.groups), problem)


def not_written(sheet: Sheet) -> Verdict:
    return failed(sheet, Problem(NOT_YET, sheet.kind.how_to_begin))


def mark_function(sheet: Sheet, function: Callable[..., Any], seconds: float = math.inf) -> Verdict:
    """Call and mark in one process, which is only for one's own code."""
    outcomes: list[list[Outcome]] = []
    for group in sheet.groups:
        outcomes.append([])
        for case in group.cases:
            outcome = call(function, case.args, group.no_loops, seconds)
            if outcome.error == TIME_OUT:
                return _timed_out(sheet, _trial(group.name, case, outcome, TIMED_OUT))
            outcomes[-1].append(outcome)
    verdict = mark(sheet, outcomes, facts_about(function))
    shown = verdict.trial.outcome if verdict.trial else outcomes[0][0]
    slowest = max(outcome.seconds for group in outcomes for outcome in group)
    return replace(verdict, printed=shown.printed, slowest=slowest)


def _timed_out(sheet: Sheet, trial: Trial) -> Verdict:
    outcome, detail = trial.outcome, f"One call may take {sheet.seconds:g} s."
    if outcome.line:
        detail += f" It was still running line {outcome.line}: `{outcome.error_text}`"
    verdict = failed(sheet, replace(TIMED_OUT, detail=detail))
    return replace(verdict, trial=trial, printed=outcome.printed)


def mark(sheet: Sheet, outcomes: list[list[Outcome]], facts: Facts) -> Verdict:
    """A group earns its points when all its cases pass. `outcomes` has a list for each group."""
    if all(o.error == "NotImplementedError" for group in outcomes for o in group):
        return not_written(sheet)
    with np.errstate(all="ignore"):
        by_group = [
            [
                _trial(group.name, case, outcome, _wrong_result(sheet.kind, case, outcome))
                for case, outcome in zip(group.cases, results, strict=True)
            ]
            for group, results in zip(sheet.groups, outcomes, strict=True)
        ]
        passed = [
            not any(t.problem or _broken_condition(sheet, t) for t in group) for group in by_group
        ]
        trials = [trial for group in by_group for trial in group]
        verdict = Verdict(sheet, passed, first_result=trials[0].outcome.value)
        for trial in trials:
            if trial.problem:
                return replace(verdict, problem=diagnose(sheet, trials, facts), trial=trial)
    for trial in trials:
        if problem := _broken_condition(sheet, trial):
            return replace(verdict, problem=problem, trial=trial)
    return verdict


def _trial(group: str, case: Case, outcome: Outcome, problem: Problem | None) -> Trial:
    is_placed = any(isinstance(arg, Placed) for arg in case.args)
    shown = replace(case, args=unplaced(case.args)) if is_placed else case
    return Trial(group, shown, outcome, problem, case.args)


def _wrong_result(kind: Kind, case: Case, outcome: Outcome) -> Problem | None:
    if outcome.error:
        return _raised(kind, outcome)
    if form := kind.wrong_form(outcome.value):
        return Problem(*form, WRONG_FORM)
    if outcome.value is None and case.expected is not None and kind.is_definition:
        hint = "Is a `return` missing, or does it return a name that is still None?"
        return Problem(f"{kind.subject} returns nothing.", hint, "nothing-returned")
    try:
        problem = apply_rule(outcome.value, case)
    except WrongForm as wrong:
        return wrong.problem
    return problem or _wrong_randomness(outcome) or _misplaced(case, outcome)


def _misplaced(case: Case, outcome: Outcome) -> Problem | None:
    fault = THROUGH_THE_HOST if outcome.reads > case.reads else outcome.placement_fault
    return Problem(*FAULTS[fault], fault) if fault else None


_ERROR_HINTS = {
    "NotImplementedError": "It reaches unwritten code, here or in a function that it calls.",
    "MemoryError": "Look for an array that is far larger than the result needs.",
}


def _raised(kind: Kind, outcome: Outcome) -> Problem:
    if outcome.package:
        return not_offered(outcome.package)
    where = f" on line {outcome.line}" if outcome.line else ""
    hint = _ERROR_HINTS.get(outcome.error, "Try it yourself on a tiny example to see why.")
    return Problem(
        f"{kind.subject} raises {outcome.error}{where}.", hint, detail=outcome.error_text
    )


def _wrong_randomness(outcome: Outcome) -> Problem | None:
    if not outcome.reruns:
        return None
    same_seed, other_seed = outcome.reruns
    hint = "Draw every random number from `rng`, not from `np.random` or a generator of your own."
    if not identical(outcome.value, same_seed):
        return Problem("The same seed gives different results.", hint, "rng-ignored")
    if identical(outcome.value, other_seed):
        return Problem("Another seed gives the same result.", hint, "not-random")
    return None


def _broken_condition(sheet: Sheet, trial: Trial) -> Problem | None:
    """What can be wrong with a call that returns the right value."""
    by_position, by_name = split_keywords(trial.case.args)
    names = [*sheet.parameters[: len(by_position)], "` or `".join(by_name)]
    if changed := [name for at, name in enumerate(names) if at in trial.outcome.changed]:
        hint = "`-=`, `a[i] = …` and `inplace=True` write into the caller's data. Use a `.copy()`."
        return Problem(sheet.kind.changes_an_argument.format(changed[0]), hint, "argument-changed")
    if trial.outcome.looped:
        hint = (
            "Comprehensions, `map`, `np.vectorize` and `np.apply_along_axis` are loops too. "
            "Give each thing that you loop over an axis of its own, and let broadcasting work."
        )
        return Problem("The values are right, but come from a Python loop.", hint, "python-loop")
    return None
