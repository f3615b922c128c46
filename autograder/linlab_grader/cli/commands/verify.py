from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.base.terminal import console
from linlab_grader.course.course import Course
from linlab_grader.release.verify import verify
from linlab_grader.sandbox.sandbox import UNCONFINED, Sandbox


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignment", metavar="ASSIGNMENT", nargs="?", help="default: all of them")


def run(args: Namespace) -> int:
    course, all_pass = Course.at(Path.cwd()), True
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
            all_pass &= not faults
    return 0 if all_pass else 1
