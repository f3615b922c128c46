"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
import pytest
from course_tools import exercises, prose, solved

import linlab
from linlab_kit import data
from linlab_kit.figures.learning_rates import LEAST_COST
from linlab_kit.samples import sample_for

SEARCH = """
def best_learning_rate(X, t, V, u, alphas, steps):
    runs = [gradient_descent(X, t, alpha, {steps}) for alpha in alphas]
    J = np.array([{score} for w, b, costs in runs])
    return {winner}
"""
DESCENT = """
def sgd(X, t, alpha, size, orders):
    w, b = {start}, 0
    for order in orders:
        for rows in {batches}:
            w, b = gradient_step(X[rows], t[rows], w, b, alpha)
    return w, b
"""


def search(winner="alphas[np.nanargmin(J)]", score="cost(V, u, w, b)", steps="steps"):
    return SEARCH.format(winner=winner, score=score, steps=steps)


def descent(batches, start="np.zeros(X.shape[1])"):
    return DESCENT.format(batches=batches, start=start)


def scaled_unless(constant):
    return f"lambda A, X: (X - A.mean(0)) / np.where({constant}, 1, A.std(0))"


RIGHT = {
    "condition_number": [
        "condition_number = np.linalg.cond(np.corrcoef(measurements.T))",
        "condition_number = np.linalg.cond(standardize(measurements, measurements)) ** 2",
        """
        Z = (measurements - measurements.mean(0)) / measurements.std(0)
        Z = np.c_[np.ones(len(Z)), Z]
        s = sorted(np.linalg.eigvals(Z.T @ Z / 442).real)
        condition_number = s[-1] / s[0]
        """,
    ],
    "max_learning_rate": [
        "lambda X: 2 * len(X) / np.linalg.norm(X, 2) ** 2",
        "lambda X: 2 / max(np.linalg.eigvals(X.T @ X / X.shape[0]))",
        "lambda X: 2 * len(X) / np.linalg.eigh(X @ X.T)[0][-1]",
        """
        def max_learning_rate(X):
            v = np.arange(1.0, X.shape[1] + 1)
            for _ in range(100):
                v = X.T @ (X @ v) / np.linalg.norm(v)
            return 2 * len(X) / np.linalg.norm(v)
        """,
    ],
    "standardize": [
        """
        def standardize(X_train, X):
            mean, deviation = X_train.mean(0), X_train.std(0)
            return (X - mean) / np.where(deviation <= 1e-14 * abs(mean), 1, deviation)
        """,
        scaled_unless("(A == A[0]).all(0)"),
        scaled_unless("A.std(0) <= 1e-12 * abs(A.mean(0))"),
        scaled_unless("A.std(0) < 1e-10"),
        """
        def standardize(A, X):
            spread = np.sqrt((A**2).mean(0) - A.mean(0) ** 2)
            spread[np.ptp(A, axis=0) == 0] = 1
            return (X - A.mean(0)) / spread
        """,
        """
        def standardize(A, X):
            from statistics import fmean, pstdev
            columns = [(fmean(c), pstdev(c) if len(set(c)) > 1 else 1) for c in A.T.tolist()]
            return [[(x - m) / s for x, (m, s) in zip(row, columns)] for row in X.tolist()]
        """,
    ],
    "best_learning_rate": [
        search(score="np.linalg.norm(V @ w + b - u)"),
        search("float(alphas[np.argsort(J, kind='stable')[0]])"),
        search("alphas[np.argmin(J)]", "cost(V, u, w, b) if np.isfinite(costs).all() else np.inf"),
        """
        def best_learning_rate(X, t, V, u, alphas, steps):
            def misses(rows, targets, w):
                return [sum(a * c for a, c in zip(x, w)) - y for x, y in zip(rows, targets)]
            X, V = ([[1, *row] for row in A.tolist()] for A in (X, V))
            best, least = None, float("inf")
            for alpha in alphas.tolist():
                w = [0] * len(X[0])
                for _ in range(steps):
                    r = misses(X, t.tolist(), w)
                    slopes = [sum(a * e for a, e in zip(c, r)) / len(X) for c in zip(*X)]
                    w = [v - alpha * slope for v, slope in zip(w, slopes)]
                score = sum(e * e for e in misses(V, u.tolist(), w))
                if score < least:
                    best, least = alpha, score
            return best
        """,
    ],
    "sgd": [
        descent("np.split(order, range(size, len(t), size))"),
        """
        def sgd(X, t, alpha, size, orders):
            A, v = np.c_[np.ones(len(t)), X], np.zeros(X.shape[1] + 1)
            for order in orders:
                for k in range(-(-len(t) // size)):
                    B, u = A[order][k * size :][:size], t[order][k * size :][:size]
                    v -= alpha * (B.T @ B @ v - B.T @ u) / len(u)
            return v[1:], v[0]
        """,
        """
        def sgd(X, t, alpha, size, orders):
            w, b = [0] * len(X[0]), 0
            for left in orders.tolist():
                while left:
                    rows, left = left[:size], left[size:]
                    r = {i: sum(x * v for x, v in zip(X[i], w)) + b - t[i] for i in rows}
                    rate = alpha / len(rows)
                    w = [v - rate * sum(r[i] * X[i][j] for i in r) for j, v in enumerate(w)]
                    b -= rate * sum(r.values())
            return [w, b]
        """,
    ],
}

WRONG = {
    "condition_number": [
        "condition_number = 470.078",
        "condition_number = np.linalg.cond(measurements / measurements.std(0)) ** 2",
        "condition_number = np.ptp(np.linalg.eigvalsh(np.corrcoef(measurements.T)))",
    ],
    "max_learning_rate": [
        "lambda X: 2 / np.linalg.eigvalsh(X.T @ X / max(X.shape))[-1]",
        "lambda X: 2 / np.linalg.eigvalsh(X.T @ X // len(X))[-1]",
        "lambda X: 2 / np.linalg.eigvals(X.T @ X / len(X))[-1].real",
        "lambda X: 2 / np.linalg.norm(X.T @ X / len(X))",
        "lambda X: round(2 * len(X) / np.linalg.norm(X, 2) ** 2, 8)",
    ],
    "standardize": [
        scaled_unless("np.isclose(A.std(0), 0)"),
        scaled_unless("np.array([np.std(c) == 0 for c in A.T])"),
        scaled_unless("np.isclose(A, A[0], atol=0).all(0)"),
        scaled_unless("A[0] == A[-1]"),
        scaled_unless("np.ptp(X, axis=0) == 0"),
        scaled_unless("(np.ptp(A, axis=0) == 0).any()"),
        "lambda A, X: ((X - A.mean(0)) / np.where(np.ptp(A, 0), A.std(0), 1)).astype(X.dtype)",
        "lambda A, X: np.nan_to_num((X - A.mean(0)) / A.std(0))",
    ],
    "best_learning_rate": [
        search(steps="steps + 1"),
        search(steps="steps - 1"),
        search(steps="20"),
        search(score="np.abs(V @ w + b - u).mean()"),
        search("alphas[np.argmin(np.where(np.isinf(J), 1e300, J))]"),
        search("alphas[np.nanargmin(np.minimum(J, 1e9))]"),
        search("alphas[np.nanargmin(J.round(8))]"),
        search("alphas[J == np.nanmin(J)].max()"),
        search("alphas[np.argmin(np.where(np.cumprod(np.isfinite(J)), J, np.inf))]"),
        search(score="cost(V, u, w, b) if costs[-1] < costs[0] else np.nan"),
    ],
    "sgd": [
        descent("np.array_split(order, -(-len(t) // size))"),
        descent("order.reshape(-1, size)"),
        descent("np.resize(order, (-(-len(t) // size), size))"),
        descent("np.split(np.argsort(order), range(size, len(t), size))"),
        descent("np.split(order, range(size, len(t), size))", "np.zeros(min(X.shape))"),
        descent("[np.concatenate([order, order])[k : k + size] for k in range(0, len(t), size)]"),
    ],
}

# Changed lines that pass, and why each is still right.
EQUIVALENT = {
    "condition_number": dict.fromkeys(
        [
            "eigenvalues = np.linalg.eigvalsh(z_scores.T @ z_scores * len(z_scores))",
            "eigenvalues = np.linalg.eigvalsh(z_scores.T @ z_scores)",
        ],
        "A factor in every eigenvalue cancels in their ratio.",
    )
}


def test_the_numbers_in_the_prose():
    patients, text = data.diabetes(), prose("05_learning_rates")
    X, t = patients.X, patients.t
    Z = linlab.standardize(X, X)
    raw, scaled = (linlab.max_learning_rate(linlab.add_bias_column(A)) for A in (X, Z))
    costs = linlab.gradient_descent(X, t, 0.0001, 10)[2]
    assert 3.5 < 0.0001 / raw < 4
    for phrase in (
        f"each of {len(t)} people",
        f"about {np.median(costs[1:] / costs[:-1]):.0f} times larger",
        f"so the limit is {linlab.max_learning_rate(np.array([[1], [3]])):g}.",
        f"The limit is {raw:.6f},",
        f"from {raw:.6f} to {scaled:.3f}.",
        f"possible cost of {linlab.cost(X, t, *linlab.fit_linear(X, t)):.0f}.",
        f"cholesterol is about {patients.column('tc').mean():.0f},",
        f"rate of 0.4 bring the cost to {linlab.gradient_descent(Z, t, 0.4, 20)[2][-1]:.0f}.",
        f"at 0.000025 only reach {linlab.gradient_descent(X, t, 0.000025, 1000)[2][-1]:.0f}.",
        f"the last {len(t[300:])}.",
        f"take {2 * 10**7 // 100:,}.",
    ):
        assert phrase in text


def test_the_pilot_study_prefers_a_slower_rate_than_its_training_cost_does():
    patients = data.diabetes()
    X, t = linlab.standardize(patients.X[:40], patients.X), patients.t
    rates = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
    chosen = linlab.best_learning_rate(X[:40], t[:40], X[300:], t[300:], rates, 300)
    assert f"validation set picks {chosen}." in prose("05_learning_rates")
    flattered = linlab.best_learning_rate(X[:40], t[:40], X[:40], t[:40], rates, 300)
    assert f"training cost would choose {flattered}," in prose("05_learning_rates")


def test_the_figure_marks_the_least_possible_cost():
    patients = data.diabetes()
    best = linlab.fit_linear(patients.X, patients.t)
    assert round(linlab.cost(patients.X, patients.t, *best)) == LEAST_COST


def test_the_example_of_eigenvectors():
    H, text = np.array([[5, 4], [4, 5]]), prose("05_learning_rates")
    for e in ([1, 0], [1, 1], [1, -1]):
        assert f"| ${tuple(e)}$ | ${tuple((H @ e).tolist())}$ |" in text
    assert "eigenvalues {1:.0f} and {0:.0f}.".format(*np.linalg.eigvalsh(H)) in text
    assert "= ({:g}, {:g}).".format(*([2, 0] - 0.1 * H @ [2, 0])) in text


def test_standardising_leaves_the_collinear_weights_far_behind():
    patients, text = data.diabetes(), prose("05_learning_rates")
    Z, t, ldl = linlab.standardize(patients.X, patients.X), patients.t, patients.names.index("ldl")
    early, _, costs = linlab.gradient_descent(Z, t, 0.4, 20)
    best = linlab.fit_linear(Z, t)[0]
    assert f"is −{-early[ldl]:.1f}, and its best value is +{best[ldl]:.1f}." in text
    assert f"it is about {np.linalg.cond(Z.T @ Z):.0f}." in text
    assert costs[-1] < 1.01 * LEAST_COST
    assert abs(linlab.gradient_descent(Z, t, 0.4, 200)[0] - best).max() > 10
    assert round(patients.column("bp").std() / patients.column("bmi").std()) == 3


def test_single_rows_lead_after_one_epoch_and_mini_batches_after_ten():
    patients = data.diabetes()
    Z, t = linlab.standardize(patients.X, patients.X), patients.t
    orders = np.random.default_rng(0).random((10, len(t))).argsort(axis=1)
    for epochs, leader in ((1, 1), (10, 32)):
        models = {size: linlab.sgd(Z, t, 0.02, size, orders[:epochs]) for size in (442, 32, 1)}
        assert min(models, key=lambda size: linlab.cost(Z, t, *models[size])) == leader


@pytest.mark.parametrize("student", [f"student{n}" for n in range(8)])
def test_a_students_own_route_gives_the_marked_answers(student):
    questions, own = exercises("05_learning_rates"), solved("05_learning_rates")
    mine = sample_for(student, questions["my_steps"].sample)
    Z = linlab.add_bias_column(own["standardize"](mine.X, mine.X))
    factor = 1 - own["max_learning_rate"](Z) / 2 * np.linalg.eigvalsh(Z.T @ Z / 100)[0]
    steps = np.argmax(factor ** np.arange(10**5) <= 0.01)
    assert steps == pytest.approx(questions["my_steps"].reference(mine), rel=0.005)

    Z, rates = own["standardize"](mine.X[:40], mine.X), [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1]
    with np.errstate(all="ignore"):
        rate = own["best_learning_rate"](Z[:40], mine.t[:40], Z[40:], mine.t[40:], rates, 300)
    w, b, _ = own["gradient_descent"](Z[:40], mine.t[:40], rate, 300)
    cost = own["cost"](Z[40:], mine.t[40:], w, b)
    assert cost == pytest.approx(questions["my_best_cost"].reference(mine))
