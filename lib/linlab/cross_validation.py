"""Cross-validation: every row takes a turn at being held out (lesson 10)."""

from collections.abc import Sequence

import numpy as np

from ._arrays import Array, namespace, stack, take_rows, to_numpy
from ._checks import checked
from ._rules import row_lists
from .model import cost
from .ridge import fit_ridge


@checked()
def kfold_indices(n: int, k: int, rng: np.random.Generator) -> list[np.ndarray]:
    """k arrays of validation rows: a random partition of range(n), with sizes within one."""
    if k > n:
        raise ValueError(f"k must be at most n = {n}, not {k}")
    return np.array_split(rng.permutation(n), k)


@checked()
def ridge_cv_costs(X: Array, t: Array, lams: Array, folds: Sequence[Array]) -> Array:
    """(K, L): the cost on fold k of `fit_ridge` with lams[l] on the rows outside that fold."""
    costs = []
    for fold in row_lists("folds", folds, X.shape[0]):
        rest = np.setdiff1d(np.arange(X.shape[0]), fold)
        fits = [
            fit_ridge(take_rows(X, rest), take_rows(t, rest), lam)
            for lam in to_numpy(lams).tolist()
        ]
        costs.append(stack(cost(take_rows(X, fold), take_rows(t, fold), *fit) for fit in fits))
    return stack(costs)


@checked()
def ridge_loo_costs(X: Array, t: Array, lams: Array) -> Array:
    """(N, L): `ridge_cv_costs` with one row a fold, so that each fit has N − 1 rows."""
    return ridge_cv_costs(X, t, lams, [[row] for row in range(X.shape[0])])


@checked()
def select_average(costs: Array) -> int:
    """The column of the (K, L) costs with the least mean; the first on a tie."""
    xp = namespace(costs)
    return int(xp.argmin(xp.mean(costs, axis=0)))


@checked()
def select_minmax(costs: Array) -> int:
    """The column of the (K, L) costs with the least maximum; the first on a tie."""
    xp = namespace(costs)
    return int(xp.argmin(xp.max(costs, axis=0)))
