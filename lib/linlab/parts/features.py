"""Feature maps for any number of columns: the bases of lesson 06, and the two scalings.

None of them makes a column of ones, because the model has its own, unpenalised, bias.
"""

import itertools
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

from .._arrays import Array, device, namespace, stack
from .._checks import check
from .._rules import whole
from ..bases import fourier_basis, gaussian_basis, polynomial_basis, sigmoid_basis
from ..scaling import mean_and_deviation, mean_and_inverse_root
from .base import Part, checked_like_training


class FeatureMap(Part):
    """Learns what it needs from the training rows in `fit`, and maps any rows in `transform`."""

    def fit(self, X: Array, t: object = None) -> Self:
        (X,) = check(X=X)
        self._learn(X)
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X: Array) -> Array:
        return self._map(checked_like_training(self, X))

    def _learn(self, X: Array) -> None:
        pass

    def _map(self, X: Array) -> Array:
        raise NotImplementedError


@dataclass
class Standardize(FeatureMap):
    """`standardize`: each column to mean 0 and deviation 1."""

    def _learn(self, X: Array) -> None:
        self.mean_, self.deviation_ = mean_and_deviation(X)

    def _map(self, X: Array) -> Array:
        return (X - self.mean_) / self.deviation_


@dataclass
class Whiten(FeatureMap):
    """`whiten`: the columns to mean 0 and covariance I."""

    def _learn(self, X: Array) -> None:
        self.mean_, self.root_ = mean_and_inverse_root(X)

    def _map(self, X: Array) -> Array:
        return (X - self.mean_) @ self.root_


@dataclass
class Polynomial(FeatureMap):
    """Every product of up to `degree` columns: x₁, x₂, x₁², x₁x₂, x₂², …

    Without `interactions`, only the powers of each column by itself.
    """

    degree: int = 2
    interactions: bool = True

    def _map(self, X: Array) -> Array:
        (degree,) = check(degree=self.degree)
        if degree == 0 or not self.interactions:
            return _each_column(X, lambda x, _: polynomial_basis(x, degree))
        columns = [X[:, j] for j in range(X.shape[1])]
        products = (
            math.prod(factors)
            for count in range(1, degree + 1)
            for factors in itertools.combinations_with_replacement(columns, count)
        )
        return stack(products, axis=1)


@dataclass
class Fourier(FeatureMap):
    """`fourier_basis` of each column."""

    harmonics: int = 3
    period: float = 1.0

    def _map(self, X: Array) -> Array:
        return _each_column(X, lambda x, _: fourier_basis(x, self.harmonics, self.period))


@dataclass
class _Centred(FeatureMap):
    """One function at each of some centres, for each column."""

    centers: int | Array = 10
    width: float | None = None
    basis: ClassVar[Callable[[Array, Array, float], Array]]

    def _learn(self, X: Array) -> None:
        self.centers_ = [self._centers_for(X[:, j]) for j in range(X.shape[1])]
        self.widths_ = [_spacing(c) if self.width is None else self.width for c in self.centers_]

    def _centers_for(self, x: Array) -> Array:
        if not isinstance(self.centers, numbers.Real):
            return check(x=x, centers=self.centers)[1]
        xp, count = namespace(x), whole(2)("centers", self.centers)
        ends = float(xp.min(x)), float(xp.max(x))
        return xp.linspace(*ends, count, dtype=x.dtype, device=device(x))

    def _map(self, X: Array) -> Array:
        return _each_column(X, lambda x, j: type(self).basis(x, self.centers_[j], self.widths_[j]))


class Gaussian(_Centred):
    """`gaussian_basis` of each column.

    `centers` is an array, or how many to spread over the column's training range. `width` is by
    default the distance between neighbouring centres.
    """

    basis = gaussian_basis


class Sigmoid(_Centred):
    """`sigmoid_basis` of each column, with `centers` and `width` as for `Gaussian`."""

    basis = sigmoid_basis


def _each_column(X: Array, basis: Callable[[Array, int], Array]) -> Array:
    return namespace(X).concat([basis(X[:, j], j)[:, 1:] for j in range(X.shape[1])], axis=1)


def _spacing(centers: Array) -> float:
    xp = namespace(centers)
    return float(xp.max(centers) - xp.min(centers)) / max(centers.shape[0] - 1, 1) or 1.0
