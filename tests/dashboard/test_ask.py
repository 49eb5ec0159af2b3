"""The Ask page: a start, a target and locks in; before and after out."""

from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import oppcore as oc
from oppapp.pages.dashboard import Dashboard
from oppapp.state.lab import RunRequest
from oppapp.state.links import Link, read_link
from oppapp.state.rows import Rows
from oppapp.state.scene import Focus
from oppapp.state.settings import Settings
from oppcore.io.answers import answer_columns
from tests.dashboard.reading import cells_of, numbers_in, screen_of, text_of


def patients(noise=0.0):
    """pressure = 100 + age + 2·salt. The third row has a gap."""
    rng = np.random.default_rng(0)
    age, salt = rng.uniform(20, 80, 80).round(1), rng.uniform(0, 10, 80).round(2)
    age[0], salt[0] = 50, 4
    pressure = (100 + age + 2 * salt + rng.normal(0, noise, 80)).round(2)
    salt[2] = np.nan
    table = pd.DataFrame({"id": np.arange(80, 0, -1), "name": [f"<P{n}>" for n in range(80)], "age": age, "salt": salt})
    return oc.Dataset(oc.read_table(table.assign(pressure=pressure).to_csv(index=False).encode()), "pressure")


def asked(own=None, focus=None, **settings):
    picture = screen_of("answer", focus, own, **settings).pictures["answer"]
    return text_of(picture.table()), cells_of(picture)


def test_a_locked_input_stays_and_the_other_makes_up_for_it():
    text, (age, salt, predicted, *_) = asked(patients(), Focus(row=1, target=(161.0,), locked=(0,)))
    assert text.startswith("Reached.") and "age locked" in text
    assert (age, salt) == (["age", "50", "50", "locked"], ["salt", "4", "5.5", "+1.5"])
    assert predicted == ["pressure, predicted", "158", "161", "+3"]


def test_a_target_out_of_reach_says_so_and_gives_the_nearest():
    own = patients()
    text, (_, salt, *_) = asked(own, Focus(row=1, target=(200.0,), locked=(0,)))
    assert text.startswith("Not reached.") and numbers_in(salt[2]) == pytest.approx([own.X[:, 1].max()], abs=0.01)


def test_noisy_rows_get_the_answer_of_find_and_an_honest_accuracy():
    own = patients(noise=3)
    scene = screen_of("trust", Focus(row=5), own)
    found = answer_columns(oc.OppositeLearner().fit(own.X, own.y), own.X[[3]], own.y[[3]]).iloc[0]
    _, (age, salt, predicted, interval, _) = asked(own, Focus(row=5))
    assert numbers_in(f"{age[2]} {salt[2]} {predicted[2]} {interval[2]}") == pytest.approx(found.iloc[1:6].tolist())
    off_by = numbers_in(text_of(scene.pictures["trust"].table()).partition("typically off by")[2])[0]
    assert off_by == pytest.approx(3, rel=0.2)


def test_every_branch_is_listed_with_the_nearest_first():
    text, (_, *answers) = asked(
        None, Focus(point=(2.0,), target=(0.5,)), function="formula", formula="sin(x)", first_batch=100, degree="auto"
    )
    roots = np.pi / 6 * np.array([5, 1, 13, 17])
    assert "in 4 ways" in text and [numbers_in(each[1])[0] for each in answers] == pytest.approx(roots, abs=0.002)


def test_of_several_outputs_one_may_be_typed_and_the_other_opposed():
    options = {"function": "formula", "formula": "x1 + x2; x1 - x2", "first_batch": 100}
    text, (x1, x2, *_) = asked(None, Focus(point=(6.0, 4.0), target=(12.0, None)), **options)
    assert text.startswith("Reached.") and (x1[2], x2[2]) == ("5", "7")


def test_a_regressor_answers_without_rules():
    screen = screen_of("grounds", Focus(row=1, target=(161.0,), locked=(0,)), patients(), method=LinearRegression())
    assert screen.scene.reply.points == pytest.approx(np.array([[50, 5.5]]))
    assert "has no rules" in screen.pictures["grounds"].table()


def test_dates_are_shown_as_dates():
    table = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=31), "height": np.arange(31) * 2.0})
    _, (before, after) = asked(oc.Dataset(table, "height"), Focus(row=3))
    assert (before[1], after[1:3]) == ("2020-01-03", ["2020-01-29", "+26 days"])


@pytest.mark.parametrize(("typed", "number"), [("row 7", 7), ("Line 8", 7), ("74", 7), (" <p6> ", 7), ("ROW 80", 80)])
def test_a_row_is_found_by_number_line_or_id(typed, number):
    assert Rows.of(patients()).find(typed) == number


@pytest.mark.parametrize(
    ("typed", "said"), [("row 3", "missing value"), ("81", "from 1 to 80, or its id"), ("line 1", "no complete row")]
)
def test_a_row_that_cannot_be_picked_says_why(typed, said):
    with pytest.raises(ValueError, match=said):
        Rows.of(patients()).find(typed)


def test_the_question_lives_in_the_address():
    focus = Focus(row=7, target=(None, -2.5), locked=(0, 2))
    link, complaint = read_link(dict(parse_qsl(Link(RunRequest(focus=focus), "ask").query()[1:])))
    assert (link.request.focus, link.page, complaint) == (focus, "ask", "")


def test_the_form_asks_refuses_and_says_what_a_mined_method_can_do():
    own = patients()
    dashboard = Dashboard(Link(RunRequest(Settings().for_table(own).changed(compare="none"), own), "ask"))
    form, lab = dashboard.pages["ask"].form, dashboard.lab

    def type_in(field, text):
        field.receive({"text": text, "event": "change"})

    type_in(form.row, "<P0>")
    type_in(form.inputs[0], "60")
    type_in(form.targets[0], "170")
    form.locks[0].receive({"position": 1})
    assert form.row.value == "" and lab.snapshot.scene.reply.points == pytest.approx(np.array([[60, 5]]))
    type_in(form.targets[0], "lots")
    assert "not a number" in form.problem.content and lab.focus.target == (170,)
    lab.configure(method="fcm")
    assert not (form.targets[0].visible or form.locks[0].visible or lab.snapshot.scene.reply.typed.any())
    assert "neither reach another target" in form.only_opposites.content
