import contextlib
import math
import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oppcore.problems.catalogue import PROBLEMS
from oppcore.problems.formulas.arithmetic import FUNCTIONS
from oppcore.problems.formulas.compiler import compile_formula, count_inputs
from oppcore.problems.problem import Problem

X = 0.7
SQUARE = [(-1, 2), (-1.5, 1)]


def value_at(text, *point):
    return Problem.from_formula(text, [(x, x + 0.01) for x in point])([point])[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2*sin(x)", X**2 * math.sin(X)),
        ("Y = SIN(X)**2", math.sin(X) ** 2),
        ("f(x) = -x^2", -(X**2)),
        ("y = f(x) = 2^-x", 2**-X),
        ("=2^3^x", 2**3**X),
        ("1 - x - 2 / x / 4", 1 - X - 0.5 / X),
        ("2x + 3(x+1) + 2 sin(x)", 5 * X + 3 + 2 * math.sin(X)),
        ("(x+1)(x-1)x", (X**2 - 1) * X),
        ("2pix + xe^x + xsin(x)", X * (2 * math.pi + math.exp(X) + math.sin(X))),
        ("1e-3x + 2E2 + .5 + 2e", X / 1000 + 200.5 + 2 * math.e),
        ("3×x² − π·x⁻¹ ÷ 2", 3 * X**2 - math.pi / X / 2),
        ("2²x + x^2cos(x)", 4 * X + X**2 * math.cos(X)),
        ("2|x - 1| + ||x| - 3|", 2 * 0.3 + 2.3),
        ("√x + √(x + 1)", X**0.5 + 1.7**0.5),
        ("np.exp(x) + math.pi", math.exp(X) + math.pi),
        ("e^{-x} * [x + 1]", math.exp(-X) * 1.7),
        ("max(x, 3, 2) + min(x, 1) + pow(x, 3) + 5 % x + mod(-x, 1)", 3 + X + X**3 + 5 % X + 0.3),
        ("ln(x) + sign(-x) + sgn(x) + abs(-x) + round(x)", math.log(X) + X + 1),
        ("sec(x) + 2csc(x) + 3cot(x)", 1 / math.cos(X) + 2 / math.sin(X) + 3 / math.tan(X)),
    ],
)
def test_reads_what_people_type(text, expected):
    assert value_at(text, X) == pytest.approx(expected)


@pytest.mark.parametrize("name", [n for n in FUNCTIONS if hasattr(math, n.replace("arc", "a"))])
def test_functions_agree_with_the_standard_library(name):
    args = (1.7, 3) if name == "pow" else (1.7,) if "cosh" in name else (X,)
    text = f"{name}(x, 3)" if name == "pow" else f"{name}(x)"
    assert value_at(text, args[0]) == pytest.approx(getattr(math, name.replace("arc", "a"))(*args))


def test_several_inputs():
    assert value_at("f(x1, x2) = X_1^2 + 3x₂ + x1x2", 2, 5) == 29
    assert [count_inputs(text) for text in ("x", "x1", "x3 + x1", "f(x1,x2) = x20")] == [1, 1, 3, 20]


@pytest.mark.parametrize("name", PROBLEMS)
def test_catalogue_formulas_agree_with_their_problems(name):
    problem = PROBLEMS[name]
    points, y = problem.sample(50)
    assert count_inputs(problem.formula) == problem.n_inputs
    np.testing.assert_allclose(Problem.from_formula(problem.formula, problem.bounds)(points), y, atol=1e-9)


def test_survives_pickling_and_does_not_alias_its_input():
    points = np.array([[3.0]])
    assert pickle.loads(pickle.dumps(compile_formula("x" + "+x" * 900, np.array([[0, 5.0]]))))(points) == 2703
    assert not np.shares_memory(compile_formula("x", np.array([[0, 5.0]]))(points), points)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2*sni(x)", r"position 3 \('sni'\).*Did you mean sin"),
        ("ex(x)", "Did you mean exp"),
        ("sine(x)", "Did you mean sin"),
        ("x + y", r"position 5 \('y'\).*x1, x2"),
        ("gamma(x)", "The functions are"),
        ("(x + 1", "position 1.*never closed"),
        ("x + 1)", "position 6.*no partner"),
        ("x +", "position 4.*the end"),
        ("x 2", "position 3.*operator"),
        ("1,5*x", "position 2.*point"),
        ("x^2 = 4", "position 5.*right-hand side"),
        ("x!", "position 2.*not allowed"),
        ("sin x", "brackets"),
        ("log(x, 2)", "one argument, not 2"),
        ("max(x)", "two or more"),
        ("1/2x", "two ways"),
        ("e^-2x", "two ways"),
        ("x + x2", "position 1.*number each"),
        ("x0", "x1 to x20"),
        ("x21", "x1 to x20"),
        ("1e999*x", "too large"),
        ("2 + pi", "no variable"),
        ("9**9**9**9", "no variable"),
        (" ", "type one"),
        (None, "type one"),
        ("__import__('os').getcwd()", "unknown name"),
        ("x.__class__", "unknown name"),
        pytest.param("(" * 900 + "x" + ")" * 900, "nested", id="brackets"),
        pytest.param("-" * 1500 + "x", "nested", id="signs"),
        pytest.param("x^" * 900 + "x", "nested", id="powers"),
        pytest.param("x+" * 5000 + "x", "10,001 characters", id="long"),
    ],
)
def test_bad_text_is_explained(text, message):
    with pytest.raises(ValueError, match=message):
        count_inputs(text)
    with pytest.raises(ValueError, match=message):
        Problem.from_formula(text, [(1, 2)])


def test_inputs_must_fit_the_bounds():
    with pytest.raises(ValueError, match="'x3' at position 6"):
        Problem.from_formula("x1 + x3", SQUARE)
    with pytest.raises(ValueError, match="at most 20"):
        Problem.from_formula("x1", [(0, 1)] * 21)


@pytest.mark.parametrize(
    ("text", "bounds", "where"),
    [
        ("1 + log(x)", [(-1, 1)], "x = -1, where 'log(x)' (position 5)"),
        ("sqrt(x)", [(-1, 1)], "x = -1"),
        ("x^1.5", [(-1, 1)], "x = -1"),
        ("sin(x)/x", [(-1, 2.3)], "x = 0,"),
        ("1/(x-0.3137)", [(0, 1)], "x = 0.3137,"),
        ("1/(x-0.3137)^2", [(0, 1e6)], "x = 0.3137,"),
        ("(x-0.3137)^-2", [(0, 1)], "x = 0.3137,"),
        ("1/(x^2 - 0.6274x + 0.3137^2)", [(0, 1)], "x = 0.3137,"),
        ("1/(exp(-x)*(x-0.3137)^2)", [(0, 50)], "x = 0.3137,"),
        ("ln(abs(x^2 - 2))", [(0, 2)], "x = 1.41421,"),
        ("1/(1 + sin(x))", [(0, 6)], "x = 4.71239,"),
        ("tan(x)", [(0, 3)], "x = 1.5708,"),
        ("tan(x)", [(0, math.pi / 2)], "x = 1.5708,"),
        ("sqrt((x-0.3137)^2 - 1e-12)", [(0, 1)], "x = 0.3137,"),
        ("asin(1.000000001*sin(x))", [(0, 3)], "x = 1.57"),
        ("1/(x1-x2)", SQUARE, "undefined at x1"),
        ("1/(x1-x2-0.3137)^2", SQUARE, "undefined at x1"),
        ("1/(x1^2 + (x2-0.3137)^2)", SQUARE, "x2 = 0.3137,"),
        ("1/((x1+2x2-0.7)^2 + (2x1+x2-0.5)^2)", SQUARE, "x1 = 0.1, x2 = 0.3,"),
        ("1/(" + "+".join(f"(x{i}-0.31)^2" for i in range(1, 21)) + ")", [(0, 1)] * 20, "x20 = 0.31,"),
        ("exp(x)", [(0, 1000)], "too large at x = 1000"),
        ("x + 9**9**9**9", [(0, 1)], "too large"),
    ],
)
def test_undefined_places_are_named(text, bounds, where):
    with pytest.raises(ValueError, match=re.escape(where)):
        Problem.from_formula(text, bounds)


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("1/(x^2 + 1e-12)", [(-1, 1)]),
        ("1/((x-0.3137)^2 + 1e-20)", [(0, 1)]),
        ("1/x + ln(x)", [(1e-30, 1)]),
        ("1/exp(-x^2)", [(-10, 10)]),
        ("1/(1 + exp(-1000x))", [(-5, 5)]),
        ("1/(floor(x) + 0.5)", [(-3, 3)]),
        ("1/(1.0001 + sin(x))", [(0, 100)]),
        ("tan(x)", [(-1.57, 1.57)]),
        ("sqrt(0.01 - x^2)", [(-0.1, 0.1)]),
        ("(x^2 - 0.2x + 0.01)^0.5", [(0, 1)]),
        ("acos(sin(x)^2 + cos(x)^2) + x", [(0, 9)]),
        ("x^x + x^0", [(0, 2)]),
        ("x^3 + cbrt(x)", [(-2, 2)]),
        ("1/(x1 - x2)", [(1.001, 2), (0, 1)]),
        ("sqrt(x1^2 - 2x1x2 + x2^2)", SQUARE),
        ("x1/x2", [(0, 1), (2, 2)]),
    ],
)
def test_near_misses_are_accepted(text, bounds):
    assert np.isfinite(Problem.from_formula(text, bounds).sample(200)[1]).all()


def test_outside_its_domain_a_formula_has_no_value():
    assert np.isnan(compile_formula("sqrt(x)", np.array([[0, 1.0]]))(np.array([[-1e-9]]))).all()


def test_the_most_demanding_formula_is_accepted():
    inner = "+".join(f"1/(2+sin(9x{i % 20 + 1}x{i % 7 + 1}))" for i in range(90))
    problem = Problem.from_formula("sqrt(" * 40 + inner + ")" * 40, [(0, 9)] * 20)
    assert problem(np.zeros(20)) == pytest.approx(45 ** (0.5**40))


@given(
    st.floats(-50, 50).map(lambda x: round(x, 12)),
    st.floats(0.01, 100),
    st.sampled_from(["1/(D)", "1/(D)^2", "ln(|D|)", "(D)^-4"]),
)
def test_a_pole_is_refused_exactly_when_it_is_inside(pole, reach, pattern):
    text = pattern.replace("D", f"x - {pole!r}")
    Problem.from_formula(text, [(pole + 0.001, pole + reach)])
    with pytest.raises(ValueError, match=r"undefined|too large"):
        Problem.from_formula(text, [(pole - 0.37 * reach, pole + reach)])


def _combine(parts):
    pairs = st.tuples(parts, st.sampled_from(["+", "-", "*", "/", "**"]), parts).map("".join)
    return pairs | st.builds(str.format, st.sampled_from(["({})", "-{}", "sin({})", "exp({})"]), parts)


@settings(max_examples=200)
@given(st.recursive(st.sampled_from(["x", "2.", "0.3", "1e-1", "pi"]), _combine, max_leaves=8))
def test_precedence_matches_python(text):
    text = f"x+{text}"
    try:
        expected = eval(text, {**vars(math), "x": X})  # the text comes from the strategy above
    except ArithmeticError, TypeError:
        return
    try:
        found = compile_formula(text.replace("**", "^").upper(), np.array([[X, X]]))(np.array([[X]]))[0]
    except ValueError:
        assert isinstance(expected, complex) or abs(expected) > 1e12 or "sin(pi)" in text
    else:
        assert found == pytest.approx(expected, rel=1e-6)


PIECES = [*"x12.e+-*/^%()[]|,= ²⁻π√_", "x2", "sin", "ln", "max", "**", "1e308"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=20))
def test_any_text_gives_numbers_or_a_value_error(text):
    func = None
    with contextlib.suppress(ValueError):
        func = compile_formula(text, np.array([[1.0, 2], [1, 2]]))
    assert func is None or np.isfinite(func(np.array([[1.0, 1], [2, 2]]))).all()
