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
from matplotlib.image import AxesImage
from matplotlib.text import Text
from PIL import Image

from ensemble_lab.plots._shortcuts import paste, write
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
        self.fixtures = {artist for ax in self.axes for artist in ax.get_children()}

    stage: Callable[..., None]
    act: Callable[..., None]

    def frame(self, *values: Any) -> Image.Image:
        """A picture of the backdrop, under whatever `act` draws. That is then cleared away."""
        self.canvas.restore_region(self.backdrop)
        try:
            with plt.rc_context(STYLE):
                self.act(*values)
                return self._render(sorted(self._actors(), key=lambda artist: artist.get_zorder()))
        finally:  # also after an interrupt, or half a frame would haunt all the later ones
            for artist in self._actors():
                artist.remove()

    def _actors(self) -> list[Any]:
        return [a for ax in self.axes for a in ax.get_children() if a not in self.fixtures]

    def _render(self, artists: list[Any]) -> Image.Image:
        page = np.asarray(self.canvas.buffer_rgba())
        for artist in artists:
            if isinstance(artist, AxesImage):
                paste(page, artist)
            elif not isinstance(artist, Text):
                self.figure.draw_artist(artist)
        picture = Image.fromarray(page).convert("RGB")
        for artist in artists:
            if isinstance(artist, Text):
                write(picture, artist, self.figure.dpi)
        return picture


def heading(ax: Axes, text: str) -> None:
    ax.text(0, 1.025, text, transform=ax.transAxes, size=10.5, weight="bold")


def pixels_of(picture: Any) -> Image.Image:
    """A scene's frame as it is; a Figure, or the figure of some Axes, rendered and closed."""
    if isinstance(picture, Image.Image):
        return picture
    figure = getattr(picture, "figure", None)
    if not isinstance(figure, Figure):
        raise TypeError(f"The function returned {picture!r}. Return a matplotlib Figure or Axes.")
    png = as_png(figure)
    plt.close(figure)
    return Image.open(io.BytesIO(png)).convert("RGB")
