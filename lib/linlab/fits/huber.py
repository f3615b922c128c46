"""The least Huber loss, by Newton's method in coordinates where the design is orthonormal.

The loss is quadratic once it is known which rows are within delta, so the last step is exact.
"""

import numpy as np

from .._arrays import Array, Scalar, namespace, to_numpy
from ..errors import warn_not_converged
from ..linalg.columns import median
from ..linalg.design import Design
from ..linalg.factor import factorize
from ..linalg.triangular import EPS
from .linear import COVARIANCE_ERROR

TOL = 1e-11
MAX_STEPS = 500
LEAST_DAMPING = 1e-10


def solve_huber(X: Array, t: Array, delta: float) -> tuple[Array, Scalar]:
    """(w, b) in float64; the shortest such w if the columns are dependent."""
    design = Design(X, t, bias=True)
    with np.errstate(all="ignore"):
        W = factorize(design, 0.0, COVARIANCE_ERROR).W
    # An outlier drags the mean along, and subtracting that would round the other targets.
    design.shift[-1] = median(design.t)
    table = design.block(slice(0, design.N))
    return design.weights_and_bias(_newton(table[:, :-1] @ W.T, table[:, -1], delta) @ W)


def _newton(Q: Array, t: Array, delta: float) -> Array:
    """Rows beyond delta have no curvature, and too few may be within it to fix a step.

    So each gets the share `damping` of delta/|r|. With all of it this is reweighted least squares,
    which is safe and slow, and the share falls for as long as the steps come out too short.
    """
    xp = namespace(Q)
    z, damping = t @ Q, 0.1
    for _ in range(MAX_STEPS):
        r = Q @ z - t
        share = delta / xp.maximum(abs(r), delta * xp.ones_like(r))
        slopes, within = share * r, share == 1
        gradient = slopes @ Q
        rounding = 8 * EPS * (_norm(xp.where(within, t, slopes)) + _norm(z))
        if _norm(gradient) <= TOL * _norm(slopes) + rounding:
            return z
        scaled = Q * xp.sqrt(xp.where(within, share, damping * share))[:, None]
        step = -xp.linalg.solve(scaled.T @ scaled, gradient)
        length = _best_length(to_numpy(r), to_numpy(Q @ step), delta)
        z = z + length * step
        damping = max(damping / 10, LEAST_DAMPING) if length > 0.5 else min(damping * 3, 1.0)
    warn_not_converged(f"the Huber fit did not converge in {MAX_STEPS} steps: raise delta")
    return z


def _best_length(r: np.ndarray, move: np.ndarray, delta: float) -> float:
    """Roughly the s at which the loss of r + s·move is least, where its rising slope is zero."""

    def slope(length: float) -> float:
        return float(np.clip(r + length * move, -delta, delta) @ move)

    start, low, high, length = slope(0.0), 0.0, np.inf, 1.0
    for _ in range(60):
        here = slope(length)
        # A small positive slope can lie far past the least point, unless the loss is quadratic.
        if 0.1 * start <= here <= -1e-6 * start:
            return length
        low, high = (length, high) if here < 0 else (low, length)
        length = min(2 * length, (low + high) / 2)
    return low


def _norm(vector: Array) -> float:
    return float(vector @ vector) ** 0.5
