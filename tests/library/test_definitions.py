"""The fast paths give what the lecture's few lines beside them give."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import linlab
from library.problems import ordinary, seeded
from linlab.cross_validation import ridge_cv_costs_by_definition
from linlab.lasso import fit_lasso_by_definition
from linlab.ridge import fit_ridge_by_definition

shapes = st.sampled_from([(9, 2), (30, 6), (12, 25), (300, 120), (90, 400), (3000, 12)])
lams = st.sampled_from([1e-3, 0.1, 30])


@seeded
@given(shapes, st.integers(0, 999), lams, st.sampled_from([0, 50]))
def test_ridge(shape, seed, lam, offset):
    X, t = ordinary(*shape, seed)
    expected = np.append(*fit_ridge_by_definition(X + offset, t, lam))
    assert_allclose(np.append(*linlab.fit_ridge(X + offset, t, lam)), expected, 1e-7, 1e-9)


@seeded
@given(shapes, st.integers(0, 999), lams)
def test_ridge_cross_validation(shape, seed, lam):
    X, t = ordinary(*shape, seed)
    problem = X, t, [lam, 1], linlab.kfold_indices(len(t), 3, np.random.default_rng(seed))
    assert_allclose(linlab.ridge_cv_costs(*problem), ridge_cv_costs_by_definition(*problem), 1e-7)


@pytest.mark.parametrize("shape", [(30, 6), (20, 25), (300, 140)])
@pytest.mark.parametrize("lam", [0.3, 0.8])
def test_lasso(shape, lam):
    X, t = ordinary(*shape)
    X = linlab.standardize(X, X) + 0.1
    expected = np.append(*fit_lasso_by_definition(X, t, lam))
    assert_allclose(np.append(*linlab.fit_lasso(X, t, lam)), expected, atol=1e-6)
