"""The rule for a random split, of which there are many right ones."""

from collections import Counter
from math import comb
from typing import Any

import numpy as np

from linlab_kit.marking.compare import Problem, as_numbers, as_parts
from linlab_kit.marking.rules import rule
from linlab_kit.marking.sheet import Case

Samples = Counter[tuple[float, ...]]  # each row with its target last, and how often it occurs

# With this many test sets to choose from, a fair draw never lands on a regular one.
_MANY_CHOICES = 10**12
_DOCSTRING = "Print the `.shape` of each part, and compare it with the docstring."


@rule
def random_split(value: Any, case: Case) -> Problem | None:
    """The arguments are X, t and a fraction. Of the expected split, only the sizes count."""
    X, t, fraction = case.args[:3]
    parts = [
        as_numbers(part, f"Part {i + 1} of the result") for i, part in enumerate(as_parts(value, 4))
    ]
    if problem := _wrong_layout(parts, X.shape[1]):
        return problem
    train, test = _samples(*parts[:2]), _samples(*parts[2:])
    return (
        _not_a_partition(train, test, _samples(X, t))
        or _wrong_size(test.total(), len(case.expected[3]), len(t), fraction)
        or _not_shuffled(test, X, t)
    )


def _samples(X: np.ndarray, t: np.ndarray) -> Samples:
    return Counter(map(tuple, np.column_stack([X, t]).tolist()))


def _wrong_layout(parts: list[np.ndarray], features: int) -> Problem | None:
    X_train, t_train, X_test, t_test = parts
    detail = f"Their shapes are {', '.join(str(part.shape) for part in parts)}."
    axes = [part.ndim for part in parts]
    if axes != [2, 1, 2, 1] and sorted(axes) == [1, 1, 2, 2]:
        return Problem("The four parts are in the wrong order.", "", "parts-out-of-order", detail)
    if axes == [2] * 4 and t_train.shape == (len(X_train), 1) and t_test.shape == (len(X_test), 1):
        return Problem("The targets have the wrong shape.", "", "column-vector", detail)
    if (X_train.shape, X_test.shape) != ((*t_train.shape, features), (*t_test.shape, features)):
        return Problem("The four parts' shapes do not fit the data.", _DOCSTRING, detail=detail)
    if axes != [2, 1, 2, 1]:
        return Problem("The parts should be matrices and vectors.", _DOCSTRING, detail=detail)
    return None


def _not_a_partition(train: Samples, test: Samples, whole: Samples) -> Problem | None:
    both = train + test
    if not {sample[:-1] for sample in both} <= {sample[:-1] for sample in whole}:
        return Problem("Some rows of the result are not rows of X.", mistake="rows-altered")
    if not {sample[-1] for sample in both} <= {sample[-1] for sample in whole}:
        return Problem("Some targets in the result are not in t.", "Hand them on unchanged.")
    if not both.keys() <= whole.keys():
        return Problem("Some rows have another row's target.", mistake="pairs-broken")
    if train - whole or test - whole:
        return Problem("A row appears too often on one side.", mistake="drawn-with-replacement")
    if both - whole:
        return Problem("Some rows are on both sides.", mistake="sides-overlap")
    if whole - both:
        return Problem("Some rows are on neither side.", mistake="rows-lost")
    return None


def _wrong_size(got: int, right: int, rows: int, fraction: float) -> Problem | None:
    if got == right:
        return None
    if abs(got - rows * fraction) == 0.5:
        mistake = "halves-rounded-otherwise"
    elif abs(fraction - 0.5) > 0.15 and abs(got - (rows - right)) <= 1:
        mistake = "sides-swapped"
    else:
        mistake = "test-size-not-rounded"
    detail = f"It has {got} of the {rows} rows, and should have {right}."
    return Problem("The test set has the wrong size.", mistake=mistake, detail=detail)


def _not_shuffled(test: Samples, X: np.ndarray, t: np.ndarray) -> Problem | None:
    """A block of rows, which may wrap round the end, or rows at even intervals."""
    rows = np.flatnonzero([tuple(row) in test for row in np.column_stack([X, t]).tolist()])
    if len(rows) != test.total() or comb(len(t), len(rows)) < _MANY_CHOICES:
        return None
    gaps = np.sort(np.diff(rows, append=rows[0] + len(t)))
    if gaps[0] != gaps[-2]:
        return None
    return Problem("The test rows follow the table's own order.", mistake="not-shuffled")
