"""Speed marks from one `linlab grade` to the next, with a card and without."""

import json
import zipfile
from dataclasses import replace

import nbformat
import pytest
from nbgrader.utils import determine_grade

from gpu_tools import GPU, SPEED, STAND_IN, speed_scores, when_large
from linlab_grader.assignment import plan
from linlab_grader.base.errors import GraderFault
from linlab_grader.engine.submission import fault
from linlab_grader.gpu import card_timer
from linlab_grader.grade import grading
from linlab_kit.checking import CheckFailed, session
from linlab_kit.speed import check_speed
from linlab_kit.visible import ARCHIVE
from tools import LESSON, blank, command, hand_in, work

FULL, WAITING = list(SPEED.values()), [None] * 3


def as_nbgrader_reads(course, student):
    cells = nbformat.read(course.autograded(GPU, student) / f"{GPU}.ipynb", 4).cells
    return [determine_grade(cell)[0] for cell in cells if cell.id.removeprefix("12-") in SPEED]


def test_right_work_waits_and_a_card_later_fills_in_only_that(
    gpu_course, grade, machine, monkeypatch
):
    host = "def predict(X, w, b):\n    return np.asarray(X) @ np.asarray(w) + b"
    hand_in(gpu_course, "right", work(GPU), GPU)
    hand_in(gpu_course, "blank", blank(GPU), GPU)
    hand_in(gpu_course, "host", work(GPU, predict=host), GPU)
    before = grade(gpu_course, assignment=GPU)
    assert {s: (r["status"], r["score"], speed_scores(r)) for s, r in before.items()} == {
        "right": ("pending", 13, WAITING),
        "blank": ("graded", 0, [0, 0, 0]),
        "host": ("pending", 12, [0, None, None]),  # its descent is right but for its `predict`
    }
    assert before["host"]["exercises"]["predict"]["mistake"] == "through-the-host"
    assert as_nbgrader_reads(gpu_course, "right") == [0, 0, 0]

    machine(STAND_IN)
    monkeypatch.setattr(grading, "grade_submission", None)  # correctness is not marked again
    after = grade(gpu_course, assignment=GPU)
    assert {s: (r["status"], r["score"], speed_scores(r)) for s, r in after.items()} == {
        "right": ("graded", 17, FULL),
        "blank": ("graded", 0, [0, 0, 0]),
        "host": ("graded", 15, [0, 1, 2]),
    }
    assert "1 of them unchanged" in grade.printed
    assert as_nbgrader_reads(gpu_course, "right") == FULL
    assert grade(gpu_course, assignment=GPU) == after and "3 of them unchanged" in grade.printed


def test_timed_marks_outlive_a_run_with_no_card_until_the_work_or_the_checks_change(
    gpu_course, grade, machine, monkeypatch
):
    def scores(*options, status=0):
        results = grade(gpu_course, *options, assignment=GPU, status=status)
        return {student: speed_scores(r) for student, r in results.items() if r["exercises"]}

    wrong_when_large = when_large("squared_distances", "X = X + 1")
    hand_in(gpu_course, "a", work(GPU, squared_distances=wrong_when_large), GPU)
    hand_in(gpu_course, "b", work(GPU), GPU)
    machine(STAND_IN)
    assert scores() == {"a": [1, 0, 2], "b": FULL}
    machine()
    hand_in(gpu_course, "b", work(GPU, last=["changed = True"]), GPU)
    with monkeypatch.context() as patch:
        patch.setattr(grading, "grade_submission", lambda *_: (fault(GraderFault("a test")), {}))
        assert scores("--force", status=1) == {}
    monkeypatch.setattr(plan, "code_digest", lambda: "an upgrade")
    assert scores() == {"a": [1, 0, 2], "b": WAITING}
    assert as_nbgrader_reads(gpu_course, "a") == [1, 0, 2]
    with gpu_course.checks(GPU).open("a") as checks:
        checks.write("# corrected\n")
    assert scores()["a"] == WAITING


def test_a_card_that_does_not_start_is_a_grader_fault_and_costs_no_mark(gpu_course, grade, machine):
    hand_in(gpu_course, "right", work(GPU), GPU)
    machine(replace(STAND_IN, opener="a_missing_library:device"))
    result = grade(gpu_course, assignment=GPU, status=1)["right"]
    assert (result["status"], result["score"], speed_scores(result)) == ("pending", 13, WAITING)
    assert "grader fault" in result["notes"][0] and "a_missing_library" in result["notes"][0]
    machine(STAND_IN)
    result = grade(gpu_course, assignment=GPU)["right"]
    assert (result["score"], result["notes"]) == (17, [])


def test_the_trial_is_not_repeated_for_a_whole_class(gpu_course, grade, machine, monkeypatch):
    tried = []

    def broken(self):
        tried.append(self.card)
        raise GraderFault("a test")

    monkeypatch.setattr(card_timer.CardTimer, "_open", broken)
    for student in "abcde":
        hand_in(gpu_course, student, work(GPU), GPU)
    machine(STAND_IN)
    results = grade(gpu_course, assignment=GPU, status=1)
    assert [speed_scores(result) for result in results.values()] == [WAITING] * 5
    assert len(tried) == 3


@pytest.mark.slow
def test_a_speed_cell_that_checks_do_not_describe_is_refused(gpu_course, linlab):
    checks = gpu_course.checks(GPU)
    checks.write_text(checks.read_text() + "squared_distances.speed_test = None\n")
    assert "speed_squared_distances needs both" in linlab(gpu_course.root, "grade", GPU, status=1)


@pytest.mark.parametrize("nbgrader", ["autograde", "validate"])
def test_under_stock_nbgrader_a_blank_speed_cell_fails(gpu_released, monkeypatch, nbgrader):
    def squared_distances(A, B):
        raise NotImplementedError

    monkeypatch.chdir(gpu_released.release(GPU))
    monkeypatch.setattr(session, "lesson", GPU)
    monkeypatch.setenv("NBGRADER_EXECUTION", nbgrader)
    with pytest.raises(CheckFailed):
        check_speed(squared_distances)


def test_only_this_kit_carries_the_array_packages_and_they_work_from_the_zip(
    gpu_released, released
):
    with zipfile.ZipFile(released.release(LESSON) / ARCHIVE) as other:
        assert not any(name.startswith("array_api") for name in other.namelist())
    with zipfile.ZipFile(gpu_released.release(GPU) / ARCHIVE) as archive:
        for package in ("array_api_compat", "array_api_strict"):
            assert b"Consortium for Python Data API" in archive.read(f"{package}/LICENSE")
    cells = json.loads(work(GPU))["cells"]
    answers = ["".join(c["source"]) for c in cells if "SOLUTION" in "".join(c["source"])]
    script = [
        f"import sys; sys.path.insert(0, {ARCHIVE!r})",
        "import numpy as np, linlab_kit; from array_api_compat import array_namespace",
        *answers,
        f"linlab_kit.start({GPU!r}); linlab_kit.check_all()",
        "ours = [m for n, m in sys.modules.items() if n.startswith(('array_api', 'linlab'))]",
        f"assert all({ARCHIVE!r} in module.__file__ for module in ours)",
    ]
    printed = command(gpu_released.release(GPU), "python", "-c", "\n".join(script))
    assert "13 of 13 points" in printed
