import io
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader
from sklearn.linear_model import LinearRegression

import oppapp as lab
import oppcore as oc
from oppapp.charts.chart import Axis, Chart, dots, image
from oppapp.charts.colours import rule_colour
from oppapp.charts.figure import Figure
from oppapp.charts.markup import row, table
from oppapp.charts.printed import figure_bytes
from oppapp.charts.printed.axes import ticks_of
from oppapp.charts.read_holoviews import charts_of
from oppapp.cli import main
from oppapp.export.figures import KINDS
from oppapp.state.scales import BY_DECADES, EVEN
from oppcore import experiments
from oppcore.optimize import OPPOSITIONS, convergence, shifted, trace

ODD_NAME = r"cost $a_1$ <b>&\frac"


@cache
def run_of(function="figure1", method="inverse"):
    return oc.Run(function, method=method, n_clusters=4, first_batch=20, budget=24, noise=0.01, seed=7).advance_to()


def text_of(path):
    if path.suffix == ".pdf":
        return " ".join(PdfReader(path).pages[0].extract_text().split())
    return " ".join(node.text or "" for node in ElementTree.parse(path).iterfind(".//{*}text"))


@pytest.fixture
def saved(tmp_path):
    def save(kind, subject, *more, name="figure.svg", **options):
        lab.save_figure(kind, subject, tmp_path / name, *more, **options)
        return text_of(tmp_path / name)

    return save


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_saved_with_its_settings_and_no_hint_to_click(kind, saved):
    text = saved(kind, run_of())
    assert all(part in text for part in ("figure1", "Solved rules", "T1", "24 samples", "noise 1%", "seed 7"))
    assert "Click" not in text and "choose" not in text


@pytest.mark.parametrize("name", ["rules.svg", "rules.pdf"])
def test_rules_are_labelled_in_real_text(name, saved):
    run = run_of("booth", "fcm")
    chart, table = (saved(kind, run, name=name) for kind in ("rules", "rule_table"))
    assert set(re.findall(r"R\d+", chart)) == {f"R{rule}" for rule in run.model.rules_.ids}
    assert "samples" in chart.partition("booth")[0]  # the legend
    for position in range(4):
        assert all(part in table for part in run.model.rules_.describe(position))


def test_a_table_alone_is_no_wider_than_it_needs_so_that_it_fills_a_slide():
    def width(words):
        file = PdfReader(io.BytesIO(figure_bytes(Figure("", table=table([], [row(["word " * words])])), "pdf")))
        return file.pages[0].mediabox.width

    assert width(1) == width(10) < width(22) < width(40) == width(80)


def test_a_saved_table_has_all_of_many_rules(saved):
    x = np.linspace(0, 1, 200)
    regressor = oc.ETSRegressor(radius=0.005).fit(x[:, None], np.sin(40 * x))
    assert saved("rule table", regressor).count("THEN") == len(regressor.rules_) > 60


@pytest.mark.parametrize("name", ["odd.svg", "odd.pdf"])
def test_a_columns_name_stays_text(name, saved):
    x = np.linspace(0, 1, 12)
    model = oc.OppositeLearner().fit(pd.DataFrame({ODD_NAME: x}), pd.Series(x**2, name="bell\a"))
    assert saved("inference", model, name=name, title=ODD_NAME).count(ODD_NAME) >= 3


def test_marks_are_where_their_values_put_them():
    corner = image(shades := np.array([[0.0, 0], [0, 1]]), shades, (0, 10), (1, 100), "")
    layers = [corner, dots([0, 10], [1, 100], "#0000ff", size=9), dots(2.5, 10, "#ff0000", size=9)]
    chart = Chart(layers, Axis("x", (-1, 11)), Axis("y", (0.5, 200), BY_DECADES))
    pixels = np.array(Image.open(io.BytesIO(figure_bytes(Figure("", [chart]), "png"))).convert("RGB"))
    blue, red = (np.argwhere((pixels == colour).all(axis=2)) for colour in ((0, 0, 255), (255, 0, 0)))
    on_left = blue[:, 1] < pixels.shape[1] / 2
    low, high = blue[on_left].mean(axis=0), blue[~on_left].mean(axis=0)
    assert low[0] > high[0] and (red.mean(axis=0) - low) / (high - low) == pytest.approx([0.5, 0.25], abs=0.01)
    near_low, near_high = (pixels[tuple((low + share * (high - low)).astype(int))].sum() for share in (0.1, 0.9))
    assert near_high < near_low  # the image is darkest at its top right


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e3), st.integers(-12, 12), st.booleans())
def test_a_ticks_number_is_its_place(start, width, power, log):
    low = abs(start) + 1e-3 if log else start
    axis = Axis("", (low * 10.0**power, (low + width) * 10.0**power), BY_DECADES if log else EVEN)
    ticks = ticks_of(axis, 7)
    assert 2 <= len(ticks) <= 8
    for share, text in ticks:
        plain = re.sub("(^|×)10(?=[⁻⁰¹²³⁴-⁹])", lambda found: "e" if found[1] else "1e", text)
        value = float(plain.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")))
        assert axis.share(value) == pytest.approx(share, abs=1e-4) and -1e-6 <= share <= 1 + 1e-6


def test_threads_and_the_users_style_change_nothing(tmp_path):
    def save(name):
        lab.save_figure("terms", run, tmp_path / name)
        return (tmp_path / name).read_bytes()

    run, names = run_of(), [f"{index}.{suffix}" for index in range(2) for suffix in ("svg", "pdf", "png")]
    alone = list(map(save, names[:3]))
    with matplotlib.rc_context({"text.usetex": True, "savefig.facecolor": "black"}), ThreadPoolExecutor(6) as pool:
        assert list(pool.map(save, names)) == alone * 2
        assert matplotlib.rcParams["text.usetex"] and matplotlib.rcParams["svg.fonttype"] == "path"


def test_experiments_are_read_from_their_plots(saved):
    (chart,) = charts_of(lab.plot_table1())
    published = experiments.published_table1()
    rings = next(layer for layer in chart.layers if layer.label == "published type-II")
    assert chart.y.scale.log and dict(chart.x.names)[rings.data["x"][4]] == "f2 T2"
    assert rings.data["y"][4] == published["published_type2_mean"][4]
    race = saved("convergence", convergence("booth", ["none", replace(OPPOSITIONS["random"], name="my own")], 2, 100))
    assert "Plain DE" in race and "my own" in race
    assert "Evolving rules" in saved("comparison", oc.compare(["ets"], ["f2"], budgets=[10, 20], seeds=2))


def test_the_command_draws_the_race_of_the_optimise_page(saved, tmp_path):
    link, problem = "?page=optimise&race=type1&evaluations=500&first_seed=10", shifted("booth", 10)
    batch, path = trace(problem, "type1", 500, 10)[3], tmp_path / "race.svg"
    best = f"After {batch.evaluations} evaluations the best value is {batch.best_value:.4g}"
    assert best in saved("population", batch, problem)
    assert main(["figure", "population", str(path), "--link", link, "--function", "booth", "--step", "3"]) == 0
    assert all(part in text_of(path) for part in (best, "Type-I on booth, off centre", "Batch 4", "seed 10"))
    assert main(["figure", "convergence", str(path), "--link", link]) == 0
    assert "ackley, off centre; 500 evaluations; seeds 10 to 18; Type-I." in text_of(path)
    assert main(["figure", "convergence", str(path), "--seed", "3"]) == 1


def test_a_composed_plot_keeps_its_shapes_and_colours():
    run = run_of("booth", "fcm")
    rules, point = charts_of(lab.plot("rules", run) + lab.plot("type2", run))
    regions = {layer.colours for layer in rules.layers if layer.kind == "area"}
    assert regions == {(rule_colour(int(rule)),) for rule in run.model.rules_.ids}
    assert "image" in [layer.kind for layer in point.layers]


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_regressor_is_drawn_as_it_was_fitted():
    line = LinearRegression().fit(pd.DataFrame({"dose": [0, 1]}), [1, 3])
    chart = lab.plot("fit", line, oc.Problem.from_formula("x^2", [(0, 10)]))
    ((x, y),) = (element.array([0, 1]).T for element in chart if element.label == "LinearRegression")
    np.testing.assert_allclose(y, 1 + 2 * x)
    assert "samples" not in [element.label for element in chart] and chart.ddims[0].label == "dose"
    found = lab.plot("type2", line, samples=([0, 2, 10], [1, 5, 21]), x=2)
    (x,) = (element.array([0]) for element in found if element.label == "LinearRegression")
    np.testing.assert_allclose(x, [[8]], atol=1e-4)


@pytest.mark.parametrize("regressor", [oc.FCMRegressor(3), oc.ETSRegressor(3), oc.SELMRegressor(2)], ids=repr)
@pytest.mark.parametrize("function", ["f4", "booth"])
def test_our_regressors_need_nothing_else(regressor, function, saved):
    regressor.fit(*oc.get_problem(function).sample(30))
    assert len(lab.plot("terms", regressor)) > 1
    assert set(re.findall(r"R\d+", saved("rules", regressor))) == {f"R{rule}" for rule in regressor.rules_.ids}


@pytest.mark.parametrize(
    ("kind", "subject", "name", "message"),
    [
        ("rules", run_of, "old.jpg", r"\.svg, \.pdf or \.png"),
        ("pie", run_of, "old.svg", "rule table"),
        ("rules", LinearRegression, "old.svg", "not fitted"),
        ("fit", lambda: LinearRegression().fit([[0], [1]], [0, 1]), "old.svg", "range of its inputs"),
        ("pairs", lambda: oc.ETSRegressor().fit([[0], [1]], [0, 1]), "old.svg", "samples="),
        ("error along x", lambda: oc.ETSRegressor().fit([[0], [1]], [0, 1]), "old.svg", "judged by"),
        ("inference", lambda: oc.OppositeLearner(LinearRegression()).fit([0, 1], [0, 1]), "old.svg", "no rules"),
        ("events", lambda: run_of().model, "old.svg", "needs a Run"),
        ("convergence", pd.DataFrame, "old.svg", "no column"),
        ("population", run_of, "old.svg", "one batch"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(kind, subject, name, message, tmp_path):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        lab.save_figure(kind, subject(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_command_streams_a_table_only_to_show_its_history(tmp_path, monkeypatch):
    def drawn(kind):
        assert main(["figure", kind, "out.svg", "--data", "t.csv", "--output", "power"]) == 0
        return text_of(tmp_path / "out.svg")

    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"wind": np.arange(9) ** 0.5, "power": np.arange(9) ** 2}).to_csv("t.csv", index=False)
    assert "9 rows, all at once" in drawn("rule-table") and "the first 5 at once" in drawn("lineage")


def test_the_command_takes_a_link_a_table_or_a_model(tmp_path, monkeypatch, capsys):
    def drawn(*options):
        assert main(["figure", "type2", "out.svg", *options]) == 0
        return text_of(tmp_path / "out.svg")

    monkeypatch.chdir(tmp_path)
    text = drawn("--link", "http://127.0.0.1:5006/?function=f4&budget=20&step=5&x=100", "--x", "600")
    assert all(part in text for part in ("f4", "10 of 20 samples", "x = 600", "360000"))
    pd.DataFrame({"wind": range(12), "power": np.arange(12) ** 2}).to_csv("t.csv", index=False)
    assert "power from wind" in drawn("--data", "t.csv", "--output", "power", "--inputs", "wind")
    run_of().model.save("model.json")
    assert "24 samples" in drawn("--model", "model.json")
    assert main(["figure", "rules", "out.svg", "--clusters", "many"]) == 1
    assert "clusters" in capsys.readouterr().err
