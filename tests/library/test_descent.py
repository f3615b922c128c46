"""The quick forms of descent take the same steps as the lecture's loops."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import SGDRegressor

import linlab
from library.problems import ordinary

pytestmark = pytest.mark.filterwarnings("error")


def plain_loop(X, t, alpha, batches):
    """(b and w, the cost before each step and after the last)."""
    A, theta, costs = np.insert(X, 0, 1, axis=1), np.zeros(X.shape[1] + 1), []
    with np.errstate(all="ignore"):
        for rows in batches:
            costs.append(np.mean((A @ theta - t) ** 2) / 2)
            theta = theta - alpha * (A[rows] @ theta - t[rows]) @ A[rows] / len(t[rows])
        return theta, [*costs, np.mean((A @ theta - t) ** 2) / 2]


def limit(X):
    return linlab.max_learning_rate(linlab.add_bias_column(X))


@pytest.mark.parametrize("shape", [(40, 4), (600, 3), (12, 30)])
@pytest.mark.parametrize("steps", [0, 3, 20, 1023, 1024, 1100])
@pytest.mark.parametrize("share", [0.02, 0.9, 1.05])
def test_gradient_descent(shape, steps, share):
    X, t = ordinary(*shape)
    w, b, costs = linlab.gradient_descent(X, t, share * limit(X), steps)
    theta, expected = plain_loop(X, t, share * limit(X), [slice(None)] * steps)
    assert_allclose([b, *w], theta, atol=1e-10 * abs(theta).max(), rtol=0)
    assert_allclose(costs, expected, rtol=1e-9, atol=1e-19)


def test_a_tiny_cost_beside_a_large_target_does_not_cancel():
    X, _ = ordinary()
    t = X @ [1e4, 2e4, -1e4, 0] + 1e-4 * np.cos(np.arange(40))
    _, _, costs = linlab.gradient_descent(X, t, limit(X) / 2, 5000)
    assert_allclose(costs[-1], linlab.cost(X, t, *linlab.fit_linear(X, t)), rtol=1e-5)


def test_divergence_runs_to_the_end():
    X, t = ordinary()
    w, _, costs = linlab.gradient_descent(X, t, 100, 400)
    assert np.isnan(w).all()
    assert_allclose(costs[:30], plain_loop(X, t, 100, [slice(None)] * 29)[1])
    assert costs.shape == (401,)
    assert not np.isfinite(linlab.sgd(X, t, 1e6, 1, [np.arange(40)] * 9)[0]).any()


def test_best_learning_rate():
    X, t = ordinary()
    data, good = (X[:30], t[:30], X[30:], t[30:]), limit(X[:30]) / 2
    assert linlab.best_learning_rate(*data, [1e3, 1e-6, good, 10], 300) == good
    assert linlab.best_learning_rate(*data, [0.3, 0.1], 0) == 0.3
    with pytest.raises(ValueError, match="alphas"):
        linlab.best_learning_rate(*data, [1e3, 1e4], 300)


@pytest.mark.parametrize("shape", [(103, 4), (30, 700)])
@pytest.mark.parametrize("batch_size", [1, 2, 7, 16, 25, 500])
@pytest.mark.parametrize("share", [0.1, 1.5])
def test_sgd(shape, batch_size, share):
    X, t = ordinary(*shape)
    rng, N = np.random.default_rng(0), len(t)
    orders = np.array([rng.permutation(N) for _ in range(3)])
    batches = [order[i : i + batch_size] for order in orders for i in range(0, N, batch_size)]
    w, b = linlab.sgd(X, t, share * limit(X), batch_size, orders)
    theta, _ = plain_loop(X, t, share * limit(X), batches)
    assert_allclose([b, *w], theta, atol=1e-10 * abs(theta).max(), rtol=0)


def test_online_descent_matches_scikit_learn():
    X, t = ordinary()
    options = {"learning_rate": "constant", "max_iter": 2, "tol": None, "shuffle": False}
    model = SGDRegressor(penalty=None, eta0=0.01, **options).fit(X, t)
    w, b = linlab.sgd(X, t, 0.01, 1, [range(40)] * 2)
    assert_allclose([b, *w], [*model.intercept_, *model.coef_])
