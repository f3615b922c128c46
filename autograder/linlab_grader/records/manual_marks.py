"""Save marks that people gave, and keep them true to their rubrics."""

from collections.abc import Iterator
from dataclasses import replace

from linlab_grader.assignment.plan import Plan
from linlab_grader.base.terminal import show_list
from linlab_grader.course.course import Course
from linlab_grader.notebooks.rubric import Criterion, earlier_places
from linlab_grader.records.gradebook import AssignmentRecords, CellKey, batches, open_gradebook
from linlab_grader.records.markings import Markings
from linlab_grader.records.standings import Standings, late_penalties, store_late_penalties

ManualMarks = dict[tuple[str, CellKey], tuple[float, str]]  # a score and a comment


def save_marks(course: Course, plan: Plan, marks: ManualMarks, markings: Markings) -> None:
    """The gradebook goes first. If we are stopped after it, the same command mends the rest."""
    with open_gradebook(course) as gradebook:
        records = AssignmentRecords(gradebook, plan.assignment)
        for some in batches(list(marks.items())):
            records.set_manual_marks(dict(some))
    markings.write()


def follow_rubrics(course: Course, plan: Plan) -> None:
    """Copy into the gradebook the scores that a changed rubric has moved, and say whose."""
    markings = Markings(course, plan)
    worth = {(m.name, n): cell.points or 0.0 for m in plan.masters for n, cell in m.cells.items()}
    questions, students = set[CellKey](), set[str]()
    for student, key, marking in markings:
        if marking.first and marking.first.rubric and worth.get(key):
            questions.add(key)
            if markings.scored(marking.first, key, worth[key]).score != marking.saved:
                students.add(student)
    changes = [
        f"{key[1]}: {change}"
        for key in sorted(questions)
        for change in _changes(
            markings.note_rubric(key), markings.rubrics[key].criteria, worth[key]
        )
    ]
    present = sorted(students and students.intersection(course.students(plan.assignment)))
    standings = list(Standings(course, plan, present)) if present else []
    marks, moved = ManualMarks(), []
    for student, item in ((s.student, item) for s in standings for item in s.items):
        score, saved = item.grade.manual, item.marking.saved
        if item.by_marker and not (item.outdated or item.regrade) and score not in (None, saved):
            marks[student, item.mark.key] = score or 0.0, item.comment
            markings.put(student, item.mark.key, replace(item.marking, saved=score))
            moved.append(f"{student}, {item.label}: {saved:g} → {score:g}")
    if marks or changes:
        save_marks(course, plan, marks, markings)
        store_late_penalties(course, plan.assignment, late_penalties(standings))
        show_list("The rubric has changed", changes)
        show_list("Marks that moved", moved or ["none"])


def misfit(criteria: list[Criterion], most: float) -> str:
    """A sentence, if these items do not add up to the question's points."""
    total = round(sum(criterion.points for criterion in criteria if criterion.points > 0), 6)
    if not criteria or total == most:
        return ""
    effect = f"no mark goes above {most:g}" if total > most else "they cannot earn full marks"
    return f"the items add up to {total:g} and the question is worth {most:g}, so {effect}"


def _changes(old: list[Criterion], new: list[Criterion], most: float) -> Iterator[str]:
    if old == new:
        return
    if not new:
        yield "not every item starts like `- 1 point:`, so each mark stays as it is"
    elif (places := earlier_places(old, new)) is None:
        yield "it has an item that markers did not see, so their answers need marking again"
    else:
        for number, (was, now) in enumerate(zip([old[p] for p in places], new, strict=True), 1):
            if was.text != now.text:
                yield f"item {number} is reworded, and whoever earned it keeps it"
            if was.points != now.points:
                yield f"item {number} went from {was.points:g} to {now.points:g}"
        yield from (
            f"this item is gone: {was.text}" for p, was in enumerate(old) if p not in places
        )
    yield from filter(None, [misfit(new, most)])
