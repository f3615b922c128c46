"""Least squares, with or without a ridge penalty and a free bias: the one way in for every fit."""

import contextlib

import numpy as np

from .._arrays import Array, Scalar, all_finite, floats, in_float64, namespace, scalar, zeros
from .._checks import require_finite
from .columns import centered
from .design import Design
from .factor import factorize
from .refine import refine
from .triangular import IllConditioned, cholesky, cholesky_solve

GRAM_ERROR = 1e-6
"""The most that a Gram matrix may lose before QR takes over: a condition number of about 1e5."""

RIDGE_ERROR = 1e-12
"""A ridge solution this good as a whole is not worth another pass over X, unless that is small."""


def solve_least_squares(
    X: Array, t: Array, ridge: float, bias: bool, weights: Array = None
) -> tuple[Array, Scalar]:
    """The (w, b) that minimises ‖Xw + b − t‖² + ridge·‖w‖²; the shortest such w."""
    N, D = X.shape
    with np.errstate(all="ignore"):  # each fast method finds its own overflows and gives way
        if D + bias > N and weights is None:
            w, b = _solve_wide(X, t, ridge, bias)
        else:
            w, b = _solve_primal(Design(X, t, bias, weights=weights), ridge)
    return floats(w, like=X), scalar(b, like=X)


def _solve_primal(design: Design, ridge: float) -> tuple[Array, Scalar]:
    if design.width == 1:
        return zeros(0, like=design.t), 0.0
    factor = factorize(design, ridge, GRAM_ERROR)
    if ridge > 0 and not design.is_small and factor.error <= RIDGE_ERROR:
        return design.weights_and_bias(factor.z @ factor.W)
    return refine(design, factor, ridge)


def _solve_wide(X: Array, t: Array, ridge: float, bias: bool) -> tuple[Array, Scalar]:
    with contextlib.suppress(IllConditioned):
        if not bias:
            return _solve_dual(in_float64(X), in_float64(t), ridge, is_centered=False), 0.0
        (X_c, x_mean), (t_c, t_mean) = centered(in_float64(X)), centered(in_float64(t))
        w = _solve_dual(X_c, t_c, ridge, is_centered=True)
        return w, t_mean - x_mean @ w
    require_finite("X", X)
    return _solve_primal(Design(X, t, bias), ridge)


def _solve_dual(X: Array, t: Array, ridge: float, is_centered: bool) -> Array:
    """w = Xᵀa with (XXᵀ + ridge·I)a = t: N equations in place of D, refined once."""
    xp = namespace(X)
    N = X.shape[0]
    K = xp.reshape(X @ X.T, (-1,))  # flat, so that [:: N + 1] is the diagonal
    if is_centered:  # K is then zero along the ones, where t is too, so any value serves there
        K += xp.sum(K[:: N + 1]) / N**2
    K[:: N + 1] += ridge
    R = cholesky(xp.reshape(K, (N, N)))
    a = cholesky_solve(R, t)
    w = a @ X
    step = cholesky_solve(R, t - X @ w - ridge * a)
    # The step is the error of the first solve, and the error left is about its square.
    if not (all_finite(R[-1, :]) and xp.max(abs(step)) <= GRAM_ERROR / 10 * xp.max(abs(a))):
        raise IllConditioned
    return w + step @ X
