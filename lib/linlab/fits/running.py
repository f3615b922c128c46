"""Least squares on rows that come a chunk at a time, of which only a triangle is kept."""

import numpy as np

from .._arrays import Array, Scalar, floats, scalar
from ..linalg.design import Design
from ..linalg.factor import factor_triangle
from ..linalg.triangular import qr_triangle


class RunningTriangle:
    """The R of [1 X t] − shift = QR for all the rows so far. It has the same fit as they do."""

    def __init__(self) -> None:
        self.design: Design | None = None

    def add(self, X: Array, t: Array) -> None:
        chunk = Design(X, t, bias=True)
        R = chunk.triangle
        if (so_far := self.design) is not None:
            R[0, :] += R[0, 0] * (chunk.shift - so_far.shift)
            R = qr_triangle(chunk.xp.concat([so_far.triangle, R]))
            chunk.N, chunk.shift = chunk.N + so_far.N, so_far.shift
        chunk.triangle, chunk.X, chunk.t = R, chunk.xp.asarray(chunk.X[:0, :], copy=True), R[0, :]
        self.design, self.like = chunk, floats(0.0, like=X)

    def solve(self) -> tuple[Array, Scalar]:
        assert self.design is not None
        with np.errstate(all="ignore"):
            factor = factor_triangle(self.design, 0.0)
        w, b = self.design.weights_and_bias(factor.z @ factor.W)
        return floats(w, like=self.like), scalar(b, like=self.like)
