"""The table that goes in a paper, as text, as HTML and as a DataFrame."""

import html
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, repr=False, eq=False)
class Summary:
    """Each array has an entry for each of `names`, the intercept first. NaN is unknown."""

    names: list[str]
    estimate: np.ndarray
    standard_error: np.ndarray
    t: np.ndarray
    p: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    level: float
    errors: str
    n_rows: int
    r_squared: float
    residual_deviation: float
    degrees_of_freedom: int | None  # None where the formulas of least squares do not hold
    notes: list[str]

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each coefficient, and the other figures in `attrs`."""
        try:
            import pandas
        except ImportError:
            raise ImportError("to_frame needs pandas: pip install pandas") from None
        frame = pandas.DataFrame({name: getattr(self, name) for name in _COLUMNS}, self.names)
        frame.attrs = {name: getattr(self, name) for name in _FIGURES}
        return frame

    def __repr__(self) -> str:
        rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in rows
        ]
        return "\n".join([*lines, "", *self._footer()])

    def _repr_html_(self) -> str:
        heading, *rows = ([html.escape(cell) for cell in row] for row in self._cells())
        head = "".join(f"<th>{cell}</th>" for cell in heading)
        body = "".join(
            f"<tr><th>{name}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
            for name, *cells in rows
        )
        footer = "<br>".join(map(html.escape, self._footer()))
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{footer}</p>"

    def _cells(self) -> list[list[str]]:
        percent = f"{100 * self.level:.10g}%"
        columns = [
            ["", *self.names],
            ["estimate", *_formatted(self.estimate, ".5g")],
            ["std. error", *_formatted(self.standard_error, ".4g")],
            ["t", *_formatted(self.t, ".2f")],
            ["p", *("<0.001" if p < 0.001 else _formatted([p], ".3f")[0] for p in self.p)],
            [f"{percent} lower", *_formatted(self.lower, ".5g")],
            [f"{percent} upper", *_formatted(self.upper, ".5g")],
        ]
        if self.errors == "bootstrap":
            del columns[3:5]
        return [list(row) for row in zip(*columns, strict=True)]

    def _footer(self) -> list[str]:
        fit = f"{self.n_rows:,} rows, R² {self.r_squared:.4f}, "
        if self.degrees_of_freedom is None:
            fit += f"root mean squared residual {self.residual_deviation:.5g}."
        else:
            fit += f"residual deviation {self.residual_deviation:.5g} "
            fit += f"on {self.degrees_of_freedom:,} degrees of freedom."
        return [fit, *self.notes]


_COLUMNS = ("estimate", "standard_error", "t", "p", "lower", "upper")
_FIGURES = ("level", "errors", "n_rows", "r_squared", "residual_deviation", "degrees_of_freedom")


def _formatted(values: Any, style: str) -> list[str]:
    return ["" if np.isnan(value) else format(value, style) for value in values]
