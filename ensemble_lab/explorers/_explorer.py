"""Controls around a plain function from values to a picture."""

import html
import io
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from PIL.Image import Image

from ensemble_lab.plots._live import pixels_of
from ensemble_lab.plots._style import PIXELS_PER_INCH, WIDTH, spoken

_PAGE_WIDTH = round(WIDTH * PIXELS_PER_INCH)


class Explorer:
    """Shown as live widgets where there is a kernel, and as its first frame where there is none.

    It uses neither `interact` nor `Output`, which stall notebook runners and leave no picture.
    Each frame is drawn before the kernel reports that it is idle. Until then the browser holds back
    a dragged slider, and afterwards sends only its latest value, so stale frames never queue up.
    """

    def __init__(self, draw: Callable[..., Any], alt: str, controls: dict[str, Any]) -> None:
        self.controls, self._draw, self._alt = controls, draw, alt
        layout = {"width": f"{_PAGE_WIDTH}px", "max_width": "100%"}  # without a width it stretches
        self.image = widgets.Image(value=self._frame(), format="jpeg", layout=layout)
        self._note = widgets.HTML(spoken(alt))
        self._box = widgets.VBox([*controls.values(), self.image, self._note])
        for control in controls.values():
            control.observe(self._redraw, names="value")

    def _frame(self) -> bytes:
        values = {name: control.value for name, control in self.controls.items()}
        self._picture = pixels_of(self._draw(**values))
        # A PNG takes five times as long to write, and at this quality looks no different.
        return _encoded(self._picture, "jpeg", quality=95, subsampling=0)

    def _redraw(self, _change: object) -> None:
        try:
            self.image.value = self._frame()
        except Exception as error:  # Jupyter would bury it in a log that nobody has open
            self._note.value = html.escape(f"Not redrawn. {type(error).__name__}: {error}")
        else:
            self._note.value = spoken(self._alt)

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        still = {
            "image/png": _encoded(self._picture, "png"),
            "text/plain": f"Explorer: {self._alt}",
        }
        metadata = {"image/png": {"width": _PAGE_WIDTH, "alt": self._alt}}
        return self._box._repr_mimebundle_(**options) | still, metadata


def _encoded(picture: Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return buffer.getvalue()


def explore(draw: Callable[..., Any], alt: str, **controls: Any) -> Explorer:
    """Call `draw(**values)` whenever a control changes, and show the Figure or Axes it returns.

    Each control is an ipywidget that has a `value`, and `alt` describes the picture in words.
    """
    for name, control in controls.items():
        if not isinstance(control, widgets.ValueWidget):
            raise TypeError(
                f"{name} is {control!r}. Pass a widget, such as ipywidgets.IntSlider()."
            )
    return Explorer(draw, alt, controls)


def slider(label: str, options: Any, value: Any) -> widgets.SelectionSlider:
    """A slider over a list of values, or of (text, value) pairs."""
    return widgets.SelectionSlider(
        description=label,
        options=list(options),
        value=value,
        style={"description_width": "130px"},
        layout={"width": "480px", "max_width": "100%"},
    )


def switch(label: str, options: Any) -> widgets.Dropdown:
    return widgets.Dropdown(
        description=label, options=list(options), style={"description_width": "130px"}
    )
