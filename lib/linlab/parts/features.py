"""Feature maps for any number of columns: the bases of lesson 06, and the two scalings.

None of them makes a column of ones, because the model has its own, unpenalised, bias. An indicator
has only two values, so no basis bends it.
"""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from .._arrays import Array, device, floats, in_float64, namespace, to_numpy, zeros
from .._checks import check
from .._rules import whole
from ..bases import fourier_basis, gaussian_basis, sigmoid_basis
from ..fits.linear import LinearFit
from ..fits.weights import weighted_rows
from ..linalg.design import Design
from ..scaling import mean_and_deviation
from ..tables import Columns, Feature
from .base import Part, require_fitted


class FeatureMap(Part):
    """Learns what it needs from the training rows in `fit`, and maps any rows in `transform`."""

    def fit(self, X: Any, t: object = None, sample_weight: Array = None) -> Self:
        columns = Columns(X, sample_weight)
        X = columns.encode(X, training=True, sample_weight=sample_weight)
        X, weights = check(X=X, sample_weight=sample_weight)
        columns.require_width(X)
        X, _, weights, _ = weighted_rows(X, X, weights)
        self.learn(in_float64(X), weights, columns.features)
        self.columns_, self.n_features_in_ = columns, columns.count
        return self

    def transform(self, X: Any) -> Array:
        require_fitted(self)
        (X,) = check(X=self.columns_.encode(X))
        self.columns_.require_width(X)
        return floats(self.apply(in_float64(X)), like=X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The name of each column of `transform`. A Pipeline gives the names of the inputs."""
        require_fitted(self)
        features = self.columns_.features
        if input_features is not None and not self.columns_.levels:
            features = [Feature(str(name)) for name in input_features]
        return np.array([feature.name for feature in self.outputs(features)], dtype=object)

    def learn(self, X: Array, weights: Array, inputs: list[Feature]) -> None:
        """`fit`, for checked float64 rows."""

    def apply(self, X: Array) -> Array:
        """`transform`, for checked float64 rows."""
        raise NotImplementedError

    def outputs(self, inputs: list[Feature]) -> list[Feature]:
        return inputs

    def needs_every_row(self) -> bool:
        """Whether what it learns from one chunk would not serve for the others."""
        return True


@dataclass
class Standardize(FeatureMap):
    """`standardize`: each column to mean 0 and deviation 1."""

    def learn(self, X: Array, weights: Array, inputs: list[Feature]) -> None:
        self.mean_, self.deviation_ = mean_and_deviation(X, weights)

    def apply(self, X: Array) -> Array:
        return (X - self.mean_) / self.deviation_


@dataclass
class Whiten(FeatureMap):
    """The columns to mean 0 and covariance I: `standardize` and then `whiten`.

    So units do not matter. Only directions that least squares would count as dependent map to zero.
    """

    def learn(self, X: Array, weights: Array, inputs: list[Feature]) -> None:
        xp, N = namespace(X), X.shape[0]
        self.mean_, deviation = mean_and_deviation(X, weights)
        fit = LinearFit(Design(X, zeros(N, like=X), weights))
        if fit.rank == 1:
            self.root_ = zeros((X.shape[1],) * 2, like=X)
            return
        # Any whitening is a rotation away from the symmetric one, and W gives an accurate one.
        # The columns' covariances with its directions, which are R·Wᵀ, show which rotation.
        W, R = fit.factor.W[1:, 1:], fit.design.triangle[1:, 1:-1]
        U, _, Vt = xp.linalg.svd((R @ W.T).T @ (R / deviation), full_matrices=False)
        self.root_ = N**0.5 * W.T @ (U @ Vt)

    def apply(self, X: Array) -> Array:
        return (X - self.mean_) @ self.root_

    def outputs(self, inputs: list[Feature]) -> list[Feature]:
        return [Feature(f"whitened({feature.name})") for feature in inputs]


class _EachColumn(FeatureMap):
    """The same few functions of each column."""

    def learn(self, X: Array, weights: Array, inputs: list[Feature]) -> None:
        self.is_bent_ = [feature.category is None for feature in inputs]

    def apply(self, X: Array) -> Array:
        blocks = [
            self._basis(X[:, j], j)[:, 1:] if is_bent else X[:, j : j + 1]
            for j, is_bent in enumerate(self.is_bent_)
        ]
        return namespace(X).concat(blocks, axis=1)

    def outputs(self, inputs: list[Feature]) -> list[Feature]:
        outputs: list[Feature] = []
        for j, feature in enumerate(inputs):
            outputs += map(Feature, self._names(feature.name, j)) if self.is_bent_[j] else [feature]
        return outputs

    def _basis(self, x: Array, j: int) -> Array:
        raise NotImplementedError

    def _names(self, name: str, j: int) -> list[str]:
        raise NotImplementedError


@dataclass
class Fourier(_EachColumn):
    """`fourier_basis` of each column."""

    harmonics: int = 3
    period: float = 1.0

    def _basis(self, x: Array, j: int) -> Array:
        return fourier_basis(x, self.harmonics, self.period)

    def _names(self, name: str, j: int) -> list[str]:
        counts = range(1, self.harmonics + 1)
        return [f"{wave}{k}({name})" for k in counts for wave in ("sin", "cos")]

    def needs_every_row(self) -> bool:
        return False


@dataclass
class _Centred(_EachColumn):
    """One function at each of some centres, for each column."""

    centers: int | Array = 10
    width: float | None = None
    basis: ClassVar[Callable[[Array, Array, float], Array]]

    def learn(self, X: Array, weights: Array, inputs: list[Feature]) -> None:
        super().learn(X, weights, inputs)
        self.centers_ = [self._centers_for(X[:, j]) for j in range(X.shape[1])]
        self.widths_ = [_spacing(c) if self.width is None else self.width for c in self.centers_]

    def needs_every_row(self) -> bool:
        return isinstance(self.centers, numbers.Real)

    def _centers_for(self, x: Array) -> Array:
        if not self.needs_every_row():
            return check(x=x, centers=self.centers)[1]
        xp, count = namespace(x), whole(2)("centers", self.centers)
        ends = float(xp.min(x)), float(xp.max(x))
        return xp.linspace(*ends, count, dtype=x.dtype, device=device(x))

    def _basis(self, x: Array, j: int) -> Array:
        return type(self).basis(x, self.centers_[j], self.widths_[j])

    def _names(self, name: str, j: int) -> list[str]:
        kind = type(self).__name__.lower()
        return [f"{kind}({name}, {center:.12g})" for center in to_numpy(self.centers_[j])]


class Gaussian(_Centred):
    """`gaussian_basis` of each column.

    `centers` is an array, or how many to spread over the column's training range. `width` is by
    default the distance between neighbouring centres.
    """

    basis = gaussian_basis


class Sigmoid(_Centred):
    """`sigmoid_basis` of each column, with `centers` and `width` as for `Gaussian`."""

    basis = sigmoid_basis


def _spacing(centers: Array) -> float:
    xp = namespace(centers)
    return float(xp.max(centers) - xp.min(centers)) / max(centers.shape[0] - 1, 1) or 1.0
