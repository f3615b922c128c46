"""A function that draws, judged on what its axes then hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import numpy as np

from linlab_kit.kinds.function import FunctionKind
from linlab_kit.kinds.kind import Function
from linlab_kit.marking.drawings import LABELS, LINE, POINTS, SEGMENT, Drawing, Panel, Trace
from linlab_kit.marking.plain import record
from linlab_kit.marking.side_effects import figures_unseen


@record
@dataclass(frozen=True)
class FigureKind(FunctionKind):
    def adapted(self, answer: Function) -> Function:
        @wraps(answer)
        def draw(*args: Any, **kwargs: Any) -> Drawing:
            with figures_unseen() as figures:
                returned = answer(*args, **kwargs)
                made = [*figures(), *_figures_in(returned)]
                panels = (_panel(axes) for each in dict.fromkeys(made) for axes in _axes_of(each))
                return Drawing([panel for panel in panels if panel.traces or panel.images])

        return draw


def _figures_in(returned: Any) -> list[Any]:
    """A figure that was made without pyplot is known only if it is returned."""
    parts = returned if isinstance(returned, tuple) else [returned]
    return [part for part in parts if type(part).__name__ == "Figure"]


def _axes_of(figure: Any) -> list[Any]:
    def reading_order(axes: Any) -> tuple[float, float]:
        box = axes.get_position(original=True)
        return -round(box.y1, 1), box.x0

    return sorted((a for a in figure.axes if a.get_label() != "<colorbar>"), key=reading_order)


def _panel(axes: Any) -> Panel:
    figure, turned = axes.figure, _has_horizontal_bars(axes)
    texts = [
        any(a.get_xlabel() for a in axes.get_shared_x_axes().get_siblings(axes))
        or figure.get_supxlabel(),
        any(a.get_ylabel() for a in axes.get_shared_y_axes().get_siblings(axes))
        or figure.get_supylabel(),
    ]
    title = figure.get_suptitle() or any(map(axes.get_title, ("left", "center", "right")))
    legends = filter(None, [axes.get_legend(), *figure.legends])
    # Bars that lie on their side show the same thing, so such a panel is read turned.
    order = slice(None, None, -1 if turned else 1)
    present = [*texts[order], title, any(legend.get_texts() for legend in legends)]
    traces = [replace(trace, xy=trace.xy[:, order]) for trace in _traces(axes) if len(trace.xy)]
    meshes = [each for each in axes.collections if type(each).__name__ == "QuadMesh"]
    return Panel(
        traces,
        [_floats(image.get_array()) for image in [*axes.images, *meshes]],
        [axes.get_xscale(), axes.get_yscale()][order],
        [label for label, is_there in zip(LABELS, present, strict=True) if is_there],
    )


def _floats(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values, float), np.nan)


def _has_horizontal_bars(axes: Any) -> bool:
    return any(getattr(each, "orientation", "") == "horizontal" for each in axes.containers)


def _trace(style: str, xy: Any, has_markers: bool = False) -> Trace:
    return Trace(style, _floats(xy).reshape(-1, 2), has_markers)


def _traces(axes: Any) -> Iterator[Trace]:
    from matplotlib.collections import LineCollection, PathCollection
    from matplotlib.container import BarContainer
    from matplotlib.patches import StepPatch

    for line in axes.lines:
        style = POINTS if line.get_linestyle() == "None" else LINE
        has_markers = str(line.get_marker()).strip().lower() not in ("", "none")
        yield _trace(style, _in_data_units(line, axes), has_markers)
    for each in axes.collections:
        if isinstance(each, PathCollection):
            yield _trace(POINTS, each.get_offsets())
        elif isinstance(each, LineCollection):
            yield from (_trace(SEGMENT, segment) for segment in each.get_segments())
    for bars in (each for each in axes.containers if isinstance(each, BarContainer)):
        share = (1, 0.5) if bars.orientation == "horizontal" else (0.5, 1)
        sizes = [(bar.get_width(), bar.get_height()) for bar in bars]
        ends = [np.multiply(size, share) + bar.xy for bar, size in zip(bars, sizes, strict=True)]
        yield _trace(POINTS, ends)
    for steps in (each for each in axes.patches if isinstance(each, StepPatch)):
        heights, edges, _ = steps.get_data()
        yield _trace(POINTS, np.column_stack([(edges[1:] + edges[:-1]) / 2, heights]))


def _in_data_units(line: Any, axes: Any) -> Any:
    """`axhline` and its kin place their ends by the edges of the axes."""
    if line.get_transform() is axes.transData:
        return line.get_xydata()
    axes.autoscale_view()
    return axes.transData.inverted().transform(line.get_transform().transform(line.get_xydata()))
