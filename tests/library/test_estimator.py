"""The parts combine, reach the minimum that outside solvers find, and work in scikit-learn."""

import functools
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.base import clone, is_regressor
from sklearn.linear_model import QuantileRegressor, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import linlab
from library.problems import ordinary
from linlab import L1, L2, Absolute, Lq, Regressor, Squared

pytestmark = pytest.mark.filterwarnings("error")
X, t = ordinary(N=30, D=3)

# Each penalty with the (strength, q) of its strength·Σ|w|^q.
PENALTIES = [(None, 0, 2), (L2(0.2), 0.1, 2), (L1(0.2), 0.2, 1), (Lq(0.2, 1.5), 0.2, 1.5)]
PENALTIES += [(Lq(0.2, 3), 0.2, 3)]
OPTIMIZERS = [
    (None, 1e-5),
    (linlab.Proximal(), 1e-5),
    (linlab.BatchDescent(), 3e-3),
    (linlab.MiniBatchDescent(batch_size=8), 3e-3),
    (linlab.OnlineDescent(tol=3e-3), 1e-2),
]


@functools.cache
def least_objective(smooth, strength, q):
    """By SciPy, with each absolute value as a variable that bounds it from above."""
    N, D = X.shape

    def objective(v):
        misses, sizes = v[D + 1 : -D], v[-D:]
        return np.mean(misses**2 / 2 if smooth else misses) + strength * np.sum(abs(sizes) ** q)

    def slack(v):
        values = np.append(X @ v[:D] + v[D] - t, v[:D])
        return np.append(v[D + 1 :] - values, v[D + 1 :] + values)

    start = np.concatenate([np.zeros(D + 1), abs(t), np.ones(D)])
    bounds = {"type": "ineq", "fun": slack}
    return minimize(objective, start, constraints=bounds, tol=1e-12, options={"maxiter": 500}).fun


@pytest.mark.parametrize("loss", [Squared(), Absolute()], ids=repr)
@pytest.mark.parametrize(("penalty", "strength", "q"), PENALTIES, ids=str)
@pytest.mark.parametrize(("optimizer", "rtol"), OPTIMIZERS, ids=lambda o: type(o).__name__)
def test_every_combination_reaches_the_minimum(loss, penalty, strength, q, optimizer, rtol):
    model = Regressor(loss=loss, penalty=penalty, optimizer=optimizer).fit(X, t)
    misses = abs(model.predict(X) - t)
    reached = np.mean(misses**2 / 2 if loss.smooth else misses)
    reached += strength * np.sum(abs(model.coef_) ** q)
    assert_allclose(reached, least_objective(loss.smooth, strength, q), rtol=rtol)


@pytest.mark.parametrize("optimizer", [linlab.BatchDescent(), linlab.Proximal()], ids=repr)
@pytest.mark.parametrize("lam", [0, 0.1])
def test_descent_needs_no_scaling_by_the_user(optimizer, lam):
    raw = np.column_stack([X * [1e-5, 1, 1e6] + [0, 1e7, 0], np.ones(30)])
    model = Regressor(penalty=L2(lam), optimizer=optimizer).fit(raw, t)
    assert_allclose(model.predict(raw), linlab.predict(raw, *linlab.fit_ridge(raw, t, lam)), 1e-5)


def test_the_absolute_loss_shrugs_off_a_huge_outlier():
    spoiled = np.append(1e9, t[1:])
    expected = QuantileRegressor(alpha=0).fit(X, np.append(100, t[1:])).coef_
    assert_allclose(Regressor(loss=Absolute()).fit(X, spoiled).coef_, expected, atol=1e-4)


@pytest.mark.parametrize("loss", [Squared(), Absolute()], ids=repr)
def test_proximal_steps_give_exact_zeros(loss):
    model = Regressor(loss=loss, penalty=L1(0.3), optimizer=linlab.Proximal()).fit(X, t)
    assert 0 < np.count_nonzero(model.coef_) < 3


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"penalty": L1(0.1), "optimizer": linlab.Direct()}, "no closed form"),
        ({"loss": Absolute(), "optimizer": linlab.Direct()}, "no closed form"),
        ({"penalty": L2(0.1), "optimizer": linlab.ActiveSet()}, "only the lasso"),
        ({"penalty": Lq(0.1, 0.5)}, "q must be at least 1"),
        ({"penalty": L2(-1)}, "lam must be zero or more, not -1"),
        ({"penalty": "l2"}, "penalty must be a part"),
        ({"loss": Squared}, "loss must be a part"),
        ({"optimizer": linlab.MiniBatchDescent(batch_size=0)}, "batch_size"),
        ({"basis": linlab.Gaussian(centers=1)}, "centers"),
    ],
)
def test_a_combination_that_cannot_work_says_so(parts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Regressor(**parts).fit(X, t)


@pytest.mark.parametrize("loss", [Squared(), Absolute()], ids=repr)
@pytest.mark.parametrize(
    "kind", [linlab.BatchDescent, linlab.MiniBatchDescent, linlab.OnlineDescent, linlab.Proximal]
)
def test_too_few_steps_warn(loss, kind):
    with pytest.warns(linlab.ConvergenceWarning, match="did not converge"):
        Regressor(loss=loss, optimizer=kind(max_steps=3)).fit(X, t)


@pytest.mark.parametrize("kind", [linlab.BatchDescent, linlab.OnlineDescent])
def test_too_large_a_rate_warns(kind):
    with pytest.warns(linlab.ConvergenceWarning, match="diverged"):
        Regressor(optimizer=kind(alpha=50)).fit(X, t)


def test_a_flat_valley_is_not_taken_for_the_bottom():
    twins = np.column_stack([X[:, 0], X[:, 0] + 1e-4 * X[:, 1]])
    with pytest.warns(linlab.ConvergenceWarning):
        Regressor(optimizer=linlab.MiniBatchDescent(max_steps=7000)).fit(twins, X[:, 1])


def test_polynomials_in_several_variables():
    expected = PolynomialFeatures(3, include_bias=False).fit_transform(X)
    assert_allclose(linlab.Polynomial(3).fit(X).transform(X), expected)
    assert linlab.Polynomial(3, interactions=False).fit(X).transform(X).shape == (30, 9)
    assert_allclose(Regressor(linlab.Polynomial(0)).fit(X, t).predict(X), t.mean())


@pytest.mark.parametrize(
    "basis",
    [
        linlab.Polynomial(9),
        linlab.Fourier(2, period=4),
        linlab.Gaussian(12),
        linlab.Sigmoid(np.linspace(0, 4, 9), width=0.5),
    ],
    ids=lambda basis: type(basis).__name__,
)
@pytest.mark.parametrize("scaling", [None, linlab.Whiten()])
def test_each_basis_learns_a_curve(basis, scaling):
    x = np.linspace(0, 4, 81)[:, None]
    wave = np.sin(np.pi * x[:, 0] / 2)
    model = Regressor(basis, scaling=scaling).fit(x[::2], wave[::2])
    assert model.score(x[1::2], wave[1::2]) > 0.999


def test_grid_search_over_a_pipeline_matches_scikit_learns_ridge():
    lams, frame = [1e-3, 0.3, 30], pd.DataFrame(X, columns=list("abc"))
    ours = GridSearchCV(
        make_pipeline(StandardScaler(), Regressor(linlab.Polynomial(), penalty=L2())),
        {"regressor__penalty__lam": lams, "regressor__basis__degree": [2]},
        cv=3,
    ).fit(frame, pd.Series(t))
    theirs = GridSearchCV(
        make_pipeline(StandardScaler(), PolynomialFeatures(2), Ridge()),
        {"ridge__alpha": [20 * lam for lam in lams]},
        cv=3,
    ).fit(X, t)
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert ours.predict(frame).shape == (30,)


def test_feature_maps_are_pipeline_steps():
    pipeline = make_pipeline(linlab.Standardize(), linlab.Gaussian(4), Regressor(penalty=L2(0.1)))
    alone = Regressor(linlab.Gaussian(4), penalty=L2(0.1))
    assert_allclose(clone(pipeline).fit(X, t).predict(X), alone.fit(X, t).predict(X))


def test_settings_copies_and_state():
    shared = L2(0.5)
    model = Regressor(penalty=shared).set_params(penalty__lam=2.0)
    assert (model.get_params()["penalty__lam"], shared.lam) == (2.0, 0.5)
    assert is_regressor(model)
    assert_allclose(pickle.loads(pickle.dumps(model.fit(X, t))).predict(X), model.predict(X))
    with pytest.raises(ValueError, match="no setting penalty__alpha"):
        model.set_params(penalty__alpha=1)
    with pytest.raises(ValueError, match="not fitted"):
        clone(model).predict(X)
    with pytest.raises(ValueError, match="X has 2 columns"):
        model.predict(X[:, :2])
