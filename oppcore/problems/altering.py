"""Functions that a problem can change into: itself with its inputs stretched, or a blend with another."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from oppcore.checks import Array, spans
from oppcore.problems.problem import Problem
from oppcore.problems.reachable import Reachable
from oppcore.problems.sampling import from_unit
from oppcore.problems.survey import Survey, survey

# How many times closer the inputs come to one end than to the other. The middle moves a quarter of the way across,
# and in a half of the bounds, by a sixth of the whole.
_STRETCH, _LOCAL_STRETCH = 3.0, 5.0
_POINTS_COMPARED = 1024


class _Altered(Problem):
    """``hints`` gives points at or near its extremes, so that a gradual change can afford a survey at each stage."""

    def __init__(
        self, func: Callable[[Array], Array], like: Problem, hints: Callable[[], Array] | None, summary: str
    ) -> None:
        name = f"{like.name.removesuffix(', changed')}, changed"
        super().__init__(func, like.bounds, name=name, summary=summary, batched=True, outputs=like.outputs)
        self.inputs, self._like, self._hints = like.inputs, like, hints

    @cached_property
    def survey(self) -> Survey:
        return survey(self._defined, self.bounds, self._hints() if self._hints else None)


class _Stretched(_Altered):
    @property
    def reachable(self) -> Reachable:  # type: ignore[override]
        """The same outputs come from other inputs."""
        return self._like.reachable


@dataclass(frozen=True, eq=False)
class Stretch:
    """Slides the points of a ``box`` (d, 2) along some axes, towards one end. The ends stay where they are.

    So f keeps its range and its smoothness, while every level set moves. Scaling or shifting the output would move
    no opposite at all.
    """

    box: Array
    axes: list[int]
    factor: float

    @classmethod
    def most_felt(cls, problem: Problem, *, local: bool) -> Stretch:
        """The direction that changes f most: on every input, or in one half of one input."""
        bounds, free = problem.bounds, np.flatnonzero(np.ptp(problem.bounds, axis=1)).tolist()
        places = [(half(bounds, axis, end), [axis]) for axis in free for end in (1, 0)] if local else [(bounds, free)]
        factor = _LOCAL_STRETCH if local else _STRETCH
        stretches = [cls(box, axes, factor**way) for box, axes in places for way in (1, -1)]
        points = from_unit(np.random.default_rng(0).random((_POINTS_COMPARED, len(bounds))), bounds)
        y = problem(points)
        unit = spans(y.min(axis=0), y.max(axis=0))
        return max(stretches, key=lambda stretch: np.abs((problem(stretch(points)) - y) / unit).mean())

    def __call__(self, points: Array) -> Array:
        box, moved = self.box[self.axes], points.copy()
        share = (points[:, self.axes] - box[:, 0]) / np.ptp(box, axis=1)
        slid = from_unit(share / (share + self.factor * np.abs(1 - share)), box)
        moved[:, self.axes] = np.where((share > 0) & (share < 1), slid, points[:, self.axes])
        return moved

    def of(self, problem: Problem, share: float = 1.0) -> Problem:
        """The problem after this ``share`` of the stretch."""
        there, back = (replace(self, factor=self.factor ** (way * share)) for way in (1, -1))
        summary = "The same outputs, at other inputs."
        hints = partial(_move_extremes, back, problem)
        return _Stretched(partial(_evaluate_stretched, problem, there), problem, hints, summary)


def _evaluate_stretched(problem: Problem, stretch: Stretch, X: Array) -> Array:
    return problem.unchecked(stretch(X))


def _move_extremes(stretch: Stretch, problem: Problem) -> Array:
    return stretch(problem.survey.extremes)


def half(bounds: Array, axis: int, end: int) -> Array:
    """The lower (0) or upper (1) half of the bounds along one input."""
    box = bounds.copy()
    box[axis, 1 - end] = bounds[axis].mean()
    return box


def blended(old: Problem, new: Problem, share: float) -> Problem:
    summary = f"{share:.0%} of the way to {new.name}."
    return _Altered(partial(_evaluate_blend, old, new, share), old, partial(_join_extremes, old, new), summary)


def _evaluate_blend(old: Problem, new: Problem, fraction: float, X: Array) -> Array:
    return (1 - fraction) * old.unchecked(X) + fraction * new.unchecked(X)


def _join_extremes(old: Problem, new: Problem) -> Array:
    return np.vstack([old.survey.extremes, new.survey.extremes])


def patched(old: Problem, new: Problem, box: Array) -> Problem:
    """``new`` within the box, and ``old`` elsewhere."""
    summary = f"{new.name} in one half, and {old.name} in the other."
    return _Altered(partial(_evaluate_patch, old, new, box), old, None, summary)


def _evaluate_patch(old: Problem, new: Problem, box: Array, X: Array) -> Array:
    is_inside = ((box[:, 0] <= X) & (box[:, 1] >= X)).all(axis=1)
    return np.where(is_inside, new.unchecked(X).T, old.unchecked(X).T).T
