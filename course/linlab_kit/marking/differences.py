"""How a result differs from the right one, whatever the two are made of."""

from collections import Counter
from typing import Any

import numpy as np

from linlab_kit.marking.compare import Problem, WrongForm, as_parts, in_words, wrong_numbers
from linlab_kit.marking.drawings import Drawing, wrong_drawing
from linlab_kit.marking.frames import Frame, FrameColumn, is_label
from linlab_kit.marking.sheet import Case
from linlab_kit.marking.snapshots import TextArray

_MOST_NAMED = 5


def compare(value: Any, expected: Any, case: Case) -> Problem | None:
    """A wrong type or shape anywhere is told before a wrong value."""
    try:
        if not isinstance(expected, tuple):
            return _difference(value, expected, case, next(iter(case.subjects), "The result"))
        numbered = [f"Part {n + 1} of the result" for n in range(len(expected))]
        subjects = case.subjects if len(case.subjects) == len(expected) else numbered
        parts = zip(as_parts(_unwrapped(value), len(expected)), expected, subjects, strict=True)
        return _first([_difference(part, right, case, subject) for part, right, subject in parts])
    except WrongForm as wrong:
        return wrong.problem


def _first(problems: list[Problem | None]) -> Problem | None:
    return next(filter(None, problems), None)


def _unwrapped(value: Any) -> Any:
    return value.items if isinstance(value, TextArray) else value


def _difference(value: Any, expected: Any, case: Case, subject: str) -> Problem | None:
    value, expected = _unwrapped(value), _unwrapped(expected)
    if isinstance(expected, Drawing):
        return wrong_drawing(_as(Drawing, value, expected, subject), expected, case)
    if isinstance(expected, Frame):
        return _wrong_table(value, expected, case, subject)
    if isinstance(expected, dict):
        return _wrong_dictionary(value, expected, case, subject)
    if isinstance(expected, frozenset):
        return _wrong_set(value, expected, subject)
    if expected is None or isinstance(expected, str):
        return _wrong_text(value, expected, subject)
    if isinstance(expected, list | tuple) and not is_numbers(expected):
        return _wrong_list(value, expected, case, subject)
    return wrong_numbers(value, expected, case, subject)


def is_numbers(value: Any) -> bool:
    """Whether it is a number, or as many in each row as an array has."""
    if isinstance(value, list | tuple):
        return all(map(is_numbers, value)) and len({np.shape(item) for item in value}) <= 1
    return isinstance(value, int | float | np.ndarray)


def _as(kind: Any, value: Any, expected: Any, subject: str) -> Any:
    if not isinstance(value, kind):
        what = f"{subject} should be {in_words(expected)}, but it is {in_words(value)}."
        raise WrongForm(Problem(what, "Compare it with what the exercise asks for."))
    return value


def _general(what: str, hint: str, mistake: str, detail: str = "") -> Problem:
    return Problem(what, hint, mistake, detail, is_general=True)


def _listed(labels: Any) -> str:
    named = sorted(map(repr, labels))
    return ", ".join(name[:60] for name in named[:_MOST_NAMED]) + ", …" * (len(named) > _MOST_NAMED)


def _wrong_text(value: Any, expected: str | None, subject: str) -> Problem | None:
    if _as(type(expected), value, expected, subject) == expected:
        return None
    if str(expected).casefold().split() == value.casefold().split():
        hint = "It differs only in capitals or in spaces."
        return _general(f"{subject} is nearly the right text.", hint, "wrong-label")
    return Problem(f"{subject} is not the right text.", "Try it on a tiny example.")


def _wrong_list(value: Any, expected: Any, case: Case, subject: str) -> Problem | None:
    if isinstance(value, Frame) and not value.header:
        value = value.columns[0].labels()
    if isinstance(value, np.ndarray) and value.ndim:
        value = list(value)
    if len(_as(list | tuple, value, expected, subject)) != len(expected):
        detail = f"It has {len(value)}, and should have {len(expected)}."
        hint = "Look for one that is dropped, or that is there twice."
        return Problem(f"{subject} has the wrong number of entries.", hint, detail=detail)
    entry = f"An entry of {_lower(subject)}"
    problem = _first([_difference(v, e, case, entry) for v, e in zip(value, expected, strict=True)])
    if problem and all(map(is_label, [*value, *expected])) and Counter(value) == Counter(expected):
        what = f"{subject} has the right entries, in another order."
        return _general(what, "Check the order that is asked for.", "entries-out-of-order")
    return problem


def _lower(subject: str) -> str:
    return subject[0].lower() + subject[1:]


def _wrong_set(value: Any, expected: frozenset[Any], subject: str) -> Problem | None:
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(value, list | tuple) and all(map(is_label, value)):
        value = frozenset(value) if len(set(value)) == len(value) else value
    return _wrong_labels(_as(frozenset, value, expected, subject), expected, "member", subject)


def _wrong_labels(got: Any, right: Any, noun: str, subject: str) -> Problem | None:
    """The labels may be part of a hidden case, so only the detail names them."""
    missing, extra = Counter(iter(right)) - Counter(iter(got)), Counter(iter(got))
    extra -= Counter(iter(right))
    lacks, has = f"It lacks {_listed(missing)}.", f"It should not have {_listed(extra)}."
    if missing and extra:
        hint = "Compare each with what is asked for: spelling, capitals, and text or number."
        return _general(f"{subject} has a wrong {noun}.", hint, "wrong-label", f"{lacks} {has}")
    id = noun.split()[0]
    if missing:
        hint = "Look for a selection that leaves out too much."
        return _general(f"{subject} lacks a {noun}.", hint, f"missing-{id}", lacks)
    hint = "Keep only what is asked for."
    return (
        _general(f"{subject} has a {noun} too many.", hint, f"extra-{id}", has) if extra else None
    )


def _as_dictionary(value: Any) -> Any:
    if isinstance(value, Frame) and not value.header and len({*value.row_labels()}) == len(value):
        return dict(zip(value.row_labels(), value.columns[0].labels(), strict=True))
    return value


def _wrong_dictionary(value: Any, expected: Any, case: Case, subject: str) -> Problem | None:
    got, inner = (
        _as(dict, _as_dictionary(value), expected, subject),
        f"A value of {_lower(subject)}",
    )
    return _wrong_labels(got, expected, "key", subject) or _first(
        [_difference(got[key], right, case, inner) for key, right in expected.items()]
    )


def _wrong_table(value: Any, expected: Frame, case: Case, subject: str) -> Problem | None:
    """Columns are found by their labels, in any order. Rows must come in the right one."""
    if isinstance(value, dict) and isinstance(by_label := _as_dictionary(expected), dict):
        return _wrong_dictionary(value, by_label, case, subject)
    is_numbered = _has_row_numbers(expected)
    if is_numbered and not expected.header and not isinstance(value, Frame):
        return _difference(value, expected.columns[0].values, case, subject)
    if isinstance(value, Frame) and (problem := _index_misplaced(value, expected, subject)):
        return problem
    if not isinstance(value, Frame) or value.ndim != expected.ndim:
        _as((), value, expected, subject)
    labels, right_labels = value.column_labels(), expected.column_labels()
    if problem := _wrong_labels(labels, right_labels, "column label", subject):
        if expected.header and Counter(value.row_labels()) == Counter(right_labels):
            what = f"The rows and columns of {_lower(subject)} have changed places."
            return _general(what, "`.T` turns a table over.", "swapped-axes")
        return problem
    if not is_numbered:
        problem = _wrong_labels(value.row_labels(), expected.row_labels(), "row label", subject)
    elif len(value) != len(expected):
        detail = f"It has {len(value)}, and should have {len(expected)}."
        hint, mistake = "Check which rows you keep.", "wrong-number-of-rows"
        problem = _general(f"{subject} has the wrong number of rows.", hint, mistake, detail)
    if problem:
        return problem
    got, right = (_in_order(table, with_index=not is_numbered) for table in (value, expected))
    problem = _wrong_cells(got, right, case, subject)
    if problem and not _wrong_cells(_rows_sorted(got), _rows_sorted(right), case, subject):
        what = f"{subject} has the right rows, in another order."
        return _general(what, "Check the order that is asked for.", "rows-out-of-order")
    return problem


def _index_misplaced(got: Frame, right: Frame, subject: str) -> Problem | None:
    for one, other, what, hint in [
        (got, right, "a column that should be its index", "Use `set_index`, or no `reset_index`."),
        (right, got, "an index that should be a column", "Use `reset_index`."),
    ]:
        names = {level.name for level in other.index} - {None, *other.column_labels()}
        if names.intersection(one.column_labels()):
            return _general(f"{subject} has {what}.", hint, "index-misplaced")
    return None


def _has_row_numbers(table: Frame) -> bool:
    """Whole numbers with no name say only where a row once stood, so they are not compared."""
    (first, *others), values = table.index, table.index[0].values
    is_whole = isinstance(values, np.ndarray) and values.dtype.kind in "iu"
    return is_whole and first.name is None and not others


def _in_order(table: Frame, with_index: bool) -> list[FrameColumn]:
    columns = sorted(table.columns, key=lambda column: _sort_key(column.name))
    return [FrameColumn(None, table.row_labels()), *columns] if with_index else columns


def _sort_key(cell: Any) -> tuple[int, Any]:
    """Numbers that differ only by rounding sort alike."""
    return (0, float(f"{cell:.8g}")) if isinstance(cell, int | float) else (1, repr(cell))


def _rows_sorted(columns: list[FrameColumn]) -> list[FrameColumn]:
    rows = zip(*(column.labels() for column in columns), strict=True)
    cells = zip(*sorted(rows, key=lambda row: [*map(_sort_key, row)]), strict=True)
    return [FrameColumn(c.name, [*values]) for c, values in zip(columns, cells, strict=True)]


def _wrong_cells(
    got: list[FrameColumn], right: list[FrameColumn], case: Case, subject: str
) -> Problem | None:
    for mine, wanted in zip(got, right, strict=True):
        cells, right_cells = mine.labels(), wanted.labels()
        if all(isinstance(cell, int | float | None) for cell in [*cells, *right_cells]):
            numbers, right_numbers = np.array(cells, float), np.array(right_cells, float)
            is_wrong = bool(wrong_numbers(numbers, right_numbers, case, subject))
        else:
            is_wrong = cells != right_cells
        if is_wrong:
            detail = "" if wanted.name is None else f"See {wanted.name!r}."
            hint = "Work a tiny example by hand, and print each step of your code beside it."
            return Problem(f"{subject} has the right labels but wrong values.", hint, None, detail)
    return None
