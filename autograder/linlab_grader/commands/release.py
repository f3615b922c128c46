from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.course import Course
from linlab_grader.release import release
from linlab_grader.terminal import console


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT", nargs="?", help="default: all of them")


def run(args: Namespace) -> int:
    course = Course.at(Path.cwd())
    for assignment in course.assignments(args.assignment):
        release(course, assignment)
        console.print(f"Released {course.release(assignment)}")
    return 0
