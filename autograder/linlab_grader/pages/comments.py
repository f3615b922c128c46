"""A marker's comment as HTML."""

import re

from markupsafe import Markup

from linlab_grader.notebooks.prose import prose

# Code, escapes and formulas stay markup. The `$` of a price and the `*` of a product do not.
_MARKUP_OR_LITERAL = re.compile(
    r"(`+[^`]+`+|\\.|\$\$[^$]+\$\$|(?<!\d)\$(?:[^\d$][^$]*|\d[^$\n]*(?<!\s))\$(?!\d))"
    r"|\$|(?<=[\w)\]])\*+(?=[\w(\[.-]?[\w(\[])"
)


def comment_html(comment: str, typed: str = "") -> Markup:
    """`typed` is the part that was written in a marker's page, which showed it as plain text.

    The rest came from a sheet or the formgrader, and may use markdown.
    """
    before, plain, after = comment.partition(typed) if typed else (comment, "", "")
    as_typed = Markup('<p dir="auto" style="white-space: pre-wrap">{}</p>')
    return _markdown(before) + (as_typed.format(plain) if plain else "") + _markdown(after)


def _markdown(text: str) -> Markup:
    """Markers type into a plain box, and expect their line breaks to stay."""
    text = _MARKUP_OR_LITERAL.sub(lambda found: found[1] or re.escape(found[0]), text)
    return Markup(prose(text.replace("\n", "  \n")) if text.strip() else "")
