"""The whole course in one function: from a raw table to predictions (lesson 13)."""

import numpy as np

from ._arrays import Array, namespace
from ._checks import checked
from .cross_validation import select_average
from .generalization import train_test_split
from .lasso import fit_lasso, lasso_max_lambda
from .model import cost, predict
from .scaling import standardize


@checked()
def fit_predict(X_train: Array, t_train: Array, X_test: Array) -> Array:
    """Predictions (N_test,) of a lasso on each standardised column and its square."""
    xp = namespace(X_train)
    Z_train, Z_test = standardize(X_train, X_train), standardize(X_train, X_test)
    train, test = (xp.concat([Z, Z**2], axis=1) for Z in (Z_train, Z_test))
    train, test = standardize(train, train), standardize(train, test)
    lams = float(lasso_max_lambda(train, t_train)) * np.geomspace(1, 0.005, 15)
    X, t, X_val, t_val = train_test_split(train, t_train, 0.3, np.random.default_rng(0))
    costs = xp.stack([cost(X_val, t_val, *fit_lasso(X, t, lam)) for lam in lams])
    return predict(test, *fit_lasso(train, t_train, lams[select_average(costs[None, :])]))
