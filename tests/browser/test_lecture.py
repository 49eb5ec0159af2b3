"""A lecture on a projector. Each lesson is chosen from the menu, its question is tried, and the screen must answer."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from oppapp.state.lessons import LESSONS
from tests.browser.checks import PROJECTOR, assert_fits_every_screen, eventually


def answer(tab):
    return tab.page.locator(".written:visible").first


def error_of(tab, label):
    return float(re.search(rf"{label} ([\d.e-]+)", tab.readout.inner_text())[1])


def opens_with(tab, samples):
    expect(tab.readout).to_contain_text(re.compile(f"^{samples} samples"))


def drag(tab, start, end):
    tab.page.mouse.move(*tab.pixel("type2", *start))
    tab.page.mouse.down()
    tab.page.wait_for_timeout(400)  # a hand may rest before it moves, which Bokeh would take for a long press
    tab.page.mouse.move(*tab.pixel("type2", *end), steps=4)
    tab.page.mouse.up()


def do_line(tab):
    expect(tab.readout).to_contain_text(re.compile(r"type-I 0(?![\d.])"))
    drag(tab, (300, 1000), (800, 1000))
    expect(answer(tab)).to_contain_text(re.compile(r"① x = (79|80)\d.*type-I: .* = ([\d.]+), where.*rules: x = \2,"))


def do_curve(tab):
    expect(answer(tab)).to_contain_text(re.compile(r"x = 500 .*type-I: .* = 501,.*rules: x = 866"))
    assert round(error_of(tab, "type-I")) == 285


def do_three(tab):
    def found():
        return len(re.findall(r"\d+\.\d+", answer(tab).inner_text().split("Solved rules")[1].split("where")[0]))

    opens_with(tab, "50 / 200")
    assert found() == 3
    drag(tab, (3, 0), (4.5, 0))
    eventually(lambda: found() < 3)


def do_average(tab):
    opens_with(tab, r"9\d\d / 1,000")
    assert error_of(tab, "Algorithm 1") > 0.5 > 50 * error_of(tab, "Solved rules")
    between = float(re.search(r"Algorithm 1: .*?x2 = −?([\d.]+)", answer(tab).inner_text())[1])
    on_a_wall = float(re.search(r"Solved rules: .*?x2 = −?([\d.]+)", answer(tab).inner_text())[1])
    assert between < on_a_wall / 2


def do_noise(tab):
    opens_with(tab, "60 / 80")
    many = error_of(tab, "Algorithm 1")
    tab.control("Clusters").fill("3")
    expect(tab.readout).to_contain_text("60 / 80 samples · 3 rules")
    assert error_of(tab, "Algorithm 1") < 0.75 * many


def do_peak(tab):
    opens_with(tab, "100 / 100")
    expect(tab.page.get_by_role("button", name="running")).to_have_attribute("aria-pressed", "true")
    heights = [np.array(ys, dtype=float) for ys in tab.column("errors", "line", "ys") if len(ys) > 50]
    assert any(0 < np.nanargmax(each) < 20 and each[np.isfinite(each)][-1] < np.nanmax(each) for each in heights)


def do_read(tab):
    opens_with(tab, "100 / 100")
    expect(tab.page.locator("tr[data-pick]:visible")).to_have_count(12)
    trends = re.findall("rises|falls", " ".join(tab.page.locator("tr[data-pick]:visible").all_inner_texts()))
    assert re.fullmatch("(rises)+(falls)+(rises)+", "".join(trends))


def do_story(tab):
    opens_with(tab, "5 / 200")
    for _ in range(12):
        tab.press("Next event")
    expect(tab.readout).to_contain_text("12 rules")
    expect(tab.page.locator("tr:visible", has_text="splits from").first).to_contain_text("miss")
    tab.page.locator("tr[data-pick]:visible").nth(3).click()
    expect(tab.page.get_by_text(re.compile(r"^The life of R\d+ so far"))).to_be_visible()


def do_change(tab):
    opens_with(tab, "75 / 200")
    tab.control("Speed").select_option(label="fast")
    tab.press("Play")
    expect(tab.readout).to_contain_text("200 / 200", timeout=60_000)
    expect(tab.page.locator(".legend:visible", has_text="forgotten").first).to_be_visible()
    _, forgetting, unforgetting = (float(text) for text in tab.readout.locator("span:has(i) b").all_inner_texts())
    assert unforgetting > 10 * forgetting


def do_range(tab):
    expect(answer(tab)).to_contain_text("104.03")
    guessing = error_of(tab, "Solved rules")
    tab.press("More settings ▾")
    tab.control("Give f's own range").click()
    eventually(lambda: error_of(tab, "Solved rules") < guessing / 10)
    expect(answer(tab)).to_contain_text("0 + 200 − 70.01 = 129.99")


def do_ask(tab):
    def after(name):
        return float(tab.page.locator(".answer tr", has_text=name).first.locator("td").nth(2).inner_text())

    expect(tab.control("Target y")).to_have_value("100")
    assert [after("x1"), after("x2")] == pytest.approx([6, 8], abs=0.2)
    tab.control("Lock x1").click()
    eventually(lambda: [after("x1"), after("x2")] == pytest.approx([3, 9.54], abs=0.01))


def enlarge_and_step_by_keyboard(tab):
    page, keyboard, small = tab.page, tab.page.keyboard, tab.frame("type2")

    assert small[1] >= 180

    def tab_to(name, most):
        target = page.get_by_role("button", name=name, exact=True).locator("visible=true").last
        for _ in range(most):
            keyboard.press("Tab")
            if target.evaluate("button => button.matches(':focus')"):
                return keyboard.press("Enter")
        raise AssertionError(f"Tab does not reach {name}")

    tab_to("Enlarge: Two kinds of opposite", 50)
    expect(page.get_by_role("button", name="Type-II", exact=True)).to_be_visible()
    tab_to("Type-II", 8)
    eventually(lambda: tab.frame("type2")[0] > 1100 and tab.frame("type2")[1] > 400)
    before = tab.contents("type2")
    tab_to("Step", 12)  # the focus goes round, and never behind the card
    eventually(lambda: tab.seen() == 10 and tab.contents("type2") != before)
    page.mouse.click(*tab.pixel("type2", 7.5, 0))
    expect(page).to_have_url(re.compile(r"x=7\.[45]"))
    keyboard.press("Escape")
    eventually(lambda: tab.frame("type2")[0] == small[0])
    expect(page.get_by_role("button", name="Enlarge: Two kinds of opposite")).to_be_focused()


def test_a_lecture(visit):
    lecture(visit(size=PROJECTOR))


def test_a_lecture_in_firefox(firefox, visit):
    lecture(visit(size=PROJECTOR, browser=firefox))


def lecture(tab):
    enlarge_and_step_by_keyboard(tab)
    unchecked = {"lab", "ask", "rules"}
    for number, (name, lesson) in enumerate(LESSONS.items(), 1):
        tab.control("Lesson").select_option(index=number)
        expect(tab.page.locator(".lesson")).to_contain_text(lesson.question)
        settings = lesson.request.settings
        subject = settings.formula if settings.function == "formula" else settings.function
        expect(tab.page.locator("h2 small:visible").first).to_contain_text(f"{subject} ·")
        globals()[f"do_{name}"](tab)
        tab.page.get_by_text("What to notice").press("Enter")
        expect(tab.page.get_by_text(lesson.notice)).to_be_visible()
        if lesson.page in unchecked:
            unchecked.remove(lesson.page)
            assert_fits_every_screen(tab)
    assert not unchecked
