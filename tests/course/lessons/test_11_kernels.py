"""Other answers to the lesson's exercises, and the numbers in its prose."""

import math
from itertools import product

import numpy as np
import pytest
from course_tools import exercises, notebook, prose, solved

import linlab
from linlab_kit.samples import sample_for

PLOT = """
def plot_dual_weights(K, t, lam):
    a = kernel_ridge(K, t, lam)
    {}
"""
LABELS = "plt.xlabel('residual'); plt.ylabel('a')"

RIGHT = {
    "plot_dual_weights": [
        PLOT.format(f"plt.plot(-lam * len(t) * a, a, 'x'); plt.axhline(0); {LABELS}; plt.show()"),
        PLOT.format("s = plt.subplots()[1]; s.plot(a @ K - t, a, 'o-'); s.set(xlabel=1, ylabel=2)"),
        PLOT.format(f"[plt.scatter(k @ a - u, b) for k, u, b in zip(K, t, a)]; {LABELS}"),
    ],
    "polynomial_kernel": [
        "lambda A, B, p: [[(1 + sum(x * z for x, z in zip(a, b))) ** p for b in B] for a in A]",
        "lambda A, B, p: np.power(np.einsum('id,jd->ij', A, B) + 1.0, p)",
        "lambda A, B, p: np.inner(np.insert(A, 0, 1, axis=1), np.insert(B, 0, 1, axis=1)) ** p",
        "lambda A, B, p: sum(np.inner(A, B) ** k * __import__('math').comb(p, k)"
        " for k in range(p + 1))",
    ],
    "gaussian_kernel": [
        """
        import math
        def gaussian_kernel(A, B, width):
            return [[math.exp(-((math.dist(a, b) / width) ** 2) / 2) for b in B] for a in A]
        """,
        "lambda A, B, s: np.exp((A @ B.T - (A**2).sum(1)[:, None] / 2 - (B**2).sum(1) / 2) / s**2)",
        "lambda A, B, s: np.exp(-0.5 * np.linalg.norm(A[:, None] - B, axis=-1) ** 2 * s**-2)",
        "lambda A, B, s: np.prod(np.e ** (-((A[:, None] - B) ** 2) / 2 / s / s), axis=2)",
    ],
    "kernel_ridge": [
        "lambda K, t, lam: np.linalg.inv(K + len(K) * lam * np.identity(len(K))).dot(t)",
        "lambda K, t, lam: list(np.linalg.pinv(K / t.size + lam * np.eye(t.size)) @ t / t.size)",
        "lambda K, t, lam: np.linalg.lstsq(K + np.diag([lam * len(t)] * len(t)), t)[0]",
        """
        def kernel_ridge(K, t, lam):
            values, vectors = np.linalg.eigh(K)
            return vectors @ (vectors.T @ t / (values + lam * len(t)))
        """,
    ],
    "kernel_predict": [
        """
        def kernel_predict(X_train, t, X, width, lam):
            a = kernel_ridge(gaussian_kernel(X_train, X_train, width), t, lam)
            return [float(a @ gaussian_kernel(X_train, x[None], width)[:, 0]) for x in X]
        """,
        """
        def kernel_predict(X_train, t, X, width, lam):
            n, both = len(t), np.vstack([X_train, X])
            K = gaussian_kernel(both, both, width)
            return K[n:, :n] @ np.linalg.inv(K[:n, :n] + n * lam * np.eye(n)) @ t
        """,
        """
        def kernel_predict(X_train, t, X, width, lam):
            def k(A, B):
                gaps = (A**2).sum(1)[:, None] + (B**2).sum(1) - 2 * A @ B.T
                return np.exp(-gaps / (2 * width**2))
            shifted = k(X_train, X_train) + lam * len(t) * np.eye(len(t))
            return t @ np.linalg.lstsq(shifted, k(X_train, X))[0]
        """,
    ],
}

WRONG = {
    "plot_dual_weights": [
        PLOT.format("plt.scatter(K @ a - t, a)"),
        PLOT.format(f"plt.scatter(a, K @ a - t); {LABELS}"),
        PLOT.format(f"plt.scatter(abs(K @ a - t), a); {LABELS}"),
        PLOT.format(f"plt.scatter(-a, a); {LABELS}"),
    ],
    "polynomial_kernel": [
        "lambda A, B, p: np.abs(1 + A @ B.T) ** p",
        "lambda A, B, p: np.squeeze((1 + A @ B.T) ** p)",
        "lambda A, B, p: (1 + B @ A.T) ** p",
        "lambda A, B, p: (1 + A @ (B if A.shape[1] == len(B) else B.T)) ** p",
        "lambda A, B, p: ((1 + A @ B.T) ** p).astype(B.dtype)",
    ],
    "gaussian_kernel": [
        "lambda A, B, s: np.exp(-((A - B[:, None]) ** 2).sum(2) / (2 * s**2))",
        "lambda A, B, s: np.exp(-((A[:, None, 0] - B[:, 0]) ** 2) / (2 * s**2))",
        "lambda A, B, s: np.exp(-((A[:, None] - B) ** 2).sum(2) / (2 * s**2 + 1e-6))",
        "lambda A, B, s: np.exp(-((A[:, None] - B) ** 2).squeeze().sum(-1) / (2 * s**2))",
        """
        def gaussian_kernel(A, B, width):
            gaps = ((A[:, None] - B) ** 2).sum(2)
            gaps /= -2 * width**2
            return np.exp(gaps)
        """,
    ],
    "kernel_ridge": [
        "lambda K, t, lam: np.linalg.solve(K + max(lam, 1e-3) * len(t) * np.eye(len(t)), t)",
        "lambda K, t, lam: np.linalg.solve(K + lam * len(t) * np.eye(len(t)), t).squeeze()",
        "lambda K, t, lam: np.linalg.solve(K + lam * len(t) * np.eye(len(t)), t).astype(t.dtype)",
        """
        def kernel_ridge(K, t, lam):
            K = np.asarray(K, float)
            K += lam * len(t) * np.eye(len(t))
            return np.linalg.solve(K, t)
        """,
        "lambda K, t, lam: np.linalg.solve(np.where(np.eye(len(t)), 1 + lam * len(t), K), t)",
    ],
    "kernel_predict": [
        "lambda A, t, X, s, lam: gaussian_kernel(X, A, s)"
        " @ kernel_ridge(gaussian_kernel(A, A, s), t - t.mean(), lam)",
        "lambda A, t, X, s, lam: gaussian_kernel(X, A, s)"
        " @ kernel_ridge(gaussian_kernel(X, A, s), t, lam)",
        "lambda A, t, X, s, lam: np.squeeze(gaussian_kernel(X, A, s)"
        " @ kernel_ridge(gaussian_kernel(A, A, s), t, lam))",
        "lambda A, t, X, s, lam: (gaussian_kernel(X, A, s)"
        " @ kernel_ridge(gaussian_kernel(A, A, s), t, lam)).astype(t.dtype)",
    ],
}

# Changed lines that pass, and why each is still right.
EQUIVALENT = {"kernel_ridge": {"N = len(K)": "K has a row for each target."}}


@pytest.fixture(scope="module")
def given():
    names = solved("11_kernels")
    exec(next(c.source for c in notebook("11_kernels").cells if c.id == "11-biopsies"), names)
    return names


def test_the_numbers_in_the_prose(given):
    X, t, X_val, t_val = (given[name] for name in ("X_train", "t_train", "X_val", "t_val"))
    columns = math.comb(X.shape[1] + 5, 5)
    scores = {0.1 * 2**k: linlab.kernel_predict(X, t, X_val, 0.1 * 2**k, 1e-4) for k in range(8)}
    best = min(scores, key=lambda width: linlab.rmse(scores[width], t_val))
    a = linlab.kernel_ridge(linlab.polynomial_kernel(X, X, 1), t, 1e-4)
    both = scores[best], linlab.polynomial_kernel(X_val, X, 1) @ a
    costs = [linlab.squared_error(y, t_val).mean() for y in both]
    wrong = [np.sum((y > 0.5) != t_val) for y in both]
    by_hand = linlab.polynomial_kernel(np.array([[1, 2]]), np.array([[3, -1]]), 3)
    for phrase in (
        f"calls only {np.sum(scores[0.2] > 0.5)} of the 269 malignant, when {t_val.sum():.0f} are",
        f"over $10^{{{math.log10(math.comb(80, 50)) // 1:.0f}}}$ columns",
        "= ({:g}, {:g})$".format(*linlab.kernel_ridge((1 + np.eye(2)) / 2, np.eye(2)[0], 0.25)),
        f"There are {len(t) + len(t_val)} biopsies",
        f"fill {columns:,} columns",
        f"take {8 * columns**2 / 1e9:.0f} gigabytes",
        f"kernel is {by_hand[0, 0]:g}.",
        f"= {linlab.gaussian_kernel(np.zeros((1, 2)), np.array([[3, 4]]), 5)[0, 0]:.4f}$",
        f"their radii is {given['radius'].max():.2f},",
        f"here is about {np.median(linlab.squared_distances(X, X)) ** 0.5:.0f}.",
        f"At width {best:g} the validation cost is {costs[0]:.3f}, against {costs[1]:.3f}",
        f"from {wrong[1]} to {wrong[0]} out of {len(t_val)}",
    ):
        assert phrase in prose("11_kernels")


def test_primal_and_dual_agree(given):
    x, t = given["radius"], given["malignant"]
    basis, K = given["cubic_basis"](x), linlab.polynomial_kernel(x, x, 3)
    primal = basis @ linlab.ridge_solution(basis, t, 1e-5)
    np.testing.assert_allclose(K @ linlab.kernel_ridge(K, t, 1e-5), primal, atol=1e-8)


def test_a_very_large_nucleus_is_called_benign(given):
    x, t = given["radius"], given["malignant"]
    assert t[x[:, 0] > 0.55].all()
    assert abs(linlab.kernel_predict(x, t, np.array([[1.1]]), 0.12, 0.003)[0]) < 0.01


def test_the_training_cost_prefers_a_width_that_scores_most_new_biopsies_near_zero(given):
    X, t = given["X_train"], given["t_train"]
    widths = [0.1 * 2**k for k in range(8)]
    best = min(widths, key=lambda s: linlab.rmse(linlab.kernel_predict(X, t, X, s, 1e-4), t))
    assert f"would have chosen a width of {best:g}." in prose("11_kernels")
    assert np.median(abs(linlab.kernel_predict(X, t, given["X_val"], best, 1e-4))) < 0.02


def test_the_gaussian_kernel_is_a_dot_product_of_the_features_given():
    x = np.array([[0.3], [-1.2]])
    features = np.hstack([np.exp(-(x**2) / 2) * x**p / math.factorial(p) ** 0.5 for p in range(20)])
    np.testing.assert_allclose(features @ features.T, linlab.gaussian_kernel(x, x, 1))


@pytest.mark.parametrize("student", ["example", "ab123", "cd456"])
def test_the_lessons_functions_answer_the_questions_on_ones_own_sample(given, student):
    questions, names = exercises("11_kernels"), dict(given, student_id=student)
    names["own_sample"] = lambda id: sample_for(id, questions["my_least_cost"].sample)
    exec(next(c.source for c in notebook("11_kernels").cells if c.id == "11-own_sample"), names)
    X, t, X_val, t_val = study = names["own_sample"](student)
    predict, pairs = given["kernel_predict"], product(names["my_widths"], names["my_lams"])
    least = min(np.mean((predict(X, t, X_val, *pair) - t_val) ** 2) / 2 for pair in pairs)
    row = given["gaussian_kernel"](X_val, X, 1.6).max(axis=1).argmin()
    assert questions["my_least_cost"](study) == pytest.approx(least)
    assert questions["my_strangest_score"](study) == pytest.approx(
        predict(X, t, X_val, 1.6, 0.001)[row]
    )
