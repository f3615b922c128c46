"""The linear model, its losses, its cost and two metrics (lesson 01)."""

from ._arrays import Array, Scalar, namespace, ones
from ._checks import checked


@checked()
def predict(X: Array, w: Array, b: Scalar) -> Array:
    """y = Xw + b.

    X is (N, D), w is (D,), b is a number and y is (N,).
    """
    return X @ w + b


@checked()
def add_bias_column(X: Array) -> Array:
    """[1 X], so that the bias becomes the first weight.

    X is (N, D) and the result is (N, D + 1).
    """
    xp = namespace(X)
    return xp.concat([ones((X.shape[0], 1), like=X), X], axis=1)


@checked()
def squared_error(y: Array, t: Array) -> Array:
    """The loss ½(y − t)² of each sample. y, t and the result are (N,)."""
    return (y - t) ** 2 / 2


@checked()
def absolute_error(y: Array, t: Array) -> Array:
    """The loss |y − t| of each sample. y, t and the result are (N,)."""
    return abs(y - t)


@checked()
def cost(X: Array, t: Array, w: Array, b: Scalar) -> Scalar:
    """J = ‖Xw + b − t‖² / (2N), the mean of the squared-error loss.

    X is (N, D), t is (N,) and w is (D,).
    """
    xp = namespace(X)
    return xp.mean(squared_error(predict(X, w, b), t))


@checked()
def rmse(y: Array, t: Array) -> Scalar:
    """√(mean of (y − t)²): the typical miss, in the units of t. y and t are (N,)."""
    xp = namespace(y)
    return xp.sqrt(xp.mean((y - t) ** 2))


@checked()
def r_squared(y: Array, t: Array) -> Scalar:
    """R² = 1 − Σ(y − t)² / Σ(t − mean t)². y and t are (N,).

    A constant t leaves nothing to explain: R² is then 1 if y equals it, and otherwise 0.
    """
    xp = namespace(y)
    unexplained = xp.sum((y - t) ** 2)
    if xp.all(t == t[0]):
        return 1 - xp.sign(unexplained)
    return 1 - unexplained / xp.sum((t - xp.mean(t)) ** 2)
