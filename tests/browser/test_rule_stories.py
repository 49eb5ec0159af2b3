import re

from playwright.sync_api import expect

import oppcore as oc


def expect_samples(tab, count):
    expect(tab.readout).to_contain_text(re.compile(f"^{count} / 200 samples"))


def test_events_can_be_walked_clicked_and_read(visit):
    run = oc.Run("figure1", n_clusters=12, degree=1, first_batch=5).advance_to(45)
    events = [event for step in run.history.steps() for event in step.events]
    eventful = sorted({event.samples for event in events})
    tab = visit("?page=rules&step=0", charts=6)
    page = tab.page
    for button, count in [
        ("Next event", eventful[1]),
        ("Next event", eventful[2]),
        ("Next event", eventful[3]),
        ("Previous event", eventful[2]),
        ("Step back", eventful[2] - 1),
    ]:
        tab.press(button)
        expect_samples(tab, count)

    tab.control("Timeline").fill("40")
    expect_samples(tab, 45)
    split = next(event for event in events if event.kind == "split" and event.step > 5)
    rows = page.locator(f'tr[data-pick="{split.rule}"][data-step="{split.step}"]')
    expect(rows.first).to_contain_text(split.reason)
    rows.first.click()
    expect_samples(tab, split.samples)
    expect(page).to_have_url(re.compile(f"step={split.step}&rule={split.rule}&"))
    expect(page.get_by_text(f"The life of R{split.rule} so far.", exact=True)).to_be_visible()
    expect(rows.last).to_contain_text(re.compile("BEFORE .*AFTER"))
    expect(page.locator("tr.faint").first).to_be_attached()

    # The mark of the first split in the lineage leads to it.
    first = next(event for event in events if event.kind == "split")
    rules = run.frames[first.step].models["inverse"].rules_
    page.mouse.click(*tab.pixel("lineage", first.samples, rules.centers[rules.ids == first.rule].item()))
    expect_samples(tab, first.samples)


def test_a_dozen_rules_are_read_without_scrolling_in_words_or_equations(visit):
    tab = visit("?step=100", charts=8)  # the eighth is under the Clusters slider
    rows = tab.page.locator("tr[data-pick]")
    expect(rows).to_have_count(12)
    expect(rows.last).to_be_in_viewport(ratio=0.9)
    expect(rows.last).to_contain_text(re.compile(r"IF x is [a-z ]+ \(about [\d.]+\) THEN y is about [\d.]+ and rises"))
    tab.press("equations")
    expect(rows.last).to_contain_text(re.compile(r"THEN y = [\d.]+ \+ [\d.]+·\(x − [\d.]+\)"))
    ring = tab.contents("limits")
    tab.control("Clusters").fill("3")
    expect(rows).to_have_count(3)
    assert tab.contents("limits") != ring
    tab.control("Method").select_option(label="As the paper ran it (genfis3)")
    expect(tab.page.get_by_text("all rules propose the same")).to_be_visible()


def test_an_uploaded_dilution_series_is_noted_and_picked_by_decades(visit):
    signals = [2, 3, 4, 3, 10, 12, 49, 52, 89, 92, 97, 99, 98, 101]
    text = "dose,signal\n" + "".join(f"{10.0 ** (row // 2 - 3):g},{y}\n" for row, y in enumerate(signals))
    tab = visit("?page=data", charts=0)
    file = {"name": "dilution.csv", "mimeType": "text/csv", "buffer": text.encode()}
    tab.page.locator("input[type=file]").set_input_files(file)
    tab.press("Use these columns")
    expect(tab.page.get_by_text("dose is learned on a log scale")).to_be_in_viewport()
    tab.wait_for_charts(7)
    tab.page.mouse.click(*tab.pixel("type2", 1, 50))  # a log axis holds logarithms
    expect(tab.page.get_by_text("dose = 10", exact=True)).to_be_visible()
