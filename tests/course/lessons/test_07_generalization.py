"""Other answers to the lesson's exercises, the rule for splits, and the numbers in the prose."""

from math import comb

import numpy as np
import pytest
from course_tools import answer, exercises, prose, sheet, solved

import linlab
from linlab_kit import data
from linlab_kit.figures.generalization import (
    GRID,
    NOISE,
    nearest_neighbours,
    simulated_study,
    truth,
)
from linlab_kit.marking.verdict import mark_function
from linlab_kit.samples import sample_for

LESSON = "07_generalization"
SPLIT = """
def train_test_split(X, t, fraction, rng):
    N = len(t)
    n = {size}
    test = {test}
    train = {train}
    return {parts}
"""
DEGREES = """
def degree_costs(x, t, v, u, degrees):
    costs = []
    for d in {degrees}:
        f = {fit}
        costs.append([np.mean((f(x) - t) ** 2) / 2, np.mean((f(v) - u) ** 2) / 2])
    return {result}
"""
SIZES = """
def learning_curve(X, t, V, u, sizes):
    costs = []
    for n in {sizes}:
        A = np.c_[np.ones(n), X[{rows}]]
        b, *w = {solve}
        costs.append([cost(X[{rows}], t[{rows}], w, b), cost(V, u, w, b)])
    return {result}
"""


def split(
    test="rng.choice(N, n, replace=False)",
    train="np.setdiff1d(range(N), test)",
    size="round(N * fraction)",
    parts="X[train], t[train], X[test], t[test]",
):
    return SPLIT.format(test=test, train=train, size=size, parts=parts)


def by_degree(fit="np.poly1d(np.polyfit(x, t, d))", degrees="degrees", result="np.array(costs).T"):
    return DEGREES.format(fit=fit, degrees=degrees, result=result)


def by_size(
    solve="np.linalg.pinv(A) @ t[:n]", sizes="sizes", rows=":n", result="np.array(costs).T"
):
    return SIZES.format(solve=solve, sizes=sizes, rows=rows, result=result)


def chooser(
    choice="degrees[np.argmin(degree_costs(x, t, v, u, degrees)[1])]",
    score="degree_costs(x, t, z, s, [best])[1][0]",
):
    return (
        f"def choose_and_test(x, t, v, u, z, s, degrees):\n best = {choice}\n return best, {score}"
    )


RIGHT = {
    "choose_and_test": [
        chooser(),
        chooser("min(degrees.tolist(), key=lambda d: degree_costs(x, t, v, u, [d])[1][0])"),
        chooser(score="np.mean((np.polyval(np.polyfit(x, t, best), z) - s) ** 2) / 2"),
    ],
    "train_test_split": [
        split(),
        split("rng.permutation(N) < n", "~test", "int(np.rint(N * fraction))"),
        split("np.argsort(rng.random(N))[-n:]"),
        split(parts="[A[rows].tolist() for rows in (train, test) for A in (X, t)]"),
        """
        def train_test_split(X, t, fraction, rng):
            rows, n = np.c_[X, t], len(t) - round(len(t) * fraction)
            rng.shuffle(rows)
            return rows[:n, :-1], rows[:n, -1], rows[n:, :-1], rows[n:, -1]
        """,
    ],
    "degree_costs": [
        by_degree(),
        by_degree("np.polynomial.Polynomial.fit(x, t, d)", result="tuple(zip(*costs))"),
        by_degree("np.poly1d(np.linalg.inv((A := np.vander(x, d + 1)).T @ A) @ A.T @ t)"),
        by_degree("np.poly1d(np.append(*fit_linear(np.vander(x, d + 1)[:, :-1], t)))"),
        """lambda x_train, t_train, x_val, t_val, degrees: np.array([
            [cost(polynomial_basis(x, d), t, *fit_linear(polynomial_basis(x_train, d), t_train))
             for d in degrees] for x, t in [(x_train, t_train), (x_val, t_val)]])""",
    ],
    "bias_variance": [
        "lambda P, f: (np.mean(np.mean(P - f, axis=0) ** 2), P.var(axis=0).mean())",
        "lambda P, f: np.array([np.mean((P - f) ** 2) - P.var(0).mean(), P.var(0).mean()])",
        """
        def bias_variance(P, truth):
            bias = variance = 0
            for column, f in zip(P.T.tolist(), truth):
                mean = sum(column) / len(column)
                bias += (mean - f) ** 2
                variance += sum(y * y for y in column) / len(column) - mean**2
            return [bias / len(truth), variance / len(truth)]
        """,
    ],
    "learning_curve": [
        by_size(),
        by_size("np.linalg.inv(A.T @ A) @ A.T @ t[:n]", result="[list(c) for c in zip(*costs)]"),
        by_size("np.linalg.solve(np.linalg.qr(A)[1], np.linalg.qr(A)[0].T @ t[:n])"),
    ],
}

WRONG = {
    "choose_and_test": [
        "choose_and_test = faulty_choose_and_test",
        chooser("np.argmin(degree_costs(x, t, v, u, degrees)[1]) + degrees[0]"),
        chooser("np.argmin(degree_costs(x, t, v, u, range(max(degrees) + 1))[1]) + 1"),
        chooser("degrees[np.argmin(degree_costs(x, t, v, u, degrees)[0])]"),
        chooser(score="degree_costs(v, u, z, s, [best])[1][0]"),
        chooser(score="degree_costs(x, t, z, s, [best])[0][0]"),
    ],
    "train_test_split": [
        split(size="N - round(N * (1 - fraction))"),
        split(size="round(max(X.shape) * fraction)"),
        split(size="round(N * min(fraction, 1 - fraction))"),
        split("np.random.permutation(N)[:n]"),
        split("np.random.default_rng(0).permutation(N)[:n]"),
        split("rng.permutation(n)"),
        split("(np.arange(n) + rng.integers(N)) % N"),
        split(train="~np.isin(t, t[test])"),
        split(parts="X[train], t[train], X[test], t[test].astype(X.dtype)"),
        split(parts="X[train].squeeze(), t[train], X[test].squeeze(), t[test]"),
    ],
    "degree_costs": [
        by_degree(degrees="range(degrees[0], degrees[-1] + 1)"),
        by_degree("np.poly1d(np.polyfit(x, t, max(d, 1)))"),
        by_degree("np.poly1d(np.polyfit(np.sort(x), t, d))"),
        by_degree(result="np.array(costs, t.dtype).T"),
        by_degree(result="np.array(costs).T.squeeze()"),
    ],
    "bias_variance": [
        "lambda P, f: (np.mean((P.mean(0) - f) ** 2), P.var(int(len(P) == len(f))).mean())",
        "lambda P, f: (np.mean((P.mean(0).astype(P.dtype) - f) ** 2), P.var(0).mean())",
        "lambda P, f: (np.mean((np.median(P, 0) - f) ** 2), P.var(0).mean())",
    ],
    "learning_curve": [
        by_size("np.linalg.pinv(A) @ t[-n:]", rows="-n:"),
        by_size(sizes="np.unique(sizes)"),
        by_size(sizes="sizes[sizes < len(t)]"),
        by_size(result="np.array(costs, t.dtype).T"),
    ],
}

# Changed lines that pass, and why each is still right.
AS_LISTS = dict.fromkeys(
    ["return (np.array(training), validation)", "return (training, np.array(validation))"],
    "a list is as good as an array",
)
EQUIVALENT = {
    "train_test_split": dict.fromkeys(
        ["order = rng.permutation(len(X))", "n_test = round(len(X) * test_fraction)"],
        "X and t have the same length",
    ),
    "degree_costs": AS_LISTS,
    "learning_curve": AS_LISTS,
}


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        (split(size="int(np.ceil(N * fraction))"), "test-size-not-rounded"),
        (split(size="N - round(N * (1 - fraction))"), "halves-rounded-otherwise"),
        (split(parts="X[test], t[test], X[train], t[train]"), "sides-swapped"),
        (split(parts="X[train], t[n:], X[test], t[:n]"), "pairs-broken"),
        (split(train="range(N)"), "sides-overlap"),
        (split("rng.permutation(n)"), "not-shuffled"),
        (split("np.random.permutation(N)[:n]"), "rng-ignored"),
        (split("np.random.default_rng(0).permutation(N)[:n]"), "not-random"),
        (split(parts="X[train, 0], t[train], X[test, 0], t[test]"), None),
        (split(parts="X.sum(), t.sum(), 3, 4"), None),
        (split(parts="X[0], t[0], X[1], t[1]"), None),
        (split(parts="X[train] * np.nan, t[train], X[test], t[test]"), "rows-altered"),
        (split(size="0"), "test-size-not-rounded"),
    ],
)
def test_the_rule_names_a_wrong_split_however_it_was_drawn(source, mistake):
    function = answer(LESSON, "train_test_split", source)
    problem = mark_function(sheet(LESSON, "train_test_split", "visible"), function).problem
    assert problem.mistake == mistake
    assert problem.hint


def test_every_split_has_too_many_outcomes_for_two_seeds_to_agree():
    for group in sheet(LESSON, "train_test_split", "visible").groups:
        for case in group.cases:
            assert comb(len(case.args[1]), len(case.expected[3])) > 10**12


def test_the_numbers_in_the_prose():
    patients, text = data.diabetes(), prose(LESSON)
    X, t = patients.X, patients.t
    y = linlab.predict(X, *linlab.fit_linear(X[:11], t[:11]))
    training, validation = linlab.learning_curve(X[:300], t[:300], X[300:], t[300:], [11, 300])
    x_train, t_train, x_val, t_val = simulated_study()
    costs = linlab.degree_costs(x_train, t_train, x_val, t_val, range(10))
    bias, variance = linlab.bias_variance(np.array([[1], [5]]), np.array([2]))
    assert np.allclose(y[:11], t[:11])
    assert 0.9 * training[1] < validation[1] < training[1]
    for phrase in (
        f"11 of {len(t)} patients",
        f"typical miss is {linlab.rmse(y[11:], t[11:]):.0f} points",
        f"miss by only {linlab.rmse(0 * t[11:] + t[:11].mean(), t[11:]):.0f}.",
        f"12.5 to {round(12.5)}, and 13.5 to {round(13.5)}.",
        f"deviation of {NOISE}. There are {len(x_train)} samples to train on and {len(x_val)} ",
        f"Degree {np.argmin(costs[1])}, because",
        f"squared bias is {bias:g} and the variance is {variance:g}.",
        f"${NOISE}^2 = {NOISE**2:g}$",
        f"the other {len(t) - 300},",
        f"is over {validation[0] // 1000 * 1000:,.0f}.",
        f"validation cost of {validation[1]:.0f}.",
    ):
        assert phrase in text


def test_the_test_cost_is_higher_on_average_but_lower_in_a_third_of_splits():
    patients, gaps, split_by = data.diabetes(), [], solved(LESSON)["train_test_split"]
    for seed in range(300):
        X, t, *test = split_by(patients.X, patients.t, 0.25, np.random.default_rng(seed))
        model = linlab.fit_linear(X, t)
        gaps.append(linlab.cost(*test, *model) - linlab.cost(X, t, *model))
    assert 0 < np.mean(gaps) < np.std(gaps)
    assert np.mean(np.less(gaps, 0)) == pytest.approx(1 / 3, abs=0.05)
    assert np.ptp(gaps) > 600


def test_neighbours_run_from_degree_zero_to_a_perfect_fit():
    x, t, x_val, t_val = simulated_study()
    assert np.allclose(nearest_neighbours(x, t, x_val, 10), np.polyfit(x, t, 0))
    assert np.array_equal(nearest_neighbours(x, t, x, 1), t)
    misses = {k: linlab.rmse(nearest_neighbours(x, t, x_val, k), t_val) for k in (10, 3, 1)}
    assert min(misses, key=misses.get) == 3


def test_degree_nine_is_near_the_truth_with_a_hundred_samples():
    x, t, _, _ = simulated_study(100)
    assert linlab.rmse(np.polyval(np.polyfit(x, t, 9), GRID), truth(GRID)) < NOISE / 2


def test_the_better_model_depends_on_the_number_of_patients():
    patients = data.diabetes()
    t = patients.t
    one, ten = (
        linlab.learning_curve(X[:300], t[:300], X[300:], t[300:], [30, 300])[1]
        for X in (patients.columns("bmi"), patients.X)
    )
    assert (one < ten).tolist() == [True, False]


@pytest.mark.parametrize("student", [f"student{n}" for n in range(8)])
def test_a_students_own_route_gives_the_marked_answers(student):
    questions, own = exercises(LESSON), solved(LESSON)
    mine = sample_for(student, questions["my_variance"].sample)
    bmi, t, scores = mine.columns("bmi"), mine.t, []
    for X in (bmi, mine.X[:, [2, 3, 8]], mine.X):
        w, b = own["fit_linear"](X[:40], t[:40])
        scores.append((own["cost"](X[40:80], t[40:80], w, b), linlab.rmse(X[80:] @ w + b, t[80:])))
    assert min(scores)[1] == pytest.approx(questions["my_reported_rmse"].reference(mine))

    lines = [own["fit_linear"](bmi[k : k + 20], t[k : k + 20]) for k in range(0, 120, 20)]
    _, variance = own["bias_variance"](np.array([35 * w + b for w, b in lines]), np.zeros(1))
    assert variance == pytest.approx(questions["my_variance"].reference(mine))
