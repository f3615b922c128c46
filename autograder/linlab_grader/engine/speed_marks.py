"""The life of a speed mark: zero for wrong work, or else pending until a GPU has timed it."""

import json
from dataclasses import dataclass, replace
from typing import Any

from linlab_grader.assignment.results import GRADED, PENDING, GroupMark, Mark, Result
from linlab_grader.base.files import Files
from linlab_grader.checks.exercise import SpeedTest
from linlab_grader.engine.judge.judging import Judgement
from linlab_grader.engine.judge.marks import judged_outputs
from linlab_grader.sandbox.cell_run import error_output

SpeedTests = dict[str, SpeedTest]  # by the grade id of the cell that holds the points
NOT_MARKED = "NotMarkedYet"
NOTE = "speed: "  # begins each note that lasts only until the next timing


@dataclass(frozen=True)
class Timing:
    share: float | None  # of the points; None where a person must decide
    message: str
    mistake: str | None = None


def untimed_mark(notebook: str, speed_test: SpeedTest, points: float, judgement: Judgement) -> Mark:
    mark = Mark(notebook, speed_test.cell, speed_test.cell, 0.0, points)
    if judgement.verdict.problem or judgement.stood_in:
        why = "or a function that it calls is not right" if judgement.stood_in else "is not right"
        return replace(mark, message=f"Not timed, since `{speed_test.name}` {why} yet.")
    if not points:
        return replace(mark, message="Not timed, since it carries no points.")
    return replace(mark, score=None, message="It waits to be timed on a GPU.", pending=True)


def timed_mark(mark: Mark, speed_test: SpeedTest, timing: Timing) -> Mark:
    """Its groups are the tiers. Having them is what tells a timed zero from one for wrong work."""
    if timing.share is None:
        message = f"{timing.message} It is right on the simulated device, so it is marked by hand."
        return replace(mark, score=None, message=message, groups=[], pending=False)
    groups, below = [], 0.0
    for ratio, share in reversed(speed_test.tiers.items()):
        name = f"within {ratio:g} times the library's time"
        groups.append(GroupMark(name, timing.share >= share, (share - below) * mark.max_score))
        below = share
    return replace(
        mark,
        score=timing.share * mark.max_score,
        message=timing.message,
        mistake=timing.mistake,
        groups=groups,
        pending=False,
    )


def speed_outputs(mark: Mark) -> list[dict[str, Any]]:
    """With no score it ends on an error, or nbgrader would read it as full marks."""
    return [error_output(NOT_MARKED, mark.message)] if mark.score is None else judged_outputs(mark)


def without_timings(marks: list[Mark], speed_tests: SpeedTests) -> list[Mark]:
    return [replace(mark, groups=[]) if mark.cell in speed_tests else mark for mark in marks]


def settle(
    result: Result, graded: Files, settled: list[Mark], notes: list[str]
) -> tuple[Result, Files]:
    """The result and the graded notebooks, with these marks in place of the pending ones."""
    new = {mark.key: mark for mark in settled}
    marks = [new.get(mark.key, mark) for mark in result.marks]
    kept = [note for note in result.notes if not note.startswith(NOTE)]
    status = PENDING if any(mark.pending for mark in marks) else GRADED
    for notebook in {mark.notebook for mark in settled}:
        name = f"{notebook}.ipynb"
        graded = graded | {name: _with_outputs(graded[name], notebook, new)}
    notes = [*kept, *(NOTE + note for note in notes)]
    return replace(result, status=status, marks=marks, notes=notes), graded


def _with_outputs(content: bytes, notebook: str, marks: dict[tuple[str, str], Mark]) -> bytes:
    document = json.loads(content)
    for cell in document["cells"]:
        if mark := marks.get((notebook, cell["metadata"].get("nbgrader", {}).get("grade_id"))):
            cell["outputs"] = speed_outputs(mark)
    return json.dumps(document, ensure_ascii=False).encode()
