"""Events and updates on a real server: their order, their isolation, and the hosts that a page contacts."""

import re
import sys
import time

import pytest
from playwright.sync_api import expect

from tests.browser.serving import COMMAND, PANEL_COMMAND, serving

RECORD_MESSAGES = """WebSocket = class extends WebSocket {
    constructor(...args) { super(...args); this.addEventListener("message", ({data}) => window.messages?.push(data)) }
}"""
# Unlike `panel serve`, this builds each page in a worker thread.
FUNCTION_APP = """
import sys, panel as pn, oppapp
from oppapp.widgets.inputs import Buttons
def build():
    view = oppapp.show("figure1", "f4")
    view.append(Buttons({"Fail": lambda: {}["missing"]}))
    return view
port = int(sys.argv[sys.argv.index("--port") + 1])
server = pn.serve(build, address="127.0.0.1", port=port, websocket_origin=f"127.0.0.1:{port}", start=False, show=False)
server.start()
print("app running", flush=True)
server.io_loop.start()
"""


def test_a_burst_of_clicks_is_applied_in_order_and_reaches_no_other_visitor(visit):
    tab, idle_tab = visit("?step=40"), visit("?page=data", charts=0)
    idle_tab.page.add_init_script(RECORD_MESSAGES)
    idle_tab.page.reload()
    expect(idle_tab.control("Formula")).to_be_visible()
    idle_tab.page.evaluate("window.messages = []")
    tab.page.get_by_role("button", name="Reset").evaluate("""reset => {
        const step = [...reset.parentNode.children].find((button) => button.textContent === "Step")
        for (const button of [...Array(10).fill(step), reset, ...Array(25).fill(step)]) button.click()
    }""")
    expect(tab.readout).to_contain_text(re.compile("^30 / 200"))
    expect(tab.page).to_have_url(re.compile("step=25$"))
    assert [text for text in idle_tab.page.evaluate("messages") if '"attr":"busy"' in text.replace(" ", "")] == []


def test_a_slow_click_moves_the_point_and_hovering_afterwards_does_not(visit):
    tab = visit("?function=f4")
    tab.page.mouse.click(*tab.pixel("type2", 805, 5e5), delay=400)  # Bokeh's threshold for a long press is 300 ms
    expect(tab.page).to_have_url(re.compile(r"x=8[01]\d"))
    tab.page.mouse.move(*tab.pixel("type2", 200, 5e5), steps=3)
    tab.press("Step")
    expect(tab.page).to_have_url(re.compile(r"step=5&x=8[01]\d"))


def test_a_page_built_in_a_worker_thread_plays_after_a_handler_has_failed(visit):
    with serving([sys.executable, "-c", FUNCTION_APP]) as server:
        tab = visit(server.url, charts=2)
        tab.press("Fail")
        tab.press("Play")
        expect(tab.readout).to_contain_text(re.compile(r"^[1-9]\d / 200"))
        tab.press("Pause")
        expect(tab.page.get_by_role("button", name="Play")).to_be_visible()
        assert "KeyError: 'missing'" in server.log.read_text()
        tab.page.close()


@pytest.mark.parametrize("command", [COMMAND, PANEL_COMMAND], ids=["opposites-lab", "panel"])
def test_login_and_a_session_that_expires_while_loading_contact_no_other_host(chromium, command):
    login = ["--basic-auth", "password", "--cookie-secret", "secret"]
    expiry = ["--unused-session-lifetime", "600", "--check-unused-sessions", "100"]
    with serving([*command, *login, *expiry]) as server, chromium.new_page() as page:
        external_urls = []
        page.route(
            re.compile(r"^https?://(?!127\.0\.0\.1:)"),
            lambda route: (external_urls.append(route.request.url), route.abort()),
        )
        page.route("**/bokeh.min.js*", lambda route: (time.sleep(1.5), route.continue_()))
        path = "/app" if command is PANEL_COMMAND else "/"
        page.goto(f"{server.url}{path}?function=f4&step=12")
        assert "http" not in page.locator("link[rel=icon]").get_attribute("href")  # headless, it is never fetched
        page.get_by_label("Username").fill("student")
        page.get_by_label("Password").fill("password")
        page.get_by_role("button", name="Log in").click()
        expect(page.locator(".readout")).to_contain_text(re.compile("^17 / 200"))
        page.get_by_role("tab", name="Your data").click()
        expect(page.get_by_text("Choose a file")).to_be_visible()
        assert external_urls == []


def test_upload_and_the_pages_without_lessons_in_firefox(firefox, visit, tmp_path):
    """test_lecture.py covers the other pages."""
    tab = visit("?page=data&evaluations=500&race=type2&table1_samples=100", browser=firefox, charts=0)
    (tmp_path / "squares.csv").write_text("x,y\n" + "".join(f"{x},{x * x}\n" for x in range(30)))
    tab.page.locator("input[type=file]").set_input_files(tmp_path / "squares.csv")
    tab.press("Use these columns")
    expect(tab.readout).to_contain_text("30 / 30 samples")
    for name, expected in {"Export": "import oppcore", "Optimise": "500 evaluations", "Paper": "Samples: 100"}.items():
        tab.press(name, "tab")
        expect(tab.page.get_by_text(expected).locator("visible=true").first).to_be_visible(timeout=60_000)
