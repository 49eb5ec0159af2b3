"""The scene of whatever a notebook asks to draw: a run, a model, or a regressor that it has fitted itself."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from oppapp.state.scales import scales_of
from oppapp.state.scene import Focus, Scene
from oppcore.analysis.evaluation import judge_models
from oppcore.analysis.runs import Run
from oppcore.analysis.truth import CrossValidated, Truth
from oppcore.checks import Array, Indices, as_inputs, quote, squeezed
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.methods import get_method
from oppcore.opposites.regressor import RegressorFit
from oppcore.problems.problem import Problem

type Samples = tuple[ArrayLike, ArrayLike]
_PROBES = 400  # of a regressor without samples: enough to find its range of outputs


@dataclass(frozen=True, eq=False)
class RegressorScene(Scene):
    """Unless it is ``sampled``, the regressor's own predictions stand in for the samples, and are never drawn."""

    sampled: bool = False
    judged: bool = False  # by a problem, since its own samples or predictions would flatter it

    @cached_property
    def rows(self) -> Indices:
        return super().rows if self.sampled else np.arange(0)

    @cached_property
    def rule_targets(self) -> Array:
        return self.model.y_.reshape(len(self.model.y_), -1)

    @cached_property
    def partners(self) -> Indices:
        if not self.sampled:
            raise ValueError("Pairs are mined from samples, and a regressor keeps none; give samples=(X, y).")
        return super().partners


def scene_of(
    subject: Any, problem: Problem | None = None, x: ArrayLike | None = None, samples: Samples | None = None
) -> Scene:
    if not isinstance(problem, Problem | None):
        raise ValueError(f"problem is {quote(problem)}; give a Problem, such as get_problem('f4'), or leave it out.")
    if not isinstance(subject, OppositeLearner | Run):
        model = _solved(subject, problem, samples)
        truth = problem or (_own_predictions(model) if samples is None else None)
        return RegressorScene(**_parts(model, truth, x), sampled=samples is not None, judged=problem is not None)
    if samples is not None:
        raise ValueError(f"samples is only for a regressor; this {type(subject).__name__} has its own.")
    n_inputs = len((subject.model if isinstance(subject, Run) else subject).inputs_)
    _check_inputs(n_inputs, problem)
    if isinstance(subject, Run):
        return Scene.of(subject, len(subject.frames) - 1, Focus.at(x, n_inputs))
    return Scene(**_parts(subject, problem, x))


def _parts(model: OppositeLearner, problem: Problem | None, x: ArrayLike | None) -> dict[str, Any]:
    focus, models = Focus.at(x, len(model.inputs_)), {model.method_.name: model}
    judge = Truth(problem) if problem else CrossValidated(model)
    evaluation, scales = judge_models(judge, models, judge.X, judge.y), scales_of(model.X_, model.log_inputs_)
    return {"models": models, "judge": judge, "evaluation": evaluation, "scales": scales, "focus": focus}


def _own_predictions(model: OppositeLearner) -> Problem:
    name = "f is what the regressor predicts"
    return Problem(lambda X: squeezed(model.fit_.infer(X)), model.bounds_, name=name, batched=True)


def _check_inputs(n_inputs: int | None, problem: Problem | None) -> None:
    if problem and n_inputs not in (None, problem.n_inputs):
        raise ValueError(
            f"The model has {n_inputs} input(s) and the problem {problem.n_inputs}; give the problem it learned."
        )


@dataclass(frozen=True)
class _AsFitted:
    """A learner that learns nothing, so that what is drawn is the caller's own fit."""

    regressor: Any

    def learn(self, X: Array, Y: Array) -> RegressorFit:
        return RegressorFit(self.regressor, *Y.shape)

    def update(self, fit: RegressorFit, X: Array, Y: Array, revised: Indices) -> RegressorFit:
        return fit


def _solved(regressor: Any, problem: Problem | None, samples: Samples | None) -> OppositeLearner:
    if not hasattr(regressor, "fit"):
        raise ValueError(f"model is {quote(regressor)}; give a fitted regressor, a fitted OppositeLearner or a Run.")
    method = replace(get_method(regressor), learner=lambda n_clusters, seed: _AsFitted(regressor))
    try:
        check_is_fitted(regressor)
    except NotFittedError:
        raise ValueError(f"This {method.name} is not fitted yet; call fit(X, y) first.") from None
    _check_inputs(getattr(regressor, "n_features_in_", None), problem)
    names = list(getattr(regressor, "feature_names_in_", ()))
    if samples is None:
        X, y = _probe(regressor, problem)
    elif isinstance(samples, tuple | list) and len(samples) == 2:
        X, y = samples
    else:
        raise ValueError(f"samples is {quote(samples)}; give the pair (X, y).")
    if names and set(names) <= set(getattr(X, "columns", ())):
        X = X[names]  # type: ignore[index]
    as_inputs(X, getattr(regressor, "n_features_in_", None))
    model = OppositeLearner(method, bounds=problem.bounds if problem else None).fit(X, y)
    return model.set_names(names, model.outputs_) if names else model


def _probe(regressor: Any, problem: Problem | None) -> tuple[Any, Any]:
    if not problem and not hasattr(regressor, "rules_"):
        raise ValueError(
            f"A {type(regressor).__name__} does not know the range of its inputs; give its problem, or samples=(X, y)."
        )
    low, high = problem.bounds.T if problem else regressor.rules_.domain
    X = np.vstack([low, high, np.random.default_rng(0).uniform(low, high, (_PROBES, len(low)))])
    return X, squeezed(RegressorFit(regressor, 0, -1).infer(X))
