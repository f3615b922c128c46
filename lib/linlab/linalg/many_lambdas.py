"""Fits and cross-validation over many λ: each λ gets the quickest method that is accurate."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .._arrays import Array, floats, in_float64, namespace, stack, take_columns, to_numpy
from . import dual, lasso_path, ridge_path
from .columns import column_means
from .design import Design
from .folds import other_rows
from .solve import solve_least_squares

Costs = Callable[[np.ndarray], Array]
"""From ascending λs to their costs, along the last axis."""

Refit = Callable[[np.ndarray, np.ndarray], Array]
"""From λs and a fold to their costs the slow way, for λs too small for the fast one."""


def ridge_kfold(X: Array, t: Array, lams: Array, folds: list[np.ndarray]) -> Array:
    design = Design(X, t)
    tall = partial(ridge_path.kfold_costs, design, folds=folds)

    def wide(lams: np.ndarray) -> Array:
        fewest = min(other_rows(fold, design.N).size for fold in folds)
        spectrum = dual.linear_spectrum(in_float64(X), lams[0] * fewest)
        refit = partial(ridge_path.fold_costs, design)
        return _by_fold(spectrum, design.t - column_means(design.t), lams, folds, refit)

    return _in_any_order(wide if design.D >= design.N - 1 else tall, lams)


def ridge_loo(X: Array, t: Array, lams: Array) -> Array:
    design = Design(X, t)
    n_rows, tall = design.N - 1, partial(ridge_path.loo_costs, design)

    def wide(lams: np.ndarray) -> Array:
        spectrum = dual.linear_spectrum(in_float64(X), lams[0] * n_rows)
        centred = design.t - column_means(design.t)

        def fast(lams: np.ndarray) -> Array:
            return dual.one_out_costs(spectrum, centred, lams * n_rows)

        return _where(lams * n_rows > spectrum.least_ridge, lams, fast, tall)

    return _in_any_order(wide if n_rows <= design.D else tall, lams)


def lasso_kfold(
    X: Array, t: Array, lams: Array, folds: list[np.ndarray], goal: lasso_path.Goal
) -> Array:
    design = Design(X, t)
    penalised = partial(lasso_path.kfold_costs, design, folds=folds, goal=goal)
    unpenalised = partial(ridge_path.kfold_costs, design, folds=folds)
    return _in_any_order(lambda lams: _where(lams > 0, lams, penalised, unpenalised), lams)


def lasso_fits(X: Array, t: Array, lams: Array, goal: lasso_path.Goal) -> Array:
    """(1 + D, L): b and then w, for each λ."""
    design = Design(X, t)

    def penalised(lams: np.ndarray) -> Array:
        thetas = lasso_path.path(design, lams, goal)
        thetas[0, :] = design.weights_and_bias(thetas)[1]
        return thetas

    def unpenalised(lams: np.ndarray) -> Array:
        w, b = map(in_float64, solve_least_squares(X, t, ridge=0.0, bias=True))
        return stack([design.xp.concat([b[None], w])] * lams.size, axis=1)

    return _in_any_order(lambda lams: _where(lams > 0, lams, penalised, unpenalised), lams)


def kernel_kfold(K: Array, t: Array, lams: Array, folds: list[np.ndarray], refit: Refit) -> Array:
    spectrum = dual.kernel_spectrum(in_float64(K))
    return _in_any_order(lambda lams: _by_fold(spectrum, in_float64(t), lams, folds, refit), lams)


def _by_fold(
    spectrum: dual.Spectrum, t: Array, lams: np.ndarray, folds: list[np.ndarray], refit: Refit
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
