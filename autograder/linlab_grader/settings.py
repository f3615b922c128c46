"""course.toml: the course's title and the limits on a submission."""

import math
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from linlab_grader.errors import CourseError

MECHANISMS = ("landlock", "bubblewrap")


@dataclass(frozen=True)
class Limits:
    memory_mb: float = 2048
    scratch_mb: float = 256
    output_mb: float = 8
    processes: float = 64
    exercise_seconds: float = 2
    statement_seconds: float = 1.5
    cell_seconds: float | None = None  # nbgrader's `Execute.timeout`, unless it is set
    notebook_seconds: float = 900


@dataclass(frozen=True)
class Settings:
    title: str = ""
    limits: Limits = Limits()
    mechanisms: tuple[str, ...] = MECHANISMS
    readable: list[Path] = field(default_factory=list)


def read_settings(root: Path) -> Settings:
    found = [p for p in (root / "course" / "course.toml", root / "course.toml") if p.exists()]
    if not found:
        return Settings()
    if len(found) > 1:
        raise CourseError(f"Both {found[0]} and {found[1]} exist. Keep one of them.")
    try:
        return _settings(tomllib.loads(found[0].read_text(encoding="utf-8-sig")), root)
    except UnicodeError as error:
        raise CourseError(f"{found[0]} is not UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise CourseError(f"{found[0]}: {error}") from error


def _settings(document: dict[str, Any], root: Path) -> Settings:
    _known(document, "the file", {"title": str, "limits": dict, "sandbox": dict})
    limits, sandbox = document.get("limits", {}), document.get("sandbox", {})
    _known(limits, "[limits]", {f.name: int | float for f in fields(Limits)})
    _known(sandbox, "[sandbox]", {"mechanism": str, "readable": list})
    for name, value in limits.items():
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be a number above zero, not {value}")
    mechanism = sandbox.get("mechanism", "auto")
    if mechanism not in ("auto", *MECHANISMS):
        raise ValueError(f"mechanism must be auto, landlock or bubblewrap, not {mechanism!r}")
    return Settings(
        document.get("title", ""),
        Limits(**limits),
        MECHANISMS if mechanism == "auto" else (mechanism,),
        [root / Path(str(path)).expanduser() for path in sandbox.get("readable", [])],
    )


def _known(table: dict[str, Any], where: str, kinds: dict[str, Any]) -> None:
    for name, value in table.items():
        if name not in kinds:
            raise ValueError(f"{where} has no setting {name!r}. It takes: {', '.join(kinds)}")
        if not isinstance(value, kinds[name]) or (
            isinstance(value, bool) and kinds[name] is not bool
        ):
            kind = {str: "text in quotes", dict: "a [table]", list: "a [list]"}.get(kinds[name])
            raise ValueError(f"{name} must be {kind or 'a number'}, not {value!r}")
