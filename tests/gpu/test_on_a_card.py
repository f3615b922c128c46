"""What `make gpu` runs: the library and lesson 12 on a real card. Elsewhere it is skipped.

With LINLAB_STAND_IN=1, PyTorch's CPU tensors take the card's place, on smaller races.
"""

import math
import os
from dataclasses import replace

import numpy as np
import pytest

from gpu_tools import GPU, SPEED, STAND_IN, speed_scores
from library import test_array_api
from library.test_array_api import *  # noqa: F403
from linlab._arrays import to_numpy
from linlab_grader.gpu import cards, track
from linlab_grader.release import release
from linlab_grader.template import copy_course
from tools import hand_in, solutions, work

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


def test_the_model_answer_earns_every_mark_and_a_copy_to_the_host_is_caught(
    grade, request, tmp_path, monkeypatch
):
    if STANDING_IN:
        course = request.getfixturevalue("gpu_course")
        monkeypatch.setattr(cards, "find_cards", lambda: [replace(STAND_IN, library="torch")])
        monkeypatch.setattr(track, "BUSY_FACTOR", math.inf)
    else:
        release(course := copy_course(tmp_path / "course"), GPU)
    # It behaves on array-api-strict, so only the card can catch it.
    way_out = "numpy" if STANDING_IN else "get"
    trip = f"A = xp.asarray(A.{way_out}()) if hasattr(A, {way_out!r}) else A"
    copying = solutions(GPU)["squared_distances"].replace("lengths =", f"{trip}\n    lengths =")
    hand_in(course, "model", work(GPU), GPU)
    hand_in(course, "copying", work(GPU, squared_distances=copying), GPU)
    results = grade(course, assignment=GPU)
    assert (results["model"]["score"], results["model"]["notes"]) == (11 + sum(SPEED.values()), [])
    assert speed_scores(results["copying"]) == [1, 0, 2]
    caught = results["copying"]["exercises"]["speed_squared_distances"]
    assert caught["mistake"] == "through-the-host"
