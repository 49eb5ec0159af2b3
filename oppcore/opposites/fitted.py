"""All that a fitted learner knows: every sample, those that it trusts, and what it has learned from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.opposites.columns import Names
from oppcore.opposites.labels import Labels
from oppcore.opposites.memory import Memory
from oppcore.opposites.methods import Method
from oppcore.opposites.mining import nearest_rows
from oppcore.opposites.notes import notes_on_changes
from oppcore.opposites.options import Options
from oppcore.opposites.samples import Samples
from oppcore.opposites.strategy import Strategy


@dataclass(frozen=True, eq=False)
class Fitted:
    """It never changes. ``state`` knows only the trusted rows, and numbers them in order."""

    method: Method
    names: Names
    memory: Memory
    state: Strategy
    labels: Labels = field(default_factory=Labels)
    relearned: bool = False  # whether the last arrival had the rules learned afresh

    @classmethod
    def learn(cls, method: Method, names: Names, options: Options, samples: Samples) -> Fitted:
        memory = Memory.of(options.memory, samples, forgets=method.forgets)
        return cls(method, names, memory, method.strategy.learn(options, memory.trusted_samples()))

    def extended(self, X: Array, Y: Array) -> Fitted:
        memory, state = self.memory.extended(X, Y), self.state
        if memory.trusts_the_same(self.memory):
            samples = state.samples.extended(X, Y) if memory.since else memory.samples
            return Fitted(self.method, self.names, memory, state.extended(samples), self.labels)
        state, labels = self.method.strategy.learn(state.taught.options, memory.trusted_samples()), self.labels
        if hasattr(state.taught.fit, "rules"):
            labels = labels.following(self.rules, state.taught.fit.rules)
        return replace(self, memory=memory, state=state, labels=labels, relearned=True)

    @cached_property
    def rules(self) -> RuleBase:
        rules, ties = self.state.taught.fit.rules, self.state.taught.possible.ties
        if len(ties):  # a mined method's rules also take the outputs
            rules = replace(rules, ties=np.pad(ties, [(0, 0), (0, rules.domain.shape[1] - ties.shape[1])]))
        if not self.memory.since:
            return rules
        why = f"The rules were learned again from the {self.state.samples.n:,} samples that are still trusted."
        return self.labels.applied(rules, self.memory.trusted, why if self.relearned else None)

    def rows(self, trusted: Indices) -> Indices:
        """From places among the trusted rows to places among all."""
        return self.memory.trusted[trusted] if self.memory.since else trusted.copy()

    def partners(self) -> Indices:
        """The mined partner of every sample, among those that are trusted and not wild."""
        state = self.state
        wanted = state.taught.options.scheme.printed(self.memory.samples.Y, state.extent)
        candidates = np.delete(np.arange(state.samples.n), state.wild_rows)
        return self.rows(candidates[nearest_rows(state.samples.Y[candidates], wanted)])

    def notes(self) -> list[str]:
        notes = notes_on_changes(self.memory, self.names) + self.state.notes(self.names, self.rows)
        if isinstance(self.state.taught.options.memory, int) and not self.method.forgets:
            notes.append(f"{self.method.name} keeps every row, as in the paper, whatever memory is.")
        return notes
