"""Frames that the browser plays by itself, from a saved file or for a class, against those that the server draws."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import oppapp as lab
import oppcore as oc
from oppapp.views.backdrop import RING_SIZE

CHARTS = ["type1", "type2", "links", "opposites", "models", "terms", "errors"]
# For each chart: its axes' ends, and for each renderer its colours, and its places as shares of the axes.
DRAWN = """names => names.map((name) => {
    const models = Bokeh.documents.flatMap((each) => [...each.all_models])
    const {x_range: x, y_range: y, renderers} = models.findLast((each) => each.name == name && each.x_range)
    const flat = (values) => [...values].flatMap((v) => v.length === undefined ? v : [...v])
    const shares = (values, {start, end}) => flat(values).map((v) => (v - start) / (end - start))
    const marks = renderers.filter((each) => each.name != "rings").flatMap(({data_source: {data}}) => [
        shares(data.xs ?? data.x, x), shares(data.ys ?? data.y, y), [...data.edge ?? []], [...data.width ?? []],
    ])
    return [[x.start, x.end, y.start, y.end], ...marks]
})"""
NOTE_REELS = """() => {
    const Stream = DecompressionStream
    window.DecompressionStream = function (kind) { window.reels = true; return new Stream(kind) }
}"""


def assert_same(ours, theirs, charts=CHARTS, within=1 / 4000):
    expect(ours.readout).to_have_text(theirs.readout.text_content())
    for name, *both in zip(charts, ours.page.evaluate(DRAWN, charts), theirs.page.evaluate(DRAWN, charts), strict=True):
        assert sum(map(len, both[0])) > 10
        for one, other in zip(*both, strict=True):
            np.testing.assert_allclose(one, other, rtol=0, atol=within, err_msg=name)


def opened(visit, path, **options):
    replay = visit(path.as_uri(), charts=2, **options)
    expect(replay.page.locator("#unstarted")).to_have_count(0)
    return replay


def test_a_replay_shows_what_the_dashboard_shows(visit, tmp_path):
    tab = visit("?budget=18&page=export", charts=0)
    with tab.page.expect_download(timeout=60_000) as download:
        tab.press("Replay")
    download.value.save_as(tmp_path / "replay.html")
    tab.press("Lab", "tab")
    replay, requests = opened(visit, tmp_path / "replay.html"), []
    replay.page.on("request", lambda request: requests.append(request.url))
    assert replay.seen() == 9

    replay.control("Point ①").select_option(label="x = 4.5")
    tab.control("Type the point").fill("4.5")
    tab.control("Type the point").press("Enter")
    for each in (replay, tab):
        each.control("Timeline").fill("11")
        expect(each.readout).to_contain_text("16 / 18 samples")
        expect(each.page.get_by_text("x = 4.5 gives")).to_be_visible()
    assert_same(replay, tab)
    for selector in ("p:has-text('x = 4.5 gives')", "table:has-text('THEN')"):
        expect(replay.page.locator(selector)).to_have_text(tab.page.locator(selector).text_content())

    for each in (replay, tab):
        each.page.locator("table:has-text('THEN') tr[data-pick='1']").click()
        expect(each.page.locator("table:has-text('THEN') tr.selected")).to_contain_text("R1")
    widths = [sorted(set(each.page.evaluate(DRAWN, ["models"])[0][8])) for each in (replay, tab)]
    assert widths[0] == widths[1] and len(widths[0]) == 2
    for name in ("links", "opposites"):
        ringed = np.array(tab.points(name))[np.array(tab.column(name, "scatter", "size")) == RING_SIZE]
        rings = np.transpose([replay.column(name, "rings", axis) for axis in "xy"])
        assert 0 < len(ringed) < 16
        np.testing.assert_allclose(rings, ringed, atol=3e-3)

    run = oc.Run(
        "figure1",
        n_clusters=12,
        degree=1,
        first_batch=5,
        budget=18,
        output_range=oc.get_problem("figure1").output_range,
    )
    event = run.advance_to().history.events().query("event == 'split'").iloc[0]
    replay.page.locator(".events tr", has_text=event.reason).last.click()
    expect(replay.readout).to_contain_text(f"{event.samples} / 18 samples")
    replay.page.locator("[id='figure1/type2']").scroll_into_view_if_needed()
    replay.page.mouse.click(*replay.pixel("type2", 8.4, 0))
    expect(replay.page.get_by_text("x = 8.55 gives")).to_be_visible()
    replay.control("Speed").select_option(label="fast")
    replay.press("Play")
    expect(replay.readout).to_contain_text("18 / 18 samples")
    assert [url for url in requests if not url.startswith("blob:")] == []


def test_on_a_phone_it_fits_and_a_table_s_words_stay_words(visit, tmp_path):
    words = "</script><img src=x onerror=window.ran=1><!--"
    x = np.random.default_rng(0).uniform(1, 9, (20, 2))
    table = pd.DataFrame({words: x[:, 0], "$$b$$": x[:, 1], "<i>y": x[:, 0] * x[:, 1]})
    run = oc.Run(oc.Dataset(table, output="<i>y"), first_batch=17)
    lab.save_replay(run, tmp_path / "table.html", question=f"Why {words}?", answer=f"Because {words}")
    replay = opened(visit, tmp_path / "table.html", size=(390, 800), has_touch=True, is_mobile=True)
    page = replay.page
    expect(page.locator(".lesson")).to_contain_text(f"Why {words}?")
    assert "Because" not in page.locator(".lesson").inner_text()
    page.get_by_role("button", name="Step", exact=True).tap()
    expect(replay.readout).to_contain_text("18 / 20 samples")
    expect(page.locator(".rules tr[data-pick]").first).to_contain_text(words)
    assert page.evaluate("[window.ran, document.images.length, document.documentElement.scrollWidth]") == [None, 0, 390]


def test_in_a_class_the_browser_plays_and_a_pause_leaves_the_true_picture(visit):
    other, tab = (visit("?budget=150&step=40&speed=" + speed) for speed in ("2", "20"))
    other.press("Play")
    expect(other.readout).not_to_contain_text("45 / 150")
    tab.page.evaluate(NOTE_REELS)
    tab.press("Play")
    expect(tab.readout).to_contain_text(re.compile(r"^([6-9]|1\d)\d / 150"))
    tab.press("Pause")
    expect(tab.page.get_by_role("button", name="Play")).to_be_visible()
    assert tab.page.evaluate("window.reels")
    step = tab.seen() - 5
    expect(tab.page).to_have_url(re.compile(rf"step={step}\b"))
    other.control("Timeline").fill(str(step))
    expect(other.readout).to_contain_text(f"{step + 5} / 150")
    assert_same(tab, other, within=0)
