"""The address, a lost connection, and a closed tab."""

import re
import time
from urllib.parse import urlencode

import psutil
from playwright.sync_api import expect

from tests.browser.serving import Visit

# Keeps the page's websocket where the test can cut it.
KEEP_SOCKET = "WebSocket = class extends WebSocket { constructor(...given) { super(...given); window.socket = this } }"


def test_a_reload_in_mid_play_keeps_everything(visit):
    tab = visit("?lesson=noise")
    page = tab.page
    expect(page.locator(".lesson")).to_contain_text("noisy data")
    page.get_by_role("button", name="Toggle theme").click()
    tab.control("Speed").select_option(label="slow")
    tab.press("Play")
    tab.control("Clusters").fill("3")
    expect(page).to_have_url(re.compile(r"clusters=3&.*lesson=noise&speed=slow&theme=dark"))
    expect(page.get_by_role("button", name="Pause", exact=True)).to_be_visible()
    page.reload()
    expect(tab.readout).to_contain_text(re.compile(r"^[67]\d / 80 samples · 3 rules"))
    expect(page.locator(".lesson")).to_contain_text("noisy data")
    expect(tab.control("Speed")).to_have_value("0")
    expect(page).to_have_url(re.compile("theme=dark"))
    expect(page.get_by_role("heading", name="Learned rules")).to_contain_text("f3 · T1 · Algorithm 1")


def test_a_bad_link_is_explained_a_field_takes_keys_after_enter_and_a_refused_choice_is_taken_back(visit):
    tab = visit("?function=f4&scheme=T2&budget=<b>lots</b>")
    expect(tab.page.get_by_role("alert").filter(has_text="budget is '<b>lots</b>'")).to_be_visible()
    tab.press("More settings ▾")
    tab.control("Seed").fill("42")
    tab.control("Seed").press("Enter")
    expect(tab.page).to_have_url(re.compile(r"seed=42\b"))
    for key in ("Control+a", "5", "Enter"):
        tab.page.keyboard.press(key)
    expect(tab.page).to_have_url(re.compile(r"seed=5\b"))
    tab.control("Function").select_option(label="bukin4")
    expect(tab.page.get_by_text("The settings are as they were")).to_be_visible()
    expect(tab.control("Function").locator(":checked")).to_have_text("f4")
    expect(tab.page).to_have_url(re.compile(r"function=f4&scheme=T2&seed=5\b"))


def test_a_cut_connection_is_announced_and_comes_back(visit):
    tab = visit("?page=data", charts=0)
    page = tab.page
    page.add_init_script(KEEP_SOCKET)
    page.goto(page.url.replace("page=data", "function=f4&step=12"))
    expect(tab.readout).to_contain_text(re.compile("^17 / 200"))
    tab.wait_for_charts(8)
    page.route("**/static/js/bokeh.min.js", lambda route: route.fulfill(status=503))  # the server seems down too
    page.evaluate("socket.close()")
    notice = page.get_by_text("The connection to the server is lost")
    expect(notice).to_be_in_viewport()
    page.unroute("**/static/js/bokeh.min.js")
    expect(notice).to_have_count(0)
    tab.press("Step")
    expect(tab.readout).to_contain_text(re.compile("^18 / 200"))
    tab.faults[:] = [fault for fault in tab.faults if "503" not in fault]


def test_work_stops_with_its_tab(chromium, server):
    formula = "+".join(f"sin({100 * k}x)" for k in range(1, 165))
    query = urlencode({"function": "formula", "formula": formula, "budget": 5000, "first_batch": 4000, "step": 400})
    tab = Visit(chromium, f"{server.url}/app?{query}", charts=0)
    expect(tab.page.get_by_text(re.compile("^Learning"))).to_be_visible()
    tab.page.close()
    process, deadline = psutil.Process(server.pid), time.monotonic() + 12  # Bokeh alone would take 15 s or more
    while process.cpu_percent(1) > 5:
        assert time.monotonic() < deadline
