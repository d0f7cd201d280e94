import io
import itertools

import ipywidgets
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from ensemble_lab import explorers

each = pytest.mark.parametrize(
    "make", [getattr(explorers, name) for name in explorers.__all__ if name != "explore"]
)


def picture(explorer):
    return bytes(explorer.image.value)


@each
def test_every_corner_of_the_controls_draws(make):
    explorer = make()
    ends = [(0, len(control.options) - 1) for control in explorer.controls.values()]
    for corner in itertools.product(*ends):
        for control, index in zip(explorer.controls.values(), corner, strict=True):
            control.index = index
        assert explorer._frame() == picture(explorer)
        assert np.asarray(Image.open(io.BytesIO(picture(explorer)))).std() > 10


@each
def test_every_control_changes_the_picture_and_leaves_no_trace(make):
    explorer = make()
    first = picture(explorer)
    for name, control in explorer.controls.items():
        start = control.index
        control.index = (start + 1) % len(control.options)
        assert picture(explorer) != first, name
        control.index = start
        assert picture(explorer) == first, name


def test_a_learners_own_explorer_shows_a_picture_and_its_errors():
    def draw(height):
        ax = Figure().subplots()
        ax.bar(0, 1 / height)
        return ax

    explorer = explorers.explore(draw, "A <bar>.", height=ipywidgets.IntSlider(2))
    data, metadata = explorer._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert data["image/png"].startswith(b"\x89PNG")
    assert metadata["image/png"]["alt"] == "A <bar>."
    explorer.controls["height"].value = 0
    assert "ZeroDivisionError" in explorer._note.value
    explorer.controls["height"].value = 1
    assert "A &lt;bar&gt;." in explorer._note.value


def test_refusals():
    with pytest.raises(TypeError, match="Pass a widget"):
        explorers.explore(print, "", depth=(1, 5))
    with pytest.raises(TypeError, match="Return a matplotlib Figure"):
        explorers.explore(lambda: None, "")


def test_the_threshold_moves_all_four_panels_together():
    explorer = explorers.threshold()
    explorer.controls["level"].value = 0.8
    before = np.asarray(Image.open(io.BytesIO(picture(explorer))))
    explorer.controls["level"].value = 0.2
    moved = (np.asarray(Image.open(io.BytesIO(picture(explorer)))) != before).any(axis=2)
    for half in np.array_split(moved, 2):
        for quarter in np.array_split(half[len(half) // 4 : -len(half) // 8], 2, axis=1):
            assert quarter.any()  # below the heading, so it is the drawing that moved
