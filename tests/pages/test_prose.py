"""A student's markdown, as the formgrader's own renderer and as ours turn it into HTML."""

import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from nbconvert.filters import markdown2html_mistune, strip_files_prefix

from linlab_grader.notebooks.master import Master
from linlab_grader.notebooks.prose import prose
from linlab_grader.notebooks.reading import Cell, Notebook
from linlab_grader.notebooks.rebuild import RebuiltCell
from linlab_grader.notebooks.writing import as_submitted, graded_notebook

PIECES = [
    *("<script>", "</script>", "<img src=x onerror=go()>", '<img src="//far/a.png">', "<svg/"),
    *("onload=go()>", "<iframe src=x>", '<b onclick="go()">', '<p style="color:red">', "</div>"),
    *("<a href=x>", "[a](javascript:go())", "![a](//far/a.png)", "![a][r]", "[r]: //far/a.png"),
    *("![a](../a.png)", "![a](data:image/svg+xml;base64,AA)", "![a](attachment:a)", "<!--", "-->"),
    *(r"\href{javascript:go()}{a}", r"\text{<img src=x>}", r"\style{a:b}{c}", r"\begin{align}"),
    *(r"\end{align}", "<math>", "<style>", "$", "$$", "`", "```", "mermaid", "<", ">", "&lt;"),
    *("\n", "\n\n", "\r", "    ", "# ", "> ", "- ", "|", "*", '"', "\\", "a", "https://far/"),
]
PICTURE = {"a": {"image/png": 'AA"onerror="go()'}}
ACTIVE = "script, iframe, svg, style, img, a[href^=javascript], [style], [onclick], [onload]"


def written(source, attachments=None):
    cell = RebuiltCell(Cell("markdown", source, attachments=attachments or {}))
    return graded_notebook(Master.of("n", {}, [], Notebook([])), [cell], {})


def in_formgrader(content):
    html = markdown2html_mistune(json.loads(content)["cells"][0]["source"])
    return BeautifulSoup(strip_files_prefix(html), "html.parser")


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_markdown_runs_or_loads_anything(source):
    content = written(source, PICTURE)
    assert as_submitted(content)["cells"][0]["source"] == source
    assert not in_formgrader(content).select(ACTIVE)
    assert not BeautifulSoup(prose(source, PICTURE), "html.parser").select(ACTIVE)


@pytest.mark.parametrize(
    ("source", "selector", "text"),
    [
        ("if a<b and c>d then", "p", "if a<b and c>d then"),
        ("<script>go()</script>", "p", "<script>go()</script>"),
        ("`a<b & c`", "code", "a<b & c"),
        ("```python\nif a<b:\n\n    c[0]\n```", "pre", "if a<b:\n\n    c[0]\n"),
        (r"so $a<b \le \alpha$ holds", "math", "a<b≤α"),
        ("so\n$$\n\\frac{1}{N}\n$$\nholds", "math[display=block] mfrac", "1N"),
        (r"$\begin{aligned}a&=b\\c&=d\end{aligned}$", "mtr", "a=b"),
        (r"$\frac{1$", "p", r"\frac{1"),
        (r"$\def\a{\a\a}\a$", "code", r"\def\a{\a\a}\a"),
        ('x<sub>1</sub> <font color="red">**b**</font>', "strong", "b"),
        ("| a |\n|---|\n| [1] |", "td", "[1]"),
        ("[notes](https://example.org/a)", "p", "notes (https://example.org/a)"),
    ],
)
def test_an_honest_answer_stays_readable(source, selector, text):
    assert in_formgrader(written(source)).select_one(selector).text == text


def test_a_students_own_pictures_are_shown():
    pasted = "data:image/png;base64," + "A" * 400_000
    source = f'![a](attachment:my%20plot.png) ![b]({pasted}) <img src="out/fit.png" width=300>'
    page = in_formgrader(written(source, {"my plot.png": {"image/jpeg": "QUJD\n"}}))
    sources = [picture["src"] for picture in page.select("img")]
    assert sources == ["data:image/jpeg;base64,QUJD", pasted, "out/fit.png"]
