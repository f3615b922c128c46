"""Values cross as plain data and come back the same, and their differences are named."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linlab_kit.kinds.figure import FigureKind
from linlab_kit.marking.calling import Outcome
from linlab_kit.marking.differences import compare
from linlab_kit.marking.inspection import Facts
from linlab_kit.marking.plain import dumps, loads
from linlab_kit.marking.rules import apply_rule
from linlab_kit.marking.sheet import Case, Group, Sheet
from linlab_kit.marking.snapshots import identical, revived, snapshot
from linlab_kit.marking.verdict import mark

LABELS = st.none() | st.integers(-9, 9) | st.text(max_size=3)
VALUES = st.recursive(
    LABELS | st.floats(-1e9, 1e9) | st.sets(LABELS, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(LABELS | st.tuples(LABELS), inner, max_size=3)
    ),
    max_leaves=8,
)
TABLE = pd.DataFrame(
    {
        "town": ["b", None, "a"],
        "size": pd.Categorical(["S", "L", "S"], ["S", "M", "L"], ordered=True),
        "day": pd.to_datetime(["2027-01-01", None, "2027-03-01"]),
        "count": pd.array([1, None, 3], "Int64"),
        "age": [1.5, np.nan, 3.0],
    }
)


def difference(value, expected, rule="same_values"):
    with np.errstate(all="ignore"):
        return apply_rule(snapshot(value), Case((), snapshot(expected), 1e-6, 1e-10, rule, {}))


@given(VALUES)
def test_any_plain_value_comes_back_the_same_and_matches_itself(value):
    assert revived(loads(dumps(snapshot(value)))) == value
    assert difference(value, value) is None


@given(VALUES, VALUES)
def test_any_two_values_can_be_compared(value, expected):
    problem = difference(value, expected)
    assert problem is None or problem.what.endswith(".")
    for other in (TABLE, TABLE["age"], np.array(["a"]), np.ones((2, 2))):
        assert difference(other, [value, "x", "y", "z"]) and difference([value] * 7, other)


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE["size"],
        TABLE.set_index(["size", "day"]),
        TABLE[:0][["age"]],
        TABLE.groupby("town").agg({"age": ["min", "max"]}),
    ],
)
def test_a_table_keeps_its_labels_and_types(table):
    again = revived(loads(dumps(snapshot(table))))
    same = pd.testing.assert_frame_equal if table.ndim == 2 else pd.testing.assert_series_equal
    same(again, table)
    assert identical(snapshot(again), snapshot(table)) and difference(again, table) is None


AGES = pd.Series({"a": 1.0, "b": 2.0})


@pytest.mark.parametrize(
    ("value", "expected", "mistake"),
    [
        ({"b": 2, "a": 1}, AGES, "passes"),
        (AGES, {"b": 2, "a": 1}, "passes"),
        (AGES, np.array([1, 2]), "passes"),
        (TABLE[1:].reset_index(drop=True), TABLE[1:], "passes"),
        (pd.Index(["a", "b"]), ["a", "b"], "passes"),
        ([np.array([1]), (2, 3)], [[1], [2, 3]], "passes"),
        (np.array([1, 2]), AGES, None),
        (AGES[::-1], AGES, "rows-out-of-order"),
        (TABLE[::-1], TABLE, "rows-out-of-order"),
        (AGES[:1], AGES, "missing-row"),
        (TABLE, TABLE.set_index("town"), "index-misplaced"),
        (TABLE.set_index("town"), TABLE, "index-misplaced"),
        (TABLE[:2], TABLE, "wrong-number-of-rows"),
        (TABLE.assign(more=1), TABLE, "extra-column"),
        (TABLE.fillna({"age": 0}), TABLE, None),
        (["b", "a"], ["a", "b"], "entries-out-of-order"),
        ({"A": 1}, {"a": 1}, "wrong-label"),
        ("Yes ", "yes", "wrong-label"),
        ("1", 1, None),
        ({1}, {1, 2}, "missing-member"),
        ([1, 1, 2], {1, 2}, None),
        (0, None, None),
    ],
)
def test_how_values_differ(value, expected, mistake):
    problem = difference(value, expected)
    assert (problem.mistake if problem else "passes") == mistake


@given(st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=3))
def test_any_results_to_any_cases_can_be_marked(pairs):
    cases = [Case((), snapshot(right), 1e-6, 1e-10, "same_values", {}) for _, right in pairs]
    sheet = Sheet("f", [], [Group("g", 1, cases, False)], {})
    verdict = mark(sheet, [[Outcome(snapshot(value)) for value, _ in pairs]], Facts())
    assert verdict.score == (not any(difference(*pair) for pair in pairs))


def test_only_the_detail_quotes_a_label():
    problem = difference({"guess": 1}, {"hidden": 1})
    assert "hidden" in problem.detail and "hidden" not in problem.what + problem.hint
    assert "guess" not in problem.what + problem.hint


def test_any_order_frees_only_the_order():
    assert not any(difference(v[::-1], v, "any_order") for v in (TABLE, [3, 1, 2], ["a", "b"]))
    assert difference(["a", "c"], ["a", "b"], "any_order")


@pytest.mark.parametrize(
    "forged",
    [b'{"Frame":[1,2,3]}', b'{"Frame":[[],[],[]]}', b'{"Drawing":[[1]]}', b'{"Trace":["x",[1]]}'],
)
def test_a_forged_table_or_figure_is_not_read(forged):
    with pytest.raises(ValueError):
        loads(forged)


X = np.linspace(-3, 3, 200)
FEW = np.random.default_rng(0).uniform(-3, 3, 60)


def curve():
    plt.plot(X, np.tanh(X))


def fit():
    plt.scatter(FEW, FEW**2)
    plt.plot(X, 2 * X + 1)


def bars():
    plt.bar(["a", "b"], [3, -1], yerr=[1, 2])


@pytest.mark.parametrize(
    ("right", "drawn", "mistake"),
    [
        (curve, lambda: plt.plot(x := np.linspace(-4, 4, 30), np.tanh(x), "--"), "passes"),
        (curve, lambda: plt.plot(x := np.sort(FEW), np.tanh(x), "o-"), "passes"),
        (curve, lambda: (curve(), plt.axvline(0), plt.plot(0, 0, "*"), plt.grid()), "passes"),
        (curve, lambda: plt.scatter(x := np.linspace(-3, 3, 99), np.tanh(x)), "passes"),
        (curve, lambda: plt.plot(FEW, np.tanh(FEW)), "unsorted-line"),
        (curve, lambda: plt.plot([-3, 3], np.tanh([-3, 3])), None),
        (curve, lambda: plt.plot(X, np.tanh(1.1 * X)), None),
        (curve, lambda: plt.plot(X[:99], np.tanh(X[:99])), None),
        (curve, lambda: (curve(), plt.plot(X, np.sin(X))), "extra-data"),
        (curve, lambda: (curve(), plt.figure(), curve()), "wrong-number-of-panels"),
        (fit, lambda: (plt.plot(FEW, FEW**2, "."), plt.axline((0, 1), slope=2)), "passes"),
        (fit, lambda: (plt.plot(FEW, FEW**2, "."), plt.plot(FEW, 2 * FEW + 1)), "passes"),
        (fit, lambda: (plt.plot(FEW, FEW**2, "."), plt.plot(X, 2 * X + 1.2)), None),
        (fit, lambda: (plt.plot(FEW, FEW**2), plt.plot(X, 2 * X + 1)), "line-for-points"),
        (fit, lambda: (plt.plot(FEW[1:], FEW[1:] ** 2, "."), plt.plot(X, 2 * X + 1)), None),
        (bars, lambda: pd.Series({"a": 3, "b": -1}).plot.barh(xerr=[1, 2]), "passes"),
        (bars, lambda: plt.errorbar([0, 1], [3, -1], [1, 2], fmt="o", capsize=3), "passes"),
        (bars, lambda: plt.bar(["a", "b"], [3, -1], yerr=[2, 4]), None),
        (lambda: plt.hist(FEW, 5), lambda: plt.stairs(*np.histogram(FEW, 5)), "passes"),
        (lambda: plt.hist(FEW, 5), lambda: plt.hist(FEW, 6), None),
        (lambda: plt.imshow([[1, 2]]), lambda: plt.colorbar(plt.pcolormesh([[1, 2]])), "passes"),
        (lambda: plt.imshow([[1, 2]]), lambda: plt.imshow([[1], [2]]), "swapped-axes"),
    ],
)
def test_how_figures_differ(right, drawn, mistake):
    wanted, got = (loads(dumps(FigureKind().adapted(draw)())) for draw in (right, drawn))
    with np.errstate(all="ignore"):
        problem = compare(got, wanted, Case((), wanted, 1e-6, 1e-10, "same_values", {}))
    assert (problem.mistake if problem else "passes") == mistake
    assert plt.get_fignums() == []
