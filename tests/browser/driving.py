"""Start servers on loopback, and work JupyterLab as a learner does."""

import socket
import time

import pytest

NOTEBOOK = "window.jupyterapp?.shell.currentWidget"


def wait_until_ready(page, path):
    page.wait_for_function(
        f"""path => {NOTEBOOK}?.context?.path === path
            && {NOTEBOOK}.sessionContext.session?.kernel?.status === 'idle'""",
        arg=path,
        timeout=90_000,
    )


def command(page, name, **arguments):
    page.evaluate(
        "async ([name, a]) => { await jupyterapp.commands.execute(name, a) }", [name, arguments]
    )


def go_to_cell(page, holding):
    page.evaluate(
        f"""async text => {{
            const notebook = {NOTEBOOK}.content
            const index = notebook.widgets.findIndex(cell =>
                cell.model.type === 'code' && cell.model.sharedModel.source.includes(text))
            notebook.activeCellIndex = index
            await notebook.scrollToItem(index, 'center')
        }}""",
        holding,
    )
    panel = page.evaluate(f"{NOTEBOOK}.id")
    return page.locator(f'[id="{panel}"] .jp-Cell.jp-mod-active')


def answer(page, code):
    go_to_cell(page, "def plurality").locator(".cm-content").fill(code)
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")
    return go_to_cell(page, 'check("01_plurality"').locator(".jp-OutputArea")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(port, process):
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert process.poll() is None, "The server stopped"
        time.sleep(0.2)
    pytest.fail("The server did not start")


LAB_SETTINGS = (
    "c.LabApp.open_browser = False\n"
    "c.LabApp.expose_app_in_browser = True\n"
    "c.LabApp.news_url = None\n"
    "c.LabApp.extension_manager = 'readonly'\n"
    "c.LabApp.check_for_updates_class = 'jupyterlab.NeverCheckForUpdate'\n"
)
