"""The one rule for a file that the user names: a command replaces only what it wrote there.

Each file that is written leaves a stamp in .linlab/written/COMMAND/, made of its name and content.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import digest, write_atomically
from linlab_grader.course.course import Course


@contextmanager
def output(
    course: Course,
    command: str,
    path: Path,
    is_signed: Callable[[Path], bool] = lambda path: False,
    in_place: bool = False,
) -> Iterator[Path]:
    """Yield a draft, which becomes `path` if the block succeeds. The course must be locked.

    Where no file of this name has a stamp, as after an upgrade, `is_signed` may tell from the file
    itself that the command wrote it. With `in_place` the command edits the file, which stays
    whose it was.
    """
    stamps = course.state / "written" / command / digest({path.name: b""})

    def is_ours() -> bool:
        if not path.is_file() or not (old := path.read_bytes()):
            return True  # there is nothing to lose
        return (stamps / digest({"": old})).exists() if stamps.exists() else is_signed(path)

    def require_ours() -> None:
        if not in_place and not is_ours():
            raise CourseError(
                f"{path} exists, and is not as `linlab {command}` left it. "
                "Name another file, or delete that one if you do not need it."
            )

    _require_a_place(course, path)
    require_ours()
    draft = course.make_state() / "draft"
    try:
        yield draft
        require_ours()  # a long run leaves time to edit the file
        content = draft.read_bytes()
        if is_ours():
            write_atomically(stamps / digest({"": content}), b"")
        if path.is_symlink() or (path.exists() and not path.is_file()):
            path.write_bytes(content)  # a rename would replace the link, or /dev/stdout, itself
        else:
            write_atomically(path, content)
    finally:
        draft.unlink(missing_ok=True)


def _require_a_place(course: Course, path: Path) -> None:
    """A file in one of the course's folders would be handed out, graded or cleared away."""
    folders, target = [course.state], path.resolve()
    parts = {*target.parts, *path.absolute().parts}  # a large class has too many folders to try all
    for name in course.assignments_matching("*"):
        folders += [course.source(name), course.release(name)]
        for student in parts.intersection(course.students(name)):
            folders += [course.submitted(name, student), course.autograded(name, student)]
    for folder in folders:
        if target.is_relative_to(folder.resolve()):
            raise CourseError(f"{path} is among the course's own files. Name another file.")
    if path.is_dir():
        raise CourseError(f"{path} is a folder. Name a file.")
    if not os.access(next(p for p in (path, *path.absolute().parents) if p.exists()), os.W_OK):
        raise CourseError(f"{path} cannot be written. Name another file.")
