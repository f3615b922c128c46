"""Other answers to the lesson's exercises, and the numbers in its prose."""

import numpy as np
import pytest
from course_tools import exercises, prose, solved

import linlab
from linlab_kit import data
from linlab_kit.samples import sample_for


def curve(
    scale="P.std(0)",
    result="(Q - P.mean(0)) / s @ ridge_solution((P - P.mean(0)) / s, t, lam) + t.mean()",
):
    return f"""
    def ridge_curve(x_train, t, x, degree, lam):
        P, Q = (np.vander(v, degree + 1)[:, :-1] for v in (x_train, x))
        s = {scale}
        return {result}
    """


RIGHT = {
    "ridge_curve": [
        curve(),
        curve(result="np.c_[Q / s, np.ones(len(x))] @ np.append(*fit_ridge(P / s, t, lam))"),
        curve("np.sqrt((P * P).mean(0) - P.mean(0) ** 2) + 1e-12"),
    ],
    "l2_penalty": [
        "lambda w: sum(v * v for v in w) / 2",
        "lambda w: 0.5 * np.linalg.norm(w) ** 2",
        "lambda w: np.array(w @ w * 0.5)",
    ],
    "ridge_cost": [
        """lambda X, t, w, b, lam: (
            sum((sum(x * v for x, v in zip(row, w)) + b - u) ** 2 for row, u in zip(X, t)) / len(t)
            + lam * sum(v * v for v in w)) / 2""",
        "lambda X, t, w, b, lam: l2_penalty(t - X @ w - b) / len(X) + l2_penalty(lam**0.5 * w)",
        "lambda X, t, w, b, lam: np.sum(np.r_[(X @ w + b - t) ** 2 / len(t), lam * w * w]) / 2",
    ],
    "ridge_gradient": [
        """
        def ridge_gradient(X, t, w, b, lam):
            dw, db = [lam * v for v in w], 0
            for row, u in zip(X, t):
                r = (sum(row * w) + b - u) / len(t)
                dw, db = [d + r * x for d, x in zip(dw, row)], db + r
            return [dw, db]
        """,
        """
        def ridge_gradient(X, t, w, b, lam):
            A = np.c_[np.ones(len(t)), X]
            g = (A.T @ A @ np.r_[b, w] - A.T @ t) / len(t) + lam * np.r_[0, w]
            return g[1:], g[0]
        """,
        """lambda X, t, w, b, lam: (
            np.mean(X.T * (X @ w + b - t), axis=1) + w * lam, X.mean(0) @ w + b - t.mean())""",
    ],
    "ridge_solution": [
        "lambda X, t, lam: np.linalg.inv(X.T @ X + lam * len(t) * np.eye(len(X.T))) @ X.T @ t",
        """lambda X, t, lam: np.linalg.lstsq(
            np.r_[X, (lam * len(t)) ** 0.5 * np.eye(len(X.T))], np.r_[t, 0 * X[0]])[0].tolist()""",
        """
        def ridge_solution(X, t, lam):
            U, s, Vt = np.linalg.svd(X, full_matrices=False)
            return Vt.T @ (s / (s**2 + lam * len(t)) * (U.T @ t))
        """,
    ],
    "fit_ridge": [
        """
        def fit_ridge(X, t, lam):
            A = np.c_[np.ones(len(t)), X]
            heights = np.diag([0] + [lam * len(t)] * X.shape[1])
            b, *w = np.linalg.inv(A.T @ A + heights) @ A.T @ t
            return w, b
        """,
        """
        def fit_ridge(X, t, lam):
            w = ridge_solution(X - X.mean(0), t, lam)
            return w, float(np.mean(t - X @ w))
        """,
        """
        def fit_ridge(X, t, lam):
            N, D = X.shape
            A = np.block([[X, np.ones((N, 1))], [np.sqrt(lam * N) * np.eye(D, D + 1)]])
            both = np.linalg.pinv(A) @ np.r_[t, np.zeros(D)]
            return both[:-1], both[-1]
        """,
    ],
    "whiten": [
        """
        def whiten(X_train, X):
            mean = X_train.mean(0)
            _, s, Vt = np.linalg.svd((X_train - mean) / len(X_train) ** 0.5, full_matrices=False)
            scale = [1 / v if v * v > 1e-13 * s[0] ** 2 else 0 for v in s]
            return ((X - mean) @ Vt.T @ np.diag(scale) @ Vt).tolist()
        """,
        """
        def whiten(X_train, X):
            s, V = np.linalg.eigh(np.cov(X_train.T, bias=True))
            root = V * np.sqrt(np.clip(s, 0, None)) @ V.T
            return (X - X_train.mean(0)) @ np.linalg.pinv(root, 1e-13**0.5)
        """,
        """
        def whiten(X_train, X):
            mean = X_train.mean(0)
            U, s, _ = np.linalg.svd(X_train.T @ X_train / len(X_train) - np.outer(mean, mean))
            return (X - mean) @ (U * np.where(s < 1e-13 * s[0], 0, s**-0.5)) @ U.T
        """,
        """
        def whiten(X_train, X):
            s, V = np.linalg.eigh(np.linalg.pinv(np.cov(X_train.T, ddof=0), 1e-13, hermitian=True))
            return (X - X_train.mean(0)) @ (V * np.sqrt(np.maximum(s, 0))) @ V.T
        """,
        """
        def whiten(X_train, X):
            s, V = np.linalg.eigh(np.cov(X_train.T, ddof=0))
            s[s < 1e-13 * s[-1]] = np.inf
            return [V @ (V.T @ (x - X_train.mean(0)) / np.sqrt(s)) for x in X]
        """,
    ],
}

WHITEN_WITH = """
def whiten(X_train, X):
    s, V = np.linalg.eigh(np.cov(X_train.T, ddof=0))
    return (X - X_train.mean(0)) @ (V * ({})) @ V.T
"""

WRONG = {
    "ridge_curve": [
        "ridge_curve = faulty_ridge_curve",
        curve("P.std(0, ddof=1)"),
        curve("P.std()"),
        curve("Q.std(0)"),
        curve(result="(Q - Q.mean(0)) / s @ fit_ridge(P / s, t, lam)[0] + t.mean()"),
    ],
    "l2_penalty": [
        "lambda w: len(w) * np.var(w) / 2",
        "def l2_penalty(w):\n w **= 2\n return w.sum() / 2",
        "lambda w: (w @ w / 2).astype(w.dtype)",
    ],
    "ridge_cost": [
        "lambda X, t, w, b, lam: np.var(X @ w - t) / 2 + lam * l2_penalty(w)",
        "lambda X, t, w, b, lam: np.mean((X @ w + b - t) ** 2) / 2 + (lam or 1) * l2_penalty(w)",
        "lambda X, t, w, b, lam: l2_penalty(X @ w + b - t) / max(X.shape) + lam * l2_penalty(w)",
    ],
    "ridge_gradient": [
        """
        def ridge_gradient(X, t, w, b, lam):
            r, dw = X @ w + b - t, np.zeros_like(w)
            dw[:] = r @ X / len(t) + lam * w
            return dw, r.mean()
        """,
        "lambda X, t, w, b, lam: ((X @ w - t) @ X / len(t) + lam * w, np.mean(X @ w + b - t))",
    ],
    "ridge_solution": [
        "lambda X, t, lam: np.linalg.solve(X.T @ X + lam * len(t) * np.eye(len(t)), t @ X)",
        "lambda X, t, lam: np.linalg.solve(X.T @ X + lam * max(X.shape) * np.eye(len(X.T)), t @ X)",
        """
        def ridge_solution(X, t, lam):
            A = X.T @ X
            A += lam * len(t) * np.eye(len(A))
            return np.linalg.solve(A, t @ X)
        """,
        """lambda X, t, lam: np.linalg.solve(
            X.T @ X + lam * len(t) * np.diag(np.any(X != 1, axis=0)), t @ X)""",
    ],
    "fit_ridge": [
        "lambda X, t, lam: (ridge_solution(X, t - t.mean(), lam), t.mean())",
        """
        def fit_ridge(X, t, lam):
            mean = X.mean(0)
            X -= mean
            w = ridge_solution(X, t, lam)
            return w, t.mean() - mean @ w
        """,
    ],
    "whiten": [
        WHITEN_WITH.format(scale)
        for scale in (
            "np.where(s > 0, s**-0.5, 0)",
            "(s + 1e-13) ** -0.5",
            "np.maximum(s, 1e-13 * s.max()) ** -0.5",
            "np.where(s > 1e-10 * s.max(), s**-0.5, 0)",
            "np.where(s > 1e-15 * s.max(), s**-0.5, 0)",
            "np.where(s > 1e-13 * s[0], s**-0.5, 0)",
            "np.where(s > 1e-13 * s.max(), s**-0.5, 1)",
            "np.where(s**0.5 > 1e-13 * s.max() ** 0.5, s**-0.5, 0)",
            "s**-0.5 * (s > 1e-13 * s.max())",
            "np.where((s == s[0]) & (s < 1e-13 * s.max()), 0, s**-0.5)",
        )
    ],
}

# Changed lines that pass, and why each is still right.
ANY_CENTRE = "The free bias takes up any shift that both tables share."
EQUIVALENT = {
    "ridge_curve": {
        "mean, deviation = (Phi_train.sum(axis=0), Phi_train.std(axis=0))": ANY_CENTRE,
        "mean, deviation = (Phi_train.mean(), Phi_train.std(axis=0))": ANY_CENTRE,
    },
    "ridge_gradient": {
        "return (X.T @ residuals / len(X) + lam * w, np.mean(residuals))": "Both lengths are N.",
    },
    "fit_ridge": {
        "w = ridge_solution(X - x_mean, t + t_mean, lam)": "Centred columns ignore a shift of t.",
        "w = ridge_solution(X - x_mean, t, lam)": "Centred columns ignore a shift of t.",
    },
    "whiten": {
        "kept = variances > 1e-13 * variances.max()": "Rounding decides an exact tie anyway.",
    },
}


def test_the_numbers_in_the_prose():
    patients, text = data.diabetes(), prose("08_ridge")
    scaled = linlab.standardize(patients.X[:20], patients.X)
    X, t, others = scaled[:20], patients.t[:20], (scaled[20:], patients.t[20:])
    calm, wild = np.array([[0.1, 0.2, 0.75, -1, -2, 2], [-7.2, 10.4, 24.5, -37.9, -3.6, 12]])
    low, *_, high = np.linalg.eigvalsh(X.T @ X / 20)
    costs = {lam: linlab.cost(*others, *linlab.fit_ridge(X, t, lam)) for lam in (0, 0.3, 1, 3)}
    w = np.array([3, -4])
    by_hand = linlab.ridge_cost(np.zeros((2, 2)), np.array([-1, 3]), w, 0, 0.1)
    for phrase in (
        f"is {calm @ calm:.2f} for the calm curve and {wild @ wild:.2f}",
        f"gives ${linlab.l2_penalty(w)}$",
        f"= {by_hand:g}$",
        f"the other {len(others[1])} ",
        f"correlation is {np.corrcoef(X[:, 4], X[:, 5])[0, 1]:.2f}",
        f"from {high / low:.0f} to {(high + 0.1) / (low + 0.1):.0f}.",
        f"validation cost of {costs[0]:.0f},",
        f"score has {linlab.cost(*others, np.zeros(10), t.mean()):.0f}.",
        f"= 1$ has {costs[1]:.0f}.",
    ):
        assert phrase in text
    assert min(costs, key=costs.get) == 1
    assert np.isreal(np.roots(calm - wild)).sum() == 5


def test_ridge_splits_a_weight_evenly_between_copies():
    patients = data.diabetes()
    w, _ = linlab.fit_ridge(patients.columns("ldl", "ldl"), patients.t, 1)
    assert w[0] == pytest.approx(w[1])


def test_the_numbers_in_the_practice_questions():
    patients, text = data.diabetes(), prose("08_ridge")
    X, t = linlab.standardize(patients.X[:20], patients.X[:20]), patients.t[:20]
    low, *_, high = np.linalg.eigvalsh(X.T @ X / 20)
    assert f"from about {low:.4f} to about {high:.1f}," in text
    assert [round(s / (s + 0.1), 2) for s in (high, low)] == [0.98, 0.01]
    design = linlab.add_bias_column(X[:, [8]])
    rise = linlab.ridge_solution(design, t + 500, 0.5) - linlab.ridge_solution(design, t, 0.5)
    assert rise.round().tolist() == [333, 0]


def test_the_worked_examples_of_whitening():
    X, V = np.array([[13, 23], [7, 17], [11, 19], [9, 21]]), np.array([[1, 1], [-1, 1]]) / 2**0.5
    centred, text = X - X.mean(axis=0), prose("08_ridge").replace("−", "-")
    assert np.allclose(np.cov(X.T, ddof=0), [[5, 4], [4, 5]])
    assert np.allclose(V * [1, 9] @ V.T, [[5, 4], [4, 5]])
    for row in zip(X, centred, centred @ V, centred @ V / [1, 3], linlab.whiten(X, X), strict=True):
        assert " | ".join("({:g}, {:g})".format(*pair.round(2) + 0) for pair in row) in text
    for train, new in ((X.tolist(), [[13, 20]]), ([[0, 0], [2, 2]], [[3, 1]])):
        result = linlab.whiten(np.array(train), np.array(new))[0]
        assert f"`{train}`" in text
        assert "`{}` | `[[{:.3g}, {:.3g}]]`".format(new, *result) in text


def test_whitening_erases_a_column_in_tiny_units_unless_it_is_standardised():
    ldl = data.diabetes().column("ldl")
    X = np.column_stack([ldl, np.random.default_rng(0).normal(1e-10, 2e-11, len(ldl))])
    Z, whiten = linlab.standardize(X, X), solved("08_ridge")["whiten"]
    assert f"with an SD of {ldl.std():.0f}." in prose("08_ridge")
    assert whiten(X, X).std(axis=0) == pytest.approx([1, 0], abs=1e-6)
    assert whiten(Z, Z).std(axis=0) == pytest.approx([1, 1])


def test_a_students_own_route_gives_the_marked_answers():
    questions, own = exercises("08_ridge"), solved("08_ridge")
    for student in range(100):
        mine = sample_for(student, questions["my_rescue"].sample)
        Z, t = (mine.X - mine.X[:20].mean(axis=0)) / mine.X[:20].std(axis=0), mine.t
        models = [own["fit_ridge"](Z[:20], t[:20], lam) for lam in (0, 0.01, 0.1, 1, 10)]
        plain, *ridge = (round(own["ridge_cost"](Z[20:], t[20:], *m, 0)) for m in models)
        assert abs(plain - min(ridge) - questions["my_rescue"].reference(mine)) <= 1

        lam = questions["my_steadying_lam"].reference(mine)
        assert lam > 0
        assert np.linalg.cond(Z[:20].T @ Z[:20] / 20 + lam * np.eye(10)) == pytest.approx(30)
