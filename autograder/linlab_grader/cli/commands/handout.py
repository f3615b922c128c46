from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import write_atomically
from linlab_grader.base.terminal import console, printable
from linlab_grader.course.course import Course
from linlab_grader.course.lock import locked
from linlab_grader.release.handout import (
    as_notebook,
    as_zip,
    is_untouched_handout,
    released_files,
    remember_handout,
)

_FORMS = {".zip": as_zip, ".ipynb": as_notebook}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    about = "a .zip, or one self-contained .ipynb for Colab"
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help=about)


def run(args: Namespace) -> int:
    out: Path = args.out
    pack = _FORMS.get(out.suffix.lower())
    if pack is None or out.is_dir():
        raise CourseError(f"--out takes a file that ends in .zip or .ipynb, not {out}.")
    course = Course.at(Path.cwd())
    (assignment,) = course.assignments(args.assignment)
    with locked(course):
        files, left_out = released_files(course, assignment)
        content = pack(assignment, files)
        _refuse_to_overwrite_work(course, assignment, out)
        remember_handout(course, assignment, content)
    write_atomically(out, content)
    for name in left_out:
        console.print(printable(f"Left out {name}: it is not a file of this release."))
    console.print(f"Wrote {out} ({len(content) / 1000:,.0f} kB)")
    return 0


def _refuse_to_overwrite_work(course: Course, assignment: str, out: Path) -> None:
    for name in course.assignments():
        folders = [course.source(name), course.release(name)]
        folders += [course.submitted(name, student) for student in course.students(name)]
        for folder in folders:
            if out.resolve().is_relative_to(folder.resolve()):
                raise CourseError(f"{folder} holds the course's own files. Choose another --out.")
    if out.exists() and not is_untouched_handout(out, course, assignment):
        raise CourseError(
            f"{out} is not an unchanged handout of {assignment}. Choose another --out."
        )
