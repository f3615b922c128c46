"""Ways in which wrong values can stand to the right ones, whatever the exercise."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from linlab_kit.marking.compare import WrongForm, as_numbers, close, parts_of, split_like
from linlab_kit.marking.differences import compare
from linlab_kit.marking.sheet import Case

Test = Callable[[np.ndarray, np.ndarray, Case], bool]  # of a returned part and the right one


@dataclass(frozen=True)
class Pattern:
    id: str
    hint: str
    fits: Test  # must hold on every case
    shows: Test = lambda got, right, case: True  # must hold on one, so that it is not chance


def pattern_in(results: list[tuple[Any, Case]]) -> tuple[str, str] | None:
    """The id and hint of one simple pattern that the wrong parts follow, on every case."""
    first = next((c for value, c in results if compare(value, c.expected, c)), results[0][1])
    try:
        cases = [
            ([as_numbers(p) for p in split_like(value, c.expected)], parts_of(c.expected), c)
            for value, c in results
            if _layout(c) == _layout(first)
        ]
    except (WrongForm, ValueError, TypeError):  # one of the two is not made of numbers
        return None
    wrong = {
        part
        for gots, rights, case in cases
        for part, right in enumerate(rights)
        if not close(gots[part], right, case)
    }
    mirrored = (close(gots[p], rights[-1 - p], case) for gots, rights, case in cases for p in wrong)
    if len(wrong) > 1 and all(mirrored):
        return "swapped-order", "The parts are right, but come back in the wrong order."
    pairs = [(gots[p], rights[p], case) for gots, rights, case in cases for p in wrong]
    for pattern in PATTERNS:
        if all(pattern.fits(*pair) for pair in pairs) and any(pattern.shows(*p) for p in pairs):
            return pattern.id, pattern.hint
    return None


def _layout(case: Case) -> tuple[int, list[str]]:
    """Only in cases that agree in this is the nth part of each result the same thing."""
    return len(case.expected) if isinstance(case.expected, tuple) else 1, case.subjects


def _distorted(id: str, hint: str, distort: Callable[[np.ndarray], np.ndarray]) -> Pattern:
    return Pattern(id, hint, lambda got, right, case: _is(got, distort(right), case))


def _is(got: np.ndarray, value: np.ndarray, case: Case) -> bool:
    return bool(np.isfinite(value).all()) and close(got, value, case)


def _factors() -> Iterator[Pattern]:
    two, mean = "Look for a 2 or a ½.", "Is it a sum or a mean, and over which axis?"
    rows, columns = "N, the number of rows", "D, the number of columns"
    factors: list[tuple[str, str, str, Callable[[Any, Any], Any]]] = [
        ("2", "2", two, lambda n, d: 2.0),
        ("4", "4", two, lambda n, d: 4.0),
        ("100", "100", "Is it a share or a percentage?", lambda n, d: 100.0),
        ("n", rows, mean, lambda n, d: n),
        ("2n", f"2{rows}", f"{mean} {two}", lambda n, d: 2 * n),
        ("half-n", f"half of {rows}", f"{mean} {two}", lambda n, d: n / 2),
        ("root-n", f"the root of {rows}", mean, lambda n, d: n**0.5),
        ("d", columns, mean, lambda n, d: d),
        ("n-over-d", "N/D", "Check which size you divide by.", lambda n, d: n / d),
        ("n-minus-one", "N/(N − 1)", "Do you divide by N or by N − 1?", lambda n, d: n / (n - 1)),
    ]
    for key, name, advice, factor in factors:
        for power, side in ((1, "large"), (-1, "small")):
            hint = f"The values are too {side} by a factor of {name}. {advice}"
            yield Pattern(f"factor-{key}-too-{side}", hint, partial(_scaled, factor, power))


def _scaled(
    factor: Callable[[Any, Any], Any], power: int, got: np.ndarray, right: np.ndarray, case: Case
) -> bool:
    shape = next((arg.shape for arg in case.args if isinstance(arg, np.ndarray)), ())
    n, d = np.array([*shape, np.nan, np.nan][:2], float)
    return _is(got, right * factor(n, d) ** power, case)


def _truncated(got: np.ndarray, right: np.ndarray, case: Case) -> bool:
    if got.shape != right.shape:
        return False
    # Rounding can leave a whole number just under itself, and then it loses 1.
    under, over = (np.trunc(right * (1 + slack)) for slack in (-1e-9, 1e-9))
    return close(got, right, case) or bool(((got == under) | (got == over)).all())


def _lost_a_fraction(got: np.ndarray, right: np.ndarray, case: Case) -> bool:
    """A result of nothing but zeros has too many other causes."""
    return bool(got.any() and (abs(abs(right - got) - 0.5) < 0.49).any())


def _rounded(got: np.ndarray, right: np.ndarray, case: Case) -> bool:
    return any(_is(got, np.round(right, digits), case) for digits in range(1, 6))


def _reordered(axes: int, axis: int, got: np.ndarray, right: np.ndarray, case: Case) -> bool:
    return got.ndim == right.ndim == axes and _is(np.sort(got, axis), np.sort(right, axis), case)


def _first_only(got: np.ndarray, right: np.ndarray, case: Case) -> bool:
    """Alone, or at the head of an array of zeros that was never filled."""
    return got.ndim == right.ndim > 0 and _is(got[:1], right[:1], case) and not got[1:].any()


PATTERNS = [
    _distorted("wrong-sign", "The sign is flipped. Check the order of a subtraction.", np.negative),
    _distorted(
        "column-vector",
        "The numbers are right, but stand in a column of shape (N, 1). Vectors here are (N,).",
        lambda v: v[..., None] if v.ndim == 1 else v,
    ),
    _distorted(
        "row-vector",
        "The numbers are right, but are wrapped in an extra axis of length 1.",
        lambda v: v[None],
    ),
    _distorted(
        "transposed",
        "The numbers are right, but rows and columns have changed places.",
        np.transpose,
    ),
    *_factors(),
    _distorted(
        "wrong-sign-and-factor-2",
        "The sign is flipped, and the size is doubled. Look for a 2 or a ½.",
        lambda v: -2 * v,
    ),
    _distorted("squared", "Yours is the square of the right result.", np.square),
    _distorted("square-root", "Yours is the square root of the right result.", np.sqrt),
    Pattern(
        "truncated-to-integers",
        "The values have lost their fractions. Look for `//`, `int`, or an array of integers: an "
        "array takes its type from what it is made like, copied from, or first filled with.",
        _truncated,
        _lost_a_fraction,
    ),
    Pattern(
        "rounded",
        "The values are right, but rounded. Keep every digit, and round only what you print.",
        _rounded,
        lambda got, right, case: bool(got.any()),
    ),
    *(
        Pattern(
            f"{what}-out-of-order",
            f"The {what} are right, but in another order. Check the order that the exercise asks "
            "for, and look for a sort, a shuffle or an index that is off by one.",
            partial(_reordered, axes, axis),
        )
        for what, axes, axis in (("entries", 1, 0), ("rows", 2, 0), ("columns", 2, 1))
    ),
    Pattern(
        "first-only",
        "The first entry or row is right, and the rest are missing. Is `return` inside a loop?",
        _first_only,
    ),
]
