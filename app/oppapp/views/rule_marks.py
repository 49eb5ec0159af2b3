"""A rule looks the same wherever it appears: its label, its colour, and its piece of the curve or its region."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from markupsafe import Markup

from oppapp.charts.chart import Axis, Chart, Layer, areas, discs, dots, line, texts
from oppapp.charts.colours import NEW, STEP, rule_colour
from oppapp.charts.markup import tag
from oppapp.state.scene import Scene
from oppapp.views.backdrop import chart_of_samples, forgotten, input_axis, place_rows, set_aside
from oppcore.analysis.history import Event
from oppcore.analysis.inspection import local_models
from oppcore.checks import Array, Indices

_MOST_LABELS = 24  # more would hide what they label
_POINTS_ON_A_PIECE = 21
_A_DOZEN = 12
FADED, WIDER = 0.4, 1.5  # while a rule is selected: the others' opacity, and its own extra width


def colours_of(ids: Indices) -> tuple[str, ...]:
    return tuple(map(rule_colour, ids.tolist()))


def chip(rule: int) -> Markup:
    """A rule's label in a table."""
    return tag("b", f"R{rule}", class_="chip", style=f"background:{rule_colour(rule)}")


def by_emphasis(scene: Scene, ids: Indices) -> Iterator[tuple[np.ndarray, float, float]]:
    """Which of the rules to draw together, with their opacity and extra width: the selected one comes last."""
    selected = ids == scene.focus.rule
    yield ~selected, FADED if selected.any() else 1, 0
    yield selected, 1, WIDER


def fill_opacity(count: int) -> float:
    """Fainter for many rules, whose shapes pile up."""
    return 0.2 * _A_DOZEN / max(count, _A_DOZEN)


def labelled(scene: Scene, ids: Indices) -> np.ndarray:
    return (ids == scene.focus.rule) | (len(ids) <= _MOST_LABELS * (1 + scene.on_paper))


def labels(x: Any, y: Any, ids: Indices) -> Layer:
    return texts(x, y, [f"R{rule}" for rule in ids], colours_of(ids))


def spread(axis: Axis, places: Array, gap: float) -> Array:
    """Ascending places, pushed apart until their labels have a ``gap``, which is a share of the axis."""
    gap = min(gap, 1 / max(len(places), 1))
    ladder = gap * np.arange(len(places))
    slack = axis.share(places) - ladder
    pushed = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return axis.at(np.clip(pushed, gap / 2, 1 - gap / 2 - ladder.max(initial=0)) + ladder)


def shapes(scene: Scene) -> tuple[Array, Array]:
    """What each rule proposes along one input, or where it holds on a map: x and y, each (rules, points)."""
    return local_models(scene.model, _POINTS_ON_A_PIECE) if scene.one_input else scene.rules.outlines(*scene.axes)


def shape_layers(scene: Scene, x: Array, y: Array, ids: Indices) -> Iterator[Layer]:
    for chosen, alpha, extra in by_emphasis(scene, ids):
        colours = colours_of(ids[chosen])
        if scene.one_input:
            yield line(x[chosen], y[chosen], colours, width=4 + extra, alpha=alpha)
        else:
            fill = (fill_opacity(len(ids)) + 0.1 * extra) * alpha
            yield areas(x[chosen], y[chosen], colours, width=1.3 + extra, alpha=alpha, fill=fill)


def middles(scene: Scene) -> tuple[Array, Array]:
    """Where each rule's label goes on the chart of its shape."""
    centers = scene.rules.centers
    if scene.one_input:
        return centers[:, 0], scene.rules.own_proposals(centers[None])[0, :, 0]
    return centers[:, scene.axes[0]], centers[:, scene.axes[1]]


def numbered(x: Array, y: Array, ids: Indices) -> list[Layer]:
    return discs(x, y, [str(rule) for rule in ids], colours_of(ids), size=15, hover={"rule": ids})


def place_as_taught(scene: Scene, rows: Indices) -> tuple[Array, Array]:
    """Where samples go among the shapes: along one input, at the height that the rules are taught to give."""
    return (scene.model.X_[rows, 0], scene.rule_targets[rows, 0]) if scene.one_input else place_rows(scene, rows)


def samples_as_taught(scene: Scene) -> list[Layer]:
    trusted = dots(*place_as_taught(scene, scene.trusted_rows), STEP, "samples", size=3.5, alpha=0.7)
    return [*forgotten(*place_as_taught(scene, scene.forgotten_rows)), trusted, set_aside(scene)]


def causes(scene: Scene, events: tuple[Event, ...]) -> Layer:
    rows = np.unique([event.cause for event in events if event.cause is not None]).astype(np.intp)
    return dots(*place_as_taught(scene, rows), NEW, "cause", size=15, marker="star", hover={"sample": rows + 1})


def chart_of_shapes(scene: Scene, layers: list[Layer], **options: Any) -> Chart:
    """Rules for f are drawn on f's axes. Along one input, other rules give an input, and get an axis for it."""
    if scene.one_input and (name := scene.rules.outputs[0]) != scene.output:
        across = input_axis(scene, 0)
        options = {"y": Axis(name, across.range, across.scale), **options}
    return chart_of_samples(scene, layers, kinds=("area", "text"), **options)
