"""Rules under the ids and row numbers that a user knows, after they were learned again from fewer rows."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from oppcore.checks import Indices
from oppcore.fuzzy.changes import paired_by_place
from oppcore.fuzzy.reasons import EVERY_RULE, Reason
from oppcore.fuzzy.rulebase import NO_PARENT, RuleBase

_RULE, _SAMPLE = re.compile(r"(?<=\bR)\d+"), re.compile(r"(?<=[Ss]ample )\d+(?:,\d{3})*")
_ID_BLOCK = 10  # ids start again at a round number, clear of those of rules that have lately retired


@dataclass(frozen=True)
class Labels:
    """A learner's id becomes the one that it ``inherited``, or else is raised by ``first_id``."""

    inherited: dict[int, int] = field(default_factory=dict)
    first_id: int = 0

    def following(self, before: RuleBase, fresh: RuleBase) -> Labels:
        """For rules learned afresh, each of which carries on the id of one that was shown near its place."""
        old, new = paired_by_place(before, fresh)
        inherited = dict(zip(fresh.ids[new].tolist(), before.ids[old].tolist(), strict=True))
        return Labels(inherited, (max(int(before.ids.max()), self.first_id) // _ID_BLOCK + 2) * _ID_BLOCK)

    def shown(self, rule: int) -> int:
        return rule if rule == NO_PARENT else self.inherited.get(rule, rule + self.first_id)

    def applied(self, rules: RuleBase, rows: Indices, why: str | None) -> RuleBase:
        """``rows`` are those that the rules were taught; ``why`` is given if they have just been learned afresh."""
        ids, parents = (np.array([self.shown(rule) for rule in each.tolist()]) for each in (rules.ids, rules.parents))
        reasons = {EVERY_RULE: Reason(why)} if why else _Reasons(self, rules.reasons, rows)
        return replace(rules, ids=ids, parents=np.full(len(ids), NO_PARENT) if why else parents, reasons=reasons)


class _Reasons(Mapping[int, Reason]):
    def __init__(self, labels: Labels, reasons: Mapping[int, Reason], rows: Indices) -> None:
        self._labels, self._reasons, self._rows = labels, reasons, rows
        self._own = {shown: own for own, shown in labels.inherited.items()} | {EVERY_RULE: EVERY_RULE}

    def __iter__(self) -> Iterator[int]:
        return map(self._labels.shown, self._reasons)

    def __len__(self) -> int:
        return len(self._reasons)

    def __getitem__(self, rule: int) -> Reason:
        shown, rows = self._labels.shown, self._rows
        reason = self._reasons[self._own.get(rule, rule - self._labels.first_id)]
        text = _RULE.sub(lambda found: str(shown(int(found[0]))), reason.text)
        text = _SAMPLE.sub(lambda found: f"{rows[int(found[0].replace(',', '')) - 1] + 1:,}", text)
        row, heir = reason.row, reason.into
        return Reason(text, None if row is None else int(rows[row]), None if heir is None else shown(heir))
