"""Turn an author's values into plain data, or refuse them. None is ever replaced by another."""

from typing import Any

import numpy as np

from linlab_grader.base.errors import CourseError
from linlab_kit.marking.arguments import Formula, Rng
from linlab_kit.marking.frames import is_pandas
from linlab_kit.marking.placement import Placed
from linlab_kit.marking.plain import VALUE_RECORDS
from linlab_kit.marking.snapshots import Opaque, revived, snapshot, walk, with_parts

_CARRIED = (
    "Use None, numbers, text, NumPy arrays, pandas tables, and lists, tuples, sets and "
    "dictionaries of those, with at most a million entries."
)
_AS_THEY_ARE = {type(None), bool, int, float, str, range, set, frozenset, np.ndarray}


def as_argument(value: Any, what: str) -> Any:
    """The student must get just what the reference does. Only NumPy's scalars become Python's."""
    if isinstance(value, Rng | Formula | Placed):
        return value
    if type(value) in (list, tuple, dict, *VALUE_RECORDS):
        as_result(list(value) if type(value) is dict else [], what)
        return with_parts(value, lambda part: as_argument(part, what))
    taken = as_result(value, what)
    if is_pandas(value):
        is_same = value.equals(again := revived(taken)) or _same_but_for_text(value, again)
    else:
        is_same = type(value) in _AS_THEY_ARE or isinstance(value, np.generic)
    if not is_same:
        raise CourseError(f"{what} is a {type(value).__name__} that would be changed. {_CARRIED}")
    return taken


def _same_but_for_text(table: Any, again: Any) -> bool:
    """pandas has two types for a column of text, and chooses by its version."""
    return bool(table.astype(object).fillna(0).equals(again.astype(object).fillna(0)))


def as_result(value: Any, what: str) -> Any:
    taken = snapshot(value)
    for part in (part for part in walk(taken) if isinstance(part, Opaque)):
        found = f"is a {type(value).__name__}" if part is taken else f"holds {part.kind}"
        raise CourseError(f"{what} {found}, which cannot be sent as plain data. {_CARRIED}")
    return taken
