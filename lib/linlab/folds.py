"""Folds in any form: ours, scikit-learn's splitters, or their (train, test) pairs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, namespace, to_numpy
from ._rules import row_lists
from .linalg.folds import other_rows


class Split(NamedTuple):
    """The rows to validate on. `train` is None where it is all the others."""

    train: np.ndarray | None
    held_out: np.ndarray


def splits(folds: Any, n_rows: int, t: Array) -> list[Split]:
    if hasattr(folds, "get_n_splits"):
        folds = folds.split(np.zeros((n_rows, 1)), to_numpy(t))
    try:
        folds = list(to_numpy(folds) if hasattr(folds, "ndim") else folds)
    except TypeError:
        raise TypeError(
            "folds must be a sequence of arrays of row numbers, or a splitter"
        ) from None
    if not folds:
        raise ValueError("folds is empty")
    if all(map(_is_pair, folds)):
        pairs = (row_lists(f"folds[{k}]", pair, n_rows) for k, pair in enumerate(folds))
        return [_split(train, held_out, n_rows) for train, held_out in pairs]
    folds = row_lists("folds", folds, n_rows)
    if any(len(fold) >= n_rows and len(np.unique(fold)) == n_rows for fold in folds):
        raise ValueError("one of folds holds every row, which leaves none to fit")
    return [Split(None, fold) for fold in folds]


def costs_by_split(
    folds: Any, t: Array, costs: Callable[[np.ndarray | slice, list[np.ndarray]], Array]
) -> Array:
    """(K, L), where `costs(rows, folds)` validates within those rows, fitting all but each fold.

    A split that trains on only some of the other rows, as in a time series, is a table by itself.
    """
    every = splits(folds, t.shape[0], t)
    if all(split.train is None for split in every):
        return costs(slice(None), [split.held_out for split in every])
    tables = []
    for train, held_out in every:
        train = other_rows(held_out, t.shape[0]) if train is None else train
        tables.append(costs(np.append(train, held_out), [train.size + np.arange(held_out.size)]))
    return namespace(t).concat(tables)


def _is_pair(fold: Any) -> bool:
    if isinstance(fold, np.ndarray):
        return fold.ndim == 2 and len(fold) == 2
    return isinstance(fold, tuple | list) and len(fold) == 2 and np.ndim(fold[0]) == 1


def _split(train: np.ndarray, held_out: np.ndarray, n_rows: int) -> Split:
    is_the_rest = np.array_equal(np.sort(train), other_rows(held_out, n_rows))
    return Split(None if is_the_rest else train, held_out)
