"""Tables as they come: columns matched by label, and text turned into indicators.

pandas is never imported. A table is anything with `columns` that gives each as an array.
"""

import numbers
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, take_rows
from ._checks import check, is_table
from ._rules import some_rows

MANY_LEVELS = 12
"""Text with more levels than this is looked at twice, since it may be numbers or identifiers."""


class Feature(NamedTuple):
    """A column's name. Indicators of the same `category` are never 1 together."""

    name: str
    category: str | None = None


class Columns:
    """What the training rows say about the columns, so that later rows are read in the same way.

    With `more_to_come`, a categorical column has an indicator for every level that it declares.
    """

    def __init__(self, X: Any, sample_weight: Any = None, more_to_come: bool = False) -> None:
        self.labels = list(X.columns) if is_table(X) else None
        self.levels: dict[int, list[Any]] = {}
        self.seen: dict[int, set[Any]] = {}
        self.flags: set[int] = set()  # columns of True and False
        self.count = None if self.labels is None else len(self.labels)
        if self.labels is not None and not _is_numeric(X):
            counted = _counted(sample_weight, len(X))
            for j, label in enumerate(self.labels):
                column = _Column(X, j, label)
                if levels := _levels(column, counted, more_to_come):
                    self.levels[j], self.seen[j] = levels, set()
                elif np.asarray(column.series).dtype == bool:
                    self.flags.add(j)

    @cached_property
    def features(self) -> list[Feature]:
        """One for each column that `encode` returns."""
        features = []
        for j, label in enumerate(self.labels or (f"x{j}" for j in range(self.count or 0))):
            if j in self.levels:
                features += [Feature(f"{label}[{v}]", str(label)) for v in self.levels[j][1:]]
            else:
                features.append(Feature(str(label), str(label) if j in self.flags else None))
        return features

    def references(self) -> dict[Any, Any]:
        """The level of each categorical column that has no indicator."""
        return {(self.labels or [])[j]: levels[0] for j, levels in self.levels.items()}

    def encode(self, X: Any, training: bool = False, sample_weight: Any = None) -> Array:
        """X as numbers, in the order of the fit. An array is left for `check` to convert."""
        if not is_table(X):
            if self.levels:
                raise TypeError(f"X must be a table with the columns {self.labels}, as in the fit")
            return X
        labels = list(X.columns)
        places = self._places(labels)
        if not self.levels and _is_numeric(X) and len(places) == len(labels):
            array = X.to_numpy()
            if np.isfinite(array).all():
                return array if places == list(range(len(places))) else array[:, places]
        counted = _counted(sample_weight, len(X))
        columns = [_Column(X, place, labels[place]) for place in places]
        blocks = [
            self._indicators(j, column, counted, training) if j in self.levels else column.numbers()
            for j, column in enumerate(columns)
        ]
        return np.column_stack(blocks)

    def require_width(self, X: Array) -> None:
        """Check the count of an encoded X's columns. An array's is learned from its first use."""
        if self.count is None:
            self.count = X.shape[1]
        if not self.levels and X.shape[1] != self.count:
            raise ValueError(f"X has {X.shape[1]} columns, but the fit had {self.count}")

    def _places(self, labels: list[Any]) -> list[int]:
        if self.labels is None or labels == self.labels:
            return list(range(len(labels)))
        if missing := [label for label in self.labels if label not in labels]:
            raise ValueError(f"X lacks the columns {missing} that the fit had. It has {labels}")
        if twice := [a for a in self.labels if labels.count(a) + self.labels.count(a) > 2]:
            raise ValueError(f"more than one column is called {twice[0]!r}: rename them")
        return [labels.index(label) for label in self.labels]

    def _indicators(self, j: int, column: "_Column", counted: np.ndarray, training: bool) -> Array:
        levels, seen = self.levels[j], self.seen[j]
        places = {level: i for i, level in enumerate(levels) if training or level in seen}
        values = column.values()
        codes = np.array([places.get(value, -1) for value in values.tolist()], dtype=np.intp)
        if (unknown := (codes < 0) & counted).any():
            advice = "; declare every level with a pandas CategoricalDtype" if training else ""
            column.refuse(
                unknown, f"{values[unknown].tolist()[0]!r}, a level not seen in training,", advice
            )
        if training:
            seen.update(levels[code] for code in np.unique(codes[counted]))
        return (codes[:, None] == np.arange(1, len(levels))).astype(np.float64)


def take_table_rows(X: Any, rows: np.ndarray) -> Any:
    """These rows of an array or a table, by position."""
    if not is_table(X):
        return take_rows(X, rows)
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def has_only_numbers(X: Any) -> bool:
    return all(
        np.asarray(_Column(X, j, a).series).dtype.kind in "biuf" for j, a in enumerate(X.columns)
    )


class _Column:
    def __init__(self, table: Any, place: int, label: Any) -> None:
        self.label = label
        self.series = table.iloc[:, place] if hasattr(table, "iloc") else table[label]

    def refuse(self, wrong: np.ndarray, what: str, advice: str = "") -> None:
        rows = np.flatnonzero(wrong)
        labels = self.series.index[rows] if hasattr(self.series, "iloc") else rows
        raise ValueError(f"X's column {self.label!r} has {what} in {some_rows(labels)}{advice}")

    def values(self) -> np.ndarray:
        """The entries, none of which is missing."""
        values = np.asarray(self.series)
        if values.dtype.kind in "mMc":
            raise TypeError(f"X's column {self.label!r} holds {values.dtype}: make it real numbers")
        if values.dtype.kind == "f":
            missing = ~np.isfinite(values)
        else:
            is_pandas = hasattr(self.series, "isna")
            missing = np.asarray(self.series.isna() if is_pandas else self.series.is_null())
        if missing.any():
            self.refuse(missing, "a missing or infinite value", ": drop or fill in those first")
        return values

    def numbers(self) -> np.ndarray:
        values = self.values()
        if values.dtype.kind not in "biuf":
            wrong = np.array(
                [not isinstance(value, numbers.Number | np.bool_) for value in values.tolist()]
            )
            if wrong.any():
                self.refuse(wrong, f"{values[wrong].tolist()[0]!r}, which is not a number,")
        return values.astype(np.float64)


def _levels(column: _Column, counted: np.ndarray, more_to_come: bool) -> list[Any]:
    """The levels, with the reference first. A column of numbers has none."""
    declared = getattr(column.series.dtype, "categories", None)
    values = column.values()[counted]
    if values.dtype.kind in "biuf" and declared is None:
        return []
    present = set(values.tolist())
    if declared is not None and hasattr(declared, "tolist"):
        return [level for level in declared.tolist() if more_to_come or level in present]
    if not all(isinstance(level, str) for level in present):
        return []
    if len(present) > MANY_LEVELS:
        _refuse_false_categories(column, present, values.size)
    return sorted(present)


def _refuse_false_categories(column: _Column, levels: set[str], n_rows: int) -> None:
    """One word among numbers makes `read_csv` read them all as text."""
    words = sorted(level for level in levels if not _reads_as_number(level))
    if 2 * len(words) < len(levels):
        fault = f"holds numbers as text{f', and also {words[0]!r}' if words else ''}: convert it"
    elif len(levels) > 0.9 * n_rows:
        fault = f"has {len(levels):,} levels in {n_rows:,} rows, as an identifier would: drop it"
    else:
        return
    raise ValueError(
        f'X\'s column {column.label!r} {fault}, or use astype("category") if they are categories'
    )


def _reads_as_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _is_numeric(X: Any) -> bool:
    return all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in X.dtypes)


def _counted(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Which rows take part in the fit. A level that only the others have is not seen."""
    if sample_weight is None:
        return np.ones(n_rows, dtype=bool)
    return np.asarray(check(X=np.zeros((n_rows, 0)), sample_weight=sample_weight)[1]) > 0
