"""Weighted rows, rows that come in chunks, and the Huber loss."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import linlab
from library.exact import digits, exact_fit
from library.problems import clinic, ordinary, seeded
from linlab import L1, L2, Absolute, Huber, Lq, Regressor, Squared

pytestmark = pytest.mark.filterwarnings("error")
table, target = clinic()


def assert_same_as_copies(model, X, t, atol):
    counts = np.arange(len(t)) % 4
    expected = model.fit(X.repeat(counts, axis=0), t.repeat(counts))
    expected, score = expected.predict(X), expected.score(X.repeat(counts, 0), t.repeat(counts))
    spoiled = np.where(counts == 0, 1e12, t)
    assert_allclose(model.fit(X, spoiled, 0.01 * counts).predict(X), expected, atol=atol)
    assert_allclose(model.score(X, spoiled, counts), score, atol=atol)


@pytest.mark.parametrize("loss", [Squared(), Absolute(), Huber(0.7), Huber()], ids=repr)
@pytest.mark.parametrize("penalty", [None, L2(0.1), L1(0.1), Lq(0.1, 3)], ids=repr)
@pytest.mark.parametrize("scaling", [None, linlab.Standardize(), linlab.Whiten()], ids=repr)
def test_a_whole_weight_is_so_many_copies(loss, penalty, scaling):
    model = Regressor(loss=loss, penalty=penalty, scaling=scaling)
    assert_same_as_copies(model, *ordinary(N=30, D=3), atol=1e-6 if loss.smooth else 1e-3)


@pytest.mark.parametrize(
    "shape", [(12, 20), (60, 200), (400, 140), (200, 300), (1800, 140), (4000, 30)]
)
@pytest.mark.parametrize("penalty", [None, L2(0.1), L1(0.3)], ids=repr)
def test_weights_on_wide_and_on_large_tables(shape, penalty):
    assert_same_as_copies(Regressor(penalty=penalty), *ordinary(*shape), atol=1e-5)


@pytest.mark.parametrize("optimizer", [linlab.BatchDescent(), linlab.MiniBatchDescent(8)], ids=repr)
def test_descents_follow_the_weights(optimizer):
    assert_same_as_copies(Regressor(optimizer=optimizer), *ordinary(N=30, D=3), atol=0.05)


def test_weights_of_very_different_sizes():
    X, t = ordinary()
    roots = 2.0 ** np.linspace(-15, 15, len(t)).round()
    expected = exact_fit(linlab.add_bias_column(X) * roots[:, None], t * roots)
    w, b = linlab.fit_weighted(X, t, roots**2)
    assert digits(np.append(b, w), expected) >= 12


def test_a_level_with_no_weight_is_not_seen():
    model = Regressor().fit(table, target, table.site != "east")
    with pytest.raises(ValueError, match="'east', a level not seen"):
        model.predict(table)


@pytest.mark.parametrize(
    ("weights", "message"),
    [(np.zeros(60), "zero for every row"), (-np.ones(60), "zero or more"), ([1, 2], "has shape")],
)
def test_bad_weights(weights, message):
    for X in (table, np.ones((60, 2))):
        with pytest.raises(ValueError, match=f"^sample_weight .*{message}"):
            Regressor().fit(X, target, weights)


@pytest.mark.parametrize("seed", range(3))
def test_huber_finds_the_delta_that_statsmodels_does(seed):
    X, t = ordinary(N=100, seed=seed)
    t[:10] += 30
    theirs = sm.RLM(t, sm.add_constant(X)).fit(tol=1e-12, maxiter=200)
    model = Regressor(loss=Huber()).fit(X, 1e6 * t)
    assert_allclose([model.intercept_, *model.coef_], 1e6 * theirs.params, rtol=1e-5)
    assert_allclose(model.delta_, 1e6 * 1.345 * theirs.scale, rtol=1e-5)


def test_huber_where_most_rows_lie_on_a_line():
    x = np.arange(20.0)
    model = Regressor(loss=Huber()).fit(x[:, None], 2 * x + 50 * (x % 7 == 3))
    assert_allclose([model.intercept_, *model.coef_], [0, 2], atol=1e-5)


@pytest.mark.parametrize("lam", [0, 0.2])
@pytest.mark.parametrize(
    ("optimizer", "atol"),
    [(linlab.Proximal(), 1e-6), (linlab.BatchDescent(), 1e-6), (linlab.MiniBatchDescent(8), 0.03)],
)
def test_every_optimizer_agrees_on_huber(lam, optimizer, atol):
    X, t = ordinary(N=30, D=3)
    exact = Regressor(loss=Huber(0.5), penalty=L2(lam), optimizer=linlab.Newton()).fit(X, t)
    slopes = np.clip(exact.predict(X) - t, -0.5, 0.5)
    assert_allclose([slopes.mean(), *(slopes @ X / len(t) + lam * exact.coef_)], 0, atol=1e-10)
    model = Regressor(loss=Huber(0.5), penalty=L2(lam), optimizer=optimizer).fit(X, t)
    assert_allclose(model.coef_, exact.coef_, atol=atol)


@seeded
@given(
    st.sampled_from([60, 20_000]),
    st.lists(st.floats(0.02, 0.98), max_size=3),
    st.sampled_from([None, L2(0.1)]),
    st.sampled_from([0, 1e6]),
    st.sampled_from([1e-6, 1]),
    st.booleans(),
)
def test_chunks_give_the_fit_of_all_rows(N, cuts, penalty, offset, noise, is_weighted):
    X, t = ordinary(N, 5)
    X, t = X[np.argsort(X[:, 0])] + offset, t * noise
    t = t + (X - offset).sum(axis=1)
    weights = np.geomspace(1, 1e3, N) if is_weighted else None
    whole, model = Regressor(penalty=penalty).fit(X, t, weights), Regressor(penalty=penalty)
    for rows in np.split(np.arange(N), sorted({int(cut * N) for cut in cuts})):
        model.partial_fit(X[rows], t[rows], weights[rows] if is_weighted else None)
    assert_allclose([model.intercept_, *model.coef_], [whole.intercept_, *whole.coef_], 1e-8, 1e-7)
    if penalty is None:
        assert_allclose(model.summary().standard_error, whole.summary().standard_error, 1e-7)
        assert_allclose(model.summary().residual_deviation, whole.summary().residual_deviation)


def test_a_stream_keeps_the_digits_that_sums_of_squares_lose():
    x = np.tile(np.arange(50.0), 400)
    X = linlab.polynomial_basis(x + 300, 4)[:, 1:]
    model = Regressor()
    for rows in np.split(np.arange(len(x)), 2):
        model.partial_fit(X[rows], np.sin(x[rows]))
    assert digits(model.coef_, exact_fit(X[:50], np.sin(x[:50]), bias=True)[1:]) >= 7


def test_a_stream_does_not_grow_and_goes_on_from_a_fit_or_a_file():
    X, t = ordinary(N=900)
    model = Regressor(linlab.Polynomial(2)).fit(X[:300], t[:300])
    size = len(pickle.dumps(model.partial_fit(X[300:400], t[300:400])))
    model = pickle.loads(pickle.dumps(model)).partial_fit(X[400:], t[400:])
    assert len(pickle.dumps(model)) < size + 500
    assert_allclose(model.coef_, Regressor(linlab.Polynomial(2)).fit(X, t).coef_)


def test_a_chunk_may_be_empty_or_have_no_weight():
    X, t = ordinary()
    model = Regressor().partial_fit(X[:0], t[:0]).partial_fit(X, t).partial_fit(X, -t, 0 * t)
    assert_allclose(model.coef_, linlab.fit_linear(X, t)[0])


def test_levels_that_come_late_must_be_declared():
    east = (table.site == "east").to_numpy()
    with pytest.raises(ValueError, match="a level not seen .* CategoricalDtype"):
        Regressor().partial_fit(table[east], target[east]).partial_fit(table, target)
    declared = table.astype({"site": pd.CategoricalDtype(["east", "north", "west"])})
    model = Regressor().partial_fit(declared[east], target[east])
    with pytest.raises(ValueError, match="t contains NaN"):
        model.partial_fit(declared, np.nan * target)
    with pytest.raises(ValueError, match="a level not seen"):
        model.predict(declared)
    model.partial_fit(declared[~east], target[~east])
    assert_allclose(model.coef_, Regressor().fit(table, target).coef_)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"penalty": L1(0.1)}, "only the squared loss"),
        ({"loss": Huber()}, "only the squared loss"),
        ({"scaling": linlab.Standardize()}, "learns from all the rows"),
        ({"basis": linlab.Gaussian(4)}, "learns from all the rows"),
        ({"basis": linlab.Polynomial(3)}, "parts have changed"),
    ],
)
def test_what_a_stream_cannot_do(parts, message):
    model = Regressor().partial_fit(table, target).set_params(**parts)
    with pytest.raises(ValueError, match=message):
        model.partial_fit(table, target)


@pytest.mark.parametrize("N", [40, 20_000])
def test_a_chunk_with_a_gap_is_refused(N):
    X, t = ordinary(N)
    model = Regressor().partial_fit(X, t)
    X[7, 2] = np.nan
    with pytest.raises(ValueError, match="column 2, row 7"):
        model.partial_fit(X, t)
