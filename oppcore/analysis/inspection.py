"""Questions about one point: what are its opposites, and how did the rules arrive at them?"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from oppcore.analysis.roots import Stretches
from oppcore.analysis.truth import DISTANCE, Judge, Truth, type1_for
from oppcore.checks import Array
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.fuzzy.variables import Variable
from oppcore.inversion.rows import NO_ROW
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.mined import Mined
from oppcore.opposites.schemes import Extent
from oppcore.problems.problem import Problem

_MOST_ROWS_FOLLOWED = 2000  # more than a chart has pixels
_HAS_A_SAY = 0.2  # of the strongest rule's share
POINTS_ON_A_CURVE, _POINTS_ON_A_SIDE = 601, 121  # of a backdrop


@dataclass(frozen=True)
class Construction:
    """Figure 1 in numbers: x → f(x) → the opposite output → the opposites.

    Outputs are plain numbers, or (m,) where there are several.
    """

    x: Array  # (d,)
    y: Any
    extent: Extent  # that the scheme uses: f's own where f is known, and otherwise the first model's
    wanted: Any
    type1: Array  # (d,)
    true: Stretches | None  # known only for a function of one input and one output
    exists: bool  # if not, f never gives the wanted output, and ``true`` has the nearest that it gives
    aims: dict[str, Any]  # method -> what it takes the opposite output to be
    learned: dict[str, Array]  # method -> (k, d)
    type1_output: Any  # what f gives there; NaN where f is unknown
    learned_outputs: dict[str, Array]


def construct(models: dict[str, OppositeLearner], judge: Judge | None, x: Array, y: Any) -> Construction:
    first, outputs = next(iter(models.values())), np.array([y], dtype=float)
    truth = judge if isinstance(judge, Truth) else None
    wanted = truth.wanted(first, outputs) if truth else first.opposite_output(outputs)
    type1 = truth.type1(first, x[None]) if truth else type1_for(first, x[None])
    learned = {name: model.all_opposites(x[None], outputs) for name, model in models.items()}
    solver = truth if truth and DISTANCE in truth.metrics else None

    def output_at(points: Array) -> Array:
        return truth.output_at(points) if truth else np.full((len(points), *np.shape(y)), np.nan)

    return Construction(
        x=x,
        y=_only(outputs),
        extent=truth.extent(first) if truth else first.output_extent_,
        wanted=_only(wanted),
        type1=type1[0],
        true=solver.opposites(wanted) if solver else None,
        exists=bool(solver.has_opposite(wanted)[0]) if solver else True,
        aims={name: _only(model.opposite_output(outputs)) for name, model in models.items()},
        learned=learned,
        type1_output=_only(output_at(type1)),
        learned_outputs={name: output_at(points) for name, points in learned.items()},
    )


def _only(outputs: Array) -> Any:
    return float(outputs[0]) if outputs.ndim == 1 else outputs[0]


def local_models(model: OppositeLearner, n_points: int = 7) -> tuple[Array, Array]:
    """What each rule proposes across its reach, for a model of one input: x and proposal, each (r, points).

    Rules of mined pairs also take y, which here follows the samples. NaN marks where that leaves the rule.
    """
    rules = model.rules_
    scale = next(iter(rules.words.extents or rules.consequent(0).variables), Variable.of(0)).scales[0]
    low, high = (scale.forward(end[:, 0]) for end in rules.reach)
    x = scale.inverse(np.linspace(low, high, n_points))
    rows = np.arange(0, len(model.y_), 1 + len(model.y_) // _MOST_ROWS_FOLLOWED)
    rows = rows[np.argsort(model.X_[rows, 0])]
    y = np.column_stack([np.interp(x.ravel(), model.X_[rows, 0], each) for each in np.atleast_2d(model.y_[rows].T)])
    points = model.method_.strategy.rule_points(x.reshape(-1, 1), y).reshape(*x.shape, -1)
    proposals = rules.own_proposals(points)[:, :, 0]
    if points.shape[2] > 1:
        for row, shares in zip(proposals, map(rules.firing, points), strict=True):
            row[shares.diagonal() < _HAS_A_SAY * shares.max(axis=1)] = np.nan
    return x.T, proposals.T


def output_grid(
    problem: Problem, axes: tuple[int, ...], through: Array | None = None, fineness: int = 1
) -> tuple[list[Array], Array]:
    """f's first output on a regular grid over one or two inputs, with any others held at ``through``.

    Each step of the usual grid is cut into ``fineness`` steps.
    """
    held = np.zeros(problem.n_inputs) if through is None else through.copy()
    held[list(axes)] = 0
    return _output_grid(problem, axes, tuple(held.tolist()), fineness)


@lru_cache(maxsize=16)  # every frame asks for the same backdrop
def _output_grid(
    problem: Problem, axes: tuple[int, ...], held: tuple[float, ...], fineness: int
) -> tuple[list[Array], Array]:
    count = POINTS_ON_A_CURVE if len(axes) == 1 else _POINTS_ON_A_SIDE
    ticks = [np.linspace(low, high, (count - 1) * fineness + 1) for low, high in problem.bounds[list(axes)]]
    mesh = np.meshgrid(*ticks)
    points = np.tile(held, (mesh[0].size, 1))
    for axis, values in zip(axes, mesh, strict=True):
        points[:, axis] = values.ravel()
    return ticks, problem(points).reshape(*mesh[0].shape, -1)[..., 0]


@dataclass(frozen=True)
class Inference:
    """Equation 4 at one point, rule by rule. ``answer`` is Σ share · proposal.

    ``outcome`` is what the model makes of it: a mined opposite is kept to what is possible, and a prediction is
    shifted to agree with an exact sample nearby, or is that of the sample which it is ``copied`` from.
    """

    point: Array  # the rules' inputs
    shares: Array  # (r,)
    proposals: Array  # (r, m)
    answer: Array  # (m,)
    outcome: Array  # (m,)
    copied: bool


def infer_at(rules: RuleBase, points: Array, outcomes: Array, copied: np.ndarray) -> list[Inference]:
    parts = points, rules.firing(points), rules.proposals(points), rules.infer(points), outcomes, copied.tolist()
    return [Inference(*row) for row in zip(*parts, strict=True)]


def explain(model: OppositeLearner, x: Array, y: Any) -> list[Inference]:
    """The inference behind the opposites of x.

    Rules for mined pairs fire at (x, y). Rules for f fire at the opposite, where they give the wanted
    output: with one input there is one inference per branch.
    """
    strategy, outputs = model.method_.strategy, np.array([y], dtype=float)
    if issubclass(strategy, Mined):
        opposites = outcomes = model.all_opposites(x[None], outputs)
        copied = np.zeros(1, dtype=bool)
    else:
        answers = model.forward_.every(model.opposite_output(outputs).reshape(1, -1), x[None])
        opposites, outcomes, copied = answers.points, model.forward_.predicted(answers), answers.rows != NO_ROW
    points = strategy.firing_points(x, y, opposites)
    return infer_at(model.rules_, points, outcomes[: len(points)], copied[: len(points)])
