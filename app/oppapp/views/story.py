"""One rule's life, from birth to end, with what it said before and after each event."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from markupsafe import Markup

from oppapp.charts.chart import Axis, Chart, Picture, line
from oppapp.charts.colours import STEP
from oppapp.charts.markup import join, table, tag
from oppapp.state.scene import Scene
from oppapp.views import rule_marks as marks
from oppapp.views.events import event_row, latest_event, with_chips
from oppcore.analysis.history import Chapter, Event, RuleHistory
from oppcore.checks import Array, Indices

_MOST_CHOICES = 14  # of rules, on one line
_MARGINS = (0.2, 0.2)  # of the rules' own size, to show their surroundings
_last_chart: WeakKeyDictionary[RuleHistory, tuple[tuple, Chart]] = WeakKeyDictionary()  # it stays until the next event


def draw(scene: Scene) -> Picture:
    rule, event = _subject(scene)
    key = event, scene.axes
    if _last_chart.get(scene.history, (None,))[0] != key:
        _last_chart[scene.history] = key, _change_chart(scene, event)
    known = len(scene.history.steps()) - 1
    others = [other for other in sorted(scene.rules.ids.tolist()) if other != rule]
    choices = [tag("span", marks.chip(other), data_pick=other, tabindex=0, class_="choice") for other in others]
    offer = join([" Or choose: ", *choices]) if 0 < len(choices) < _MOST_CHOICES and not scene.on_paper else ""
    caption = join([tag("span", "The life of ", marks.chip(rule), " so far."), offer])
    return Picture(
        {"change": _last_chart[scene.history][1]}, caption, lambda: _story_table(scene, rule, event.step, known)
    )


def _subject(scene: Scene) -> tuple[int, Event]:
    """The selected rule, or else the last to change; and its latest event, or its birth if that is still to come."""
    rule, events = scene.focus.rule, (event for step in scene.history.steps() for event in step.events)
    if rule is None or not (own := [event for event in events if rule in (event.rule, event.parent)]):
        event = latest_event(scene)
        return event.rule, event
    return rule, next((event for event in reversed(own) if event.step <= scene.step), own[0])


def _shapes_and_ids(scene: Scene, ids: list[int]) -> tuple[Array, Array, Indices]:
    chosen = np.isin(scene.rules.ids, ids)
    x, y = marks.shapes(scene)
    return x[chosen], y[chosen], scene.rules.ids[chosen]


def _change_chart(scene: Scene, event: Event) -> Chart:
    after = scene.at(event.step, replace(scene.focus, rule=None))  # both rules of an event matter
    x, y, ids = _shapes_and_ids(after, event.rules_after)
    old_x, old_y, _old_ids = _shapes_and_ids(scene.at(max(event.step - 1, 0)), event.rules_before)
    middle_x, middle_y = (values[np.isin(after.rules.ids, ids)] for values in marks.middles(after))
    cause = marks.causes(after, (event,))
    layers = [
        line(old_x, old_y, STEP, "before", width=13 if scene.one_input else 6, alpha=0.3),
        *marks.shape_layers(after, x, y, ids),
        *marks.samples_as_taught(after),
        *marks.numbered(middle_x, middle_y, ids),
        cause,
    ]
    chart = marks.chart_of_shapes(after, layers, title=f"At {event.samples:,} samples")
    across = replace(_zoomed(chart.x, x, old_x, middle_x, cause.data["x"]), ticks=3)  # the chart is narrow
    return replace(chart, x=across, y=_zoomed(chart.y, y, old_y, middle_y, cause.data["y"]))


def _zoomed(axis: Axis, *parts: Array) -> Axis:
    values = np.clip(np.concatenate([part.ravel() for part in parts]), *axis.range)
    values = values[np.isfinite(values)]
    if not len(values) or np.ptp(axis.share(values)) < 1e-6 or axis.scale.log:  # a log axis needs its decades
        return axis
    return Axis.around(axis.label, values.min(), values.max(), margins=_MARGINS)


def _story_table(scene: Scene, rule: int, reached: int, last: int) -> Markup:
    chapters = scene.history.story(rule, last)
    rows = [event_row(scene, chapter.event, rule, reached, *_before_and_after(chapter)) for chapter in chapters]
    return table([], rows)


def _before_and_after(chapter: Chapter) -> list[Markup]:
    told = {"Before": chapter.before, "After": chapter.after}
    return [
        tag("div", tag("i", f"{when.upper()} "), with_chips(sentence)) for when, sentence in told.items() if sentence
    ]
