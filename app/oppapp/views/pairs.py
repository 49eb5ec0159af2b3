"""The pairs that mining finds, and the map from an input to its opposite."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from oppapp.charts.chart import Axis, Chart, Layer, Picture, dots, line, links
from oppapp.charts.colours import NEW, STEP, TRUTH
from oppapp.state.scene import Scene
from oppapp.views import output_space
from oppapp.views.backdrop import (
    METHOD_MARKERS,
    MOST_LINKS,
    backdrop,
    chart_of_samples,
    forgotten,
    input_axis,
    method_look,
    newest,
    of_selected_rule,
    output_axis,
    place_rows,
    rows_of_selected_rule,
    set_aside,
    values_of,
)
from oppcore.analysis.naming import TYPE1
from oppcore.analysis.truth import Truth
from oppcore.checks import Array, Indices

_MOST_POINTS, _MOST_ROWS_OPPOSED = 4000, 200
_LONGEST_JOIN = 0.2  # of the axis: two jumps in a row must not pass for a steep line
_MOST_BRANCHES = 60  # more would fill the chart, and take long to find: then only the nearest opposite is drawn


def draw(scene: Scene) -> Picture:
    if scene.several_outputs:
        notice = "In the second chart, a wanted point that is out of reach can only be approached."
    elif not scene.one_input:
        notice = "In the second chart, a real opposite lies on the grey line."
    elif scene.problem:
        notice = "In the second chart, a method is right where it lies on the grey truth."
    else:
        notice = "In the second chart, what each method makes of the rows."
    caption = f"Mining links each sample to the one whose output is most nearly opposite. {notice}"
    return Picture({"links": links_chart(scene), "opposites": opposites_chart(scene)}, caption)


def _pair_values(scene: Scene) -> dict:
    X, y, rows = scene.model.X_, scene.model.y_, scene.trusted_rows
    partners, wanted = scene.partners[rows], scene.model.opposite_output(y[rows])
    return {
        **values_of(scene, X[rows], y[rows]),
        **values_of(scene, X[partners], y[partners], "partner's "),
        "wanted": wanted,
        "off by": np.abs(y[partners] - wanted),
    }


def links_chart(scene: Scene) -> Chart:
    if scene.several_outputs:
        return output_space.links_chart(scene)
    some, changed = scene.trusted_rows[:MOST_LINKS], scene.changed_rows[:MOST_LINKS]
    layers = [
        *(backdrop(scene) if scene.problem else []),
        links(*place_rows(scene, some), *place_rows(scene, scene.partners[some]), STEP, width=1, alpha=0.35),
        *forgotten(*place_rows(scene, scene.forgotten_rows)),
        dots(*place_rows(scene, scene.trusted_rows), STEP, "samples", size=4, hover=_pair_values(scene)),
        links(*place_rows(scene, changed), *place_rows(scene, scene.partners[changed]), NEW, width=1.5),
        of_selected_rule(scene, *place_rows(scene, rows_of_selected_rule(scene))),
        newest(*place_rows(scene, scene.new_rows)),
        set_aside(scene),
    ]
    return chart_of_samples(scene, layers, title="Samples and some links", kinds=("image",))


def opposites_chart(scene: Scene) -> Chart:
    if scene.several_outputs:
        return output_space.opposites_chart(scene)
    return _against_input(scene) if scene.one_input else _against_output(scene)


def _branch_lines(x: Array, axis: Axis, level: Indices, opposites: Array) -> tuple[Array, Array]:
    """Opposites of the held-out points as lines: the k-th of one point joins the k-th of the next, if near."""
    rank = np.arange(len(level)) - level.searchsorted(level)
    order = np.lexsort((x[level], rank))[:_MOST_POINTS]
    across, up = x[level][order], opposites[order]
    steps = np.abs(np.diff(axis.share(up)))
    neighbours = np.diff(np.argsort(np.argsort(x))[level][order]) == 1
    steepness = np.minimum(np.append(steps[1:], 0), np.append(0, steps[:-1]))  # of the line on either side
    jump = steps > np.minimum(0.03 + 4 * steepness, _LONGEST_JOIN)
    breaks = np.flatnonzero(~neighbours | jump) + 1
    return np.insert(across, breaks, np.nan), np.insert(up, breaks, np.nan)


@lru_cache(maxsize=64)  # each frame of a run has the same, and a class plays many runs
def _true_branches(truth: Truth, axis: Axis, outputs: bytes) -> tuple[Layer, ...]:
    """The true opposites of the held-out points, whose wanted outputs these are. Nothing, if they are too many."""
    x, wanted = truth.X[:, 0], np.frombuffer(outputs)
    if len(truth.opposites(np.median(wanted, keepdims=True)).low) > _MOST_BRANCHES:
        return ()
    level, low, high = truth.opposites(wanted)
    exist = truth.has_opposite(wanted)[level]
    level, low, high = level[exist], low[exist], high[exist]
    flat = high - low > 1e-3 * np.ptp(truth.problem.bounds)
    return (
        links(x[level[flat]], low[flat], x[level[flat]], high[flat], TRUTH, width=3, alpha=0.45),
        line(*_branch_lines(x, axis, level, low), TRUTH, "truth", width=8, alpha=0.45),
    )


def _along_the_curve(scene: Scene, truth: Truth) -> list[Layer]:
    """The true opposites of the held-out points, and each method's, as lines."""
    x, axis, evaluation = truth.X[:, 0], input_axis(scene, 0), scene.evaluation
    if not (layers := list(_true_branches(truth, axis, evaluation.wanted.tobytes()))):
        nearest = zip(evaluation.names, evaluation.opposites[:, :, 0], strict=True)
        return [dots(x, found, *method_look(scene, name), size=3) for name, found in nearest]
    type1 = _branch_lines(x, axis, np.arange(len(x)), evaluation.opposites[0, :, 0])
    layers.append(line(*type1, *method_look(scene, TYPE1), dash="dashed"))
    for method, model in reversed(scene.models.items()):
        level, found = model.branches(truth.X, truth.y)
        layers.append(line(*_branch_lines(x, axis, level, found[:, 0]), *method_look(scene, method)))
    return layers


def _at_the_rows(scene: Scene) -> list[Layer]:
    """Each method's opposites of the rows, as dots: f is unknown between them, and noise would tangle a line."""
    rows = np.setdiff1d(scene.trusted_rows[:: 1 + len(scene.trusted_rows) // _MOST_ROWS_OPPOSED], scene.wild_rows)
    X, y = scene.model.X_[rows], scene.model.y_[rows]
    layers = [dots(X, scene.judge.type1(scene.model, X), *method_look(scene, TYPE1), marker="square")]
    for order, (method, model) in reversed(list(enumerate(scene.models.items()))):
        level, found = model.branches(X, y)
        level, found = level[:_MOST_POINTS], found[:_MOST_POINTS]
        layers.append(
            dots(X[level], found, *method_look(scene, method), size=7, marker="diamond" if order else "circle")
        )
    return layers


def _against_input(scene: Scene) -> Chart:
    name, X, rows = scene.inputs[0], scene.model.X_[:, 0], scene.trusted_rows
    layers = _along_the_curve(scene, scene.judge) if isinstance(scene.judge, Truth) else _at_the_rows(scene)
    layers.append(dots(X[rows], X[scene.partners[rows]], STEP, "samples", size=3.5, hover=_pair_values(scene)))
    chosen, changed = rows_of_selected_rule(scene), scene.changed_rows[:MOST_LINKS]
    layers += [
        of_selected_rule(scene, X[chosen], X[scene.partners[chosen]]),
        newest(X[changed], X[scene.partners[changed]]),
    ]
    across = input_axis(scene, 0)
    return Chart(layers, across, replace(across, label=f"opposite {name}"), "Opposite against input")


def _against_output(scene: Scene) -> Chart:
    y, evaluation, order = scene.judge.y, scene.evaluation, np.argsort(scene.judge.y)
    layers = [line(y[order], evaluation.wanted[order], TRUTH, "wanted", width=7, alpha=0.45)]
    for column in (0, *range(len(evaluation.names) - 1, 0, -1)):
        name, reached = evaluation.names[column], evaluation.reached[column]
        hover = {scene.output: y, "wanted": evaluation.wanted, "reached": reached}
        marker = METHOD_MARKERS[column]
        layers.append(dots(y, reached, *method_look(scene, name), size=3 + column, marker=marker, hover=hover))
    reached_label = f"{scene.output} at the opposite" if scene.problem else "output expected at the opposite"
    outputs = np.append(evaluation.wanted, scene.output_limits)  # f's own range may be wider than its samples'
    up = Axis.around(reached_label, float(outputs.min()), float(outputs.max()))
    return Chart(layers, output_axis(scene), up, "Output of each opposite")
