"""Other answers to the lesson's exercises, the rule for a lasso fit, and the prose's numbers."""

import numpy as np
import pytest
from course_tools import answer, exercises, prose, sheet, solved

import linlab
from linlab_kit import data
from linlab_kit.figures.lasso import (
    PATH_LAMS,
    held_out_costs,
    one_standard_error,
    order_of_entry,
    simulated_genes,
)
from linlab_kit.marking.rules import RULES
from linlab_kit.marking.verdict import mark_function
from linlab_kit.samples import sample_for

LESSON = "09_lasso"


def descent(step="lasso_step(X, t, w, b, alpha, lam)", alpha="1 / L", steps=80, result="w, b"):
    return f"""
    def fit_lasso(X, t, lam):
        L = np.linalg.norm(np.c_[X, np.ones(len(t))], 2) ** 2 / len(t)
        w, b, alpha = np.zeros(X.shape[1]), 0, {alpha}
        for _ in range({steps}):
            w, b = {step}
        return {result}
    """


def refit(fit="fit_lasso(X, t_genes, 0)[0]", kept="w != 0", lam=0.7):
    return f"w, b = fit_lasso(X_genes, t_genes, {lam})\nX = X_genes[:, {kept}]\nrefitted = {fit}"


RIGHT = {
    "refitted": [
        refit(),
        refit("list(np.linalg.pinv(X - X.mean(0)) @ t_genes)", "np.flatnonzero(abs(w) > 1e-3)"),
        refit("np.linalg.lstsq(np.c_[X, np.ones(len(X))], t_genes)[0][:-1]"),
    ],
    "lq_penalty": [
        "lambda w, q: sum(abs(v) ** q for v in w.tolist())",
        "lambda w, q: np.linalg.norm(w, q) ** q",
        "lambda w, q: np.power(w * w, q / 2).sum()",
    ],
    "soft_threshold": [
        "lambda z, gamma: z - np.clip(z, -gamma, gamma)",
        "lambda z, gamma: np.where(z > gamma, z - gamma, np.where(z < -gamma, z + gamma, 0))",
        """
        def soft_threshold(z, gamma):
            if np.ndim(z):
                return [soft_threshold(v, gamma) for v in z]
            return max(z - gamma, 0) + min(z + gamma, 0)
        """,
    ],
    "lasso_max_lambda": [
        "lambda X, t: np.linalg.norm(t @ (X - X.mean(0)), np.inf) / len(X)",
        "lambda X, t: max(abs(np.cov(x, t, ddof=0)[0, 1]) for x in X.T)",
        "lambda X, t: abs(gradient_step(X, t, np.zeros(X.shape[1]), t.mean(), 1)[0]).max()",
    ],
    "lasso_step": [
        """
        def lasso_step(X, t, w, b, alpha, lam):
            r = [sum(row * w) + b - u for row, u in zip(X, t)]
            z = [v - alpha * sum(x * r) / len(t) for v, x in zip(w, X.T)]
            return [soft_threshold(v, alpha * lam) for v in z], b - alpha * sum(r) / len(t)
        """,
        """
        def lasso_step(X, t, w, b, alpha, lam):
            A, both = np.c_[np.ones(len(t)), X], np.r_[b, w]
            both = both - alpha * A.T @ (A @ both - t) / len(t)
            return both[1:] - both[1:].clip(-alpha * lam, alpha * lam), both[0]
        """,
        """
        def lasso_step(X, t, w, b, alpha, lam):
            z, b = gradient_step(X, t, w, b, alpha)
            return [alpha * soft_threshold(z / alpha, lam), float(b)]
        """,
    ],
    "fit_lasso": [
        descent(),
        descent(alpha="0.05", steps=300),
        """
        def fit_lasso(X, t, lam):
            w, b = [0.0] * X.shape[1], 0.0
            for _ in range(30):
                for j, x in enumerate(X.T):
                    pull = x @ (t - X @ w - b + x * w[j])
                    w[j] = soft_threshold(pull, lam * len(t)) / (x @ x)
                b = np.mean(t - X @ w)
            return w, b
        """,
        """
        def fit_lasso(X, t, lam):
            Z = X - X.mean(0)
            gram, w = Z.T @ Z / len(t), np.ones(X.shape[1])
            for _ in range(100):
                w = np.linalg.solve(gram + np.diag(lam / (abs(w) + 1e-12)), Z.T @ t / len(t))
            return w, np.mean(t - X @ w)
        """,
    ],
}

WRONG = {
    "refitted": [
        "refitted = [2.976, -2.012, 2.638, -2.871, 1.857]",
        refit(lam=0.3),
        refit(kept="abs(w) > 0.5"),
        refit("fit_lasso(X, t_genes, 0.7)[0]"),
        refit("w[w != 0] + 0.7 * np.sign(w[w != 0])"),
    ],
    "lq_penalty": [
        "lambda w, q: np.sum(np.abs(w) ** max(int(q), 1))",
        "lambda w, q: np.sum((np.abs(w) + 1e-12) ** q)",
        "lambda w, q: np.sum((np.abs(w) ** q).astype(w.dtype))",
        "lambda w, q: np.sum(np.abs(w, out=w) ** q)",
    ],
    "soft_threshold": [
        "lambda z, gamma: np.sign(z) * max(abs(z) - gamma, 0)",
        "lambda z, gamma: [np.sign(v) * max(abs(v) - gamma, 0) for v in z]",
        "lambda z, gamma: z / np.abs(z) * np.maximum(np.abs(z) - gamma, 0)",
        "lambda z, g: np.where(np.abs(z) < g, 0, np.where(z > g, z - g, z + g))",
    ],
    "lasso_max_lambda": [
        "lambda X, t: np.abs(X.T @ (t - np.median(t))).max() / len(t)",
        "lambda X, t: np.abs(X.T @ (t - t.mean()).astype(t.dtype)).max() / len(t)",
        "lambda X, t: np.abs(X.T @ (t - t.mean())).max() / max(X.shape)",
        "lambda X, t: np.abs(X.T @ (t - t.mean()))[1:].max(initial=0) / len(t)",
    ],
    "lasso_step": [
        """
        def lasso_step(X, t, w, b, alpha, lam):
            z, b = gradient_step(X, t, w, b, alpha)
            w[:] = soft_threshold(z, alpha * lam)
            return w, b
        """,
        """
        def lasso_step(X, t, w, b, alpha, lam):
            z, b = gradient_step(X, t, w, b, alpha)
            return np.maximum(z - alpha * lam, 0), b
        """,
        """
        def lasso_step(X, t, w, b, alpha, lam):
            z, b = gradient_step(X, t, w, b, alpha)
            return np.where(w == 0, 0, soft_threshold(z, alpha * lam)), b
        """,
    ],
    "fit_lasso": [
        descent(steps=5),
        descent(alpha="1"),
        descent(alpha="len(t) / np.linalg.norm(X, 2) ** 2"),
        descent(alpha="1 / max(1, np.mean(X * X, axis=0).max())"),
        descent(result="np.maximum(w, 0), b"),
        descent(result="w, b if w.any() else 0"),
        descent(result="w.astype(X.dtype), b"),
        descent("lasso_step(X, t, w, b, alpha, lam or 0.1)"),
        descent("lasso_step(X, t, w, b, alpha, 1.1 * lam)"),
        """
        def fit_lasso(X, t, lam):
            alpha = len(t) / np.linalg.norm(np.c_[X, np.ones(len(t))], 2) ** 2
            w, b = np.zeros(X.shape[1]), 0
            for _ in range(5000):
                before, (w, b) = w, lasso_step(X, t, w, b, alpha, lam)
                if np.allclose(w, before):
                    break
            return w, b
        """,
    ],
}

# Changed lines that pass, and why each is still right.
ANY_START = "The steps reach the same least objective from any start."
RUNS_ON = "It only stops later, or at the limit of steps."
EQUIVALENT = {
    "refitted": {
        "kept = np.abs(fit_lasso(X_genes, t_genes, 0.7)[0]) >= 0.001": "No weight is on the line.",
        "refitted = np.linalg.lstsq(design, t_genes)[0][1:]": "That is NumPy 2's default.",
    },
    "lasso_max_lambda": {"slopes = X.T @ (t.mean() - t) / len(X)": "Both lengths are N."},
    "fit_lasso": {
        "Phi = np.column_stack([np.ones(len(X)), X])": "Both lengths are N.",
        "alpha = 1 / np.linalg.eigvalsh(Phi.T @ Phi / len(X)).max()": "Both lengths are N.",
        "alpha = 1 / np.linalg.eigvalsh(Phi.T @ Phi).max()": "Shorter steps arrive too, but late.",
        "w, b = (np.zeros(X.shape[1]), 1.0)": ANY_START,
        "w, b = (np.zeros(X.shape[1]), -1.0)": ANY_START,
        "w, b = (np.ones(X.shape[1]), 0.0)": ANY_START,
        "for _ in range(5001):": "The limit is never reached.",
        "for _ in range(4999):": "The limit is never reached.",
        "if np.abs(np.append(w, b) - before).max() <= 1e-05:": "It stops just as near the end.",
        "if np.abs(np.append(w, b) - before).max() < -0.99999:": RUNS_ON,
        "if np.abs(np.append(w, b) + before).max() < 1e-05:": RUNS_ON,
        "if np.abs(np.append(w, b)).max() < 1e-05:": RUNS_ON,
    },
}


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        (
            descent("(soft_threshold(p, alpha * lam) for p in gradient_step(X, t, w, b, alpha))"),
            "penalised-bias",
        ),
        (descent("lasso_step(X, t, w, b, alpha, lam / len(t))"), "lambda-over-n"),
        (descent("lasso_step(X, t, w, b, alpha, 2 * lam)"), "lambda-doubled"),
        (descent("lasso_step(X, t, w, b, alpha, lam * len(t))"), "every-weight-zero"),
        (descent("lasso_step(X, t, w, b, alpha, lam / alpha)"), "lambda-too-large"),
        (descent("lasso_step(X, t, w, b, alpha, lam * alpha)"), "lambda-too-small"),
        (descent("lasso_step(X, t, w, 0, alpha, lam)", result="w, 0"), "no-bias"),
        (descent(alpha="3 / L"), "diverges"),
        (descent(result="b, w"), "swapped-order"),
        (descent(steps=0), "never-moves"),
        (descent(steps=1), "one-step"),
        *((descent(steps=steps), None) for steps in (3, 8)),
    ],
    ids=lambda value: "descent" if "def " in str(value) else value,
)
def test_a_descent_that_only_nears_a_wrong_target_is_named_rightly(source, mistake):
    function = answer(LESSON, "fit_lasso", source)
    for seed in ("visible", "seed 0", "seed 1"):
        assert mark_function(sheet(LESSON, "fit_lasso", seed), function).problem.mistake == mistake


def test_the_rule_passes_exactly_the_objectives_within_its_tolerance():
    def objective(X, t, lam, both):
        return linlab.cost(X, t, both[:-1], both[-1]) + lam * linlab.lq_penalty(both[:-1], 1)

    rng, verdicts = np.random.default_rng(0), set()
    for case in (c for group in sheet(LESSON, "fit_lasso", "visible").groups for c in group.cases):
        best = np.append(*linlab.fit_lasso(*case.args))
        for size in np.geomspace(1e-5, 0.1, 40):
            both = rng.normal(best, size)
            near = objective(*case.args, both) <= 1.0001 * objective(*case.args, best)
            assert (RULES[case.rule]((both[:-1], both[-1]), case) is None) == near
            verdicts.add(bool(near))
    assert verdicts == {True, False}


def test_the_numbers_in_the_prose():
    patients, text = data.diabetes(), prose(LESSON)
    X, t = linlab.standardize(patients.X, patients.X), patients.t
    fit = solved(LESSON)["fit_lasso"]
    order = order_of_entry(np.array([fit(X, t, lam)[0] for lam in PATH_LAMS]))
    sparse = linlab.fit_lasso(X, t, 7)
    by_hand = [linlab.lq_penalty(np.array([4, 0, -9]), q) for q in (2, 1, 0.5)]
    moved = linlab.soft_threshold(np.array([3, 0.4, -2.5]), 1)
    genes, _, truth = simulated_genes()
    for phrase in (
        "gives {:g} for $q = 2$, {:g} for $q = 1$, and {:g} for".format(*by_hand),
        "become ${:g}$, ${:g}$ and ${:g}$".format(*moved),
        f"is {linlab.lasso_max_lambda(X, t):.1f}. As",
        f"the order {', '.join(str(j + 1) for j in order)}.",
        "{} simulated patients and {} genes".format(*genes.shape),
    ):
        assert phrase in text
    assert [patients.names[j] for j in np.flatnonzero(sparse[0])] == ["bmi", "bp", "hdl", "ltg"]
    assert np.count_nonzero(truth) == 5


def test_some_price_finds_exactly_the_true_genes():
    X, t, truth = simulated_genes()
    assert np.array_equal(np.sign(linlab.fit_lasso(X, t, 0.7)[0]), np.sign(truth))


def test_the_clinics_answer_comes_from_unseen_patients():
    patients, text, fit = data.diabetes(), prose(LESSON), solved(LESSON)["fit_lasso"]
    X, t, lams = patients.X, patients.t, [0.3, 1, 2, 3, 5, 7, 10, 15, 20, 30]
    costs = np.array([held_out_costs(fit, X, t, lam) for lam in lams])
    chosen = lams[one_standard_error(costs)[1]]
    four, ten, none = (
        np.sqrt(2 * held_out_costs(linlab.fit_lasso, X, t, lam).mean()) for lam in (chosen, 0, 100)
    )
    for phrase in (
        rf"lowest at $\lambda = {lams[costs.mean(axis=1).argmin()]}$",
        rf"rule picks $\lambda = {chosen}$",
        f"is {four:.1f} points. Least squares with all ten has {ten:.1f},",
        f"mean score has {none:.1f}.",
        f"about {four / ten - 1:.0%} more",
    ):
        assert phrase in text


def test_the_facts_in_the_practice_questions():
    patients = data.diabetes()
    X, t = linlab.standardize(patients.X, patients.X), patients.t
    correlations = np.corrcoef(X.T, t)[-1, :-1]
    assert patients.names[abs(correlations).argmax()] == "bmi"
    assert patients.names[abs(linlab.fit_linear(X, t)[0]).argmax()] == "tc"
    assert (correlations[4:6] > 0).all()
    w, _ = linlab.lasso_step(X, t, np.zeros(10), 0, 0.2, 20)
    assert np.array_equal(w != 0, abs(correlations) * t.std() > 20)


def test_refitting_undoes_most_of_the_shrinking():
    X, t, truth = simulated_genes()
    shrunk, real = linlab.fit_lasso(X, t, 0.7)[0], truth != 0
    assert (abs(shrunk[real]) < abs(truth[real]) - 0.4).all()
    assert abs(linlab.fit_linear(X[:, real], t)[0] - truth[real]).max() < 0.2


def test_a_few_hundred_steps_give_the_marked_answers():
    questions, fit = exercises(LESSON), answer(LESSON, "fit_lasso", descent(steps=300))
    for student in range(25):
        mine = sample_for(student, questions["my_third_price"].sample)
        X, t = (mine.X - mine.X.mean(axis=0)) / mine.X.std(axis=0), mine.t
        price = questions["my_third_price"].reference(mine)
        counts = [np.sum(abs(fit(X, t, price + gap)[0]) > 0.001) for gap in (-0.03, 0.03)]
        assert counts[0] >= 3 > counts[1]
        gap = abs(fit(X[:80], t[:80], 15)[0] - fit(X[80:], t[80:], 15)[0]).max()
        assert abs(round(gap, 1) - questions["my_disagreement"].reference(mine)) < 0.2
