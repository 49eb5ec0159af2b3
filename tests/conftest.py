import os
import sys

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.browser.checks import launch

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module")  # Playwright holds an event loop, which other tests must not find running
def chromium():
    with sync_playwright() as driver, launch(driver, "chromium") as browser:
        yield browser


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """In parallel, a file's tests share their fixtures, and those with a browser take turns."""
    for item in items if config.pluginmanager.hasplugin("xdist") else ():
        in_a_browser = item.path.parent.name == "browser" or "chromium" in getattr(item, "fixturenames", ())
        item.add_marker(pytest.mark.xdist_group("browser" if in_a_browser else item.path.stem))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With NO_SKIPS set, as in CI, a skipped test is a failed one. Other systems lack some of what is tested."""
    report = yield
    if report.skipped and os.environ.get("NO_SKIPS") and sys.platform == "linux":
        report.outcome = "failed"
    return report
