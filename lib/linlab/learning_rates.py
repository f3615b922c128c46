"""Choosing the learning rate, and stepping on a few rows at a time (lesson 05)."""

import math
from collections.abc import Sequence

import numpy as np

from ._arrays import Array, Scalar, all_finite, namespace, scalar, slices, take_rows, zeros
from ._checks import checked
from ._rules import Floats, row_lists
from .descent import gradient_descent, gradient_step
from .linalg.trajectory import small_batches
from .model import cost


@checked(X=Floats(("N", "D"), may_be_empty=False))
def max_learning_rate(X: Array) -> Scalar:
    """2 / (largest eigenvalue of XᵀX/N): descent diverges at any larger rate.

    X is (N, D), taken as it is: add the bias column to get the limit for a model with a bias.
    """
    xp = namespace(X)
    N, D = X.shape
    gram = X.T @ X if D <= N else X @ X.T  # the two have the same non-zero eigenvalues
    with np.errstate(divide="ignore"):
        return 2 / xp.max(xp.linalg.eigvalsh(gram / N))


@checked()
def best_learning_rate(
    X_train: Array, t_train: Array, X_val: Array, t_val: Array, alphas: Sequence[float], steps: int
) -> float:
    """The alpha whose `gradient_descent` has the lowest validation cost; the first on a tie.

    X_train is (N_train, D) and X_val is (N_val, D). A run that overflowed never wins.
    """

    def validation_cost(alpha: float) -> float:
        w, b, costs = gradient_descent(X_train, t_train, alpha, steps)
        with np.errstate(over="ignore", invalid="ignore"):
            J = cost(X_val, t_val, w, b)
        return float(J) if all_finite(costs) and all_finite(J) else math.inf

    costs = [validation_cost(alpha) for alpha in alphas]
    if min(costs) == math.inf:
        raise ValueError("every rate in alphas overflowed: try smaller ones, or standardize X")
    return alphas[costs.index(min(costs))]


@checked()
def sgd(X: Array, t: Array, alpha: float, batch_size: int, orders: Array) -> tuple[Array, Scalar]:
    """(w, b) from zero, by one `gradient_step` on each batch of rows in turn.

    X is (N, D), t is (N,) and orders is (epochs, N): each of its rows is one epoch's row order.
    A short last batch is averaged over its own size. A batch_size of 1 is online descent.
    """
    w, b = zeros(X.shape[1], like=X), scalar(0.0, like=X)
    with np.errstate(over="ignore", invalid="ignore"):
        for order in row_lists("orders", orders, X.shape[0]):
            # Tiny batches cost more in Python than in arithmetic, so many are taken at once.
            w, b, left = small_batches(X, t, w, b, alpha, batch_size, order)
            for batch in slices(len(left), batch_size):
                rows = left[batch]
                w, b = gradient_step(take_rows(X, rows), take_rows(t, rows), w, b, alpha)
    return w, b
