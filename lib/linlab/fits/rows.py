"""The training rows as a fit saw them, kept for the error bars that are asked for later."""

from functools import cached_property

import numpy as np

from .._arrays import Array, floats, in_float64, take_rows, to_numpy
from .._checks import require_finite
from ..linalg.design import Design
from ..linalg.triangular import EPS
from .linear import LinearFit
from .weights import weighted_rows


class Rows:
    """Features, targets and weights. X may be the caller's own array, which is not copied."""

    def __init__(self, X: Array, t: Array, weights: Array, mean_weight: float) -> None:
        self.X, self.t, self.weights, self.mean_weight = X, t, weights, mean_weight

    def keep(self) -> None:
        """Note a checksum for `have_changed`. NaN in X shows in it too."""
        self._checksum = self._sums()
        if not np.isfinite(self._checksum).all():
            require_finite("X", self.X)

    def _sums(self) -> np.ndarray:
        with np.errstate(all="ignore"):  # π, so that a row whose target is 0 counts too
            return to_numpy(floats(self.t + np.pi, like=self.X) @ self.X)

    def have_changed(self) -> bool:
        """Whether the caller has since written to X or t."""
        sums = self._sums()
        if sums.tobytes() == self._checksum.tobytes():
            return False
        # Another number of threads adds in another order.
        return not np.allclose(sums, self._checksum, 1e4 * np.finfo(sums.dtype).eps, 0)

    def design(self) -> Design:
        with np.errstate(all="ignore"):
            return Design(self.X, self.t, self.weights)

    @cached_property
    def linear(self) -> LinearFit:
        return LinearFit(self.design()).trusting_float32()

    def for_optimizer(self, is_penalised: bool) -> tuple[Array, Array]:
        """(X, t). They stay float32 only where that marks some columns as dependent."""
        X = in_float64(self.X)
        if X is self.X or is_penalised or self.linear.design.resolution == EPS:
            return X, in_float64(self.t)
        return self.X, self.t

    def take(self, rows: np.ndarray) -> "Rows":
        weights = None if self.weights is None else take_rows(self.weights, rows)
        return Rows(*weighted_rows(take_rows(self.X, rows), take_rows(self.t, rows), weights))
