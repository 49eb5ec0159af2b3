"""Everything a view may draw: the models at one moment, and the point and rule being looked at."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from oppapp.state.moment import Moment
from oppapp.state.replies import Reply, reply_to
from oppapp.state.scales import scales_of
from oppcore.analysis.inspection import Construction, construct
from oppcore.analysis.runs import Run
from oppcore.checks import Array, as_inputs, quote, spans, squeezed

ERROR_MODES = ("held-out", "running", "along x")
WORDINGS = ("words", "equations")
_MOST_ROWS_SEARCHED = 20_000  # for the one nearest to a click: far more than a chart has pixels
_FIRST_POINT = (0.35, 0.76)  # as shares of the bounds: on the default curve, a point with three opposites


@dataclass(frozen=True)
class Focus:
    """What the visitor is looking at. Each view names the parts that it depends on."""

    point: tuple[float, ...] | None = None
    rule: int | None = None
    axes: tuple[int, ...] = ()  # the two inputs drawn, of more than one; by default those that the rules use
    errors: str = ERROR_MODES[0]
    wording: str = WORDINGS[0]
    row: int | None = None  # counting from 1; it stands in for the point
    target: tuple[float | None, ...] = ()  # on the Ask page, for each output; None or nothing is its opposite
    locked: tuple[int, ...] = ()  # the inputs that the Ask page may not change

    @classmethod
    def at(cls, x: ArrayLike | None, n_inputs: int) -> Focus:
        """Looking at the point that a notebook gives, if it gives one."""
        if x is None:
            return cls()
        points = as_inputs(x, n_inputs, "x")
        if len(points) != 1:
            raise ValueError(f"x is {quote(x)}; give one point.")
        return cls(point=tuple(points[0].tolist()))


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene(Moment):
    focus: Focus
    on_paper: bool = False  # a saved figure has more room than a card, and cannot be scrolled or clicked

    @classmethod
    def of(cls, run: Run, step: int = 0, focus: Focus | None = None) -> Scene:
        first = run.frames[0]
        return cls(first.models, run.judge, first.evaluation, scales_of(run.X), run, focus=focus or Focus()).at(step)

    def at(self, step: int, focus: Focus | None = None) -> Scene:
        """Another moment of the same run."""
        assert self.run
        frame = self.run.frames[step]
        scene = replace(
            self,
            models=frame.models,
            judge=frame.judge,
            evaluation=frame.evaluation,
            step=step,
            focus=focus or self.focus,
        )
        logs = scene.model.log_inputs_
        lacking = any(log and not scale.log for log, scale in zip(logs, self.scales, strict=True))
        return replace(scene, scales=scales_of(self.run.X, logs)) if lacking else scene

    @cached_property
    def axes(self) -> list[int]:
        if self.one_input:
            return [0]
        if self.focus.axes:
            return [min(axis, len(self.inputs) - 1) for axis in self.focus.axes]
        if len(self.inputs) == 2 or not self.has_rules or self.mines:
            return [0, 1]
        return sorted(self.rules.rank_inputs()[:2].tolist())

    @cached_property
    def point(self) -> Array:
        """Where the visitor points, within the bounds."""
        low, high = self.bounds.T
        if self.focus.point and len(self.focus.point) == len(low):
            return np.clip(self.focus.point, low, high)
        if (position := self.pickable.position(self.focus.row or 0)) is not None:
            return self.pickable.X[position]
        ways = zip(self.input_rulers, self.scales, self.bounds, np.resize(_FIRST_POINT, len(low)), strict=True)
        return np.array([ruler.snapped(float(scale.between(ends, share))) for ruler, scale, ends, share in ways])

    def checked(self) -> Scene:
        """For a file to be saved, where nobody sees that a point was moved into the bounds."""
        for name, x, (low, high) in zip(self.inputs, self.focus.point or (), self.bounds.tolist(), strict=False):
            if not low <= x <= high:
                raise ValueError(f"The point has {name} = {x:.15g}; give a value from {low:.15g} to {high:.15g}.")
        return self

    @cached_property
    def picked(self) -> int | None:
        """The position among `pickable` of the row that is looked at. A typed point is one if it has its inputs."""
        rows = self.pickable
        if (position := rows.position(self.focus.row or 0)) is not None or self.problem:
            return position
        if self.focus.point is None:
            return self._nearest_row(self.point)
        same = np.flatnonzero((self.point == rows.X).all(axis=1))
        return int(same[0]) if len(same) == 1 else None

    def _nearest_row(self, x: Array) -> int:
        """On the screen, and not one that is set aside."""
        X = self.pickable.X
        wild = self.pickable.positions(self.wild_rows, self.table_rows)
        rows = np.setdiff1d(np.arange(0, len(X), 1 + len(X) // _MOST_ROWS_SEARCHED), wild)
        distances = np.zeros(len(rows))
        for axis in self.axes:
            position = self.scales[axis].position
            distances += ((position(X[rows, axis]) - position(x[axis])) / spans(*position(self.bounds[axis]))) ** 2
        return int(rows[distances.argmin()])

    def dragged(self, values: dict[int, float]) -> Focus:
        """With some inputs of the point moved: to round values or, where f is unknown, to the nearest row."""
        point = self.point.copy()
        for axis, value in values.items():
            point[axis] = self.input_rulers[axis].snapped(value)
        row = None if self.problem else self.pickable.number(self._nearest_row(point))
        return replace(self.focus, point=tuple(point.tolist()), row=row)

    @property
    def start(self) -> Array:
        """The point whose opposites are shown."""
        return self.point if self.picked is None else self.pickable.X[self.picked]

    @cached_property
    def construction(self) -> Construction:
        """Its output is f's, or else the row's, or else the predicted one."""
        x = self.start
        if self.problem:
            return construct(self.models, self.judge, x, self.problem(x[None])[0])
        y = squeezed(self.model.forward_.fit.infer(x[None]))[0] if self.picked is None else self.pickable.y[self.picked]
        return construct(self.models, None, x, y)

    @cached_property
    def reply(self) -> Reply:
        """To the Ask page's question. Mined rules can take no target and no lock."""
        asked = () if self.mines else (self.focus.target, self.focus.locked)
        return reply_to(self.model, self.construction.x, self.construction.y, *asked)
