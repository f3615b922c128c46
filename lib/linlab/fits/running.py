"""Least squares on rows that come a chunk at a time, of which only a triangle is kept."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .._arrays import Array, Scalar, length, namespace, zeros
from ..linalg.design import Design, with_target
from ..linalg.factor import Factor, factor_gram, factor_triangle
from ..linalg.triangular import EPS, IllConditioned, cholesky, qr_triangle
from .linear import COVARIANCE_ERROR, LinearFit, residual_length


class Reduced(Design):
    """N rows, as the R of [1 X t] − shift = QR. It has the same fit and covariance as they do."""

    def __init__(self, R: Array, shift: Array, N: int, resolution: float, mean_weight: float):
        super().__init__(R[:, 1:-1], R[:, -1])
        self.triangle, self.shift, self.N, self.resolution = R, shift, N, resolution
        self.mean_weight = mean_weight  # R is for the weights divided by this

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Reduced, (self.triangle, self.shift, self.N, self.resolution, self.mean_weight)

    def parts(self, size: int = 0) -> Iterator[tuple[Array, Array, Array]]:
        yield self.triangle[:, 0], self.X, self.t

    def solve(self, ridge: float) -> tuple[Array, Scalar]:
        with np.errstate(all="ignore"):
            factor = factor_triangle(self, ridge)
        return self.weights_and_bias(factor.z @ factor.W)


class ReducedFit(LinearFit):
    def _factorize(self) -> Factor:
        return self._exact_factor

    def weights_and_bias(self) -> tuple[Array, Scalar]:
        return self.design.weights_and_bias(self.theta)


def merge(so_far: Reduced | None, chunk: Design, mean_weight: float = 1.0) -> Reduced:
    """The rows so far and the chunk's, whose weights were divided by `mean_weight`."""
    N, resolution, weight = chunk.N, chunk.resolution, mean_weight
    old = zeros((0, chunk.width), like=chunk.t)
    if so_far is not None:
        if namespace(so_far.t) is not chunk.xp:
            raise TypeError("X must be in the same library as the earlier rows")
        N, resolution = N + so_far.N, max(resolution, so_far.resolution)
        weight = (chunk.N * mean_weight + so_far.N * so_far.mean_weight) / N
        old = so_far.triangle * (so_far.mean_weight / mean_weight) ** 0.5
        old[0, :] += old[0, 0] * (so_far.shift - chunk.shift)
    with np.errstate(all="ignore"):
        R = _triangle(old, chunk) * (mean_weight / weight) ** 0.5
    return Reduced(R, chunk.shift, N, resolution, weight)


def _triangle(old: Array, chunk: Design) -> Array:
    """The Gram matrix is far cheaper than QR, and as good where all the rows fix every weight."""
    if not chunk.is_small:
        with contextlib.suppress(IllConditioned):
            return _by_gram(old, chunk)
    return qr_triangle(chunk.xp.concat([old, chunk.triangle]))


def _by_gram(old: Array, chunk: Design) -> Array:
    gram = old.T @ old + chunk.gram
    factor = factor_gram(chunk, gram, 0.0, COVARIANCE_ERROR)
    R = zeros(gram.shape, like=gram)
    R[:-1, :-1], R[:-1, -1] = cholesky(gram[:-1, :-1]), factor.z
    total = float(gram[-1, -1])
    unexplained = total - length(factor.z) ** 2
    if unexplained * COVARIANCE_ERROR > EPS * total:
        R[-1, -1] = unexplained**0.5
    else:  # in a close fit that difference cancels
        theta = factor.z @ factor.W
        R[-1, -1] = math.hypot(length(old @ with_target(theta)), residual_length(chunk, theta))
    return R
