"""Results keep the library, device and dtype of the inputs, and equal NumPy's."""

import array_api_strict
import numpy as np
import pytest
from numpy.testing import assert_allclose

import linlab
from library.calls import FUNCTIONS, convert, results, sample_arguments
from library.problems import awkward_problem, ordinary

SOLVERS = ["least_squares", "fit_linear", "fit_ridge", "fit_lasso", "gradient_descent"]
SOLVERS += ["ridge_cv_costs", "ridge_loo_costs", "lasso_cv_costs"]


@pytest.fixture(
    params=["strict float64", "strict float32", "torch float64", "torch float32", "numpy float32"]
)
def move(request):
    """From NumPy to another kind of array."""
    library, dtype = request.param.split()
    xp = {"strict": array_api_strict, "numpy": np}.get(library) or pytest.importorskip(library)
    device = array_api_strict.Device("device1") if library == "strict" else "cpu"
    return lambda array: xp.asarray(np.array(array, dtype=dtype), device=device)


def to_numpy(array):
    if isinstance(array, type(array_api_strict.ones(1))):
        return np.from_dlpack(array.to_device(array_api_strict.Device("CPU_DEVICE")))
    return np.asarray(array)


def assert_same(found, expected, move, rtol=1e-8):
    model = move([1.0])
    if isinstance(expected, int) or type(expected) is float:
        assert found == pytest.approx(expected)
        return
    assert isinstance(found, type(model)) or isinstance(model, np.ndarray)
    assert (found.dtype, found.device) == (model.dtype, model.device)
    rtol = rtol if to_numpy(model).dtype == np.float64 else 2e-3
    assert_allclose(to_numpy(found), expected, rtol=rtol, atol=rtol * abs(expected).max())


def check(name, move, *data):
    expected = results(name, sample_arguments(name, *data))
    found = results(name, convert(sample_arguments(name, *data), move))
    for ours, theirs in zip(found, expected, strict=True):
        assert_same(ours, theirs, move)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "kfold_indices"])
def test_every_function(name, move):
    X, t = ordinary(N=14, D=3)
    check(name, move, np.round(8 * X) / 8, t)  # so that XXᵀ is exact in float32 too


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize("kind", ["plain", "dependent", "repeated rows"])
@pytest.mark.parametrize("shape", [(12, 4), (7, 10)])
def test_the_wide_and_the_careful_methods(name, move, kind, shape):
    X, t = awkward_problem(kind, *shape)
    if (name, kind) == ("fit_lasso", "dependent"):
        X = X[:, 1:]  # between exact copies, the lasso may share the weight in any way
    check(name, move, np.round(64 * X) / 64, t)


@pytest.mark.parametrize("name", ["fit_linear", "fit_ridge"])
@pytest.mark.parametrize("shape", [(90, 60), (40, 50), (6, 9)])
def test_blocked_factors_and_mixed_units(name, move, shape):
    X, t = ordinary(*shape)
    X[:, 0] *= 1e6 if shape == (6, 9) else 1
    check(name, move, X, t)


@pytest.mark.parametrize("name", ["fit_linear", "fit_lasso", "standard_errors", "fit_weighted"])
@pytest.mark.parametrize(("shape", "offset"), [((1100, 130), 0), ((4000, 8), 40)])
def test_tables_that_are_read_in_parts(name, move, shape, offset):
    X, t = ordinary(*shape)
    check(name, move, np.round(64 * (X - X.mean(axis=0))) / 64 + offset, t)


@pytest.mark.parametrize(
    "model",
    [
        linlab.Regressor(linlab.Polynomial(2), penalty=linlab.L1(0.1), scaling=linlab.Whiten()),
        linlab.Regressor(linlab.Polynomial(2), linlab.Huber(), scaling=linlab.Standardize()),
        linlab.Regressor(linlab.Gaussian(3), penalty=linlab.Lq(1, 3)),
        linlab.Regressor(linlab.Sigmoid([0, 1]), linlab.Absolute(), linlab.L2(0.1)),
        linlab.Regressor(linlab.Fourier(1), optimizer=linlab.BatchDescent()),
        linlab.Regressor(optimizer=linlab.MiniBatchDescent(7, tol=1), scaling=linlab.Standardize()),
    ],
)
def test_estimator(model, move):
    X, t = ordinary(N=14, D=1)
    expected = model.fit(X, t).predict(X)
    assert_same(model.fit(move(X), move(t)).predict(move(X)), expected, move, rtol=1e-5)


@pytest.mark.parametrize("errors", ["classical", "robust", "bootstrap"])
def test_weighted_intervals_and_streams(errors, move):
    X, t = ordinary(N=30, D=2)
    X, weights = np.round(8 * X) / 8 + 20, 1.0 + np.arange(30) % 3

    def results(X, t, weights):
        model = linlab.Regressor(linlab.Polynomial(2)).fit(X, t, weights)
        ends = model.predict_interval(X, "mean", errors, resamples=20)
        return *ends, model.coef_, model.partial_fit(X, -t / 2).predict(X)

    found = results(move(X), move(t), move(weights))
    for ours, theirs in zip(found, results(X, t, weights), strict=True):
        assert_same(ours, theirs, move)


def test_settings_and_row_numbers_may_come_from_either_side(move):
    X, t = ordinary(N=14, D=3)
    lams, folds = np.array([0.1, 1]), np.arange(14).reshape(2, 7)
    expected = linlab.ridge_cv_costs(X, t, lams, folds)
    assert_same(linlab.ridge_cv_costs(move(X), t.tolist(), lams, folds), expected, move)
    there = array_api_strict.asarray(folds, device=array_api_strict.Device("device1"))
    assert_same(linlab.ridge_cv_costs(move(X), move(t), lams, there), expected, move)
    assert_same(linlab.predict(move(X), move(X[0]), np.float64(2)), X @ X[0] + 2, move)


def test_a_device_without_float64():
    X, t = ordinary()

    def move(array):
        device = array_api_strict.Device("no_float64")
        return array_api_strict.asarray(np.float32(array), device=device)

    try:
        move(t)
    except ValueError:
        pytest.skip("this array-api-strict has no such device")
    for name in SOLVERS:
        check(name, move, X, t)


def test_two_devices_are_refused_by_name():
    X, t = map(array_api_strict.asarray, ordinary())
    with pytest.raises(TypeError, match="^t must be in the same library and on the same device"):
        linlab.fit_linear(X, t.to_device(array_api_strict.Device("device1")))
