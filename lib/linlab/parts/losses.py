"""Losses: what one sample's miss costs."""

from dataclasses import dataclass
from typing import ClassVar

from .._arrays import Array, Scalar, namespace
from ..lasso import soft_threshold
from ..linalg.columns import column_means, median
from ..model import absolute_error, squared_error
from .base import Part


@dataclass
class Squared(Part):
    """½(y − t)². The best constant prediction is the mean."""

    smooth: ClassVar[bool] = True
    power: ClassVar[int] = 2  # doubling every miss multiplies the loss by 2^power

    def value(self, y: Array, t: Array) -> Array:
        return squared_error(y, t)

    def derivative(self, y: Array, t: Array) -> Array:
        return y - t

    def center_and_scale(self, t: Array) -> tuple[Scalar, float]:
        """The best constant, and its typical miss."""
        center = column_means(t)
        return center, float(namespace(t).std(t - center))


@dataclass
class Absolute(Part):
    """|y − t|. The best constant prediction is the median, which an outlier barely moves."""

    smooth: ClassVar[bool] = False
    power: ClassVar[int] = 1

    def value(self, y: Array, t: Array) -> Array:
        return absolute_error(y, t)

    def derivative(self, y: Array, t: Array) -> Array:
        return namespace(y).sign(y - t)

    def proximal(self, residual: Array, step: float) -> Array:
        """The r that minimises step·|r| + ½(r − residual)²."""
        return soft_threshold(residual, step)

    def center_and_scale(self, t: Array) -> tuple[Scalar, float]:
        """The best constant, and its typical miss."""
        center = median(t)
        misses = abs(t - center)
        return center, float(median(misses)) or float(namespace(t).mean(misses))


Loss = Squared | Absolute
