"""Anyone's markdown as HTML that can neither run a script nor fetch from another site."""

import html
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from linlab_grader.notebooks import mathematics

MAX_CHARACTERS = 50_000  # of one cell, less its pictures. A longer one is shown as it was typed

Attachments = dict[str, dict[str, str]]  # by name and media type, in base64
FileAddress = Callable[[str], str | None]  # from a picture's file name to what `src` should be

_TAGS = {
    *("b", "blockquote", "br", "center", "code", "del", "details", "div", "em", "font", "h1"),
    *("h2", "h3", "h4", "h5", "h6", "hr", "i", "img", "li", "ol", "p", "pre", "s", "span"),
    *("strong", "sub", "summary", "sup", "table", "tbody", "td", "th", "thead", "tr", "u", "ul"),
}
_TAG = re.compile(r"""</?(\w+)(\s+[\w-]+=("[^"]*"|'[^']*'|[\w%#]+))*\s*/?>""")
_SOURCE = re.compile(r"""\ssrc=["']([^"']*)""")
_EMBEDDED = re.compile(r"data:image/(?:png|jpeg|gif);base64,[A-Za-z0-9+/=]+")
_OWN_FILE = re.compile(r"(\./)?(\w[\w .-]*/)*\w[\w .-]*\.(png|jpe?g|gif)", re.IGNORECASE)


def as_typed(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def without_pictures(source: str) -> str:
    return _EMBEDDED.sub("", source)


def prose(
    source: str, attachments: Attachments | None = None, file_address: FileAddress | None = None
) -> str:
    """Links become text, and so does any markup beyond plain formatting."""
    if len(without_pictures(source)) > MAX_CHARACTERS:
        return as_typed(without_pictures(source))
    if "![" not in source and "<img" not in source.lower():
        return _text_only(source)
    pictures = _Pictures(attachments or {}, file_address)
    return _render(_EMBEDDED.sub(pictures.set_aside, source), pictures)


def data_address(bundle: dict[str, Any]) -> str | None:
    """The `src` of the picture in an attachment or an output, if there is one."""
    for kind in ("image/png", "image/jpeg", "image/gif"):
        content = "".join(bundle.get(kind, "")).replace("\n", "")
        if _EMBEDDED.fullmatch(address := f"data:{kind};base64,{content}"):
            return address
    return None


class _Pictures:
    """Each is shown once, so that a short cell cannot grow into a vast page."""

    def __init__(self, attachments: Attachments, file_address: FileAddress | None) -> None:
        self._known = {f"attachment:{name}": data_address(b) for name, b in attachments.items()}
        self._file_address = file_address

    def set_aside(self, embedded: re.Match[str]) -> str:
        """Colab pastes a picture into the text, where it would slow the parser."""
        self._known[name := f"pasted:{len(self._known)}"] = embedded[0]
        return name

    def tag(self, name: str, description: str = "") -> str:
        if name not in self._known and self._file_address and _OWN_FILE.fullmatch(name):
            self._known[name] = self._file_address(name)
        address, self._known[name] = self._known.get(name), None
        if address is None:
            return f"<em>[picture not shown: {html.escape(f'{description} {name}'.strip())}]</em>"
        return f'<img src="{html.escape(address)}" alt="{html.escape(description)}">'


@lru_cache(maxsize=512)  # a lesson's own text is the same for the whole class
def _text_only(source: str) -> str:
    return _render(source, _Pictures({}, None))


def _render(source: str, pictures: _Pictures) -> str:
    return _cleaner().clean(_parser().render(source, {"pictures": pictures}))


@cache
def _cleaner() -> nh3.Cleaner:
    """It has the last word, and closes what was left open."""
    attributes = dict.fromkeys(mathematics.TAGS, mathematics.ATTRIBUTES)
    attributes |= {"img": {"src", "alt"}, "ol": {"start"}, "mspace": {"width"}, "*": set()}
    return nh3.Cleaner(tags=_TAGS | mathematics.TAGS, attributes=attributes, url_schemes={"data"})


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    rules = {"html_inline": _markup, "image": _image, "link_open": _link, "link_close": _link}
    rules |= dict.fromkeys(("math_inline", "math_inline_double", "math_block", "amsmath"), _math)
    for name, rule in rules.items():
        parser.add_render_rule(name, rule)
    return parser


def _math(_: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    return mathematics.mathml(tokens[index].content, tokens[index].type != "math_inline")


def _markup(_: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """`a<b and c>d` parses as a tag, and must not vanish from an answer."""
    text: str = tokens[index].content
    name = tag[1].lower() if (tag := _TAG.fullmatch(text)) else ""
    if name == "img" and (source := _SOURCE.search(text)):
        return str(env["pictures"].tag(source[1]))
    return text if name in _TAGS - {"img"} else html.escape(text)


def _image(_: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    name = _parser().normalizeLinkText(tokens[index].attrs["src"])
    return str(env["pictures"].tag(name, tokens[index].content))


def _link(_: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    if token.type == "link_open":
        env["address"] = "" if token.markup == "autolink" else f" ({token.attrs['href']})"
        return ""
    return html.escape(env.pop("address", ""))
