"""Lesson 12 with small speed tests, and stand-ins for a card."""

import math
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from gpu_tools import STAND_IN, small_course
from linlab_grader.course.course import Course
from linlab_grader.gpu import card_timer, cards, timed_runs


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
    monkeypatch.setattr(card_timer, "BUSY_FACTOR", math.inf)  # the tests do share their machine
    monkeypatch.setattr(timed_runs, "WARM_UP_SECONDS", 3)
    return fit


@pytest.fixture
def torch_card(tmp_path_factory, monkeypatch):
    """Kernels cannot read the checkout, so the module goes into a folder on the import path."""
    folder = tmp_path_factory.mktemp("card")
    shutil.copy(Path(__file__).with_name("torch_card.py"), folder)
    monkeypatch.syspath_prepend(folder)
    return replace(STAND_IN, opener="torch_card:device")
