"""`check`: mark a function on the visible cases, at once and offline."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from linlab_kit import messages
from linlab_kit.foreign import without_foreign_packages
from linlab_kit.history import History
from linlab_kit.marking.arguments import build
from linlab_kit.marking.calling import place_of
from linlab_kit.marking.inspection import facts_about
from linlab_kit.marking.placement import DeviceCall
from linlab_kit.marking.sheet import Sheet
from linlab_kit.marking.verdict import NOT_YET, Verdict, failed, mark_function
from linlab_kit.visible import sheets_of
from linlab_kit.written import blank_written_answers


class CheckFailed(AssertionError):
    """Raised only under nbgrader, which takes a cell with no error for a pass."""


@dataclass
class _Session:
    lesson: str = ""
    judged: bool = False  # set in the grader, where the judge does the marking
    history: History = field(default_factory=History)
    shown: dict[str, Verdict] = field(default_factory=dict)  # what each `check` last said
    failing_input: tuple[Any, ...] | None = None


session = _Session()


def start(lesson: str) -> None:
    """Tell `check` which lesson this is."""
    session.lesson = lesson
    if not session.judged:
        session.history.follow()


def check(function: Callable[..., Any]) -> None:
    """Try your function on example inputs, and say what is wrong and what to try."""
    if session.judged:
        return
    sheets, notebook = _sheets(), sys._getframe(1).f_globals
    name = _exercise_of(function, sheets, notebook)
    if name is None:
        _fail_under_nbgrader("check() needs one of this lesson's functions")
        messages.show(messages.not_an_exercise(function, list(sheets)))
        return
    with _surviving_an_interrupt(notebook):
        verdict = _mark(sheets[name], function, notebook)
        if verdict.problem and (culprit := _wrong_earlier_answer(name, function, notebook)):
            # A hint about this function would mislead while one that it calls is wrong.
            hint = f"It calls `{culprit}`, which does not pass its own check yet. Start there."
            hint += " The grader counts a mistake only once."
            verdict = replace(verdict, problem=replace(verdict.problem, hint=hint, mistake=None))
        session.shown[name] = verdict
        if verdict.trial:
            session.failing_input = verdict.trial.given
        messages.show(messages.of_verdict(verdict))
        if verdict.problem:
            _fail_under_nbgrader(f"{name}: {verdict.problem.what} {verdict.problem.hint}")


def check_all() -> None:
    """Check every exercise of the lesson, and add up the points."""
    if session.judged:
        return
    sheets, notebook = _sheets(), sys._getframe(1).f_globals
    with _surviving_an_interrupt(notebook):
        verdicts: dict[str, Verdict] = {}
        reasons: dict[str, str] = {}  # why the grader may give more
        for name, sheet in sheets.items():
            function = notebook.get(name)
            wrong = [verdicts[n] for n in _calls(function, verdicts) if verdicts[n].problem]
            # Or each answer that calls an endless function would wait out the limit again.
            endless = next((each.problem for each in wrong if each.timed_out), None)
            verdict = failed(sheet, endless) if endless else _mark(sheet, function, notebook)
            verdicts[name] = verdict
            if verdict.problem and (reason := _may_earn_more(verdict, wrong)):
                reasons[name] = reason
        blank = blank_written_answers(session.lesson, notebook)
        messages.show(messages.summary(list(verdicts.values()), reasons, blank))


def failing_input() -> tuple[Any, ...]:
    """The arguments on which the last failed `check` failed. Use it as `f(*failing_input())`."""
    if session.failing_input is None:
        raise LookupError("No check has failed on an input yet.")
    args, device_call = build(session.failing_input), DeviceCall.of(session.failing_input)
    return device_call.put_arguments(args) if device_call else tuple(args)


def _sheets() -> dict[str, Sheet]:
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        raise CheckFailed("nbgrader alone cannot mark this exercise. Run `linlab grade`.")
    if not session.lesson:
        raise RuntimeError("Run the first code cell of the notebook before `check`.")
    return sheets_of(session.lesson)


def _fail_under_nbgrader(reason: str) -> None:
    if os.environ.get("NBGRADER_EXECUTION") == "validate":
        raise CheckFailed(reason)


@contextmanager
def _surviving_an_interrupt(notebook: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        _fail_under_nbgrader("The check was interrupted.")
        messages.show(messages.interrupted(*place_of(interrupt, notebook)))


def _exercise_of(function: Any, sheets: dict[str, Sheet], notebook: dict[str, Any]) -> str | None:
    names = [name for name in sheets if notebook.get(name) is function]
    names.append(getattr(function, "__name__", ""))
    return names[0] if callable(function) and names[0] in sheets else None


def _mark(sheet: Sheet, function: Any, notebook: dict[str, Any]) -> Verdict:
    if not callable(function):
        return failed(sheet, NOT_YET if function is None else messages.OVERWRITTEN)
    if unrun := session.history.failed_definition([sheet.name, *facts_about(function).reaches]):
        return failed(sheet, messages.did_not_run(*unrun))
    is_named = notebook.get(sheet.name) is function
    with without_foreign_packages(notebook, session.history.cells()):
        # The function itself may have come from such a package.
        return mark_function(sheet, notebook[sheet.name] if is_named else function, sheet.seconds)


def _calls(function: Any, names: Iterable[str]) -> list[str]:
    used = facts_about(function).reaches
    return [name for name in names if name in used]


def _wrong_earlier_answer(name: str, function: Any, notebook: dict[str, Any]) -> str | None:
    sheets = _sheets()
    earlier = _calls(function, list(sheets)[: list(sheets).index(name)])
    return next((n for n in earlier if _mark(sheets[n], notebook.get(n), notebook).problem), None)


def _may_earn_more(verdict: Verdict, wrong_earlier: list[Verdict]) -> str:
    shown = session.shown.get(verdict.sheet.name)
    if verdict.problem is messages.OVERWRITTEN or (shown and shown.score > verdict.score):
        return (
            "It has changed since its check. If a cell further down changed it, that costs "
            "nothing: the grader marks it where its check stands."
        )
    if attempted := [each.sheet.name for each in wrong_earlier if not each.blank]:
        return f"It calls `{attempted[0]}`. The grader tries it with a correct one."
    return ""
