"""A class on one server, on loopback. Part `endurance` has the longer trials."""

import asyncio
import random
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.dashboard import AFTER_A_VISIT, ONE_PLOT, WATCH
from benchmarks.tables import print_table
from benchmarks.visitors import Visitor
from tests.browser.serving import PANEL_COMMAND, Server, Visit, serving

SIZE = 30
HEADER = ["Class", "Frames/s, mean", "Least", "Most", "Clicks", "Median ms", "95%", "Worst", "CPU, %", "CPU ms a frame"]
_SECONDS = 12
_BETWEEN_CLICKS = (2, 12)  # seconds; then a visitor presses Pause, Step and Play
_NEAR_THE_END = 185  # samples; a Pause might then meet a run that has ended, and start it again
_OPENING_AT_ONCE = 10
_ROUNDS = 3  # the machine's speed drifts
_FUNCTIONS = ("figure1", "f1", "f4", "peak", "booth", "bukin6")


def _own_settings(number: int) -> str:
    """From 50 samples on, where Play has its full speed."""
    return f"?function={_FUNCTIONS[number % len(_FUNCTIONS)]}&seed={number}&first_batch=30&step=20"


async def _play(visitor: Visitor, delays: list[float], rng: random.Random) -> None:
    delays.append(await visitor.click("Play"))
    while True:
        until = time.monotonic() + rng.uniform(*_BETWEEN_CLICKS)
        while time.monotonic() < until and visitor.playing:
            await asyncio.sleep(0.05)
        if not visitor.playing:  # the run has ended
            delays.append(await visitor.click("Play"))
        elif visitor.seen < _NEAR_THE_END:
            for label in ("Pause", "Step", "Play"):
                delays.append(await visitor.click(label))


async def lesson(server: Server, queries: list[str], meanwhile: Callable[[], Any] | None = None) -> list:
    """All press Play at once, and now and then Pause, Step and Play again. The time of those pauses counts."""
    visitors: list[Visitor] = []
    for start in range(0, len(queries), _OPENING_AT_ONCE):
        batch = queries[start : start + _OPENING_AT_ONCE]
        visitors += await asyncio.gather(*(Visitor().open(f"{server.url}/app", query) for query in batch))
    process, delays = psutil.Process(server.pid), []
    while process.cpu_percent(0.5) > 20:  # the chart under Clusters is still being worked out
        await asyncio.sleep(0.1)
    for visitor in visitors:
        visitor.frames = 0
    start = time.perf_counter()
    tasks = [asyncio.create_task(_play(each, delays, random.Random(n))) for n, each in enumerate(visitors)]
    await (asyncio.to_thread(meanwhile) if meanwhile else asyncio.sleep(_SECONDS))
    frames, seconds, cpu = (
        np.array([each.frames for each in visitors]),
        time.perf_counter() - start,
        process.cpu_percent(),
    )
    delays += [
        1000 * (start + seconds - each.clicked_at) for each in visitors if each.clicked_at
    ]  # a click that is still unanswered counts too
    for task, visitor in zip(tasks, visitors, strict=True):
        task.cancel()
        visitor.close()
    rates = frames.mean() / seconds, frames.min() / seconds, frames.max() / seconds
    return [*rates, len(delays), *np.percentile(delays, [50, 95, 100]), cpu, 10 * cpu * seconds / frames.sum()]


def _first_plots(browser: Any, urls: list[str]) -> list:
    times = np.zeros((8, 2))
    for visit, which in np.ndindex(times.shape):
        start = time.perf_counter()
        tab = Visit(browser, urls[which], charts=1)
        times[visit, which] = tab.painted_at - start
        tab.page.close()
        time.sleep(AFTER_A_VISIT)
    ours, bare = map(statistics.median, times[1:].T)
    return [ours, bare, ours / bare]


def _one_link(browser: Any, server: Server) -> tuple[list, float]:
    """Beside the clients plays one real browser. Returns their figures, and the frames a second that it paints."""
    tab, started = Visit(browser, f"{server.url}/app"), threading.Event()
    tab.page.evaluate(WATCH, "errors")
    with ThreadPoolExecutor(1) as thread:  # Playwright holds this thread's event loop
        figures = thread.submit(asyncio.run, lesson(server, [""] * SIZE, lambda: (started.set(), time.sleep(_SECONDS))))
        while not (started.wait(0.1) or figures.done()):
            pass
        tab.press("Play")
        tab.page.wait_for_timeout(1000 * _SECONDS)
        painted = tab.page.evaluate("paints.length") / _SECONDS
        tab.page.close()
        return figures.result(), painted


def _measure_different_settings() -> list:
    with serving(PANEL_COMMAND) as server:
        return asyncio.run(lesson(server, list(map(_own_settings, range(SIZE)))))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "bare.py").write_text(ONE_PLOT)
        with serving(PANEL_COMMAND) as server, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            with serving([sys.executable, "-m", "panel", "serve", str(folder / "bare.py")]) as bare:
                seconds = _first_plots(browser, [f"{server.url}/app", bare.url])
            print_table("Seconds to a later visitor's first plot, median of 7", ["Ours", "`Page`", "Ratio"], [seconds])
            figures, painted = _one_link(browser, server)
    rounds = [_measure_different_settings() for _ in range(_ROUNDS)]
    rows = [["One link", *figures], [f"30 settings, median of {_ROUNDS}", *np.median(rounds, axis=0).tolist()]]
    print_table(f"{SIZE} visitors who all play", HEADER, rows)
    print(f"\nChromium, as one more visitor on that link, painted {painted:.1f} frames a second.")
