"""Fixtures that open a page in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a file offline. The test fails if the page reports an error or asks for anything but itself."""
    context, faults = browser.new_context(offline=True, viewport={"width": 1400, "height": 820}), []
    context.set_default_timeout(15_000)

    def visit(path, place="", width=None):
        """`width` is that of a phone."""
        page = context.new_page()
        if width:
            page.set_viewport_size({"width": width, "height": 740})
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))
        page.goto(f"{path.as_uri()}#{place}")
        return page

    yield visit
    context.close()
    assert faults == []


def hash_of(page, key, *values):
    """Types a key into the hash box, and returns its hash and the note under it."""
    page.select_option("#hash-table", label=key)
    for field, value in zip(page.locator("#hash-inputs input:enabled").all(), values, strict=True):
        field.fill(value or "")
    page.locator("#hash-value:not(:empty), #hash-note:not(:empty)").first.wait_for()
    return page.text_content("#hash-value"), page.text_content("#hash-note")


def box(page, name):
    return page.locator(f'.box[data-table="{name}"]')
