"""Records the README's screenshots and animation from the real dashboard: `make pictures`."""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser.serving import Visit, serving

ASSETS = Path(__file__).parents[1] / "assets"
POINTS = (3.2, 3.6, 4.4, 5.2, 5.8, 6.4, 7.0, 7.6, 5.6, 3.2)


def record(tab: Visit) -> list[Image.Image]:
    """Move the point along the curve, then let the samples arrive and the rules split."""
    frames = []

    def keep() -> None:
        tab.page.wait_for_timeout(350)
        frames.append(
            Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB").resize((1080, 675), Image.Resampling.LANCZOS)
        )

    for x in POINTS:
        tab.page.mouse.click(*tab.pixel("type2", x, -5.2))
        tab.page.mouse.move(0, 0)
        keep()
    for step in (*range(5, 28), *range(30, 196, 33)):
        tab.control("Timeline").fill(str(step))
        keep()
    return frames


if __name__ == "__main__":
    with sync_playwright() as playwright, serving() as server:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, query, charts in (("dashboard", "step=135", 8), ("rules", "page=rules&step=23&rule=2", 7)):
            page = Visit(browser, f"{server.url}/?{query}", charts).page
            page.wait_for_timeout(1000)
            page.screenshot(path=ASSETS / f"{name}.png")
        frames = record(Visit(browser, server.url, 8))
    palette = frames[-1].quantize(200, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(
        ASSETS / "dashboard.gif",
        save_all=True,
        append_images=rest,
        duration=[350] * len(POINTS) + [260] * (len(rest) - len(POINTS)) + [1800],
        loop=0,
    )
