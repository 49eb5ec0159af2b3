"""The built-in problems. An entry added here appears in the menus and in the shared tests."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from oppcore.checks import Array, look_up, quote
from oppcore.problems.problem import Problem

PROBLEMS: dict[str, Problem] = {}  # one output each, which programs that loop over them count on
MULTI_OUTPUT_PROBLEMS: dict[str, Problem] = {}
_FUNCTIONS: dict[str, tuple[Any, Any]] = {}  # f and its inverse; a problem refers to them by name, so it can be pickled


def get_problem(name: str) -> Problem:
    """A built-in problem.

    Parameters
    ----------
    name : str
        f1 to f9, figure1, ackley, booth, bukin4, bukin6, or another key of `PROBLEMS` or
        `MULTI_OUTPUT_PROBLEMS`, in any letter case.

    Returns
    -------
    Problem
    """
    return look_up(PROBLEMS | MULTI_OUTPUT_PROBLEMS, name, "problem")


def as_problem(problem: object) -> Problem:
    """A `Problem` as it is, or the built-in one of that name."""
    if not isinstance(problem, Problem | str):
        raise ValueError(f"problem is {quote(problem)}; give the name of a built-in one, or Problem(func, bounds).")
    return get_problem(problem) if isinstance(problem, str) else problem


def _add(
    name: str,
    formula: str,
    summary: str,
    func: Callable[..., Array],
    inverse: Callable[[Array], Array] | None = None,
    bounds: Sequence[tuple[float, float]] = ((1, 1000),),
) -> None:
    _FUNCTIONS[name] = func, inverse
    PROBLEMS[name] = Problem(
        partial(_evaluate, name),
        bounds,
        name=name,
        formula=formula,
        summary=summary,
        inverse=inverse and partial(_invert, name),
        batched=True,
    )


def _evaluate(name: str, X: Array) -> Array:
    return _FUNCTIONS[name][0](*X.T)


def _invert(name: str, y: Array) -> Array:
    return _FUNCTIONS[name][1](y)


def _f7_inverse(y: Array) -> Array:
    half = y / 2 - 29 / 54
    root = np.cbrt(half + np.sqrt(half**2 - 1 / 729))
    return root + 1 / (9 * root) - 1 / 3


def _ackley(x1: Array, x2: Array) -> Array:
    funnel = 20 * (1 - np.exp(-0.2 * np.sqrt((x1**2 + x2**2) / 2)))
    return funnel + np.e - np.exp((np.cos(2 * np.pi * x1) + np.cos(2 * np.pi * x2)) / 2)


def _arm(angles: Array) -> Array:
    upper, fore = angles[:, 0], angles.sum(axis=1)
    return np.column_stack([np.cos(upper) + 0.8 * np.cos(fore), np.sin(upper) + 0.8 * np.sin(fore)])


_TO_TEN = ((0, 10),)
_BUKIN_BOX = ((-15, -5), (-3, 3))

_add(
    "figure1",
    "x/4 - 4*cos(3*sqrt(x))",
    "A curve that folds twice: most points have three opposites.",
    lambda x: x / 4 - 4 * np.cos(3 * np.sqrt(x)),
    bounds=((0, 9),),
)
_add("f1", "(2*x + 8)^3", "A steep cubic.", lambda x: (2 * x + 8) ** 3, lambda y: (np.cbrt(y) - 8) / 2)
_add("f2", "ln(x + 3)", "Rises fast, then slowly.", lambda x: np.log(x + 3), lambda y: np.exp(y) - 3)
_add("f3", "2*x", "A straight line: the two kinds of opposite agree.", lambda x: 2 * x, lambda y: y / 2)
_add("f4", "x^2", "A parabola: the simplest case where type-I is wrong.", np.square, np.sqrt)
_add("f5", "sqrt(x)", "The inverse of a parabola.", np.sqrt, np.square)
_add("f6", "x^1.5", "Gently curved.", lambda x: x**1.5, lambda y: y ** (2 / 3))
_add("f7", "x^3 + x^2 + 1", "A cubic with an awkward inverse.", lambda x: x**3 + x**2 + 1, _f7_inverse)
_add("f8", "1/x", "Nearly all of its range is spent next to x = 1.", lambda x: 1 / x, lambda y: 1 / y)
_add("f9", "sqrt(x + 1)/3", "A shifted root.", lambda x: np.sqrt(x + 1) / 3, lambda y: 9 * y**2 - 1)
_add(
    "plateau",
    "min(max(x - 2, 0), 5)^2",
    "Flat at both ends: an opposite can be a whole stretch.",
    lambda x: np.clip(x - 2, 0, 5) ** 2,
    bounds=_TO_TEN,
)
_add(
    "step",
    "x + 3*floor(x/6)",
    "A jump: some outputs are never reached.",
    lambda x: x + 3 * np.floor(x / 6),
    bounds=_TO_TEN,
)
_add(
    "peak",
    "1/(1 + (x - 4)^2/2)",
    "One peak: two opposites, one on each flank.",
    lambda x: 1 / (1 + (x - 4) ** 2 / 2),
    bounds=_TO_TEN,
)
_add("kink", "abs(x - 4)", "A sharp corner between two lines.", lambda x: np.abs(x - 4), bounds=_TO_TEN)
_add(
    "ackley",
    "20 - 20*exp(-0.2*sqrt((x1^2 + x2^2)/2)) + e - exp((cos(2*pi*x1) + cos(2*pi*x2))/2)",
    "A narrow funnel in a rippled plain.",
    _ackley,
    bounds=((-35, 35), (-35, 35)),
)
_add(
    "booth",
    "(x1 + 2*x2 - 7)^2 + (2*x1 + x2 - 5)^2",
    "A tilted bowl.",
    lambda x1, x2: (x1 + 2 * x2 - 7) ** 2 + (2 * x1 + x2 - 5) ** 2,
    bounds=((-10, 10), (-10, 10)),
)
_add(
    "bukin4",
    "100*x2^2 + 0.01*abs(x1 + 10)",
    "Bukin N.4, a valley: opposites lie on both walls, and their average on the floor.",
    lambda x1, x2: 100 * x2**2 + 0.01 * np.abs(x1 + 10),
    bounds=_BUKIN_BOX,
)
_add(
    "bukin6",
    "100*sqrt(abs(x2 - 0.01*x1^2)) + 0.01*abs(x1 + 10)",
    "Bukin N.6, a sharp, curved trench.",
    lambda x1, x2: 100 * np.sqrt(np.abs(x2 - 0.01 * x1**2)) + 0.01 * np.abs(x1 + 10),
    bounds=_BUKIN_BOX,
)
MULTI_OUTPUT_PROBLEMS["arm"] = Problem(
    _arm,
    ((0, 2.4), (0.3, 2.2)),
    name="arm",
    formula="across = cos(x1) + 0.8*cos(x1 + x2); up = sin(x1) + 0.8*sin(x1 + x2)",
    summary="Where a shoulder and an elbow put the hand. It sweeps an arch, so the opposite is often out of reach.",
    batched=True,
    outputs=("across", "up"),
)
