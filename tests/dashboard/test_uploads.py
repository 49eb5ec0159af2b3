"""A table or a saved model, from the Your data page to the files that come back."""

import asyncio
import io
import json
import re
from base64 import b64encode

import numpy as np
import pandas as pd
import pytest

import oppcore as oc
from oppapp.cli import main
from oppapp.export.downloads import DOWNLOADS
from oppapp.export.snippet import as_python
from oppapp.pages.dashboard import Dashboard
from oppapp.state.lab import RunRequest
from oppapp.state.links import Link
from oppapp.state.settings import Settings


class Visitor:
    """Uses the Your data page through the messages that its controls send."""

    def __init__(self):
        self.dashboard = Dashboard(Link(RunRequest(Settings(compare="none")), "data"))
        self.lab, self.page = self.dashboard.lab, self.dashboard.pages["data"]

    def do(self, action):
        async def until_idle():
            action()
            while others := asyncio.all_tasks() - {asyncio.current_task()}:
                await asyncio.wait(others)

        asyncio.run(until_idle())
        return self

    def upload(self, content, name="rows.csv"):
        message = {"name": name, "start": 0, "size": len(content), "base64": b64encode(content.encode())}
        return self.do(lambda: self.page._upload.receive(message))

    def pick(self, label):
        code = re.search(rf'data-pick="(\d+)"[^>]*aria-label="{label}"', self.page._columns.layout.content)[1]
        self.page._columns.layout.receive({"picked": int(code)})

    def press(self, name="Use these columns"):
        (buttons,) = self.page.layout.select(lambda part: name in getattr(part, "names", ()))
        return self.do(lambda: buttons.receive({"pressed": name}))

    @property
    def complaint(self):
        return self.page._file_task.status.content

    def download(self, name):
        return pd.read_csv(io.BytesIO(DOWNLOADS[name].make(self.lab.snapshot).encode()))


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize("inputs", [["a"], ["a", "b"]])
def test_the_dashboard_the_command_and_the_library_agree_on_every_row(inputs, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 9, (150, len(inputs))).round(3), columns=inputs)
    table["y"] = (table.sum(axis=1) ** 2 + rng.normal(0, 0.5, 150)).round(3).mask(table.index == 7)
    table.insert(0, "tag", [f"t{n}" for n in table.index])
    (tmp_path / "rows.csv").write_text(text := "# a title\n" + table.to_csv(index=False))
    visitor = Visitor().upload(text).press()
    assert len(visitor.lab.snapshot.scene.model.y_) == 149 and visitor.lab.at_end
    exported = visitor.download("opposites.csv")
    assert exported[table.columns].equals(table) and exported["line"].tolist() == list(range(3, 153))
    assert exported["why no answer"].dropna().to_dict() == {7: "no number for y"}

    assert main(["find", "rows.csv", "--output", "y", "--to", "found.csv"]) == 0
    found = pd.read_csv("found.csv")
    assert exported[found.columns].equals(found)
    whole = table.dropna()
    answers = oc.OppositeLearner().fit(whole[inputs], whole["y"]).opposite(whole[inputs], whole["y"])
    assert exported.loc[whole.index, [f"opposite {name}" for name in inputs]].to_numpy() == pytest.approx(
        answers, abs=0.01
    )
    exec(as_python(visitor.lab.snapshot), names := {})
    assert np.array_equal(names["model"].opposite(whole[inputs], whole["y"]), answers)

    visitor.lab.pick_rule(0, visitor.lab.snapshot.scene.step)
    assert visitor.lab.at_end and "learned at once" in visitor.lab.snapshot.pictures["errors"].caption
    assert visitor.lab.snapshot.scene.pickable.find("t149") == 150
    visitor.lab.go_to(1)
    assert len(visitor.lab.snapshot.scene.model.y_) == 6
    pairs = visitor.download("pairs.csv").set_index("line")
    learned = pairs[pairs["why no answer"].isna()]
    assert len(pairs) == 150 and pairs.loc[learned["partner's line"], "y"].tolist() == learned["partner y"].tolist()
    assert pairs["why no answer"].value_counts().to_dict() == {"not learned yet": 143, "a number is missing": 1}


def test_every_opposite_of_a_row_is_exported():
    x = np.linspace(-2, 2, 41).round(1)
    visitor = Visitor().upload(csv(x=x, y=x**2)).press()
    row = visitor.download("opposites.csv").set_index("x").loc[1]
    assert json.loads(row["every opposite x"]) == pytest.approx([-(3**0.5), 3**0.5]) and row["opposites"] == 2
    lines = visitor.download("all_opposites.csv").query("x == 1")
    assert lines["opposite x"].tolist() == pytest.approx([-(3**0.5), 3**0.5]) and set(lines["line"]) == {32}


def test_the_error_tells_a_perfect_model_from_a_useless_one_and_a_typo_does_not_spoil_it():
    def miss(x, y):
        visitor = Visitor().upload(csv(x=x, y=y)).press()
        return visitor.lab.snapshot.scene.evaluation.errors["miss"][1].mean(), visitor

    x = np.arange(1.0, 101)
    assert miss(x, 3 * x + 1)[0] < 0.002 and miss(x, np.random.default_rng(0).permutation(x))[0] > 0.2
    with_typo, visitor = miss(x[:8], [21, 23, 25, 2700, 29, 31, 33, 35])
    assert with_typo < 0.1 and list(visitor.download("opposites.csv")["remark"].dropna().index) == [3]


def test_several_outputs_can_be_chosen():
    a, b = np.mgrid[0:5, 0:5].reshape(2, -1) / 2
    visitor = Visitor().upload(csv(a=a, b=b, u=a + 1, v=3 * b))
    visitor.pick("u: output")
    exported = visitor.press().download("opposites.csv")
    assert visitor.lab.snapshot.scene.model.outputs_ == ("u", "v")
    assert exported[["opposite a", "opposite b"]].to_numpy() == pytest.approx(2 - np.c_[a, b], abs=1e-4)


def test_a_saved_model_opens_as_it_was_and_learns_as_in_the_library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = np.linspace(1, 9, 30)
    model = oc.OppositeLearner("fcm", "T3", 4, output_range=(0, 200)).partial_fit(x[:10], x[:10] ** 2)
    model.partial_fit(x[10:], x[10:] ** 2).save("model.json")
    visitor = Visitor().upload(model.to_json(), "model.json")
    assert visitor.lab.snapshot.scene.model.to_json() == model.to_json()

    visitor.upload(csv(speed=[1, 2], y=[1, 4])).press("Teach these rows to the open model")
    assert "needs the columns" in visitor.complaint
    (tmp_path / "more.csv").write_text(more := csv(Y=[100, 121, 144], X=[10, 11, 12]))
    for _ in range(2):
        visitor.upload(more, "more.csv").press("Teach these rows to the open model")
    assert "already been taught" in visitor.complaint
    taught = model.partial_fit([10, 11, 12], [100, 121, 144]).to_json()
    exec(as_python(visitor.lab.snapshot), names := {})
    assert visitor.lab.snapshot.scene.model.to_json() == names["model"].to_json() == taught

    visitor.lab.configure(method="inverse")
    assert any("learned afresh" in note for note in visitor.lab.snapshot.notes)
    exec(as_python(visitor.lab.snapshot), names)
    assert str(names["model"].rules_) == str(visitor.lab.snapshot.scene.rules)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("x;y\n1;950\n2;1.200\n", "Choose the decimal mark"),
        ('{"a": 1}', "not a saved Opposites Lab model"),
        ('{"format": "opposites-lab', "is damaged"),
        ("x,y\n1,5\n2,5\n", "the same in every row"),
    ],
)
def test_a_refusal_is_in_a_visitors_words(content, said):
    visitor = Visitor().upload(content)
    message = visitor.complaint + visitor.page._choice.content
    assert said in message and not re.search(r"\w=&#39;|\(\)|Python", message)
