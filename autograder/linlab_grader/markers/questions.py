"""What a marker is shown: each question with its rubric, and each student's answer to it."""

import re
from dataclasses import dataclass, replace

from markupsafe import Markup

from linlab_grader.assignment.plan import Plan
from linlab_grader.base.errors import CourseError
from linlab_grader.course.course import Course
from linlab_grader.notebooks.answers import code_for, figure_before, work_for
from linlab_grader.notebooks.master import ILLUSTRATION, Master
from linlab_grader.notebooks.reading import Cell
from linlab_grader.notebooks.rubric import Rubric
from linlab_grader.pages.rendering import macros
from linlab_grader.pages.work import Output, Shown, given_texts, graded_cells, last_prompt
from linlab_grader.records.gradebook import CellKey
from linlab_grader.records.rubrics import Rubrics
from linlab_grader.records.standings import Item

_FIGURE = re.compile(r"\b(figure|picture|plot|graph|chart|panel)\b", re.IGNORECASE)
_PRINTED = re.compile(r"\b(output|printed|table)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Waiting:
    student: str
    item: Item
    code: str


@dataclass(frozen=True)
class WrittenQuestion:
    key: CellKey
    label: str
    points: float
    prompt: list[Shown]
    model: Shown
    rubric: Rubric
    wants_pictures: bool  # from the code just before it
    wants_printed: bool


@dataclass(frozen=True)
class AnswerView:
    """All that a marker sees of one answer. Answers that look the same are marked once."""

    work: Markup
    evidence: Markup  # the figure and the code that the rubric refers to
    text: str  # by which like answers are put together


class MarkingMaterial:
    def __init__(self, course: Course, plan: Plan) -> None:
        self._course, self._assignment = course, plan.assignment
        self._masters = {master.name: master for master in plan.masters}
        self._given, self._rubrics = given_texts(course, plan), Rubrics(course, plan)

    def question(self, item: Item) -> WrittenQuestion:
        """From source/, so that a rubric corrected since the release is the one that goes out."""
        mark, folder = item.mark, self._course.source(self._assignment)
        master, cells = self._masters[mark.notebook], self._rubrics.notebooks[mark.notebook]
        at = next((n for n, cell in enumerate(cells) if cell.grade_id == mark.cell), None)
        if at is None:
            path = folder / f"{mark.notebook}.ipynb"
            raise CourseError(f"{path} has lost its cell {mark.cell}. Restore it.")
        rubric = self._rubrics[mark.key]
        return WrittenQuestion(
            mark.key,
            item.label,
            mark.max_score,
            [Shown(cell, folder) for cell in last_prompt(cells[:at], master)],
            Shown(replace(cells[at], source=rubric.model), folder),
            rubric,
            self._wants_pictures(master, cells, at),
            self._mentions(_PRINTED, master, cells, at),
        )

    def view(self, question: WrittenQuestion, waiting: Waiting) -> AnswerView:
        master, name = self._masters[question.key[0]], question.key[1]
        cells = graded_cells(self._course, self._assignment, waiting.student, master.name)
        at = next((n for n, shown in enumerate(cells) if shown.cell.grade_id == name), None)
        if at is None:
            advice = f"Run `linlab grade {self._assignment} --force`."
            raise CourseError(f"{waiting.student!r} has no graded cell {name}. {advice}")
        plain = [shown.cell for shown in cells]
        places = work_for(master, plain, at, self._given)
        cited = code_for(master, plain, at, self._given, question.rubric)
        before = [output for n in figure_before(master, plain, at) for output in cells[n].outputs]
        work = [replace(cells[n], outputs=list(map(_brief, cells[n].outputs))) for n in places]
        parts = macros("answer.html")
        return AnswerView(
            parts.work(work, waiting.item),
            parts.evidence(_wanted(question, before), [cells[n] for n in cited if n not in places]),
            "\n".join(plain[n].source for n in places),
        )

    def _wants_pictures(self, master: Master, cells: list[Cell], at: int) -> bool:
        """Unasked, a question gets a given figure, unless only another question refers to it."""
        before = figure_before(master, cells, at)
        if not before or ILLUSTRATION in cells[before[0]].tags:
            return False
        if self._mentions(_FIGURE, master, cells, at):
            return True
        rivals = [
            n
            for n, cell in enumerate(cells)
            if cell.grade_id in master.cells and figure_before(master, cells, n) == before
        ]
        is_claimed = any(self._mentions(_FIGURE, master, cells, n) for n in rivals)
        return not (is_claimed or master.cells[cells[before[0]].grade_id].solution)

    def _mentions(self, words: re.Pattern[str], master: Master, cells: list[Cell], at: int) -> bool:
        """A rubric speaks for its question, whose own words may be about someone else's figure."""
        rubric = self._rubrics[master.name, cells[at].grade_id].text.strip()
        asked = rubric or " ".join(cell.source for cell in last_prompt(cells[:at], master))
        return bool(words.search(asked))


def _wanted(question: WrittenQuestion, outputs: list[Output]) -> list[Output]:
    """What is printed with a figure belongs to it."""
    has_drawn = any(output.picture or output.error for output in outputs)
    if question.wants_printed or (question.wants_pictures and has_drawn):
        return list(map(_brief, outputs))
    return []


def _brief(output: Output) -> Output:
    """A traceback is of no use to a marker."""
    return (
        replace(output, text=f"The code stopped with {output.error}.") if output.error else output
    )
