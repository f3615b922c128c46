"""A marker's sheet: written blank, and read back as a workbook or as any spreadsheet's CSV."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation

from linlab_grader.base.errors import CourseError
from linlab_grader.base.table import read_table
from linlab_grader.markers.questions import Waiting

MAX_WORKBOOK_MB = 20  # once unpacked
_MAX_ROWS, _MAX_COLUMNS = 50_000, 50
_WIDTHS = {"answer": 8, "code": 25, "question": 26, "out of": 8, "mark": 8, "comment": 70}
_READ = ("code", "mark", "comment")

Lines = list[tuple[int, list[str]]]  # each row's number and its cells


@dataclass(frozen=True)
class SheetRow:
    where: str
    code: str
    mark: str
    comment: str
    problem: str = ""


def blank_sheet(share: list[Waiting], suffix: str) -> bytes:
    """It holds nothing that a student wrote, not even a name, so nothing can act as a formula."""
    rows: list[list[Any]] = [list(_WIDTHS)]
    for number, answer in enumerate(share, 1):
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


def read_sheets(paths: list[Path]) -> list[SheetRow]:
    """The rows of these files, or of the sheets in these folders. Raises if one is unreadable."""
    files = [file for path in paths for file in (_sheets_in(path) if path.is_dir() else [path])]
    return [row for file in dict.fromkeys(files) for row in _read_sheet(file)]


def _sheets_in(folder: Path) -> list[Path]:
    kinds = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")
    # Excel leaves a lock file, ~$NAME.xlsx, beside an open workbook.
    found = sorted(path for path in folder.rglob("[!.~]*") if path.suffix.lower() in kinds)
    if not found:
        raise CourseError(f"{folder} holds no sheet.")
    return found


def _read_sheet(path: Path) -> list[SheetRow]:
    if path.suffix.lower() in (".ods", ".xls", ".numbers"):
        raise CourseError(f"{path} cannot be read. Save it as .xlsx or CSV.")
    tabs = _tabs(path) if path.suffix.lower() == ".xlsx" else [_text_lines(path)]
    found = [(lines, top) for lines in tabs if (top := _header(lines)) is not None]
    if not found:
        raise CourseError(f"{path} needs one column each headed code, mark and comment.")
    return [row for lines, top in found for row in _rows(path, lines[top:])]


def _header(lines: Lines) -> int | None:
    for index, (_, cells) in enumerate(lines):
        if all([cell.lower() for cell in cells].count(name) == 1 for name in _READ):
            return index
    return None


def _rows(path: Path, lines: Lines) -> Iterator[SheetRow]:
    headings = [cell.lower() for cell in lines[0][1]]
    for number, cells in lines[1:]:
        named = dict(zip(headings, cells, strict=False))
        code, mark, comment = (named.get(name, "") for name in _READ)
        if not (code or mark or comment) or code.lower() == "code":
            continue
        # 1,5 typed into a file that has commas between its cells would pass for a mark of 1.
        spills = len(cells) > len(headings) and any(cells[len(headings) :])
        problem = "it has more cells than the header: is there a stray comma?" if spills else ""
        if mark.isdecimal() and comment.isdecimal():
            problem = f"the comment is only {comment}: is the mark {mark}.{comment}?"
        yield SheetRow(f"{path}, row {number}", code.lower(), mark, comment, problem)


def _text_lines(path: Path) -> Lines:
    table = read_table(path)
    return [
        (row.number, [cell.typed.replace("\r\n", "\n").strip() for cell in row.cells])
        for row in [table.header, *table.rows]
    ]


def _tabs(path: Path) -> list[Lines]:
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size > MAX_WORKBOOK_MB * 2**20:
            raise CourseError(f"{path} is over {MAX_WORKBOOK_MB} MB, too large for a sheet.")
        with warnings.catch_warnings(action="ignore"):  # about features that it does not read
            book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
            return [_tab_lines(sheet) for sheet in book.worksheets]
    except (CourseError, FileNotFoundError):
        raise
    except Exception as error:  # a damaged workbook fails in many ways
        raise CourseError(f"{path} is not a workbook, or is damaged. Save it again.") from error


def _tab_lines(sheet: Any) -> Lines:
    rows = enumerate(sheet.iter_rows(max_row=_MAX_ROWS, max_col=_MAX_COLUMNS), 1)
    return [
        (n, list(map(_as_shown, row))) for n, row in rows if any(c.value is not None for c in row)
    ]


def _as_shown(cell: Any) -> str:
    """A spreadsheet keeps 50% as 0.5, and 1/2 as a date. Neither must pass for a mark."""
    if cell.value is None:
        return ""
    if cell.data_type == "n":
        return f"{cell.value * 100:g}%" if "%" in cell.number_format else f"{cell.value:.12g}"
    return str(cell.value).strip()
