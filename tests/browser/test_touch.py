import re

from playwright.sync_api import expect

from tests.browser.checks import PHONE, eventually, sidebar_of


def test_on_a_phone_a_swipe_scrolls_and_a_tap_acts(visit):
    tab = visit("?function=f4&step=20", size=PHONE, charts=2, has_touch=True, is_mobile=True)
    page, device = tab.page, tab.page.context.new_cdp_session(tab.page)

    def swipe(x, y, across, down):
        for step in range(11):
            points = [{"x": x + across * step / 10, "y": y + down * step / 10}]
            kind = "touchMove" if step else "touchStart"
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(150)  # a finger that has stopped does not fling the page
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def tap(name):
        page.get_by_role("button", name=name, exact=True).tap()

    assert not sidebar_of(tab)
    swipe(*tab.pixel("type1", 300, 5e5), 150, 0)
    swipe(*tab.pixel("type1", 300, 5e5), 0, -120)
    eventually(lambda: page.locator(".main-scroll").evaluate("box => box.scrollTop") > 60)
    tap("Step")
    expect(page).to_have_url(re.compile("step=21$"))  # with no x, so neither swipe moved the point
    page.touchscreen.tap(*tab.pixel("type1", 750, 5e5))
    expect(page).to_have_url(re.compile(r"x=7[45]\d"))

    tap("Enlarge: Two kinds of opposite")
    page.wait_for_timeout(300)
    swipe(*tab.pixel("type1", 750, 5e5), tab.pixel("type1", 200, 0)[0] - tab.pixel("type1", 750, 0)[0], 0)
    expect(page).to_have_url(re.compile(r"x=(19|20)\d"))
    tap("Back to the page")

    tap("Enlarge: Mined pairs")
    page.wait_for_timeout(300)
    page.touchscreen.tap(*tab.pixel("links", *tab.points("links")[0]))
    expect(page.locator(".bk-tooltip-row-value")).to_contain_text("partner's x")
    tap("Back to the page")

    tap("Settings")
    tab.control("Function").select_option(label="f2")
    expect(page).to_have_url(re.compile("function=f2"))
    assert page.locator(".side").bounding_box()["y"] > PHONE[1] / 2
    page.get_by_role("button", name="Toggle theme").tap()
    expect(page).to_have_url(re.compile("theme=dark"))
