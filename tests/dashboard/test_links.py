import math
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oppapp.state.choices import CHOICES
from oppapp.state.lab import RunRequest
from oppapp.state.lessons import LESSONS
from oppapp.state.links import Link, read_link
from oppapp.state.scene import Focus
from oppapp.state.settings import SETTINGS, Settings, parse_bounds


def test_a_link_comes_back_as_it_left():
    settings = Settings(function="formula", formula="x1+x2^2 & #%", bounds="0, 1; 2, 3", noise=0.05, ends=False, seed=9)
    focus = Focus(point=(0.1, 2 / 3), rule=0, axes=(1, 0), errors="along x", wording="equations")
    link, complaint = read_link(dict(parse_qsl(Link(RunRequest(settings, step=0, focus=focus), "rules").query()[1:])))
    assert (link.request.settings, link.request.focus, link.request.step, link.page, complaint) == (
        settings,
        focus,
        0,
        "rules",
        "",
    )


def test_a_pages_choices_come_back_as_they_left():
    choices = {"race": ("quasi", "centroid"), "off_centre": False, "evaluations": 500, "table1_method": "all"}
    query = Link(RunRequest(), choices=choices).query()
    assert query == "?race=quasi,centroid&off_centre=false&evaluations=500&table1_method=all"
    link, complaint = read_link(dict(parse_qsl(f"{query[1:]}&watch=nobody")))
    assert link.choices == choices and "'nobody'" in complaint


def test_bad_fields_are_reported_and_good_ones_kept():
    link, complaint = read_link(
        {"budget": "-4", "function": "F4", "noise": "nan", "colour": "red", "x": "a", "seed": "3"}
    )
    assert link.request.settings == Settings(function="f4", seed=3)
    assert all(word in complaint for word in ("budget is -4", "noise is nan", "'colour'", "x is 'a'"))


@given(
    st.dictionaries(
        st.sampled_from([*SETTINGS, *CHOICES, "x", "step", "axes", "rule", "page"]),
        st.text() | st.floats().map(str) | st.integers().map(str),
    )
)
def test_any_link_gives_settings_that_pass_their_own_checks(fields):
    link, _ = read_link(fields)
    assert read_link(dict(parse_qsl(link.query()[1:], keep_blank_values=True)))[1] == ""


@pytest.mark.parametrize("text", ["-1, 2pi", "[-1, 2*pi]", "(-1 2π)", "−1 to 2PI", "-1..4pi/2", "-1;2pi"])
def test_bounds_as_people_type_them(text):
    assert parse_bounds(text) == [(-1, 2 * math.pi)]


@pytest.mark.parametrize(
    ("bounds", "message"),
    [("1", "pairs"), ("a, b", "'a'"), ("0,5; 2,5", "decimals with a point"), ("3, 1", "reversed")],
)
def test_bad_bounds(bounds, message):
    with pytest.raises(ValueError, match=message):
        Settings(function="formula", bounds=bounds).source(None)


def test_a_link_holds_the_lesson_the_speed_and_the_theme():
    lesson = LESSONS["noise"]
    moved = replace(lesson.request, settings=lesson.request.settings.changed(clusters=12))  # back to the default
    link, complaint = read_link(dict(parse_qsl(Link(moved, lesson="noise", speed=2, dark=True).query()[1:])))
    assert (link.request.settings, link.lesson, link.speed, link.dark, complaint) == (
        moved.settings,
        "noise",
        2,
        True,
        "",
    )


def test_the_name_of_a_lesson_alone_starts_it():
    link, _ = read_link({"lesson": "story", "theme": "dark"})
    assert (link.request, link.page, link.lesson) == (LESSONS["story"].request, "rules", "story")


def test_other_fields_change_a_lesson():
    link, _ = read_link({"step": "150", "rule": "2", "lesson": "Curve", "seed": "3"})
    assert link.request.settings == LESSONS["curve"].request.settings.changed(seed=3)
    assert (link.request.step, link.request.focus) == (150, Focus(point=(500.0,), rule=2))


@pytest.mark.parametrize("name", LESSONS)
def test_the_address_of_a_lesson_opens_the_same_screen_even_if_all_is_at_its_default(name):
    for settings in (LESSONS[name].request.settings, Settings()):
        link, _ = read_link(dict(parse_qsl(Link(RunRequest(settings), lesson=name).query()[1:])))
        assert (link.request.settings, link.request.step, link.request.focus) == (settings, None, None)
        assert (link.page, link.lesson) == ("lab", name)
