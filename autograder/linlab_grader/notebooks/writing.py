"""Write a graded notebook in the form that nbgrader's formgrader and feedback read."""

import itertools
import json
import re
from typing import Any

from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.rebuild import Placed

_VALID_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


def graded_notebook(
    master: Master, cells: list[Placed], outputs: dict[Placed, list[dict[str, Any]]]
) -> bytes:
    written, taken, count = [], set[str](), 0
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
        written.append(entry | {"source": cell.source})
    about = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    about |= {"kernelspec": master.kernelspec} if master.kernelspec else {}
    document = {"cells": written, "metadata": about, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, ensure_ascii=False).encode(errors="replace")


def _numbered(output: dict[str, Any], count: int) -> dict[str, Any]:
    return output | {"execution_count": count} if "execution_count" in output else output
