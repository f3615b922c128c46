"""Least squares on many resamples of the rows at once.

A resample's normal equations are its count of each row times a table of the rows' products. In
coordinates where the whole design is orthonormal they are near the identity, so they lose nothing.
"""

from collections.abc import Sequence

import numpy as np

from .._arrays import Array, eye, floats, slices, take_columns, take_rows, to_numpy
from ..linalg.design import Design
from ..linalg.solve import solve_least_squares
from .linear import COVARIANCE_ERROR, LinearFit

MAX_PRODUCTS = 2**23
COUNTS_AT_ONCE = 2**17
DAMPING = 2.0**-48
MAX_CONDITION = 1e3


def resampled_weights(X: Array, t: Array, samples: Sequence[np.ndarray]) -> Array:
    """(B, D): w on the rows samples[k]. A resample that nearly loses a direction is refitted."""
    fit = LinearFit(Design(X, t, bias=True))
    weights = floats(np.zeros((len(samples), X.shape[1])), like=fit.w)
    solved = np.zeros(len(samples), dtype=bool)
    if X.shape[0] * fit.rank**2 <= 2 * MAX_PRODUCTS and fit.factor.error <= COVARIANCE_ERROR:
        products, places = _products(fit)
        for part in slices(len(samples), max(16, COUNTS_AT_ONCE // X.shape[0])):
            counts = [np.bincount(rows, minlength=X.shape[0]) for rows in samples[part]]
            sums = floats(np.array(counts), like=products) @ products
            weights[part, :], solved[part] = _solve(fit, take_columns(sums, places))
    for k in np.flatnonzero(~solved).tolist():
        rows = samples[k]
        w, _ = solve_least_squares(take_rows(X, rows), take_rows(t, rows), ridge=0.0, bias=True)
        weights[k, :] = floats(w, like=weights)
    return weights


def _products(fit: LinearFit) -> tuple[Array, np.ndarray]:
    """Each distinct product of two columns of [Q r], and where each entry of Qᵀ[Q r] finds its."""
    design, n = fit.design, fit.rank
    block = design.block(slice(0, design.N))
    table = fit.xp.concat([block[:, :-1] @ fit.factor.W.T, fit.residuals(block)[:, None]], axis=1)
    left, right = np.triu_indices(n, m=n + 1)
    places = np.zeros((n + 1, n + 1), dtype=np.int64)
    places[left, right] = places[right, left] = np.arange(left.size)
    return take_columns(table, left) * take_columns(table, right), places[:n].ravel()


def _solve(fit: LinearFit, sums: Array) -> tuple[Array, np.ndarray]:
    """The weights from each row's normal equations, and whether those were well conditioned."""
    xp, n = fit.xp, fit.rank
    sums = xp.reshape(sums, (-1, n, n + 1))
    G, pull = sums[:, :, :n], sums[:, :, n:]
    size = xp.linalg.trace(G)[:, None, None]
    # The inverse stretches almost any vector by about its norm, which is cheaper than finding that.
    probe = size / n * floats(np.sin(np.arange(1, n + 1) ** 2)[:, None], like=G)
    both = xp.linalg.solve(G + DAMPING * size * eye(n, like=G), xp.concat([pull, probe], axis=2))
    stretch = xp.max(abs(both[:, :, 1]), axis=1)
    return fit.w - both[:, :, 0] @ fit.factor.W[:, 1:], to_numpy(stretch < MAX_CONDITION)
