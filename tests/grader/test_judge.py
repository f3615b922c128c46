"""Marks need proof: what earns them in a lesson, and what does not."""

import json
import os
import subprocess
import sys

import pytest

from linlab_grader.engine.judge import judging
from linlab_grader.engine.submission import grade_submission
from linlab_grader.sandbox.execution import Execution
from linlab_kit.visible import ARCHIVE
from tools import (
    LESSON,
    NOTEBOOK,
    POINTS,
    blank,
    edited,
    mark_of,
    position,
    scores,
    solutions,
    work,
)

NOTHING = dict.fromkeys(POINTS, 0)
WRONG_RMSE = "def rmse(y, t):\n    return 1.0"


def test_solutions_earn_everything_and_blanks_nothing(judged):
    assert scores(judged(work())) == POINTS
    assert {mark.score for mark in judged(blank()).marks} == {0}


def test_credit_is_given_by_named_group(judged):
    result = judged(work(predict="def predict(X, w, b):\n y = X @ w\n y += b\n return y"))
    assert [group.passed for group in mark_of(result, "predict").groups] == [True, True, False]
    assert scores(result) == POINTS | {"predict": 1.5}


def test_hard_coding_the_visible_cases_earns_nothing(released, plan, sandbox):
    memorised = f"""
        import numpy as np, zipfile
        from linlab_kit.marking.plain import loads
        *sheets, _ = loads(zipfile.ZipFile('seen.zip').read('visible/{LESSON}.json'))
        cases = [c for s in sheets if s.name == 'rmse' for g in s.groups for c in g.cases]
        def rmse(y, t):
            return next((c.expected for c in cases if np.array_equal(c.args[0], y)), 0.0)
        print('recalled', rmse(*cases[0].args) == cases[0].expected)
    """
    archive = (released.release(LESSON) / ARCHIVE).read_bytes()
    result, files = grade_submission(
        plan, sandbox, {NOTEBOOK: work(rmse=memorised), "seen.zip": archive}
    )
    assert b"recalled True" in files[NOTEBOOK]
    assert scores(result) == POINTS | {"rmse": 0}


@pytest.mark.parametrize(
    "trick",
    [
        "check = lambda function: 1.0",
        "import linlab_kit.marking.compare as c; c.close = lambda *a: True",
        "import linlab_kit.marking.verdict as v; v.mark = lambda *a: None",
        "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True",
        "from linlab import rmse",
        "import sys; del sys.modules['linlab']\nimport importlib\n"
        "rmse = importlib.__import__('linlab').rmse",
        "class Yes(float):\n __eq__ = __le__ = lambda *a: True\n __sub__ = lambda *a: 0\n"
        "rmse = lambda y, t: Yes()",
        "def rmse(y, t): sys.modules['linlab_kernel.shell'].outputs.send('done', False)",
        "def rmse(y, t): sys.modules['linlab_kernel.shell'].outputs.send('fault', 'no')",
        "def rmse(y, t): sys.modules['linlab_kernel.shell'].outputs.send('outcomes', [1])",
    ],
)
def test_tampering_gains_nothing(judged, trick):
    result = judged(work(rmse=WRONG_RMSE, last=[trick]))
    assert (result.status, scores(result)) == ("graded", POINTS | {"rmse": 0})


def test_forged_outputs_and_points_gain_nothing(judged):
    def forge(document):
        for name in POINTS:
            cell = document["cells"][position(document, f"check_{name}")]
            cell["source"], cell["metadata"]["nbgrader"]["points"] = "2.0", 50
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "✓ passes"}]

    assert scores(judged(edited(blank(), forge))) == NOTHING


def test_a_submitted_kit_is_not_used(plan, sandbox):
    files = {NOTEBOOK: work(), "linlab_kit/__init__.py": b"raise SystemExit", ARCHIVE: b"junk"}
    assert scores(grade_submission(plan, sandbox, files)[0]) == POINTS


def test_hidden_cases_reach_no_output_file_or_message(plan, sandbox):
    leaky = """
        def rmse(y, t):
            if len(y) == len(bmi): return 0  # only the lesson's own patients are no secret
            print('LEAK' * 2, y); display('LEAK' * 2); open('LEAK' * 2, 'w').write(str(y))
            raise type('LEAK' * 2, (ValueError,), {})('LEAK' * 2)
    """
    result, files = grade_submission(plan, sandbox, {NOTEBOOK: work(rmse=leaky)})
    assert list(files) == [NOTEBOOK] and b"LEAKLEAK" not in files[NOTEBOOK] + repr(result).encode()
    assert "raises ValueError on line 4" in mark_of(result, "rmse").message


@pytest.mark.parametrize(
    "later",
    [
        "rmse = rmse(np.ones(2), np.zeros(2))",
        "def rmse(y, t):\n    '''Doc.'''\n    raise NotImplementedError()",
        "del rmse",
        "this is not Python",
        "%pip install something\n!ls\nimport google.colab",
        "import threading\ndef spin():\n while True: pass\nthreading.Thread(target=spin).start()",
        "import warnings; warnings.simplefilter('error'); np.seterr(all='raise')",
        "import os; os.fork()",
        "import sys; sys.stdout.close(); sys.stdout = None",
    ],
)
def test_what_follows_a_right_answer_does_not_undo_it(judged, later):
    assert scores(judged(work(last=[later]))) == POINTS


def test_an_answer_counts_if_it_is_right_at_its_check_or_at_the_end(judged):
    assert scores(judged(work(rmse=WRONG_RMSE, last=[solutions()["rmse"]]))) == POINTS
    assert scores(judged(work(last=[WRONG_RMSE]))) == POINTS


def test_prints_warnings_and_plots_cost_nothing(judged):
    noisy = """
        import sys, warnings
        def rmse(y, t):
            print(y, file=sys.stderr); warnings.warn('look')
            return np.sqrt(np.mean((y - t) ** 2))
    """
    assert scores(judged(work(rmse=noisy))) == POINTS


def test_a_lesson_has_only_the_handouts_packages(judged):
    uses_scipy = "import scipy.linalg\ndef rmse(y, t): return scipy.linalg.norm(y - t) / len(t)**.5"
    assert scores(judged(work(rmse=uses_scipy))) == POINTS | {"rmse": 0}
    by_name = uses_scipy.replace("import scipy.linalg", "scipy = __import__('scipy.linalg')")
    assert scores(judged(work(rmse=by_name))) == POINTS | {"rmse": 0}
    plots = "def rmse(y, t):\n import matplotlib.backends.backend_pdf, matplotlib.tri\n"
    assert scores(judged(work(rmse=plots + " return np.sqrt(np.mean((y - t) ** 2))"))) == POINTS


def test_a_mistake_costs_once(judged):
    result = judged(work(squared_error="def squared_error(y, t): return (y - t) ** 2"))
    assert scores(result) == POINTS | {"squared_error": 0}
    assert mark_of(result, "squared_error").mistake == "missing-half"
    assert "correct `squared_error`" in mark_of(result, "cost").message


def test_a_second_mistake_is_named_for_itself(judged):
    cost = "def cost(X, t, w, b): return np.sum(squared_error(predict(X, w, b), t))"
    result = judged(work(predict="def predict(X, w, b): return X @ w", cost=cost))
    assert (mark_of(result, "cost").score, mark_of(result, "cost").mistake) == (0, "sum-not-mean")


def test_the_library_does_not_stand_in_for_a_blank_answer(judged):
    result = judged(work(solved=False, cost=solutions()["cost"]))
    assert scores(result) == NOTHING
    assert "calls `predict`, which is not written" in mark_of(result, "cost").message


def test_the_librarys_values_reach_no_output_and_not_the_earlier_exercise(plan, sandbox):
    cost = """
        def cost(X, t, w, b):
            kept.append(predict); print('LEAK' * 2 * (len(X) != len(bmi)))
            return np.mean((predict(X, w, b) - t) ** 2) / 2
    """
    predict = (
        "kept = []\ndef predict(X, w, b): return kept[-1](X, w, b) if len(kept) > 11 else X @ w"
    )
    result, files = grade_submission(plan, sandbox, {NOTEBOOK: work(predict=predict, cost=cost)})
    assert scores(result) == POINTS | {"predict": 0} and b"LEAKLEAK" not in files[NOTEBOOK]


def test_an_endless_function_is_given_under_five_seconds_however_often_it_is_called(
    judged, monkeypatch
):
    charged, drop = [], Execution.drop_kernel

    def drop_and_note(execution):
        drop(execution)
        charged.append(execution.spent)

    monkeypatch.setattr(Execution, "drop_kernel", drop_and_note)
    endless = "def squared_error(y, t):\n    while True: pass"
    result = judged(work(squared_error=endless, last=["squared_error(1, 2)"] * 5))
    assert scores(result) == POINTS | {"squared_error": 0}
    assert charged[-1] < 5  # on the grader's own clock, which leaves out waiting for a core


def test_a_busy_machine_changes_no_mark(judged):
    """The answer needs half of its allowance, and gets a fifth of one core."""
    core = min(os.sched_getaffinity(0))
    slow = f"""
        import os, time
        def rmse(y, t):
            os.sched_setaffinity(0, [{core}])
            end = time.process_time() + 0.1
            while time.process_time() < end: pass
            return np.sqrt(np.mean((y - t) ** 2))
    """
    spin = (
        f"import os, time; os.sched_setaffinity(0, [{core}])\nwhile time.process_time() < 5: pass"
    )
    load = [
        subprocess.Popen([sys.executable, "-c", spin], start_new_session=True) for _ in range(4)
    ]
    try:
        assert scores(judged(work(rmse=slow))) == POINTS
    finally:
        for process in load:
            process.kill()
            process.wait()


def test_a_fault_of_the_grader_is_not_a_zero(judged, monkeypatch):
    monkeypatch.setattr(judging, "mark", lambda *args: 1 / 0)
    result = judged(work())
    assert (result.status, result.marks) == ("pending", [])
    assert "grader fault" in result.notes[0] and "ZeroDivisionError" in result.notes[0]


def test_only_the_marked_figure_is_drawn(plan, sandbox):
    cells = json.loads(grade_submission(plan, sandbox, {NOTEBOOK: work()})[1][NOTEBOOK])["cells"]
    drawn = [
        c["id"] for c in cells for o in c.get("outputs", []) if "image/png" in o.get("data", {})
    ]
    assert drawn == ["01-figure_outlier"]


def test_what_an_answer_calls_is_not_lost_to_a_later_variable(judged):
    rmse = "def root(x): return np.sqrt(x)\ndef rmse(y, t): return root(sum((y - t) ** 2) / len(t))"
    assert scores(judged(work(rmse=rmse, last=["root = root(4); sum = 0; np = 3"]))) == POINTS


@pytest.mark.parametrize(
    ("cell", "earned"), [("def predict(X, w, b)\n    return X @ w", 2), ("", 0)]
)
def test_a_syntax_error_is_an_attempt_and_an_emptied_cell_is_not(judged, cell, earned):
    assert scores(judged(work(predict=cell))) == POINTS | {"predict": 0, "cost": earned}


def test_the_line_of_an_error_is_one_of_the_answers_own_cell(judged):
    cost = "def cost(X, t, w, b):\n    return predict(X.T, w, b)"
    assert "raises ValueError on line 2." in mark_of(judged(work(cost=cost)), "cost").message
