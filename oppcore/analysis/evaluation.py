"""Errors of opposites, against truth that no learner has a part in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from oppcore.analysis.naming import TYPE1, named
from oppcore.analysis.truth import DISTANCE, MISS, N_POINTS, Judge, Truth
from oppcore.checks import Array, quote
from oppcore.fuzzy.numerals import count_text
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.schemes import Extent
from oppcore.problems.catalogue import as_problem
from oppcore.problems.problem import Problem

UNAVOIDABLE = "miss_unavoidable"


@dataclass(frozen=True)
class Evaluation:
    """Opposites and their errors at some points, for type-I and each model, in the order of ``names``."""

    names: tuple[str, ...]
    wanted: Array  # (n,), or (n, m) for several outputs
    opposites: Array  # (names, n, d)
    reached: Array  # (names, n) or (names, n, m): the output at each opposite
    errors: dict[str, Array]  # metric -> (names, n)

    @classmethod
    def of(cls, judge: Judge, answers: dict[str, Array], wanted: Array, extent: Extent) -> Evaluation:
        """Judge each name's opposites (n, d) against the wanted outputs."""
        opposites = np.array(list(answers.values()))
        reached = judge.output_at(opposites.reshape(-1, opposites.shape[2])).reshape(len(opposites), *wanted.shape)
        errors = {MISS: misses(reached, wanted, extent)}
        if isinstance(judge, Truth) and DISTANCE in judge.metrics:
            errors[DISTANCE] = judge.distances(opposites, wanted)
        return cls(tuple(answers), wanted, opposites, reached, errors)

    def part(self, rows: slice) -> Evaluation:
        """The same for some of the points."""
        errors = {metric: values[:, rows] for metric, values in self.errors.items()}
        return Evaluation(self.names, self.wanted[rows], self.opposites[:, rows], self.reached[:, rows], errors)


def misses(reached: Array, wanted: Array, extent: Extent) -> Array:
    """How far outputs are from the wanted ones, (n,) or (n, m), in units of each output's range."""
    gaps = (reached - wanted) / (extent.high - extent.low)
    return np.abs(gaps) if wanted.ndim == 1 else np.linalg.norm(gaps, axis=-1)


def unavoidable_miss(truth: Truth, wanted: Array, extent: Extent) -> dict[str, float]:
    """With several outputs, the mean miss of the best inputs there are. With one, nothing."""
    if wanted.ndim == 1:
        return {}
    return {UNAVOIDABLE: float(misses(truth.problem.reachable.nearest(wanted)[0], wanted, extent).mean())}


def judge_models(judge: Judge, models: dict[str, OppositeLearner], X: Array, y: Array) -> Evaluation:
    """Type-I and models of one scheme meet one truth. What that takes from a model, it takes from the first."""
    first = next(iter(models.values()))
    answers = {TYPE1: judge.type1(first, X)} | {name: model.opposite(X, y) for name, model in models.items()}
    return Evaluation.of(judge, answers, judge.wanted(first, y), judge.extent(first))


def errors_from_range(
    truth: Truth, model: OppositeLearner | None, opposites: Array, wanted: Array, extent: Extent
) -> dict[str, float]:
    """The mean errors that a model would keep if it hit exactly the outputs that it aims at. None is type-I."""
    if model is None or np.array_equal(aimed := model.opposite_output(truth.y), wanted):
        return dict.fromkeys(truth.metrics, 0.0)
    errors = {MISS: misses(aimed, wanted, extent)}
    if DISTANCE in truth.metrics:
        errors[DISTANCE] = truth.distances(truth.roots.nearest(opposites[:, 0], aimed)[:, None], wanted)
    return {metric: float(values.mean()) for metric, values in errors.items()}


def evaluate(
    model: OppositeLearner | Sequence[OppositeLearner] | Mapping[str, OppositeLearner],
    problem: Problem | str,
    n_points: int = N_POINTS,
    *,
    true_range: str = "function",
) -> pd.DataFrame:
    """Measure the errors of type-I and of a fitted model, on fixed held-out points.

    Parameters
    ----------
    model : OppositeLearner, or a list or dict of them
        Several must share one scheme.
    problem : Problem or str
        The function that the model has learned.
    n_points : int, default 200
    true_range : {"function", "samples"}, default "function"
        Whose min, max and mean define the true opposite: f's over its bounds, or, as in the paper, those of the
        (first) model's samples.

    Returns
    -------
    DataFrame
        A row for type-I, then one per model. The columns are ``distance_mean`` and ``distance_std`` (one input
        only), ``miss_mean`` and ``miss_std``, then ``distance_from_range`` and ``miss_from_range``: the mean
        errors that would remain with perfect rules, because the model's range is not the true one. With several
        outputs, ``miss_unavoidable`` is the mean miss that no input could avoid, the joint opposite being out of reach.

    Examples
    --------
    >>> square = Problem.from_formula("x^2", [(0, 10)])
    >>> half = OppositeLearner().fit([0, 1, 2, 3, 4, 5], [0, 1, 4, 9, 16, 25])
    >>> evaluate(half, square).loc["inverse", ["miss_mean", "miss_from_range"]].round(2).tolist()
    [0.58, 0.58]
    """
    problem = as_problem(problem)
    models = named(model, "model", lambda each: _as_model(each).method_.name)
    _check_models(models, problem)
    truth = Truth(problem, n_points, true_range)
    evaluation = judge_models(truth, models, truth.X, truth.y)
    columns = {
        f"{metric}_{statistic}": getattr(evaluation.errors[metric], statistic)(axis=1)
        for metric in truth.metrics
        for statistic in ("mean", "std")
    }
    extent = truth.extent(next(iter(models.values())))
    from_range = [
        errors_from_range(truth, each, opposites, evaluation.wanted, extent)
        for each, opposites in zip([None, *models.values()], evaluation.opposites, strict=True)
    ]
    columns |= {f"{metric}_from_range": [each[metric] for each in from_range] for metric in truth.metrics}
    return pd.DataFrame(columns, index=list(evaluation.names)).assign(
        **unavoidable_miss(truth, evaluation.wanted, extent)
    )


def _as_model(model: object) -> OppositeLearner:
    if not isinstance(model, OppositeLearner):
        raise ValueError(f"model is {quote(model)}; give a fitted OppositeLearner, such as OppositeLearner(regressor).")
    return model


def _check_models(models: dict[str, OppositeLearner], problem: Problem) -> None:
    if TYPE1 in models:
        raise ValueError(f"{TYPE1} has a row of its own; give the model another name.")
    first = _as_model(next(iter(models.values())))
    for model in map(_as_model, models.values()):
        if model.scheme_ != first.scheme_:
            raise ValueError("The models have different schemes, and so different truths; evaluate each on its own.")
        for kind, count, own in (
            ("input", len(model.inputs_), problem.n_inputs),
            ("output", len(model.outputs_), problem.n_outputs),
        ):
            if count != own:
                raise ValueError(
                    f"The model has {count_text(count, kind)}, but the problem {problem.name} has "
                    f"{own}; give the problem that the model has learned."
                )
        if model.outputs_ != problem.outputs and set(model.outputs_) == set(problem.outputs):
            raise ValueError(
                f"The model has its outputs in another order than {quote(problem.outputs)}; fit it in this."
            )
        seen = model.limits_[:, : problem.n_inputs].T
        for name, (low, high), (start, end) in zip(problem.inputs, seen, problem.bounds, strict=True):
            if high < start or low > end:
                raise ValueError(
                    f"The model has seen {name} from {low:g} to {high:g}, but the problem {problem.name} has it from "
                    f"{start:g} to {end:g}; give the problem that the model has learned."
                )
