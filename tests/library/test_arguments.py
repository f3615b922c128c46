"""Every function takes the same kinds of input, and refuses the same mistakes by name."""

import copy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import linlab
from library.calls import DATA, FUNCTIONS, convert, results, sample_arguments
from library.problems import ordinary

X, t = ordinary(N=14, D=3)


def having(*parameters):
    return [(f, p) for f in FUNCTIONS for p in sample_arguments(f) if p in parameters]


def to_pandas(array):
    """With labels that would misalign if pandas did the arithmetic."""
    labels = np.random.default_rng(array.size).permutation(len(array))
    return (pd.Series if array.ndim == 1 else pd.DataFrame)(array, index=labels)


def read_only(array):
    array = np.asfortranarray(array).copy(order="F")
    array.flags.writeable = False
    return array


def small_integers(array):
    return array.astype(np.int8) if np.all(abs(array) < 128) and np.all(array % 1 == 0) else array


@pytest.mark.parametrize("name", FUNCTIONS)
def test_lists_pandas_integers_and_read_only_arrays(name):
    arguments = sample_arguments(name, np.round(2 * X), np.round(10 * t))
    expected = results(name, copy.deepcopy(arguments))
    for change in (np.ndarray.tolist, to_pandas, small_integers, read_only):
        found = results(name, convert(copy.deepcopy(arguments), change))
        for ours, theirs in zip(found, expected, strict=True):
            assert_allclose(ours, theirs, rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize(("name", "parameter"), having(*DATA, "lams", "costs"))
def test_nan_is_refused_by_name(name, parameter):
    for shape in [(14, 3), (6, 9)]:
        arguments = convert(sample_arguments(name, *ordinary(*shape)), np.copy)
        arguments[parameter].flat[-1] = np.nan
        with pytest.raises(ValueError, match=f"^{parameter} contains NaN"):
            results(name, arguments)


@pytest.mark.parametrize("shape", [(14, 3), (6, 9)])
@pytest.mark.parametrize("name", ["least_squares", "fit_linear", "fit_ridge", "fit_lasso"])
def test_infinity_is_refused_even_with_nothing_to_fit(name, shape):
    X, t = ordinary(*shape)
    X[2, 1] = np.inf
    with pytest.raises(ValueError, match="^X contains NaN or infinity"):
        results(name, sample_arguments(name, X, 0 * t))


@pytest.mark.parametrize(("name", "parameter"), having("t", "t_train", "t_val"))
def test_a_column_or_a_short_target_is_refused_by_name(name, parameter):
    with pytest.raises(
        ValueError, match=rf"^{parameter} must have shape .* pass {parameter}\[:, 0"
    ):
        results(name, sample_arguments(name) | {parameter: t[:, None]})
    with pytest.raises(ValueError, match=rf"^{parameter} has shape \(13,\)"):
        results(name, sample_arguments(name) | {parameter: t[1:]})


@pytest.mark.parametrize(
    ("name", "parameter"), having("lam", "lams", "alpha", "width", "steps", "degree", "q", "gamma")
)
def test_a_negative_setting_is_refused_by_name(name, parameter):
    with pytest.raises(ValueError, match=f"^{parameter} must be"):
        results(name, sample_arguments(name) | {parameter: [1, -1] if parameter == "lams" else -1})


@pytest.mark.parametrize(
    ("name", "wrong", "message"),
    [
        ("predict", {"w": [1, 2]}, "w has shape"),
        ("predict", {"X": t}, r"pass X\[:, None\]"),
        ("predict", {"X": [[1, 2, 3], [4]]}, "X must be a dense array"),
        ("predict", {"X": X.astype(str)}, "X must be a dense array"),
        ("predict", {"X": X + 0j}, "X must be a dense array"),
        ("predict", {"b": None}, "b must be"),
        ("fit_linear", {"X": X[:0], "t": t[:0]}, "t is empty"),
        ("fit_linear", {"t": np.ma.masked_greater(t, t.mean())}, "t has masked"),
        ("fit_linear", {"t": pd.Series([*range(13), None], dtype="Int64")}, "^t "),
        ("fit_ridge", {"lam": [0.1]}, "lam must be a number"),
        ("fit_ridge", {"lam": np.nan}, "lam must be finite"),
        ("gradient_descent", {"steps": 2.5}, "steps must be a whole number"),
        ("kernel_ridge", {"K": X}, "K has shape"),
        ("kfold_indices", {"k": 15}, "k must be at most"),
        ("kfold_indices", {"rng": 0}, "rng must be a Generator"),
        ("learning_curve", {"sizes": [15]}, "sizes goes up to 15"),
        ("ridge_cv_costs", {"folds": [[0], [14]]}, "folds has a row number outside"),
        ("ridge_cv_costs", {"folds": [[0], []]}, r"folds\[1\] must be"),
        ("ridge_cv_costs", {"folds": [range(14)]}, "leaves none to fit"),
        ("ridge_cv_costs", {"folds": 5}, "folds must be a sequence"),
        ("ridge_loo_costs", {"X": X[:1], "t": t[:1]}, "at least two rows"),
        ("sgd", {"orders": np.arange(14)}, r"orders\[0\] must be"),
        ("train_test_split", {"test_fraction": 1.5}, "test_fraction"),
        ("cv_costs", {"models": linlab.Regressor()}, "models must be a list"),
    ],
)
def test_other_mistakes(name, wrong, message):
    with pytest.raises((ValueError, TypeError), match=message):
        results(name, sample_arguments(name) | wrong)


def test_checks_resume_after_an_error_and_inside_a_callback():
    with pytest.raises(ValueError, match="k must be at most"):
        linlab.kfold_indices(1, 2, np.random.default_rng(0))
    with pytest.raises(ValueError, match="t must have shape"):
        linlab.numerical_gradient(lambda w: linlab.cost(X, t[:, None], w, 0), [1, 2, 3])


def test_the_cost_of_a_diverged_model_is_nan_and_no_error():
    assert np.isnan(linlab.cost(X, t, [np.nan, 0, 0], 0))
