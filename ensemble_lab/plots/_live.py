"""A figure that is fast enough to follow a slider.

Axes, ticks and labels cost most of a figure's time and never change. So they are drawn once, and
each frame is painted over a copy of them.
"""

import io
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ensemble_lab.plots._style import HEIGHT, STYLE, WIDTH, as_png


class Scene:
    """Subclasses draw what stays in `stage`, and what moves in `act`."""

    def __init__(
        self,
        *props: Any,
        widths: tuple[float, ...] = (1, 1),
        n_rows: int = 1,
        height: float = HEIGHT,
    ) -> None:
        with plt.rc_context(STYLE):
            self.figure = Figure(figsize=(WIDTH, height), dpi=120)
            self.canvas = FigureCanvasAgg(self.figure)
            self.axes = list(self.figure.subplots(n_rows, len(widths), width_ratios=widths).flat)
            self.stage(*props)
            for ax in self.axes:
                ax.set_title(" ")  # keeps room for the headings
                ax.set_autoscale_on(False)
            self.canvas.draw()
        self.backdrop = self.canvas.copy_from_bbox(self.figure.bbox)

    stage: Callable[..., None]
    act: Callable[..., None]

    def frame(self, *values: Any) -> bytes:
        """A PNG of the backdrop, under whatever `act` draws. That is then cleared away."""
        fixtures = {artist for ax in self.axes for artist in ax.get_children()}
        self.canvas.restore_region(self.backdrop)
        with plt.rc_context(STYLE):
            self.act(*values)
            moving = [a for ax in self.axes for a in ax.get_children() if a not in fixtures]
            for artist in sorted(moving, key=lambda artist: artist.get_zorder()):
                self.figure.draw_artist(artist)
                artist.remove()
        buffer = io.BytesIO()
        pixels = Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")
        pixels.save(buffer, "png", compress_level=1)
        return buffer.getvalue()


def heading(ax: Axes, text: str) -> None:
    ax.text(0, 1.025, text, transform=ax.transAxes, size=10.5, weight="bold")


def png_of(picture: Any) -> bytes:
    """PNG bytes as they are; a Figure, or the figure of some Axes, rendered and closed."""
    if isinstance(picture, bytes):
        return picture
    figure = getattr(picture, "figure", None)
    if not isinstance(figure, Figure):
        raise TypeError(f"The function returned {picture!r}. Return a matplotlib Figure or Axes.")
    png = as_png(figure)
    plt.close(figure)
    return png
