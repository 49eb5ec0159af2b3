import re

from playwright.sync_api import expect

from tests.browser.checks import eventually

CHARTS = ("type1", "type2", "links", "opposites", "models", "terms", "errors")


def test_each_control_changes_the_views(visit):
    tab = visit("?step=20")
    tab.press("More settings ▾")
    choices = [
        ("Function", "f2"),
        ("Scheme", "T3"),
        ("Compare with", "nothing"),
        ("Method", "Evolving rules (ets)"),
        ("Sampling", "sobol"),
    ]
    actions = [
        lambda label=label, choice=choice: tab.control(label).select_option(label=choice) for label, choice in choices
    ]
    actions += [
        lambda label=label: tab.control(label).press("ArrowRight") for label in ("Noise", "First batch", "Point ①")
    ]
    actions += [
        lambda: (tab.control("Seed").fill("5"), tab.control("Seed").press("Enter")),
        lambda: tab.control("Sample both ends first").click(),
        lambda: tab.press("running"),
        lambda: tab.press("along x"),
        lambda: tab.control("Clusters").fill("2"),
        lambda: tab.press("Step"),
        lambda: tab.press("Step back"),
        lambda: tab.press("Reset"),
    ]
    for action in actions:
        before, url = tab.contents(*CHARTS), tab.page.url
        action()
        eventually(lambda: tab.contents(*CHARTS) != before and tab.page.url != url)  # noqa: B023

    # The address alone gives the same screen.
    assert visit(tab.page.url).contents(*CHARTS) == tab.contents(*CHARTS)


def test_play_rewind_change_in_mid_play_and_hover(visit):
    tab = visit()
    assert tab.seen() == 9
    assert tab.page.locator(".main-scroll").evaluate("box => box.scrollHeight <= box.clientHeight")
    opening = tab.contents(*CHARTS)
    tab.page.get_by_role("button", name="Play").press("Enter")
    eventually(lambda: tab.seen() > 20)
    tab.control("Timeline").fill("4")
    expect(tab.readout).to_contain_text(re.compile("^9 / 200 samples"))
    eventually(lambda: tab.contents(*CHARTS) == opening)
    tab.press("Play")
    for name in ("booth", "f8", "step", "bukin6"):
        tab.control("Function").select_option(label=name)
    tab.control("Speed").select_option(label="fast")
    expect(tab.page).to_have_url(re.compile(r"\?function=bukin6&step=195&speed=fast$"), timeout=60_000)
    expect(tab.readout).to_contain_text(re.compile("^200 / 200 samples"))

    # Hover tells of the nearest mark, and keeps quiet after a click.
    mouse, tip = tab.page.mouse, tab.page.locator(".bk-tooltip-row-value")
    points = tab.points("links")[:200]
    for x, y in points[-8:]:  # the last drawn, so that earlier neighbours would come first
        mouse.move(*tab.pixel("links", x, y))
        expect(tip).to_contain_text(re.compile(rf"^samples: x1\s=\s{x:.6g},"))
    place = tab.pixel("type2", *tab.points("type2")[-2])
    mouse.move(*place)
    expect(tip).to_contain_text("Solved rules")
    mouse.click(*place)
    expect(tip).to_be_hidden()


def test_hovering_and_selecting(visit):
    tab = visit("?function=f4&method=fcm&step=45")
    mouse = tab.page.mouse
    mouse.move(*tab.pixel("links", 1000, 1e6))
    expect(tab.page.locator(".bk-tooltip-row-value")).to_contain_text(re.compile(r"partner's x\s=.*off by\s="))
    before = tab.contents("links")
    mouse.click(*tab.pixel("models", 500, 860))
    expect(tab.page.locator("tr.selected")).to_have_count(1)
    assert tab.contents("links") != before
    tab.press("Rules", "tab")
    tab.wait_for_charts(13)
    expect(tab.page.locator("tr.total")).to_contain_text("100%")
    tab.page.locator("tr[data-pick]:has(svg)").first.press("Enter")
    expect(tab.page.locator("tr.selected:has(svg)")).to_have_count(1)
