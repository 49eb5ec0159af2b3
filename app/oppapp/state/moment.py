"""The models at one step of a run, and what can be read off them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oppapp.state.rows import Rows
from oppapp.state.rulers import Ruler
from oppapp.state.scales import AxisScale
from oppcore.analysis.evaluation import Evaluation
from oppcore.analysis.history import Event, RuleHistory
from oppcore.analysis.runs import Run
from oppcore.analysis.truth import Judge, Truth
from oppcore.checks import Array, Indices
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.mined import Mined
from oppcore.opposites.strategy import Strategy
from oppcore.problems.dataset import Dataset
from oppcore.problems.problem import Problem

_MOST_SAMPLES_DRAWN = 500


@dataclass(frozen=True, eq=False)
class Moment:
    models: dict[str, OppositeLearner]  # the chosen method comes first
    judge: Judge
    evaluation: Evaluation
    scales: tuple[AxisScale, ...]  # of the inputs
    run: Run | None = None
    step: int = 0

    @property
    def method(self) -> str:
        return next(iter(self.models))

    @property
    def model(self) -> OppositeLearner:
        return self.models[self.method]

    @property
    def strategy(self) -> type[Strategy]:
        return self.model.method_.strategy

    @property
    def has_rules(self) -> bool:
        return hasattr(self, "rules")

    @cached_property
    def rules(self) -> RuleBase:
        """For a regressor without rules this raises `NoRulesError`, whose message a view shows."""
        return self.model.rules_

    @property
    def problem(self) -> Problem | None:
        """None where f is unknown."""
        return self.judge.problem if isinstance(self.judge, Truth) else None

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.model.inputs_

    @property
    def output(self) -> str:
        return self.model.output_

    @property
    def bounds(self) -> Array:
        return self.model.bounds_

    @property
    def one_input(self) -> bool:
        return len(self.inputs) == 1

    @property
    def several_outputs(self) -> bool:
        return len(self.model.outputs_) > 1

    @property
    def mines(self) -> bool:
        """Whether the chosen method's rules give opposites directly, and know nothing of f."""
        return issubclass(self.strategy, Mined)

    @cached_property
    def pickable(self) -> Rows:
        if self.run is None:
            return Rows(self.model.X_, self.model.y_)
        return Rows.of(self.run.source) if isinstance(self.run.source, Dataset) else Rows(self.run.X, self.run.y)

    @property
    def table_rows(self) -> Indices | None:
        """For a table, the position in it of each of the model's samples."""
        return self.run.frames[self.step].rows if self.run else None

    @cached_property
    def input_rulers(self) -> list[Ruler]:
        dates = self.pickable.dataset.date_forms if self.pickable.dataset else {}
        return [
            Ruler(name, low, high, self.scales[axis].log, dates.get(name))
            for axis, (name, (low, high)) in enumerate(zip(self.inputs, self.bounds.tolist(), strict=True))
        ]

    @cached_property
    def output_rulers(self) -> list[Ruler]:
        extent = self.judge.extent(self.model)
        ends = np.reshape([extent.low, extent.high], (2, -1)).tolist()
        return [Ruler(*each) for each in zip(self.model.outputs_, *ends, strict=True)]

    @property
    def samples(self) -> tuple[Array, Array]:
        """Those of the whole run, beginning with the model's in its order."""
        to_come = self.run and len(self.run.y) > len(self.model.y_)
        return (self.run.X, self.run.y) if self.run and to_come else (self.model.X_, self.model.y_)

    def sample_name(self, sample: int) -> str:
        """Of one of the model's samples."""
        return self.pickable.name(int(self.pickable.positions(np.array([sample]), self.table_rows)[0]))

    @property
    def history(self) -> RuleHistory:
        if self.run is None:
            raise ValueError("The history of rules needs a Run; a single model has none.")
        return self.run.history

    @cached_property
    def events(self) -> tuple[Event, ...]:
        """What this very step did to the rules. The first batch is no event worth marking."""
        return self.history.steps(self.step)[-1].events if self.run and self.step and self.has_rules else ()

    @cached_property
    def rule_targets(self) -> Array:
        return self.strategy.rule_targets(self.model.X_, self.model.y_, self.partners)

    @cached_property
    def wild_rows(self) -> Indices:
        return self.model.wild_rows_

    @cached_property
    def output_limits(self) -> tuple[float, float]:
        """Over the whole run, so that an axis holds still while it plays, and without the rows set aside."""
        y = self.samples[1]
        y = np.delete(y, self.wild_rows, axis=0) if len(self.wild_rows) else y
        known = self.judge.y if self.problem else y[:1]
        first = np.concatenate([y, known]).reshape(len(y) + len(known), -1)[:, 0]
        return float(first.min()), float(first.max())

    @property
    def before(self) -> OppositeLearner | None:
        """The chosen model one step earlier."""
        return self.run.frames[self.step - 1].models[self.method] if self.run and self.step else None

    @cached_property
    def new_rows(self) -> Indices:
        n = len(self.model.y_)
        in_order_of_arrival = self.run and not self.run.frames[self.step].refitted
        return np.arange(max(len(self.before.y_), n - 20) if self.before and in_order_of_arrival else n, n)

    @cached_property
    def rows(self) -> Indices:
        """The samples to draw. The stride doubles as they grow, so those on the screen do not flicker."""
        n = len(self.model.y_)
        return np.arange(0, n, 2 ** ((n - 1) // _MOST_SAMPLES_DRAWN).bit_length())

    @cached_property
    def forgotten_rows(self) -> Indices:
        """Of those to draw."""
        return np.intersect1d(self.rows, self.model.forgotten_rows_, assume_unique=True)

    @cached_property
    def trusted_rows(self) -> Indices:
        """Of those to draw."""
        return np.setdiff1d(self.rows, self.forgotten_rows, assume_unique=True)

    @property
    def earlier(self) -> Problem | None:
        """f before it last changed."""
        return self.run.frames[self.step].earlier if self.run else None

    @cached_property
    def partners(self) -> Indices:
        return self.model.partners_

    @cached_property
    def changed_rows(self) -> Indices:
        """The newest samples, and older ones whose partner they changed."""
        if self.before is None:
            return self.new_rows
        if self.run and self.run.frames[self.step].refitted:  # its rows are in another order
            return self.new_rows
        old = self.before.partners_
        return np.concatenate(
            [self.new_rows, np.setdiff1d(np.flatnonzero(old != self.partners[: len(old)]), self.model.forgotten_rows_)]
        )
