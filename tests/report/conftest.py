import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import ecgsig
from ecgsig.report import write_page
from tests.report import drawn
from tests.report.firefox import started

expect.set_options(timeout=120_000)  # A busy machine must not fail a test.

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def record():
    return ecgsig.read(ecgsig.SAMPLE)


@pytest.fixture(scope="session")
def beats(record):
    return ecgsig.label(record)


@pytest.fixture(scope="session")
def case():
    """A record and beats that owe nothing to the model."""
    return drawn.record(), drawn.beats()


@pytest.fixture
def write(tmp_path, case):
    """``write(corrections)`` writes the page of `case`, always to one place."""
    return lambda corrections=None: write_page(
        tmp_path / "page.html", *case, corrections=corrections, groups=3
    )


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("ECGSIG_REQUIRE_DATA") else pytest.skip)(f"{names[-1]} is not on PATH")
    return path


@pytest.fixture
def firefox(tmp_path):
    with started(program("firefox-esr", "firefox"), tmp_path) as tab:
        yield tab


# Not for the whole session: Playwright keeps an event loop running, which other tests must not meet.
@pytest.fixture(scope="module")
def browser():
    # The shell draws no windows around its tabs, which takes most of a short test's time.
    chromium = program("chromium-headless-shell", "chromium-browser", "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def tab(browser):
    """A tab with empty storage. A script error, a dialog or a network request fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 800}, offline=True)
    context.set_default_timeout(120_000)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.accept()))
    context.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert faults == []
