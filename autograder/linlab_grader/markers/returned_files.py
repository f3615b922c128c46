"""The files that markers send back: what their pages saved, or their sheets."""

from pathlib import Path

from linlab_grader.base.errors import CourseError
from linlab_grader.markers.page import is_saved_page, read_saved_page
from linlab_grader.markers.sheets import SheetRow, read_sheet

_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")
_WAY = "The marker must press S in their page, and send the .json file that it saves."


def read_returned(paths: list[Path]) -> list[SheetRow]:
    """The rows of these files, or of those in these folders. Raises if one is unreadable."""
    files = [file for path in paths for file in (_found_in(path) if path.is_dir() else [path])]
    return [row for file in dict.fromkeys(files) for row in _rows(file)]


def _found_in(folder: Path) -> list[Path]:
    # Excel leaves a lock file, ~$NAME.xlsx, beside an open workbook.
    files = (path for path in folder.rglob("[!.~]*") if path.is_file())
    found = sorted(path for path in files if path.suffix.lower() in _SHEETS or is_saved_page(path))
    if not found:
        raise CourseError(f"{folder} holds no sheet, and no file that a marker's page saved.")
    return found


def _rows(path: Path) -> list[SheetRow]:
    if is_saved_page(path):
        return list(read_saved_page(path))
    if path.suffix.lower() in (".html", ".htm", ".json"):
        raise CourseError(f"{path} holds no marks. {_WAY}")
    return read_sheet(path)
