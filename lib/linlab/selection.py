"""Cross-validation of any model with `fit` and `predict`, ours or scikit-learn's."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._arrays import Array, namespace, stack, take_rows
from ._checks import check
from ._rules import fold_lists
from .cross_validation import select_average
from .linalg.folds import other_rows
from .model import squared_error
from .parts.base import fresh_copy


def cv_costs(models: Sequence[Any], X: Array, t: Array, folds: Sequence[Array]) -> Array:
    """(K, len(models)): J on the rows folds[k], of each model fitted to all the other rows.

    X is (N, D) and t is (N,). Every fit is of a fresh copy, so whatever a model learns, such as
    the means for `Standardize`, it learns without the rows that it is judged on.
    """
    X, t = check(X=X, t=t)
    if hasattr(models, "fit") or not (models := list(models)):
        raise ValueError("models must be a list of one or more models")

    def validation_cost(model: Any, fold: np.ndarray) -> Array:
        rest = other_rows(fold, X.shape[0])
        fitted = fresh_copy(model)
        fitted.fit(take_rows(X, rest), take_rows(t, rest))
        y = fitted.predict(take_rows(X, fold))
        return namespace(t).mean(squared_error(y, take_rows(t, fold)))

    folds = fold_lists(folds, X.shape[0])
    return stack(stack(validation_cost(model, fold) for model in models) for fold in folds)


def select_model(
    models: Sequence[Any],
    X: Array,
    t: Array,
    folds: Sequence[Array],
    rule: Callable[[Array], int] = select_average,
) -> Any:
    """A copy of the model that `rule` picks from `cv_costs`, refitted to all the rows.

    The rule is `select_average`, `select_minmax` or any function from the costs to a column.
    """
    chosen = rule(cv_costs(models, X, t, folds))
    best = fresh_copy(models[chosen])
    best.fit(*check(X=X, t=t))
    return best
