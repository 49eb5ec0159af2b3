"""Why an update changed a rule, in words."""

from collections.abc import Mapping
from dataclasses import dataclass

from oppcore.checks import Array
from oppcore.fuzzy.numerals import rough_text
from oppcore.fuzzy.reasons import Reason
from oppcore.learners.default.criterion import RELATIVE_ACCURACY

_TEMPLATES = {
    "split": "One rule missed f there by {before}; two miss it by {after}.",
    "jump": "The output jumps there. One rule missed f by {before}; two miss it by {after}.",
    "merged": "One rule for two misses f there by {after}, less than the samples can tell.",
    "traded": "Its place was worth more elsewhere: one rule for two only raises the miss from {before} to {after}.",
    "emptied": "No sample of its own is left in its region.",
    "moved": "The borders moved to even out the rules' misses, which fell from {before} to {after}.",
    "replaced": "A fresh search for rules lowered the miss from {before} to {after}.",
}


@dataclass(frozen=True)
class Event:
    """``before`` and ``after`` are RMS errors in the region concerned, as fractions of the output's range."""

    kind: str
    before: float
    after: float
    interval: Array | None = None  # of a piece that was split
    into: int | None = None  # the id of the rule that a rule was merged into


def explain_event(event: Event, events: Mapping[int, Event], output_range: float, row: int | None = None) -> Reason:
    """Return the reason for ``event``, which is one of an update's ``events`` and may have been caused by ``row``."""
    errors = {
        name: rough_text(error * output_range) if error > RELATIVE_ACCURACY else "next to nothing"
        for name, error in (("before", event.before), ("after", event.after))
    }
    into = event.into
    while into is not None and into in events and events[into].into is not None:  # it was merged in its turn
        into = events[into].into
    return Reason(_TEMPLATES[event.kind].format(**errors), row, into)
