"""Cut a filled grade file down to what its platform needs, so that an upload undoes nothing."""

from collections.abc import Collection

from linlab_grader.base.table import SavedTable
from linlab_grader.collect.gradefile.columns import Column, points_rows
from linlab_grader.collect.gradefile.layouts import KEYS, GradeFile, column_headed

# Beside the ids: what each importer asks for, by the layout's names and by headings.
_NAMES = ("name", "first", "last")
_KNOWN = {"moodle": (*_NAMES, "participant", "graded"), "brightspace": ()}
_HEADED = {
    "canvas": ("integrationid", "rootaccount", "section"),
    "brightspace": ("endoflineindicator",),
    "plain": ("lastdownloadedfromthiscourse",),
}


def has_an_importer(file: GradeFile, column: Column) -> bool:
    """Any other file is the instructor's own table. `(Real)` marks Moodle's whole gradebook."""
    return file.platform != "plain" or column.heading.endswith("(Real)")


def cut_down(
    file: GradeFile, column: Column, filled: SavedTable, rows: Collection[int]
) -> SavedTable:
    known = (*KEYS, *_KNOWN.get(file.platform, _NAMES))
    columns = {column.index, *(file.layout.get(what) for what in known)}
    columns |= {column_headed(filled, heading) for heading in _HEADED.get(file.platform, ())}
    if file.platform == "brightspace":  # each row ends on `#`, whatever that column is called
        columns |= {i for i, value in enumerate(file.lines[0].row.values) if i > 1 and value == "#"}
    # Canvas takes the maximum from this row, and the scores are out of that.
    points = points_rows(file) if file.platform == "canvas" else []
    return filled.only([i for i in columns if i is not None], {*rows, *(r.number for r in points)})
