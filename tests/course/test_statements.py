"""What is read from a cell's text agrees with what IPython runs."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from linlab_kit.needs import Needs, lines_of
from linlab_kit.statements import statements_of, unwrapped

LINES = ["a = 1", "%time b = f(a)", "!ls", "c = !ls", "%timeit f()", "if a:\n    %pwd", "# note"]
LINES += ["", "def f():\n    return 7 % 2", "a = 1; b = 2", "d = %time f()"]


@given(st.sampled_from(["", "%%time\n", "%%writefile a.py\n"]), st.lists(st.sampled_from(LINES)))
def test_statements_are_counted_as_ipython_counts_them(magic, lines):
    cell = magic + "\n".join(lines)
    assert len(statements_of(cell)) == len(
        ast.parse(TransformerManager().transform_cell(unwrapped(cell))).body
    )


@given(st.text("ab=(): \n%!\0def", max_size=30))
def test_any_text_can_be_read(text):
    assert all(isinstance(statement.text, str) for statement in statements_of(text))


@pytest.mark.parametrize(
    ("cell", "is_needed"),
    [
        ("k = 3", True),
        ("k[0] = 3", True),
        ("k.append(3)", True),
        ("for row in k: row[0] = 1", True),
        ("%time k = 3", True),
        ("%run other.py", True),
        ("grow(k)", True),
        ("print(k, f(2))", False),
        ("np.testing.assert_equal(f(1), 1)", False),
        ("y = [k for k in range(3)]", False),
        ("def g(k): k = 1", False),
        ("%timeit k = 3", False),
    ],
)
def test_an_answer_needs_what_may_change_a_name_that_it_reads(cell, is_needed):
    given = "import numpy as np\nk = [1]\ndef grow(v): v += [1]\ndef f(x): return np.sum(k) * x"
    needs = Needs(lines_of([given, cell]))
    assert any(line.cell == 1 for line in needs.of("f", needs.lines)) == is_needed
