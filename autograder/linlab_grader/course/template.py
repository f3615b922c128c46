"""Copy the shipped course into a new folder."""

from pathlib import Path

from linlab_grader.base.errors import CourseError
from linlab_grader.base.files import read_files, write_files
from linlab_grader.base.locations import template_folder
from linlab_grader.course.course import Course

_IGNORED_BY_GIT = """\
/submitted/
/autograded/
/feedback/
/book/
/study/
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
    config = (template / "nbgrader_config.py").read_bytes()
    write_files(folder, {"nbgrader_config.py": config, ".gitignore": _IGNORED_BY_GIT.encode()})
    for part in ("course", "source"):
        write_files(folder / part, read_files(template / part, [".*", "__pycache__", "linlab_kit"]))
    # A shared nbgrader_config.py may name another course's gradebook.
    return Course.at(folder, shared_config=False)
