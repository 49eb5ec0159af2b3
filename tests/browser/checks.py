"""What several browser tests share."""

import shutil
import time

import pytest

PHONE, TABLET, PROJECTOR = (390, 844), (768, 1024), (1280, 720)
_PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}

_STRIPS = ["terms", "count", "limits"]  # charts that are low on purpose
_MISFITS = """strips => {
    const all = (root) => (root ? [...root.querySelectorAll("*")].flatMap((el) => [el, ...all(el.shadowRoot)]) : [])
    const shown = all(document).filter((el) => el.checkVisibility()), found = []
    const report = (el, fault) => found.push(`${fault}: ${(el.ariaLabel || el.textContent).slice(0, 50)}`)
    for (const el of shown) {
        const {left, right, width} = el.getBoundingClientRect(), wider = el.scrollWidth > el.clientWidth + 1
        if (el.matches("button, select, input") && width && (left < 0 || right > innerWidth)) report(el, "out of reach")
        if (el.matches(".main-scroll, [role=tablist]") && wider) report(el, "scrolls sideways")
        if (el.matches(".text") && !el.querySelector("table") && (wider || el.scrollHeight > el.clientHeight + 2))
            report(el, "cut")
    }
    for (const {model, frame, el} of Bokeh.index.all_views()) {
        if (!frame || !el.checkVisibility()) continue
        const {width, height} = frame.bbox, least = strips.includes(model.name) ? 35 : 140
        if (width < 130 || height < least) found.push(`${model.name}: ${width} x ${height}`)
        if (!all(el.getRootNode()).some((each) => each.title == "Enlarge")) found.push(`${model.name} stays small`)
    }
    return found
}"""


def launch(driver, name):
    path = next(filter(None, map(shutil.which, _PROGRAMS[name])), None)
    if path is None:
        pytest.skip(f"{name} is not on PATH; install it to run the browser tests")
    channel = "moz-firefox" if name == "firefox" else None  # drives an unpatched Firefox, through WebDriver BiDi
    return getattr(driver, name).launch(executable_path=path, channel=channel)


def eventually(condition, explain=lambda: None):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.05)


def sidebar_of(tab):
    """Which of three typical controls the page shows."""
    labels = "Lesson", "Function", "Point ①"
    return [label for label in labels if tab.page.get_by_label(label, exact=True).locator("visible=true").count()]


def resize(tab, size):
    tab.page.set_viewport_size({"width": size[0], "height": size[1]})
    tab.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def assert_fits_every_screen(tab):
    """No control is out of reach, no text cut, and no chart too small to read. It ends at a projector's size."""

    def misfits():
        return tab.page.evaluate(_MISFITS, _STRIPS)

    for size in (PHONE, TABLET, PROJECTOR):
        resize(tab, size)
        eventually(lambda: not misfits(), lambda size=size: (size, misfits()))
