"""Fill in one column of the platform's own grade file."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC

from linlab_grader.base.errors import CourseError
from linlab_grader.base.stored import read_json, write_json
from linlab_grader.base.times import read_time, to_utc
from linlab_grader.collect.deadlines import time_in
from linlab_grader.collect.gradefile.columns import (
    Column,
    decimal_mark,
    maximum_of,
    number_in,
    written,
)
from linlab_grader.collect.gradefile.layouts import GradeFile, StudentRow
from linlab_grader.course.course import Course
from linlab_grader.export.outcome import ExportResult
from linlab_grader.export.scores import AssignmentMarks, Policy, Total, total_of
from linlab_grader.export.upload import cut_down, has_an_importer
from linlab_grader.records.people import squashed
from linlab_grader.records.roster import Roster

_EXCUSED = ("ex", "excused", "exempt", "n/a")
_KEPT = "CHECK THESE. They keep a grade that is not from this export"
_ERASED = "CHECK THESE. An earlier export's score no longer holds, so its cell was emptied"
_WHOLE = (
    "It is the whole file, so uploading it would undo all that has changed on the platform since "
    "its download. Another --out gets only these grades."
)
_ORDER = (
    "Upload it to Moodle before any feedback. Moodle skips a student whose grade or feedback is "
    "newer than the worksheet: after any upload, export into a freshly downloaded one."
)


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
        # A student's latest score comes last.
        self._record = self.course.state / "exported.json"
        way_back = "Restore it, or delete it: grades that are there then count as given by hand."
        self._exported = read_json(self._record, dict[str, dict[str, list[float]]], way_back) or {}
        assignments = "+".join(sorted(marks.assignment for marks in self.all_marks))
        self._ours = self._exported.setdefault(assignments, {})

    def fill(self, in_place: bool) -> ExportResult:
        """In place, the file loses nothing. Otherwise it is cut down to what an upload needs."""
        lines, outcome = self.file.lines, self._outcome
        students, unclear = self._students()
        doubt = self._note_work_without_a_row(students)
        mark, cells = decimal_mark(self.file, self.column), {}
        for place, line in enumerate(lines):
            ids = [students[marks.assignment][place] for marks in self.all_marks]
            total = total_of(list(zip(self.all_marks, ids, strict=True)), self.policy, doubt)
            if place in unclear:
                total = Total("unclear", None, total.so_far, [unclear[place]])
            who = next((student for student in ids if student), None) or line.label
            if (value := self._value(line, who, total)) is not None:
                cells[line.row.number] = value.replace(".", mark)
        outcome.content = self._content(cells, in_place)
        outcome.summary = f"{outcome.filled} of {len(lines)} rows of {self.column.heading!r}, " + (
            f"scaled from {self._possible:g} points to {self._maximum:g}"
            if self._maximum
            else f"out of {self._possible:g}: the file has no maximum. --points gives one"
        )
        if _ERASED in outcome.lists and self.file.platform != "canvas":
            outcome.note(_ERASED, "The platform may ignore an empty cell: clear these there too.")
        write_json(self._record, self._exported)
        return outcome

    def _content(self, cells: dict[int, str], in_place: bool) -> bytes:
        file, column, advice = self.file, self.column, self._outcome.advice
        # A cell that has the right number keeps its own spelling of it.
        old = {row.number: number_in(row[column.index]) for row in file.table.rows}
        new = {n: cell for n, cell in cells.items() if old[n] is None or old[n] != number_in(cell)}
        table = file.table.with_column(column.index, new)
        if file.platform == "moodle":
            advice.append(_ORDER)
        if has_an_importer(file, column):
            if in_place:
                advice.append(_WHOLE)
            else:
                table = cut_down(file, column, table, cells)
        return table.as_csv()

    def _students(self) -> tuple[dict[str, list[str | None]], dict[int, str]]:
        """Each row's student in each assignment, and the rows that must not be filled in."""
        lines = self.file.lines
        matches = self.roster.identify([line.person for line in lines])
        excluded = self.course.directory.student_id_exclude.split(",")
        students, unclear = dict[str, list[str | None]](), {}
        for marks in self.all_marks:
            numbered = self._by_participant(marks)
            found = students[marks.assignment] = [
                numbered.get(line.participant, match.student)
                for line, match in zip(lines, matches, strict=True)
            ]
            rows = [(s, _identity(line)) for s, line in zip(found, lines, strict=True)]
            claims = Counter(s for s, _ in {*rows, *((s, n) for n, s in numbered.items())})
            for place, (student, match) in enumerate(zip(found, matches, strict=True)):
                if student in excluded:
                    unclear[place] = "excluded in nbgrader's settings"
                elif self._is_late_unnoticed(marks, student, lines[place]):
                    again = f"linlab collect {marks.assignment} --roster"
                    unclear[place] = f"may be late: run `{again}` with this worksheet, and grade"
                elif student and claims[student] > 1:
                    unclear[place] = f"somebody else could be {student} too"
                elif not student and match.candidates:
                    unclear[place] = f"could be {' or '.join(match.candidates)}"
        return students, unclear

    def _is_late_unnoticed(
        self, marks: AssignmentMarks, student: str | None, line: StudentRow
    ) -> bool:
        """Moodle's download has no times, so without its worksheet all work passes for punctual."""
        settings, standing = self.course.settings, marks.standings.get(student or "")
        due, rule = settings.schedule(marks.assignment).due, settings.late_rule(marks.assignment)
        if not (due and rule and standing) or student in marks.excused or standing.origin.time:
            return False
        if standing.origin.ids.get("moodle") != line.participant:
            return False
        time = time_in(self.file, line, self.file.cell(line, "time"))
        return bool(time) and to_utc(read_time(time), settings.timezone or UTC) > due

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
        if numbered.keys() & {line.participant for line in self.file.lines}:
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

    def _value(self, line: StudentRow, who: str, total: Total) -> str | None:
        """The cell's new text, or None to leave it as it is, and out of an upload."""
        cell, outcome = line.row[self.column.index], self._outcome
        old = number_in(cell)
        if cell.casefold() in _EXCUSED:
            outcome.note("Excused or not assigned, so left as it is", who, cell)
            return None
        has_grade = old is not None or cell.casefold() not in ("", "-", "needs grading")
        is_by_hand = has_grade and old not in self._ours.get(who, [])
        if total.status == "excused" and self.file.platform == "canvas":
            outcome.note(
                "Excused in course.toml, so given EX", who, f"it was {cell}" if cell else ""
            )
            return "EX"
        if total.status == "missing" and is_by_hand:
            total = replace(total, score=None)  # perhaps handed in on paper
        outcome.note_total(who, total)
        if total.score is None:
            if not is_by_hand and (stale := self._stale(who, old, total)) is not None:
                outcome.note(_ERASED, who, cell if stale == old else written(stale))
                return ""
            if has_grade:
                outcome.note(_KEPT, who, cell)
            return None
        new = self._scaled(total.score)
        if self.file.platform == "moodle" and self._maximum and float(new) > self._maximum:
            outcome.note("Cut to the maximum, since Moodle would skip more", who, new)
            new = written(self._maximum)
        self._ours[who] = [*(s for s in self._ours.get(who, []) if s != float(new)), float(new)]
        if has_grade and old != float(new):
            outcome.note("Grades that were replaced", who, f"{cell} → {new}")
        return new

    def _stale(self, who: str, in_file: float | None, total: Total) -> float | None:
        """A score of ours that no longer holds. The file may be older than the last upload."""
        holds = None if total.so_far is None else float(self._scaled(total.so_far))
        scores = [in_file, *self._ours.get(who, [])[-1:]]
        return next((score for score in scores if score not in (None, holds)), None)

    def _scaled(self, score: float) -> str:
        return written(score * (self._maximum or self._possible) / self._possible)


def _identity(line: StudentRow) -> str:
    """The same for a student who is listed twice, as for two sections."""
    return line.participant or repr(line.person.keys)
