"""The direct solution: set the gradient to zero and solve (lesson 03)."""

from ._arrays import Array, Scalar, namespace
from ._checks import checked
from ._rules import LAZY_X
from .linalg.columns import column_means
from .linalg.solve import solve_least_squares


@checked()
def fit_line(x: Array, t: Array) -> tuple[Scalar, Scalar]:
    """The best line (w, b): w = Σ(x − x̄)(t − t̄) / Σ(x − x̄)² and b = t̄ − w·x̄.

    x and t are (N,). Centring first keeps it accurate far from zero. A constant x gives w = 0.
    """
    xp = namespace(x)
    x_mean, t_mean = column_means(x), column_means(t)
    spread = xp.sum((x - x_mean) ** 2)
    w = xp.sum((x - x_mean) * (t - t_mean)) / spread if spread > 0 else spread
    return w, t_mean - w * x_mean


@checked()
def normal_equations(X: Array, t: Array) -> tuple[Array, Array]:
    """(XᵀX, Xᵀt), the two sides of XᵀX w = Xᵀt.

    X is (N, D) and t is (N,); the results are (D, D) and (D,).
    """
    return X.T @ X, X.T @ t


@checked(X=LAZY_X)
def least_squares(X: Array, t: Array) -> Array:
    """The w that minimises ‖Xw − t‖, and so solves XᵀX w = Xᵀt.

    X is (N, D), t is (N,) and w is (D,). If the columns are dependent, the shortest such w.
    """
    w, _ = solve_least_squares(X, t, ridge=0.0, bias=False)
    return w


@checked(X=LAZY_X)
def fit_linear(X: Array, t: Array) -> tuple[Array, Scalar]:
    """The (w, b) that minimises J: least squares on centred data, then b = t̄ − x̄·w.

    X is (N, D), t is (N,) and w is (D,). If the columns are dependent, the shortest such w.
    """
    return solve_least_squares(X, t, ridge=0.0, bias=True)
