"""Handouts in a student's own Python, which has none of linlab's packages.

LINLAB_PYTHONS lists the interpreters, as PATH lists folders. Each needs NumPy, Matplotlib and
ipykernel.
"""

import os
import re
import sys

import pytest

from jupyter_tools import run_in_jupyter
from linlab_grader.demo.simulation import fill_in
from tools import ROOT, solutions

PYTHONS = [python for python in os.environ.get("LINLAB_PYTHONS", "").split(os.pathsep) if python]
LESSONS = sorted(path.name.removesuffix(".checks.py") for path in ROOT.glob("source/*.checks.py"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("python", "lesson"),
    [(python, lesson) for python in PYTHONS for lesson in LESSONS]
    or [(sys.executable, "03_direct_solution")],  # it has a value, which needs the folded cell
)
def test_a_handout_runs_untouched_and_solved(python, lesson, shipped, linlab, tmp_path):
    linlab(shipped.root, "handout", lesson, "--out", tmp_path / "a.ipynb")
    untouched = (tmp_path / "a.ipynb").read_bytes()
    for notebook, total in (
        (untouched, r"^0 of \d+ points for code"),
        (fill_in(untouched, solutions(lesson)), r"^(\d+) of \1 points for code"),
    ):
        shown = "\n".join(run_in_jupyter(notebook, tmp_path, python))
        assert re.search(total, shown, re.MULTILINE), shown[-2000:]
        assert not re.search(r"^\w+Error: .*", shown, re.MULTILINE)
