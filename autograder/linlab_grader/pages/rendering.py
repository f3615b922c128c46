"""Fill in a template. Every value is escaped, unless one of the filters here has cleaned it."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from linlab_grader.course.course import Course
from linlab_grader.notebooks.prose import prose

SIGNATURE = b'<meta name="generator" content="linlab">'
_MAX_HIGHLIGHTED = 20_000
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


def private_folder(course: Course, name: str) -> Path:
    """A folder for pages that hold students' work or marks, which git must never take."""
    (folder := course.root / name).mkdir(exist_ok=True)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    return folder


def points(value: float) -> str:
    return f"{value + 0.0:.4f}".rstrip("0").rstrip(".")


@lru_cache(maxsize=1024)  # given cells, and many answers, are the same for the whole class
def _code(source: str) -> Markup:
    if len(source) > _MAX_HIGHLIGHTED:
        return escape(source)
    return Markup(highlight(source, _LEXER, _FORMATTER))


def _message(text: str) -> Markup:
    """The grader's messages put names in backticks, and use no other markup."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _comment(text: str) -> Markup:
    """Markers type into a plain box, and expect their line breaks to stay."""
    return Markup(prose(text.replace("\n", "  \n")))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("linlab_grader.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"points": points, "code": _code, "message": _message}
    environment.filters |= {"comment": _comment}
    return environment
