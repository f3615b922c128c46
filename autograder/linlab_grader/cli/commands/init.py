from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.base.terminal import console
from linlab_grader.course.template import copy_course
from linlab_grader.release.release import release


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument(
        "--empty", action="store_true", help="start a course on any subject, from one short example"
    )


def run(args: Namespace) -> int:
    course = copy_course(args.folder, args.empty)
    for assignment in course.assignments():
        release(course, assignment)
    console.print(f"Made a course in {course.root}. Students' notebooks are in release/.")
    return 0
