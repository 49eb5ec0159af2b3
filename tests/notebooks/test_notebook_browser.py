"""Plots, a view and the dashboard in a real JupyterLab, with no network."""

import json
import re
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

CELLS = [
    "import oppapp as lab, oppcore as oc\nlab.plot('type2', oc.Run(oc.get_problem('f4')))",
    "lab.show('figure1', 'f4', x=600, budget=2000)",
    "lab.show_dashboard('f4', x=600, budget=2000)",
]
PATIENCE_MS = 60_000
KERNEL_IS_IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
HINT = "Run this cell again"


@pytest.fixture
def notebook_url(tmp_path, jupyter_environment):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in CELLS])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "views.ipynb")
    # The question about news would cover part of the page.
    settings = Path(jupyter_environment["JUPYTER_CONFIG_DIR"], "lab/user-settings/@jupyterlab/apputils-extension")
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token, log = secrets.token_hex(), tmp_path / "server.log"
    options = [
        *("--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1", f"--port={port}"),
        *("--ServerApp.port_retries=0", f"--IdentityProvider.token={token}", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with log.open("w") as output:
        command = [sys.executable, "-m", "jupyterlab", *options]
        server = subprocess.Popen(command, cwd=tmp_path, env=jupyter_environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while "is running at" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/lab/tree/views.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait(30)


def first_chart(cell):
    return cell.locator(".pages, .notebook").locator(".bk-Canvas").first  # not the small one in the sidebar


def drag_and_play(page, cell):
    caption, readout = cell.get_by_text("③ Opposite"), cell.locator(".readout")
    expect(caption).to_contain_text("② y = 360000.", timeout=PATIENCE_MS)
    chart = first_chart(cell)
    chart.hover()
    box = chart.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 10, box["y"] + box["height"] / 2, steps=2)
    page.mouse.up()
    expect(caption).to_contain_text("② y = 1000000.", timeout=PATIENCE_MS)

    expect(readout).to_contain_text(re.compile("^25 / 2,000 samples"))
    cell.get_by_role("button", name="Play").click()
    # Well past the few frames that are sent before the browser has to report back.
    expect(readout).to_contain_text(re.compile(r"([2-9]\d\d|\d,\d\d\d) / 2,000"), timeout=PATIENCE_MS)
    cell.get_by_role("button", name="Pause").click()
    expect(cell.get_by_role("button", name="Play")).to_be_visible(timeout=PATIENCE_MS)


def test_drawing_dragging_play_and_reloading(chromium, notebook_url, tmp_path):
    page, complaints = chromium.new_page(viewport={"width": 1200, "height": 2200}), []
    try:
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.route(
            re.compile(r"^https?://(?!127\.0\.0\.1:)"),
            lambda route: (complaints.append(route.request.url), route.abort()),
        )
        page.goto(notebook_url)
        page.wait_for_function(KERNEL_IS_IDLE)
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        plot, view, dashboard = (page.locator(".jp-CodeCell").nth(index) for index in range(len(CELLS)))

        expect(plot.locator("canvas").first).to_be_visible(timeout=PATIENCE_MS)
        expect(dashboard.locator("canvas").first).to_be_visible(timeout=PATIENCE_MS)
        expect(dashboard.get_by_text("Fresh fits to 1,000 samples")).to_be_visible(timeout=PATIENCE_MS)
        drag_and_play(page, view)
        drag_and_play(page, dashboard)
        settings, cell = (
            dashboard.get_by_role("button", name="Settings", exact=True).bounding_box(),
            dashboard.bounding_box(),
        )
        assert settings["x"] + settings["width"] < cell["x"] + cell["width"] - 30
        assert first_chart(dashboard).bounding_box()["height"] < 380  # not sized by the tall window

        dashboard.get_by_role("tab", name="Rules").click()
        dashboard.locator("tr[data-step='0']").first.click()
        expect(dashboard.locator(".readout")).to_contain_text(re.compile("^5 / 2,000"), timeout=PATIENCE_MS)

        dashboard.get_by_role("tab", name="Your data").click()
        expect(dashboard.get_by_text("Choose a file")).to_be_visible(timeout=PATIENCE_MS)

        expect(page.get_by_text(HINT)).to_have_count(0)
        with page.expect_response(lambda response: response.request.method == "PUT" and "/contents/" in response.url):
            page.evaluate("void jupyterapp.shell.currentWidget.context.save()")
        assert (tmp_path / "views.ipynb").stat().st_size < 500_000  # Bokeh's scripts alone are several MB
        page.on("dialog", lambda question: question.accept())  # whether to leave the page
        page.reload()
        page.wait_for_function(KERNEL_IS_IDLE)
        for cell in (plot, view, dashboard):
            expect(cell.get_by_text(HINT)).to_be_visible(timeout=PATIENCE_MS)
            assert cell.locator("img").evaluate("picture => picture.naturalWidth") > 500
        view.locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        expect(view.locator("canvas").first).to_be_visible(timeout=PATIENCE_MS)
        drag_and_play(page, view)
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts() == []
        assert complaints == []
    finally:
        page.close()
