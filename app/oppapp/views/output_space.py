"""Several outputs, drawn against each other: what can be reached, what is wanted, and how near each method comes."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.ndimage import binary_closing, gaussian_filter

from oppapp.charts.chart import Axis, Chart, Layer, discs, dots, line, links
from oppapp.charts.colours import NEW, STEP, TRUTH
from oppapp.charts.maps import contour_at
from oppapp.state.scene import Scene
from oppapp.views.backdrop import (
    METHOD_MARKERS,
    MOST_LINKS,
    backdrop,
    chart_of_samples,
    forgotten,
    method_look,
    newest,
    of_selected_rule,
    place,
    rows_of_selected_rule,
    values_of,
)
from oppcore.analysis.inspection import POINTS_ON_A_CURVE
from oppcore.analysis.naming import TYPE1
from oppcore.checks import Array
from oppcore.problems.reachable import Reachable

_PIXELS, _PADDING = 120, 4  # of the reachable set: about two of its points to a pixel where they are even
_BLUR, _EDGE = 1.2, 0.55  # in pixels, and as a share of them: together they take the stairs off its outline


@lru_cache(maxsize=4)  # every frame asks for the same one
def _outline(reachable: Reachable) -> tuple[Array, Array]:
    """Of the first two outputs."""
    reached = binary_closing(np.pad(reachable.image(_PIXELS), _PADDING), iterations=2)
    shares = (np.arange(-_PADDING, _PIXELS + _PADDING) + 0.5) / _PIXELS
    across, up = (low + shares * (high - low) for low, high in reachable.ranges[:2])
    x, y = contour_at(across, up, gaussian_filter(reached.astype(float), _BLUR), _EDGE)
    if len(x):
        return x, y
    points = reachable.outputs[:POINTS_ON_A_CURVE, :2]  # too thin for an outline: a dash for each point
    dashes = np.stack([points, points + np.ptp(points, axis=0) / _PIXELS, points * np.nan], axis=1)
    return _xy(dashes.reshape(-1, 2))


@lru_cache(maxsize=4)  # it stays while a run plays
def _nearest(reachable: Reachable, wanted: tuple[float, ...]) -> tuple[Array, Array]:
    return reachable.nearest(np.array([wanted]))


def _xy(outputs: Array) -> tuple[Array, Array]:
    outputs = np.atleast_2d(outputs)
    return outputs[:, 0], outputs[:, 1]


def _reachable(scene: Scene) -> list[Layer]:
    """Where f is unknown, the rows stand for it."""
    if scene.problem is None:
        return [dots(*_xy(scene.model.y_[scene.trusted_rows]), TRUTH, "rows", size=4, alpha=0.7)]
    if scene.one_input:
        low, high = scene.bounds[0]
        x, y = _xy(scene.problem(np.linspace(low, high, POINTS_ON_A_CURVE)))
    else:
        x, y = _outline(scene.problem.reachable)
    return [line(x, y, TRUTH, "within reach", width=2.5)]


def _chart(scene: Scene, layers: list[Layer], title: str, **options: Any) -> Chart:
    across, up = (
        Axis.around(ruler.name, ruler.low, ruler.high, margins=(0.09, 0.09)) for ruler in scene.output_rulers[:2]
    )
    count = len(scene.output_rulers)
    return Chart(layers, across, up, title + f" (2 of {count})" * (count > 2), **options)


def _answers(scene: Scene) -> list[tuple[str, Array, dict[str, Any]]]:
    """Each method's name, opposites and style, with the chosen method last, and so on top."""
    point = scene.construction
    found = [(TYPE1, point.type1[None]), *point.learned.items()]
    styles = [{"marker": marker, "size": size} for marker, size in zip(METHOD_MARKERS, (12, 9, 15), strict=True)]
    first, *others = [(name, X, style) for (name, X), style in zip(found, styles, strict=False)]
    return [first, *reversed(others)]


def inputs_chart(scene: Scene) -> Chart:
    """The point and every method's opposite. With one input, on the curve of the first output."""

    def placed(X: Array) -> tuple[Array, Array]:
        return place(scene, X, _outputs_at(scene, X))

    start = placed(scene.construction.x[None])
    layers = [
        *backdrop(scene),
        links(*start, *placed(scene.construction.type1[None]), method_look(scene, TYPE1)[0], width=1.5),
    ]
    for name, X, style in _answers(scene):
        layers.append(dots(*placed(X), *method_look(scene, name), hover=values_of(scene, X), **style))
    layers += discs(*start, ["1"], STEP)
    return chart_of_samples(scene, layers, title="Inputs", moves=tuple(scene.axes), kinds=("image", "text"))


def _outputs_at(scene: Scene, X: Array) -> Array:
    return scene.judge.output_at(X) if scene.problem else scene.model.forward_.fit.infer(X)


def outputs_chart(scene: Scene) -> Chart:
    """From the point's outputs to their joint opposite, and from there to what each answer gives."""
    point = scene.construction
    layers = [*_reachable(scene), links(*_xy(point.y), *_xy(point.wanted), STEP, width=1.2)]
    layers += discs(*_xy(np.array([point.y, point.wanted])), ["2", "3"], STEP)
    if scene.problem:
        nearest = _nearest(scene.problem.reachable, tuple(point.wanted))[0]
        layers.append(dots(*_xy(nearest), TRUTH, "nearest possible", size=22, ring=True))
    for name, X, style in _answers(scene):
        (colour, label), reached = method_look(scene, name), _outputs_at(scene, X)
        layers += [
            links(*_xy(reached), *_xy(point.wanted), colour, width=1.5, dash="dotted"),
            dots(*_xy(reached), colour, label, hover=values_of(scene, X, reached), **style),
        ]
    return _chart(scene, layers, "Outputs", kinds=("image", "text"))


def reach_in_words(scene: Scene) -> str:
    if scene.problem is None:
        return ""
    distance = float(_nearest(scene.problem.reachable, tuple(scene.construction.wanted))[1][0])
    return f"No input gives ③: the nearest is {distance:.1%} of the ranges away. " * (distance >= 0.0005)


def links_chart(scene: Scene) -> Chart:
    y, partners = scene.model.y_, scene.partners
    rows, changed = scene.trusted_rows, scene.changed_rows[:MOST_LINKS]
    layers = [
        *(_reachable(scene) if scene.problem else []),
        links(*_xy(y[rows[:MOST_LINKS]]), *_xy(y[partners[rows[:MOST_LINKS]]]), STEP, width=1, alpha=0.35),
        *forgotten(*_xy(y[scene.forgotten_rows])),
        dots(*_xy(y[rows]), STEP, "samples", size=4, hover=values_of(scene, scene.model.X_[rows], y[rows])),
        links(*_xy(y[changed]), *_xy(y[partners[changed]]), NEW, width=1.5),
        of_selected_rule(scene, *_xy(y[rows_of_selected_rule(scene)])),
        newest(*_xy(y[scene.new_rows])),
    ]
    return _chart(scene, layers, "Samples and some links", kinds=("image",))


def opposites_chart(scene: Scene) -> Chart:
    """The joint opposites of many points, and what the chosen method's answers give."""
    wanted, reached = scene.evaluation.wanted, scene.evaluation.reached[1]
    colour, label = method_look(scene, scene.method)
    layers = [
        *_reachable(scene),
        links(*_xy(wanted), *_xy(reached), colour, width=1, alpha=0.3),
        dots(*_xy(wanted), STEP, "wanted", size=6, marker="x", ring=True, alpha=0.6),
        dots(*_xy(reached), colour, label, size=4),
    ]
    return _chart(scene, layers, "Wanted and reached")
