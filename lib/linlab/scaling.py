"""Putting features on one scale, by what the training rows alone say (lessons 05 and 08)."""

from ._arrays import Array, namespace
from ._checks import checked
from .fits.weights import weighted_means
from .linalg.columns import column_means, column_norms, one_for_zero
from .linalg.triangular import qr_triangle

NEGLIGIBLE_VARIANCE = 1e-13


@checked()
def standardize(X_train: Array, X: Array) -> Array:
    """(X − mean) / deviation, with the training mean and deviation (ddof 0) of each column.

    X_train is (N_train, D); X and the result are (N, D). A constant column is only centred.
    """
    mean, deviation = mean_and_deviation(X_train)
    return (X - mean) / deviation


@checked()
def whiten(X_train: Array, X: Array) -> Array:
    """(X − mean)·C^(−½), with the training mean and covariance C (ddof 0).

    X_train is (N_train, D); X and the result are (N, D). The root is the symmetric one, and
    directions with under 1e-13 of the largest variance map to zero.
    """
    xp, mean = namespace(X), column_means(X_train)
    # C^(−½) = V·diag(1/σ)·Vᵀ, where σ is the deviation along each axis in V. Forming C would square
    # the condition number, so take its axes from the data.
    R = qr_triangle(X_train - mean) / X_train.shape[0] ** 0.5
    _, sigma, Vt = xp.linalg.svd(R, full_matrices=False)
    kept = int(xp.count_nonzero(sigma > NEGLIGIBLE_VARIANCE**0.5 * sigma[0]))
    return (X - mean) @ ((Vt[:kept, :].T / sigma[:kept]) @ Vt[:kept, :])


def mean_and_spread(X: Array, weights: Array = None) -> tuple[Array, Array]:
    """Each column's mean and standard deviation. The weights, if any, average 1."""
    mean = weighted_means(X, weights)
    moved = X - mean if weights is None else (X - mean) * weights[:, None] ** 0.5
    return mean, column_norms(moved) / X.shape[0] ** 0.5


def mean_and_deviation(X: Array, weights: Array = None) -> tuple[Array, Array]:
    """`mean_and_spread`, with 1 for the deviation of a constant."""
    mean, spread = mean_and_spread(X, weights)
    return mean, one_for_zero(spread)
