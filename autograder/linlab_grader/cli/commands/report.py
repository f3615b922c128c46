from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import write_atomically
from linlab_grader.base.terminal import console
from linlab_grader.course.course import Course
from linlab_grader.course.lock import locked
from linlab_grader.course.outputs import output
from linlab_grader.grade.grading import plan_for
from linlab_grader.pages.rendering import SIGNATURE, private_folder
from linlab_grader.pages.report import report_page
from linlab_grader.records.manual_marks import follow_rubrics


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument("--out", metavar="FILE", type=Path, help="default: reports/ASSIGNMENT.html")


def run(args: Namespace) -> int:
    course = Course.at(Path.cwd())
    (assignment,) = course.assignments(args.assignment)
    if args.out and args.out.suffix.lower() not in (".html", ".htm"):
        raise CourseError(f"The report is a web page, so {args.out} must end in .html.")
    with locked(course):
        plan = plan_for(course, assignment)
        follow_rubrics(course, plan)
        page = report_page(course, plan)
        if path := args.out:
            with output(course, "report", path, _is_a_report) as draft:
                draft.write_bytes(page)
        else:
            write_atomically(path := private_folder(course, "reports") / f"{assignment}.html", page)
    console.print(f"Wrote {path}. It names students, so keep it private.")
    return 0


def _is_a_report(path: Path) -> bool:
    head = path.read_bytes()[:2000]
    return SIGNATURE in head and b": Class report</title>" in head
