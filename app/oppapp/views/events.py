"""The log of what happened to the rules, and why."""

import re
from typing import Any

import numpy as np
from markupsafe import Markup

from oppapp.charts.chart import Picture
from oppapp.charts.markup import join, row, table, tag
from oppapp.state.notes import numbered_in_file
from oppapp.state.scene import Scene
from oppapp.views.changes import at_once, moments, without_history
from oppapp.views.rule_marks import chip
from oppcore.analysis.history import NOTICED, Event
from oppcore.fuzzy.numerals import number_text
from oppcore.problems.dataset import Dataset

_MOST_EARLIER, _MOST_LATER = 40, 15  # events listed around the present step
_EQUALS = "\u00a0=\u00a0"  # a line does not break there
_LABELS = re.compile(r"R\d+:?(?: (?:splits from|replaces|merges into) R\d+)?")


def draw(scene: Scene) -> Picture:
    known = [event for step in scene.history.steps() for event in step.events]
    caption = without_history(scene).strip() or "Newest first. Click one to go back to it."
    return Picture({}, caption, lambda: _log(scene, known))


def _log(scene: Scene, known: list[Event]) -> Markup:
    past = sum(event.step <= scene.step for event in known)
    listed = known[max(past - _MOST_EARLIER, 0) : past + _MOST_LATER]
    dated = [(event.samples, event_row(scene, event, event.rule, known[past - 1].step)) for event in reversed(listed)]
    changes = [each for each in _change_rows(scene) if each[0] >= listed[0].samples]
    rows = table([], (markup for _, markup in sorted([*changes, *dated], key=lambda each: -each[0])))
    more = f"These are {len(listed)} of {len(known):,} events; all are in Export." * (len(listed) < len(known))
    return join([rows, tag("p", more, class_="quiet")])


def _change_rows(scene: Scene) -> list[tuple[int, Markup]]:
    """When f changed and when that was noticed, each with its number of samples."""
    assert scene.run
    told = [(change.noticed, NOTICED, change.text) for change in scene.model.changes_]
    told += [(moment, "f changes", "The learners are not told.") for moment in moments(scene)]
    rows = []
    for samples, text, reason in told:
        words = [tag("span", f"{samples:,} samples", class_="when"), tag("b", text), tag("div", reason, class_="quiet")]
        rows.append((samples, row([join(words)])))
    return rows


def event_row(scene: Scene, event: Event, rule: int, reached: int, *details: Any) -> Markup:
    """A click on it goes to the event, and selects ``rule``. The row at the step ``reached`` is kept in sight."""
    now = event.step == scene.step
    styles = {
        "selected": now and rule == scene.focus.rule,
        "new": now,
        "reached": event.step == reached,
        "faint": event.step > scene.step,
    }
    style = " ".join(name for name, holds in styles.items() if holds) or None
    when = tag("span", f"{event.samples:,} samples", class_="when")
    what = event.text.replace(" is born ", " is fitted ", 1) if at_once(scene) else event.text
    text = [when, with_chips(what), tag("div", event.reason, _cause(scene, event), class_="quiet"), *details]
    return row([join(text)], rule=rule, step=event.step, style=style)


def latest_event(scene: Scene) -> Event:
    """The last thing that happened. Within a step, a move matters least."""
    events = next(step.events for step in reversed(scene.history.steps(scene.step)) if step.events)
    return next((event for event in events if event.kind != "moved"), events[0])


def latest_line(scene: Scene) -> Markup:
    if scene.run is None or at_once(scene):
        return Markup()
    event = latest_event(scene)
    return join([tag("b", f"At {event.samples:,} samples: "), with_chips(event.text), f". {event.reason}"])


def with_chips(text: str) -> Markup:
    """An event's text or a labelled sentence, with the labels in colour."""
    end = found.end() if (found := _LABELS.match(text)) else 0
    parts = re.split(r"R(\d+):?", text[:end])
    return join(
        [
            *(chip(int(part)) if index % 2 else part for index, part in enumerate(parts)),
            text[end:].replace(" = ", _EQUALS),
        ]
    )


def _cause(scene: Scene, event: Event) -> Markup:
    if event.cause is None:
        return Markup()
    assert scene.run
    values = [(scene.inputs[axis], scene.run.X[event.cause, axis]) for axis in scene.axes]
    outputs = zip(scene.model.outputs_, np.atleast_1d(scene.run.y[event.cause]), strict=True)
    place = ", ".join(f"{name}{_EQUALS}{number_text(x)}" for name, x in [*values, *outputs])
    in_file = ""
    if isinstance(scene.run.source, Dataset) and scene.run.rows is not None:
        noun, (number,) = numbered_in_file(scene.run.source, scene.run.rows[[event.cause]])
        in_file = f", {noun} {number}"
    return tag("div", tag("span", "★", class_="cause"), f" Cause: sample {event.cause + 1}{in_file} ({place})")
