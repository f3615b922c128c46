import webbrowser
from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.base.terminal import console
from linlab_grader.course.course import Course
from linlab_grader.learner.extras import require_extra
from linlab_grader.learner.nearest import nearest_course_folder


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", type=Path, help="default: book")
    parser.add_argument("--no-solutions", action="store_true", help="leave every answer out")
    parser.add_argument("--no-browser", action="store_true", help="build it, and do not open it")


def run(args: Namespace) -> int:
    require_extra("book", ["myst_nb", "furo", "sphinx-mathjax-offline"])
    from linlab_grader.learner.book.site import build_book

    course = Course.at(nearest_course_folder(), shared_config=False)
    home = course.root if Path.cwd().is_relative_to(course.root) else Path.cwd()
    front_page = build_book(course, (args.out or home / "book").resolve(), not args.no_solutions)
    kind = "without solutions" if args.no_solutions else "with its solutions"
    console.print(f"The book, {kind}, is at {front_page.as_uri()}")
    if not args.no_browser:
        webbrowser.open(front_page.as_uri())
    return 0
