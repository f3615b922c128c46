"""Triangular factors and their inverses, which stand in for the solves that the array API lacks."""

import numpy as np

from .._arrays import Array, namespace, raising_linalg_errors, zeros

EPS = 2.0**-52
"""The gap between 1 and the next float64."""


class IllConditioned(ArithmeticError):
    """A fast method would lose too many digits here. The caller has a slower one."""


def cholesky(G: Array) -> Array:
    """The upper triangular R with RᵀR = G. G may be a stack of matrices."""
    try:
        with raising_linalg_errors(G):
            return namespace(G).linalg.cholesky(G).mT
    except (np.linalg.LinAlgError, RuntimeError):  # PyTorch's is a RuntimeError
        raise IllConditioned from None


def inverse_cholesky(G: Array) -> Array:
    """The lower triangular W with WᵀW = G⁻¹, by halves so that matrix products do the work."""
    n = G.shape[-1]
    if n > 40:
        half = n // 2
        W = inverse_cholesky(G[..., :half, :half])
        return extend_inverse_cholesky(W, G[..., half:, :half], G[..., half:, half:])
    # The factor of [[G, I], [I, huge·I]] has Wᵀ beside that of G, for less than an inversion costs.
    xp, flat, step = namespace(G), zeros((*G.shape[:-2], 4 * n * n), like=G), 2 * n + 1
    flat[..., n : 2 * n * n : step] = flat[..., 2 * n * n :: step] = 1.0
    flat[..., n * step :: step] = 1e200 if G.dtype == xp.float64 else 1e30
    both = xp.reshape(flat, (*G.shape[:-2], 2 * n, 2 * n))
    both[..., :n, :n] = G
    return cholesky(both)[..., :n, n:]


def extend_inverse_cholesky(W: Array, side: Array, corner: Array) -> Array:
    """From any W with WᵀW = G⁻¹, the same for the larger [[G, sideᵀ], [side, corner]]."""
    (rows, columns), added = W.shape[-2:], corner.shape[-1]
    L = side @ W.mT
    V = inverse_cholesky(corner - L @ L.mT)
    extended = zeros((*W.shape[:-2], rows + added, columns + added), like=W)
    extended[..., :rows, :columns] = W
    extended[..., rows:, :columns] = (-V @ L) @ W
    extended[..., rows:, columns:] = V
    return extended


def inverse_transpose(R: Array) -> Array:
    """R⁻ᵀ for an upper triangular R, which needs no pivoting, so its units do not matter."""
    return namespace(R).linalg.inv(R).mT


def qr_triangle(A: Array) -> Array:
    """The R of A = QR."""
    if isinstance(A, np.ndarray):
        return np.linalg.qr(A, mode="r")  # not in the standard, and half the work
    return namespace(A).linalg.qr(A)[1]
