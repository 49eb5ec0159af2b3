"""Each rule's centre against the samples seen, with its birth, its parent and its end."""

from dataclasses import replace

import numpy as np

from oppapp.charts.chart import Axis, Chart, Layer, Picture, Targets, dots, line, links
from oppapp.state.scene import Scene
from oppapp.views import rule_marks as marks
from oppapp.views.backdrop import input_axis, method_colour, samples_axis
from oppapp.views.changes import at_once, change_marks, without_history
from oppcore.analysis.history import RuleStep
from oppcore.checks import Array, Indices
from oppcore.fuzzy.changes import KINDS, MOVED

_MARKERS = {"born": "circle", "split": "triangle", "replaced": "diamond", "retired": "x", "merged": "square"}
_MOST_EVENTS, _MOST_POINTS = 600, 3000
_FINEST_MOVE = 1 / 300  # of the axis: about a pixel
_LABEL_ROOM = 0.11  # as a share of the samples' axis
_LEADER, _LABEL_AT = 0.03, 0.062  # beyond the lines' ends, as shares of that axis
_LABEL_GAP, _LABEL_GAP_ON_PAPER = 0.064, 0.04  # as shares of the upright axis


def draw(scene: Scene) -> Picture:
    caption = "Each rule's centre. Click a line to follow it, or a mark to go to that event." + without_history(scene)
    lineage = lineage_chart(scene)
    return Picture({"lineage": replace(lineage, x=lineage.x.bare()), "count": count_chart(scene)}, caption)


def _paths(steps: list[RuleStep], axis: int, up: Axis) -> tuple[Indices, Array, Array]:
    """The id of each life so far, and samples seen and centre (lives, points) wherever their paths visibly turn.

    An id has a second life if the last fit of a table uses it again.
    """
    counts = [len(step.ids) + len(step.departed) for step in steps]
    ids = np.concatenate([part for step in steps for part in (step.departed, step.ids)])
    centers = np.concatenate([part[:, axis] for step in steps for part in (step.departed_from, step.centers)])
    ended = np.concatenate([np.arange(count) < len(step.departed) for step, count in zip(steps, counts, strict=True)])
    order = np.argsort(ids, kind="stable")
    ids, seen, centers = ids[order], np.repeat([float(step.n_seen) for step in steps], counts)[order], centers[order]

    def beside(change: np.ndarray) -> np.ndarray:
        return np.append(True, change) | np.append(change, True)

    another = (np.diff(ids) != 0) | ended[order][:-1]
    kept, lives = beside(another), np.append(0, another.cumsum())
    turns = np.flatnonzero(beside(np.diff(np.rint(up.share(centers) / _FINEST_MOVE)) != 0))
    kept[turns[:: 1 + len(turns) // _MOST_POINTS]] = True
    _, starts, lengths = np.unique(lives[kept], return_index=True, return_counts=True)
    points = starts[:, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
    return ids[kept][starts], seen[kept][points], centers[kept][points]


def _event_marks(steps: list[RuleStep], axis: int) -> tuple[list[Layer], Targets]:
    when = np.repeat(np.arange(len(steps)), [len(step.events) for step in steps])
    eventful = [step.changes for step in steps if step.events]
    kinds, rules, centers, origins = (
        np.concatenate([getattr(changes, name) for changes in eventful])
        for name in ("kinds", "rules", "centers", "origins")
    )
    shown = np.flatnonzero(kinds != MOVED)[-_MOST_EVENTS:]
    kinds, rules, when = kinds[shown], rules[shown], when[shown]
    place, origin = centers[shown, axis], origins[shown, axis]
    seen, linked = np.array([float(step.n_seen) for step in steps])[when], np.isfinite(origin)
    ends = seen[linked], origin[linked], seen[linked], place[linked]
    layers = [links(*ends, marks.colours_of(rules[linked]), width=1, dash="dotted")]
    for kind, marker in _MARKERS.items():
        of = kinds == KINDS.index(kind)
        style = {"size": 8, "marker": marker, "ring": marker == "x", "hover": {"rule": rules[of], "samples": seen[of]}}
        layers.append(dots(seen[of], place[of], marks.colours_of(rules[of]), kind, **style))  # type: ignore[arg-type]
    return layers, Targets(seen, place, rules, when)


def lineage_chart(scene: Scene) -> Chart:
    steps, axis = scene.history.steps(scene.step), scene.axes[0]
    across = samples_axis(scene, _LABEL_ROOM)
    up = replace(input_axis(scene, axis), label=f"centre on {scene.inputs[axis]}")
    ids, seen, centers = _paths(steps, axis, up)
    layers = [
        line(seen[chosen], centers[chosen], marks.colours_of(ids[chosen]), width=2 + extra, alpha=alpha)
        for chosen, alpha, extra in marks.by_emphasis(scene, ids)
    ]
    event_layers, events = _event_marks(steps, axis)
    if at_once(scene):
        event_layers = [replace(layer, label=layer.label.replace("born", "fitted")) for layer in event_layers]
    now = steps[-1]
    order = np.argsort(now.centers[:, axis], kind="stable")
    order = order[marks.labelled(scene, now.ids)[order]]
    named, ends = now.ids[order], now.centers[order, axis]
    places = marks.spread(up, ends, _LABEL_GAP_ON_PAPER if scene.on_paper else _LABEL_GAP)
    near, beyond = across.at(across.share(now.n_seen) + np.array([_LEADER, _LABEL_AT]))
    leaders = links(now.n_seen, ends, near, places, marks.colours_of(named), width=0.8)
    # Points along each path, so that a click anywhere on it finds its rule.
    along = np.linspace(*across.range, 60)
    heights = np.array([np.interp(along, x, y, np.nan, np.nan) for x, y in zip(seen, centers, strict=True)])
    x, y = np.column_stack([np.tile(along, (len(ids), 1)), seen[:, 0]]), np.column_stack([heights, centers[:, 0]])
    targets = events, Targets(x, y, ids.repeat(x.shape[1]))
    return Chart(
        [*change_marks(scene, up), *layers, leaders, *event_layers, marks.labels(beyond, places, named)],
        across,
        up,
        kinds=("text",),
        stacked=True,
        targets=targets,
    )


def count_chart(scene: Scene) -> Chart:
    seen, counts = np.array([(step.n_seen, len(step.ids)) for step in scene.history.steps(scene.step)]).T
    colour = method_colour(scene, scene.method)
    layers = [
        line(seen, counts, colour, hover={"samples": seen, "rules": counts}),
        dots(seen[-1], counts[-1], colour, size=7),
    ]
    up = Axis("rules", (0, 1.2 * float(counts.max())), ticks=2, whole=True)
    return Chart(layers, samples_axis(scene, _LABEL_ROOM), up, stacked=True)
