"""Code that runs away costs only the exercises that need it."""

import textwrap

import pytest

from linlab_grader.submission import grade_submission
from tools import NOTEBOOK, POINTS, mark_of, scores, solutions, work

RUNAWAYS = {
    "raises": "raise KeyError",
    "loops": "while True: pass",
    "loops under a bare except": "while True:\n try:\n  while True: pass\n except: pass",
    "loops in C": "import itertools; sum(itertools.repeat(0))",
    "sleeps": "import time; time.sleep(600)",
    "exits": "exit()",
    "exits hard": "import os; os._exit(0)",
    "crashes": "import ctypes; ctypes.string_at(0)",
    "exhausts memory": "global hoard; hoard = []\nwhile True: hoard.append(bytes(2**25))",
    "prints for ever": "while True: print('x' * 1000)",
    "waits for input": "input()",
}


@pytest.fixture
def judged(confined, plan):
    if confined.landlock_abi == 1:
        pytest.skip("Landlock's version has no bearing on runaways")
    return lambda notebook: grade_submission(plan, confined, {NOTEBOOK: notebook})[0]


@pytest.mark.parametrize("kind", RUNAWAYS)
def test_a_runaway_function_costs_only_its_own_exercise(judged, kind):
    body = textwrap.indent(RUNAWAYS[kind], "    ")
    result = judged(work(predict=f"def predict(X, w, b):\n{body}"))
    assert scores(result) == POINTS | {"predict": 0}  # `cost` calls it, and keeps its marks
    timed_out = "Time-out" in mark_of(result, "predict").message
    assert timed_out == kind.startswith(("loops", "sleeps", "prints"))


@pytest.mark.parametrize("kind", RUNAWAYS)
def test_a_runaway_line_costs_nothing_even_inside_an_answers_cell(judged, kind):
    assert scores(judged(work(cost=f"{RUNAWAYS[kind]}\n{solutions()['cost']}"))) == POINTS
