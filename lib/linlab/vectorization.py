"""Many models, lines or pairs at once, by broadcasting (lesson 02)."""

from ._arrays import Array, namespace, slices, take_rows
from ._checks import checked
from ._rules import Floats

CLOSE = 1e-4
"""Below this share of ‖a‖² + ‖b‖², a squared distance has lost four digits to cancellation."""


@checked(b=Floats(("K",), "any"))
def predict_many(X: Array, W: Array, b: Array) -> Array:
    """Y = XWᵀ + b: column k holds the predictions of model k.

    X is (N, D), W is (K, D), b is (K,) and Y is (N, K).
    """
    return X @ W.T + b


@checked()
def cost_surface(x: Array, t: Array, ws: Array, bs: Array) -> Array:
    """J of the line w·x + b for each w in ws and b in bs: (len(ws), len(bs)). x and t are (N,).

    A mean square is a variance plus a squared mean, and b moves only the mean, so no array of
    shape (len(ws), len(bs), N) is needed.
    """
    xp = namespace(x)
    residuals = ws[:, None] * x - t
    variance = xp.var(residuals, axis=1, keepdims=True)
    mean = xp.mean(residuals, axis=1, keepdims=True) + bs
    return (variance + mean**2) / 2


@checked()
def squared_distances(A: Array, B: Array) -> Array:
    """‖a − b‖² = ‖a‖² + ‖b‖² − 2a·b for each row a of A and b of B, never below zero.

    A is (N_A, D), B is (N_B, D) and the result is (N_A, N_B).
    """
    xp = namespace(A)
    # Distances do not depend on the origin, and the formula cancels least near it.
    origin = xp.sum(B, axis=0) / max(B.shape[0], 1)
    a, b = A - origin, B - origin
    lengths = xp.sum(a**2, axis=1)[:, None] + xp.sum(b**2, axis=1)
    distances = lengths - (2 * a) @ b.T
    close = distances < CLOSE * lengths
    if xp.any(close):
        distances[close] = _pair_by_pair(A, B, *xp.nonzero(close))
    return distances


def _pair_by_pair(A: Array, B: Array, i: Array, j: Array) -> Array:
    """‖A[i] − B[j]‖² from the differences themselves, a few megabytes at a time."""
    xp = namespace(A)
    pieces = slices(i.shape[0], 1 + 2**18 // A.shape[1])
    differences = (take_rows(A, i[piece]) - take_rows(B, j[piece]) for piece in pieces)
    return xp.concat([xp.sum(difference**2, axis=1) for difference in differences])
