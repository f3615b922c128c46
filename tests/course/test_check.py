"""What `check` tells a student."""

import io
import textwrap
import zipfile

import numpy as np
import pytest
from course_tools import exercises
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from linlab_grader.assignment.kit_archive import pack_kit
from linlab_grader.checks.exercise import VISIBLE_SEED, Exercise
from linlab_grader.checks.lesson import record_all
from linlab_kit import checking, messages
from linlab_kit.marking.plain import dumps, loads
from linlab_kit.marking.snapshots import identical, snapshot
from linlab_kit.marking.verdict import mark_function
from linlab_kit.outline import Outline

LESSON = "01_linear_model"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handout")
    (folder / "linlab_kit.zip").write_bytes(
        pack_kit(LESSON, record_all(list(exercises(LESSON).values()), VISIBLE_SEED), Outline(), [])
    )
    return folder


@pytest.fixture
def said(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(checking.session, "lesson", LESSON)

    def run(source):
        exec(textwrap.dedent(source), {"__name__": "__main__", "np": np, "check": checking.check})
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("return X @ w + b", "✓ `predict` passes: 2 of 2 points"),
        ("raise NotImplementedError()", "not yet"),
        ("print(X @ w + b)", "returns nothing"),
        ("return 'Xw + b'", "is text"),
        ("return np.append(X @ w + b, 0)", "It has shape (6,), and should have shape (5,)"),
        ("return X @ w + b + 1", "right shape but the wrong values"),
        ("y = X @ w + b; w[0] = 99; return y", "changes its argument `w`"),
        ("return X @ w", "right only when b is 0"),
        ("return w @ X + b", "raises ValueError on line 1"),
    ],
)
def test_it_says_what_is_wrong(said, body, phrase):
    assert phrase in said(f"def predict(X, w, b): {body}\ncheck(predict)")


def test_it_points_to_the_earlier_answer_that_is_to_blame(said):
    assert "It calls `predict`" in said("""
        def predict(X, w, b): return X @ w
        def cost(X, t, w, b): return np.mean((predict(X, w, b) - t) ** 2) / 2
        check(cost)
    """)


def test_it_refuses_a_package_that_the_lesson_does_not_offer(said):
    assert "0 of 1 point.\n  It uses `scipy`, which this lesson does not offer." in said("""
        from scipy.linalg import norm
        def rmse(y, t): return norm(y - t) / len(t) ** 0.5
        check(rmse)
        assert norm([3, 4]) == 5
    """)


def test_it_explains_a_name_that_was_overwritten(said):
    assert "overwrites it" in said("rmse = 3.5\ncheck(rmse)")


def test_what_a_student_wrote_stays_text_in_the_page():
    page = messages.Message("red", "<i>", ["`<b>`"], "<script>")._repr_html_()
    assert "<i>" not in page and "<script>" not in page and "<code>&lt;b&gt;</code>" in page


def test_the_kit_holds_no_checks_and_no_library(folder):
    archive = zipfile.ZipFile(io.BytesIO((folder / "linlab_kit.zip").read_bytes()))
    assert {name.split("/")[0] for name in archive.namelist()} == {"linlab_kit", "visible"}
    assert not any(name.endswith("checks.py") for name in archive.namelist())


def test_an_error_inside_another_function_gets_no_confident_hint(said):
    source = "def mean(v): return v.sum(axis=1)\ndef rmse(y, t): return mean(y)\ncheck(rmse)"
    assert "which axis each index" not in said(source)
    assert "which axis each index" in said("def rmse(y, t): return y.sum(axis=1)\ncheck(rmse)")


def scale(X, w):
    return X * w, X @ w


GENERAL = {
    "factor-2-too-large": "return 2 * X * w, X @ w",
    "factor-n-too-small": "return X * w, X @ w / len(X)",
    "factor-d-too-large": "return X * w * len(w), X @ w * len(w)",
    "wrong-sign": "return X * w, -X @ w",
    "transposed": "return (X * w).T, X @ w",
    "column-vector": "return X * w, X @ w[:, None]",
    "swapped-order": "return X @ w, X * w",
    "argument-ignored": "return X, X.sum(axis=1)",
    "global-used": "return X * w, X @ weights",
    "if-on-array": "return max(X * w, 0), X @ w",
    "python-loop": "return X * w, [row @ w for row in X]",
    None: "return X * w + 1, X @ w",
}


@pytest.mark.parametrize("mistake", GENERAL)
def test_general_mistakes_are_named_with_no_help_from_the_author(mistake):
    exercise = Exercise(scale)
    shapes = [(90, 3), (100, 2)]
    draw = exercise.group("all", 1, no_loops=True)
    draw(lambda rng: [(rng.normal(size=shape), rng.normal(size=shape[1])) for shape in shapes])
    exec(f"def scale(X, w): {GENERAL[mistake]}", notebook := {"weights": np.ones(3)})
    assert mark_function(exercise.record("seed"), notebook["scale"]).problem.mistake == mistake


numbers = st.integers(-(2**62), 2**62) | st.floats() | st.none()
any_array = arrays.arrays(
    arrays.integer_dtypes() | arrays.floating_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)
)


@given(st.recursive(numbers | any_array, lambda x: st.lists(x) | st.tuples(x, x), max_leaves=5))
def test_values_cross_between_processes_unchanged(value):
    assert identical(loads(dumps(snapshot(value))), snapshot(value))


@pytest.mark.parametrize(
    "text",
    ['{"array":["O",[1],"AAAAAAAAAAA="]}', '{"os.system":["x"]}', "{}", "[" * 10**5],
    ids=range(4),
)
def test_nothing_but_plain_data_is_decoded(text):
    with pytest.raises(ValueError):
        loads(text.encode())
