"""The `linlab` command. Each command's module is imported only when it runs."""

import argparse
import importlib
import sys
from pathlib import Path

from linlab_grader.errors import CourseError


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "linlab", description="A course on linear regression, and its autograder."
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    demo = command("demo", "grade a simulated class in a scratch course")
    demo.add_argument(
        "folder", metavar="DIR", nargs="?", type=Path, help="default: a temporary one"
    )

    init = command("init", "make a fresh copy of the course")
    init.add_argument("folder", metavar="DIR", type=Path)

    for name, purpose in (
        ("release", "build students' notebooks, from source/ into release/"),
        ("verify", "prove that solutions earn all marks, blanks none, and mistakes are named"),
    ):
        command(name, purpose).add_argument(
            "assignment", metavar="ASSIGNMENT", nargs="?", help="default: all of them"
        )

    grade = command("grade", "grade submitted/STUDENT/ASSIGNMENT/ into the gradebook")
    grade.add_argument("assignment", metavar="ASSIGNMENT")
    grade.add_argument("--json", metavar="FILE", type=Path, help="also write the results here")
    grade.add_argument("--jobs", metavar="N", type=_positive, help="default: one for each core")
    grade.add_argument("--force", action="store_true", help="grade unchanged submissions again")
    grade.add_argument("--no-sandbox", action="store_true", help="run code with all your rights")

    command("doctor", "test what this machine can do")
    return parser


def main(argv: list[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        status: int = importlib.import_module(f"linlab_grader.commands.{args.command}").run(args)
    except (CourseError, OSError) as error:
        print(f"linlab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("linlab: interrupted. Run it again to finish.", file=sys.stderr)
        return 130
    return status
