"""Optional exercises are checked and get hints like the rest, but carry no points."""

from typing import Any

from nbformat import from_dict

from linlab_grader.errors import CourseError
from linlab_grader.notebooks.master import CHECK_PREFIX

_REMARK = "*That one is optional, and carries no points.*"


def make_optional(notebook: Any, names: list[str]) -> None:
    """Change a notebook that is about to be released."""
    for position, cell in reversed(list(enumerate(notebook.cells))):
        flags = cell.metadata.get("nbgrader", {})
        if "points" in flags and flags["grade_id"].removeprefix(CHECK_PREFIX) in names:
            flags["points"] = 0
            # In a cell of its own, so that notebooks which are already out do not look edited.
            remark = from_dict({"cell_type": "markdown", "metadata": {}, "source": _REMARK})
            remark.update({"id": f"{cell.id[:55]}-optional"} if "id" in cell else {})
            notebook.cells.insert(position + 1, remark)


def require_known(names: list[str], grade_ids: list[str], assignment: str) -> None:
    known = [grade_id.removeprefix(CHECK_PREFIX) for grade_id in grade_ids]
    for name in set(names) - set(known):
        raise CourseError(f"course.toml: {assignment} has no {name!r}. It has: {', '.join(known)}")
