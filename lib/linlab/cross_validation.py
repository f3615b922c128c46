"""Cross-validation: every row takes a turn at being held out (lesson 10)."""

from collections.abc import Sequence

import numpy as np

from ._arrays import Array, namespace, stack, take_columns, take_rows
from ._checks import checked
from ._rules import fold_lists
from .kernels import kernel_ridge
from .lasso import MAX_STEPS, TOL
from .linalg.folds import other_rows
from .linalg.lasso_path import Goal
from .linalg.many_lambdas import kernel_kfold, lasso_kfold, ridge_kfold, ridge_loo
from .model import cost


@checked()
def kfold_indices(n: int, k: int, rng: np.random.Generator) -> list[np.ndarray]:
    """k arrays of validation rows: a random partition of range(n), with sizes within one."""
    if k > n:
        raise ValueError(f"k must be at most n = {n}, not {k}")
    return np.array_split(rng.permutation(n), k)


@checked()
def ridge_cv_costs(X: Array, t: Array, lams: Array, folds: Sequence[Array]) -> Array:
    """(K, L): J on the rows folds[k], of `fit_ridge` with lams[l] on all the other rows.

    X is (N, D), t is (N,), lams is (L,) and folds is as `kfold_indices` returns it. Nothing is
    refitted: one eigendecomposition serves every λ.
    """
    return ridge_kfold(X, t, lams, fold_lists(folds, X.shape[0]))


@checked()
def ridge_loo_costs(X: Array, t: Array, lams: Array) -> Array:
    """(N, L): `ridge_cv_costs` with one row a fold, so that each fit has N − 1 rows.

    X is (N, D), t is (N,) and lams is (L,). One fit to all rows is enough: left out, row i has the
    residual rᵢ / (1 − hᵢ), where the leverage hᵢ is the weight of tᵢ in its own prediction.
    """
    if X.shape[0] < 2:
        raise ValueError("X needs at least two rows to leave one out")
    return ridge_loo(X, t, lams)


@checked()
def lasso_cv_costs(
    X: Array,
    t: Array,
    lams: Array,
    folds: Sequence[Array],
    *,
    tol: float = TOL,
    max_steps: int = MAX_STEPS,
) -> Array:
    """(K, L): J on the rows folds[k], of `fit_lasso` with lams[l] on all the other rows.

    X is (N, D), t is (N,) and lams is (L,).
    """
    return lasso_kfold(X, t, lams, fold_lists(folds, X.shape[0]), Goal(tol, max_steps))


@checked()
def kernel_ridge_cv_costs(K: Array, t: Array, lams: Array, folds: Sequence[Array]) -> Array:
    """(folds, L): J on the rows folds[k], of `kernel_ridge` with lams[l] on all the other rows.

    K is the symmetric (N, N) kernel matrix of all rows, t is (N,) and lams is (L,).
    """

    def refit(lams: np.ndarray, fold: np.ndarray) -> Array:
        rest = other_rows(fold, K.shape[0])
        K_train, K_val = (take_columns(take_rows(K, rows), rest) for rows in (rest, fold))
        fits = (kernel_ridge(K_train, take_rows(t, rest), lam) for lam in lams.tolist())
        return stack(cost(K_val, take_rows(t, fold), a, 0.0) for a in fits)

    return kernel_kfold(K, t, lams, fold_lists(folds, K.shape[0]), refit)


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
