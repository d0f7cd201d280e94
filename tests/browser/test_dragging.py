import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.driving import command, go_to_cell, wait_until_ready

pytestmark = pytest.mark.slow

# The first frame after the drag begins is held until the test lets it go, so no clock is involved.
HELD_EXPLORER = """
import time
from pathlib import Path
import ipywidgets
from matplotlib.figure import Figure
from ensemble_lab import explorers

drawn = []

def draw(level):
    while level and not Path("go").exists():
        time.sleep(0.05)
    drawn.append(level)
    if level == 100:
        print_out.value = f"drew {drawn}"
    return Figure()

print_out = ipywidgets.Label()
display(print_out, explorers.explore(draw, "Blank.", level=ipywidgets.IntSlider(0, max=100)))
"""


def test_a_drag_skips_the_values_that_passed_while_a_frame_was_drawn(lab, page):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(HELD_EXPLORER)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, lab.folder / "drag.ipynb")
    page.goto(lab.url)
    wait_until_ready(page, "notebooks/00_start_here.ipynb")
    command(page, "docmanager:open", path="drag.ipynb")
    wait_until_ready(page, "drag.ipynb")
    command(page, "notebook:run-all-cells")
    cell = go_to_cell(page, "def draw")
    cell.locator(".noUi-handle").hover()
    start = cell.locator(".noUi-handle").bounding_box()
    page.mouse.down()
    page.mouse.move(start["x"] + 400, start["y"], steps=100)
    page.mouse.up()
    expect(cell.locator(".widget-readout")).to_have_text("100")
    (lab.folder / "go").touch()
    told = cell.locator(".jp-OutputArea").get_by_text("drew [")
    expect(told).to_contain_text("100]")
    assert told.inner_text().count(",") == 2  # the start, the held frame, and the latest
