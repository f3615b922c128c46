"""`check`: mark an answer on the visible cases, at once and offline."""

import dis
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import FrameType
from typing import Any

from linlab_kit import messages
from linlab_kit.foreign import without_foreign_packages
from linlab_kit.kinds.kind import Work
from linlab_kit.kinds.question import QuestionKind
from linlab_kit.marking.arguments import build, split_keywords
from linlab_kit.marking.calling import place_of
from linlab_kit.marking.compare import Problem
from linlab_kit.marking.imports import offered
from linlab_kit.marking.inspection import facts_about
from linlab_kit.marking.placement import DeviceCall
from linlab_kit.marking.sheet import Sheet
from linlab_kit.marking.snapshots import identical
from linlab_kit.marking.verdict import Verdict, failed, mark_function, not_written
from linlab_kit.needs import needs_of
from linlab_kit.samples import EXAMPLE_ID, typed_id
from linlab_kit.session import session
from linlab_kit.visible import sheets_of
from linlab_kit.written import blank_written_answers


class CheckFailed(AssertionError):
    """Raised only under nbgrader, which takes a cell with no error for a pass."""


def check(answer: Any) -> None:
    """Try your answer on examples, and say what is wrong and what to try."""
    if session.judged:
        return
    sheet = _sheet_for("check", answer, caller := sys._getframe(1))
    if sheet is None:
        _fail_under_nbgrader("check() needs one of this lesson's answers")
        return
    name, work = sheet.name, _work(caller)
    with _surviving_an_interrupt(work):
        verdict = _mark(sheet, answer, work)
        culprit = _wrong_earlier_answer(sheet, answer, work) if verdict.problem else None
        most = sheet.points if culprit and not culprit.blank else verdict.score
        session.at_most.setdefault(name, {})[session.history.cell] = most
        if verdict.problem and culprit:
            # A hint about this answer would mislead while one that it uses is wrong.
            hint = f"It calls `{culprit.sheet.name}`, which does not pass its own check yet."
            hint += " Start there. The grader counts a mistake only once."
            verdict = replace(verdict, problem=replace(verdict.problem, hint=hint, mistake=None))
        session.shown[name] = verdict
        if verdict.trial and verdict.trial.given:
            session.failing_input = verdict.trial.given
        messages.show(messages.of_verdict(verdict, _own_id(sheet, work)))
        if verdict.problem and not _is_practice(sheet):
            _fail_under_nbgrader(f"{name}: {verdict.problem.what} {verdict.problem.hint}")


def check_all() -> None:
    """Check every exercise of the lesson, and add up the points."""
    if session.judged:
        return
    sheets, work = _sheets(), _work(sys._getframe(1))
    with _surviving_an_interrupt(work):
        verdicts: dict[str, Verdict] = {}
        reasons: dict[str, str] = {}  # why the grader may give more
        for name, sheet in ((n, sheet) for n, sheet in sheets.items() if not _is_practice(sheet)):
            answer = work.names.get(name)
            used = (verdicts[each] for each in _used_by(sheet, answer, work, verdicts))
            wrong = [each for each in used if each.problem]
            # Or each answer that calls an endless function would wait out the limit again.
            endless = next((each.problem for each in wrong if each.timed_out), None)
            verdict = failed(sheet, endless) if endless else _mark(sheet, answer, work)
            if sheet.kind.is_secret and _differs_from_its_check(verdict):
                verdict = failed(sheet, messages.UNCHECKED)
            verdicts[name] = verdict
            if (
                verdict.problem
                and not sheet.kind.is_secret
                and (reason := _may_earn_more(verdict, wrong))
            ):
                reasons[name] = reason
        blank = blank_written_answers(session.lesson, work.names)
        messages.show(messages.summary(list(verdicts.values()), reasons, blank))


def hint(answer: Any) -> None:
    """Show the next hint for this answer. Hints cost nothing."""
    if not session.judged and (sheet := _sheet_for("hint", answer, sys._getframe(1))):
        count = session.hints_shown[sheet.name] = session.hints_shown.get(sheet.name, 0) + 1
        messages.show(messages.hints(sheet, count))


def failing_input() -> tuple[Any, ...]:
    """The arguments on which the last failed `check` failed. Use it as `f(*failing_input())`."""
    args, device_call = split_keywords(build(_failing()))[0], DeviceCall.of(_failing())
    return device_call.put_arguments(args) if device_call else args


def failing_keywords() -> dict[str, Any]:
    """Those of them that were passed by name."""
    return split_keywords(build(_failing()))[1]


def _failing() -> tuple[Any, ...]:
    if session.failing_input is None:
        raise LookupError("No check has failed on an input yet.")
    return session.failing_input


def _sheets() -> dict[str, Sheet]:
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        raise CheckFailed("nbgrader alone cannot mark this exercise. Run `linlab grade`.")
    offered.update(session.outline.packages)
    return sheets_of(session.lesson)


def _work(caller: FrameType) -> Work:
    return Work(caller.f_globals, session.history.statements())


def _fail_under_nbgrader(reason: str) -> None:
    if os.environ.get("NBGRADER_EXECUTION") == "validate":
        raise CheckFailed(reason)


@contextmanager
def _surviving_an_interrupt(work: Work) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        _fail_under_nbgrader("The check was interrupted.")
        messages.show(messages.interrupted(*place_of(interrupt, work.names)))


def _sheet_for(command: str, answer: Any, caller: FrameType) -> Sheet | None:
    """Two variables can hold one value, so the name in the caller's own code decides first."""
    sheets, notebook = _sheets(), caller.f_globals
    steps = (step for step in dis.get_instructions(caller.f_code) if step.offset < caller.f_lasti)
    typed = [str(step.argval) for step in steps if step.opname.startswith("LOAD_")][-1:]
    names = [name for name in typed if name in sheets and notebook.get(name) is answer]
    if callable(answer):
        names += [name for name in sheets if notebook.get(name) is answer]
        names.append(getattr(answer, "__name__", ""))
    sheet = sheets.get(names[0]) if names else None
    if sheet and (callable(answer) or not sheet.kind.is_definition):
        return sheet
    messages.show(messages.not_an_exercise(command, answer, list(sheets)))
    return None


def _is_practice(sheet: Sheet) -> bool:
    return isinstance(sheet.kind, QuestionKind) and not sheet.kind.is_marked


def _mark(sheet: Sheet, answer: Any, work: Work) -> Verdict:
    name, is_named = sheet.name, work.names.get(sheet.name) is answer
    if (function := sheet.kind.as_function(name, answer, work)) is None:
        return not_written(sheet) if answer is None else failed(sheet, messages.OVERWRITTEN)
    if unrun := session.history.failed_definition([name, *facts_about(function).reaches]):
        return failed(sheet, messages.did_not_run(*unrun))
    with without_foreign_packages(work.names, session.history.cells()):
        if is_named and sheet.kind.is_definition:  # it may itself have come from such a package
            function = sheet.kind.as_function(name, work.names[name], work)
        assert function is not None
        verdict = mark_function(sheet, function, sheet.seconds)
    problem = None if verdict.problem else _without_own_sample(_own_id(sheet, work))
    return failed(sheet, problem) if problem else verdict


def _own_id(sheet: Sheet, work: Work) -> str:
    """The id on whose sample this answer is marked, if it depends on one."""
    if isinstance(sheet.kind, QuestionKind) and sheet.kind.is_personal:
        return typed_id(line.statement for line in needs_of(work.ran).lines)
    return ""


def _without_own_sample(own_id: str) -> Problem | None:
    if own_id == EXAMPLE_ID:
        return messages.NO_ID
    return messages.STALE_SAMPLE if own_id and own_id not in session.sampled else None


def _used_by(sheet: Sheet, answer: Any, work: Work, names: Iterable[str]) -> list[str]:
    function = sheet.kind.as_function(sheet.name, answer, work)
    used = facts_about(function).reaches if function is not None else []
    return [name for name in names if name in used]


def _wrong_earlier_answer(sheet: Sheet, answer: Any, work: Work) -> Verdict | None:
    sheets = _sheets()
    earlier = _used_by(sheet, answer, work, list(sheets)[: list(sheets).index(sheet.name)])
    verdicts = (_mark(sheets[name], work.names.get(name), work) for name in earlier)
    return None if sheet.kind.is_secret else next((v for v in verdicts if v.problem), None)


def _differs_from_its_check(verdict: Verdict) -> bool:
    shown = session.shown.get(verdict.sheet.name)
    if shown is None or shown.problem:
        return False
    return not identical(shown.first_result, verdict.first_result)


def _may_earn_more(verdict: Verdict, wrong_earlier: list[Verdict]) -> str:
    if attempted := [each.sheet.name for each in wrong_earlier if not each.blank]:
        return f"It calls `{attempted[0]}`. The grader tries it with a correct one."
    at_its_checks = max(session.at_most.get(verdict.sheet.name, {}).values(), default=0)
    if verdict.problem is messages.OVERWRITTEN or at_its_checks > verdict.score:
        return (
            "It has changed since its check. If a cell further down changed it, that costs "
            "nothing: the grader marks it where its check stands."
        )
    return ""
