"""Cross-validation of any model with `fit` and `predict`, ours or scikit-learn's."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._arrays import Array, namespace, stack, take_rows
from ._checks import check, is_table
from .cross_validation import select_average
from .folds import costs_by_split
from .linalg.folds import other_rows
from .model import squared_error
from .parts.base import fresh_copy
from .tables import has_only_numbers, take_table_rows


def cv_costs(models: Sequence[Any], X: Any, t: Array, folds: Any) -> Array:
    """(K, len(models)): J on the rows folds[k], of each model fitted to all the other rows.

    X is (N, D), or a table, and t is (N,). Every fit is of a fresh copy, so whatever a model
    learns, such as the means for `Standardize`, it learns without the rows that it is judged on.
    """
    if hasattr(models, "fit") or not (models := list(models)):
        raise ValueError("models must be a list of one or more models")
    data = [_data_for(model, X, t) for model in models]
    t = data[0][1]

    def validation_cost(model: Any, X: Any, train: np.ndarray, held_out: np.ndarray) -> Array:
        fitted = fresh_copy(model)
        fitted.fit(take_table_rows(X, train), take_rows(t, train))
        y = fitted.predict(take_table_rows(X, held_out))
        return namespace(t).mean(squared_error(y, take_rows(t, held_out)))

    def costs(chosen: np.ndarray | slice, folds: list[np.ndarray]) -> Array:
        rows = np.arange(t.shape[0])[chosen]
        return stack(
            stack(
                validation_cost(model, X, rows[other_rows(fold, rows.size)], rows[fold])
                for model, (X, _) in zip(models, data, strict=True)
            )
            for fold in folds
        )

    return costs_by_split(folds, t, costs)


def select_model(
    models: Sequence[Any],
    X: Any,
    t: Array,
    folds: Any,
    rule: Callable[[Array], int] = select_average,
) -> Any:
    """A copy of the model that `rule` picks from `cv_costs`, refitted to all the rows.

    The rule is `select_average`, `select_minmax` or any function from the costs to a column.
    """
    chosen = rule(cv_costs(models, X, t, folds))
    best = fresh_copy(models[chosen])
    best.fit(*_data_for(best, X, t))
    return best


def _data_for(model: Any, X: Any, t: Array) -> tuple[Any, Array]:
    """A table keeps its labels, unless it is all numbers and the model may expect an array."""
    if is_table(X) and (hasattr(model, "get_params") or not has_only_numbers(X)):
        return X, check(X=np.zeros((len(X), 0)), t=t)[1]
    return check(X=X, t=t)
