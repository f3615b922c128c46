"""Labels, text columns and units: the same table gives the same fit, however it is written."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer

import linlab
from library.exact import digits, exact_fit
from library.problems import clinic, ordinary, seeded
from linlab import L1, L2, Polynomial, Regressor, Standardize, Whiten

pytestmark = pytest.mark.filterwarnings("error")
table, t = clinic()
numeric = table[["age", "dose"]]
YEARS = np.arange(1990.0, 2025.0)[:, None]


@pytest.mark.parametrize("columns", [["age", "dose"], list(table)])
def test_columns_are_matched_by_label(columns):
    model = Regressor(Polynomial(2)).fit(table[columns], t)
    shuffled = table.assign(extra="ignored").iloc[:, ::-1]
    assert_allclose(model.predict(shuffled), model.predict(table[columns]))
    assert_allclose(model.predict(table[columns[::-1]]), model.predict(table[columns]))
    assert list(model.feature_names_in_) == columns
    with pytest.raises(ValueError, match=r"lacks the columns \['age'\]"):
        model.predict(table.rename(columns={"age": "years"}))


@pytest.mark.parametrize(
    "use",
    [
        lambda new: Standardize().fit(numeric).transform(new),
        lambda new: linlab.standardize(numeric, new),
        lambda new: linlab.prediction_errors(numeric, t, new),
        lambda new: linlab.chunked_normal_equations([(numeric, t), (new, t)])[0],
        lambda new: linlab.RunningFit().partial_fit(numeric, t).partial_fit(new, t).predict(new),
        lambda new: linlab.select_model([Regressor()], numeric, t, [[0, 1]]).predict(new),
    ],
)
def test_everything_that_takes_a_second_table_matches_its_columns(use):
    assert_allclose(use(numeric.iloc[:, ::-1]), use(numeric))


def test_repeated_labels_serve_only_in_the_same_order():
    twins = table[["age", "dose", "smoker"]].set_axis(["a", "a", "b"], axis=1)
    model = Regressor().fit(twins, t)
    assert_allclose(model.predict(twins), model.predict(twins.to_numpy(float)))
    with pytest.raises(ValueError, match="more than one column is called 'a'"):
        model.predict(twins.iloc[:, ::-1])


def test_text_and_categories_become_indicators():
    stage = pd.Categorical(np.arange(len(t)) % 3, categories=[2, 7, 0, 1])
    X = table.assign(stage=stage)
    model = Regressor().fit(X, t)
    by_hand = pd.get_dummies(X.assign(stage=stage.remove_unused_categories()), drop_first=True)
    expected = dict(zip(by_hand, LinearRegression().fit(by_hand, t).coef_, strict=True))
    assert model.coef_names_ == [
        "age",
        "dose",
        "site[north]",
        "site[west]",
        "smoker",
        "stage[0]",
        "stage[1]",
    ]
    for name, weight in zip(model.coef_names_, model.coef_, strict=True):
        assert weight == pytest.approx(expected[name.replace("[", "_").rstrip("]")])
    assert "Reference levels: site = east, stage = 2." in model.summary().notes
    assert_allclose(model.predict(X.iloc[[4]].astype({"stage": int})), model.predict(X)[4])


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("site", "south", "'site' has 'south', a level not seen in training, in rows 103, 107"),
        ("site", None, "'site' has a missing or infinite value in rows 103, 107"),
        ("age", np.nan, "'age' has a missing or infinite value in rows 103, 107"),
        ("dose", "n/a", "'dose' has 'n/a', which is not a number, in rows 103, 107"),
    ],
)
def test_a_bad_entry_is_refused_by_its_column_and_rows(column, value, message):
    spoiled = table.astype({column: object})
    spoiled.loc[[103, 107], column] = value
    with pytest.raises(ValueError, match=message):
        Regressor().fit(table, t).predict(spoiled)
    if value != "south":
        with pytest.raises(ValueError, match=message):
            Regressor().fit(spoiled, t)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pd.array([None, *range(59)], dtype="Int64"), "missing or infinite value in row 100"),
        (["refused", *map(str, range(59))], "numbers as text, and also 'refused'"),
        ([f"patient {i}" for i in range(60)], "as an identifier would"),
        (pd.date_range("2020", periods=60), "holds datetime64"),
    ],
)
def test_a_column_that_is_neither_numbers_nor_categories(column, message):
    with pytest.raises((ValueError, TypeError), match=f"column 'odd' .*{message}"):
        Regressor().fit(table.assign(odd=column), t)


def test_an_array_has_no_labels_but_names_its_gaps():
    X = numeric.to_numpy().copy()
    X[[2, 5], 1] = np.nan
    with pytest.raises(ValueError, match="NaN or infinity in column 1, rows 2, 5"):
        Regressor().fit(X, t)
    with pytest.raises(TypeError, match="must be a table"):
        Regressor().fit(table, t).predict(np.ones((3, 5)))


@pytest.mark.parametrize(
    ("basis", "names"),
    [
        (Polynomial(2), "age|site[north]|site[west]|age^2|age*site[north]|age*site[west]"),
        (Polynomial(2, interactions=False), "age|age^2|site[north]|site[west]"),
        (linlab.Fourier(1), "sin1(age)|cos1(age)|site[north]|site[west]"),
        (linlab.Gaussian([30, 60]), "gaussian(age, 30)|gaussian(age, 60)|site[north]|site[west]"),
    ],
)
def test_names_pass_through_a_basis_that_leaves_indicators_alone(basis, names):
    model = Regressor(basis, scaling=Standardize()).fit(table[["age", "site"]], t)
    assert model.coef_names_ == names.split("|")
    assert np.isfinite(model.summary().standard_error).all()


def test_names_pass_to_and_from_scikit_learn():
    splines = Regressor(SplineTransformer(n_knots=2, degree=1)).fit(table[["age"]], t)
    assert splines.coef_names_ == ["age_sp_0", "age_sp_1"]
    pipeline = make_pipeline(Standardize(), Polynomial(2)).fit(numeric)
    assert list(pipeline.get_feature_names_out()) == ["age", "dose", "age^2", "age*dose", "dose^2"]


MODELS = [
    Regressor(),
    Regressor(Polynomial(3), scaling=Standardize()),
    Regressor(Polynomial(2), penalty=L1(0.05), scaling=Whiten()),
    Regressor(penalty=L2(0.1), scaling=Standardize()),
    Regressor(linlab.Gaussian(3), scaling=Whiten()),
    Regressor(Polynomial(2), loss=linlab.Huber()),
]


@seeded
@given(
    st.sampled_from(MODELS),
    st.lists(st.floats(-12, 12), min_size=2, max_size=2),
    st.sampled_from([0, 273.15, 1e6]),
    st.integers(0, 999),
)
def test_predictions_do_not_depend_on_units(model, exponents, offset, seed):
    X, t = ordinary(D=2, seed=seed)
    converted = (X + offset) * 10 ** np.array(exponents)
    expected = model.fit(X, t).predict(X)
    assert_allclose(model.fit(converted, t).predict(converted), expected, atol=1e-5)


def test_whiten_is_the_symmetric_root_of_standardised_columns():
    X, _ = ordinary()
    X = np.column_stack([X * [5e6, 0.05, 1, 1], X[:, 2] + 273.15, np.ones(len(X))])
    Z = linlab.standardize(X, X)
    assert_allclose(Whiten().fit(X).transform(X), linlab.whiten(Z, Z), atol=1e-9)


@pytest.mark.parametrize("scaling", [None, Standardize(), Whiten()], ids=repr)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_cubic_in_the_years(scaling, dtype):
    t = ((YEARS[:, 0] - 2007) / 10) ** 3
    x, powers = YEARS.astype(dtype), (YEARS ** [1, 2, 3]).astype(dtype)
    model = Regressor(Polynomial(3), scaling=scaling).fit(x, t.astype(dtype))
    assert model.score(x, t) > 1 - 1e-9
    assert model.predict(x).dtype == model.coef_.dtype == dtype
    # float32 rounds the cubes themselves, which leaves a little that no fit can explain.
    assert Regressor(scaling=scaling).fit(powers, t.astype(dtype)).score(powers, t) > 0.99


def test_float32_rounding_alone_is_not_fitted():
    X, t = (np.float32(array) for array in ordinary(D=1))
    model = Regressor().fit(np.hstack([X, X + np.float32(273.15)]), t)
    assert_allclose(model.coef_, linlab.fit_line(X[:, 0], t)[0] / 2, rtol=1e-3)


@pytest.mark.parametrize("scaling", [None, Standardize()], ids=repr)
def test_weights_far_from_zero_are_still_those_of_the_plain_powers(scaling):
    X = np.column_stack([YEARS, YEARS % 7 + 300])
    t = np.sin(YEARS[:, 0])
    features = Polynomial(3).fit(X).transform(X)
    expected = exact_fit(features, t, bias=True)
    if scaling:
        expected = np.append(t.mean(), expected[1:] * features.std(axis=0))
    model = Regressor(Polynomial(3), scaling=scaling).fit(X, t)
    assert digits(np.append(model.intercept_, model.coef_), expected) >= (6 if scaling else 11)


def test_importing_and_fitting_need_neither_scipy_nor_pandas():
    code = "import sys, linlab; linlab.Regressor().fit([[1], [2], [4]], [1, 2, 3]); "
    code += "print([name for name in ('scipy', 'pandas') if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
