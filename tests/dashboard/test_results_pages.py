"""What the Paper and Optimise pages say."""

import re

import pandas as pd
import pytest

import oppcore as oc
from oppapp.pages.dashboard import Dashboard
from oppapp.state.lab import RunRequest
from oppapp.state.links import Link
from oppapp.state.settings import Settings
from oppapp.views.paper import guess_table
from oppapp.views.race import verdict
from oppcore.experiments import guess_errors
from oppcore.optimize.standings import standings


def race(spread=0.0, **medians):
    rows = [
        (name, 100 * (step + 1), value, value - spread, value + spread)
        for name, values in medians.items()
        for step, value in enumerate(values)
    ]
    return standings(pd.DataFrame(rows, columns=["opposition", "evaluations", "median", "lower", "upper"]))


@pytest.mark.parametrize(
    ("ranked", "said"),
    [
        (
            race(none=[9, 7, 5, 4], quasi=[9, 4, 2, 1]),
            "Quasi wins. .* 1, against 4 .* 400 .* 200: .* 2.00×.$",
        ),
        (race(2, none=[9, 7, 5, 4], quasi=[9, 4, 2, 1]), "Quasi wins narrowly.*quartiles overlap"),
        (race(type2=[0, -2, -3 - 1e-15], type1=[-3, -3, -3]), "Type-I wins. Type-II, the next, ends as low.* 3.00×"),
        (race(none=[1e5 + 3, 1e5 + 2], type1=[1e5 + 3, 1e5 + 1]), "is 100001, against 100002"),
        (race(none=[1, 0], type1=[2, 0]), "Plain DE and Type-I tie"),
        (race(random=[2, 1]), "Random jumps ran alone"),
    ],
)
def test_the_verdict_names_the_winner_and_the_margin(ranked, said):
    assert re.search(said, verdict(ranked).striptags())


@pytest.mark.parametrize(("function", "raced"), [("f4", "ackley"), ("booth", "booth"), ("file", "mine")])
def test_optimise_opens_on_the_labs_problem_unless_that_tells_nothing(function, raced):
    request = RunRequest(Settings(function=function), oc.Problem(lambda X: X[:, 0] ** 2, [(0, 1)], name="mine"))
    page = Dashboard(Link(request, "optimise", {"race": ("none",), "evaluations": 500})).pages["optimise"]
    assert f"{raced}, off centre; 500 evaluations" in page._experiment.made_with.content


def cells(table):
    rows = re.findall("<tr.*?</tr>", str(table).partition("<tbody>")[2])
    return [[re.sub("<.*?>", "", cell) for cell in re.findall("<td>(.*?)</td>", row)] for row in rows]


def test_each_published_run_stands_beside_a_measured_one():
    measured = guess_errors(["genfis3"], functions=["booth"])
    first, *_, medians = cells(guess_table("booth", measured))
    assert first[1::2] == ["448.78 ± 460.46", "1930 ± 612.73", "432.54 ± 444.9"]
    means = measured[measured["run"] == 1].set_index("point")["mean"][["guess", "genfis3", "type-I"]]
    assert [float(cell.split()[0]) for cell in first[2::2]] == pytest.approx(means.tolist(), rel=1e-3)
    assert medians[1::2] == ["422.2", "2000", "400.88"]
    assert cells(guess_table("bukin6", None))[0][1::2] == ["not published"] * 3
