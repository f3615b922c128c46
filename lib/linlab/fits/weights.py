"""Weights for the rows, in the form that every solver takes."""

import numpy as np

from .._arrays import Array, in_float64, namespace, take_rows, to_numpy
from .._checks import require_finite


def weighted_rows(X: Array, t: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The rows whose weight is not zero, and their weights in float64, scaled to a mean of 1."""
    if weights is None:
        return X, t, None
    if (kept := np.flatnonzero(to_numpy(weights))).size < t.shape[0]:
        require_finite("X", X)
        X, t, weights = (take_rows(array, kept) for array in (X, t, weights))
    weights = in_float64(weights)
    weights = weights / namespace(weights).max(weights)  # so that their sum cannot overflow
    return X, t, weights / namespace(weights).mean(weights)
