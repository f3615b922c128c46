"""Means and sizes of columns that survive huge offsets and extreme units."""

from .._arrays import Array, namespace


def column_means(X: Array) -> Array:
    """The mean along the first axis. A constant column gives its value exactly."""
    xp = namespace(X)
    rough = xp.mean(X, axis=0)
    return rough + xp.mean(X - rough, axis=0)


def power_of_two(sizes: Array) -> Array:
    """The power of two at or below each size, and 1 for 0. Dividing by it rounds nothing."""
    xp = namespace(sizes)
    return 2.0 ** xp.floor(xp.log2(xp.where(sizes > 0, sizes, xp.ones_like(sizes))))


def column_peaks(X: Array) -> Array:
    """A power of two near each column's largest entry. Over it, squares cannot overflow."""
    xp = namespace(X)
    return power_of_two(xp.max(abs(X), axis=0))
