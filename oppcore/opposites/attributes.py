"""What can be read off a fitted `OppositeLearner`."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from oppcore.checks import Array, Indices, squeezed
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.inversion.forward import Forward
from oppcore.opposites.fitted import Fitted
from oppcore.opposites.memory import Change
from oppcore.opposites.methods import Method
from oppcore.opposites.notes import change_text
from oppcore.opposites.schemes import Extent, Scheme


class FittedAttributes:
    _fitted: Fitted | None = None

    @property
    def _known(self) -> Fitted:
        if self._fitted is None:
            raise NotFittedError(
                "This learner is not fitted yet; give fit or partial_fit at least two samples that differ."
            )
        return self._fitted

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    @property
    def method_(self) -> Method:
        """The method as fitted."""
        return self._known.method

    @property
    def scheme_(self) -> Scheme:
        """The scheme as fitted."""
        return self._known.state.taught.options.scheme

    @property
    def inputs_(self) -> tuple[str, ...]:
        """The names of the inputs."""
        return self._known.names.inputs

    @property
    def n_features_in_(self) -> int:
        """The number of inputs."""
        return len(self.inputs_)

    @property
    def output_(self) -> str:
        """The name of the first output."""
        return self.outputs_[0]

    @property
    def outputs_(self) -> tuple[str, ...]:
        """The names of the outputs."""
        return self._known.names.outputs

    @property
    def unseen_error_(self) -> Array:
        """The root mean square error of f as learned on rows that it has not seen, noise included, (m,)."""
        return self._known.state.forward.error.copy()

    @property
    def forward_(self) -> Forward:
        """The model of f behind `solve`, with its errors on unseen rows."""
        return self._known.state.forward

    @property
    def X_(self) -> Array:
        """The inputs seen so far, read-only."""
        return _read_only(self._known.memory.samples.X)

    @property
    def y_(self) -> Array:
        """The outputs seen so far, read-only."""
        return _read_only(squeezed(self._known.memory.samples.Y))

    @property
    def bounds_(self) -> Array:
        """The bounds given, or else the range of the samples that are not outliers, (d, 2)."""
        if (given := self._known.state.taught.options.bounds) is not None:
            return given.copy()
        if not len(outliers := self.wild_rows_):
            return self._known.memory.samples.input_limits.T.copy()
        retained = np.delete(self.X_, outliers, axis=0)
        return np.column_stack([retained.min(axis=0), retained.max(axis=0)])

    @property
    def limits_(self) -> Array:
        """The lowest and highest sample of each input and then of each output, (2, d + m)."""
        return _read_only(self._known.memory.samples.limits)

    @property
    def output_extent_(self) -> Extent:
        """The ``low``, ``high`` and ``mean`` that the scheme uses."""
        return self._known.state.extent.squeezed()

    @property
    def partners_(self) -> Indices:
        """The mined partner of each sample seen so far."""
        return self._known.partners()

    @property
    def wild_rows_(self) -> Indices:
        """The positions in `X_` of the rows that are set aside."""
        return self._known.rows(self._known.state.wild_rows)

    @property
    def forgotten_rows_(self) -> Indices:
        """The positions in `X_` of the rows that are no longer trusted."""
        return np.delete(np.arange(self._known.memory.since), self._known.memory.kept)

    @property
    def changes_(self) -> list[Change]:
        """The changes of f that were noticed, each with its ``text``."""
        known = self._known
        return [replace(each, text=change_text(each, known.memory, known.names)) for each in known.memory.changes]

    @property
    def log_inputs_(self) -> np.ndarray:
        """Whether each input is learned on a log scale."""
        return np.isin(np.arange(len(self.inputs_)), self._known.state.log_inputs)

    @property
    def notes_(self) -> list[str]:
        """Plain sentences on what to know before trusting the answers."""
        return self._known.notes()

    @property
    def fit_(self) -> Any:
        """The rule learner's own state."""
        return self._known.state.taught.fit

    @property
    def rules_(self) -> RuleBase:
        """Rules for f ("inverse"), or from (x, y) to the opposite of x (the mined methods)."""
        return self._known.rules.named(*self.method_.strategy.rule_names(self.inputs_, self.outputs_))


def _read_only(values: Array) -> Array:
    return np.broadcast_to(values, values.shape)
