"""A real JupyterLab, started as a learner starts it, and a real Chromium to look at it."""

import os
import secrets
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.driving import LAB_SETTINGS, free_port, wait_for

expect.set_options(timeout=60_000)


@pytest.fixture
def lab(tmp_path):
    port, token, settings = free_port(), secrets.token_hex(), tmp_path / "jupyter"
    settings.mkdir()
    (settings / "jupyter_lab_config.py").write_text(
        f"c.ServerApp.ip, c.ServerApp.port = '127.0.0.1', {port}\n" + LAB_SETTINGS
    )
    folders = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"), str(settings))
    environment = os.environ | folders | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "ensemble_lab", "start"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL
    ) as process:
        try:
            wait_for(port, process)
            yield SimpleNamespace(
                url=f"http://127.0.0.1:{port}/?token={token}", folder=tmp_path / "my-course"
            )
        finally:
            process.terminate()


@pytest.fixture
def browser():
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=next(filter(None, found), None))
        except Error as error:
            pytest.fail(f"Put Chromium on PATH, or run `playwright install chromium`. {error}")
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    return browser.new_page(viewport={"width": 1300, "height": 1000})
