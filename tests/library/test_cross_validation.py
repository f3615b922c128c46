"""The fast forms of cross-validation give what refitting every fold gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LassoCV, Ridge, RidgeCV
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import linlab
from library.problems import AWKWARD_KINDS, awkward_problem, clinic, ordinary, seeded

pytestmark = pytest.mark.filterwarnings("error")
LAMS = [1e-3, 0, 1e4, 1e-9, 1.0]


def folds_of(t, k=3):
    return linlab.kfold_indices(len(t), k, np.random.default_rng(0))


def splits(t, folds):
    return [(np.setdiff1d(np.arange(len(t)), fold), fold) for fold in folds]


def refitted(X, t, lams, folds, fit=linlab.fit_ridge):
    def cost(train, val, lam):
        moved = X - X[train[0]]  # so that offsets do not round the predictions
        return linlab.cost(moved[val], t[val], *fit(moved[train], t[train], lam))

    return [[cost(*split, lam) for lam in lams] for split in splits(t, folds)]


def test_folds_are_a_seeded_even_partition():
    folds, again, other = (linlab.kfold_indices(11, 4, np.random.default_rng(s)) for s in (0, 0, 1))
    assert sorted(np.concatenate(folds)) == list(range(11))
    assert sorted(map(len, folds)) == [2, 3, 3, 3]
    assert list(np.concatenate(again)) == list(np.concatenate(folds)) != list(np.concatenate(other))


@pytest.mark.parametrize("shape", [(31, 4), (9000, 40), (20, 50), (130, 200)])
def test_ridge_matches_scikit_learn(shape):
    X, t = ordinary(*shape)
    folds, lams = folds_of(t), np.array([0.01, 3])

    def fit(X, t, lam):
        model = Ridge(lam * len(t)).fit(X, t)
        return model.coef_, model.intercept_

    assert_allclose(linlab.ridge_cv_costs(X, t, lams, folds), refitted(X, t, lams, folds, fit))
    model = RidgeCV(lams * (len(t) - 1), store_cv_results=True).fit(X, t)
    assert_allclose(linlab.ridge_loo_costs(X, t, lams), model.cv_results_ / 2, atol=1e-9)


@pytest.mark.parametrize("kind", AWKWARD_KINDS)
@pytest.mark.parametrize("shape", [(22, 5), (12, 10), (10, 16)])
def test_ridge_on_awkward_designs(kind, shape):
    X, t = awkward_problem(kind, *shape)
    folds, rows = folds_of(t), np.arange(len(t))[:, None]
    assert_allclose(linlab.ridge_cv_costs(X, t, LAMS, folds), refitted(X, t, LAMS, folds), 1e-5)
    assert_allclose(linlab.ridge_loo_costs(X, t, LAMS), refitted(X, t, LAMS, rows), 1e-5, 1e-9)


@pytest.mark.parametrize("shape", [(20, 3), (9, 12)])
@pytest.mark.parametrize("folds", [[[0, 1, 2]], [[0, 1], [1, 5, 7]], [[3, 3, 4], [8]]])
@pytest.mark.parametrize(
    ("costs", "fit"),
    [(linlab.ridge_cv_costs, linlab.fit_ridge), (linlab.lasso_cv_costs, linlab.fit_lasso)],
)
def test_folds_need_not_be_a_partition(shape, folds, costs, fit):
    X, t = ordinary(*shape)
    assert_allclose(costs(X, t, [0.1, 0], folds), refitted(X, t, [0.1, 0], folds, fit), 1e-6)


def test_a_perfect_fit_has_a_tiny_cost_that_is_not_negative():
    X, _ = ordinary()
    t = X @ [1e6, 1, 2, 3]
    costs = linlab.ridge_cv_costs(X, t, [0], folds_of(t))
    assert np.all((costs >= 0) & (costs < 1e-14))


@pytest.mark.parametrize("shape", [(41, 6), (200, 30), (30, 60)])
def test_lasso_matches_scikit_learn(shape):
    X, t = ordinary(*shape)
    folds, lams = folds_of(t), linlab.lasso_max_lambda(X, t) * np.geomspace(1, 0.01, 8)
    model = LassoCV(alphas=lams, cv=splits(t, folds), tol=1e-12, max_iter=10**6).fit(X, t)
    assert_allclose(linlab.lasso_cv_costs(X, t, lams, folds), model.mse_path_.T / 2, rtol=1e-6)


@pytest.mark.parametrize("count", [2, 9])
def test_kernel_ridge_matches_scikit_learn(count):
    X, t = ordinary()
    K, folds, lams = linlab.gaussian_kernel(X, X, 2), folds_of(t), np.geomspace(1, 1e-7, count)

    def cost(train, val, lam):
        model = KernelRidge(lam * len(train), kernel="rbf", gamma=1 / 8).fit(X[train], t[train])
        return np.mean((model.predict(X[val]) - t[val]) ** 2) / 2

    expected = [[cost(*split, lam) for lam in lams] for split in splits(t, folds)]
    assert_allclose(linlab.kernel_ridge_cv_costs(K, t, lams, folds), expected, rtol=1e-7)


def test_a_singular_kernel_without_a_penalty():
    X, t = ordinary()
    folds = folds_of(t)
    expected = [
        [linlab.cost(X[val], t[val], linlab.least_squares(X[train], t[train]), 0)]
        for train, val in splits(t, folds)
    ]
    assert_allclose(linlab.kernel_ridge_cv_costs(X @ X.T, t, [0], folds), expected)


def test_preprocessing_is_fitted_inside_each_fold():
    X, t = ordinary(N=30)
    X[0] *= 100  # scaling on all rows would let this row leak into its own fit
    folds = folds_of(t)
    ours = linlab.Regressor(penalty=linlab.L2(0.5), scaling=linlab.Standardize())
    theirs = make_pipeline(StandardScaler(), Ridge(0.5 * 20))
    scores = cross_val_score(theirs, X, t, cv=splits(t, folds), scoring="neg_mean_squared_error")
    assert_allclose(linlab.cv_costs([ours, theirs], X, t, folds).T, [-scores / 2] * 2)
    assert not hasattr(ours, "coef_")


@pytest.mark.parametrize(("rule", "guess"), [(linlab.select_average, 3), (linlab.select_minmax, 5)])
def test_select_model_applies_the_rule_and_refits(rule, guess):
    class Constant:
        def __init__(self, guess):
            self.guess = guess

        def fit(self, X, t):
            self.rows = len(t)

        def predict(self, X):
            return np.full(len(X), self.guess)

    models = [Constant(guess) for guess in range(10)]
    best = linlab.select_model(models, np.zeros((3, 1)), [0, 0, 10], [[0], [1], [2]], rule)
    assert (best.guess, best.rows) == (guess, 3)


@pytest.mark.parametrize(
    "splitter",
    [
        KFold(3, shuffle=True, random_state=0),
        TimeSeriesSplit(3, gap=2),
        ShuffleSplit(2, train_size=20, random_state=0),
    ],
    ids=lambda splitter: type(splitter).__name__,
)
def test_scikit_learns_splitters_train_on_the_rows_that_they_name(splitter):
    X, t = ordinary()
    K, pairs = X @ X.T, list(splitter.split(X))

    def expected(fit):
        return [
            [linlab.cost(X[val], t[val], *fit(X[train], t[train], 0.1))] for train, val in pairs
        ]

    ridge = linlab.Regressor(penalty=linlab.L2(0.1))
    assert_allclose(linlab.ridge_cv_costs(X, t, [0.1], splitter), expected(linlab.fit_ridge))
    assert_allclose(linlab.cv_costs([ridge], X, t, splitter.split(X)), expected(linlab.fit_ridge))
    assert_allclose(linlab.lasso_cv_costs(X, t, [0.1], pairs), expected(linlab.fit_lasso), 1e-6)
    no_bias = expected(lambda *problem: (linlab.ridge_solution(*problem), 0))
    assert_allclose(linlab.kernel_ridge_cv_costs(K, t, [0.1], splitter), no_bias)


@seeded
@given(st.lists(st.sampled_from("abcdefgh"), max_size=40), st.integers(1, 4), st.integers(0, 99))
def test_a_group_stays_in_one_fold(labels, k, seed):
    groups = np.array([*labels, *"wxyz"])
    folds = linlab.group_kfold_indices(groups.tolist(), k, np.random.default_rng(seed))
    assert sorted(np.concatenate(folds)) == list(range(len(groups)))
    assert sum(len(set(groups[fold])) for fold in folds) == len(set(groups))
    sizes = list(map(len, folds))
    assert len(sizes) == k and min(sizes) > 0
    assert max(sizes) - min(sizes) <= np.unique(groups, return_counts=True)[1].max()


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([1, 1, 1], "at most the number of groups, 1"),
        ([1, np.nan, 2], "missing value in row 1"),
        (pd.Series(["a", "b", pd.NA], dtype="string"), "missing value in row 2"),
    ],
)
def test_bad_groups(groups, message):
    with pytest.raises(ValueError, match=message):
        linlab.group_kfold_indices(groups, 2, np.random.default_rng(0))


def test_a_table_with_text_is_cross_validated_as_it_comes():
    table, t = clinic()
    models, numbers = [linlab.Regressor()], pd.get_dummies(table, drop_first=True)
    expected = linlab.ridge_cv_costs(numbers, t, [0], folds_of(t))
    assert_allclose(linlab.cv_costs(models, table, t, folds_of(t)), expected)
