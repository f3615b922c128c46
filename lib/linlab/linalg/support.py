"""The normal equations of the lasso's non-zero weights, kept factored as columns come and go."""

import contextlib

import numpy as np

from .triangular import (
    IllConditioned,
    extend_inverse_cholesky,
    inverse_cholesky,
    inverse_transpose,
    qr_triangle,
)

GRAM_DAMPING, QR_DAMPING = 1e-11, 1e-26
"""A share of each diagonal entry, added to it. With dependent columns the step is then huge along
the dependence and not infinite, so it runs until a weight reaches zero, which is what we want."""


class Support:
    """Some columns of A, with WᵀW the inverse of their damped Gram matrix."""

    W: np.ndarray

    def __init__(self, A: np.ndarray, norms: np.ndarray) -> None:
        self.A, self.norms = A, norms
        self.careful = False
        self.columns = np.zeros(0, dtype=np.intp)
        self.rows = A.T[self.columns]  # those columns, as rows
        self._refactor()

    def take_care(self) -> bool:
        """Use QR from now on: slower, with twice the digits. False if it is already in use."""
        was_careful, self.careful = self.careful, True
        self._refactor()
        return not was_careful

    def add(self, columns: np.ndarray) -> None:
        if not columns.size:
            return
        old, new = self.rows, self.A.T[columns]
        self.columns, self.rows = np.append(self.columns, columns), np.concatenate([old, new])
        self.held = np.zeros(self.columns.size, dtype=bool)
        # Updating saves time only on a large W that removals have not left with many spare rows.
        if not self.careful and 32 < self.W.shape[0] < 1.5 * len(old):
            with contextlib.suppress(IllConditioned):
                self.W = extend_inverse_cholesky(self.W, new @ old.T, _damped_gram(new))
                self.Q = np.zeros((self.W.shape[0], 0))
                return
        self._refactor()

    def solve(self, force: np.ndarray) -> np.ndarray:
        """The Gram matrix's inverse times `force`, with the held entries fixed at zero."""
        y = self.W @ np.where(self.held, 0, force)
        return np.where(self.held, 0, (y - self.Q @ (y @ self.Q)) @ self.W)

    def hold(self, entries: np.ndarray) -> None:
        """Fix these entries at zero. That projects their columns of W out of it."""
        new, self.held = entries & ~self.held, entries | self.held
        if self.careful:
            self._factor_free()
            return
        directions = self.W[:, new]
        for _ in range(2):  # once more for what rounding left
            directions -= self.Q @ (self.Q.T @ directions)
        self.Q = np.concatenate([self.Q, np.linalg.qr(directions)[0]], axis=1)

    def keep(self, entries: np.ndarray) -> None:
        """Let go of the other columns."""
        if entries.all():
            return
        if np.any(~entries & ~self.held):
            self.hold(~entries)
        W = self.W.compress(entries, axis=1)
        W -= self.Q @ (self.Q.T @ W)
        self.columns, self.rows = self.columns[entries], self.rows[entries]
        self.held = self.held[entries]
        self.W, self.Q = W, self.Q[:, :0]

    def _refactor(self) -> None:
        self.held = np.zeros(self.columns.size, dtype=bool)
        self._factor_free()

    def _factor_free(self) -> None:
        try:
            self.W = self._by_qr() if self.careful else inverse_cholesky(_damped_gram(self.rows))
        except IllConditioned:
            self.careful, self.W = True, self._by_qr()
        self.Q = np.zeros((self.W.shape[0], 0))  # an orthonormal basis of what `hold` projects out

    def _by_qr(self) -> np.ndarray:
        free = ~self.held
        damping = np.diag(QR_DAMPING**0.5 * self.norms[self.columns[free]])
        W = np.zeros((len(damping), free.size))
        W[:, free] = inverse_transpose(qr_triangle(np.concatenate([self.rows[free].T, damping])))
        return W


def _damped_gram(rows: np.ndarray) -> np.ndarray:
    G = rows @ rows.T
    G.flat[:: len(G) + 1] *= 1 + GRAM_DAMPING
    return G
