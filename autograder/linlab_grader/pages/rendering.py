"""Fill in a template. Every value is escaped, unless one of the filters here has cleaned it."""

import base64
import hashlib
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
from linlab_grader.pages.comments import comment_html

SIGNATURE = b'<meta name="generator" content="linlab">'
_MAX_HIGHLIGHTED = 20_000
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


def render_with_script(template: str, script: str, **values: Any) -> bytes:
    """The page's policy names that script by its digest, so a browser runs no other."""
    text = (Path(__file__).with_name("templates") / script).read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return render(template, script=Markup(text), script_digest=digest, **values)


def macros(template: str) -> Any:
    return _environment().get_template(template).module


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
    environment.filters |= {"comment": comment_html, "prose": lambda text: Markup(prose(text))}
    return environment
