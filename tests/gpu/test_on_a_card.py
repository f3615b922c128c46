"""What `make gpu` runs: the library and lesson 12 on a real card. Elsewhere it is skipped.

With LINLAB_STAND_IN=1, PyTorch's CPU tensors take the card's place, on smaller inputs.
"""

import math
import os
import re
from itertools import product
from textwrap import dedent

import numpy as np
import pytest
from lessons.test_12_gpu import RIGHT

from gpu_tools import GPU, SPEED, speed_scores, when_large
from library import test_array_api
from library.test_array_api import *  # noqa: F403
from linlab._arrays import to_numpy
from linlab_grader.course.template import copy_course
from linlab_grader.gpu import card_timer, cards
from linlab_grader.release.release import release
from tools import hand_in, work

DISTANCES = "squared_distances"
STANDING_IN = os.environ.get("LINLAB_STAND_IN") == "1"
if not (STANDING_IN or os.environ.get("LINLAB_ON_A_CARD")):
    pytest.skip("`make gpu` runs these", allow_module_level=True)


@pytest.fixture(params=["float64", "float32"])
def dtype(request):
    return request.param


@pytest.fixture(params=["torch"] if STANDING_IN else ["cupy", "torch"])
def move(request, dtype, monkeypatch):
    """In place of the fixture that the library's own tests of other arrays use."""
    xp = pytest.importorskip(f"array_api_compat.{request.param}")
    device = None if request.param == "cupy" else "cpu" if STANDING_IN else "cuda"
    monkeypatch.setattr(test_array_api, "to_numpy", to_numpy)
    return lambda array: xp.asarray(np.array(array, dtype=dtype), device=device)


@pytest.fixture
def marked(grade, request, tmp_path, monkeypatch):
    """Grades a class, given as each student's answers that differ from the model's."""
    if STANDING_IN:
        course = request.getfixturevalue("gpu_course")
        card = request.getfixturevalue("torch_card")
        monkeypatch.setattr(cards, "find_cards", lambda: [card])
        monkeypatch.setattr(card_timer, "BUSY_FACTOR", math.inf)
    else:
        release(course := copy_course(tmp_path / "course"), GPU)

    def run(**students):
        for student, answers in students.items():
            hand_in(course, student, work(GPU, **answers), GPU)
        results = grade(course, assignment=GPU)
        for student, cell in product(results, SPEED):
            print(student, cell, *results[student]["exercises"][cell].values())
        return results

    return run


def test_the_model_answer_earns_every_mark_after_others_have_abused_the_card(marked):
    # Each behaves on array-api-strict, so only the card can catch it.
    way_out = "numpy" if STANDING_IN else "get"
    abuses = {
        "copying": f"X = array_namespace(X).asarray(X.{way_out}())",
        "exhausting": "array_namespace(X).empty(2**50, dtype=X.dtype, device=X.device)",
        "hanging": "while globals().get('warm'): float((X @ X.T)[0, 0])\n"
        "        globals()['warm'] = True",
    }
    students = {name: {DISTANCES: when_large(DISTANCES, abuse)} for name, abuse in abuses.items()}
    if STANDING_IN:  # PyTorch's CPU allocator raises no MemoryError
        del students["exhausting"]
    results = marked(**students, model={})
    assert (results["model"]["score"], results["model"]["notes"]) == (13 + sum(SPEED.values()), [])
    assert all(speed_scores(results[name]) == [1, 0, 2] for name in students)
    assert results["copying"]["exercises"][f"speed_{DISTANCES}"]["mistake"] == "through-the-host"


@pytest.mark.skipif(STANDING_IN, reason="it is about CuPy")
def test_other_right_answers_lose_marks_only_for_time_or_memory(marked):
    def style(number):
        chosen = {name: dedent(answers[number]) for name, answers in RIGHT.items()}
        return {n: f"{n} = {a}" if a.startswith("lambda") else a for n, a in chosen.items()}

    # The third `predict` loops over the rows, and would make every speed test run out of time.
    results = marked(a=style(0), b=style(1), c=style(2) | {"predict": style(0)["predict"]})
    for result, cell in product(results.values(), SPEED):
        assert re.search("it took|time limit|out of memory", result["exercises"][cell]["message"])
