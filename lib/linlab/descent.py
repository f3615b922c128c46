"""Gradients, and walking down them (lesson 04)."""

from collections.abc import Callable

import numpy as np

from ._arrays import Array, Scalar, all_finite, namespace, scalar, stack, zeros
from ._checks import check, checked
from .linalg.trajectory import descend_on_gram, gram_pays
from .model import cost, predict


@checked()
def cost_gradient(X: Array, t: Array, w: Array, b: Scalar) -> tuple[Array, Scalar]:
    """(∂J/∂w, ∂J/∂b) = (Xᵀ(y − t) / N, mean of y − t).

    X is (N, D) and t is (N,); w and ∂J/∂w are (D,).
    """
    xp = namespace(X)
    residual = predict(X, w, b) - t
    return X.T @ residual / X.shape[0], xp.mean(residual)


def numerical_gradient(f: Callable[[Array], Scalar], w: Array, h: float = 1e-6) -> Array:
    """∂f/∂wⱼ ≈ (f(w + h·eⱼ) − f(w − h·eⱼ)) / 2h, where eⱼ is 1 at j and 0 elsewhere.

    f takes a (D,) array and returns a number; w and the result are (D,).
    """
    w, h = check(w=w, h=h)
    xp = namespace(w)
    gradient = xp.zeros_like(w)
    for j in range(w.shape[0]):
        step = xp.zeros_like(w)
        step[j] = h
        gradient[j] = (f(w + step) - f(w - step)) / (2 * h)
    return gradient


@checked()
def gradient_step(X: Array, t: Array, w: Array, b: Scalar, alpha: float) -> tuple[Array, Scalar]:
    """(w − α·∂J/∂w, b − α·∂J/∂b), with both derivatives taken at the same point.

    X is (N, D), t is (N,) and w is (D,).
    """
    dw, db = cost_gradient(X, t, w, b)
    return w - alpha * dw, b - alpha * db


@checked()
def gradient_descent(X: Array, t: Array, alpha: float, steps: int) -> tuple[Array, Scalar, Array]:
    """(w, b, costs) after exactly `steps` gradient steps from zero.

    X is (N, D), t is (N,), w is (D,) and costs is (steps + 1,), the start first. This is the
    lecture's experiment, so it has no stopping rule: a run that diverges shows it in its costs.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        if gram_pays(X, steps):
            w, b, costs = descend_on_gram(X, t, alpha, steps)  # the loop below, faster
            if all_finite(costs) and all_finite(w):  # an overflow depends on the order of the sums
                return w, b, costs
        w, b = zeros(X.shape[1], like=X), scalar(0.0, like=X)
        costs = [cost(X, t, w, b)]
        for _ in range(steps):
            w, b = gradient_step(X, t, w, b, alpha)
            costs.append(cost(X, t, w, b))
    return w, b, stack(costs)
