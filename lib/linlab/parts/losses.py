"""Losses: what one sample's miss costs."""

from dataclasses import dataclass
from typing import ClassVar

from .._arrays import Array, Scalar, namespace
from .._checks import check
from ..fits.weights import middle_values, weighted_means
from ..lasso import soft_threshold
from ..model import absolute_error, squared_error
from .base import Part


@dataclass
class Squared(Part):
    """½(y − t)². The best constant prediction is the mean."""

    smooth: ClassVar[bool] = True
    power: ClassVar[int] = 2  # in a unit half as large, the loss is 2^power times as much

    def value(self, y: Array, t: Array) -> Array:
        return squared_error(y, t)

    def derivative(self, y: Array, t: Array) -> Array:
        return y - t

    def center_and_scale(self, t: Array, weights: Array) -> tuple[Scalar, float]:
        """The best constant, and its typical miss."""
        center = weighted_means(t, weights)
        return center, float(weighted_means((t - center) ** 2, weights)) ** 0.5


@dataclass
class Absolute(Part):
    """|y − t|. The best constant prediction is the median, which an outlier barely moves."""

    smooth: ClassVar[bool] = False
    power: ClassVar[int] = 1

    def value(self, y: Array, t: Array) -> Array:
        return absolute_error(y, t)

    def derivative(self, y: Array, t: Array) -> Array:
        return namespace(y).sign(y - t)

    def proximal(self, residual: Array, step: Array) -> Array:
        """The r that minimises step·|r| + ½(r − residual)²."""
        return soft_threshold(residual, step)

    def center_and_scale(self, t: Array, weights: Array) -> tuple[Scalar, float]:
        """The best constant, and its typical miss."""
        _, center = middle_values(t, weights)
        misses = abs(t - center)
        return center, middle_values(misses, weights)[1] or float(weighted_means(misses, weights))


@dataclass
class Huber(Part):
    """½r² up to |r| = delta, and delta·(|r| − ½delta) beyond, where r = y − t.

    `delta` is in the units of t. Left out, it is 1.345 robust deviations of the fit's own
    residuals, and `Regressor` keeps it in `delta_`.
    """

    delta: float | None = None
    smooth: ClassVar[bool] = True
    power: ClassVar[int] = 2

    def value(self, y: Array, t: Array) -> Array:
        slope = self.derivative(y, t)
        return slope * (y - t - slope / 2)

    def derivative(self, y: Array, t: Array) -> Array:
        (delta,) = check(delta=self.delta)
        return namespace(y).clip(y - t, -delta, delta)

    def center_and_scale(self, t: Array, weights: Array) -> tuple[Scalar, float]:
        """A good constant, and the typical slope of its loss, which tolerances are measured by."""
        center, miss = Absolute().center_and_scale(t, weights)
        return center, min(miss, *check(delta=self.delta))


Loss = Squared | Absolute | Huber


def in_units(loss: Loss, unit: float) -> Loss:
    """The same loss, for a target that is divided by `unit`."""
    return Huber(check(delta=loss.delta)[0] / unit) if isinstance(loss, Huber) else loss
