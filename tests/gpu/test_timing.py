"""The GPU runner on stand-ins for a card: array-api-strict's device, and PyTorch's CPU tensors."""

import importlib.util
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpu_tools import GPU, STAND_IN, when_large
from linlab_grader.assignment.results import Mark
from linlab_grader.base.errors import GraderFault
from linlab_grader.checks.exercise import SpeedTest
from linlab_grader.engine.speed_marks import Timing, timed_mark
from linlab_grader.gpu import card_timer
from linlab_grader.gpu.pool import CardPool
from linlab_grader.grade.grading import plan_for
from linlab_kernel.card import fill_gaps
from tools import solutions, work

DISTANCES, CV = "squared_distances", "ridge_cv_costs"


@pytest.fixture(scope="module")
def gpu_plan(gpu_released):
    return plan_for(gpu_released, GPU)


def timer_for(card, course, plan):
    settings = course.settings
    return closing(
        card_timer.CardTimer(card, plan, settings, course.private_paths(), settings.mechanisms)
    )


@pytest.fixture(scope="module")
def stand_in(gpu_released, gpu_plan):
    with timer_for(STAND_IN, gpu_released, gpu_plan) as opened:
        yield opened


def timed(on, names=(DISTANCES,), **answers):
    return on.time({f"{GPU}.ipynb": work(GPU, **answers)}, list(names))


@pytest.mark.parametrize(
    ("statement", "share", "words"),
    [
        ("import time; time.perf_counter = lambda: 0; time.sleep(0.3)", 0.5, "Full marks need"),
        ("import time; time.sleep(1e6)", 0, "time limit"),
        ("np.from_dlpack(X)", 0, "back to the host"),
        ("return globals().setdefault('kept', honest_squared_distances(X, *rest))", 0, "values"),
        ("return honest_squared_distances(X, *rest)[:1, :]", 0, "wrong values"),
        ("return np.zeros((200, 200))", 0, "library"),
        ("raise MemoryError", 0, "memory"),
        ("import os; os._exit(1)", 0, "crashed"),
        ("raise TypeError('a gap in CuPy')", None, "raises TypeError."),
        ("import course_library; course_library.cost()", None, "raises ImportError."),
    ],
)
@pytest.mark.slow
def test_what_goes_wrong_on_the_card_costs_that_race_alone(
    stand_in, machine, statement, share, words
):
    answer = when_large(DISTANCES, statement)
    timings = timed(stand_in, [DISTANCES, CV], squared_distances=answer)
    assert (timings[DISTANCES].share, timings[CV].share) == (share, 1)
    assert words in timings[DISTANCES].message


@pytest.mark.slow
def test_no_mark_is_taken_off_while_the_card_is_busy(stand_in, monkeypatch):
    monkeypatch.setattr(card_timer, "BUSY_FACTOR", 0)
    with pytest.raises(GraderFault, match="busy"):
        timed(stand_in, squared_distances=when_large(DISTANCES, "raise MemoryError"))


@pytest.mark.slow
def test_a_card_on_which_the_model_answer_is_wrong_times_nobody(gpu_released, gpu_plan):
    spoiled = work(GPU, squared_distances=when_large(DISTANCES, "X = X + 1"))
    plan = replace(gpu_plan, solution={f"{GPU}.ipynb": spoiled})
    with (
        timer_for(STAND_IN, gpu_released, plan) as opened,
        pytest.raises(GraderFault, match="model answer fails calibration"),
    ):
        timed(opened)


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
def test_on_pytorch_the_model_answer_earns_all_and_a_copy_to_the_host_nothing(
    torch_card, gpu_released, gpu_plan, monkeypatch
):
    monkeypatch.setattr(card_timer, "BUSY_FACTOR", np.inf)
    # It behaves on array-api-strict, so only the card can catch it.
    copying = solutions(GPU)[DISTANCES].replace(
        "    lengths =",
        "    A = xp.asarray(A.numpy()) if hasattr(A, 'numpy') else A\n    lengths =",
    )
    printing = when_large(CV, "print(X, f'{rest[0]}', [rest[0][:999]] * 9)")
    with timer_for(torch_card, gpu_released, gpu_plan) as opened:
        timings = timed(
            opened,
            ["gradient_descent", CV, DISTANCES],
            squared_distances=copying,
            ridge_cv_costs=printing,
        )
    assert [(t.share, t.mistake) for t in timings.values()] == [
        (1, None),
        (0, "through-the-host"),
        (1, None),
    ]


def test_each_card_has_one_submission_at_a_time_and_a_retired_one_gets_no_more():
    both_busy = threading.Barrier(2, timeout=60)

    def card(retired):
        alone = threading.Lock()

        def time(files, names):
            assert alone.acquire(blocking=False)
            if not retired:
                both_busy.wait()
            alone.release()
            return retired

        return SimpleNamespace(time=time, retired=retired)

    pool = CardPool([card(True), card(False), card(False)])
    with ThreadPoolExecutor(6) as threads:
        assert sum(threads.map(lambda _: pool.time({}, []), range(13))) == 1


@given(st.sampled_from([0, 0.25, 0.5, 1]), st.integers(1, 9))
def test_the_tiers_that_are_passed_add_up_to_the_score(share, points):
    speed_test, waiting = (
        SpeedTest("f", (), {2: 1, 10: 0.5, 50: 0.25}),
        Mark("n", "c", "c", None, points),
    )
    mark = timed_mark(waiting, speed_test, Timing(share, ""))
    assert mark.score == share * points == sum(g.points for g in mark.groups if g.passed)


@given(st.sampled_from([(), (1,), (4,)]), st.sampled_from([(3,), (3, 2), (1, 3, 1), (4, 3, 3)]))
def test_a_solve_that_does_not_broadcast_is_made_to(stack, shape):
    def like_cupys(a, b):
        assert a.shape[:-1] == b.shape[:-1]
        return np.linalg.solve(a, b)

    xp = SimpleNamespace(broadcast_to=np.broadcast_to, linalg=SimpleNamespace(solve=like_cupys))
    fill_gaps(xp, array := type("Array", (), {}))
    rng = np.random.default_rng(0)
    a, b = rng.random((*stack, 3, 3)), rng.random(shape)
    np.testing.assert_allclose(xp.linalg.solve(a, b), np.linalg.solve(a, b), strict=True)
    assert array().__array_namespace__() is xp
