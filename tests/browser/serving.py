"""Starting a server on loopback and visiting it in a browser, for the benchmarks and the browser tests."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

COMMAND = [str(Path(sys.executable).with_name("opposites-lab")), "serve"]
PANEL_COMMAND = [sys.executable, "-m", "panel", "serve", str(Path(__file__).parents[2] / "app")]
PAINTED = "n => window.Bokeh?.index && [...Bokeh.index.all_views()].filter(view => view._render_count > 0).length >= n"
_CHART = "[...Bokeh.index.all_views()].findLast(v => v.model.name == name && v.frame && v.el.checkVisibility())"
# Bokeh reports an idle document after the first paint, when the CSS grid may have resized a chart already.
_FIRST_LAYOUT_SECONDS = 3
_LAID_OUT = f"""name => {{
    const view = {_CHART}, box = view.canvas_view.el.getBoundingClientRect(), layout = view.layout.bbox
    return Math.abs(box.width - layout.width) <= 1 && Math.abs(box.height - layout.height) <= 1
}}"""


@dataclass
class Server:
    url: str
    pid: int
    log: Path


@contextmanager
def serving(command: list[str] = COMMAND, **options: Any) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    where = ["--address", "127.0.0.1", "--port", str(port), f"--allow-websocket-origin=127.0.0.1:{port}"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, open(f"{folder}/log", "w") as log:
        process = subprocess.Popen([*command, *where], stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 60
            while "app running" not in (text := Path(log.name).read_text()):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{text}")
                time.sleep(0.02)
            yield Server(f"http://127.0.0.1:{port}", process.pid, Path(log.name))
        finally:
            if process.poll() is None:
                for worker in psutil.Process(process.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        worker.kill()
                process.kill()
            process.wait()


class Visit:
    """One browser tab on the dashboard. ``faults`` collects console errors and requests to other hosts."""

    _has_first_layout = False

    def __init__(
        self, browser: Any, url: str, charts: int = 7, size: tuple[int, int] = (1440, 900), **options: Any
    ) -> None:
        self.page = page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        self.faults: list[str] = []
        page.on("console", lambda message: self.faults.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: self.faults.append(error.stack or str(error)))
        local = ("http://127.0.0.1:", "data:", "blob:", "file:")
        page.on("request", lambda request: None if request.url.startswith(local) else self.faults.append(request.url))
        page.goto(url, wait_until="commit")
        self.wait_for_charts(charts)
        self.painted_at = time.perf_counter()
        page.wait_for_function("Bokeh.documents[0]?.is_idle && !document.querySelector('#loader:not([style*=none])')")

    def wait_for_charts(self, count: int) -> None:
        self.page.wait_for_function(PAINTED, arg=count, polling=40)

    @property
    def readout(self) -> Any:
        return self.page.locator(".readout").first

    def seen(self) -> int:
        return int(re.split(" /", self.readout.inner_text())[0].replace(",", ""))

    def press(self, name: str, role: str = "button") -> None:
        self.page.get_by_role(role, name=name, exact=True).locator("visible=true").first.click()

    def control(self, label: str) -> Any:
        return self.page.get_by_label(label, exact=True).locator("visible=true").first

    def contents(self, *names: str) -> str:
        """All that some charts show, as text."""
        columns = "r.data_source.columns().map(c => String(r.data_source.get(c)))"
        parts = f"[v.model.x_range.end, v.model.y_range.end, v.model.renderers.map(r => {columns})]"
        return self.page.evaluate(f"names => JSON.stringify(names.map(name => {_CHART}).map(v => {parts}))", names)

    def column(self, name: str, kind: str, column: str) -> list[Any]:
        """What a chart's marks of one kind were given."""
        values = f"{_CHART}.model.renderers.find(each => each.name == kind).data_source.get(column)"
        script = f"([name, kind, column]) => Array.from({values}, each => (each.length >= 0 ? [...each] : each))"
        return self.page.evaluate(script, [name, kind, column])

    def points(self, name: str) -> list[tuple[float, float]]:
        return list(zip(self.column(name, "scatter", "x"), self.column(name, "scatter", "y"), strict=True))

    def frame(self, name: str) -> list[float]:
        """The width and height between a chart's axes."""
        return self.page.evaluate(f"name => ['width', 'height'].map(side => {_CHART}.frame.bbox[side])", name)

    def pixel(self, name: str, x: float, y: float) -> tuple[float, float]:
        """Return the page coordinates of a chart's data point."""
        if not self._has_first_layout and time.perf_counter() < self.painted_at + _FIRST_LAYOUT_SECONDS:
            self.page.wait_for_function(_LAID_OUT, arg=name)
            self._has_first_layout = True
        script = f"""([name, x, y]) => {{
            const view = {_CHART}, box = view.canvas_view.el.getBoundingClientRect()
            return [box.left + view.frame.x_scale.compute(x), box.top + view.frame.y_scale.compute(y)]
        }}"""
        return tuple(self.page.evaluate(script, [name, x, y]))
