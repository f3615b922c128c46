from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from linlab_grader.collect.collecting import Collection, Request
from linlab_grader.collect.outcome import show_attempts, show_collection
from linlab_grader.course.course import Course
from linlab_grader.course.lock import locked


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT")
    parser.add_argument(
        "path", metavar="PATH", type=Path, nargs="?", help="the download, as a zip or a folder"
    )
    for name, purpose in (
        ("--roster", "the platform's grade file, or a table of students; it is remembered"),
        ("--teams", "a table of students with a team column: each member gets the credit"),
    ):
        parser.add_argument(name, metavar="FILE", type=Path, help=purpose)
    for name, form, purpose in (
        ("--match", "ENTRY=STUDENT", "say whose an entry is: several with commas, or nobody's"),
        ("--use", "STUDENT=N", "count this attempt from now on, or `latest` again"),
    ):
        parser.add_argument(
            name, metavar=form, type=_pair, action="append", default=[], help=purpose
        )
    parser.add_argument("--undo", action="store_true", help="stop counting this download's work")
    parser.add_argument("--list", action="store_true", help="show every attempt, and where it is")


def _pair(text: str) -> tuple[str, str]:
    left, _, right = text.rpartition("=")
    if not left:
        raise ArgumentTypeError(f"{text!r} needs a name, `=` and a value")
    return left, right


def run(args: Namespace) -> int:
    course = Course.at(Path.cwd())
    (assignment,) = course.assignments(args.assignment)
    with locked(course):
        collection = Collection(course, assignment)
        collection.run(Request(args.path, args.roster, args.teams, args.match, args.use, args.undo))
    if args.list:
        show_attempts(collection)
    show_collection(collection)
    return 0
