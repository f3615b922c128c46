"""What stands in the place of a solution that is a variable."""

import re
from collections.abc import Collection
from typing import Any

_RAISE = re.compile(r"^raise NotImplementedError.*$", re.MULTILINE)


def leave_blanks(notebook: Any, variables: Collection[str]) -> None:
    """nbgrader's own stub raises, which outside a function would stop Run All."""
    for cell in notebook.cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        if name in variables and cell.cell_type == "code":
            cell.source = _RAISE.sub(f"{name} = ...", cell.source)
