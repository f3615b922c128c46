"""What `check` and `check_all` say to a student who is stuck, in a real Jupyter kernel."""

import json
import re
import textwrap

import pytest

from jupyter_tools import run_in_jupyter
from linlab_kit.visible import ARCHIVE
from tools import LESSON, NOTEBOOK, blank, notebook_of, position, scratch, solutions, work

pytestmark = pytest.mark.slow

RIGHT = solutions()
ENDLESS = """
    def total(values):
        return sum(v for v in values)

    def rmse(y, t):
        i = 0
        while i < len(y):
            print("at", i)
            for _ in range(3):
                total(y)
    check(rmse)
"""
STUBBORN = """
    def rmse(y, t):
        while True:
            try:
                while True: pass
            except:
                pass
    check(rmse)
"""
INTERRUPTED = """
    import _thread
    def rmse(y, t):
        while True: _thread.interrupt_main()
    check(rmse)
"""
CELLS = {
    "solved": "\n".join(RIGHT.values()),
    "own file": "from helpers import root\ndef rmse(y, t): return root(np.mean((y - t) ** 2))\n"
    "check(rmse)",
    "broken": "def rmse(y, t)\n    return 0",
    "stale": "check(rmse)",
    "mended": f"{RIGHT['rmse']}\ncheck(rmse)",
    "overwritten": "rmse = rmse(np.ones(2), np.ones(2))\ncheck_all()",
    "endless": ENDLESS,
    "stubborn": STUBBORN,
    "interrupted": INTERRUPTED,
    "foreign": "import scipy.linalg as la\ndef rmse(y, t): return la.norm(y - t) / len(y) ** .5\n"
    "check_all()\nprint(la.norm([3, 4]))",
    "foreign in a file": "from helpers import rmse\ncheck(rmse)",
    "wrong earlier": f"{RIGHT['rmse']}\ndef squared_error(y, t): return y - t\ncheck_all()",
    "large input": "def predict(X, w, b): return (X @ w + b)[:20]\ncheck(predict)",
    "called again": "from linlab_kit import failing_input\nX, w, b = failing_input()\n"
    "print(X.shape, np.array2string(X[11, 3], precision=4))",
}
HELPERS = """
import scipy.linalg
def root(x): return x ** 0.5
def rmse(y, t): return scipy.linalg.norm(y - t) / len(y) ** 0.5
"""


@pytest.fixture(scope="module")
def shown(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stuck")
    (folder / ARCHIVE).write_bytes((released.release(LESSON) / ARCHIVE).read_bytes())
    (folder / "helpers.py").write_text(HELPERS)
    (folder / NOTEBOOK).write_bytes(work())
    document = json.loads(blank())
    setup = "".join(document["cells"][position(document, "setup")]["source"])
    cells = [scratch(textwrap.dedent(source).strip()) for source in [setup, *CELLS.values()]]
    return dict(zip(CELLS, run_in_jupyter(notebook_of(*cells), folder)[1:], strict=True))


def test_a_file_of_ones_own_gets_no_warning(shown):
    assert shown["own file"] == "✓ `rmse` passes: 1 of 1 point."


def test_a_cell_that_did_not_run_is_not_passed_on_its_old_function(shown):
    assert "The cell that defines `rmse` did not run: it stopped with SyntaxError" in shown["stale"]
    assert shown["stale"].startswith("✗") and shown["mended"].startswith("✓")


def test_the_total_says_where_the_grader_may_give_more(shown):
    assert shown["overwritten"].startswith("At least 9 of 10")
    assert "marks it where its check stands" in shown["overwritten"]
    assert shown["wrong earlier"].startswith("At least 7 of 10")
    assert "It calls `squared_error`. The grader tries it with a correct" in shown["wrong earlier"]


def test_an_endless_loop_is_stopped_and_named_with_its_first_prints(shown):
    assert "still running line 6: `while i < len(y):`" in shown["endless"]
    assert shown["endless"].count("at 0") == 10
    assert "Time-out" in shown["stubborn"]


def test_an_interrupt_takes_one_line(shown):
    assert re.fullmatch("… The check was interrupted on line 3: `while.*`", shown["interrupted"])


def test_another_package_is_refused_and_still_works_outside_the_check(shown):
    refusal = "It uses `scipy`, which this lesson does not offer."
    assert "9 of 10" in shown["foreign"] and refusal in shown["foreign"]
    assert shown["foreign"].endswith("5.0\n") and refusal in shown["foreign in a file"]


def test_the_whole_failing_input_is_shown_and_can_be_used(shown):
    shape, entry = shown["called again"].rsplit(maxsplit=1)
    assert shape == "(23, 7)" and entry[:-1] in shown["large input"]
    assert "..." not in shown["large input"]
    assert "predict(*failing_input())" in shown["large input"]


def test_a_blank_written_answer_is_pointed_out(shown):
    assert "1 cell still says YOUR ANSWER HERE" in shown["foreign"]
