"""A marker's sheet: written blank, and read back as a workbook or as any spreadsheet's CSV."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from linlab_grader.base.table import SavedTable, read_tables
from linlab_grader.markers.codes import CODE
from linlab_grader.markers.questions import Waiting
from linlab_grader.notebooks.rubric import Criterion

_WIDTHS = {"answer": 8, "code": 25, "question": 26, "out of": 8, "mark": 8, "comment": 70}
_READ = ("code", "mark", "comment")


@dataclass(frozen=True)
class PageMark:
    """What a marker's page records of an answer, beyond what a sheet can."""

    marker: str
    round: int
    time: int
    criteria: list[Criterion]  # as the page showed them
    earned: list[int] | None


@dataclass(frozen=True)
class SheetRow:
    where: str
    code: str
    mark: str
    comment: str
    problem: str = ""
    page: PageMark | None = None

    @property
    def is_blank(self) -> bool:
        return not (self.mark or self.comment or (self.page and self.page.earned is not None))


def blank_sheet(share: list[list[Waiting]], suffix: str) -> bytes:
    """It holds nothing that a student wrote, not even a name, so nothing can act as a formula."""
    rows: list[list[Any]] = [list(_WIDTHS)]
    for number, answer in ((n, answer) for n, same in enumerate(share, 1) for answer in same):
        label = answer.item.label.lstrip("=+-@")
        rows.append([number, answer.code, label, answer.item.mark.max_score, None, None])
    if suffix == ".xlsx":
        return _workbook(rows)
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def _workbook(rows: list[list[Any]]) -> bytes:
    sheet = (book := Workbook()).active
    sheet.title, sheet.freeze_panes = "marks", "A2"
    for row in rows:
        sheet.append(row)
    for heading, width in zip(sheet[1], _WIDTHS.values(), strict=True):
        heading.font, sheet.column_dimensions[heading.column_letter].width = Font(bold=True), width
    for comment in sheet["F"]:  # as text, so that one may begin with - or =
        comment.number_format, comment.alignment = "@", Alignment(wrap_text=True)
    in_range = DataValidation(
        "decimal", "0", "$D2", operator="between", allow_blank=True, showErrorMessage=True
    )
    in_range.error = "A mark is a number from 0 to the one under “out of”."
    in_range.add(f"E2:E{len(rows)}")
    sheet.add_data_validation(in_range)
    book.save(content := io.BytesIO())
    return content.getvalue()


def read_sheet(path: Path) -> list[SheetRow]:
    tables = read_tables(path, _columns, "needs one column each headed code, mark and comment")
    return [row for table in tables for row in _rows(table)]


def _columns(table: SavedTable) -> list[int]:
    headings = [heading.lower() for heading in table.header.values]
    is_header = all(headings.count(name) == 1 for name in _READ)
    return [headings.index(name) for name in _READ] if is_header else []


def _rows(table: SavedTable) -> Iterator[SheetRow]:
    columns, width = _columns(table), len(table.header.values)
    for row in table.rows:
        cells = [cell.replace("\r\n", "\n").strip() for cell in row.typed] + [""] * width
        code, mark, comment = (cells[column] for column in columns)
        is_remark = row.is_summary or not any(map(str.isalnum, mark + comment))
        if code.lower() == "code" or (is_remark and not CODE.fullmatch(code.lower())):
            continue
        # 1,5 typed into a file that has commas between its cells would pass for a mark of 1.
        spills = any(cells[width:])
        problem = "it has more cells than the header: is there a stray comma?" if spills else ""
        if mark.isdecimal() and comment.isdecimal():
            problem = f"the comment is only {comment}: is the mark {mark}.{comment}?"
        yield SheetRow(f"{table.path}, row {row.number}", code.lower(), mark, comment, problem)
