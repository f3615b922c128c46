"""Each student's own due date, as Moodle's grading worksheet shows it."""

from contextlib import suppress
from dataclasses import replace

from linlab_grader.base.errors import CourseError
from linlab_grader.base.times import read_time
from linlab_grader.collect.gradefile.layouts import GradeFile, StudentRow
from linlab_grader.collect.gradefile.translated import EXTENSION
from linlab_grader.collect.ledger import Ledger, OwnDeadline, read_ledger, write_ledger
from linlab_grader.course.course import Course
from linlab_grader.records.origins import read_origins, write_origins


def take_deadlines(ledger: Ledger, file: GradeFile) -> list[str]:
    """The worksheet that was saved last decides. Returns a note for each date that it took back."""
    notes = []
    for line in file.lines:
        new, old = _deadline(file, line), ledger.deadlines.get(line.participant, OwnDeadline())
        if new.saved >= old.saved:
            ledger.deadlines[line.participant] = new
            if new.time < old.time:
                notes.append(f"{line.label}: Moodle no longer gives them until {old.time}")
    return notes


def take_later_deadlines(course: Course, assignment: str, file: GradeFile) -> None:
    """For `export`, whose worksheet may show an extension that was granted since `collect` ran."""
    ledger, origins = read_ledger(course, assignment), read_origins(course, assignment)
    numbers = {student: origin.ids.get("moodle", "") for student, origin in origins.items()}
    if {line.participant for line in file.lines}.isdisjoint(numbers.values()):
        return  # it is another assignment's
    for line in file.lines:
        new, old = _deadline(file, line), ledger.deadlines.get(line.participant, OwnDeadline())
        if new.saved >= old.saved and new.time > old.time:
            ledger.deadlines[line.participant] = new
    for student, number in numbers.items():
        if number in ledger.deadlines:
            origins[student] = replace(origins[student], due=ledger.deadlines[number].time)
    write_ledger(course, assignment, ledger)
    write_origins(course, assignment, origins)


def time_in(file: GradeFile, line: StudentRow, *readings: str) -> str:
    """In ISO form: the first of these texts that is a time. Empty where the cell is."""
    if readings[-1] in ("", "-"):
        return ""
    for text in readings[:-1]:
        with suppress(ValueError):
            return read_time(text).isoformat(" ")
    try:
        return read_time(readings[-1]).isoformat(" ")
    except ValueError as error:
        place = f"{file.table.path}, row {line.row.number}"
        raise CourseError(f"{place}: {error}. Download the worksheet again.") from error


def _deadline(file: GradeFile, line: StudentRow) -> OwnDeadline:
    times = [time_in(file, line, file.cell(line, "due"))]
    if found := EXTENSION.search(file.cell(line, "status")):
        # The word before the first number may be the month.
        times.append(time_in(file, line, (found["word"] or "") + found["date"], found["date"]))
    return OwnDeadline(max(times), file.table.path.stat().st_mtime_ns)
