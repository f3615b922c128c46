"""Tell which platform wrote a grade file or roster, and whom each of its rows is about."""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from linlab_grader.base.errors import CourseError
from linlab_grader.base.table import CsvFile, CsvRow, read_table
from linlab_grader.records.people import Person, participant_key, squashed

NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?")
_PARTICIPANT = re.compile(r"([^\d,@]+?) ?(\d+)")
_HEADINGS = {
    "username": ("username", "sisloginid", "loginid", "login", "netid"),
    "email": ("email", "emailaddress"),
    "sis": ("sisuserid", "orgdefinedid", "idnumber", "studentid"),
    "canvas": ("canvasuserid", "lmsuserid"),
    "name": ("fullname", "name", "studentname"),
    "first": ("firstname", "givenname", "forename"),
    "last": ("lastname", "surname", "familyname"),
    "team": ("team", "group", "groupname", "teamname"),
}
_KEYS = ("username", "email", "sis", "canvas")
_NO_STUDENT = ("", "total", "totals", "average", "mean")

Layout = dict[str, int]  # the column that holds each thing


@dataclass(frozen=True)
class Line:
    row: CsvRow
    person: Person

    @property
    def label(self) -> str:
        name = self.person.name or next(iter(self.person.keys.values()))
        return f"{name} (row {self.row.number})"


@dataclass(frozen=True)
class GradeFile:
    platform: str
    table: CsvFile
    layout: Layout
    lines: list[Line] = field(default_factory=list)

    def cell(self, line: Line, what: str) -> str:
        return line.row[self.layout.get(what)]

    def groups(self, line: Line) -> list[str]:
        """Of a worksheet: what may be the student's group, whose heading may be translated."""
        if "team" in self.layout:
            return [self.cell(line, "team")]
        return line.row.values[2 : self.layout.get("grade", 0)]


def read_grade_file(path: Path, assignment: str = "") -> GradeFile:
    table = read_table(path)
    for platform, recognise in _PLATFORMS.items():
        if layout := recognise(table):
            file = GradeFile(platform, table, layout)
            break
    else:
        raise CourseError(
            f"{path} has no column that tells students apart. Use the platform's own file, or "
            f"head a column id, username or email. It has: {', '.join(table.header.values[:12])}"
        )
    for row in table.rows:
        if person := _person(file, row, assignment):
            file.lines.append(Line(row, person))
    if not file.lines:
        raise CourseError(f"{path} lists no student.")
    return file


def _column(table: CsvFile, *headings: str) -> int | None:
    found = [squashed(value) for value in table.header.values]
    return next((found.index(heading) for heading in headings if heading in found), None)


def _layout(table: CsvFile, **headings: tuple[str, ...]) -> Layout:
    columns = {what: _column(table, *names) for what, names in (_HEADINGS | headings).items()}
    return {what: column for what, column in columns.items() if column is not None}


def _canvas(table: CsvFile) -> Layout | None:
    layout = _layout(table, canvas=("id",), name=("student",))
    own = _column(table, "sisuserid", "sisloginid", "section") is not None
    named = "name" in layout or (own and "LastName" in table.header.values)
    return layout if "canvas" in layout and named else None


def _moodle(table: CsvFile) -> Layout | None:
    layout = _layout(
        table,
        participant=("identifier",),
        grade=("grade",),
        maximum=("maximumgrade",),
        time=("lastmodifiedsubmission",),
        status=("status",),
    )
    return layout if {"participant", "grade"} <= layout.keys() else _translated_moodle(table)


def _translated_moodle(table: CsvFile) -> Layout | None:
    """In any language, the columns come in one order, and their values show which is which."""
    rows = [row for row in table.rows if _PARTICIPANT.fullmatch(row[0])]  # not a row of totals
    columns = [[row[i] for row in rows] for i in range(len(table.header.cells))]
    labels = {value.rstrip(string.digits) for value in columns[0]}
    constant = [i for i, c in enumerate(columns) if len(set(c)) == 1 and NUMBER.fullmatch(c[0])]
    if len(labels) != 1 or len(rows) * 2 <= len(table.rows) or not constant:
        return None
    maximum = constant[-1]
    times = [i for i, c in enumerate(columns) if all(re.search(r"^-$|\d[:.]\d\d", v) for v in c)]
    if not (times := [i for i in times if i > maximum]):
        return None
    layout = {"participant": 0, "grade": maximum - 1, "maximum": maximum, "time": times[0]}
    emails = [i for i in range(maximum) if any("@" in value for value in columns[i])]
    # Under blind marking, the status follows the identifier, with no name between.
    named = bool(emails) or len(set(columns[1])) > max(1, len(rows) * 0.8)
    return layout | ({"name": 1} if named else {}) | ({"email": emails[0]} if emails else {})


def _blackboard(table: CsvFile) -> Layout | None:
    if not any(re.search(r"\] *\|\d+$", heading) for heading in table.header.values):
        return None
    layout = _layout(table)
    return layout if "username" in layout else {"last": 0, "first": 1, "username": 2}


def _brightspace(table: CsvFile) -> Layout | None:
    layout = _layout(table)
    own = _column(table, "endoflineindicator", "orgdefinedid") is not None
    return layout if own and layout.keys() & _KEYS else None


def _plain(table: CsvFile) -> Layout | None:
    layout = _layout(table)
    if "username" not in layout:
        layout = _layout(table, username=("id", "student", "studentid"))
    return layout if layout.keys() & _KEYS or {"name", "team"} <= layout.keys() else None


_PLATFORMS: dict[str, Callable[[CsvFile], Layout | None]] = {
    "canvas": _canvas,
    "blackboard": _blackboard,
    "brightspace": _brightspace,
    "moodle": _moodle,
    "plain": _plain,
}


def _person(file: GradeFile, row: CsvRow, assignment: str) -> Person | None:
    """None for a row of points or totals, and for Canvas's own test student."""
    cells = {what: row[column] for what, column in file.layout.items()}
    keys = {kind: key for kind in _KEYS if (key := _key(cells.get(kind, "")))}
    if found := _PARTICIPANT.fullmatch(cells.get("participant", "")):
        keys[participant_key(assignment)] = found[2]
    person = Person.named(cells.get("name", ""), keys)
    if "last" in cells:
        person = Person(cells.get("first", ""), cells["last"], keys)
    if file.platform == "canvas":
        if cells["canvas"] and "canvas" not in keys and person.name:
            raise CourseError(
                f"{file.table.path}, row {row.number}: a spreadsheet has rounded the ID to "
                f"{cells['canvas']}. Download the file again."
            )
        is_student = keys.get("canvas", "").isdecimal() and person.name != "Test Student"
        return person if is_student else None
    if len(keys) == 1 and not person.name and squashed(*keys.values()) in _NO_STUDENT:
        return None
    return person if keys or (person.name and cells.get("team")) else None


def _key(cell: str) -> str:
    """Undo Brightspace's `#` and a spreadsheet's `.0`. An id such as 4.01E+11 has lost digits."""
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", cell):
        return ""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.removeprefix("#"))
