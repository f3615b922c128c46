"""Dependent columns: find the rank after scaling, but the shortest w in the original units."""

import numpy as np

from .._arrays import Array, floats, namespace, to_numpy
from .triangular import inverse_transpose


def row_space(R: Array, rounding: Array) -> Array | None:
    """A (D, rank) basis of the row space of R, where the shortest w lies. None if the rank is D.

    A direction counts only if it stands out from the rounding of the columns that make it up.
    """
    xp = namespace(R)
    D = R.shape[1]
    scaled = R / rounding
    rank = 0 if 0 in R.shape else int(xp.count_nonzero(xp.linalg.svdvals(scaled) > 1))
    if rank == D:
        return None
    if rank == 0:
        return R.T[:, :0]
    B, units = to_numpy(scaled), to_numpy(rounding)
    kept = _independent_columns(B, rank, units)
    M = _recipes(B, kept) * units / units[kept, None]  # R = R[:, kept] @ M
    # The pseudo-inverse of M. Solving keeps its exact zeros, which QR would blur.
    return floats(np.linalg.solve(M @ M.T, M).T, like=R)


def _independent_columns(B: np.ndarray, rank: int, units: np.ndarray) -> list[int]:
    """Pivoted Gram-Schmidt. Among good pivots take the largest unit, which keeps M small."""
    V = np.linalg.svd(B, full_matrices=False)[2][:rank]
    Q = np.zeros((rank, rank))
    unexplained = np.sum(V**2, axis=0)
    kept = []
    for i in range(rank):
        good = unexplained >= 1e-4 * unexplained.max()
        j = int(np.argmax(np.where(good, units * np.sqrt(abs(unexplained)), 0)))
        direction = V[:, j] - (Q[:i] @ V[:, j]) @ Q[:i]
        Q[i] = direction / np.linalg.norm(direction)
        unexplained -= (Q[i] @ V) ** 2
        kept.append(j)
    return kept


def _recipes(B: np.ndarray, kept: list[int]) -> np.ndarray:
    """C with B = B[:, kept] @ C, where an ingredient that is only rounding is set to zero.

    Left in, it would tie together columns whose units may differ by more than 1/ε.
    """
    Q, R = np.linalg.qr(B[:, kept])
    inverse = inverse_transpose(R).T
    C = inverse @ (Q.T @ B)
    lengths = np.linalg.norm(B, axis=0)
    doubt = np.outer(np.linalg.norm(inverse, axis=1), 1 + np.linalg.norm(C, axis=0))
    C[abs(C) <= np.minimum(doubt, 1e-6 * lengths / lengths[kept, None])] = 0
    C[:, kept] = np.eye(len(kept))
    return C
