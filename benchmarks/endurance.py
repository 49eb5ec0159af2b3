"""The longer trials of a class: beside the largest upload, and over a hundred visits."""

import asyncio
import shutil
from functools import partial

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

import oppcore as oc
from benchmarks.classroom import HEADER, SIZE, lesson
from benchmarks.tables import print_table
from benchmarks.visitors import Visitor
from tests.browser.serving import COMMAND, PANEL_COMMAND, Server, Visit, serving

_SECONDS = 20


def _largest_file(server: Server) -> None:
    """Upload a million rows in nearly 50 MB, and learn from them."""
    X, y = oc.Problem.from_formula("sin(x1*x2) + x3*x4 + x5 + x6", [(0, 3)] * 6).sample(10**6, noise=0.001)
    rows = np.column_stack([X, y])
    content = b"a,b,c,d,e,f,y\n" + b"".join(
        (("%.4f," * 6 + "%.3f\n") * 1000 % tuple(block)).encode() for block in rows.reshape(1000, -1).tolist()
    )
    with sync_playwright() as playwright:
        tab = Visit(
            playwright.chromium.launch(executable_path=shutil.which("chromium")), f"{server.url}/app?page=data", 0
        )
        tab.page.set_default_timeout(90_000)
        tab.page.locator("input[type=file]").set_input_files(
            {"name": "big.csv", "mimeType": "text/csv", "buffer": content}
        )
        tab.press("Use these columns")
        tab.page.get_by_text("1,000,000 / 1,000,000 samples").wait_for()
        tab.press("Play")
        tab.page.wait_for_timeout(1000 * _SECONDS)


async def _visits(server: Server) -> list[list]:
    process, rows = psutil.Process(server.pid), []
    for done in range(25, 101, 25):
        for _ in range(5):
            visitors = await asyncio.gather(*(Visitor().open(server.url) for _ in range(5)))
            for visitor in visitors[:2]:
                visitor.press("Play")
            await asyncio.sleep(0.5)
            for visitor in visitors:
                visitor.close()
        await asyncio.sleep(22 if done == 100 else 10)  # sessions expire, and then Panel collects their memory
        rows.append([done, process.memory_info().rss / 2**20, process.cpu_percent(2) if done == 100 else ""])
    return rows


def main() -> None:
    with serving(PANEL_COMMAND) as server:
        figures = asyncio.run(lesson(server, [""] * SIZE, partial(_largest_file, server)))
    print_table("While another visitor uploads and learns a million rows", HEADER, [["One link", *figures]])
    with serving([*COMMAND, "--check-unused-sessions", "1000", "--unused-session-lifetime", "8000"]) as server:
        print_table(
            "Visits opened and closed, two in five in mid-play",
            ["Visits", "Memory, MB", "CPU, %"],
            asyncio.run(_visits(server)),
        )
