from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.base.terminal import console, printable
from linlab_grader.course.course import Course
from linlab_grader.release.release import release


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT", nargs="?", help="default: all of them")


def run(args: Namespace) -> int:
    course = Course.at(Path.cwd())
    for assignment in course.assignments(args.assignment):
        for line in release(course, assignment):
            console.print(printable(line))
        console.print(f"Released {course.release(assignment)}")
    return 0
