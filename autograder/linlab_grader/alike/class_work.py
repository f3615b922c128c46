"""What each student wrote, question by question, without what was handed out."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from linlab_grader.alike.tokens import Passage
from linlab_grader.assignment.plan import Plan
from linlab_grader.course.course import Course
from linlab_grader.notebooks.answers import is_added, work_for
from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.prose import without_pictures
from linlab_grader.notebooks.reading import Cell
from linlab_grader.notebooks.rubric import read_rubric
from linlab_grader.records.graded_notebooks import read_graded
from linlab_grader.records.rubrics import Rubrics

_ELSEWHERE = "added cells"


@dataclass
class ClassAnswers:
    """To one question."""

    label: str
    given: Passage  # what was handed out or foreseen, which anyone may repeat
    model: Passage
    by_student: dict[str, Passage] = field(default_factory=dict)


def read_class_work(course: Course, plan: Plan, students: list[str]) -> list[ClassAnswers]:
    sources, found = Rubrics(course, plan).notebooks, []
    passage = cache(Passage)  # equal answers are then split into tokens once
    # The known mistakes in a lesson's checks are ways of writing that its author expected.
    checks = course.checks(plan.assignment)
    foreseen = checks.read_text(encoding="utf-8", errors="replace") if checks else ""
    for master in plan.masters:
        given = {cell.source.strip() for cell in master.layout}
        questions: dict[tuple[str, bool], dict[str, Passage]] = defaultdict(dict)
        for student in students:
            cells, _ = read_graded(course, plan.assignment, student, master.name)
            for (name, is_code), text in _own_texts(master, cells, given).items():
                questions[name, is_code][student] = passage(text, is_code)
        for (name, is_code), answers in questions.items():
            label = f"{master.name}/{name}" if plan.masters[1:] else name
            handed_out = [c.source for c in master.layout if (c.kind == "code") == is_code]
            models = [c.source for c in sources[master.name] if c.grade_id == name]
            model = Passage(read_rubric("".join(models), is_code).model, is_code)
            text = "\n".join([*handed_out, foreseen if is_code else ""])
            found.append(ClassAnswers(label, Passage(text, is_code, len(text)), model, answers))
    return found


def _own_texts(master: Master, cells: list[Cell], given: set[str]) -> dict[tuple[str, bool], str]:
    """By answer cell, and by whether it is code. An added cell goes with the answer beside it."""
    owners = {n: _ELSEWHERE for n, cell in enumerate(cells) if is_added(cell, given)}
    for at, cell in enumerate(cells):
        if (tracked := master.cells.get(cell.grade_id)) and tracked.solution:
            beside = work_for(master, cells, at, given)
            owners |= {n: cell.grade_id for n in beside if cells[n].kind == cell.kind}
            if tracked.is_unanswered(cell.source):
                del owners[at]
    texts = defaultdict(list)
    for n in sorted(owners):
        texts[owners[n], cells[n].kind == "code"].append(without_pictures(cells[n].source).strip())
    return {key: text for key, parts in texts.items() if (text := "\n\n".join(parts).strip())}
