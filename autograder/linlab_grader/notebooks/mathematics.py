"""TeX as MathML, which browsers draw with no script and no network."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

MAX_TEX_CHARACTERS = 5000
TAGS = {
    *("math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded"),
    *("mphantom", "mprescripts", "mroot", "mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup"),
    *("msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"),
}
ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("mathvariant", "movablelimits", "notation", "scriptlevel", "stretchy"),
}

# A few macros that call each other can expand without end.
_DEFINES_A_MACRO = re.compile(r"\\(def|let|(re)?new(command|environment)|DeclareMathOperator)\b")
_ALIGNED = re.compile(r"\\(begin|end)\{aligned\}")  # the converter knows it by another name


def mathml(tex: str, display: bool) -> str:
    """What cannot be converted is shown as it was typed."""
    as_typed = f"<code>{html.escape(tex)}</code>"
    braces = re.sub(r"\\.", "", tex)
    unbalanced = braces.count("{") != braces.count("}")  # the converter would guess
    if unbalanced or len(tex) > MAX_TEX_CHARACTERS or _DEFINES_A_MACRO.search(tex):
        return as_typed
    try:
        tree = convert_to_element(
            _ALIGNED.sub(r"\\\1{align*}", tex), display="block" if display else "inline"
        )
        for element in tree.iter():
            element.text = html.unescape(element.text or "")  # it spells symbols as entities
        return tostring(tree, encoding="unicode", short_empty_elements=False)
    except Exception:  # its errors share no base class
        return as_typed
