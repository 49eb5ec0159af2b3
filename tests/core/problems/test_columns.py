import numpy as np
import pandas as pd
import pytest

import oppcore as oc
from oppcore.problems.columns import likely_output

HEAT = [3, 1, 6, 2, 5, 4]
DAYS = pd.date_range("2026-03-09", periods=6)


def through_a_file(**columns):
    return oc.read_table(pd.DataFrame(columns).to_csv(index=False).encode())


@pytest.mark.parametrize(
    ("name", "values", "is_input"),
    [
        ("", [0, 1, 2, 3, 4, 5], False),
        ("Unnamed: 0", [7, 2, 9, 30, 4, 5], False),
        ("No.", [1, 2, 3, 4, 5, 6], False),
        ("Run", [1, 2, 3, 4, 5, 6], False),
        ("pressure", [2.5] * 6, False),
        ("logged", DAYS, False),
        ("dose", [1, 2, 3, 4, 5, 6], True),
        ("Run", [1, 1, 1, 2, 2, 2], True),
        ("index", [1.3, 1.4, 1.5, 1.6, 1.7, 1.8], True),
        ("elapsed", [f"00:{5 * k:02}:00" for k in range(6)], True),
        ("clock", [f"14:{5 * k:02}:00" for k in range(6)], False),
        ("lap", [f"0:0{k}:30" for k in HEAT], True),
        ("sown", DAYS[:2].repeat(3), True),
    ],
)
def test_default_inputs(name, values, is_input):
    table = through_a_file(**{name: values}, heat=HEAT, gain=np.square(HEAT))
    dataset, first = oc.Dataset(table, "gain"), table.columns[0]
    assert dataset.inputs == ((first, "heat") if is_input else ("heat",))
    assert is_input or repr(first) in dataset.notes[0]
    assert oc.Dataset(table, "gain", [first]).inputs == (first,)


def test_row_numbers_serve_alone_but_not_in_place_of_a_column_with_a_typo():
    assert oc.Dataset(through_a_file(run=range(6), unc=1, gain=HEAT), "gain").inputs == ("run",)
    with pytest.raises(ValueError, match="line 7 holds '4o'"):
        oc.Dataset(through_a_file(run=range(6), heat=[*HEAT[:5], "4o"], gain=HEAT), "gain")


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d %H:%M"]
)
def test_dates_are_days_inside_and_dates_outside(form):
    table = through_a_file(day=[*DAYS.strftime(form), "n/a"], gain=[*HEAT, 1])
    dataset = oc.Dataset(table, likely_output(table))
    assert dataset.X[:, 0].tolist() == list(range(20521, 20527)) and dataset.lines.tolist() == [2, 3, 4, 5, 6, 7]
    shown = dataset.with_dates(pd.DataFrame({"opposite day": [20522.7], "gain": [3.0]}))
    assert shown.iloc[0].tolist() == ["2026-03-11", 3.0]


def test_times_of_day_are_kept_in_a_table_of_ones_own():
    dataset = oc.Dataset(pd.DataFrame({"at": pd.date_range("2026-03-09", periods=6, freq="7min"), "y": HEAT}), "y")
    assert dataset.with_dates(pd.DataFrame({"at": dataset.X[:, 0]}))["at"][1] == "2026-03-09 00:07:00"
    assert dataset.lines is None


@pytest.mark.parametrize(
    ("days", "message"),
    [
        (["01/02/2026", "01/03/2026"], "line 2 .* ambiguous"),
        (["2026-02-28", "2026-02-30"], "line 3 .* no date"),
        (["26/03/05", "26/03/06"], "line 2 .* year may come first"),
        (["25/12/01", "26/01/01"], "year may come first"),
        (["23:55:00", "00:05:00"], "line 3 .* past midnight"),
        (["00:05:00", "00:65:00"], "line 3 .* no time"),
    ],
)
def test_unclear_dates_are_refused(days, message):
    with pytest.raises(ValueError, match=message):
        oc.Dataset(through_a_file(day=days, y=[1, 2]), "y")


@pytest.mark.parametrize(
    ("cells", "hours", "middle"),
    [
        (["2026-03-01T05:00:00+01:00", "2026-03-01T09:00:00+02:00"], 3, "2026-03-01 06:30:00+01:00"),
        (["2026-03-01T00:00Z", "2026-03-02T00:00Z"], 24, "2026-03-01 12:00:00+00:00"),
        (pd.date_range("2026-03-01", periods=2, tz="-03:30"), 24, "2026-03-01 12:00:00-03:30"),
        (["3/13/2026", "3/13/2026 6:00"], 6, "2026-03-13 03:00:00"),
        (["3/13/2026 6:00:00 PM", "3/14/2026"], 6, "2026-03-13 21:00:00"),
        (["0:00:00", "51:00:00"], 51, "25:30:00"),
        (pd.to_timedelta([0, 51], "h"), 51, "25:30:00"),
    ],
)
def test_times_are_answered_as_they_were_given(cells, hours, middle):
    dataset = oc.Dataset(pd.DataFrame({"at": cells, "y": [1, 2]}), "y")
    assert np.ptp(dataset.X) * 24 == pytest.approx(hours)
    shown = dataset.with_dates(pd.DataFrame({"at": [dataset.X.mean(), np.nan]}))["at"]
    assert shown[0] == middle and pd.isna(shown[1])
    assert dataset.date_forms["at"].days(middle) == pytest.approx(dataset.X.mean(), abs=1e-8)


def test_one_name_needs_no_list():
    data = oc.Dataset(pd.DataFrame({"wind": [1, 2, 3], "air": [5, 3, 4], "power": [1, 8, 27]}), "power", "wind")
    model = oc.OppositeLearner().fit(data.X, data.y).set_names("wind", pd.Index(["power"]))
    assert data.inputs == model.inputs_ == ("wind",) and model.outputs_ == ("power",)


def test_a_table_whose_columns_are_numbers_prints():
    assert "2 from 0, 1" in repr(oc.Dataset(pd.DataFrame([[1.5, 2, 3], [2.5, 1, 4], [0.5, 7, 9]]), 2))
