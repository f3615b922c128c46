"""Sample arguments for every public function, found by the names of its parameters."""

import inspect

import numpy as np

import linlab
from library.problems import ordinary

FUNCTIONS = [name for name in linlab.__all__ if name.islower()]
# These take text, an iterable or a function in place of a table, and have tests of their own.
for name in ("one_hot", "group_kfold_indices", "chunked_normal_equations", "conjugate_gradient"):
    FUNCTIONS.remove(name)
DATA = {"X", "t", "x", "A", "B", "K", "predictions", "truth", "X_new", "R1", "R2", "weights"}
DATA |= {f"{name}_{part}" for name in "Xxt" for part in ("train", "val", "test")}


def sample_arguments(name, X=None, t=None):
    if X is None:
        X, t = ordinary(N=14, D=3)
    (N, D), rows = X.shape, np.arange(len(t))
    values = {
        **{f"X{part}": X for part in ("", "_train", "_val", "_test")},
        **{f"t{part}": t for part in ("", "_train", "_val")},
        **{f"x{part}": X[:, 0] for part in ("", "_train", "_val")},
        **{"A": X, "B": X[:4], "y": X[:, 1], "z": X, "w": X[0], "W": X[:2]},
        **{"predictions": X, "truth": X[0], "costs": X**2, "ws": X[0], "bs": X[1], "centers": X[0]},
        **{"b": t[:2] if name == "predict_many" else 0.5, "lams": np.array([0.3, 0, 0.01])},
        **{"lam": 0.1, "alpha": 0.1 / D**2, "alphas": [1e-4, 0.1 / D**2], "gamma": 0.5, "q": 1.5},
        **{"steps": 40, "batch_size": 3, "orders": [rows[::-1].copy()], "width": 2.0, "h": 0.01},
        **{"degree": 2, "degrees": [0, 2], "harmonics": 2, "sizes": [2, N], "test_fraction": 0.3},
        **{"n": N, "k": 3, "folds": [rows[::2].copy(), rows[1::2].copy()], "f": linlab.l2_penalty},
        **{"rng": np.random.default_rng(0), "models": [linlab.Regressor(penalty=linlab.L2(0.1))]},
        **{"X_new": X[:4], "R1": np.triu(X[:D]), "R2": np.triu(X[-D:]), "delta": 0.8},
        **{"weights": 1.0 + rows % 3, "samples": [rows // 2 * 2, rows // 7]},
    }
    parameters = inspect.signature(getattr(linlab, name)).parameters
    if "K" in parameters:  # only then, since it is N x N
        values["K"] = X @ X.T
    return {parameter: values[parameter] for parameter in parameters if parameter in values}


def convert(arguments, change):
    """The arguments, with each array of floats changed."""
    return {
        name: change(value) if isinstance(value, np.ndarray) else value
        for name, value in arguments.items()
    }


def results(name, arguments):
    """What the function returns, as a list of arrays and numbers."""
    result = getattr(linlab, name)(**arguments)
    if isinstance(result, linlab.Regressor):
        return [result.coef_, result.intercept_]
    return list(result) if isinstance(result, tuple | list) else [result]
