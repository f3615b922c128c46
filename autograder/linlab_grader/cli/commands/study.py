from argparse import ArgumentParser, Namespace
from pathlib import Path

from linlab_grader.base.terminal import console
from linlab_grader.cli.commands import positive
from linlab_grader.course.course import Course
from linlab_grader.learner.copies import default_folder, update_copy
from linlab_grader.learner.extras import require_extra
from linlab_grader.learner.lab import run_lab
from linlab_grader.learner.nearest import nearest_course_folder


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, nargs="?", help="default: study")
    parser.add_argument("--no-browser", action="store_true", help="only print JupyterLab's address")
    parser.add_argument("--port", metavar="N", type=positive, help="default: 8888, or the next")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")


def run(args: Namespace) -> int:
    if not args.copy_only:
        require_extra("study", ["jupyterlab"])
    course = Course.at(nearest_course_folder(), shared_config=False)
    folder = (args.folder or default_folder(course)).resolve()
    is_new = not any(folder.glob("*/*.ipynb"))
    added = update_copy(course, folder)
    news = f"Notebooks added: {len(added)}." if added else "Your notebooks are as you left them."
    console.print(f"Your copy of the lessons is in {folder}. {news}")
    if not args.copy_only:
        console.print("Starting JupyterLab. To stop it, save your work and press Ctrl+C twice.")
        run_lab(folder, added[0] if is_new else None, not args.no_browser, args.port)
    return 0
