"""Products of columns, which can be taken about any origin."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from .._arrays import Array, floats, namespace, stack, to_numpy
from .._checks import check
from ..tables import Feature
from .features import FeatureMap

Term = tuple[int, ...]
"""The columns that are multiplied, in order: (0, 0, 2) is x₀²x₂."""


@dataclass
class Polynomial(FeatureMap):
    """Every product of up to `degree` columns: x₁, x₂, x₁², x₁x₂, x₂², …

    Without `interactions`, only the powers of each column by itself. A product has at most one
    indicator of each categorical column, since a second would repeat it or make it zero.
    """

    degree: int = 2
    interactions: bool = True

    def learn(self, X: Array, weights: Array, inputs: list[Feature]) -> None:
        (degree,) = check(degree=self.degree)
        columns, counts = range(len(inputs)), range(1, degree + 1)
        if self.interactions:
            terms = [c for k in counts for c in itertools.combinations_with_replacement(columns, k)]
        else:
            terms = [(j,) * k for j in columns for k in counts]
        self.terms_ = [term for term in terms if _has_each_category_once(term, inputs)]
        self.origin_ = np.zeros(len(inputs))

    def move_origin(self, X: Array, inputs: list[Feature], only_if_far: bool) -> None:
        """Take powers about the middle of each column from now on. They span the same curves.

        Far from zero, as years and Unix times are, the plain powers differ only in their rounding.
        """
        low, high = (to_numpy(end(X, axis=0)) for end in (namespace(X).min, namespace(X).max))
        middle = low / 2 + high / 2
        moves = np.array([feature.category is None for feature in inputs]) & (self.degree > 1)
        if only_if_far:
            moves &= high - low <= abs(middle)
        self.origin_ = np.where(moves, middle, 0.0)

    def expansion(self) -> np.ndarray:
        """The matrix that turns (b, w) for the powers about the origin into those about zero."""
        places: dict[Term, int] = {term: i for i, term in enumerate([(), *self.terms_])}
        matrix = np.zeros((len(places), len(places)))
        for term, place in places.items():
            powers = Counter(term)
            for kept in itertools.product(*(range(power + 1) for power in powers.values())):
                lower = tuple(j for j, k in zip(powers, kept, strict=True) for _ in range(k))
                matrix[places[lower], place] = math.prod(
                    math.comb(power, k) * (-self.origin_[j]) ** (power - k)
                    for (j, power), k in zip(powers.items(), kept, strict=True)
                )
        return matrix

    def apply(self, X: Array) -> Array:
        X = X - floats(self.origin_, like=X)
        products: dict[Term, Array] = {(): 1.0}
        for term in self.terms_:
            products[term] = products[term[:-1]] * X[:, term[-1]]
        return stack(map(products.get, self.terms_), axis=1) if self.terms_ else X[:, :0]

    def outputs(self, inputs: list[Feature]) -> list[Feature]:
        def name(j: int, power: int) -> str:
            return inputs[j].name if power == 1 else f"{inputs[j].name}^{power}"

        return [Feature("*".join(itertools.starmap(name, Counter(t).items()))) for t in self.terms_]

    def needs_every_row(self) -> bool:
        return False


def _has_each_category_once(term: Term, inputs: list[Feature]) -> bool:
    categories = [inputs[j].category for j in term if inputs[j].category is not None]
    return len(set(categories)) == len(categories)
