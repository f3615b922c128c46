"""A least-squares fit that keeps what its error bars need."""

from functools import cached_property

import numpy as np

from .._arrays import Array, floats, namespace
from ..linalg.design import Design, with_target
from ..linalg.factor import Factor, factorize
from ..linalg.refine import refine

COVARIANCE_ERROR = 1e-11
"""The most that a Gram matrix may lose here, since the covariance is not refined as w is."""


class LinearFit:
    """(w, b) in float64, and their covariance, which is noise_variance·WᵀW with the factor's W."""

    def __init__(self, design: Design) -> None:
        self.design, self.xp = design, design.xp
        with np.errstate(all="ignore"):
            self.factor: Factor = factorize(design, 0.0, COVARIANCE_ERROR)
            self.w, self.b = refine(design, self.factor, 0.0)
        self.rank = self.factor.W.shape[0]

    @property
    def degrees_of_freedom(self) -> int:
        """N less the number of parameters, where dependent columns count once."""
        if self.rank >= self.design.N:
            raise ValueError(
                f"X has {self.design.N} rows for {self.rank} parameters, so the fit is exact and "
                "says nothing about the noise: error bars need more rows than parameters"
            )
        return self.design.N - self.rank

    @cached_property
    def noise_variance(self) -> float:
        total, z = float(self.factor.norms[-1]) ** 2, self.factor.z
        unexplained = total - float(z @ z)
        # The difference cancels in a close fit, and only then is a pass over the rows needed.
        if not unexplained * COVARIANCE_ERROR > total * self.factor.error:
            unexplained = sum(float(r @ r) for r in map(self.residuals, self.design.blocks()))
        return unexplained / self.degrees_of_freedom

    @cached_property
    def theta(self) -> Array:
        """The parameters for the shifted table. Its bias is not taken from b, which can be huge."""
        return self.xp.concat([(self.factor.z @ self.factor.W)[:1], self.w])

    def residuals(self, block: Array) -> Array:
        return block @ with_target(self.theta)

    def directions(self, X: Array) -> Array:
        """The rows of X, with their ones, in coordinates where the design is orthonormal."""
        W = self.factor.W
        return (floats(X, like=W) - self.design.shift[1:-1]) @ W[:, 1:].T + W[:, 0]

    def leverage(self, X: Array) -> Array:
        """x(AᵀA)⁻¹xᵀ for each row: the variance of its fitted mean, over that of the noise."""
        return namespace(self.w).sum(self.directions(X) ** 2, axis=1)

    def standard_errors(self) -> Array:
        """(1 + D,): those of b, then w."""
        deviation = self.noise_variance**0.5
        errors = deviation * self.factor.spreads
        errors[0] = deviation * self.factor.bias_spread(self.design)
        return errors
