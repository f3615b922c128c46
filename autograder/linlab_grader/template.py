"""Copy the shipped course into a new folder."""

from pathlib import Path

from linlab_grader.course import Course
from linlab_grader.errors import CourseError
from linlab_grader.files import read_files, write_files
from linlab_grader.locations import template_folder

_IGNORED_BY_GIT = """\
/submitted/
/autograded/
/feedback/
gradebook.db*
.linlab/
linlab_kit.zip
__pycache__/
.ipynb_checkpoints/
"""


def copy_course(folder: Path) -> Course:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(f"{folder} is not empty. Name a new folder.")
    template = template_folder()
    files = {n: (template / n).read_bytes() for n in ("course/course.toml", "nbgrader_config.py")}
    write_files(folder, files | {".gitignore": _IGNORED_BY_GIT.encode()})
    write_files(folder / "source", read_files(template / "source", [".*", "__pycache__"]))
    # A shared nbgrader_config.py may name another course's gradebook.
    return Course.at(folder, shared_config=False)
