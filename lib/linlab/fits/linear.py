"""A least-squares fit that keeps what its error bars need. Each part is worked out when asked."""

import copy
from functools import cached_property
from typing import Self

import numpy as np

from .._arrays import Array, Scalar, floats, length, to_numpy
from ..linalg.columns import column_norms
from ..linalg.design import Design
from ..linalg.factor import Factor, factor_triangle, factorize
from ..linalg.refine import refine
from ..linalg.solve import GRAM_ERROR
from ..linalg.triangular import EPS

COVARIANCE_ERROR = 1e-11
"""The most that a Gram matrix may lose here, since the covariance is not refined as w is."""

CLEAR_EFFECT = 16
"""An F statistic this large is four standard errors from zero."""


class LinearFit:
    """The parameters θ of a design, whose covariance is noise_variance·WᵀW with the factor's W."""

    def __init__(self, design: Design) -> None:
        self.design, self.xp = design, design.xp
        self._first_factor = self._factorize()
        self.rank = self._first_factor.W.shape[0]

    def _factorize(self) -> Factor:
        with np.errstate(all="ignore"):
            return factorize(self.design, 0.0, GRAM_ERROR)

    @property
    def factor(self) -> Factor:
        if self._first_factor.error > COVARIANCE_ERROR:
            return self._exact_factor
        return self._first_factor

    @cached_property
    def _exact_factor(self) -> Factor:
        with np.errstate(all="ignore"):
            return factor_triangle(self.design, 0.0)

    def weights_and_bias(self) -> tuple[Array, Scalar]:
        with np.errstate(all="ignore"):
            return refine(self.design, self._first_factor, 0.0)

    @cached_property
    def theta(self) -> Array:
        return self.factor.z @ self.factor.W

    @cached_property
    def residual_length(self) -> float:
        """‖y − t‖, from ‖t‖² − ‖z‖², unless the fit is so close that the difference cancels."""
        factor = self.factor
        total = float(factor.norms[-1])
        share = 1 - (length(factor.z) / total) ** 2 if total else 0.0
        if share * COVARIANCE_ERROR > factor.error:
            return total * share**0.5
        return residual_length(self.design, self.theta)

    @property
    def degrees_of_freedom(self) -> int:
        """N less the number of parameters, where dependent columns count once."""
        if self.rank >= self.design.N:
            raise ValueError(
                f"X has {self.design.N} rows for {self.rank} parameters, so the fit is exact and "
                "says nothing about the noise: error bars need more rows than parameters"
            )
        return self.design.N - self.rank

    @property
    def deviation(self) -> float:
        """σ, the root of the noise variance."""
        return self.residual_length / self.degrees_of_freedom**0.5

    def standard_errors(self) -> tuple[Array, float]:
        """Those of (w, b)."""
        sigma, factor = self.deviation, self.factor
        return sigma * factor.spreads[1:], sigma * factor.bias_spread(self.design)

    def directions(self, X: Array, ones: Array = 1.0) -> Array:
        """The rows [ones X], in coordinates where the design is orthonormal. ones may be (M, 1)."""
        W = self.factor.W
        return (floats(X, like=W) - ones * self.design.shift[1:-1]) @ W[:, 1:].T + ones * W[:, 0]

    def leverage(self, X: Array) -> Array:
        """a(AᵀA)⁻¹aᵀ for each row: the variance of its fitted mean, over that of the noise."""
        return self.xp.sum(self.directions(X) ** 2, axis=1)

    def determined(self, X: Array, ones: Array) -> np.ndarray:
        """For each row [ones X], whether every best θ gives it the same value.

        That is so where it is a mix of the design's rows, and then AᵀA·WᵀW leaves it as it is.
        """
        if self.rank == self.design.width - 1:
            return np.ones(X.shape[0], dtype=bool)
        R, W = self.design.triangle[:, :-1], self.factor.W
        rows = to_numpy(self.xp.concat([ones, X - ones * self.design.shift[1:-1]], axis=1))
        kept = to_numpy(self.directions(X, ones) @ (R @ W.T).T @ R)
        units = to_numpy(self.factor.norms[:-1]) + 1e-150
        moved, size = abs((kept - rows) / units).max(axis=1), abs(rows / units).max(axis=1)
        return moved <= max(self.design.resolution**0.5, 1e-6) * size

    def trusting_float32(self) -> Self:
        """This fit, or the one that takes float32 data as exact, if that is clearly better.

        A direction that might be only rounding can be real, as in a cubic of the years. Rounding
        has nothing to do with the target, so the target tells which it is.
        """
        if self.design.resolution == EPS or self.rank == min(self.design.width - 1, self.design.N):
            return self
        design = copy.copy(self.design)
        design.resolution = EPS
        other = type(self)(design)
        if not self.rank < other.rank < design.N:
            return self
        gain = (self.residual_length**2 - other.residual_length**2) / (other.rank - self.rank)
        return other if gain > CLEAR_EFFECT * other.deviation**2 else self


def residual_length(design: Design, theta: Array) -> float:
    """‖Aθ − t‖, by a pass over the rows."""
    residuals = (X @ theta[1:] + one * theta[0] - t for one, X, t in design.parts())
    return length(np.array([float(column_norms(r[:, None])[0]) for r in residuals]))
