"""Where the installed parts of linlab lie."""

import importlib.util
from pathlib import Path

PACKAGES = ("linlab", "linlab_kit", "linlab_kernel", "linlab_grader")


def package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    assert spec and spec.origin, f"{name} is part of this distribution"
    return Path(spec.origin).resolve().parent


def template_folder() -> Path:
    """The shipped course: inside the package after a wheel install, or else the checkout."""
    packaged = package_folder("linlab_grader") / "template"
    return packaged if packaged.is_dir() else packaged.parents[2]
