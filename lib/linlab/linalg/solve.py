"""Least squares, with or without a ridge penalty and a free bias: the one way in for every fit."""

import contextlib

import numpy as np

from .._arrays import Array, Scalar, floats, length, scalar, zeros
from .design import Design
from .factor import factor_gram, factorize
from .refine import refine
from .triangular import IllConditioned, inverse_cholesky

GRAM_ERROR = 1e-6
"""The most that a Gram matrix may lose before QR takes over: a condition number of about 1e5."""

MANY_COLUMNS, ROUGH_ERROR = 100, 0.03
"""With so many columns, float32 saves more on the Gram matrix than refinement then costs."""


def solve_least_squares(
    X: Array, t: Array, ridge: float, bias: bool, weights: Array = None
) -> tuple[Array, Scalar]:
    """The (w, b) that minimises ‖Xw + b − t‖² + ridge·‖w‖²; the shortest such w."""
    with np.errstate(all="ignore"):  # each fast method finds its own overflows and gives way
        w, b = _solve(Design(X, t, bias, weights), ridge)
    return floats(w, like=X), scalar(b, like=X)


def _solve(design: Design, ridge: float) -> tuple[Array, Scalar]:
    if design.width == 1:
        return zeros(0, like=design.t), 0.0
    if design.width - 1 > design.N:
        with contextlib.suppress(IllConditioned):
            return design.weights_and_bias(_solve_dual(design, ridge))
    elif design.xp is np and design.D >= MANY_COLUMNS:
        with contextlib.suppress(IllConditioned):
            rough = factor_gram(design, design.products(np.float32), ridge, ROUGH_ERROR)
            return refine(design, rough, ridge)
    return refine(design, factorize(design, ridge, GRAM_ERROR), ridge)


def _solve_dual(design: Design, ridge: float) -> Array:
    """θ, from w = Xᵀa with (XXᵀ + ridge·I)a + b = t and Σa = 0: N equations in place of D."""
    xp, N = design.xp, design.N
    column, X, t = next(design.parts(N))
    K = xp.reshape(X @ X.T, (-1,))  # flat, so that [:: N + 1] is the diagonal
    # K may be zero along the ones. So is a, and so any value serves there.
    K += xp.reshape(column[:, None] * (column * xp.sum(K[:: N + 1]) / N**2), (-1,))
    K[:: N + 1] += ridge
    W = inverse_cholesky(xp.reshape(K, (N, N)))
    free = W @ column
    free = free / (length(free) or 1.0)

    def solve(target: Array) -> Array:
        z = W @ (target - column * (column @ target / N))
        return (z - free * (free @ z)) @ W

    a = solve(t)
    w = a @ X
    step = solve(t - X @ w - ridge * a)
    # The step is the error of the first solve, and the error left is about its square.
    if not length(step) <= GRAM_ERROR / 10 * length(a) or not W[-1, -1] > 0:
        raise IllConditioned
    w = w + step @ X
    return xp.concat([(column @ (t - X @ w) / N)[None][: design.first], w])
