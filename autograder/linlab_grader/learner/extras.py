"""Say which extra to install, before a command needs it."""

from importlib.util import find_spec

from linlab_grader.base.errors import CourseError


def require_extra(extra: str, modules: list[str]) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise CourseError(
            f"This needs linlab's `{extra}` extra (missing: {', '.join(missing)}). "
            f'In the folder that you installed linlab from, run: pip install ".[{extra}]"'
        )
