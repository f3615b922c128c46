"""Lesson 12 with small races, and stand-ins for a card."""

import math
import shutil

import pytest

from gpu_tools import small_course
from linlab_grader.course import Course
from linlab_grader.gpu import cards, laps, track


@pytest.fixture(scope="session")
def gpu_released(tmp_path_factory):
    return small_course(tmp_path_factory.mktemp("gpu"))


@pytest.fixture
def gpu_course(gpu_released, tmp_path):
    return Course.at(shutil.copytree(gpu_released.root, tmp_path / "course"), shared_config=False)


@pytest.fixture
def machine(monkeypatch):
    """Call it with the cards that the machine has from now on. It starts with none."""

    def fit(*found):
        monkeypatch.setattr(cards, "find_cards", lambda: list(found))

    fit()
    monkeypatch.setattr(track, "BUSY_FACTOR", math.inf)  # the tests do share their machine
    monkeypatch.setattr(laps, "WARM_UP_SECONDS", 3)
    return fit
