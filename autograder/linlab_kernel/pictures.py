"""Figures as PNG files, drawn once. Jupyter draws each twice, the first time to find its edges."""

import io

from IPython.core.pylabtools import print_figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

_QUICKLY = {"compress_level": 1}


def png_of(figure: Figure) -> bytes | None:
    if not figure.axes or not isinstance(figure.canvas, FigureCanvasAgg):
        return _with_margins_fitted(figure)
    figure.canvas.draw()
    pixels = figure.canvas.buffer_rgba()
    size = figure.canvas.get_width_height(physical=True)
    picture = Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1)
    if _may_overflow(figure):
        return _with_margins_fitted(figure)
    file = io.BytesIO()
    picture.save(file, "png", compress_level=1)
    return file.getvalue()


def _may_overflow(figure: Figure) -> bool:
    """Whether a label or a legend reaches past the edge, where it would be cut off."""
    if figure.get_layout_engine() is not None:
        return False
    box, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.02)
    return not (page.contains(box.x0, box.y0) and page.contains(box.x1, box.y1))


def _with_margins_fitted(figure: Figure) -> bytes | None:
    picture: bytes | None = print_figure(figure, pil_kwargs=_QUICKLY)
    return picture
