"""Ridge regression: least squares that also pays for large weights (lesson 08)."""

import numpy as np

from ._arrays import Array, Scalar, namespace
from ._checks import checked
from ._rules import LAZY_X
from .descent import cost_gradient
from .linalg.solve import solve_least_squares
from .model import cost


@checked()
def l2_penalty(w: Array) -> Scalar:
    """R = ½‖w‖². w is (D,)."""
    xp = namespace(w)
    return xp.sum(w**2) / 2


@checked()
def ridge_cost(X: Array, t: Array, w: Array, b: Scalar, lam: float) -> Scalar:
    """J + λ·½‖w‖². X is (N, D), t is (N,) and w is (D,)."""
    return cost(X, t, w, b) + lam * l2_penalty(w)


@checked()
def ridge_gradient(X: Array, t: Array, w: Array, b: Scalar, lam: float) -> tuple[Array, Scalar]:
    """(∂J/∂w + λw, ∂J/∂b): the bias is not penalised. X is (N, D), t is (N,) and w is (D,)."""
    dw, db = cost_gradient(X, t, w, b)
    return dw + lam * w, db


@checked(X=LAZY_X)
def ridge_solution(X: Array, t: Array, lam: float) -> Array:
    """w = (XᵀX + λN·I)⁻¹Xᵀt, with every column penalised alike.

    X is (N, D), t is (N,) and w is (D,). λ = 0 gives `least_squares`.
    """
    w, _ = solve_least_squares(X, t, ridge=lam * X.shape[0], bias=False)
    return w


@checked(X=LAZY_X)
def fit_ridge(X: Array, t: Array, lam: float) -> tuple[Array, Scalar]:
    """The (w, b) that minimises J + λ·½‖w‖²: `ridge_solution` on centred data, then b = t̄ − x̄·w.

    X is (N, D), t is (N,) and w is (D,). λ = 0 gives `fit_linear`. It equals
    `fit_ridge_by_definition`, and also copes with dependent columns and with rounding.
    """
    return solve_least_squares(X, t, ridge=lam * X.shape[0], bias=True)


def fit_ridge_by_definition(X: np.ndarray, t: np.ndarray, lam: float) -> tuple[np.ndarray, float]:
    """The lecture's formula: centre, solve (XᵀX + λN·I)w = Xᵀt, and let b restore the means."""
    N, D = X.shape
    x_mean, t_mean = X.mean(axis=0), t.mean()
    X_c, t_c = X - x_mean, t - t_mean
    w = np.linalg.solve(X_c.T @ X_c + lam * N * np.eye(D), X_c.T @ t_c)
    return w, t_mean - x_mean @ w
