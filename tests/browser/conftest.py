"""A real browser: Playwright drives the Chromium on PATH, and opens pages as local files."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

PHONE, DESKTOP = 390, 1100
# Or Chromium calls its maker's servers as it starts.
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("needs chromium on PATH: sudo apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*OFFLINE, "--disable-gpu", "--no-first-run"])


@pytest.fixture
def new_page(browser):
    """`new_page(width)` is a tab on a computer of its own, to `goto(path.as_uri())`. Its `context` opens further tabs.

    Keywords go to `Browser.new_context`. An error in a page's script, or a request to a server, fails the test.
    """
    contexts, faults = [], []

    def check_local(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(f"requested {request.url}")

    def new_page(width=DESKTOP, height=800, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, offline=True, **options)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("request", check_local)
        contexts.append(context)
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert faults == []
