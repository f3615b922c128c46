"""Optional exercises are checked and get hints like the rest, but carry no points."""

from typing import Any

from linlab_grader.errors import CourseError
from linlab_grader.notebooks.master import CHECK_PREFIX


def make_optional(notebook: Any, names: list[str]) -> None:
    """Change a notebook that is about to be released."""
    for cell in notebook.cells:
        flags = cell.metadata.get("nbgrader", {})
        if "points" in flags and flags["grade_id"].removeprefix(CHECK_PREFIX) in names:
            flags["points"] = 0
            if not flags.get("solution") and cell.cell_type == "code":
                cell.source = f"# This exercise is optional, and carries no points.\n{cell.source}"


def require_known(names: list[str], grade_ids: list[str], assignment: str) -> None:
    known = [grade_id.removeprefix(CHECK_PREFIX) for grade_id in grade_ids]
    for name in set(names) - set(known):
        raise CourseError(f"course.toml: {assignment} has no {name!r}. It has: {', '.join(known)}")
