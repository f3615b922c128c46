"""Weights for the rows. None stands for equal weights, and a whole weight for so many copies."""

import numpy as np

from .._arrays import Array, floats, in_float64, namespace, take_rows, to_numpy
from .._checks import require_finite
from ..linalg.columns import column_means
from ..model import r_squared


def weighted_rows(X: Array, t: Array, weights: Array) -> tuple[Array, Array, Array, float]:
    """The rows whose weight is not zero, their weights over the mean of those, and that mean."""
    if weights is None:
        return X, t, None, 1.0
    if (kept := np.flatnonzero(to_numpy(weights))).size < X.shape[0]:
        require_finite("X", X)
        X, t, weights = (take_rows(array, kept) for array in (X, t, weights))
    weights = in_float64(weights)
    mean = float(namespace(weights).sum(weights / kept.size))
    return X, t, weights / mean, mean


def weighted_means(X: Array, weights: Array) -> Array:
    """`column_means`, for weights whose mean is 1."""
    if weights is None:
        return column_means(X)
    shares = floats(weights / X.shape[0], like=X)
    rough = shares @ X
    return rough + shares @ (X - rough)


def middle_values(values: Array, weights: Array) -> list[float]:
    """The lower and the upper median."""
    values = to_numpy(values)
    if weights is None:
        middle = [(values.size - 1) // 2, values.size // 2]
        return np.partition(values, middle)[middle].tolist()
    order = np.argsort(values)
    reached = np.cumsum(to_numpy(weights)[order])
    ties = reached[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12])
    return values[order[np.searchsorted(reached, ties)]].tolist()


def weighted_r_squared(y: Array, t: Array, weights: Array) -> float:
    """`r_squared`, with each sum and the mean weighted."""
    if weights is None:
        return float(r_squared(y, t))
    unexplained = float(weighted_means((y - t) ** 2, weights))
    total = float(weighted_means((t - weighted_means(t, weights)) ** 2, weights))
    return 1 - unexplained / total if total else float(unexplained == 0)
