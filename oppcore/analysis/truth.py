"""What opposites are judged by: a known function, or cross-validation on the rows of a table."""

from typing import Protocol

import numpy as np

from oppcore.analysis.roots import Roots, Stretches
from oppcore.checks import Array, as_count, look_up, quote, squeezed
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.schemes import Extent, Scheme, output_extent, type1_opposite
from oppcore.problems.problem import Problem
from oppcore.problems.sampling import from_unit

DISTANCE, MISS = "distance", "miss"
N_POINTS = 200  # held-out points: enough for a steady mean, few enough to judge at every frame
_POINTS_SEED = 2015  # not a seed that samples are likely to be drawn with
_EVEN_INPUTS = np.linspace(0, 1, 1025)[:, None]  # what a user's own scheme is told that an input takes


class Trained(Protocol):
    """What the truth needs to know of a model: its scheme and its samples."""

    @property
    def scheme_(self) -> Scheme: ...
    @property
    def X_(self) -> Array: ...
    @property
    def y_(self) -> Array: ...


class Truth:
    """Judges opposites by a known function, on fixed points that no learner has seen.

    With one input there are two errors: the *distance* to the nearest true opposite, in units of x, and the
    output *miss* |f(opposite) − wanted| as a share of the range. With more inputs or outputs, only the miss,
    which is then a distance in units of each output's range.

    ``true_range`` says whose min, max and mean the scheme uses: the "function"'s over its bounds, which are the
    same for every budget, or the "samples"', as in the paper.
    """

    def __init__(self, problem: Problem, n_points: int = N_POINTS, true_range: str = "function") -> None:
        self.problem, n_points = problem, as_count(n_points, "n_points")
        self._by_samples = look_up({"function": False, "samples": True}, true_range, "true_range")
        ranges = np.reshape([] if self._by_samples else problem.output_range, (-1, 2))
        for name, (low, high) in zip(problem.outputs, ranges, strict=False):
            if low == high:
                what = problem.name if problem.n_outputs == 1 else f"The output {quote(name)}"
                raise ValueError(f"{what} is constant ({low:g}) within its bounds, so no output is opposite.")
        curve = problem.survey.curve if problem.n_inputs == 1 else None
        self._roots = Roots(problem, curve) if curve else None
        self.metrics = (DISTANCE, MISS) if curve else (MISS,)
        if problem.n_inputs == 1:
            unit = (np.arange(n_points)[:, None] + 0.5) / n_points
        else:
            unit = np.random.default_rng(_POINTS_SEED).random((n_points, problem.n_inputs))
        self.X = from_unit(unit, problem.bounds)
        self.y = problem(self.X)

    def extent(self, model: Trained) -> Extent:
        """The min, max and mean of the true outputs."""
        return output_extent(model.y_) if self._by_samples else self.own_extent

    @property
    def own_extent(self) -> Extent:
        """The function's, over its bounds."""
        survey = self.problem.survey
        return Extent(survey.low, survey.high, survey.mean, lambda: survey.outputs)

    def wanted(self, model: Trained, y: Array) -> Array:
        """The true opposite of each output, under the model's scheme."""
        return model.scheme_(y, self.extent(model))

    def type1(self, model: Trained, X: Array) -> Array:
        """Type-I opposites within the problem's bounds, under the model's scheme."""
        bounds = self.problem.bounds
        if self._by_samples:
            return type1_opposite(X, bounds, model.scheme_, samples=model.X_)
        return type1_opposite(
            X, bounds, model.scheme_, mean=bounds.mean(axis=1), samples=from_unit(_EVEN_INPUTS, bounds)
        )

    def output_at(self, X: Array) -> Array:
        """f at each point. Where it is undefined outside the bounds, f at the nearest point within them."""
        y = self.problem.unchecked(X)
        undefined = ~np.isfinite(y).reshape(len(y), -1).all(axis=1)
        if undefined.any():
            y[undefined] = self.problem(np.clip(X[undefined], *self.problem.bounds.T))
        return y

    @property
    def roots(self) -> Roots:
        """The solver of the true function, which must have one input."""
        if self._roots is None:
            raise ValueError(
                f"True opposites are listed for one input and one output; {self.problem.name} has several."
            )
        return self._roots

    def has_opposite(self, wanted: Array) -> np.ndarray:
        """Whether some input gives each wanted output. One input only."""
        return self.roots.exist(wanted)

    def opposites(self, wanted: Array) -> Stretches:
        """Every input that gives each wanted output, or else the nearest output there is. One input only."""
        return self.roots.every(wanted)

    def distances(self, opposites: Array, wanted: Array) -> Array:
        """From each of (..., n, 1) opposites to the nearest true one, shape (..., n)."""
        return np.abs(self.roots.nearest(opposites[..., 0], wanted) - opposites[..., 0])


class CrossValidated:
    """Judges opposites where f is unknown, by what a new measurement there would give.

    That is the prediction of a ``referee``, plus an error such as the referee makes there on rows that it has not
    seen. So the miss includes the noise, and whatever the referee gets wrong: even a perfect answer misses by that
    error. The range is unknown too, so the model's stands for it.
    """

    metrics = (MISS,)

    def __init__(self, referee: OppositeLearner, n_points: int = N_POINTS) -> None:
        self._forward = forward = referee.forward_
        points = np.random.default_rng(_POINTS_SEED).permutation(forward.kept)[:n_points]
        self.X, self.y = forward.X[points], squeezed(forward.Y[points])

    def trend_at(self, X: Array) -> Array:
        """The referee's prediction alone."""
        return squeezed(self._forward.fit.infer(X))

    def output_at(self, X: Array) -> Array:
        """What a new measurement might give."""
        return self.trend_at(X) + squeezed(self._forward.chance_errors(X))

    def extent(self, model: OppositeLearner) -> Extent:
        """The min, max and mean of the outputs, as the model has them. If it finds f flat, the samples' own."""
        learned = model.output_extent_
        return learned if np.all(learned.low < learned.high) else output_extent(model.y_)

    def wanted(self, model: OppositeLearner, y: Array) -> Array:
        """The model's opposite of each output."""
        return model.opposite_output(y)

    def type1(self, model: OppositeLearner, X: Array) -> Array:
        """Type-I opposites within the model's bounds."""
        return type1_for(model, X)


type Judge = Truth | CrossValidated


def type1_for(model: OppositeLearner, X: Array) -> Array:
    """Type-I opposites under the model's scheme, bounds and samples."""
    return type1_opposite(X, model.bounds_, model.scheme_, samples=model.X_)
