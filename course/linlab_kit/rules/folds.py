"""The rule for folds: any shuffled partition of the rows, with sizes within one, is right."""

from typing import Any

import numpy as np

from linlab_kit.marking.compare import Problem, WrongForm, as_numbers
from linlab_kit.marking.rules import rule
from linlab_kit.marking.sheet import Case

FORM = "Return a list of k arrays, each holding the row numbers of one fold."


@rule
def shuffled_folds(value: Any, case: Case) -> Problem | None:
    """The case must have so many partitions that a shuffle never gives a regular one by chance."""
    n, k, _ = case.args
    folds = _as_folds(value)
    rows, sizes = np.concatenate(folds), [len(fold) for fold in folds]
    if len(folds) != k:
        detail = f"There are {len(folds)}, and k is {k}."
        return Problem("The number of folds is not k.", FORM, "wrong-number-of-folds", detail)
    if rows.size and (rows.min() < 0 or rows.max() >= n):
        mistake = "counts-from-one" if (rows.min(), rows.max()) == (1, n) else None
        return Problem("Some entries are not row numbers.", "They run from 0 to n − 1.", mistake)
    turns = np.bincount(rows, minlength=n)
    if k > 2 and (turns == k - 1).all():
        return Problem("Each row is in all the folds but one.", FORM, "training-rows")
    if turns.max() > 1:
        return Problem("Some rows are held out more than once.", FORM, "rows-repeated")
    if turns.min() == 0:
        return Problem("Some rows are in no fold.", FORM, "rows-left-out")
    if max(sizes) - min(sizes) > 1:
        what = "The folds' sizes differ by more than one."
        return Problem(what, FORM, "uneven-sizes", f"They are {sizes}.")
    fold_of = np.repeat(np.arange(k), sizes)[np.argsort(rows)]
    in_blocks = np.count_nonzero(fold_of != np.roll(fold_of, 1)) == k
    if in_blocks or (fold_of[k:] == fold_of[:-k]).all():
        return Problem("The folds follow the order of the rows.", FORM, "not-shuffled")
    return None


def _as_folds(value: Any) -> list[np.ndarray]:
    if not _is_array(value):
        as_numbers(value)  # says what it is instead, where it can
        raise WrongForm(Problem("The result is a single number.", FORM))
    if len(value) == 0:
        raise WrongForm(Problem("There are no folds.", FORM))
    if all(map(_is_pair_of_arrays, value)):
        raise WrongForm(Problem("Each fold is a pair of arrays.", FORM, "pairs"))
    shapes = {as_numbers(fold, "A fold").ndim for fold in value}
    if shapes != {1}:
        mistake = "one-flat-array" if shapes == {0} else None
        raise WrongForm(Problem("A fold should be an array with one axis.", FORM, mistake))
    kinds = {np.asarray(fold).dtype.kind for fold in value if len(fold)}
    if kinds - {"i", "u"}:
        mistake = "masks" if kinds == {"b"} else "float-indices" if "f" in kinds else None
        raise WrongForm(Problem("The folds do not hold integers.", FORM, mistake))
    return [np.asarray(fold, np.int64) for fold in value]


def _is_pair_of_arrays(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(map(_is_array, value))


def _is_array(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
