"""`find` with targets, fixed inputs, bounds and several outputs, and the digits that it prints."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oppcore as oc
from oppapp.cli import main
from oppcore.io.rounding import rounded

rng = np.random.default_rng(0)
a, b = rng.uniform(10, 40, (2, 150)).round(1)
MIX = pd.DataFrame({"a": a, "b": b, "c": (100 - a - b).round(1), "heat": rng.uniform(0, 1, 150)})
MIX["y"] = (2 * a + b * MIX.heat + rng.normal(0, 0.5, 150)).round(2)


@pytest.fixture
def find(tmp_path, capsys):
    def run(table, options, code=0):
        table.to_csv(tmp_path / "in.csv", index=False)
        assert main(["find", str(tmp_path / "in.csv"), "--output", "y", *options.split()]) == code
        out, err = capsys.readouterr()
        return (pd.read_csv(io.StringIO(out)) if out else None), err

    return run


def test_a_target_is_reached_with_short_numbers_that_keep_the_sum_the_bounds_and_what_is_fixed(find):
    found, err = find(MIX, "--target 60 --fixed HEAT --bounds b=15:30")
    answers = found[["opposite a", "opposite b", "opposite c"]]
    assert found["opposite heat"].equals(found.heat) and found["opposite b"].between(15, 30).all()
    np.testing.assert_allclose(answers.sum(axis=1), 100, atol=1e-9)
    np.testing.assert_allclose(2 * found["opposite a"] + found["opposite b"] * found.heat, 60, atol=0.6)
    assert answers.equals(answers.round(3)) and found.low.equals(found.low.round(2)) and found.reached.all()
    assert "typically off by 0.5" in err


def test_rounding_is_not_felt_and_the_library_agrees(find):
    found, inputs = find(MIX, "")[0], ["a", "b", "c", "heat"]
    model = oc.OppositeLearner().fit(MIX[inputs], MIX.y)
    exact = model.opposite_table(MIX[inputs], MIX.y)
    shift = model.rules_.predict(found[[f"opposite {name}" for name in inputs]].to_numpy())[:, 0] - exact.predicted
    assert (shift.abs() <= 0.026 * (exact.high - exact.low)).all() and found.reached.equals(exact.reached)


def test_a_column_of_targets_is_no_input_and_a_row_needs_no_output(find):
    table = pd.DataFrame({"x": np.arange(1, 21), "y": np.arange(1, 21.0) ** 2, "low": np.arange(20.0, 0, -1) * 7})
    table.loc[3, "y"] = table.loc[5, "low"] = np.nan
    table.loc[0, "low"] = 999
    found, err = find(table, "--target low")
    np.testing.assert_allclose(found["opposite x"], np.sqrt(table.low.clip(upper=400)), rtol=1e-9)
    assert found["why no answer"].dropna().to_dict() == {5: "no number for low"} and "low (new)" in found
    assert "1 of 19 answers fall short" in err and {"x from", "x to"} < set(found)


def test_an_answer_that_is_copied_names_its_line(find):
    table = pd.DataFrame({"x": rng.random(40).round(8), "y": np.r_[np.nan, rng.random(39)]})
    found = find(table, "")[0].dropna(subset="copied from line")
    assert len(found) and found["opposite x"].tolist() == table.x[found["copied from line"] - 2].tolist()


def test_several_outputs(find):
    table = MIX[["a", "b"]].assign(y=a + b, z=a - b)
    found = find(table, "--output z --target 50 -4")[0]
    np.testing.assert_allclose(found[["opposite a", "opposite b", "predicted z"]], [[23, 27, -4]] * 150, atol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method fcm --fixed a", "fcm learns only"),
        ("--method ets --target 3", "ets learns only"),
        ("--target 1 2", "one for each"),
        ("--target nan", "finite"),
        ("--target 1,5", "a number such as 2.5"),
        ("--fixed y", "no input"),
        ("--bounds 1:2", "speed=1:4"),
        ("--bounds a=30:20", "reversed"),
        ("--bounds heat=5:6", "tell nothing"),
        ("--output y", "used twice"),
    ],
)
def test_bad_questions(find, options, message):
    assert message in find(MIX, options, 1)[1]


@settings(derandomize=True, max_examples=100)
@given(st.floats(-1e90, 1e90), st.integers(-40, 40))
def test_rounding_moves_a_value_by_half_a_step_at_most(value, power):
    assert abs(rounded(np.array([value]), 2 * 10.0**power)[0] - value) <= 0.5001 * 10.0**power + 1e-14 * abs(value)
