"""What a figure shows, as plain data, and how that differs from the right figure.

Only the data, the scales and the presence of labels count. A marked point is as good on a line as
alone, and a curve may be drawn through any points that trace it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from linlab_kit.marking.compare import Problem, close
from linlab_kit.marking.plain import is_list_of, value_record
from linlab_kit.marking.sheet import Case

POINTS, LINE, SEGMENT = "points", "line", "segment"  # a segment's two ends matter, as on error bars
LABELS = ("x label", "y label", "title", "legend")
MAX_POINTS = 20_000
# Each is a share of the extent of the right figure's data.
_SAME_POINT, _ON_THE_CURVE, _NEAR_THE_CURVE = 1e-4, 0.005, 0.05
_DOTS_IN_A_LINE = 50
_LEAST_COVERED = 0.8  # of a curve's width. A straight line may be drawn over any part of it


@value_record
@dataclass(frozen=True)
class Trace:
    style: str  # POINTS, LINE or SEGMENT
    xy: np.ndarray  # (n, 2)
    has_markers: bool = False

    @property
    def shows_its_points(self) -> bool:
        return self.style != LINE or self.has_markers or len(self.xy) <= 2

    def __post_init__(self) -> None:
        is_numbers = isinstance(self.xy, np.ndarray) and self.xy.dtype == float
        is_described = isinstance(self.style, str) and isinstance(self.has_markers, bool)
        if not (is_numbers and self.xy.shape[1:] == (2,) and is_described):
            raise ValueError("not a trace")


@value_record
@dataclass(frozen=True)
class Panel:
    traces: list[Trace]
    images: list[np.ndarray]
    scales: list[str]  # of x and y
    labels: list[str]  # those of LABELS that it has

    def __post_init__(self) -> None:
        kinds = zip(vars(self).values(), (Trace, np.ndarray, str, str), strict=True)
        if not all(is_list_of(*pair) for pair in kinds) or len(self.scales) != 2:
            raise ValueError("not a panel")


@value_record
@dataclass(frozen=True)
class Drawing:
    panels: list[Panel]  # those with any data in them, in reading order

    def __post_init__(self) -> None:
        if not is_list_of(self.panels, Panel):
            raise ValueError("not a drawing")

    @property
    def size(self) -> int:
        return sum(len(trace.xy) + 1 for panel in self.panels for trace in panel.traces)


def wrong_drawing(got: Drawing, right: Drawing, case: Case) -> Problem | None:
    if not got.panels:
        return _problem("Nothing is drawn.", "Draw with Matplotlib.", "nothing-drawn")
    if got.size > MAX_POINTS:
        return Problem(f"The figure has over {MAX_POINTS} points.", "Draw it with fewer.")
    if len(got.panels) != len(right.panels):
        what = f"The figure should have data in {len(right.panels)} set(s) of axes."
        hint = f"It has data in {len(got.panels)}. Each subplot, figure and `twinx` counts as one."
        return _problem(what, hint, "wrong-number-of-panels")
    pairs = list(zip(got.panels, right.panels, strict=True))
    problems = (find(*pair, case) for find in (_wrong_data, _wrong_frame) for pair in pairs)
    return next(filter(None, problems), None)


def _problem(what: str, hint: str, mistake: str) -> Problem:
    return Problem(what, hint, mistake, is_general=True)


def _wrong_frame(got: Panel, right: Panel, case: Case) -> Problem | None:
    for axis, scale, right_scale in zip("xy", got.scales, right.scales, strict=True):
        if scale != right_scale:
            what = f"The {axis} axis should have a {right_scale} scale."
            return _problem(what, f"`plt.{axis}scale` sets it.", "wrong-scale")
    for label in (label for label in right.labels if label not in got.labels):
        hint = f"A call of `plt.{label.replace(' ', '')}(…)` adds one."
        return _problem(f"The figure has no {label}.", hint, "missing-label")
    return None


def _wrong_data(got: Panel, right: Panel, case: Case) -> Problem | None:
    problem = _wrong_traces(got.traces, right) or _wrong_images(got.images, right, case)
    traces = [replace(trace, xy=trace.xy[:, ::-1]) for trace in got.traces]
    images = [image.T for image in got.images]
    if problem and not (_wrong_traces(traces, right) or _wrong_images(images, right, case)):
        hint = "What belongs on the x axis is on the y axis."
        return _problem("The axes have changed places.", hint, "swapped-axes")
    return problem


def _wrong_images(images: list[np.ndarray], right: Panel, case: Case) -> Problem | None:
    if all(any(close(image, wanted, case) for image in images) for wanted in right.images):
        return None
    return Problem("The image does not show the right values.", "Print what you hand to it.")


def _wrong_traces(traces: list[Trace], right: Panel) -> Problem | None:
    got, wanted = _as_shown(traces, right)
    hint = "Print what you plot, for a tiny example. Is it what the exercise asks for?"
    drawn = _pooled(got)
    for trace in wanted:
        if not (_among(trace.xy, drawn).all() or any(_traces(mine, trace) for mine in got)):
            noun = "A line" if trace.style == LINE else "Some of the data"
            return Problem(f"{noun} is missing from the figure, or in the wrong place.", hint)
    asked_for = _pooled(wanted)
    for mine in got:
        if mine.style != POINTS and _is_straight(mine.xy):  # a guide, such as a line at zero
            continue
        belongs = _among(mine.xy, asked_for)
        for curve in (trace for trace in wanted if trace.style == LINE):
            belongs |= _distances(mine.xy, curve.xy, beyond=mine.style == LINE) <= _ON_THE_CURVE
        if not belongs.all():
            return _problem("The figure shows data that is not asked for.", hint, "extra-data")
    shown = _pooled([mine for mine in got if mine.shows_its_points])
    if not all(_among(trace.xy, shown).all() for trace in wanted if trace.style == POINTS):
        hint = '`plt.scatter` draws points, and so does `plt.plot` with the format `"o"`.'
        return _problem("The points are joined by a line, and not marked.", hint, "line-for-points")
    if any(_doubles_back(mine, trace) for mine in got for trace in wanted):
        hint = "A line joins its points in the order that they come. Sort them by x."
        return _problem("A line goes back and forth.", hint, "unsorted-line")
    return None


def _as_shown(traces: list[Trace], right: Panel) -> Iterator[list[Trace]]:
    """Both figures' traces on the right one's scales, where its data fills a unit square."""

    def on_scales(trace: Trace) -> Trace:
        xy = np.where(np.equal(right.scales, "log"), np.log10(trace.xy), trace.xy)
        return replace(trace, xy=xy[np.isfinite(xy).all(axis=1)])

    both = [[t for t in map(on_scales, each) if len(t.xy)] for each in (traces, right.traces)]
    extent = np.ptp(_pooled(both[1]), axis=0) if both[1] else np.ones(2)
    extent[extent == 0] = 1
    for each in both:
        yield [replace(trace, xy=trace.xy / extent) for trace in each]


def _pooled(traces: list[Trace]) -> np.ndarray:
    return np.concatenate([np.zeros((0, 2)), *(trace.xy for trace in traces)])


def _among(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each of `points`, whether one of `others` is in the same place."""
    others = others[np.argsort(others[:, 0])]
    ends = np.searchsorted(others[:, 0], points[:, :1] + [-_SAME_POINT, _SAME_POINT])
    gaps = (abs(others[a:b, 1] - y) for (a, b), y in zip(ends, points[:, 1], strict=True))
    return np.array([(gap <= _SAME_POINT).any() for gap in gaps], bool)


def _is_straight(xy: np.ndarray) -> bool:
    return len(xy) < 3 or np.linalg.svd(xy - xy.mean(axis=0), compute_uv=False)[1] < _SAME_POINT


def _distances(points: np.ndarray, curve: np.ndarray, beyond: bool = False) -> Any:
    """From each point to the curve. With `beyond`, what lies past a curve's ends is not judged."""
    if _is_straight(curve) and np.ptp(curve, axis=0).any():
        direction = np.linalg.svd(curve - curve.mean(axis=0), full_matrices=False)[2]
        return abs((points - curve[0]) @ direction[1])
    x, y = curve[np.argsort(curve[:, 0])].T
    is_past = (points[:, 0] < x[0] - _SAME_POINT) | (points[:, 0] > x[-1] + _SAME_POINT)
    return np.where(
        is_past, 0 if beyond else np.inf, abs(np.interp(points[:, 0], x, y) - points[:, 1])
    )


def _traces(mine: Trace, wanted: Trace) -> bool:
    """Whether it is the same line, drawn through other points."""
    is_a_line = mine.style != POINTS or len(mine.xy) >= _DOTS_IN_A_LINE
    if not (is_a_line and wanted.style == LINE and np.ptp(mine.xy, axis=0).any()):
        return False
    if _is_straight(wanted.xy):
        return _is_straight(mine.xy) and _distances(wanted.xy, mine.xy).max() <= _ON_THE_CURVE
    x, right_x = mine.xy[:, 0], wanted.xy[:, 0]
    covered = min(x.max(), right_x.max()) - max(x.min(), right_x.min())
    # The corners of one of the two lie on the other, which may cut them.
    gaps = sorted(_distances(a.xy, b.xy, True).max() for a, b in ((mine, wanted), (wanted, mine)))
    is_near = gaps[0] <= _ON_THE_CURVE and gaps[1] <= _NEAR_THE_CURVE
    return bool(is_near and covered >= _LEAST_COVERED * np.ptp(right_x))


def _doubles_back(mine: Trace, wanted: Trace) -> bool:
    def runs_one_way(trace: Trace) -> bool:
        steps = np.diff(trace.xy[:, 0])
        return bool((steps >= 0).all() or (steps <= 0).all())

    is_curve = mine.style == wanted.style == LINE and not _is_straight(wanted.xy)
    return is_curve and runs_one_way(wanted) and not runs_one_way(mine) and _traces(mine, wanted)
