"""The data as the solvers see it: the table [1 X t], near the origin, a block of rows at a time."""

from collections.abc import Iterator
from functools import cached_property, reduce

import numpy as np

from .._arrays import (
    Array,
    Scalar,
    all_finite,
    device,
    epsilon,
    in_float64,
    namespace,
    ones,
    rows_at_once,
    slices,
    take_rows,
    to_numpy,
    zeros,
)
from .._checks import require_finite
from .triangular import qr_triangle

SHORT_ROW = 24


class Design:
    """The table [A t] = [1 X t] − shift, in float64. Without a bias there are no ones and no shift.

    The parameters θ multiply A: the bias first, if there is one, then w. Shifting a column only
    changes the bias, and it stops huge offsets from swamping the sums.
    """

    def __init__(
        self, X: Array, t: Array, bias: bool, resolution: float | None = None, weights: Array = None
    ) -> None:
        self.resolution = resolution or epsilon(X)  # how finely the data was recorded
        self.t, self.bias = in_float64(t), bias
        self.xp = namespace(self.t)
        # X keeps its dtype, and is widened a block at a time: a copy could triple the memory.
        self.X = X if namespace(X) is self.xp else to_numpy(X)
        self.N, self.D = X.shape
        self.roots = None if weights is None else _roots(in_float64(weights))
        self.first = int(bias)  # the position of w in θ
        self.width = self.first + self.D + 1
        self.block_rows = rows_at_once(self.width, like=self.t)
        self.is_small = self.N * self.width <= 2**15  # one more pass over it costs next to nothing
        self.is_large = self.N * self.width > 2**20  # a pass takes milliseconds
        self.shift = self._rough_means() if bias else zeros(self.width, like=self.t)

    def _rough_means(self) -> Array:
        if self.roots is not None:
            table = self._unshifted(slice(0, self.N))
            origin = table[int(self.xp.argmax(self.roots)), :]
            shift = origin + self.roots**2 @ (table - origin) / self.N
            shift[0] = 0.0
            return shift
        sample = self._unshifted(slice(0, self.N, 1 + self.N // 64))
        # Measured from the first row, so that a constant column becomes exactly zero.
        origin = sample[0, :]
        shift = origin + self.xp.sum(sample - origin, axis=0) / sample.shape[0]
        shift[0] = 0.0
        return shift

    def _unshifted(self, rows: slice | np.ndarray) -> Array:
        if isinstance(rows, slice):
            X, t = self.X[rows, :], self.t[rows]
        else:
            X, t = take_rows(self.X, rows), take_rows(self.t, rows)
        shape = (X.shape[0], self.width)
        if self.xp is np:  # it pays for each run of neighbours, so short rows go by column
            table = np.empty(shape, order="F" if self.width <= SHORT_ROW else "C")
        else:
            table = self.xp.empty(shape, dtype=t.dtype, device=device(t))
        table[:, 0] = 1.0
        table[:, self.first : -1], table[:, -1] = X, t
        return table

    def block(self, rows: slice | np.ndarray) -> Array:
        """These rows of the table."""
        table = self._unshifted(rows)
        if self.bias:
            table -= self.shift
        if self.roots is not None:
            table *= self.roots[rows][:, None]
        return table

    def blocks(self) -> Iterator[Array]:
        return map(self.block, slices(self.N, self.block_rows))

    def subset(self, rows: np.ndarray) -> "Design":
        X, t = take_rows(self.X, rows), take_rows(self.t, rows)
        return Design(X, t, self.bias, self.resolution)

    @cached_property
    def gram(self) -> Array:
        """[A t]ᵀ[A t]. NaN anywhere in X shows here, which saves a pass to look for it."""
        gram = reduce(self.xp.add, (block.T @ block for block in self.blocks()))
        if not all_finite(gram):
            require_finite("X", self.X)
        return gram

    @cached_property
    def triangle(self) -> Array:
        """The R of [A t] = QR: the Gram matrix's square root, without squaring anything."""
        require_finite("X", self.X)
        triangles = [qr_triangle(block) for block in self.blocks()]
        return qr_triangle(self.xp.concat(triangles)) if triangles[1:] else triangles[0]

    @cached_property
    def penalised(self) -> Array:
        """1 for each entry of θ that is a weight, and 0 for the bias."""
        mask = ones(self.width - 1, like=self.t)
        mask[: self.first] = 0.0
        return mask

    def weights_and_bias(self, theta: Array) -> tuple[Array, Scalar]:
        """(w, b) for the columns as before the shift. theta may have a column for each λ."""
        if not self.bias:
            return theta, 0.0
        return theta[1:, ...], theta[0, ...] + self.shift[-1] - self.shift[:-1] @ theta


def _roots(weights: Array) -> Array:
    xp = namespace(weights)
    weights = weights / xp.max(weights)
    return xp.sqrt(weights / xp.mean(weights))


def with_target(thetas: Array, weight: float = -1.0, axis: int = 0) -> Array:
    """θ and a weight for the table's last column. With −1, the table times it is the residual."""
    xp = namespace(thetas)
    shape = (*thetas.shape[:axis], 1, *thetas.shape[axis + 1 :])
    last = xp.full(shape, weight, dtype=thetas.dtype, device=device(thetas))
    return xp.concat([thetas, last], axis=axis)
