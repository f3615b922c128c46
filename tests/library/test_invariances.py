"""Changes to the data that must not change the fit, on problems drawn by Hypothesis."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import linlab
from library.problems import ordinary, seeded

problems = st.builds(ordinary, st.integers(3, 30), st.integers(1, 35), st.integers(0, 999))
tall_problems = st.builds(ordinary, st.integers(12, 30), st.integers(1, 8), st.integers(0, 999))
fits = st.sampled_from([linlab.fit_ridge, linlab.fit_lasso])
lams = st.sampled_from([0, 1e-3, 0.1, 3])


def assert_close(found, expected):
    # The lasso bounds the error of its objective, which leaves that of a weight larger.
    assert_allclose(found, expected, rtol=1e-4, atol=1e-5 * (1 + np.max(abs(expected))))


@seeded
@given(problems, fits, lams)
def test_order_of_rows_and_columns(problem, fit, lam):
    X, t = problem
    assert_close(fit(X[::-1, ::-1], t[::-1], lam)[0][::-1], fit(X, t, lam)[0])


@seeded
@given(problems, fits, lams, st.floats(-1e6, 1e6), st.floats(-1e6, 1e6))
def test_offsets_move_only_the_bias(problem, fit, lam, x_offset, t_offset):
    X, t = problem
    w, b = fit(X + x_offset, t + t_offset, lam)
    assert_close(w, fit(X, t, lam)[0])
    assert_close(np.mean((X + x_offset) @ w + b - t_offset), t.mean())


@seeded
@given(problems, fits, lams)
def test_repeating_the_data_since_the_cost_is_a_mean(problem, fit, lam):
    X, t = problem
    assert_close(fit(np.vstack([X, X]), np.append(t, t), lam)[0], fit(X, t, lam)[0])


@seeded
@given(tall_problems, st.lists(st.floats(-60, 60), min_size=8, max_size=8))
def test_units_of_the_columns_without_a_penalty(problem, exponents):
    X, t = problem
    units = 10 ** np.array(exponents[: X.shape[1]])
    assert_close(linlab.fit_linear(X * units, t)[0] * units, linlab.fit_linear(X, t)[0])
    assert_close(linlab.ridge_loo_costs(X * units, t, [0]), linlab.ridge_loo_costs(X, t, [0]))


@seeded
@given(problems, lams)
def test_ridge_under_a_rotation_of_the_columns(problem, lam):
    X, t = problem
    Q, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(X.shape[1],) * 2))
    assert_close(Q @ linlab.fit_ridge(X @ Q, t, lam)[0], linlab.fit_ridge(X, t, lam)[0])


@seeded
@given(problems, st.floats(-30, 30))
def test_lasso_under_a_new_unit_for_the_target(problem, exponent):
    (X, t), unit = problem, 10**exponent
    assert_close(
        linlab.fit_lasso(X, t * unit, 0.1 * unit)[0] / unit, linlab.fit_lasso(X, t, 0.1)[0]
    )


@seeded
@given(problems)
def test_a_larger_lambda_never_lengthens_the_weights(problem):
    W, _ = linlab.lasso_path(*problem, np.geomspace(1e-3, 10, 12))
    assert np.all(np.diff(abs(W).sum(axis=1)) <= 1e-7)
