"""Write a graded notebook in the form that nbgrader's formgrader and feedback read.

The formgrader puts markdown into its page unchecked, with the instructor's rights over the course.
So a student's text is made harmless here, and what they typed is kept in the cell's metadata.
"""

import itertools
import json
import re
from typing import Any

from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.reading import Cell
from linlab_grader.notebooks.rebuild import RebuiltCell

_VALID_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
# With none of these, markdown has no tag, link, picture, entity, TeX command or fenced block.
_ACTIVE = re.compile(r"[<\[\\&]|```|~~~")
_TYPED = "linlab_typed"
MAX_RENDERED_CHARACTERS = 300_000  # in one notebook. Later cells are shown as they were typed


def graded_notebook(
    master: Master, cells: list[RebuiltCell], outputs: dict[RebuiltCell, list[dict[str, Any]]]
) -> bytes:
    written, taken, count = [], set[str](), 0
    room = MAX_RENDERED_CHARACTERS
    for position, placed in enumerate(cells):
        cell = placed.cell
        spares = (f"added-{number}" for number in itertools.count(position))
        options = itertools.chain(filter(_VALID_ID.fullmatch, cell.ids), spares)
        id = next(option for option in options if option not in taken)
        taken.add(id)
        metadata = placed.tracked.metadata() if placed.tracked else {}
        entry: dict[str, Any] = {"cell_type": cell.kind, "id": id, "metadata": metadata}
        if cell.kind == "code":
            count += 1
            shown = [_numbered(output, count) for output in outputs.get(placed, [])]
            entry |= {"execution_count": count if placed in outputs else None, "outputs": shown}
        elif cell.attachments:
            entry["attachments"] = cell.attachments
        source = cell.source
        is_students = not (placed.tracked and placed.tracked.locked)
        if is_students and cell.kind != "code" and _ACTIVE.search(source):
            metadata[_TYPED] = source
            source, room = _harmless(cell, room)
        written.append(entry | {"source": source})
    about = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    about |= {"kernelspec": master.kernelspec} if master.kernelspec else {}
    document = {"cells": written, "metadata": about, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, ensure_ascii=False).encode(errors="replace")


def as_submitted(content: bytes) -> dict[str, Any]:
    """A graded notebook's document, with each cell's text as the student typed it."""
    document: dict[str, Any] = json.loads(content)
    for cell in document["cells"]:
        cell["source"] = cell["metadata"].get(_TYPED, cell["source"])
    return document


def _harmless(cell: Cell, room: int) -> tuple[str, int]:
    """Clean HTML on one line, which a markdown parser passes on whole; and the room left."""
    from linlab_grader.notebooks import prose  # only when needed: it is slow to import

    text = prose.without_pictures(cell.source)
    if cell.kind == "raw" or len(text) > room:
        body = prose.as_typed(text)
    else:
        # The formgrader serves a student's own picture files under their names.
        body, room = prose.prose(cell.source, cell.attachments, str), room - len(text)
    body = re.sub(r"[\r\n]", "&#10;", body)
    # The mathematics is MathML by now, and MathJax must not find commands in what is left.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>', room


def _numbered(output: dict[str, Any], count: int) -> dict[str, Any]:
    return output | {"execution_count": count} if "execution_count" in output else output
