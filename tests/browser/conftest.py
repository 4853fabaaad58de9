"""Fixtures that open pages in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.daemon import PATIENCE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not installed")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def visit(browser):
    """Open a page. It must end with no error in its console, unless the test clears `errors`."""
    pages = []

    def open_page(address, path, **options):
        page = browser.new_context(base_url=f"http://{address}", **options).new_page()
        page.errors = []
        page.on(
            "console", lambda message: message.type == "error" and page.errors.append(message.text)
        )
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        pages.append(page)
        page.goto(path)
        return page

    yield open_page
    errors = [error for page in pages for error in page.errors]
    for page in pages:
        page.context.close()
    assert not errors


@pytest.fixture
def page(daemon, visit):
    """Open a page of the daemon that the test's module has as its fixture `daemon`."""
    return lambda path, **options: visit(daemon.address("web"), path, **options)
