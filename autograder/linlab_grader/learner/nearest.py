"""The course that a learner's command works on."""

import os
from pathlib import Path

from linlab_grader.base.locations import template_folder


def nearest_course_folder() -> Path:
    """The course folder that one is in, at any depth, or else the shipped course."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        # A course's configuration is code, so another user's is never picked up from above.
        if _is_course(folder) and (folder == here or _is_mine(folder)):
            return folder
    return template_folder()


def _is_course(folder: Path) -> bool:
    signs = ("course/course.toml", "course.toml", "nbgrader_config.py")
    return os.path.isdir(folder / "source") and any(os.path.isfile(folder / s) for s in signs)


def _is_mine(folder: Path) -> bool:
    paths = [folder, *folder.glob("nbgrader_config.py")]
    return not hasattr(os, "getuid") or all(path.stat().st_uid == os.getuid() for path in paths)
