"""Where each student stands now: automatic and manual marks, lateness, and what is still open.

The JSON, feedback, the report and the export all read this, so that they cannot disagree.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from nbformat.v4 import new_notebook
from nbgrader.preprocessors import AssignLatePenalties

from linlab_grader.course import Course
from linlab_grader.errors import CourseError, Unreadable
from linlab_grader.files import Files, digest
from linlab_grader.gradebook import Register, StoredGrade, StoredSubmission, batches, open_gradebook
from linlab_grader.lateness import Lateness, lateness
from linlab_grader.origins import Origin, read_origins
from linlab_grader.plan import Plan
from linlab_grader.results import GRADED, Mark, Result
from linlab_grader.store import Store, timestamp_in

UNGRADED = "ungraded"  # never graded, or the submission or the checks have changed since


@dataclass(frozen=True)
class Item:
    label: str  # the mark's name, with its notebook's in front where two share one
    mark: Mark
    grade: StoredGrade
    comment: str = ""  # a marker's
    outdated: bool = False  # its manual mark was given for another answer, and not confirmed since

    @property
    def score(self) -> float | None:
        """None while it is unmarked or pending. So is a manual mark whose answer has changed."""
        grade = self.grade
        points = grade.auto if grade.manual is None else grade.manual
        return None if points is None or self.outdated else points + (grade.extra or 0.0)


@dataclass(frozen=True)
class Standing:
    student: str
    status: str  # a result's, or UNGRADED
    max_score: float
    origin: Origin
    notes: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    has_marks: bool = False
    penalty: float = 0.0
    late_note: str = ""

    @property
    def score(self) -> float | None:
        """What is earned so far, less the late penalty. None where there are no marks at all."""
        earned = sum(item.score or 0.0 for item in self.items)
        return round(max(0.0, earned - self.penalty), 6) if self.has_marks else None

    @property
    def unmarked(self) -> list[Item]:
        """Those that wait for a person, and are worth points."""
        waiting = (i for i in self.items if i.score is None and not i.mark.pending)
        return [item for item in waiting if item.mark.max_score]

    @property
    def is_final(self) -> bool:
        open_items = any(item.score is None and item.mark.max_score for item in self.items)
        return self.has_marks and not open_items


class Standings:
    def __init__(self, course: Course, plan: Plan, students: list[str] | None = None) -> None:
        self.course, self.plan = course, plan
        self.students = students or course.students(plan.assignment)
        self._store = Store(course, plan.assignment)
        self._origins = read_origins(course, plan.assignment)
        self._schedule = course.settings.schedule(plan.assignment)
        cells = [
            (n, c.points) for m in plan.masters for n, c in m.cells.items() if c.points is not None
        ]
        self.max_score = sum(points for _, points in cells)
        self._repeated = {name for name, count in Counter(n for n, _ in cells).items() if count > 1}

    def missing(self) -> list[str]:
        """Students whom the gradebook knows, and who have handed in nothing."""
        with open_gradebook(self.course) as gradebook:
            roster = Register(gradebook, self.plan.assignment).roster()
        return sorted(set(roster) - set(self.students))

    def unknown_extensions(self) -> list[str]:
        return sorted(set(self._schedule.extensions) - {*self.students, *self.missing()})

    def __iter__(self) -> Iterator[Standing]:
        """One for each student with a submission. Late penalties are worked out and stored."""
        with open_gradebook(self.course) as gradebook:
            register = Register(gradebook, self.plan.assignment)
            if self._schedule.due:
                register.set_duedate(self._schedule.due)
            if self._schedule.extensions and not register.duedate:
                raise CourseError(
                    f"{self.plan.assignment} has extensions but no `due` in course.toml."
                )
            for some in batches(self.students):
                yield from self._batch(register, some)

    def _batch(self, register: Register, students: list[str]) -> list[Standing]:
        if self.course.settings.late is None:
            self._apply_nbgraders_rule(register, students)
        stored = register.submissions(students)
        standings = [self._standing(student, stored.get(student), register) for student in students]
        if self.course.settings.late:
            register.set_penalties({s.student: _penalty_by_notebook(s) for s in standings})
        return standings

    def _standing(
        self, student: str, stored: StoredSubmission | None, register: Register
    ) -> Standing:
        result, origin = self._store.result(student), self._origins.get(student, Origin())
        files = self._files(student)
        if result is None or not self._is_current(files, result, stored):
            note = "changed since it was graded" if result else "not graded yet"
            return Standing(
                student, UNGRADED, self.max_score, origin, [f"{note}: run `linlab grade`"]
            )
        notes = [*origin.notes, *result.notes]
        if not (result.has_marks and stored):
            return Standing(student, result.status, self.max_score, origin, notes)
        items = [self._item(mark, result, stored) for mark in result.marks]
        notes += [f"{i.label} changed after it was marked by hand" for i in items if i.outdated]
        stored.timestamp = timestamp_in(files, as_nbgrader=False)
        late = self._lateness(student, stored, origin, register)
        earned = sum(item.score or 0.0 for item in items)
        penalty = late.share * max(0.0, earned) if self.course.settings.late else stored.penalty
        late_note = late.note + f": {penalty:g} points taken off" * bool(penalty)
        notes += filter(None, [late_note])
        # A manual mark settles an exercise that was waiting for a GPU.
        status = result.status if any(i.mark.pending and i.score is None for i in items) else GRADED
        return Standing(
            student, status, self.max_score, origin, notes, items, True, penalty, late_note
        )

    def _item(self, mark: Mark, result: Result, stored: StoredSubmission) -> Item:
        label = f"{mark.notebook}/{mark.name}" if mark.cell in self._repeated else mark.name
        grade = stored.grades[mark.key]
        outdated = grade.needs_review and (*mark.key, grade.manual) in result.outdated
        return Item(label, mark, grade, stored.comments.get(mark.key, ""), outdated)

    def _files(self, student: str) -> Files:
        try:
            return self._store.submission(student)
        except (Unreadable, OSError):
            return {}

    def _is_current(self, files: Files, result: Result, stored: StoredSubmission | None) -> bool:
        if result.fingerprint.submission != digest(files):
            return False
        recorded = {key: grade.auto for key, grade in stored.grades.items()} if stored else None
        return not result.has_marks or (
            result.fingerprint.checks == self.plan.fingerprint.checks
            and recorded == {mark.key: mark.score for mark in result.marks}
        )

    def _lateness(
        self, student: str, stored: StoredSubmission, origin: Origin, register: Register
    ) -> Lateness:
        due = register.duedate and register.duedate + (stored.extension or timedelta())
        extended = student in self._schedule.extensions or bool(stored.extension)
        due = self._schedule.extensions.get(student, due)
        return lateness(self.course.settings.late, due, stored.timestamp, origin.late, extended)

    def _apply_nbgraders_rule(self, register: Register, students: list[str]) -> None:
        """With no [late] in course.toml, nbgrader's late plugin decides."""
        config = self.course.config
        has_rule = config.LateSubmissionPlugin or config.AssignLatePenalties
        step = AssignLatePenalties(config=config, log=logging.Logger("late", logging.CRITICAL))
        on_time: dict[str, dict[str, float]] = {}
        for student, stored in register.submissions(students).items():
            if not (has_rule and self._lateness(student, stored, Origin(), register).note):
                on_time[student] = {}
                continue
            about = {"assignment": self.plan.assignment, "student": student}
            about["db_url"] = self.course.directory.db_url
            for master in self.plan.masters:
                step.preprocess(new_notebook(), {"nbgrader": about | {"notebook": master.name}})
        register.set_penalties(on_time)


def _penalty_by_notebook(standing: Standing) -> dict[str, float]:
    """nbgrader takes a penalty off each notebook's score."""
    earned: dict[str, float] = {}
    for item in standing.items:
        earned[item.mark.notebook] = earned.get(item.mark.notebook, 0.0) + (item.score or 0.0)
    total = sum(earned.values())
    return {name: standing.penalty * part / total for name, part in earned.items() if total}
