"""Other answers to the lesson's exercises, the rule for folds, and the numbers in the prose."""

import numpy as np
import pytest
from course_tools import answer, exercises, prose, sheet, solved

import linlab
from linlab_kit import data
from linlab_kit.figures.cross_validation import simulated_noise
from linlab_kit.marking.verdict import mark_function
from linlab_kit.samples import sample_for

LESSON = "10_cross_validation"

HONEST = """
def honest_costs(X, t, keep, lam, folds):
    costs = []
    for k, fold in enumerate(folds):
        rest = {rest}
        kept = {kept}
        costs.append(cost(X[fold][:, kept], t[fold], *fit_ridge({fitted}, lam)))
    return costs
"""


def honest(
    rest="np.setdiff1d(np.arange(len(t)), fold)",
    kept="most_correlated(X[rest], t[rest], keep)",
    fitted="X[rest][:, kept], t[rest]",
):
    return HONEST.format(rest=rest, kept=kept, fitted=fitted)


RIGHT = {
    "honest_costs": [
        honest(),
        honest(rest="np.concatenate(folds[:k] + folds[k + 1 :])"),
        honest(kept="np.argsort([np.corrcoef(x, t[rest])[0, 1] ** 2 for x in X[rest].T])[-keep:]"),
    ],
    "kfold_indices": [
        "lambda n, k, rng: [p[i::k] for p in [rng.permutation(n).tolist()] for i in range(k)]",
        """
        def kfold_indices(n, k, rng):
            labels = rng.permutation(np.arange(n) % k)
            return sorted((np.flatnonzero(labels == i) for i in range(k)), key=min)
        """,
        """
        def kfold_indices(n, k, rng):
            rows = np.argsort(rng.random(n)).astype(np.uint32)
            if n % k == 0:
                return rows.reshape(k, -1)
            return tuple(rows[i * n // k : (i + 1) * n // k] for i in range(k))
        """,
    ],
    "ridge_cv_costs": [
        """
        def ridge_cv_costs(X, t, lams, folds):
            table = []
            for fold in folds:
                rest = [i for i in range(len(t)) if i not in fold]
                fits = [fit_ridge(X[rest], t[rest], lam) for lam in lams]
                table.append([
                    sum((X[i] @ w + b - t[i]) ** 2 for i in fold) / 2 / len(fold) for w, b in fits
                ])
            return table
        """,
        """
        def ridge_cv_costs(X, t, lams, folds):
            table, A = np.empty((len(folds), len(lams))), np.c_[np.ones(len(t)), X]
            for k, j in np.ndindex(table.shape):
                rest = np.concatenate(folds[:k] + folds[k + 1 :])
                heights = np.diag([0] + [lams[j] * len(rest)] * X.shape[1])
                both = np.linalg.inv(A[rest].T @ A[rest] + heights) @ A[rest].T @ t[rest]
                table[k, j] = np.mean((A @ both - t)[folds[k]] ** 2) / 2
            return table
        """,
        """lambda X, t, lams, folds: np.transpose([
            [cost(X[f], t[f], *fit_ridge(np.delete(X, f, 0), np.delete(t, f), lam)) for f in folds]
            for lam in lams])""",
    ],
    "ridge_loo_costs": [
        "lambda X, t, lams: ridge_cv_costs(X, t, lams, np.arange(len(t))[:, None])",
        """
        def ridge_loo_costs(X, t, lams):
            N, Z, columns = len(t), X - X.mean(0), []
            for lam in lams:
                H = 1 / N + Z @ np.linalg.solve(Z.T @ Z + lam * (N - 1) * np.eye(len(Z.T)), Z.T)
                columns.append(((t - H @ t) / (1 - H.diagonal())) ** 2 / 2)
            return np.column_stack(columns)
        """,
        """lambda X, t, lams: [
            [cost(X[i], t[i], *fit_ridge(np.delete(X, i, 0), np.delete(t, i), lam)) for lam in lams]
            for i in range(len(t))]""",
    ],
    "select_average": [
        "lambda costs: min(range(len(costs[0])), key=lambda j: sum(row[j] for row in costs))",
        "lambda costs: np.argsort(np.ones(len(costs)) @ costs, kind='stable')[0]",
        "lambda costs: (m := [sum(c / len(c)) for c in costs.T]).index(min(m))",
        "lambda costs: np.flatnonzero(np.isclose(costs.mean(0), costs.mean(0).min()))[0]",
    ],
    "select_minmax": [
        "lambda costs: min((max(column), j) for j, column in enumerate(zip(*costs)))[1]",
        "lambda costs: int(np.sort(costs, axis=0)[-1].argmin())",
        "lambda costs: np.argmax(np.min(-costs, axis=0))",
        "lambda costs: np.argmax(np.isclose(costs.max(0), costs.max(0).min()))",
    ],
}

WRONG = {
    "honest_costs": [
        "honest_costs = colleagues_costs",
        honest(fitted="X[:, kept], t"),
        honest(rest="np.delete(np.arange(len(t)), k)"),
        honest(kept="most_correlated(X[rest], t[rest], 20)"),
        honest(kept="np.argsort(-np.corrcoef(t[rest], X[rest].T)[0, 1:])[:keep]"),
    ],
    "kfold_indices": [
        "lambda n, k, rng: np.split(rng.permutation(n), k)",
        "lambda n, k, rng: np.split(rng.permutation(n), -(-n // k) * np.arange(1, k))",
        "lambda n, k, rng: np.array_split(np.roll(np.arange(n), rng.integers(n)), k)",
        "lambda n, k, rng: [rng.permutation(np.arange(i, n, k)) for i in range(k)]",
        "lambda n, k, rng: np.array_split(rng.permutation(n), min(k, 10))",
    ],
    "ridge_cv_costs": [
        """lambda X, t, lams, folds: [
            [cost(X[f], t[f], *fit_ridge(np.delete(X, f, 0), np.delete(t, f), lam)) for lam in ls]
            for ls in [sorted(lams)] for f in folds]""",
        """lambda X, t, lams, folds: np.squeeze([
            [cost(X[f], t[f], *fit_ridge(np.delete(X, f, 0), np.delete(t, f), lam)) for lam in lams]
            for f in folds])""",
        """lambda X, t, lams, folds: [
            [cost(X[f], t[f], *fit_ridge(np.delete(X, f, 0), np.delete(t, f), lam)) for lam in lams]
            for f in np.array(folds)]""",
        """lambda X, t, lams, folds: [
            [cost(X[f], t[f], *fit_ridge(np.delete(X, f, 0), np.delete(t, f), lam)) for lam in lams]
            for f in sorted(folds, key=max)]""",
    ],
    "ridge_loo_costs": [
        """lambda X, t, lams: ridge_cv_costs(
            X, t, lams, kfold_indices(len(t), len(t), np.random.default_rng(0)))""",
        "lambda X, t, lams: ridge_cv_costs(X, t, lams, [np.flatnonzero(t == u) for u in t])",
        "lambda X, t, lams: ridge_cv_costs(X, t, lams, np.arange(max(X.shape))[:, None])",
    ],
    "select_average": [
        "lambda costs: np.argmin(costs.sum(0) // len(costs))",
        "lambda costs: np.argmin(costs.mean(0).round(3))",
        "lambda costs: np.argmin(np.minimum(costs.mean(0), 1e9))",
        "lambda costs: np.argmin((costs**2).mean(0))",
        "lambda costs: np.lexsort([costs.max(0), costs.mean(0)])[0]",
    ],
    "select_minmax": [
        "lambda costs: np.lexsort([costs.mean(0), costs.max(0)])[0]",
        "lambda costs: np.argmin(costs[costs.sum(1).argmax()])",
        "lambda costs: np.argwhere(costs == costs.max(0).min())[0, 1]",
        "def select_minmax(costs):\n costs.sort(axis=0)\n return costs[-1].argmin()",
    ],
}

# Changed lines that pass, and why each is still right.
EQUIVALENT = {
    "honest_costs": {
        "return costs": "A list is a right answer.",
        "costs.append(table[k][-1])": "The table has one column.",
        "table = ridge_cv_costs(X[:, kept], t, [lam], folds)": "A list of one λ serves as well.",
    },
    "ridge_cv_costs": {
        "rest = np.setdiff1d(np.arange(len(X)), fold)": "Both lengths are N.",
        "return costs": "A list of lists is a right answer.",
    },
    "ridge_loo_costs": {
        "return ridge_cv_costs(X, t, lams, [np.array([row]) for row in range(len(X))])": (
            "Both lengths are N."
        ),
        "return ridge_cv_costs(X, t, lams, [[row] for row in range(len(t))])": (
            "A list picks rows as an array does."
        ),
    },
    "select_average": {"return np.argmin(costs.sum(axis=0))": "Every column has K entries."},
}


@pytest.mark.parametrize(
    ("result", "mistake"),
    [
        ("np.array_split(np.random.permutation(n), k)", "rng-ignored"),
        ("np.array_split(np.random.default_rng(0).permutation(n), k)", "not-random"),
        ("[rng.permutation(f) for f in np.array_split(np.arange(n), k)]", "not-shuffled"),
        ("[rng.choice(n, n // k, replace=False) for _ in range(k)]", "rows-repeated"),
        ("[[] for _ in range(k)]", "rows-left-out"),
        ("(f for f in np.array_split(rng.permutation(n), k))", None),
        ("[set(f) for f in np.array_split(rng.permutation(n), k)]", None),
        ("[f[:, None] for f in np.array_split(rng.permutation(n), k)]", None),
        ("[f - k for f in np.array_split(rng.permutation(n), k)]", None),
        ("[[n, [k], rng.random(3)]]", None),
        ("[] * n * k * rng.integers(2)", None),
        ("np.array(n * k * rng.random())", None),
    ],
)
def test_the_rule_for_folds_names_only_what_it_is_sure_of(result, mistake):
    function = answer(LESSON, "kfold_indices", f"lambda n, k, rng: {result}")
    verdict = mark_function(sheet(LESSON, "kfold_indices", "visible"), function)
    assert (verdict.score, verdict.problem.mistake) == (0, mistake)


def test_the_numbers_in_the_prose():
    patients, text = data.diabetes(), prose(LESSON)
    scaled = linlab.standardize(patients.X[:40], patients.X)
    clinic, others = (scaled[:40], patients.t[:40]), (scaled[40:], patients.t[40:])
    lams = np.logspace(-3, 2, 16)
    costs = linlab.ridge_cv_costs(*clinic, lams, [np.arange(first, 40, 5) for first in range(5)])
    average, minmax = lams[linlab.select_average(costs)], lams[linlab.select_minmax(costs)]
    ridge, plain = (linlab.cost(*others, *linlab.fit_ridge(*clinic, lam)) for lam in (average, 0))
    made_up = np.array([[100, 10, 1, 20, 100], [2, 11, 19, 0, 1000]])
    strengths = [0.1, 1, 10, 50, 100]
    means, safest = made_up.mean(axis=0), linlab.select_minmax(made_up)
    tied = [strengths[j] for j in np.flatnonzero(means == means.min())]
    for phrase in (
        f"The other {len(others[1])} are",
        *(" | ".join(map(str, row)) for row in (strengths, *made_up)),
        f"= {strengths[safest]}$, whose worst cost is {made_up[:, safest].max()}.",
        "= {}$ with {}, at a mean of {:g},".format(*tied, means.min()),
        f"average chooses λ = {average:.2g} and the best worst case chooses λ = {minmax:.2g}.",
        f"test cost is {ridge:.0f}, against {plain:.0f} ",
        "{} simulated patients, with {:,} genes".format(*simulated_noise()[0].shape),
    ):
        assert phrase in text


def test_the_predictions_come_true():
    patients, own = data.diabetes(), solved(LESSON)
    X, t = linlab.standardize(patients.X[:40], patients.X[:40]), patients.t[:40]
    lams, by_score = np.logspace(-3, 2, 16), np.argsort(t, kind="stable")

    def folds(n, k, seed=0):
        return own["kfold_indices"](n, k, np.random.default_rng(seed))

    blocks, shuffled = (
        linlab.ridge_cv_costs(X[by_score], t[by_score], lams, each).mean(axis=0).min()
        for each in (np.split(np.arange(40), 5), folds(40, 5))
    )
    assert blocks > 1.15 * shuffled
    two, five, forty = (
        [linlab.ridge_cv_costs(X, t, lams[:1], folds(40, k, seed)).mean() for seed in range(6)]
        for k in (2, 5, 40)
    )
    assert np.mean(two) > np.mean(five) > np.mean(forty) and np.std(two) > np.std(five)
    winners = np.random.default_rng(0).gamma(20, 1 / 40, (1000, 15)).min(axis=1)
    assert 0.31 < winners.mean() < 0.5 * 2 / 3
    genes, noise = simulated_noise()
    for seed in range(10):  # a student's own folds may be any shuffle
        leaky, mended = (
            own[name](genes, noise, 20, 0.3, folds(50, 5, seed)).mean()
            for name in ("colleagues_costs", "honest_costs")
        )
        assert leaky < noise.var() / 4 and mended > noise.var() / 2


@pytest.mark.parametrize("student", ["example", "ab123", "cd456"])
def test_the_lessons_functions_answer_the_questions_on_ones_own_sample(student):
    own, questions = solved(LESSON), exercises(LESSON)
    X, t = clinic = sample_for(student, questions["my_optimism"].sample)
    misses = np.sqrt(2 * own["ridge_loo_costs"](X, t, [0, *np.logspace(-3, 2, 16)]).mean(axis=0))
    training = np.sqrt(2 * own["cost"](X, t, *own["fit_ridge"](X, t, 0)))
    assert questions["my_expected_miss"](clinic) == pytest.approx(misses[1:].min())
    assert questions["my_optimism"](clinic) == pytest.approx(misses[0] - training)
