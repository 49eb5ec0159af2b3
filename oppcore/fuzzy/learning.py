"""What every rule learner promises."""

from collections.abc import Mapping
from typing import Any, Protocol

from oppcore.checks import Array, Indices
from oppcore.fuzzy.rulebase import RuleBase


class Fit(Protocol):
    """A learner's whole state after some rows: a frozen dataclass of arrays, numbers and such dataclasses.

    Being immutable makes rewinding exact and a failed update harmless; being plain makes it savable.
    """

    @property
    def rules(self) -> RuleBase: ...

    @property
    def n_rows(self) -> int: ...

    def infer(self, X: Array) -> Array:
        """The same as ``rules.infer``, for a learner that can answer without building its rules."""


class RuleLearner(Protocol):
    """A frozen dataclass of options, checked when it is made. X is (n, d) and Y is (n, m), both checked."""

    def learn(self, X: Array, Y: Array) -> Fit:
        """Learn from nothing."""

    def update(self, fit: Any, X: Array, Y: Array, revised: Indices) -> Fit:
        """Go on from ``fit``. Rows from ``fit.n_rows`` on are new; the ``revised`` older rows have a new Y."""


class SavedRuleLearner(RuleLearner, Protocol):
    """One whose fits can be saved."""

    def to_record(self, fit: Any) -> dict[str, Any]:
        """The fit as plainly named arrays, numbers and strings."""

    def from_record(self, record: Mapping[str, Any], X: Array, Y: Array) -> Fit:
        """The fit that `to_record` described, given the rows that it was taught."""
