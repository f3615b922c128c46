"""Fill in a result's pending speed marks: on a card if there is one, or else from the last run."""

from typing import Protocol

from linlab_grader.assignment.results import Mark, Result
from linlab_grader.base.errors import GraderFault
from linlab_grader.base.files import Files
from linlab_grader.engine.speed_marks import SpeedTests, Timing, settle, timed_mark


class Timer(Protocol):
    def time(self, files: Files, names: list[str]) -> dict[str, Timing]:
        """For each of these exercises. Raises GraderFault if no working card could time them."""


def fill_speed_marks(
    speed_tests: SpeedTests,
    timer: Timer | None,
    work: Files,
    outcome: tuple[Result, Files],
    earlier: list[Mark],
) -> tuple[Result, Files]:
    """`earlier` holds the marks that the same work has had under the same checks."""
    waiting = {mark.key: mark for mark in outcome[0].marks if mark.pending}
    if not waiting:
        return outcome
    settled = {mark.key: mark for mark in earlier if mark.key in waiting and mark.groups}
    notes = []
    if timer:
        try:
            timings = timer.time(work, [speed_tests[mark.cell].name for mark in waiting.values()])
        except GraderFault as fault:
            notes.append(f"grader fault, so nothing was timed: {fault}")
        else:
            for key, mark in waiting.items():
                settled[key] = timed_mark(
                    mark, speed_tests[mark.cell], timings[speed_tests[mark.cell].name]
                )
            notes += [f"{m.cell}: {m.message}" for m in settled.values() if m.score is None]
    return settle(*outcome, list(settled.values()), notes)
