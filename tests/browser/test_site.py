"""The website, built once, and read both as files and in Chromium."""

import functools
import http.server
import importlib
import re
import shutil
import subprocess
import sys
import tarfile
import threading
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.notebook_code import ROOT, code_cells
from tests.test_package import PUBLIC_MODULES

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site").resolve()
    command = [sys.executable, ROOT / "scripts/build_site.py", folder]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return folder


@pytest.fixture(scope="module")
def pages(site):
    return {
        path: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for path in site.rglob("*.html")
        if "_static" not in path.parts
    }


@pytest.fixture
def url(site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def offline_page(page, tmp_path):
    """A page that gets MathJax from npm's packages, and nothing else from outside."""

    @functools.cache
    def unpacked(package):
        npm = shutil.which("npm") or pytest.fail("Install npm, from which this takes MathJax.")
        name = subprocess.check_output([npm, "pack", "--silent", package], cwd=tmp_path, text=True)
        with tarfile.open(tmp_path / name.strip()) as archive:
            files = [file for file in archive if file.isfile()]
            return {file.name: archive.extractfile(file).read() for file in files}

    def serve(route):
        wanted = re.search(r"/npm/((?:@mathjax/)?mathjax[^/]*)/(.+)", route.request.url)
        if not wanted:
            return route.abort()
        kind = "text/javascript" if wanted[2].endswith(".js") else "application/octet-stream"
        headers = {"content-type": kind, "access-control-allow-origin": "*"}
        return route.fulfill(body=unpacked(wanted[1])[f"package/{wanted[2]}"], headers=headers)

    page.context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), serve)
    return page


def test_every_internal_link_leads_to_a_file_and_an_anchor(pages):
    anchors = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    broken, n_links = [], 0
    for path, page in pages.items():
        for tag in page.select("a[href], link[href], img[src], script[src]"):
            link = urlsplit(tag.get("href") or tag.get("src"))
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                n_links += 1
                if not target.is_file() or (link.fragment and link.fragment not in anchors[target]):
                    broken.append((path.name, link.geturl()))
    assert broken == []
    assert n_links > 1000


@pytest.mark.parametrize("lesson", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_a_lesson_shows_every_figure_and_explorer_with_its_alt_text(site, pages, lesson):
    outputs = [output for cell in code_cells(lesson) for output in cell.outputs]
    stored = [o.metadata["image/png"]["alt"] for o in outputs if "image/png" in o.get("data", {})]
    page = pages[site / "notebooks" / f"{lesson.stem}.html"]
    assert [image["alt"] for image in page.select(".cell_output img")] == stored
    for part in page.select("pre, code, .math, script, .cell_output"):
        part.extract()
    raw_formula_or_markup = r"\$[a-zA-Z\\]|\*\*"
    assert not re.search(raw_formula_or_markup, page.article.text)


def test_the_reference_has_every_public_name(site, pages):
    described = {
        tag["id"].rpartition(".")[2]
        for path, page in pages.items()
        if path.parent.name == "reference"
        for tag in page.select("dt[id]")
    }
    for module in map(importlib.import_module, PUBLIC_MODULES):
        assert {name for name in module.__all__ if callable(getattr(module, name))} <= described
    estimators = pages[site / "reference/estimators.html"]
    assert estimators.find(id="ensemble_lab.BaggingRegressor.fit")
    assert estimators.find("strong", string="estimator_weights_")


def test_a_reader_searches_and_finds_a_formula_and_a_figure(url, offline_page):
    page = offline_page
    page.goto(f"{url}/search.html?q=Condorcet")
    page.locator("#search-results").get_by_role("link", name="01 · Voting theory").first.click()
    formula = page.locator("div.math mjx-container").first
    expect(formula).to_be_visible()
    assert formula.bounding_box()["height"] > 10
    assert page.locator("mjx-container").count() == page.locator(".math").count()
    assert page.locator("mjx-merror").count() == 0
    figure = page.get_by_alt_text("Centiles of 787 guesses")
    expect(figure).to_be_visible()
    assert figure.evaluate("image => image.naturalWidth") > 500
