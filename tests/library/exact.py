"""Least squares in exact rational arithmetic: an oracle with no rounding at all."""

from fractions import Fraction

import numpy as np

to_fractions = np.vectorize(Fraction, otypes=[object])


def solve(G, c):
    """Gauss-Jordan elimination on a positive definite matrix of Fractions."""
    table = np.column_stack([G, c])
    for i in range(len(c)):
        table[i] = table[i] / table[i, i]
        for j in range(len(c)):
            if j != i:
                table[j] = table[j] - table[j, i] * table[i]
    return table[:, -1]


def exact_fit(X, t, ridge=0.0, bias=False):
    """The minimiser of ‖Xw + b − t‖² + ridge·‖w‖², with b first, rounded once at the end.

    With more columns than rows it is the shortest w, and the rows must be independent.
    """
    X, t, ridge = to_fractions(X), to_fractions(t), Fraction(ridge)
    (N, D), x_mean, t_mean = X.shape, X.sum(axis=0) / len(t), t.sum() / len(t)
    if bias:
        X, t = X - x_mean, t - t_mean
    if D < N:
        w = solve(X.T @ X + ridge * np.eye(D, dtype=object), X.T @ t)
    else:
        w = X.T @ solve(X @ X.T + ridge * np.eye(N, dtype=object) + int(bias), t)
    return np.array([t_mean - x_mean @ w, *w] if bias else w, dtype=float)


def digits(estimate, truth):
    """−log10 of the worst relative error of any entry, capped at 15."""
    error = np.max(np.abs(estimate - truth) / np.abs(truth))
    return float(-np.log10(max(error, 1e-15)))


def exact_errors(X, t, bias=True):
    """The classical standard errors, with that of b first."""
    A, t = to_fractions(np.column_stack([np.ones(len(t)), X]) if bias else X), to_fractions(t)
    G, (N, D) = A.T @ A, A.shape
    residual = A @ solve(G, A.T @ t) - t
    diagonal = [solve(G, unit)[j] for j, unit in enumerate(np.eye(D, dtype=object))]
    return np.sqrt(np.array(diagonal, dtype=float) * float(residual @ residual / (N - D)))
