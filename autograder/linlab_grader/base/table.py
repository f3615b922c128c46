"""A table as people save it: CSV or a workbook, with titles above it and remarks below.

A row keeps each cell's own text, so that a file can be written again with only some changed.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from bs4 import UnicodeDammit

from linlab_grader.base.errors import CourseError
from linlab_grader.base.workbook import is_workbook, read_tabs

MAX_TABLE_MB = 50
_SEPARATORS = ",;\t"
_TOP_ROWS = 50  # the header is among these


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet counts
    typed: list[str]
    raw: list[str]  # as the file has them, with their quotes
    ending: str = "\r\n"

    @cached_property
    def values(self) -> list[str]:
        """For matching names and reading numbers. It would turn a comment's R² into R2."""
        return [unicodedata.normalize("NFKC", cell).strip() for cell in self.typed]

    def __getitem__(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.typed) else self.values[column]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.values))

    @property
    def is_summary(self) -> bool:
        """Such as `Students:,31` or `Total,,17`. Mean and Sum are also people's names."""
        label, *rest = self.filled
        if re.fullmatch(r"(?i).*:|(grand |class )?(totals?|average)( \w+)?", label):
            return True
        is_wordless = not any(map(str.isalpha, "".join(rest)))
        return is_wordless and label.lower() in ("mean", "median", "sum", "count")


@dataclass(frozen=True)
class SavedTable:
    path: Path
    all_rows: list[Row]
    separator: str = ","
    encoding: str = "utf-8"
    bom: bytes = b""
    tab: str = ""  # in a workbook
    top: int = 0  # the header's place in `all_rows`

    @property
    def header(self) -> Row:
        return self.all_rows[self.top]

    @cached_property
    def rows(self) -> list[Row]:
        """Those below the header that are neither empty nor the header again."""
        headings = self.header.filled
        return [row for row in self.all_rows[self.top + 1 :] if row.filled not in ([], headings)]

    def with_column(self, column: int, values: dict[int, str]) -> "SavedTable":
        """With new values in one column, by row number."""
        rows = [
            self._with_cell(row, column, values[row.number]) if row.number in values else row
            for row in self.all_rows
        ]
        return replace(self, all_rows=rows)

    def only(self, columns: Collection[int], numbers: Collection[int]) -> "SavedTable":
        """The header and the rows with these numbers, cut down to these columns."""

        def cut(cells: list[str]) -> list[str]:
            return [cells[i] if i < len(cells) else "" for i in sorted(columns)]

        kept = [self.header, *(row for row in self.rows if row.number in numbers)]
        rows = [replace(row, typed=cut(row.typed), raw=cut(row.raw)) for row in kept]
        return replace(self, all_rows=rows, top=0)

    def as_csv(self) -> bytes:
        text = "".join(self.separator.join(row.raw) + row.ending for row in self.all_rows)
        return self.bom + text.encode(self.encoding)

    def _with_cell(self, row: Row, column: int, value: str) -> Row:
        lacking = [""] * (column + 1 - len(row.raw))  # a spreadsheet may drop empty last cells
        typed, raw = row.typed + lacking, row.raw + lacking
        needs_quotes = self.separator in value or raw[column].lstrip().startswith('"')
        typed[column], raw[column] = value, _quoted(value) if needs_quotes else value
        return replace(row, typed=typed, raw=raw)


KnownColumns = Callable[[SavedTable], Collection[int]]  # none where its header is no header


def read_tables(path: Path, known_columns: KnownColumns, wanted: str) -> list[SavedTable]:
    """One for each tab that has a header. `wanted` tells the user what a header needs."""
    if path.stat().st_size > MAX_TABLE_MB * 2**20:
        raise CourseError(f"{path} is over {MAX_TABLE_MB} MB, which is too large for a table.")
    if not (content := path.read_bytes()):
        raise CourseError(f"{path} is empty.")
    if is_workbook(path, content):
        tabs = read_tabs(path, content, MAX_TABLE_MB)
        readings = [[_tab_as_table(path, name, rows)] for name, rows in tabs.items()]
    else:
        readings = [_with_each_separator(path, content)]
    tables = [table for some in readings if (table := _under_best_header(some, known_columns))]
    if not tables:
        tops = (row.filled for some in readings for t in some for row in t.all_rows[:_TOP_ROWS])
        widest = ", ".join(max(tops, key=len, default=[])[:12]) or "only empty cells"
        raise CourseError(f"{path} {wanted}. It has: {widest[:300]}")
    for table in tables:
        if row := next((row for row in table.rows if any(map(_is_unclosed, row.raw))), None):
            raise CourseError(f"{path}, row {row.number}, has an unclosed quote. Is it cut short?")
    return tables


def inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = re.match(r"\s*[=+@-]", text) and not re.fullmatch(r"-[\d.]*", text)
    return f"'{text}" if is_formula else text


def _under_best_header(
    readings: list[SavedTable], known_columns: KnownColumns
) -> SavedTable | None:
    """The header is the first row that names the most columns. `Email:` is likelier a title's."""

    def merit(table: SavedTable) -> tuple[int, ...]:
        headings = [table.header[column] for column in set(known_columns(table))]
        bare = sum(not heading.endswith(":") for heading in headings)
        # Under a header of one column, only the other rows can show the separator.
        cells = sum(len(row.typed) for row in table.all_rows[table.top :])
        return bare, len(headings), len(table.header.filled), -table.header.number, cells

    candidates = [
        replace(table, top=top)
        for table in readings
        for top, row in enumerate(table.all_rows[:_TOP_ROWS])
        if row.filled
    ]
    return max(filter(known_columns, candidates), key=merit, default=None)


def _tab_as_table(path: Path, name: str, rows: dict[int, list[str]]) -> SavedTable:
    def as_text(cell: str) -> str:
        return _quoted(inert(cell)) if re.search(r'[,"\r\n]', cell) else inert(cell)

    width = max(map(len, rows.values()), default=0)
    padded = {number: cells + [""] * (width - len(cells)) for number, cells in rows.items()}
    return SavedTable(
        path, [Row(n, row, list(map(as_text, row))) for n, row in padded.items()], tab=name
    )


def _with_each_separator(path: Path, content: bytes) -> list[SavedTable]:
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    again = text.encode(encoding, errors="replace")
    if not content.endswith(again) or "\0" in text[:20]:
        raise CourseError(f"{path} is not text in a known encoding. Save it as CSV UTF-8.")
    bom, lines = content[: len(content) - len(again)], io.StringIO(text, newline="").readlines()
    csv.field_size_limit(MAX_TABLE_MB * 2**20)  # Moodle puts whole essays into cells
    return [SavedTable(path, list(_rows(lines, s)), s, encoding, bom) for s in _SEPARATORS]


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    reader, done = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for number, cells in enumerate(reader, 1):
        text, done = "".join(lines[done : reader.line_num]), reader.line_num
        body = text.rstrip("\r\n")
        yield Row(number, cells, list(_raw_cells(body, cells, separator)), text[len(body) :])


def _raw_cells(body: str, cells: Iterable[str], separator: str) -> Iterator[str]:
    """`csv` forgets how a cell was quoted, but it spans one piece more than it has separators."""
    pieces = iter(body.split(separator))
    for cell in cells:
        yield separator.join(next(pieces) for _ in range(cell.count(separator) + 1))


def _quoted(value: str) -> str:
    return '"{}"'.format(value.replace('"', '""'))


def _is_unclosed(raw: str) -> bool:
    """Such a cell runs on to the end of the file, or to the first quote of a later row."""
    text = raw.strip()
    runs_on = text.count('"') % 2 == 1 or ("\n" in text and not text.endswith('"'))
    return text.startswith('"') and runs_on
