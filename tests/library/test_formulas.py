"""The one-line functions, against worked examples and outside libraries."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, special, stats
from scipy.spatial.distance import cdist
from sklearn import metrics, preprocessing
from sklearn.datasets import load_diabetes
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LinearRegression

import linlab
from library.problems import ordinary

X, t = ordinary()
x, w = X[:, 0], np.array([0.5, -1.0, 0.0, 2.0])


def test_worked_example():
    X, t, w = [[8, 0, 3, 0], [6, -1, 5, 3], [2, 5, -2, 1]], [0.2, 4, 0], [0.2, 1, 0.5, 1]
    dw, db = linlab.cost_gradient(X, t, w, 0)
    assert_allclose(linlab.predict(X, w, 0), [3.1, 5.7, 5.4])
    assert_allclose(linlab.cost(X, t, w, 0), 6.7433, atol=1e-4)
    assert_allclose([*dw, db], [14.7333, 8.4333, 2.1333, 3.5, 3.3333], atol=1e-4)


def test_losses_and_metrics():
    y = X @ w
    assert_allclose(2 * linlab.squared_error(y, t).mean(), metrics.mean_squared_error(t, y))
    assert_allclose(linlab.absolute_error(y, t).mean(), metrics.mean_absolute_error(t, y))
    assert_allclose(linlab.rmse(y, t), metrics.root_mean_squared_error(t, y))
    assert_allclose(linlab.r_squared(y, t), metrics.r2_score(t, y))


def test_r_squared_of_a_constant_target():
    assert linlab.r_squared([0.1] * 3, [0.1] * 3) == 1
    assert linlab.r_squared([0.1, 0.1, 0.2], [0.1] * 3) == 0


def test_many_models_and_lines_match_one_at_a_time():
    W, b, ws, bs = X[:3], t[:3], [-1, 0.5], [0, 1, 3]
    assert_allclose(linlab.predict_many(X, W, b).T, [X @ W[k] + b[k] for k in range(3)])
    surface = [[np.mean((w * x + b - t) ** 2) / 2 for b in bs] for w in ws]
    assert_allclose(linlab.cost_surface(x, t, ws, bs), surface)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_distances_hold_within_clusters_far_apart(offset):
    A = X + offset * (np.arange(len(X)) % 2)[:, None]
    assert_allclose(linlab.squared_distances(A, A[:7]), cdist(A, A[:7], "sqeuclidean"), rtol=1e-10)


def test_line_through_unix_times():
    seconds = np.arange(len(t))
    w, b = linlab.fit_line(1_700_000_000 + seconds, t)
    line = stats.linregress(seconds, t)
    assert_allclose([w, b], [line.slope, line.intercept - 1.7e9 * line.slope], rtol=1e-12)
    assert linlab.fit_line([0.1] * 3, [1, 2, 6]) == (0, 3)


def test_normal_equations_have_the_least_squares_solution():
    assert_allclose(linalg.solve(*linlab.normal_equations(X, t)), linalg.lstsq(X, t)[0])


def test_gradients_are_the_derivatives_of_their_costs():
    theta = np.append(w, 0.3)
    slope = linlab.numerical_gradient(lambda v: linlab.ridge_cost(X, t, v[:4], v[4], 0.7), theta)
    assert_allclose(np.append(*linlab.ridge_gradient(X, t, w, 0.3, 0.7)), slope, rtol=1e-6)
    assert_allclose(linlab.numerical_gradient(lambda v: v[0] ** 3, [2], h=0.5), [12.25])


def test_learning_rate_limits_on_diabetes():
    raw, _ = load_diabetes(return_X_y=True, scaled=False)
    scaled = linlab.standardize(raw, raw)
    assert f"{linlab.max_learning_rate(linlab.add_bias_column(raw)):.1e}" == "2.7e-05"
    assert f"{linlab.max_learning_rate(linlab.add_bias_column(scaled)):.3f}" == "0.497"
    assert_allclose(linlab.max_learning_rate(X.T), 2 * 4 / linalg.svdvals(X)[0] ** 2)


def test_standardize():
    scaler = preprocessing.StandardScaler().fit(X[:20])
    assert_allclose(linlab.standardize(X[:20], X), scaler.transform(X))
    assert_allclose(linlab.standardize(X[:20] * 1e200, X * 1e200), scaler.transform(X))
    assert_array_equal(linlab.standardize([[0.1]] * 7, [[0.1], [2.1]]), [[0], [2]])


def test_whiten_uses_the_symmetric_root():
    root = linalg.sqrtm(np.cov(X[:20].T, ddof=0))
    assert_allclose(linlab.whiten(X[:20], X) @ root, X - X[:20].mean(axis=0))


def test_whiten_drops_a_dependent_direction():
    twice = np.column_stack([x, 2 * x])
    assert_allclose(np.cov(linlab.whiten(twice, twice).T, ddof=0), [[0.2, 0.4], [0.4, 0.8]])
    assert_array_equal(linlab.whiten([[0.1]] * 7, [[5]]), [[0]])


def test_bases():
    centers, far = np.array([-1.0, 2.0]), np.array([-2000.0, 0, 2000])
    assert_allclose(linlab.polynomial_basis(x, 4), np.vander(x, 5, increasing=True))
    assert_allclose(linlab.polynomial_basis(np.array([10**7]), 3), [[1, 1e7, 1e14, 1e21]])
    assert_allclose(linlab.fourier_basis([3], 2, period=12), [[1, 1, 0, 0, -1]], atol=1e-15)
    bumps = stats.norm.pdf(x[:, None], centers, 0.5) / stats.norm.pdf(0, 0, 0.5)
    assert_allclose(linlab.gaussian_basis(x, centers, 0.5), np.insert(bumps, 0, 1, axis=1))
    steps = special.expit((far[:, None] - centers) / 2)
    assert_allclose(linlab.sigmoid_basis(far, centers, 2), np.insert(steps, 0, 1, axis=1))


def test_split_keeps_rows_with_their_targets():
    rows = np.arange(10)
    X_train, t_train, X_test, t_test = linlab.train_test_split(
        rows[:, None], -rows, 0.25, np.random.default_rng(0)
    )
    assert len(t_test) == 2  # Python rounds 2.5 to even
    assert sorted([*X_train[:, 0], *X_test[:, 0]]) == list(rows)
    assert_array_equal([*X_train[:, 0], *X_test[:, 0]], [*-t_train, *-t_test])


def test_degree_costs_and_learning_curve():
    misses = [np.polyval(np.polyfit(x[:25], t[:25], degree), x) - t for degree in (0, 3)]
    expected = [[np.mean(m[part] ** 2) / 2 for m in misses] for part in np.s_[:25, 25:]]
    assert_allclose(linlab.degree_costs(x[:25], t[:25], x[25:], t[25:], [0, 3]), expected)
    miss = LinearRegression().fit(X[:9], t[:9]).predict(X) - t
    expected = [[np.mean(miss[:9] ** 2) / 2], [np.mean(miss[25:] ** 2) / 2]]
    assert_allclose(linlab.learning_curve(X[:25], t[:25], X[25:], t[25:], [9]), expected)


def test_bias_and_variance():
    assert linlab.bias_variance([[0, 4], [2, 8]], [1, 3]) == (4.5, 2.5)


def test_penalties_and_thresholds():
    assert_allclose(2 * linlab.l2_penalty([0.1, 0.2, 0.75, -1, -2, 2]), 9.6125)
    assert linlab.lq_penalty([-4, 9, 0], 0.5) == 5
    assert_array_equal(linlab.soft_threshold([[-3, -0.5], [1, 2.5]], 1), [[-2, 0], [0, 1.5]])
    assert linlab.soft_threshold(-3, 1) == -2


def test_the_lasso_is_the_fixed_point_of_its_step():
    model = Lasso(0.4, tol=1e-14).fit(X, t)
    moved = linlab.lasso_step(X, t, model.coef_, model.intercept_, 0.05, 0.4)
    assert_allclose(np.append(*moved), [*model.coef_, model.intercept_], atol=1e-10)


def test_selection_rules():
    costs = np.transpose([(100, 2), (10, 11), (1, 19), (20, 0), (100, 1000)])
    assert (linlab.select_minmax(costs), linlab.select_average(costs)) == (1, 2)


def test_kernels():
    pairwise = metrics.pairwise
    assert_allclose(
        linlab.polynomial_kernel(X, X[:5], 3), pairwise.polynomial_kernel(X, X[:5], 3, 1)
    )
    assert_allclose(linlab.gaussian_kernel(X, X[:5], 2), pairwise.rbf_kernel(X, X[:5], 1 / 8))
    model = KernelRidge(0.01 * 30, kernel="rbf", gamma=1 / 8).fit(X[:30], t[:30])
    assert_allclose(linlab.kernel_predict(X[:30], t[:30], X, 2, 0.01), model.predict(X))


@pytest.mark.parametrize("lam", [0, 1e-30, 0.1])
def test_primal_and_dual_ridge_agree(lam):
    dual = linlab.kernel_ridge(X @ X.T, t, lam)
    assert_allclose(X.T @ dual, linlab.ridge_solution(X, t, lam))


def test_capstone_finds_curves_among_noise_and_mixed_units():
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(600, 8))
    truth = 2 * Z[:, 0] + Z[:, 1] ** 2 - Z[:, 2]
    table = np.column_stack([Z, Z[:, 0], np.ones(600)]) * np.geomspace(1e-4, 1e5, 10) + 7
    y = linlab.fit_predict(table[:300], truth[:300] + 0.5 * rng.normal(size=300), table[300:])
    assert np.median(abs(y - truth[300:])) < 0.12


def test_importing_loads_no_other_numerical_library():
    code = "import sys, linlab; sys.exit(bool({'scipy', 'sklearn', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
