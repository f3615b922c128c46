"""A learner's own copy of the lessons."""

from pathlib import Path

from linlab_grader.assignment.building import build
from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import write_atomically
from linlab_grader.course.course import Course
from linlab_kit.visible import ARCHIVE

DEFAULT_FOLDER = "study"


def default_folder(course: Course) -> Path:
    """The same study/ from anywhere in a course folder, and from inside study/ itself."""
    here = Path.cwd()
    if here.is_relative_to(course.root):
        return course.root / DEFAULT_FOLDER
    named = [folder for folder in (here, here.parent) if folder.name == DEFAULT_FOLDER]
    return named[0] if named else here / DEFAULT_FOLDER


def course_folders(course: Course) -> list[Path]:
    """Those that belong to the instructor and the class."""
    steps = ("source", "release", "submitted", "autograded", "feedback")
    return [(course.root / getattr(course.directory, f"{s}_directory")).resolve() for s in steps]


def update_copy(course: Course, folder: Path) -> list[Path]:
    """Add what is missing, and renew the kits. Returns the notebooks that were added."""
    for taken in course_folders(course):
        if folder.is_relative_to(taken):
            raise CourseError(f"{taken} holds the course's own files. Name another folder.")
    added = []
    for assignment in course.assignments():
        for name, content in build(course, assignment).files.items():
            path = folder / assignment / name
            if path.exists() and (name != ARCHIVE or path.read_bytes() == content):
                continue
            write_atomically(path, content)
            if name.endswith(".ipynb"):
                added.append(path)
    return added
