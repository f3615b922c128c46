"""The lasso: a penalty that sets weights to exactly zero (lesson 09)."""

import warnings

from ._arrays import Array, Scalar, namespace, zeros
from ._checks import checked
from .descent import gradient_step
from .direct import fit_linear
from .learning_rates import max_learning_rate
from .linalg.columns import column_means
from .scaling import mean_and_deviation


@checked()
def lq_penalty(w: Array, q: float) -> Scalar:
    """Σ|wⱼ|^q, for q > 0. w is (D,)."""
    xp = namespace(w)
    return xp.sum(abs(w) ** q)


@checked()
def soft_threshold(z: Array | float, gamma: Array | float) -> Array:
    """sign(z)·max(|z| − γ, 0): z moved toward zero by γ, stopping at zero.

    z is a number or an array of any shape, and so is the result.
    """
    xp = namespace(z)
    return z - xp.clip(z, -gamma, gamma)


@checked()
def lasso_max_lambda(X: Array, t: Array) -> Scalar:
    """max |Xᵀ(t − t̄)| / N: the least λ at which the lasso has w = 0. X is (N, D), t is (N,)."""
    xp = namespace(X)
    return xp.max(abs((X - column_means(X)).T @ (t - column_means(t)))) / X.shape[0]


@checked()
def lasso_step(
    X: Array, t: Array, w: Array, b: Scalar, alpha: float, lam: float
) -> tuple[Array, Scalar]:
    """One proximal step: a `gradient_step`, then w soft-thresholded by αλ.

    X is (N, D), t is (N,) and w is (D,).
    """
    w, b = gradient_step(X, t, w, b, alpha)
    return soft_threshold(w, alpha * lam), b


@checked()
def fit_lasso(X: Array, t: Array, lam: float) -> tuple[Array, Scalar]:
    """The (w, b) that minimises J + λ‖w‖₁. X is (N, D), t is (N,) and w is (D,)."""
    if lam == 0:
        return fit_linear(X, t)
    xp = namespace(X)
    N = X.shape[0]
    (mean, unit), t_mean = mean_and_deviation(X), column_means(t)
    Z, u = (X - mean) / unit, t - t_mean
    alpha = min(max_learning_rate(Z) / 2, 1.0)
    v = ahead = zeros(X.shape[1], like=X)
    age = 0
    for step in range(200_000):
        new = soft_threshold(ahead - alpha * Z.T @ (Z @ ahead - u) / N, alpha * lam / unit)
        age = 0 if (ahead - new) @ (new - v) > 0 else age + 1
        v, ahead = new, new + age / (age + 3) * (new - v)
        if step % 20 == 0:
            r = u - Z @ v
            theta = r * lam / max(lam, xp.max(abs(Z.T @ r * unit)) / N)
            primal = r @ r / (2 * N) + lam * xp.sum(abs(v / unit))
            if primal - (theta @ u - theta @ theta / 2) / N <= 1e-9 * primal:
                break
    else:
        warnings.warn("fit_lasso did not converge", stacklevel=3)
    return v / unit, t_mean - mean @ (v / unit)
