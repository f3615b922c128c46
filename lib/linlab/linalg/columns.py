"""Means and sizes of columns that survive huge offsets and extreme units."""

from .._arrays import Array, column_squares, namespace


def column_means(X: Array) -> Array:
    """The mean along the first axis. A constant column gives its value exactly."""
    xp = namespace(X)
    rough = xp.mean(X, axis=0)
    return rough + xp.mean(X - rough, axis=0)


def centered(X: Array) -> tuple[Array, Array]:
    """(X − mean, mean). The offsets go first, so that rounding them leaves no trace."""
    moved = X - X[0, ...]
    mean = namespace(X).mean(moved, axis=0)
    moved -= mean
    return moved, X[0, ...] + mean


def column_norms(X: Array) -> Array:
    """The length of each column, even where the squares of its entries would overflow."""
    unit = power_of_two_above(namespace(X).max(abs(X), axis=0)) if X.shape[0] else 1.0
    return unit * column_squares(X / unit) ** 0.5


def power_of_two_above(sizes: Array) -> Array:
    """The next power of two above each size, and 2 for 0. Dividing by it rounds nothing."""
    xp = namespace(sizes)
    return 2.0 ** (xp.floor(xp.log2(one_for_zero(sizes))) + 1)


def one_for_zero(sizes: Array) -> Array:
    """The sizes, made safe to divide by."""
    xp = namespace(sizes)
    return xp.where(sizes == 0, xp.ones_like(sizes), sizes)
