"""What a marker is shown: each question with its rubric, and each student's answer to it."""

from dataclasses import dataclass
from pathlib import Path

from nbgrader.preprocessors import IncludeHeaderFooter

from linlab_grader.assignment.plan import Plan
from linlab_grader.base.errors import CourseError, Unreadable
from linlab_grader.course.course import Course
from linlab_grader.notebooks.answers import figure_before, work_for
from linlab_grader.notebooks.reading import Cell, read_notebook
from linlab_grader.pages.work import Shown, graded_cells, handed_out, last_prompt
from linlab_grader.records.standings import Item


@dataclass(frozen=True)
class Waiting:
    student: str
    item: Item
    code: str


@dataclass(frozen=True)
class WrittenQuestion:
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

    def question(self, item: Item) -> WrittenQuestion:
        """From source/, so that a rubric corrected since the release is the one that goes out."""
        folder = self._course.source(self._assignment)
        path = folder / f"{item.mark.notebook}.ipynb"
        around = IncludeHeaderFooter(config=self._course.config)
        header, footer = (
            self._course.root / n if n else None for n in (around.header, around.footer)
        )
        cells = [cell for each in (header, path, footer) if each for cell in _cells_of(each)]
        at = next((n for n, cell in enumerate(cells) if cell.grade_id == item.mark.cell), None)
        if at is None:
            raise CourseError(f"{path} has lost its cell {item.mark.cell}. Restore it.")
        prompt = last_prompt(cells[:at], self._masters[item.mark.notebook])
        shown = [Shown(cell, folder) for cell in prompt]
        return WrittenQuestion(item.label, item.mark.max_score, shown, Shown(cells[at], folder))

    def answer(self, number: int, waiting: Waiting) -> Answer:
        mark = waiting.item.mark
        master = self._masters[mark.notebook]
        cells = graded_cells(self._course, self._assignment, waiting.student, master.name)
        at = next((n for n, s in enumerate(cells) if s.cell.grade_id == mark.cell), None)
        if at is None:
            advice = f"Run `linlab grade {self._assignment} --force`."
            raise CourseError(f"{waiting.student!r} has no graded cell {mark.cell}. {advice}")
        plain = [shown.cell for shown in cells]
        work = [cells[n] for n in work_for(master, plain, at, self._given)]
        figure = next((cells[n] for n in figure_before(master, plain, at)), None)
        return Answer(number, waiting.code, waiting.item, work, figure)


def _cells_of(path: Path) -> list[Cell]:
    try:
        return read_notebook(path.read_bytes()).cells
    except Unreadable as cause:
        raise CourseError(f"{path} {cause}.") from cause
