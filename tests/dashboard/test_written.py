"""The answer is written down, and a calculator gets the same."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oppcore as oc
from oppapp.state.lab import LabState
from oppapp.state.lessons import LESSONS
from oppapp.state.player import Player
from oppapp.state.rulers import Ruler, read_point
from oppapp.state.scene import Focus
from oppapp.views.readout import readout
from oppapp.views.written import written_answer
from tests.dashboard.reading import cells_of, numbers_in, screen_of, text_of


def written(screen):
    return text_of(written_answer(screen.scene))


def formula(text, point=None, view="figure1", **options):
    return screen_of(view, Focus(point=point), function="formula", formula=text, **options)


def test_the_sum_and_both_opposites_use_the_functions_own_range():
    text = written(formula("x1^2 + x2^2", (3.5, 7.6), first_batch=100, degree="auto"))
    assert "x1 = 3.5, x2 = 7.6 gives ② y = 70.01" in text and "0 + 200 − 70.01 = 129.99" in text
    assert "type-I: x1 = 6.5, x2 = 2.4, where y = 48.01" in text
    x1, x2, y = numbers_in(text.partition("Solved rules:")[2])[:3]
    assert round(x1**2 + x2**2, 2) == y == 129.99


def test_a_learner_left_to_find_the_range_is_told_what_that_costs():
    screen = formula("x1^2 + x2^2", (3.5, 7.6), known_range=False)
    y = screen.scene.model.y_
    assert "= 129.99" in written(screen) and f"aims at y = {y.min() + y.max() - 70.01:.2f}" in written(screen)
    cost = numbers_in(text_of(readout(screen.scene)).partition("the range alone")[2])
    assert cost == pytest.approx([abs(200 - y.min() - y.max()) / 200], rel=0.05)
    assert "range alone" not in readout(formula("x1^2 + x2^2").scene)


def test_type_1_has_no_error_on_a_plane():
    assert re.search(r"type-I 0(?![.\d])", text_of(readout(formula("x1 + x2").scene)))


def test_large_values_get_digits_enough_to_differ():
    assert "101300 + 101320 − 101307 = 101313" in written(formula("101300 + 2*x"))
    total = cells_of(formula("101300 + 2*x", (3.33,), "inference").pictures["inference"])[-1]
    assert total[-1] == "= 101313.34"


@pytest.mark.parametrize(("text", "point"), [("floor(x) + x/2", (5.5,)), ("floor(x1)^2 + x2", (5.5, 0.5))])
def test_an_output_that_f_skips_has_no_true_opposite(text, point):
    screen = formula(text, point, bounds="0, 9.2" if len(point) == 1 else "0, 9.2; 0, 1")
    marks = [each for each in screen.pictures["figure1"].charts["type2"].layers if "true" in each.label]
    assert "none exists" in written(screen) and all(np.isnan(each.data["x"]).all() for each in marks)


@cache
def scene_of(function, scheme):
    return screen_of("figure1", function=function, scheme=scheme).scene


CASES = [("figure1", "T1"), ("f4", "T2"), ("f2", "T3"), ("booth", "wrap"), ("f1", "T1"), ("ackley", "T3")]


def test_no_band_of_truth_is_drawn_where_no_opposite_exists():
    chart = screen_of("pairs", function="step").pictures["pairs"].charts["opposites"]
    x = next(each for each in chart.layers if each.label == "truth").data["x"]
    wanted = 13 - oc.get_problem("step")(x[np.isfinite(x)])
    assert len(wanted) > 100 and not ((wanted > 6) & (wanted < 9)).any()


def rounds_to(by_hand, text):
    shown = Decimal(text.replace("−", "-"))
    return abs(by_hand - float(shown)) <= 0.5000001 * 10.0 ** shown.as_tuple().exponent


@settings(max_examples=40)
@given(st.sampled_from(CASES), st.floats(0, 1))
def test_a_calculator_gets_every_sum_and_every_output(case, share):
    scene = scene_of(*case)
    scene = replace(scene, focus=Focus(point=tuple(scene.bounds @ [1 - share, share])))
    text, number = text_of(written_answer(scene)), r"−?\d[\d.]*?(?:e-\d+)?(?!\.?\d)"
    sums = re.findall(
        rf"(?:Opposite:|x =|by T1) ((?:[-−+·/(). \de]|mod)+ [−+] (?:[-−+·/(). \de]|mod)+) = ({number})", text
    )
    assert sums
    for left, total in sums:
        assert rounds_to(eval(left.replace("−", "-").replace("·", "*").replace("mod", "%")), total), text
    for x, y in re.findall(rf"((?:x\d? = {number}(?:, )?)+)(?: gives ②|where) y = ({number})", text):
        assert rounds_to(scene.problem(np.array([numbers_in(x)]))[0], y), text


def test_a_dragged_point_is_round_and_a_typed_one_is_kept():
    assert scene_of(*CASES[0]).dragged({0: 3.14159}).point == (3.14,)
    assert "x = 3.14159 gives" in text_of(written_answer(replace(scene_of(*CASES[0]), focus=Focus(point=(3.14159,)))))


RULERS = [Ruler("a", 0, 10), Ruler("b", -5, 5)]


@pytest.mark.parametrize("text", ["3.5, -2", "(3.5; −2)", "3.5 -2e0", " [3.5,-2] "])
def test_a_point_as_people_type_it(text):
    assert read_point(RULERS, text) == (3.5, -2)


@pytest.mark.parametrize(
    ("text", "said"),
    [("3,5; 2", "decimals with a point"), ("3", "2 values"), ("3, nan", "b is ' nan'"), ("12, 0", "from 0 to 10")],
)
def test_a_bad_point_is_refused_in_plain_words(text, said):
    with pytest.raises(ValueError, match=said):
        read_point(RULERS, text)


def test_a_files_last_row_can_be_typed():
    years = np.arange(1959, 2025)
    table = oc.Dataset(pd.DataFrame({"year": years, "level": 2 * years - 3600}), "level")
    text = written(screen_of("figure1", Focus(point=(2024.0,)), table))
    assert "In row 66, year = 2024 gives ② level = 448" in text and "Solved rules: year = 1959" in text


def test_a_total_that_is_not_what_is_drawn_is_followed_by_the_step_between():
    screen = screen_of("inference", Focus(point=(-10.0, -10.0)), function="booth", method="fcm", clusters=1)
    *_, total, shift, answer = cells_of(screen.pictures["inference"])
    assert (total[0], shift[0]) == ("Total", "Shift")
    assert np.add(numbers_in(total[-1]), numbers_in(shift[-1])) == pytest.approx(numbers_in(answer[-1]))
    assert numbers_in(answer[-1]) == pytest.approx(screen.scene.construction.learned["fcm"][0], abs=0.001)


def test_what_is_left_out_is_counted():
    screen = formula("sin(5*x)", (3.0,), "inference", first_batch=200, clusters=0, degree="auto")
    assert "first 4 of 16 answers" in text_of(screen.pictures["inference"].table())
    assert re.search(r"true type-II: x = ([\d.]+ (or|and) ){4}12 more", written(screen))
    mined = formula("x1*x2 + x3 - x4", view="rules", method="fcm")
    assert "terms of x1 only. Those of x2, x3, x4, y" in text_of(mined.pictures["rules"].table())


def test_a_lesson_steps_aside_unless_it_asked_for_the_change():
    curve, noise = LESSONS["curve"], LESSONS["noise"]
    assert curve.holds_for(curve.request.settings) and not curve.holds_for(curve.request.settings.changed(scheme="T2"))
    lab = LabState(request=noise.request)
    Player(lab).show_now()
    lab.configure(clusters=3)
    assert noise.holds_for(lab.settings)
    assert (len(lab.snapshot.scene.rules), len(lab.snapshot.scene.model.y_)) == (3, 60)
