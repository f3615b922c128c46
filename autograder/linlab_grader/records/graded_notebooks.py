"""A student's notebook in autograded/, with their text as they typed it."""

from typing import Any

from linlab_grader.base.errors import CourseError, Unreadable
from linlab_grader.course.course import Course
from linlab_grader.notebooks.reading import Cell, parse_notebook
from linlab_grader.notebooks.writing import as_submitted


def read_graded(
    course: Course, assignment: str, student: str, notebook: str
) -> tuple[list[Cell], list[list[dict[str, Any]]]]:
    """Its cells, and each one's outputs. Empty if that notebook was not handed in."""
    folder = course.autograded(assignment, student)
    path = folder / f"{notebook}.ipynb"
    if folder.is_dir() and not path.exists():
        return [], []
    try:
        document = as_submitted(path.read_bytes())
        return parse_notebook(document).cells, [c.get("outputs", []) for c in document["cells"]]
    except (FileNotFoundError, ValueError, KeyError, Unreadable) as error:
        advice = f"Run `linlab grade {assignment} --force`."
        raise CourseError(f"{str(path)!r} is missing or damaged. {advice}") from error
