import re

from playwright.sync_api import expect


def test_a_typed_point_is_answered_on_both_pages_and_the_question_goes_into_the_address(visit):
    tab = visit("?degree=auto&function=formula&formula=x1^2%2Bx2^2&first_batch=150&step=0&compare=none")
    page = tab.page

    def type_in(label, text):
        tab.control(label).fill(text)
        tab.control(label).press("Enter")

    type_in("Type the point", "3, 40")
    expect(page.locator(".problem")).to_contain_text("type a value from 0 to 10")
    type_in("Type the point", "3, 4")
    expect(page.locator(".written")).to_contain_text("0 + 200 − 25 = 175")

    tab.press("Ask", "tab")
    type_in("Target y", "34")
    tab.control("Lock x1").check()
    answer = page.locator(".answer tbody")
    expect(answer).to_contain_text(re.compile(r"x133locked.*x245\+1"))
    expect(page).to_have_url(re.compile("target=34.0&locked=1"))
