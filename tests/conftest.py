import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Chromium from PATH. It closes with each module, as Playwright holds an event loop open."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        if os.environ.get("CYTODIAG_REQUIRE_BROWSER"):
            pytest.fail("CYTODIAG_REQUIRE_BROWSER is set, but there is no chromium on PATH")
        pytest.skip("browser test: there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
