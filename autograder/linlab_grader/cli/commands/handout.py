from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.assignment.building import support_for_students
from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import digest
from linlab_grader.base.terminal import console, printable
from linlab_grader.course.course import Course
from linlab_grader.course.lock import locked
from linlab_grader.course.outputs import output
from linlab_grader.release.handout import as_notebook, as_zip, released_files

_FORMS = {".zip": as_zip, ".ipynb": as_notebook}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    about = "a .zip, or one self-contained .ipynb for Colab"
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help=about)


def run(args: Namespace) -> int:
    out: Path = args.out
    pack = _FORMS.get(out.suffix.lower())
    if pack is None:
        raise CourseError(f"--out takes a file that ends in .zip or .ipynb, not {out}.")
    course = Course.at(Path.cwd())
    (assignment,) = course.assignments(args.assignment)

    def has_old_stamp(path: Path) -> bool:
        return (course.state / "handouts" / assignment / digest({"": path.read_bytes()})).exists()

    with locked(course), output(course, f"handout {assignment}", out, has_old_stamp) as draft:
        files, left_out = released_files(course, assignment)
        draft.write_bytes(content := pack(assignment, files))
    _, withheld = support_for_students(course, assignment)
    for name, why in (
        dict.fromkeys(left_out, "it is not a file of this release") | withheld
    ).items():
        if name not in files:
            console.print(printable(f"Left out {name}: {why}."))
    console.print(f"Wrote {out} ({len(content) / 1000:,.0f} kB)")
    return 0
