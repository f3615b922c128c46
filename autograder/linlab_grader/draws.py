"""Random inputs that several lessons' checks share.

Nothing in them is centred, square or zero by accident, since wrong answers hide behind those.
"""

from collections.abc import Iterator

import numpy as np

Shape = tuple[int, int]
# Rows and columns. No N is a small multiple of its D, so a factor of one is not taken for another.
EVERYDAY: tuple[Shape, ...] = ((5, 3), (11, 2), (23, 7))
# One column, one row, square, and more columns than rows.
EDGES: tuple[Shape, ...] = ((6, 1), (1, 3), (4, 4), (3, 7))


def floats(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Of both signs, about a centre that is not zero."""
    return rng.normal(rng.uniform(0.7, 1.5), 2, shape)


def integers(rng: np.random.Generator, *shape: int) -> np.ndarray:
    return rng.integers(-6, 10, shape)


def nonzero(rng: np.random.Generator) -> float:
    """A number of either sign that is well clear of 0, 1 and every other whole number."""
    return float(rng.choice([-1, 1]) * (rng.integers(1, 4) + rng.uniform(0.2, 0.8)))


def models(
    rng: np.random.Generator, shapes: tuple[Shape, ...] = EVERYDAY
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, float]]:
    """X, t, w and b, for each shape."""
    for n, d in shapes:
        yield floats(rng, n, d), floats(rng, n), floats(rng, d), nonzero(rng)


def integer_models(
    rng: np.random.Generator,
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, float]]:
    """Integer data, with parameters that are fractions, whole numbers, and one of each."""
    yield integers(rng, 7, 3), integers(rng, 7), floats(rng, 3), nonzero(rng)
    yield integers(rng, 9, 2), integers(rng, 9), rng.integers(1, 5, 2), nonzero(rng)
    yield integers(rng, 13, 4), integers(rng, 13), rng.integers(1, 5, 4), int(rng.integers(2, 6))
    yield floats(rng, 5, 2), integers(rng, 5), rng.integers(1, 5, 2), int(rng.integers(2, 6))
