import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import oppcore as oc

VERSION_1 = Path(__file__).parent / "version1"
VERSION_2 = Path(__file__).parent / "version2"


@pytest.mark.parametrize(
    ("name", "noise", "n"), [("figure1", 0, 40), ("figure1", 0.05, 40), ("bukin6", 0, 60), ("bukin6", 0.02, 2100)]
)
@pytest.mark.parametrize("method", oc.METHODS)
def test_a_loaded_model_answers_and_learns_exactly_as_the_original(method, name, noise, n, tmp_path):
    X, y = oc.get_problem(name).sample(n + 20, noise=noise)
    model = oc.OppositeLearner(method, "T3", random_state=None).fit(X[: n - 5], y[: n - 5])
    model.opposite(X[:9], y[:9])
    model.partial_fit(X[n - 5 : n], y[n - 5 : n])
    model.save(tmp_path / "model.json")
    loaded = oc.OppositeLearner.load(tmp_path / "model.json")
    for row in range(n, n + 20):
        assert np.array_equal(loaded.opposite(X[:30], y[:30]), model.opposite(X[:30], y[:30]))
        for each in (model, loaded):
            each.partial_fit(X[row], y[row])
    assert str(loaded.rules_) == str(model.rules_)


@pytest.mark.parametrize("case", json.loads((VERSION_1 / "answers.json").read_text()), ids=lambda case: case["file"])
def test_version_1_files_open_whole_and_go_on_learning(case, tmp_path):
    """The expected values were recorded with the version that wrote the files."""
    oc.OppositeLearner.load(VERSION_1 / case["file"]).save(tmp_path / "again.json")
    for path in (VERSION_1 / case["file"], tmp_path / "again.json"):
        model = oc.OppositeLearner.load(path)
        assert [model.method, model.scheme, model.n_clusters, model.random_state] == case["options"]
        assert [*model.inputs_, model.output_] == case["names"] and model.y_.sum() == case["sum_of_y"]
        point = model.method_.strategy.rule_points(np.array([case["x"]]), np.array([case["y"]]))
        assert model.rules_.ids.tolist() == case["ids"] and np.allclose(model.rules_.predict(point), case["rules_at_x"])
        if "f4" in case["file"]:  # elsewhere the range or the choice among many opposites has changed
            assert np.allclose(model.opposite(case["x"], case["y"]), case["opposite"])
        assert len(model.partial_fit(case["x"], case["y"]).y_) == case["n"] + 1 == model.fit_.n_rows


@pytest.mark.parametrize("case", json.loads((VERSION_2 / "answers.json").read_text()), ids=lambda case: case["file"])
def test_version_2_files_keep_their_rules_and_answers_and_go_on_learning(case):
    """The expected values were recorded with the version that wrote the files."""
    X, y, opened = np.array(case["X"]), np.array(case["y"]), oc.OppositeLearner.load(VERSION_2 / case["file"])
    for model in (oc.OppositeLearner.from_json(opened.to_json()), opened):
        assert model.rules_.ids.tolist() == case["ids"] and model.wild_rows_.tolist() == case["outliers"]
        predictions = model.rules_.predict(model.method_.strategy.rule_points(X, y))
        assert np.allclose(predictions, case["predictions"], rtol=1e-12)
        if model.method == "inverse" and X.shape[1] == 1:  # of several roots, another may now count as the surer
            assert np.allclose(model.rules_.predict(model.opposite(X, y)), model.rules_.predict(case["opposites"]))
        elif model.method != "inverse":
            assert np.allclose(model.opposite(X, y), case["opposites"])
        assert len(model.forgotten_rows_) == case["forgotten"] and len(model.opposite_table(X, y)) == 4
        assert len(model.partial_fit(X, y).y_) == case["n"] + 4


def test_a_version_1_model_from_the_dashboard_matches_columns_by_name():
    model = oc.OppositeLearner.load(VERSION_1 / "inverse-exported.json")
    found = model.opposite(pd.DataFrame({"air": [1.0], "wind": [5.0]}), [500])
    assert np.array_equal(found, model.opposite([5, 1], 500))
    assert oc.get_problem("booth")(found) == pytest.approx(model.opposite_output(500))


@pytest.mark.parametrize("method", oc.METHODS)
def test_options_names_notes_and_several_outputs_are_kept(method, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.choice([1, 3, 10], 60), "heat": rng.random(60)})
    y = pd.DataFrame({"a": X.dose * X.heat, "b": X.dose - X.heat + 0.01 * rng.normal(size=60)})
    model = oc.OppositeLearner(method, output_range=[(0, 10), (0, 11)], discrete=["dose"]).fit(X, y)
    model.save(tmp_path / "model.json")
    loaded = oc.OppositeLearner.load(tmp_path / "model.json")
    assert (loaded.output_range, loaded.discrete, loaded.notes_) == ([[0, 10], [0, 11]], [0], model.notes_)
    pd.testing.assert_frame_equal(loaded.opposite_table(X[["heat", "dose"]], y), model.opposite_table(X, y))


def test_every_saved_field_is_in_the_written_schema():
    schema = (Path(__file__).parents[3] / "docs" / "saved-models.md").read_text("utf-8")
    for method, name in [*((method, "f2") for method in oc.METHODS), ("inverse", "bukin6")]:
        saved = json.loads(oc.OppositeLearner(method).fit(*oc.get_problem(name).sample(30)).to_json())
        assert [field for part in saved["model"].values() for field in part if f"`{field}`" not in schema] == []


@pytest.mark.parametrize(
    ("options", "cause"), [({"method": oc.ETSRegressor()}, "ETSRegressor"), ({"scheme": lambda v, y: -v}, "scheme")]
)
def test_a_model_that_holds_code_is_not_saved(options, cause, tmp_path):
    with pytest.raises(ValueError, match=f"{cause}.*cannot be saved"):
        oc.OppositeLearner(**options).fit([-1, 0, 1], [-1, 0, 1]).save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: '{"a": 1}', "not a saved"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer.*upgrade"),
        (lambda text: text.replace('"T1"', '"T3"'), "checksum"),
        (lambda text: text.replace('"sha256"', '"x"'), "damaged"),
    ],
)
def test_a_bad_file_gets_a_clear_error(spoil, message, tmp_path):
    (tmp_path / "bad.json").write_text(spoil((VERSION_1 / "fcm-f4.json").read_text()))
    with pytest.raises(ValueError, match=message):
        oc.OppositeLearner.load(tmp_path / "bad.json")


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "model.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*model\.json"):
        oc.OppositeLearner().fit([1, 2], [1, 2]).save(tmp_path / "model.json")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("model.json", "old")]
