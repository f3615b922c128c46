"""Read a notebook file, keeping only what a student writes: the cells' text and pictures."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from linlab_grader.base.errors import Unreadable

MAX_CELLS = 2000
MAX_SOURCE_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Cell:
    kind: str  # code, markdown or raw
    source: str
    grade_id: str = ""
    ids: tuple[str, ...] = ()  # its own, and the copy that Colab keeps in its metadata
    tags: tuple[str, ...] = ()
    attachments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    lesson: str = ""  # the lesson that its metadata names


def read_notebook(content: bytes) -> Notebook:
    if not content.strip():
        raise Unreadable("is empty")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Unreadable(_why_not_json(content, error)) from error
    try:
        return parse_notebook(document)
    except Unreadable:
        raise
    except Exception as error:  # any JSON at all may arrive
        raise Unreadable("is not a notebook") from error


def _why_not_json(content: bytes, error: Exception) -> str:
    if b'"cell' not in content or not re.match(rb".{0,7}\{|<{7} ", content, re.DOTALL):
        return "is not a notebook"
    if re.search(rb"^<{7} ", content, re.MULTILINE):
        return "has git's conflict markers (<<<<<<<) in it, from a merge that was not finished"
    # A file that is cut short may end in the middle of a character.
    if isinstance(error, UnicodeDecodeError) and error.end < len(content):
        return "was saved in an encoding such as Windows-1252, and a notebook must be UTF-8"
    return "is cut short or damaged"


def parse_notebook(document: Any) -> Notebook:
    if "cells" not in document:
        import nbformat  # only for an old format: it takes a Dask worker a second to import

        document = nbformat.convert(nbformat.reader.reads(json.dumps(document)), 4)
    if not isinstance(document["cells"], list):
        raise Unreadable("is not a notebook")
    if len(document["cells"]) > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS} cells")
    cells = [_cell(cell) for cell in document["cells"]]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_SOURCE_CHARACTERS:
        raise Unreadable(f"has more than {MAX_SOURCE_CHARACTERS:,} characters of code")
    return Notebook(cells, _text(_part(document, "metadata", "linlab").get("lesson")))


def _cell(cell: dict[str, Any]) -> Cell:
    metadata = _part(cell, "metadata")
    tags = metadata.get("tags")
    return Cell(
        cell["cell_type"] if cell["cell_type"] in ("code", "markdown") else "raw",
        _text("".join(cell.get("source") or "")).replace("\r\n", "\n"),
        _text(_part(metadata, "nbgrader").get("grade_id")),
        tuple(filter(None, [_text(cell.get("id")), _text(metadata.get("id"))])),
        tuple(map(_text, tags)) if isinstance(tags, list) else (),
        {
            _text(name): _pictures(_part(cell, "attachments", name))
            for name in _part(cell, "attachments")
        },
    )


def _pictures(bundle: dict[str, Any]) -> dict[str, str]:
    kinds = ("image/png", "image/jpeg", "image/gif")
    return {kind: _text("".join(bundle[kind])) for kind in kinds if kind in bundle}


def _part(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    # JSON can spell half a surrogate pair, which cannot be written out again.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
