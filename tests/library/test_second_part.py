"""The functions of lessons 14 to 16, against their definitions and exact arithmetic."""

import array_api_strict
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.linalg import cg

import linlab
from library.exact import digits, exact_errors
from library.problems import (
    AWKWARD_KINDS,
    HARD_KINDS,
    awkward_problem,
    hard_problem,
    ordinary,
    seeded,
)

pytestmark = pytest.mark.filterwarnings("error")
tall_problems = st.builds(ordinary, st.integers(12, 30), st.integers(1, 8), st.integers(0, 999))
awkward = st.builds(
    awkward_problem,
    st.sampled_from(list(AWKWARD_KINDS)),
    st.integers(16, 60),
    st.integers(3, 6),
    st.integers(0, 999),
)


def fitted(X, w, b):
    """The predictions, less the first, which offsets do not round."""
    return (X - X[0]) @ w


@seeded
@given(tall_problems)
def test_error_bars_are_the_textbooks(problem):
    X, t = problem
    A, (N, D) = linlab.add_bias_column(X), X.shape
    inverse, hat = np.linalg.inv(A.T @ A), A @ np.linalg.pinv(A)
    variance = np.sum((hat @ t - t) ** 2) / (N - D - 1)
    of_w, of_b = linlab.standard_errors(X, t)
    h = np.diag(2 * A @ inverse @ A.T * 2) - 4 * A @ inverse[0] + inverse[0, 0]  # at the rows 2X
    assert_allclose(linlab.noise_variance(X, t), variance)
    assert_allclose([of_b, *of_w], np.sqrt(variance * np.diag(inverse)))
    assert_allclose(linlab.leverage(X), np.diag(hat))
    assert_allclose(linlab.prediction_errors(X, t, 2 * X), np.sqrt(variance * np.array([h, 1 + h])))


@pytest.mark.parametrize("kind", HARD_KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_standard_errors_of_hard_problems(kind, seed):
    X, t = hard_problem(kind, seed)
    t = t + np.random.default_rng(seed).normal(size=len(t))
    of_w, of_b = linlab.standard_errors(X, t)
    ill_conditioned = kind.startswith(("polynomials", "condition"))
    assert digits(np.append(of_b, of_w), exact_errors(X, t)) >= (6 if ill_conditioned else 10)


def test_dependent_columns_count_once():
    X, t = ordinary()
    twice = np.hstack([X, X + 273.15])
    assert_allclose(linlab.noise_variance(twice, t), linlab.noise_variance(X, t))
    assert_allclose(linlab.leverage(twice), linlab.leverage(X))
    assert_allclose(linlab.leverage(X[:3]), 1)


def test_an_exact_fit_says_nothing_of_the_noise():
    with pytest.raises(ValueError, match="5 rows for 5 parameters"):
        linlab.standard_errors(*ordinary(5, 4))


@seeded
@given(awkward)
def test_the_bootstrap_is_a_loop_of_fits(problem):
    X, t = problem
    samples = np.random.default_rng(0).integers(len(t), size=(12, len(t)))
    samples[0] %= 3
    for w, rows in zip(linlab.bootstrap_weights(X, t, samples), samples, strict=True):
        expected = fitted(X, *linlab.fit_linear(X[rows], t[rows]))
        assert_allclose(fitted(X, w, 0), expected, atol=1e-7 * abs(expected).max() + 1e-12)


def test_one_hot():
    assert_array_equal(linlab.one_hot(["b", "a", "c"], ["c", "a", "b"]), [[0, 1], [1, 0], [0, 0]])
    assert linlab.one_hot([], ["a", "b"]).shape == (0, 1)
    with pytest.raises(ValueError, match="'z', which is not one of levels.* rows 1, 2"):
        linlab.one_hot(["a", "z", None], ["a", "b"])
    with pytest.raises(ValueError, match="each once"):
        linlab.one_hot(["a"], ["a", "a"])


@seeded
@given(awkward)
def test_a_whole_weight_repeats_its_row(problem):
    X, t = problem
    counts = np.arange(len(t)) % 4
    expected = fitted(X, *linlab.fit_linear(X.repeat(counts, axis=0), t.repeat(counts)))
    found = fitted(X, *linlab.fit_weighted(X, t, 1e-9 * counts))
    assert_allclose(found, expected, atol=1e-7 * abs(expected).max())


@seeded
@given(awkward, st.floats(-5, 2), st.floats(0, 9))
def test_huber_leaves_no_slope(problem, log_delta, log_outlier):
    (X, t), delta = problem, 10**log_delta
    X, t = X - X[-1], t + 10**log_outlier * (np.arange(len(t)) == 5)
    A = linlab.add_bias_column(X)
    w, b = linlab.fit_huber(X, t, delta)
    slopes = np.clip(linlab.predict(X, w, b) - t, -delta, delta)
    rounding = 1e-15 * (abs(X) @ abs(w)).max()  # of a prediction whose terms cancel
    allowed = 1e-7 * delta + 1e-12 * abs(t).max() + rounding
    assert np.all(abs(slopes @ A) <= allowed * abs(A).sum(axis=0))


def test_chunks_are_read_once_and_may_be_empty():
    X, t = ordinary()
    chunks = zip(np.split(X, [0, 1, 9]), np.split(t, [0, 1, 9]), strict=True)
    gram, pull = linlab.chunked_normal_equations(chunks)
    assert_allclose(np.column_stack([gram, pull]), X.T @ np.column_stack([X, t]))
    with pytest.raises(ValueError, match="chunks is empty"):
        linlab.chunked_normal_equations(chunks)
    with pytest.raises(ValueError, match=r"chunks\[1\] has 1 columns, not 4"):
        linlab.chunked_normal_equations([(X, t), (X[:, :1], t)])


def test_merging_keeps_what_the_sum_of_squares_rounds_away():
    R = linlab.merge_triangles([[1, 1], [0, 3e-10]], [[0, 0], [0, 4e-10]])
    assert_allclose(abs(R), [[1, 1], [0, 5e-10]])


@pytest.mark.parametrize("steps", [1, 2, 3, 500])
@pytest.mark.parametrize("xp", [np, array_api_strict])
def test_conjugate_gradients_match_scipy(steps, xp):
    A, c = linlab.normal_equations(*ordinary(D=6))
    expected, _ = cg(A, c, rtol=1e-14, maxiter=steps)
    w = linlab.conjugate_gradient(lambda v: xp.asarray(A) @ v, xp.asarray(c), steps)
    assert_allclose(np.from_dlpack(w), expected)


def test_conjugate_gradients_at_the_edges():
    assert_array_equal(linlab.conjugate_gradient(lambda v: v, [0, 0], 3), [0, 0])
    assert_array_equal(linlab.conjugate_gradient(lambda v: 2 * v, [2, 4], 3), [1, 2])
    with pytest.raises(ValueError, match="positive definite"):
        linlab.conjugate_gradient(lambda v: -v, [1, 2], 1)


@seeded
@given(awkward, st.lists(st.integers(1, 15), unique=True))
def test_a_running_fit_is_that_of_all_rows_so_far(problem, cuts):
    (X, t), model, done = problem, linlab.RunningFit(), 0
    for end in [*sorted(cuts), len(t)]:
        model.partial_fit(X[done:end], t[done:end])
        expected, done = linlab.predict(X[:end], *linlab.fit_linear(X[:end], t[:end])), end
        assert_allclose(model.predict(X[:end]), expected, atol=1e-5 * abs(t).max())
