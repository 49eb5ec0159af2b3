"""The record of what happened to a run's rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy import pandas as pd

from oppcore.analysis.frames import Frame
from oppcore.checks import Array, Indices, spans
from oppcore.fuzzy.changes import KINDS, RuleChanges, find_changes, find_successors
from oppcore.fuzzy.numerals import place_text
from oppcore.fuzzy.reasons import EVERY_RULE, Reason
from oppcore.fuzzy.rulebase import NO_PARENT, RuleBase

_MOST_INPUTS_IN_A_PLACE = 2  # as on the maps
NOTICED = "A change of f is noticed"
_WORDS = {
    "born": "R{rule} is born at {place}",
    "split": "R{rule} splits from R{parent} at {place}",
    "replaced": "R{rule} replaces R{parent} at {place}",
    "moved": "R{rule} moves from {origin} to {place}",
    "retired": "R{rule} is retired from {place}",
    "merged": "R{rule} merges into R{parent} from {place}",
}


@dataclass(frozen=True)
class Event:
    """One thing that happened to a rule.

    Attributes
    ----------
    step, samples : int
        The frame in which it happened, and the samples seen by then.
    kind : str
        "born", "split", "replaced", "moved", "retired" or "merged".
    rule : int
        The rule's id.
    parent : int or None
        The rule that it split from, replaced, or was merged into.
    cause : int or None
        The row (from 0) that caused it, only if one row did.
    text, reason : str
        What happened, and why.
    """

    step: int
    samples: int
    kind: str
    rule: int
    parent: int | None
    cause: int | None
    text: str
    reason: str

    @property
    def rules_before(self) -> list[int]:
        """The ids of the rules that went into it."""
        return self._ids(rule=self.kind in ("moved", "retired", "merged"), parent=True)

    @property
    def rules_after(self) -> list[int]:
        """The ids of the rules that came out of it."""
        return self._ids(rule=self.kind not in ("retired", "merged"), parent=self.kind != "replaced")

    def _ids(self, *, rule: bool, parent: bool) -> list[int]:
        return [self.rule] * rule + ([self.parent] if parent and self.parent is not None else [])


@dataclass(frozen=True)
class Chapter:
    """An event in one rule's life, with the rule in words before and after it ("" where there was none)."""

    event: Event
    before: str
    after: str


@dataclass(frozen=True, eq=False)
class RuleStep:
    """The rules after one step of a run, and how they differ from those before."""

    n_seen: int
    ids: Indices
    centers: Array
    changes: RuleChanges
    departed: Indices  # the rules that have just ended, and where they last were
    departed_from: Array
    events: tuple[Event, ...]  # in the order of ``changes``


class RuleHistory:
    """What happened to one method's rules in a run, and why.

    It is worked out only when asked for, because some methods build their rules only when they are looked at.
    ``last`` is the last step to include (default: the latest). For a method without rules, `has_rules` is
    False and every question raises an error that says so.
    """

    def __init__(self, frames: Sequence[Frame], method: str) -> None:
        self._frames, self._method = frames, method
        self._steps: list[RuleStep] = []

    @property
    def has_rules(self) -> bool:
        return hasattr(self._frames[0].models[self._method], "rules_")

    def _rules(self, step: int) -> RuleBase:
        return self._frames[step].models[self._method].rules_

    def steps(self, last: int | None = None) -> list[RuleStep]:
        """The steps up to and including ``last``."""
        count = len(self._frames) if last is None else last + 1
        for step in range(len(self._steps), count):  # by position, since another thread may be doing the same
            self._steps[step : step + 1] = [self._work_out(step)]
        return self._steps[:count]

    def _work_out(self, step: int) -> RuleStep:
        rules, before = self._rules(step), self._rules(max(step - 1, 0))
        anchors = self._steps[step - 1].changes.anchors if step else None
        if anchors is not None and self._frames[step].refitted:
            changes = find_successors(before, anchors, rules)
        else:
            changes = find_changes(before if step else None, anchors, rules)
        gone = np.isin(before.ids, changes.ended)
        events = tuple(self._event(step, rules, changes, index) for index in range(len(changes.kinds)))
        seen = self._frames[step].n_seen
        return RuleStep(seen, rules.ids, rules.centers, changes, before.ids[gone], before.centers[gone], events)

    def _event(self, step: int, rules: RuleBase, changes: RuleChanges, index: int) -> Event:
        kind, rule, parent = KINDS[changes.kinds[index]], int(changes.rules[index]), int(changes.parents[index])
        seen = self._frames[step].n_seen
        reason, origin = self._reason(step, rule), changes.centers[index]
        if kind == "moved":
            reason, origin = self._drift(step, rule)
        if step and self._frames[step].refitted:
            reason = Reason(f"All {seen:,} rows have arrived, so the rules were fitted and numbered afresh.")
        place, origin_text = _place(rules, changes.centers[index]), _place(rules, origin)
        text = _WORDS[kind].format(rule=rule, parent=parent, place=place, origin=origin_text)
        why = reason.text.format(*rules.inputs)
        return Event(step, seen, kind, rule, None if parent == NO_PARENT else parent, reason.row, text, why)

    def _reason(self, step: int, rule: int) -> Reason:
        reasons, seen = self._rules(step).reasons, self._frames[step].n_seen
        unexplained = f"The rules were fitted {'again to all' if step else 'to the first'} {seen:,} samples."
        return reasons.get(rule) or reasons.get(EVERY_RULE) or Reason(unexplained)

    def _drift(self, step: int, rule: int) -> tuple[Reason, Array]:
        """Why a rule is no longer where it was last reported, and where that was.

        A move that added up over many steps has no one cause; its largest step stands for the rest.
        """
        rules, latest = self._rules(step), self._steps[step - 1]
        origin, path = latest.changes.anchors[latest.ids == rule][0], [rules.centers[rules.ids == rule][0]]
        for earlier in reversed(self._steps[:step]):
            path.append(earlier.centers[earlier.ids == rule][0])
            if np.array_equal(path[-1], origin):
                break
        strides = np.linalg.norm(np.diff(path, axis=0) / spans(*rules.domain), axis=1)
        largest = int(strides.argmax())
        reason = self._reason(step - largest, rule)
        if not largest and strides[0] > np.linalg.norm((path[0] - origin) / spans(*rules.domain)) / 2:
            return reason, origin
        since = self._frames[step - len(strides)].n_seen
        return Reason(f"It had been drifting since sample {since:,}. Its largest step: {reason.text}"), origin

    def event_steps(self, last: int | None = None, rule: int | None = None) -> list[int]:
        """The steps at which something happened: to any rule, or to the one with this id."""
        return list(dict.fromkeys(event.step for event in self._events_of(rule, last)))

    def _events_of(self, rule: int | None, last: int | None) -> list[Event]:
        events = (event for step in self.steps(last) for event in step.events)
        return [event for event in events if rule is None or rule in (event.rule, event.parent)]

    def story(self, rule: int, last: int | None = None) -> list[Chapter]:
        """The life of the rule with this id: its own events, and those in which it gave or took ground.

        Before its birth stands the rule that it came from, and after its end the rule that took over.
        """

        def sentence(step: int, involved: list[int]) -> str:
            rules = self._rules(max(step, 0))
            ids = rules.ids.tolist()
            told = next((one for one in (rule, *involved) if one in involved and one in ids), None)
            return "" if told is None else f"R{told}: {rules.sentence(ids.index(told))}"

        return [
            Chapter(event, sentence(event.step - 1, event.rules_before), sentence(event.step, event.rules_after))
            for event in self._events_of(rule, last)
        ]

    def events(self, last: int | None = None) -> pd.DataFrame:
        """One row per `Event`: samples, event (its kind), rule, parent, cause, text and reason.

        A change of f that the model noticed has a row too, with the event "noticed" and no rule.
        """
        rows = [(e.samples, e.kind, e.rule, e.parent, e.cause, e.text, e.reason) for e in self._events_of(None, last)]
        changes = self._frames[-1 if last is None else last].models[self._method].changes_
        noticed = [(each.noticed, "noticed", None, None, None, NOTICED, each.text) for each in changes]
        table = pd.DataFrame(
            sorted([*noticed, *rows], key=lambda row: row[0]),
            columns=["samples", "event", "rule", "parent", "cause", "text", "reason"],
        )
        return table.astype({"rule": "Int64", "parent": "Int64", "cause": "Int64"})

    def lineage(self, last: int | None = None) -> pd.DataFrame:
        """One row per step and rule, with the rule's centre."""
        steps = self.steps(last)
        names = self._rules(0).inputs
        table = pd.DataFrame(
            np.concatenate([step.centers for step in steps]), columns=[f"centre of {n}" for n in names]
        )
        table.insert(0, "rule", np.concatenate([step.ids for step in steps]))
        table.insert(0, "samples", np.repeat([step.n_seen for step in steps], [len(step.ids) for step in steps]))
        return table


def _place(rules: RuleBase, point: Array) -> str:
    parts = zip(rules.inputs[:_MOST_INPUTS_IN_A_PLACE], point, *rules.domain, strict=False)
    return ", ".join(f"{name} = {place_text(*numbers)}" for name, *numbers in parts)
