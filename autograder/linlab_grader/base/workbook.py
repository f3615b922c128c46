"""The cells of an Excel workbook, as text."""

import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

from linlab_grader.base.errors import CourseError

_ZIP, _OLD_EXCEL = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_OTHER_KINDS = (".ods", ".numbers")

Tab = dict[int, list[str]]  # the rows that hold anything, by number


def is_workbook(path: Path, content: bytes) -> bool:
    """Blackboard calls its tab-separated text `.xls`, so that suffix says nothing."""
    return content.startswith((_ZIP, _OLD_EXCEL)) or path.suffix.lower() in (".xlsx", *_OTHER_KINDS)


def read_tabs(path: Path, content: bytes, most_mb: int) -> dict[str, Tab]:
    from openpyxl import load_workbook  # slow to import, and most tables are CSV

    if content.startswith(_OLD_EXCEL) or path.suffix.lower() in _OTHER_KINDS:
        raise CourseError(f"{path} cannot be read. Save it as .xlsx or CSV, with no password.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > most_mb * 2**20:
                raise CourseError(f"{path} unpacks to over {most_mb} MB. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about features that it does not read
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return {sheet.title: _rows(sheet) for sheet in book.worksheets}
    except CourseError:
        raise
    except Exception as error:  # a damaged workbook fails in many ways
        raise CourseError(f"{path} is not a workbook, or is damaged. Save it as CSV.") from error


def _rows(sheet: Any) -> Tab:
    sheet.reset_dimensions()  # some programs state too small a size, which would cut rows off
    rows = ((number, list(map(_as_shown, row))) for number, row in enumerate(sheet.rows, 1))
    return {number: cells for number, cells in rows if any(cells)}


def _as_shown(cell: Any) -> str:
    """A spreadsheet keeps 50% as 0.5, and 1/2 as a date. Neither must pass for a mark."""
    if cell.value is None:
        return ""
    if cell.data_type != "n":
        return str(cell.value)
    if "%" in cell.number_format:
        return f"{cell.value * 100:g}%"
    # A format such as 000000 shows the leading zeros of an id.
    digits = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
    return f"{cell.value:.15g}".zfill(digits)
