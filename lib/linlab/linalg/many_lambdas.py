"""Fits and cross-validation over many λ: each λ gets the quickest method that is accurate."""

from collections.abc import Callable

import numpy as np

from .._arrays import (
    Array,
    Scalar,
    floats,
    in_float64,
    namespace,
    scalar,
    stack,
    take_columns,
    to_numpy,
)
from . import dual, lasso_path, ridge_path
from .columns import column_means
from .design import Design
from .folds import other_rows
from .solve import solve_least_squares

Costs = Callable[[np.ndarray], Array]
"""From ascending λs to their costs, along the last axis."""


def ridge_kfold(X: Array, t: Array, lams: Array, folds: list[np.ndarray]) -> Array:
    design = Design(X, t, bias=True)

    def tall(lams: np.ndarray) -> Array:
        return ridge_path.kfold_costs(design, lams, folds)

    def wide(lams: np.ndarray) -> Array:
        fewest = min(other_rows(fold, design.N).size for fold in folds)
        spectrum = dual.linear_spectrum(in_float64(X), lams[0] * fewest)

        def refit(lams: np.ndarray, fold: np.ndarray) -> Array:
            return ridge_path.fold_costs(design, lams, fold)

        return _by_fold(spectrum, design.t - column_means(design.t), lams, folds, refit)

    return _in_any_order(wide if _is_wide(design) else tall, lams)


def ridge_loo(X: Array, t: Array, lams: Array) -> Array:
    design = Design(X, t, bias=True)
    n_rows = design.N - 1

    def tall(lams: np.ndarray) -> Array:
        return ridge_path.loo_costs(design, lams)

    def wide(lams: np.ndarray) -> Array:
        spectrum = dual.linear_spectrum(in_float64(X), lams[0] * n_rows)
        centred = design.t - column_means(design.t)

        def fast(lams: np.ndarray) -> Array:
            return dual.one_out_costs(spectrum, centred, lams * n_rows)

        return _where(lams * n_rows > spectrum.least_ridge, lams, fast, tall)

    return _in_any_order(wide if _is_wide(design) else tall, lams)


def lasso_kfold(
    X: Array, t: Array, lams: Array, folds: list[np.ndarray], goal: lasso_path.Goal
) -> Array:
    design = Design(X, t, bias=True)

    def costs(lams: np.ndarray) -> Array:
        return _where(
            lams > 0,
            lams,
            fast=lambda lams: lasso_path.kfold_costs(design, lams, folds, goal),
            slow=lambda lams: ridge_path.kfold_costs(design, lams, folds),
        )

    return _in_any_order(costs, lams)


def solve_lasso(
    X: Array, t: Array, lam: float, goal: lasso_path.Goal, weights: Array = None
) -> tuple[Array, Scalar]:
    if lam == 0:
        return solve_least_squares(X, t, 0.0, True, weights)
    with np.errstate(all="ignore"):
        design = Design(X, t, weights=weights)
        w, b = design.weights_and_bias(lasso_path.path(design, np.array([lam]), goal)[:, 0])
    return floats(w, like=X), scalar(b, like=X)


def lasso_fits(X: Array, t: Array, lams: Array, goal: lasso_path.Goal) -> Array:
    """(1 + D, L): b and then w, for each λ."""
    design = Design(X, t, bias=True)

    def penalised(lams: np.ndarray) -> Array:
        thetas = lasso_path.path(design, lams, goal)
        thetas[0, :] = design.weights_and_bias(thetas)[1]
        return thetas

    def unpenalised(lams: np.ndarray) -> Array:
        w, b = map(in_float64, solve_least_squares(X, t, ridge=0.0, bias=True))
        return stack([design.xp.concat([b[None], w])] * lams.size, axis=1)

    return _in_any_order(lambda lams: _where(lams > 0, lams, penalised, unpenalised), lams)


def kernel_kfold(
    K: Array,
    t: Array,
    lams: Array,
    folds: list[np.ndarray],
    refit: Callable[[np.ndarray, np.ndarray], Array],
) -> Array:
    """`refit(lams, fold)` gives the costs the slow way, for λs too small for the fast one."""
    spectrum = dual.kernel_spectrum(in_float64(K))
    return _in_any_order(lambda lams: _by_fold(spectrum, in_float64(t), lams, folds, refit), lams)


def _is_wide(design: Design) -> bool:
    return design.D >= design.N - 1


def _by_fold(
    spectrum: dual.Spectrum,
    t: Array,
    lams: np.ndarray,
    folds: list[np.ndarray],
    refit: Callable[[np.ndarray, np.ndarray], Array],
) -> Array:
    def costs(fold: np.ndarray) -> Array:
        n_rows = other_rows(fold, t.shape[0]).size
        return _where(
            lams * n_rows > spectrum.least_ridge,
            lams,
            fast=lambda lams: dual.held_out_costs(spectrum, t, lams * n_rows, fold),
            slow=lambda lams: floats(refit(lams, fold), like=t),
        )

    return stack(map(costs, folds))


def _where(safe: np.ndarray, lams: np.ndarray, fast: Costs, slow: Costs) -> Array:
    """The costs from `fast` where it is safe, which is at the larger λs."""
    parts = [way(lams[chosen]) for way, chosen in ((slow, ~safe), (fast, safe)) if chosen.any()]
    return namespace(parts[0]).concat(parts, axis=-1) if parts[1:] else parts[0]


def _in_any_order(costs: Costs, lams: Array) -> Array:
    """The (rows, L) costs in the order and dtype of `lams`."""
    values = to_numpy(lams).astype(np.float64)
    order = np.argsort(values, kind="stable")
    with np.errstate(all="ignore"):  # each fast method finds its own overflows and gives way
        table = costs(values[order])
    if np.any(order[1:] < order[:-1]):
        table = take_columns(table, np.argsort(order))
    return floats(table, like=lams)
