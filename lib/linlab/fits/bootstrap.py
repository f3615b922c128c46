"""Least squares on many resamples of the rows at once.

A resample's normal equations are its count of each row times a table of the rows' products. In
coordinates where the whole design is orthonormal they are near the identity, so they lose nothing.
"""

from collections.abc import Sequence

import numpy as np

from .._arrays import Array, eye, floats, slices, take_columns, take_rows, to_numpy, zeros
from ..linalg.design import Design, with_target
from .linear import COVARIANCE_ERROR, LinearFit
from .weights import weighted_rows

MAX_PRODUCTS = 2**23
COUNTS_AT_ONCE = 2**17
DAMPING = 2.0**-48
MAX_CONDITION = 1e3


def resampled_fits(fit: LinearFit, samples: Sequence[np.ndarray]) -> tuple[Array, np.ndarray]:
    """(B, 1 + D): b and w on the rows samples[k]. Then, whether each resample has the fit's rank.

    One that nearly loses a direction is refitted by itself.
    """
    design, N = fit.design, fit.design.N
    fits = zeros((len(samples), design.width - 1), like=design.t)
    full_rank = np.zeros(len(samples), dtype=bool)
    if N * fit.rank**2 <= 2 * MAX_PRODUCTS and fit.factor.error <= COVARIANCE_ERROR:
        products, places = _products(fit)
        for part in slices(len(samples), max(16, COUNTS_AT_ONCE // N)):
            counts = [np.bincount(rows, minlength=N) for rows in samples[part]]
            sums = floats(np.array(counts), like=products) @ products
            thetas, full_rank[part] = _solve(fit, take_columns(sums, places))
            w, fits[part, 0] = design.weights_and_bias(thetas.T)
            fits[part, 1:] = w.T
    for k in np.flatnonzero(~full_rank).tolist():
        refit = LinearFit(_resample(design, samples[k]))
        fits[k, 1:], fits[k, 0] = refit.weights_and_bias()
        full_rank[k] = refit.rank >= fit.rank
    return fits, full_rank


def _resample(design: Design, rows: np.ndarray) -> Design:
    weights = None if design.roots is None else take_rows(design.roots[:, 0], rows) ** 2
    resample = Design(
        *weighted_rows(take_rows(design.X, rows), take_rows(design.t, rows), weights)[:3]
    )
    resample.resolution = design.resolution
    return resample


def _products(fit: LinearFit) -> tuple[Array, np.ndarray]:
    """Each distinct product of two columns of [Q r], and where each entry of Qᵀ[Q r] finds its."""
    block, n = fit.design.block(), fit.rank
    residuals = block @ with_target(fit.theta)
    table = fit.xp.concat([block[:, :-1] @ fit.factor.W.T, residuals[:, None]], axis=1)
    left, right = np.triu_indices(n, m=n + 1)
    places = np.zeros((n + 1, n + 1), dtype=np.int64)
    places[left, right] = places[right, left] = np.arange(left.size)
    return take_columns(table, left) * take_columns(table, right), places[:n].ravel()


def _solve(fit: LinearFit, sums: Array) -> tuple[Array, np.ndarray]:
    """θ from each row's normal equations, and whether those were well conditioned."""
    xp, n = fit.xp, fit.rank
    sums = xp.reshape(sums, (-1, n, n + 1))
    G, pull = sums[:, :, :n], sums[:, :, n:]
    size = xp.linalg.trace(G)[:, None, None]
    # The inverse stretches almost any vector by about its norm, which is cheaper than finding that.
    probe = size / n * floats(np.sin(np.arange(1, n + 1) ** 2)[:, None], like=G)
    both = xp.linalg.solve(G + DAMPING * size * eye(n, like=G), xp.concat([pull, probe], axis=2))
    stretch = xp.max(abs(both[:, :, 1]), axis=1)
    return fit.theta - both[:, :, 0] @ fit.factor.W, to_numpy(stretch < MAX_CONDITION)
