import re
from xml.etree import ElementTree

from playwright.sync_api import expect


def saved_text(tab, card):
    tab.press(f"Save: {card}")
    with tab.page.expect_download() as download:
        tab.press("SVG")
    texts = ElementTree.parse(download.value.path()).iterfind(".//{*}text")
    return download.value.suggested_filename, " ".join(node.text or "" for node in texts)


def test_a_card_saves_what_it_shows(visit):
    tab = visit("?function=f2&method=fcm&clusters=3&step=20")
    name, text = saved_text(tab, "Learned rules")
    assert name == "learned-rules.svg" and f"{tab.seen()} of 200 samples" in text
    assert set(re.findall(r"R\d+", text)) >= set(tab.page.locator("td .chip").all_inner_texts()) != set()
    expect(tab.page.get_by_role("button", name="SVG")).to_have_count(0)
