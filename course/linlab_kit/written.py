"""Find written answers that are still blank. A kernel can see them only in the saved file."""

import json
import os
from pathlib import Path
from typing import Any

STUB = "YOUR ANSWER HERE"


def blank_written_answers(lesson: str, notebook: dict[str, Any]) -> int | None:
    """How many there were at the last save, or None if the file cannot be found."""
    # JupyterLab and VS Code each say which file is open.
    named = os.environ.get("JPY_SESSION_NAME") or notebook.get("__vsc_ipynb_file__") or ""
    try:
        cells = json.loads(Path(Path(named).name or f"{lesson}.ipynb").read_bytes())["cells"]
        return sum("".join(cell["source"]).strip() in ("", STUB) for cell in _written(cells))
    except (OSError, ValueError, LookupError):
        return None


def _written(cells: list[Any]) -> list[Any]:
    answers = [cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("solution")]
    if not answers:
        raise LookupError("the file has lost the marks that tell answers from other cells")
    return [cell for cell in answers if cell["cell_type"] == "markdown"]
