"""A CSV file whose cells can be changed while every other byte stays as it was.

The `csv` module cannot do this: it forgets which cells were quoted, and how each line ended.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from linlab_grader.base.errors import CourseError

MAX_TABLE_MB = 50
_SEPARATORS = ",;\t"
_TOP_ROWS = 10


@dataclass(frozen=True)
class CsvCell:
    typed: str
    start: int
    end: int

    @property
    def value(self) -> str:
        """For matching names and reading numbers. It would turn a comment's R² into R2."""
        return unicodedata.normalize("NFKC", self.typed).strip()


@dataclass(frozen=True)
class CsvRow:
    number: int  # as a spreadsheet counts
    cells: list[CsvCell]

    def __getitem__(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else self.cells[column].value

    @property
    def values(self) -> list[str]:
        return [cell.value for cell in self.cells]


@dataclass(frozen=True)
class CsvFile:
    path: Path
    text: str
    encoding: str
    bom: bytes
    separator: str
    header: CsvRow
    rows: list[CsvRow]  # those below the header that are not empty

    def with_column(self, column: int, values: dict[int, str]) -> bytes:
        """The file, with new values in one column, by row number."""
        parts, done = [], 0
        for row in (row for row in self.rows if row.number in values):
            cell = row.cells[min(column, len(row.cells) - 1)]
            lacking = column + 1 - len(row.cells)  # a spreadsheet may drop empty cells at the end
            start, value = cell.end if lacking > 0 else cell.start, values[row.number]
            if self.separator in value or self.text[start : cell.end].lstrip().startswith('"'):
                value = f'"{value}"'
            parts += [self.text[done:start], self.separator * lacking, value]
            done = cell.end
        return self.bom + "".join([*parts, self.text[done:]]).encode(self.encoding)


def read_table(path: Path) -> CsvFile:
    if path.stat().st_size > MAX_TABLE_MB * 2**20:
        raise CourseError(f"{path} is over {MAX_TABLE_MB} MB, which is too large for a grade file.")
    content = path.read_bytes()
    if not content:
        raise CourseError(f"{path} is empty.")
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is a workbook or a zip. Save it as CSV, or download it again.")
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    again = text.encode(encoding, errors="replace")
    if not content.endswith(again) or "\0" in text[:20]:
        raise CourseError(f"{path} is not text in a known encoding. Save it as CSV UTF-8.")
    separator = max(_SEPARATORS, key=lambda separator: _width(text, separator))
    rows = [row for row in _rows(text, separator) if any(row.values)]
    if not rows:
        raise CourseError(f"{path} has only empty cells.")
    for row in rows:
        if any(_is_unclosed(text[cell.start : cell.end]) for cell in row.cells):
            raise CourseError(f"{path}, row {row.number}, has an unclosed quote. Is it cut short?")
    # A title or Excel's `sep=` line may stand above the header, which is the first full row.
    filled = [sum(map(bool, row.values)) for row in rows[:_TOP_ROWS]]
    top = next(i for i, count in enumerate(filled) if count >= min(3, max(filled)))
    bom = content[: len(content) - len(again)]
    return CsvFile(path, text, encoding, bom, separator, rows[top], rows[top + 1 :])


def _width(text: str, separator: str) -> int:
    """Of the first row that looks like a header. Rows below it hold commas in names and dates."""
    lines = islice(re.finditer(r"[^\r\n]+", text), _TOP_ROWS)
    plain = [re.sub(r'"[^"]*"', "", line[0]) for line in lines]
    full = (line for line in plain if max(map(line.count, _SEPARATORS)) > 1)
    return next(full, plain[0] if plain else "").count(separator)


def _rows(text: str, separator: str) -> Iterator[CsvRow]:
    plain = f"[^{separator}\r\n]*"
    pattern = re.compile(rf'((?: *"((?:[^"]++|"")*+)")?({plain}))({separator}|\r\n?|\n|\Z)')
    cells, number = list[CsvCell](), 1
    for found in pattern.finditer(text):
        cells.append(CsvCell((found[2] or "").replace('""', '"') + found[3], *found.span(1)))
        if found[4] != separator:
            yield CsvRow(number, cells)
            cells, number = [], number + 1


def _is_unclosed(raw: str) -> bool:
    return raw.lstrip().startswith('"') and raw.count('"') % 2 == 1
