"""The dashboard in headless Chromium, which shares the machine's cores with the server."""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

import oppcore as oc
from benchmarks.tables import print_table
from tests.browser.serving import COMMAND, Server, Visit, serving

AFTER_A_VISIT = 1  # seconds, so that the work left from one visit does not slow the next
ONE_PLOT = """
import panel as pn, panel_material_ui as mui
from bokeh.plotting import figure
plot = figure(); plot.line([0, 1], [0, 1])
mui.Page(main=[pn.pane.Bokeh(plot)]).servable()
"""
# Records when each repaint of a chart ends, and when the visitor last acted.
WATCH = """name => {
    const view = [...Bokeh.index.all_views()].find((each) => each.model.name == name && each.frame)
    const source = view.model.renderers.find((each) => each.name == "scatter").data_source
    let fresh = false
    window.paints = []
    source.properties.data.change.connect(() => (fresh = true))
    view.repainted.connect(() => { if (fresh) paints.push(performance.now()); fresh = false })
    for (const type of ["input", "pointermove"]) addEventListener(type, () => (window.acted = performance.now()), true)
}"""


def opening(browser: Any) -> Iterator[list]:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "app.py").write_text(ONE_PLOT)
        commands = [sys.executable, "-m", "panel", "serve", f"{folder}/app.py"], COMMAND
        times = np.zeros((5, 2, 2))
        for trial, which in np.ndindex(5, 2):
            start = time.perf_counter()
            with serving(commands[which]) as server:
                for visitor in range(2):
                    tab = Visit(browser, server.url, charts=1)
                    times[trial, visitor, which] = tab.painted_at - start
                    tab.page.close()
                    time.sleep(AFTER_A_VISIT)
                    start = time.perf_counter()
    for name, (baseline, ours) in zip(("Launch", "Second visitor"), np.median(times, axis=0), strict=True):
        yield [name, ours, baseline, ours / baseline]


def _play(browser: Any, server: Server, query: str) -> tuple[float, float]:
    """Frames painted a second, and the server's CPU milliseconds per frame."""
    charts = 7 if "page=rules" in query else 8  # with the one under Clusters, whose fits are no part of a frame
    tab, process = Visit(browser, f"{server.url}/?{query}", charts), psutil.Process(server.pid)
    tab.page.evaluate(WATCH, "count" if "page=rules" in query else "errors")
    tab.press("Play")
    tab.page.wait_for_timeout(500)
    before, cpu = tab.page.evaluate("paints.length"), sum(process.cpu_times()[:2])
    tab.page.wait_for_timeout(3000)
    cpu, paints = sum(process.cpu_times()[:2]) - cpu, tab.page.evaluate("paints")[before:]
    tab.page.close()
    return 1000 * (len(paints) - 1) / (paints[-1] - paints[0]), 1000 * cpu / len(paints)


def playing(browser: Any, server: Server) -> Iterator[list]:
    late = "&budget=5000&first_batch=1000&step=300"
    for method in oc.METHODS:
        moments = "&step=35", "&step=35&page=rules", late  # Play is slower on purpose before 40 samples
        queries = (f"method={method}{function}{when}" for when in moments for function in ("", "&function=bukin6"))
        yield [method, *("{:.0f} ({:.0f})".format(*_play(browser, server, query)) for query in queries)]


def responding(browser: Any, server: Server) -> Iterator[list]:
    tab = Visit(browser, f"{server.url}/?step=195")

    def delays(chart: str, actions: list[Callable[[], Any]]) -> list[float]:
        tab.page.evaluate(WATCH, chart)
        found = []
        for action in actions:
            action()
            tab.page.wait_for_timeout(700)
            found.append(tab.page.evaluate("paints.at(-1) - acted"))
        return [statistics.median(found), max(found)]

    yield [
        "Scrubbing back",
        *delays("errors", [lambda n=n: tab.control("Timeline").fill(str(n)) for n in range(160, 0, -20)]),
    ]  # type: ignore[misc]
    mouse = tab.page.mouse
    mouse.move(*tab.pixel("type2", 1, 0))
    mouse.down()
    yield [
        "Dragging, after the last move",
        *delays("type2", [lambda x=x: mouse.move(*tab.pixel("type2", x, 0), steps=20) for x in (8, 2, 7, 3, 6)]),
    ]  # type: ignore[misc]
    mouse.up()
    changes = [
        ("Function", "f2"),
        ("Scheme", "T3"),
        ("Method", "Evolving rules (ets)"),
        ("Function", "booth"),
        ("Method", "Solved rules (inverse)"),
        ("Function", "peak"),
        ("Scheme", "T1"),
    ]
    yield [
        "A changed setting",
        *delays("errors", [lambda a=a, b=b: tab.control(a).select_option(label=b) for a, b in changes]),
    ]  # type: ignore[misc]
    tab.page.close()


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print_table(
            "Seconds to the first plot, median of 5", ["", "Ours", "`Page` with one plot", "Ratio"], opening(browser)
        )
        with serving() as server:
            print_table(
                "Milliseconds from action to repaint", ["Action", "Median", "Worst"], responding(browser, server)
            )
            header = [
                "Method",
                "One input",
                "Two inputs",
                "One, Rules page",
                "Two, Rules page",
                "One, late in 5,000",
                "Two, late in 5,000",
            ]
            print_table("Frames a second (server CPU ms per frame)", header, playing(browser, server))
