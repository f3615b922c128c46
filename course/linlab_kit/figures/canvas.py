"""One colour-blind-safe style for every figure, and sliders that fall back to a still."""

import functools
import importlib.util
import sys
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec

import matplotlib.pyplot as plt
from cycler import cycler

from linlab_kit.session import session
from linlab_kit.waiting import once_written

P = ParamSpec("P")

# Okabe and Ito's palette. Data is blue, a model is vermilion, and guides are grey.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#000000", "#8A8A8A"
COLOURS = [BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK]

STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "figure.figsize": (6.4, 3.8),
    "font.size": 10,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "lines.linewidth": 2,
    "lines.markersize": 4,
}


def figure(draw: Callable[P, None]) -> Callable[P, None]:
    """Draw in the course's style and show the result, or say which answer is still missing."""

    @functools.wraps(draw)
    def styled(*args: P.args, **kwargs: P.kwargs) -> None:
        before = set(plt.get_fignums())
        with once_written(), plt.rc_context(STYLE):
            try:
                draw(*args, **kwargs)
            except BaseException:
                for unfinished in set(plt.get_fignums()) - before:
                    plt.close(unfinished)
                raise
            plt.show()

    return styled


def sliders(draw: Callable[..., None], **choices: tuple[Sequence[Any], Any]) -> None:
    """Show `draw`, a `figure`, with a slider for each keyword: (its values, the first shown).

    Where widgets cannot run, it is drawn once, at the first values.
    """
    if not _widgets_can_run():
        draw(**{name: first for name, (_, first) in choices.items()})
        return
    import ipywidgets
    from IPython.display import display

    controls = {
        name: ipywidgets.SelectionSlider(
            options=[(f"{value:.4g}", value) for value in values],
            value=min(values, key=lambda value: abs(value - first)),
            description=name,
            continuous_update=False,
            layout={"width": "40em", "max_width": "95%"},  # several pixels for each value
        )
        for name, (values, first) in choices.items()
    }
    display(ipywidgets.VBox([*controls.values(), ipywidgets.interactive_output(draw, controls)]))


def _widgets_can_run() -> bool:
    if session.judged or "IPython" not in sys.modules or not importlib.util.find_spec("ipywidgets"):
        return False
    # A person's front end accepts input; nbconvert and other batch runners say that they do not.
    kernel = getattr(sys.modules["IPython"].get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))
