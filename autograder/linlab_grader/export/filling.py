"""Fill in one column of the platform's own grade file."""

from collections import Counter
from dataclasses import dataclass, replace

from linlab_grader.base.errors import CourseError
from linlab_grader.base.stored import read_json, write_json
from linlab_grader.collect.gradefile.columns import (
    Column,
    decimal_mark,
    maximum_of,
    number_in,
    written,
)
from linlab_grader.collect.gradefile.layouts import GradeFile, Line
from linlab_grader.course.course import Course
from linlab_grader.export.outcome import ExportResult
from linlab_grader.export.scores import AssignmentMarks, Policy, Total, total_of
from linlab_grader.records.people import participant_key, squashed
from linlab_grader.records.roster import Roster

_EXCUSED = ("ex", "excused", "exempt", "n/a")
_KEPT = "CHECK THESE. They keep a grade that is not from this export"
_ERASED = "CHECK THESE. An earlier export's score no longer holds, so its cell was emptied"


@dataclass
class Filler:
    course: Course
    roster: Roster
    file: GradeFile
    column: Column
    all_marks: list[AssignmentMarks]
    policy: Policy
    points: float | None = None

    def __post_init__(self) -> None:
        self._possible = sum(marks.max_score for marks in self.all_marks)
        if not self._possible:
            raise CourseError("There are no points to export: no cell is worth any.")
        self._maximum = self.points or maximum_of(self.file, self.column)
        self._outcome = ExportResult()
        # What was exported before tells an outdated score of ours from a grade given by hand.
        self._record = self.course.state / "exported.json"
        self._exported = read_json(self._record, dict[str, dict[str, list[float]]]) or {}
        assignments = "+".join(sorted(marks.assignment for marks in self.all_marks))
        self._ours = self._exported.setdefault(assignments, {})

    def fill(self) -> ExportResult:
        lines, outcome = self.file.lines, self._outcome
        students, unclear = self._students()
        doubt = self._note_work_without_a_row(students)
        mark, cells = decimal_mark(self.file, self.column), {}
        for place, line in enumerate(lines):
            ids = [students[marks.assignment][place] for marks in self.all_marks]
            parts = [
                (m, m.standings.get(s or "")) for m, s in zip(self.all_marks, ids, strict=True)
            ]
            total = total_of(parts, self.policy, doubt)
            if place in unclear:
                total = replace(total, score=None, reasons=[unclear[place]])
            who = next((student for student in ids if student), None) or line.label
            if (value := self._value(line, who, total)) is not None:
                cells[line.row.number] = value.replace(".", mark)
        outcome.content = self.file.table.with_column(self.column.index, cells)
        outcome.summary = f"{outcome.filled} of {len(lines)} rows of {self.column.heading!r}, " + (
            f"scaled from {self._possible:g} points to {self._maximum:g}"
            if self._maximum
            else f"out of {self._possible:g}: the file has no maximum. --points gives one"
        )
        if _ERASED in outcome.lists and self.file.platform != "canvas":
            outcome.note(_ERASED, "The platform may ignore an empty cell: clear these there too.")
        write_json(self._record, self._exported)
        return outcome

    def _students(self) -> tuple[dict[str, list[str | None]], dict[int, str]]:
        """Each row's student in each assignment, and the rows that must not be filled in."""
        lines = self.file.lines
        matches = self.roster.identify([line.person for line in lines])
        excluded = self.course.directory.student_id_exclude.split(",")
        students, unclear = dict[str, list[str | None]](), {}
        for marks in self.all_marks:
            numbered = self._by_participant(marks)
            found = students[marks.assignment] = [
                numbered.get(_participant(line), match.student)
                for line, match in zip(lines, matches, strict=True)
            ]
            rows = [(s, _identity(line)) for s, line in zip(found, lines, strict=True)]
            claims = Counter(s for s, _ in {*rows, *((s, n) for n, s in numbered.items())})
            for place, (student, match) in enumerate(zip(found, matches, strict=True)):
                if student in excluded:
                    unclear[place] = "excluded in nbgrader's settings"
                elif student and claims[student] > 1:
                    unclear[place] = f"somebody else could be {student} too"
                elif not student and match.candidates:
                    unclear[place] = f"could be {' or '.join(match.candidates)}"
        return students, unclear

    def _by_participant(self, marks: AssignmentMarks) -> dict[str, str]:
        """Moodle's own numbers, which also show whether a worksheet is this assignment's."""
        origins = {student: s.origin for student, s in marks.standings.items()}
        numbered = {o.ids["moodle"]: student for student, o in origins.items() if "moodle" in o.ids}
        # Moodle numbers groups and people separately, so a group can have a row's number.
        groups = {squashed(g) for line in self.file.lines for g in self.file.groups(line) if g}
        for person in (self.roster.people[student] for student in numbered.values()):
            if not person.listed and squashed(person.name) in groups:
                raise CourseError(
                    f"{person.name} is a group, whose members are not known yet. Run `linlab "
                    f"collect {marks.assignment} --roster` with a worksheet that names them."
                )
        if numbered.keys() & set(map(_participant, self.file.lines)):
            return numbered
        if numbered and self.file.platform == "moodle" and len(self.all_marks) == 1:
            raise CourseError(
                f"{self.file.table.path} is another assignment's worksheet: it has none of the "
                f"participant numbers of {marks.assignment}."
            )
        return {}

    def _note_work_without_a_row(self, students: dict[str, list[str | None]]) -> set[str]:
        """Gives the assignments in which a row with no work might yet have some."""
        doubt, matched = set(), 0
        for marks in self.all_marks:
            rowless = sorted(marks.standings.keys() - set(students[marks.assignment]))
            matched += len(marks.standings) - len(rowless)
            for student in rowless:
                self._outcome.note(f"Work for {marks.assignment} with no row in the file", student)
            if marks.unmatched or any(
                not self.roster.people[student].listed for student in rowless
            ):
                doubt.add(marks.assignment)
        if not matched:
            raise CourseError(
                f"No row of {self.file.table.path} is a student with work. Run `linlab collect "
                f"{self.all_marks[0].assignment} --roster` with it, and settle what that lists."
            )
        return doubt

    def _value(self, line: Line, who: str, total: Total) -> str | None:
        """The cell's new text, or None to leave it as it is."""
        cell, outcome = line.row[self.column.index], self._outcome
        old = number_in(cell)
        if cell.casefold() in _EXCUSED:
            outcome.note("Excused or not assigned, so left as it is", who, cell)
            return None
        is_ours = old is not None and old in self._ours.get(who, [])
        has_grade = old is not None or cell.casefold() not in ("", "-", "needs grading")
        if total.status == "missing" and has_grade and not is_ours:
            total = replace(total, score=None)  # perhaps handed in on paper
        outcome.note_total(who, total)
        if total.score is None:
            is_stale = is_ours and (
                total.so_far is None or old != float(self._scaled(total.so_far))
            )
            if has_grade:
                outcome.note(_ERASED if is_stale else _KEPT, who, cell)
            return "" if is_stale else None
        new = self._scaled(total.score)
        if self.file.platform == "moodle" and self._maximum and float(new) > self._maximum:
            outcome.note("Cut to the maximum, since Moodle would skip more", who, new)
            new = written(self._maximum)
        self._ours[who] = sorted({*self._ours.get(who, []), float(new)})
        if has_grade and old != float(new):
            outcome.note("Grades that were replaced", who, f"{cell} → {new}")
        return None if old == float(new) else new

    def _scaled(self, score: float) -> str:
        return written(score * (self._maximum or self._possible) / self._possible)


def _participant(line: Line) -> str:
    return line.person.keys.get(participant_key(""), "")


def _identity(line: Line) -> str:
    """The same for a student who is listed twice, as for two sections."""
    return _participant(line) or repr(line.person.keys)
