"""Headless Chromium. Use the `open_page` fixture: `page = open_page(path_or_url, phone=True)`."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from network_guard import is_allowed

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    # Loopback bypasses it. After a failed look-up of its own, Chromium would test public DNS.
    "--proxy-server=http://nowhere.invalid",
    # What slips past the route below, such as a preconnect, finds no address.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def new_page(browser, target, phone=False, **options):
    """Open a file or a loopback URL. `page.errors` and `page.refused` fill as it runs."""
    context = browser.new_context(**(PHONE if phone else DESKTOP) | options)
    page = context.new_page()
    page.errors, page.refused = [], []

    def only_local(route):
        url = urlsplit(route.request.url)
        if url.scheme == "file" or is_allowed(url.hostname):
            route.continue_()
        else:
            page.refused.append(route.request.url)
            route.abort()

    context.route("**/*", only_local)
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    page.goto(target.resolve().as_uri() if isinstance(target, Path) else target)
    return page


# For a module and no longer: while it is open, Playwright's event loop holds this thread.
@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="Playwright is not installed")
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    """The test fails if a script on one of its pages raised."""
    pages = []

    def open_(target, **options):
        pages.append(new_page(browser, target, **options))
        return pages[-1]

    yield open_
    for page in pages:
        page.context.close()
    assert [error for page in pages for error in page.errors] == []
