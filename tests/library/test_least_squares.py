"""Direct solutions, against exact rational arithmetic."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg
from sklearn.linear_model import Ridge

import linlab
from library.exact import digits, exact_fit
from library.problems import HARD_KINDS, awkward_problem, hard_problem, ordinary

pytestmark = pytest.mark.filterwarnings("error")


def with_bias_first(fit):
    w, b = fit
    return np.append(b, w)


@pytest.mark.parametrize("kind", HARD_KINDS)
@pytest.mark.parametrize("seed", range(8))
def test_twelve_digits_in_every_coefficient(kind, seed):
    X, t = hard_problem(kind, seed)
    truth = exact_fit(X, t, bias=True)
    assert digits(with_bias_first(linlab.fit_linear(X, t)), truth) >= 12
    assert digits(linlab.least_squares(linlab.add_bias_column(X), t), truth) >= 12


@pytest.mark.parametrize("kind", HARD_KINDS)
def test_twelve_digits_in_a_table_of_several_blocks(kind):
    X, t = hard_problem(kind, seed=0)
    copies = 100_000 // X.size
    fit = linlab.fit_linear(np.tile(X, (copies, 1)), np.tile(t, copies))
    assert digits(with_bias_first(fit), exact_fit(X, t, bias=True)) >= 12


@pytest.mark.parametrize("closeness", [1, 1e-2, 1e-4])
@pytest.mark.parametrize("offset", [0, 1000])
def test_twelve_digits_from_a_float32_gram_matrix(closeness, offset):
    """Each row comes twice, with opposite misses, so the whole-number weights are exact."""
    rng = np.random.default_rng(0)
    X = rng.integers(-9, 9, (300, 120)) + round(1 / closeness - 1) * rng.integers(-9, 9, (300, 1))
    w, misses = rng.integers(1, 9, 120), rng.integers(-20, 20, 300)
    X = np.vstack([X, X]) + offset
    found, _ = linlab.fit_linear(X, X @ w + np.append(misses, -misses))
    assert digits(found, w) >= 12


def test_float32_data_is_never_copied_whole():
    X, t = (np.float32(array) for array in ordinary(100_000, 40))
    tracemalloc.start()
    w, _ = linlab.fit_ridge(X, t, 0.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    assert_allclose(w, linlab.fit_ridge(np.float64(X), t, 0.1)[0], rtol=1e-6)


@pytest.mark.parametrize("copies", [1, 10_000])
def test_a_huge_residual_at_right_angles_to_a_polynomial(copies):
    """Sixth differences vanish on a quintic, so the answer is known at any size."""
    x = np.arange(24.0)
    residual = 1e6 * np.convolve(np.arange(18) % 5 - 2, [1, -6, 15, -20, 15, -6, 1])
    A = np.tile(linlab.polynomial_basis(x, 5), (copies, 1))
    t = A.sum(axis=1) + np.tile(residual, copies)
    assert digits(linlab.least_squares(A, t), np.ones(6)) >= 12
    assert digits(with_bias_first(linlab.fit_linear(A[:, 1:], t)), np.ones(6)) >= 12


@pytest.mark.parametrize("kind", ["polynomial", "dependent", "mixed units", "offsets"])
@pytest.mark.parametrize("shape", [(20, 5), (8, 12)])
@pytest.mark.parametrize("lam", [1e-7, 0.1])
def test_ridge(kind, shape, lam):
    X, t = awkward_problem(kind, *shape)
    truth = exact_fit(X, t, lam * len(t), bias=True)[1:]
    assert linalg.norm(linlab.fit_ridge(X, t, lam)[0] - truth) <= 1e-10 * linalg.norm(truth)
    truth = exact_fit(X, t, lam * len(t))
    assert linalg.norm(linlab.ridge_solution(X, t, lam) - truth) <= 1e-7 * linalg.norm(truth)


@pytest.mark.parametrize("shape", [(20_000, 60), (3000, 20), (70, 70), (70, 300)])
@pytest.mark.parametrize("lam", [0, 0.05])
def test_large_problems_match_scikit_learn(shape, lam):
    X, t = ordinary(*shape)
    if lam:
        model = Ridge(lam * len(t)).fit(X, t)
        expected = model.coef_
    else:
        expected = linalg.lstsq(X - X.mean(axis=0), t - t.mean(), cond=1e-10)[0]
    w, b = linlab.fit_ridge(X, t, lam)
    assert_allclose(w, expected, atol=1e-10)
    assert_allclose(b, np.mean(t - X @ expected), atol=1e-9)


@pytest.mark.parametrize("kind", ["dependent", "one-hot", "repeated rows"])
@pytest.mark.parametrize("shape", [(30, 6), (9, 14)])
def test_dependent_columns_give_the_shortest_weights(kind, shape):
    X, t = awkward_problem(kind, *shape)
    assert_allclose(linlab.least_squares(X, t), linalg.pinv(X) @ t, atol=1e-11)
    w, b = linlab.fit_linear(X, t)
    assert_allclose(w, linalg.pinv(X - X.mean(axis=0), rtol=1e-12) @ t, atol=1e-11)
    assert_allclose(b, np.mean(t - X @ w))


def test_shortest_is_meant_in_the_original_units():
    X, t = ordinary(D=2)
    (first, second), b = linlab.fit_linear(X, t)
    large, small = 2.0**40, 2.0**-40
    table = np.column_stack([large * X[:, 0], small * X[:, 1], 2 * large * X[:, 0]])
    expected = [b, first / (5 * large), second / small, 2 * first / (5 * large)]
    assert_allclose(with_bias_first(linlab.fit_linear(table, t)), expected, rtol=1e-11)


def test_wide_data_in_mixed_units():
    X, t = awkward_problem("mixed units", 7, 11)
    truth = exact_fit(X, t)
    assert linalg.norm(linlab.least_squares(X, t) - truth) <= 1e-11 * linalg.norm(truth)


@pytest.mark.parametrize(("dtype", "offset"), [("f8", 273.15), ("f8", 1e12), ("f4", 273.15)])
def test_a_copy_that_differs_only_by_rounding_is_a_copy(dtype, offset):
    X, t = (array.astype(dtype) for array in ordinary(D=1))
    w, _ = linlab.fit_linear(np.hstack([X, X + offset]), t)
    assert_allclose(w, [linlab.fit_line(X[:, 0], t)[0] / 2] * 2, rtol=1e-3)


@pytest.mark.parametrize("unit", [1e-200, 1e-50, 1e-22, 1e20, 1e200])
@pytest.mark.parametrize("shape", [(40, 4), (5, 9), (300, 110), (105, 200)])
def test_units_whose_squares_overflow(unit, shape):
    X, t = ordinary(*shape)
    assert_allclose(linlab.fit_linear(X * unit, t)[0] * unit, linlab.fit_linear(X, t)[0])
    assert_allclose(linlab.fit_linear(X, t * unit)[0] / unit, linlab.fit_linear(X, t)[0])


@pytest.mark.parametrize("lam", [0, 0.1])
@pytest.mark.parametrize("fit", [linlab.fit_ridge, linlab.fit_lasso])
@pytest.mark.parametrize(
    ("X", "t", "b"),
    [
        ([[1, 2]], [3], 3),
        ([[1]], [3], 3),
        ([[0.1, 0]] * 3, [1, 2, 6], 3),
        ([[0.1, 0, 7, 7]] * 3, [1, 2, 6], 3),
        ([[1], [2], [4]], [0.1] * 3, 0.1),
        (np.zeros((3, 0)), [1, 2, 6], 3),
    ],
)
def test_nothing_to_learn(fit, lam, X, t, b):
    assert_allclose(with_bias_first(fit(X, t, lam)), [b, *np.zeros(np.shape(X)[1])])


def test_zero_design_and_zero_target():
    assert_array_equal(linlab.least_squares(np.zeros((3, 2)), [1, 2, 3]), [0, 0])
    assert_array_equal(linlab.least_squares([[1, 2], [3, 5], [1, 0]], [0, 0, 0]), [0, 0])
    assert_array_equal(linlab.least_squares([[1], [-1]], [1, 1]), [0])


def test_a_basis_past_float64_still_fits():
    x = np.linspace(0, 1, 200)
    A, t = linlab.polynomial_basis(x, 40), np.sin(6 * x)
    assert_allclose(A @ linlab.least_squares(A, t), t, atol=1e-10)
