"""Of the forms in which a value can be shown, keep a text and a picture.

HTML could run a script in a marker's browser, so its words are kept as the text.
"""

import base64
import re
from html.parser import HTMLParser
from typing import Any

from linlab_kernel.channel import MAX_TEXT, PICTURES, SVG

_SAYS_NOTHING = re.compile(r"|<[\w.]+( object)?( at 0x\w+)?>")  # such as a pandas Styler's text
_BLOCKS = ("br", "caption", "div", "h1", "h2", "h3", "h4", "h5", "h6", "li", "p", "pre", "tr")
_COLUMN_WIDTH = 12


def safe_bundle(data: dict[str, Any], room: int) -> dict[str, str]:
    """What is too long is cut to one too many, which tells the grader of it."""
    bundle = {"text/plain": _text(data)[: MAX_TEXT + 1]}
    if kind := next((kind for kind in PICTURES if data.get(kind)), None):
        bundle[kind] = _in_ascii(kind, data[kind])[: room + 1]
    return bundle


def _text(data: dict[str, Any]) -> str:
    text = str(data.get("text/plain", ""))
    if not _SAYS_NOTHING.fullmatch(text):
        return text
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return str(data[kind])
    others = sorted(data.keys() - {"text/plain", *PICTURES})
    lost = f"[Not shown: {', '.join(others)}. Run the notebook to see it.]" if others else text
    return _words_of(str(data.get("text/html", ""))) or lost


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._in_code = False

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self._in_code = tag in ("script", "style")
        if tag in _BLOCKS:
            self.parts.append("\n")

    def handle_endtag(self, tag: str) -> None:
        self._in_code = False
        if tag in ("td", "th", *_BLOCKS):
            self.parts.append("\n" if tag in _BLOCKS else "\t")

    def handle_data(self, data: str) -> None:
        if not (self._in_code or (data.isspace() and "\n" in data)):
            self.parts.append(data)


def _words_of(markup: str) -> str:
    """A table keeps its rows and columns."""
    words = _Words()
    words.feed(markup)
    words.close()
    lines = "".join(words.parts).expandtabs(_COLUMN_WIDTH).splitlines()
    return "\n".join(filter(None, map(str.rstrip, lines)))


def _in_ascii(kind: str, picture: str | bytes) -> str:
    """So that the room bounds the size of the message."""
    if isinstance(picture, bytes):
        picture = picture.decode() if kind == SVG else base64.b64encode(picture).decode()
    return picture.encode("ascii", "xmlcharrefreplace").decode()
