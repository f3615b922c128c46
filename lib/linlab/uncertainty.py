"""How far the fit of `fit_linear` would move in another sample (lesson 14).

With A = [1 X] and independent noise of one variance σ², (b, w) has the covariance σ²(AᵀA)⁻¹.
"""

import numpy as np

from ._arrays import Array, Scalar, floats, scalar
from ._checks import checked
from ._rules import LAZY_X, row_lists
from .fits.bootstrap import resampled_fits
from .fits.linear import LinearFit
from .linalg.design import Design


@checked(X=LAZY_X)
def noise_variance(X: Array, t: Array) -> Scalar:
    """σ² = Σ(y − t)² / (N − D − 1). X is (N, D) and t is (N,). Dependent columns count once."""
    return scalar(_fit(X, t).deviation ** 2, like=X)


@checked(X=LAZY_X)
def standard_errors(X: Array, t: Array) -> tuple[Array, Scalar]:
    """(those of w, that of b): the roots of the diagonal of σ²(AᵀA)⁻¹.

    X is (N, D), t is (N,) and those of w are (D,). If the columns are dependent, they are those of
    the shortest w.
    """
    of_w, of_b = _fit(X, t).standard_errors()
    return floats(of_w, like=X), scalar(of_b, like=X)


@checked()
def bootstrap_weights(X: Array, t: Array, samples: Array) -> Array:
    """(B, D): the w of `fit_linear` on the rows samples[k], for each k.

    X is (N, D), t is (N,) and samples is (B, N) row numbers, drawn with replacement.
    """
    fits, _ = resampled_fits(_fit(X, t), row_lists("samples", samples, X.shape[0]))
    return floats(fits[:, 1:], like=X)


@checked(X=LAZY_X)
def prediction_errors(X: Array, t: Array, X_new: Array) -> tuple[Array, Array]:
    """The standard errors of (the fitted mean, a new target): σ√h and σ√(1 + h).

    X is (N, D), t is (N,), X_new is (M, D) and each result is (M,). For a new row a, with its one,
    h = a(AᵀA)⁻¹aᵀ.
    """
    fit = _fit(X, t)
    h, sigma = fit.leverage(X_new), fit.deviation
    return floats(sigma * h**0.5, like=X), floats(sigma * (1 + h) ** 0.5, like=X)


def _fit(X: Array, t: Array) -> LinearFit:
    with np.errstate(all="ignore"):
        return LinearFit(Design(X, t))
