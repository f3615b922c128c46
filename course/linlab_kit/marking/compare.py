"""Compare numbers with the right ones: first their type, then their shape, then their values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linlab_kit.marking.frames import Frame
from linlab_kit.marking.sheet import Case
from linlab_kit.marking.snapshots import OPAQUE_KINDS, OTHER, Opaque, TextArray


@dataclass(frozen=True)
class Problem:
    """What is wrong, and what to try. Only `detail` may quote the inputs or the answer."""

    what: str
    hint: str = ""
    mistake: str | None = None
    detail: str = ""
    is_general: bool = False  # so a known mistake of the exercise, if one fits, is named instead


class WrongForm(Exception):
    """A value has the wrong type or shape."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


_IN_WORDS = {type(None): "None", str: "text", dict: "a dictionary", frozenset: "a set"}
_IN_WORDS |= {list: "a list", tuple: "a tuple", np.ndarray: "an array", TextArray: "an array"}


def in_words(value: Any) -> str:
    """What sort of thing a snapshot is. None of the student's own text is repeated."""
    if isinstance(value, Opaque):
        return next((kind for kind in OPAQUE_KINDS if str(value.kind) == kind), OTHER)
    if isinstance(value, Frame):
        return "a DataFrame" if value.header else "a Series"
    return "a number" if isinstance(value, int | float) else _IN_WORDS.get(type(value), OTHER)


def as_numbers(value: Any, subject: str = "The result") -> np.ndarray:
    """`value` as a float array of any shape. Lists and every kind of number are welcome."""
    if isinstance(value, Opaque | str | dict | frozenset):
        hint = "It should be made of numbers or NumPy arrays."
        raise WrongForm(Problem(f"{subject} is {in_words(value)}.", hint))
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, LookupError, RecursionError):
        array = np.asarray(None)
    if array.dtype.kind == "c" and np.all(abs(array.imag) <= 1e-12 * abs(array.real)):
        array = array.real  # as from `np.linalg.eigvals` on a symmetric matrix
    if array.dtype.kind not in "biuf":
        hint = "Compare what you return with the docstring's last lines."
        raise WrongForm(Problem(f"{subject} is not a real number or an array of them.", hint))
    return array.astype(float, copy=False)


def as_shape(value: Any, shape: tuple[int, ...], subject: str = "The result") -> np.ndarray:
    array = as_numbers(value, subject)
    if array.shape == shape:
        return array
    detail = f"It has shape {array.shape}, and should have shape {shape}."
    if shape == ():
        what = f"{subject} should be a single number, but it is an array."
        hint = "Is a sum or a mean missing, or a pair of brackets too many?"
    elif array.shape == ():
        what = f"{subject} should be an array, but it is a single number."
        hint = "Look for a sum or a mean that takes in more than it should."
    else:
        what = f"{subject} has the wrong shape."
        hint = "Print the `.shape` of each step, and compare it with the docstring."
    raise WrongForm(Problem(what, hint, detail=detail))


def as_parts(value: Any, count: int) -> list[Any]:
    """The parts of a result such as (w, b)."""
    value = as_numbers(value) if isinstance(value, Frame) else value
    is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)
    if not is_sequence or len(value) != count:
        hint = "Return them with commas between, in the order that the docstring gives."
        raise WrongForm(Problem(f"The result should be {count} separate things.", hint))
    return list(value)


def parts_of(expected: Any) -> list[np.ndarray]:
    return [np.asarray(p, float) for p in (expected if isinstance(expected, tuple) else [expected])]


def split_like(value: Any, expected: Any) -> list[Any]:
    return as_parts(value, len(expected)) if isinstance(expected, tuple) else [value]


def close(got: np.ndarray, right: np.ndarray, case: Case) -> bool:
    """Entry by entry. One that cancels to almost zero is held to its neighbours' precision."""
    if got.shape != right.shape:
        return False
    size, finite = abs(right), np.isfinite(right)
    if not finite.all():  # whether an overflow ends as inf or as nan depends on the order of sums
        return not np.isfinite(got[~finite]).any() and close(got[finite], right[finite], case)
    typical = np.sort(size, axis=None)[(size.size - 1) // 2] if size.size else 0.0
    return bool((abs(got - right) <= case.rtol * (size + typical / 100) + case.atol).all())


def wrong_numbers(value: Any, expected: Any, case: Case, subject: str) -> Problem | None:
    right = np.asarray(expected, float)
    got = as_shape(value, right.shape, subject)
    if close(got, right, case):
        return None
    if np.isfinite(right).all() and not np.isfinite(got).all():
        hint = "Look for a division by zero, an overflow, or the root of a negative number."
        return Problem(f"{subject} holds nan or inf.", hint)
    hint = "Work a tiny example by hand, and print each step of your code beside it."
    wrong = "has the right shape but the wrong values" if right.ndim else "is not the right number"
    return Problem(f"{subject} {wrong}.", hint)
