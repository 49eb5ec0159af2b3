import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.checks import launch
from tests.browser.serving import PANEL_COMMAND, Visit, serving

expect.set_options(timeout=15_000)
# Tornado logs this when a tab closes just as a frame is sent.
CLOSED_WHILE_WRITING = r"future: <Task finished[^\n]*write_message.*?\ntornado.websocket.WebSocketClosedError"


@pytest.fixture(scope="session")
def server():
    with serving(PANEL_COMMAND) as running:
        yield running


@pytest.fixture(scope="package")  # Playwright holds an event loop, which other tests must not find running
def driver():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def chromium(driver):
    with launch(driver, "chromium") as browser:
        yield browser


@pytest.fixture
def firefox(driver):
    with launch(driver, "firefox") as browser:
        yield browser


@pytest.fixture
def visit(chromium, server):
    """Opens tabs, and afterwards checks that neither they nor the server complained."""
    visits, logged = [], len(server.log.read_text())

    def open_tab(query="", browser=chromium, **options):
        visits.append(Visit(browser, query if ":/" in query else f"{server.url}/app{query}", **options))
        return visits[-1]

    yield open_tab
    for each in visits:
        each.page.close()
    assert [fault for each in visits for fault in each.faults] == []
    log = server.log.read_text()[logged:]
    log = re.sub(CLOSED_WHILE_WRITING, "", log, flags=re.DOTALL)
    assert not re.search("Traceback|Error|ERROR|Warning|W-1", log), log
