"""What a marker is shown: each question with its rubric, and each student's answer to it."""

import itertools
from dataclasses import dataclass

from linlab_grader.assignment.plan import Plan
from linlab_grader.base.errors import CourseError, Unreadable
from linlab_grader.course.course import Course
from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.reading import read_notebook
from linlab_grader.pages.work import Shown, graded_cells, handed_out, is_added, last_prompt
from linlab_grader.records.standings import Item


@dataclass(frozen=True)
class Waiting:
    student: str
    item: Item
    code: str


@dataclass(frozen=True)
class Question:
    label: str
    points: float
    prompt: list[Shown]
    model: Shown


@dataclass(frozen=True)
class Answer:
    number: int
    code: str
    item: Item
    work: list[Shown]
    figure: Shown | None


class MarkingMaterial:
    def __init__(self, course: Course, plan: Plan) -> None:
        self._course, self._assignment = course, plan.assignment
        self._masters = {master.name: master for master in plan.masters}
        notebooks = handed_out(course, plan.assignment, plan.masters)
        self._given = {cell.source.strip() for cells in notebooks.values() for cell in cells}

    def question(self, item: Item) -> Question:
        """From source/, so that a rubric corrected since the release is the one that goes out."""
        folder = self._course.source(self._assignment)
        path = folder / f"{item.mark.notebook}.ipynb"
        try:
            cells = read_notebook(path.read_bytes()).cells
        except Unreadable as cause:
            raise CourseError(f"{path} {cause}.") from cause
        at = next((n for n, cell in enumerate(cells) if cell.grade_id == item.mark.cell), None)
        if at is None:
            raise CourseError(f"{path} has lost its cell {item.mark.cell}. Restore it.")
        prompt = last_prompt(cells[:at], self._masters[item.mark.notebook])
        shown = [Shown(cell, folder) for cell in prompt]
        return Question(item.label, item.mark.max_score, shown, Shown(cells[at], folder))

    def answer(self, number: int, waiting: Waiting) -> Answer:
        mark = waiting.item.mark
        master = self._masters[mark.notebook]
        cells = graded_cells(self._course, self._assignment, waiting.student, master.name)
        at = next((n for n, s in enumerate(cells) if s.cell.grade_id == mark.cell), None)
        if at is None:
            advice = f"Run `linlab grade {self._assignment} --force`."
            raise CourseError(f"{waiting.student!r} has no graded cell {mark.cell}. {advice}")
        if master.cells[mark.cell].solution:
            work, figure = self._around(cells, at), _figure(cells[:at], master)
        else:  # a task or a test may be about anything in the notebook
            work, figure = (
                [s for n, s in enumerate(cells) if n == at or self._is_own(s, master)],
                None,
            )
        return Answer(number, waiting.code, waiting.item, work, figure)

    def _around(self, cells: list[Shown], at: int) -> list[Shown]:
        """Students often carry on in cells of their own, next to the answer cell."""

        def added(shown: Shown) -> bool:
            return is_added(shown.cell, self._given) or not shown.cell.source.strip()

        before = list(itertools.takewhile(added, reversed(cells[:at])))[::-1]
        return [*before, cells[at], *itertools.takewhile(added, cells[at + 1 :])]

    def _is_own(self, shown: Shown, master: Master) -> bool:
        tracked = master.cells.get(shown.cell.grade_id)
        return tracked.solution if tracked else is_added(shown.cell, self._given)


def _figure(before: list[Shown], master: Master) -> Shown | None:
    """A question is about what the last given or answered code before it showed."""
    for shown in reversed(before):
        if (tracked := master.cells.get(shown.cell.grade_id)) and tracked.kind == "code":
            return None if tracked.is_test else shown
    return None
