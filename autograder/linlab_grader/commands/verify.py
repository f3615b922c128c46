from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.course import Course
from linlab_grader.runner.sandbox import UNCONFINED, Sandbox
from linlab_grader.terminal import console
from linlab_grader.verify import verify


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT", nargs="?", help="default: all of them")


def run(args: Namespace) -> int:
    course, sound = Course.at(Path.cwd()), True
    assignments = course.assignments(args.assignment)
    with Sandbox(course.settings) as sandbox:
        sandbox.open(course.private_paths(), [*course.settings.mechanisms, UNCONFINED])
        for assignment in assignments:
            faults = verify(course, assignment, sandbox)
            console.print(
                f"{'✗' if faults else '✓'} {assignment}", style="red" if faults else "green"
            )
            for fault in faults:
                console.print(f"    {fault}")
            sound &= not faults
    return 0 if sound else 1
