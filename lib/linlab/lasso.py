"""The lasso: a penalty that sets weights to exactly zero (lesson 09)."""

import numpy as np

from ._arrays import Array, Scalar, namespace
from ._checks import checked
from ._rules import LAZY_X
from .descent import gradient_step
from .learning_rates import max_learning_rate
from .linalg.columns import centered
from .linalg.lasso_path import Goal, solve_lasso
from .linalg.many_lambdas import lasso_fits
from .model import add_bias_column

TOL = 1e-8
MAX_STEPS = 10_000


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
    moved = X - X[0, :]  # changes nothing but the rounding, since t − t̄ sums to zero
    return xp.max(abs(moved.T @ centered(t)[0])) / X.shape[0]


@checked()
def lasso_step(
    X: Array, t: Array, w: Array, b: Scalar, alpha: float, lam: float
) -> tuple[Array, Scalar]:
    """One proximal step: a `gradient_step`, then w soft-thresholded by αλ.

    X is (N, D), t is (N,) and w is (D,).
    """
    w, b = gradient_step(X, t, w, b, alpha)
    return soft_threshold(w, alpha * lam), b


@checked(X=LAZY_X)
def fit_lasso(
    X: Array, t: Array, lam: float, *, tol: float = TOL, max_steps: int = MAX_STEPS
) -> tuple[Array, Scalar]:
    """The (w, b) that minimises J + λ‖w‖₁: the point that `lasso_step` leaves where it is.

    X is (N, D), t is (N,) and w is (D,). The duality gap proves that the objective is within a
    relative `tol` of the least. If `max_steps` rounds do not get there, it warns. It finds
    in a few rounds the point that `fit_lasso_by_definition` approaches in thousands of steps.
    """
    return solve_lasso(X, t, lam, Goal(tol, max_steps))


def fit_lasso_by_definition(
    X: np.ndarray, t: np.ndarray, lam: float, steps: int = 10_000
) -> tuple[np.ndarray, float]:
    """The lecture's loop: repeat `lasso_step` from zero, at half the largest stable rate."""
    alpha = max_learning_rate(add_bias_column(X)) / 2
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(steps):
        w, b = lasso_step(X, t, w, b, alpha, lam)
    return w, b


@checked(X=LAZY_X)
def lasso_path(
    X: Array, t: Array, lams: Array, *, tol: float = TOL, max_steps: int = MAX_STEPS
) -> tuple[Array, Array]:
    """(W, b): `fit_lasso` for each λ, each starting from the last, ready for `predict_many`.

    X is (N, D), t is (N,), lams is (L,), W is (L, D) and b is (L,).
    """
    fits = lasso_fits(X, t, lams, Goal(tol, max_steps))
    return fits[1:, :].T, fits[0, :]
