"""Find an assignment's column in a grade file, and read and write its numbers."""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from linlab_grader.base.errors import CourseError
from linlab_grader.base.table import Row
from linlab_grader.collect.gradefile.layouts import GradeFile
from linlab_grader.collect.gradefile.translated import NUMBER
from linlab_grader.records.people import squashed, words

_HEADINGS = {
    "canvas": r"(?P<title>.*?) *\((?P<id>\d+)\)",
    "blackboard": r"(?P<title>.*?) *\[(?P<about>[^[]*)\] *\|(?P<id>\d+)",
    "brightspace": r"(?P<title>.*?) Points Grade *(?:<(?P<about>.*)>)?",
    "plain": r"(?:Assignment: )?(?P<title>.+?)(?: \(Real\))?",  # as in Moodle's whole gradebook
}
_SERIES = r"(?:hw|homework|lab|assignment|lesson|notebook|week|ps|pset|problem set|sheet)"
# `HW 3:` or `03_` before a title, and an article, say nothing of which assignment it is.
_LEAD = re.compile(rf"^(?:{_SERIES} )?(?:\d+ )?(?:the )?")


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    title: str = ""
    id: str = ""
    about: str = ""


def find_column(file: GradeFile, assignments: list[str], named: str | None) -> Column:
    headings = file.table.header.values
    if file.platform == "moodle":  # a worksheet is for one assignment
        return Column(file.layout["grade"], headings[file.layout["grade"]])
    free = [Column(i, h) for i, h in enumerate(headings) if h and i not in file.layout.values()]
    columns = [
        Column(column.index, column.heading, **found.groupdict(""))
        for column in free
        if (found := re.fullmatch(_HEADINGS[file.platform], column.heading, re.I | re.S))
    ]
    if named:
        exact = [c for c in columns if named in (c.heading, c.id)]
        fitting = exact or _titled(columns, named) or [c for c in free if c.heading == named]
    else:
        fitting = _titled(columns, assignments[0]) if len(assignments) == 1 else []
    if len(fitting) != 1:
        choice = "; ".join(column.heading for column in fitting or columns) or "none for grades"
        raise CourseError(
            f"{file.table.path} has {'more than one' if fitting else 'no'} column for "
            f"{named or ' + '.join(assignments)}. Name one with --column. It has: {choice}"
        )
    return fitting[0]


def _titled(columns: list[Column], name: str) -> list[Column]:
    """The whole title must agree: `Ridge quiz` and `Kernel ridge` are not `07_ridge`."""
    wanted = _spelt(name)
    same = [c for c in columns if _spelt(c.title).replace(" ", "") == wanted.replace(" ", "")]
    topic = squashed(_LEAD.sub("", wanted))
    return same or [c for c in columns if squashed(_LEAD.sub("", _spelt(c.title))) == topic != ""]


def _spelt(title: str) -> str:
    parts = re.findall(r"\d+|\D+?(?= |\d|$)", " ".join(words(title)))
    return " ".join(str(int(p)) if p.isdecimal() else p.strip() for p in parts if p.strip())


def maximum_of(file: GradeFile, column: Column) -> float | None:
    """None where the file does not say."""
    stated = _stated_maximum(file, column)
    if stated is None:
        return None
    place = f"{file.table.path} gives {column.heading} a maximum of {stated!r}"
    if not stated:
        place = f"{file.table.path} gives {column.heading} no maximum"
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", stated):
        raise CourseError(f"{place}, which can be read in two ways. Give it with --points.")
    if not (maximum := number_in(stated)) or maximum < 0:
        raise CourseError(f"{place}. Say with --points what full marks are worth.")
    if file.platform == "blackboard" and column.about.endswith("Percentage") and maximum != 100:
        raise CourseError(f"{place}, but shows percentages. Say with --points which it takes.")
    return maximum


def _stated_maximum(file: GradeFile, column: Column) -> str | None:
    if file.platform == "moodle":
        return file.cell(file.lines[0], "maximum")
    if file.platform == "canvas":
        stated = next((row[column.index] for row in points_rows(file)), "")
        if stated.casefold() == "(read only)":
            raise CourseError(f"{column.heading} is one that Canvas works out. Choose another.")
        return stated
    lead = r"(?i)Max ?Points: *" if file.platform == "brightspace" else ""
    found = re.search(lead + r"(\d[\d.,]*)", column.about)
    return found[1] if found else column.about or None


def points_rows(file: GradeFile) -> list[Row]:
    """Canvas's row of points has this label in any language, and sorting may have moved it."""
    label = file.layout.get("name", file.layout.get("last"))
    return [row for row in file.table.rows if squashed(row[label]) == "pointspossible"]


def number_in(cell: str) -> float | None:
    """The last point or comma is the decimal mark, as Canvas has it."""
    if not NUMBER.fullmatch(cell):
        return None
    return float(re.sub(r"[.,](?=.*[.,])", "", cell).replace(",", "."))


def decimal_mark(file: GradeFile, column: Column) -> str:
    """As the file has it. Where it shows none, semicolons go with decimal commas."""
    cells = [row[column.index] for row in file.table.rows]
    cells += [value for row in file.table.rows for value in row.values]
    marks = (re.fullmatch(r"\d[\d.,]*?([.,])\d\d?", cell) for cell in cells)
    # Moodle takes a point in any language, but in English it would cut 7,5 to 7.
    usual = "," if file.table.separator == ";" and file.platform != "moodle" else "."
    return next((found[1] for found in marks if found), usual)


def written(score: float, mark: str = ".") -> str:
    """To two places at most, with a half rounded up."""
    rounded = Decimal(f"{score:.6f}").quantize(Decimal("0.01"), ROUND_HALF_UP)
    return f"{rounded.normalize():f}".replace(".", mark)
