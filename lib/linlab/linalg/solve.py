"""Least squares, with or without a ridge penalty and a free bias: the one way in for every fit."""

import contextlib
from typing import Any

import numpy as np

from .._arrays import Array, Scalar, floats, in_float64, length, scalar, zeros
from .design import Design
from .factor import factor_gram, factorize
from .refine import refine
from .triangular import IllConditioned, inverse_cholesky

GRAM_ERROR = 1e-6
"""The most that a Gram matrix may lose before QR takes over: a condition number of about 1e5."""

LARGE_SIDE, ROUGH_ERROR = 100, 0.03
"""From so many rows and columns, float32 saves more on the products than refinement then costs."""


def solve_least_squares(
    X: Array, t: Array, ridge: float, bias: bool, weights: Array = None
) -> tuple[Array, Scalar]:
    """The (w, b) that minimises ‖Xw + b − t‖² + ridge·‖w‖²; the shortest such w."""
    with np.errstate(all="ignore"):  # each fast method finds its own overflows and gives way
        w, b = _solve(Design(X, t, weights, bias), ridge)
    return floats(w, like=X), scalar(b, like=X)


def _solve(design: Design, ridge: float) -> tuple[Array, Scalar]:
    if design.width == 1:
        return zeros(0, like=design.t), 0.0
    is_wide = design.width - 1 > design.N
    if design.xp is np and min(design.N, design.D) >= LARGE_SIDE:
        with contextlib.suppress(IllConditioned):
            if is_wide:
                return _solve_dual(design, ridge, np.float32, rounds=6)
            rough = factor_gram(design, design.products(np.float32), ridge, ROUGH_ERROR)
            if length(rough.z) > 1e-12:  # or else its squares may have underflowed
                return refine(design, rough, ridge)
    if is_wide:
        with contextlib.suppress(IllConditioned):
            return _solve_dual(design, ridge, design.xp.float64, rounds=2)
    return refine(design, factorize(design, ridge, GRAM_ERROR), ridge)


def _solve_dual(design: Design, ridge: float, dtype: Any, rounds: int) -> tuple[Array, Scalar]:
    """w = Xᵀa, with (XXᵀ + ridge·I)a + b = t and Σa = 0: N equations in place of D."""
    xp, N, (one, X, t) = design.xp, design.N, next(design.parts(design.N))
    rough, u = xp.asarray(X, dtype=dtype), xp.asarray(one, dtype=dtype)
    K = xp.reshape(rough @ rough.T, (-1,))  # flat, so that [:: N + 1] is the diagonal
    # K may be zero along the ones. So is a, and so any value serves there.
    K += xp.reshape(u[:, None] @ (u[None, :] * xp.sum(K[:: N + 1]) / N**2), (-1,))
    K[:: N + 1] += ridge
    W = in_float64(inverse_cholesky(xp.reshape(K, (N, N))))
    free = (free := W @ one) / (length(free) or 1.0)
    a, w, residual, last = 0.0, 0.0, t, 0.0
    for _ in range(rounds):
        z = W @ (residual - one * (one @ residual / N))
        step = (z - free * (free @ z)) @ W
        a, w, before, last = a + step, w + step @ X, last, length(step)
        residual = t - X @ w - ridge * a
        # Each step is about the last one's error, so the next would be last²/before.
        if W[-1, -1] > 0 and (not last or (before and last / before * last <= 1e-14 * length(a))):
            return w, one @ residual / N + design.shift[-1] - design.shift[design.first : -1] @ w
    raise IllConditioned
