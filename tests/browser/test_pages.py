import re

from playwright.sync_api import expect

import oppcore as oc
from tests.browser.checks import assert_fits_every_screen, sidebar_of

TAG = "<img src=x onerror=window.ran=1>"


def upload(tab, name, content):
    tab.page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})


def test_an_upload_stays_text_and_stays_private(visit):
    tab = visit("?page=data", charts=0)
    page = tab.page
    upload(tab, "bad.csv", b"only words\nand more")
    expect(page.locator(".problem")).to_contain_text("no rows of numbers")
    rows = "".join(f"{i};{i % 7},5;{i % 3};{'' if i == 9 else i * i}\n" for i in range(80))
    upload(tab, f"{TAG}.csv", f"{TAG};$$b$$;spare;</script><i>y\n{rows}".encode())
    expect(page.get_by_text("79 rows are used; 1 are left out")).to_be_visible()
    assert_fits_every_screen(tab)
    assert not sidebar_of(tab)
    tab.press("Use these columns")
    expect(tab.readout).to_contain_text("cross-validated")
    expect(page.locator("tr[data-pick]").first).to_contain_text("<img")
    tab.control("Plot up").select_option(label="spare")
    expect(page).to_have_url(re.compile("axes=1,3"))
    tab.wait_for_charts(7)
    page.mouse.move(*tab.pixel("links", *tab.points("links")[0]))
    expect(page.locator(".bk-tooltip-row-value")).to_contain_text(TAG)
    tab.press("Rules", "tab")
    expect(page.locator("tr.total").first).to_contain_text(f"at {TAG} = ")

    other = visit(page.url, charts=3)
    expect(other.page.get_by_role("alert").filter(has_text="No file is loaded")).to_be_visible()
    expect(other.page.get_by_text("onerror")).to_have_count(0)

    tab.press("Export", "tab")
    tab.press("MATLAB rules")
    expect(page.get_by_text("cannot hold")).to_be_visible()
    assert_fits_every_screen(tab)
    assert sidebar_of(tab) == ["Function", "Point ①"]
    assert page.evaluate("window.ran") is None


def test_a_formula_with_a_typo_then_without_then_raced_zoomed_and_played(visit):
    tab = visit("?page=data&race=type2&evaluations=500", charts=0)
    tab.control("Formula").fill("x1^2 + sinn(x2)")
    tab.press("Use this formula")
    expect(tab.page.locator(".problem")).to_contain_text("position 8")
    tab.control("Formula").fill("x1^2 + sin(x2)")
    tab.control("Formula").press("Enter")
    expect(tab.page).to_have_url(re.compile("function=formula"))
    tab.press("Optimise", "tab")
    expect(tab.page.locator(".made")).to_contain_text("x1^2 + sin(x2) within 0, 10, off centre; 500 evaluations")

    page = tab.page
    tab.control("Minimise").select_option(label="ackley")
    for strategy in ("Quasi", "Centroid", "Type-II"):
        tab.control(strategy).click()
    expect(page.locator(".made")).to_contain_text("ackley, off centre; 500 evaluations; seeds 0 to 8; Quasi, Centroid.")
    expect(page.locator(".verdict")).to_contain_text(re.compile("(Quasi|Centroid) wins.*a speed-up of"))
    assert_fits_every_screen(tab)
    assert not sidebar_of(tab)
    before = tab.contents("map")
    tab.control("Zoom in").click()
    tab.press("Play")
    expect(page.get_by_text("The population evolves")).to_be_visible()
    assert tab.contents("map") != before
    expect(page).to_have_url(re.compile("race=quasi,centroid&evaluations=500&minimise=ackley&zoom=true"))


def test_the_paper_page_keeps_results_under_their_own_settings_and_does_not_zoom(visit):
    tab = visit("?page=paper&table1_samples=100", charts=2)
    page = tab.page
    expect(page.locator(".made")).to_have_count(3, timeout=60_000)
    assert_fits_every_screen(tab)
    assert not sidebar_of(tab) and not page.get_by_role("button", name="Settings").count()
    expect(page.locator("tr", has_text="f4: y = x^2")).to_contain_text(re.compile(r"285.91 ± 117.22\s*28\d"))
    page.locator("select", has_text="All of them").select_option(label="All of them")
    tab.press("Run Table I")
    expect(page.get_by_text(re.compile(r"Running: \d+ of [\d,]+$"))).to_be_visible()
    tab.press("Cancel")
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(page.get_by_text("not of the choices above")).to_be_visible()
    expect(page.locator(".made").first).to_contain_text("As the paper ran it. Samples: 100")
    expect(page).to_have_url(re.compile("table1_method=all"))
    bars = "[...Bokeh.index.all_views()].filter(view => view.frame).map(view => view.model.toolbar.gestures)"
    assert not any(page.evaluate(f"{bars}.map(gestures => !!(gestures.scroll.active || gestures.pan.active))"))


def test_uploads_of_too_much_of_several_parts_and_of_a_model_to_teach(visit, tmp_path):
    tab = visit("?page=data", charts=0)
    (tmp_path / "large.csv").write_bytes(b"0" * (55 << 20))
    tab.page.locator("input[type=file]").set_input_files(tmp_path / "large.csv")
    expect(tab.page.locator(".problem")).to_contain_text("larger than 50 MB")
    upload(tab, "long.csv", ("x,y\n" + "".join(f"{i},{i * i}\n" for i in range(250_000))).encode())
    expect(tab.page.get_by_text(re.compile("^250,000 rows are used; 0 are"))).to_be_visible()

    page = tab.page
    upload(tab, "model.json", oc.OppositeLearner().fit(range(10), range(0, 20, 2)).to_json().encode())
    expect(tab.readout).to_contain_text("10 / 10 samples")
    tab.press("Your data", "tab")
    upload(tab, "more.csv", b"y,note,x\n20,a,10\n40,b,20\n")
    tab.press("Teach these rows to the open model")
    expect(tab.readout).to_contain_text("12 / 12 samples")
    tab.press("Export", "tab")
    with page.expect_download() as download:
        tab.press("Opposites")
    table = oc.read_table(download.value.path())
    assert table["opposite x"].tolist() == (20 - table["x"]).tolist() and table["note"].tolist()[-2:] == ["a", "b"]
