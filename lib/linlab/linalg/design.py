"""The data as the solvers see it: the table [1 X t], near the origin, a block of rows at a time."""

import operator
from collections.abc import Iterator
from functools import cached_property, reduce
from typing import Any

import numpy as np

from .. import _arrays as arrays
from .._arrays import Array, Scalar, in_float64, namespace, slices, take_rows, to_numpy, zeros
from .._checks import require_finite
from .triangular import qr_triangle


class Design:
    """The table [A t] = [1 X t] − shift, in float64. Without a bias there are no ones and no shift.

    The parameters θ multiply A: the bias first, if there is one, then w. Shifting a column only
    changes the bias, and it stops huge offsets from swamping the sums. With `weights`, whose mean
    must be 1, each row is multiplied by the root of its weight.
    """

    def __init__(self, X: Array, t: Array, weights: Array = None, bias: bool = True) -> None:
        self.resolution = arrays.epsilon(X)  # how finely the data was recorded
        self.t, self.bias = in_float64(t), bias
        self.xp = namespace(self.t)
        # X keeps its dtype, and is widened a block at a time: a copy could triple the memory.
        self.X = X if namespace(X) is self.xp else to_numpy(X)
        self.roots = None if weights is None else in_float64(weights)[:, None] ** 0.5
        self.N, self.D = X.shape
        self.first = int(bias)  # the position of w in θ
        self.width = self.first + self.D + 1
        self.block_rows = arrays.rows_at_once(self.width, like=self.t)
        self.is_small = self.N * self.width <= 2**15  # then calls cost more than arithmetic
        self.table = self.unshifted(slice(None)) if self.is_small else None
        self.shift = self._rough_means() if bias else zeros(self.width, like=self.t)
        if self.table is not None:
            self._move(self.table, slice(None))

    def _rough_means(self) -> Array:
        if self.roots is None:
            rows = slice(0, self.N, 1 + self.N // 64)
            sample = self.unshifted(rows) if self.table is None else self.table[rows, :]
            shares = sample[:, 0] / sample.shape[0]
        else:  # rows of little weight may be far from the rest
            heavy = np.argsort(-to_numpy(self.roots[:, 0]))[:64]
            sample, shares = self.unshifted(heavy), take_rows(self.roots[:, 0], heavy) ** 2
            shares = shares / self.xp.sum(shares)
        # Measured from one row, so that a constant column becomes exactly zero.
        shift = sample[0, :] + shares @ (sample - sample[0, :])
        shift[0] = 0.0
        if not self.is_small and self.xp.all((0.9 * shares @ sample**2 >= shift**2)[1:-1]):
            shift[:-1] = 0.0  # X is within three deviations of the origin, and is used as it is
        return shift

    def unshifted(self, rows: slice | np.ndarray) -> Array:
        X = take_rows(self.X, rows)
        table = arrays.empty_table(X.shape[0], self.width, like=self.t)
        table[:, 0] = 1.0
        table[:, self.first : -1], table[:, -1] = X, take_rows(self.t, rows)
        return table

    def _move(self, table: Array, rows: slice | np.ndarray) -> Array:
        table -= self.shift
        if self.roots is not None:
            table *= take_rows(self.roots, rows)
        return table

    def block(self, rows: slice | np.ndarray = slice(None)) -> Array:
        """A copy of these rows of the table."""
        return self._move(self.unshifted(rows), rows)

    def blocks(self) -> Iterator[Array]:
        return map(self.block, slices(self.N, self.block_rows))

    def parts(self, size: int = 0) -> Iterator[tuple[Array, Array, Array]]:
        """Blocks as (ones, X, t), so that X may need no copy. Without a bias the ones are zeros."""
        shift = self.shift[None, self.first : -1]
        is_shifted = bool(self.xp.any(shift != 0))
        size = min(max(size, self.block_rows // (8 if is_shifted else 1)), self.N)
        one = zeros(size, like=self.t) + self.first
        if is_shifted and self.D < 64:  # NumPy pays for each short row that it broadcasts over
            shift = self.xp.zeros_like(self.X[:size, :]) + shift
        for rows in slices(self.N, size):
            X, t = self.X[rows, :], self.t[rows] - self.shift[-1]
            X = X - shift[: X.shape[0], :] if is_shifted else in_float64(X)
            roots = one[: t.shape[0]] if self.roots is None else self.roots[rows, 0]
            yield (roots, X, t) if self.roots is None else (roots, X * roots[:, None], t * roots)

    def slopes(self, theta: Array) -> Array:
        """Aᵀ(Aθ − t)."""
        if self.table is not None:
            A = self.table[:, :-1]
            return (A @ theta - self.table[:, -1]) @ A
        w, b, parts = theta[self.first :], theta[0], self.parts()
        total: Array = sum(_against(X @ w + one * b - t, one, X, t) for one, X, t in parts)
        return total[1 - self.first : -1]

    @cached_property
    def gram(self) -> Array:
        """[A t]ᵀ[A t]. NaN anywhere in X shows here, which saves a pass to look for it."""
        return self.products(self.xp.float64) if self.table is None else self.table.T @ self.table

    def products(self, dtype: Any) -> Array:
        """The Gram matrix, worked out in this dtype."""
        parts = self.parts(8 * self.D)
        grams = (part_gram(*(self.xp.asarray(a, dtype=dtype) for a in part)) for part in parts)
        return reduce(operator.iadd, grams)[1 - self.first :, 1 - self.first :]

    @cached_property
    def triangle(self) -> Array:
        """The R of [A t] = QR: the Gram matrix's square root, without squaring anything."""
        require_finite("X", self.X)
        triangles = [qr_triangle(block) for block in self.blocks()]
        return qr_triangle(self.xp.concat(triangles)) if triangles[1:] else triangles[0]

    def weights_and_bias(self, theta: Array) -> tuple[Array, Scalar]:
        """(w, b) for the columns as before the shift. theta may have a column for each λ."""
        if not self.bias:
            return theta, 0.0
        return theta[1:, ...], theta[0, ...] + self.shift[-1] - self.shift[:-1] @ theta


def part_gram(one: Array, X: Array, t: Array) -> Array:
    """The Gram matrix of [one X t], without that table."""
    gram = zeros((X.shape[1] + 2,) * 2, like=X)
    gram[1:-1, 1:-1] = X.T @ X
    gram[0, :] = gram[:, 0] = _against(one, one, X, t)
    gram[-1, :] = gram[:, -1] = _against(t, one, X, t)
    return gram


def _against(vector: Array, one: Array, X: Array, t: Array) -> Array:
    return namespace(X).concat([(vector @ one)[None], vector @ X, (vector @ t)[None]])


def with_target(thetas: Array, weight: float = -1.0, axis: int = 0) -> Array:
    """θ and a weight for the table's last column. With −1, the table times it is the residual."""
    last = zeros((*thetas.shape[:axis], 1, *thetas.shape[axis + 1 :]), like=thetas) + weight
    return namespace(thetas).concat([thetas, last], axis=axis)
