"""What several views share: their axes, the curve of one input or the map of two, and marks on samples."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.spatial import KDTree

from oppapp.charts.chart import Axis, Chart, Layer, dots, line
from oppapp.charts.colours import NEW, STEP, TRUTH, method_colours, rule_colour
from oppapp.charts.maps import contours, shaded_map
from oppapp.state.scene import Scene
from oppcore.analysis.inspection import POINTS_ON_A_CURVE, output_grid
from oppcore.checks import Array, Indices
from oppcore.problems.problem import Problem

METHOD_MARKERS = ("square", "circle", "diamond")  # of type-I, the chosen method and the compared one
MOST_LINKS = 30  # between mined partners; more would hide the samples
RING_SIZE = 9  # around a selected rule's samples
_NOTICEABLE_SHARE = 0.2  # of the strongest rule's
_SIDE, _NEAR = 33, 5  # points across a map that is worked out for each frame, and steps from a row that count as near
_SHARES = np.linspace(0, 1, _SIDE)
_colours_of_methods = lru_cache(maxsize=32)(method_colours)  # a frame asks some twenty times


def method_colour(scene: Scene, name: str) -> str:
    return _colours_of_methods(tuple(scene.evaluation.names))[name]


def method_look(scene: Scene, name: str) -> tuple[str, str]:
    """The colour and the label of one of the scene's methods, or of type-I."""
    return method_colour(scene, name), scene.models[name].method_.label if name in scene.models else name


def place(scene: Scene, X: Array, y: Any) -> tuple[Array, Array]:
    """Where points go on the map, or on the curve: of several outputs (n, m), that of the first."""
    if scene.one_input:
        return X[:, 0], y[:, 0] if np.ndim(y) == 2 else y
    return X[:, scene.axes[0]], X[:, scene.axes[1]]


def place_rows(scene: Scene, rows: Indices) -> tuple[Array, Array]:
    return place(scene, scene.model.X_[rows], scene.model.y_[rows])


def values_of(scene: Scene, X: Array, y: Any = None, prefix: str = "") -> dict[str, Any]:
    """Columns for a hover."""
    shown = {prefix + scene.inputs[axis]: X[:, axis] for axis in scene.axes}
    outputs = [] if y is None else y.T if np.ndim(y) == 2 else [y]
    return shown | {prefix + name: values for name, values in zip(scene.model.outputs_, outputs, strict=False)}


def input_axis(scene: Scene, axis: int) -> Axis:
    low, high = scene.bounds[axis]
    return Axis.around(scene.inputs[axis], low, high, scene.scales[axis])


def output_axis(scene: Scene) -> Axis:
    """With room below the lowest output for a numbered disc."""
    return Axis.around(scene.output, *scene.output_limits, margins=(0.18, 0.07))


def samples_axis(scene: Scene, room: float = 0.03) -> Axis:
    """From the first batch to now, so that a history fills its chart from the first step on."""
    assert scene.run
    first, now = scene.run.stops[[0, scene.step]].tolist()
    return replace(Axis.around("samples seen", first - (now == first), now, margins=(0.03, room)), whole=True)


def chart_of_samples(scene: Scene, layers: list[Layer], **options: Any) -> Chart:
    """A chart on the axes that `place` uses."""
    up = output_axis(scene) if scene.one_input else input_axis(scene, scene.axes[1])
    return replace(Chart(layers, input_axis(scene, scene.axes[0]), up), **options)


def backdrop(scene: Scene, *, through: Array | None = None) -> list[Layer]:
    """f itself if it is known, and otherwise the rows. With over two inputs, the slice ``through`` a point."""
    if scene.problem is None:
        X, y = scene.model.X_[scene.trusted_rows], scene.model.y_[scene.trusted_rows]
        rows = dots(*place(scene, X, y), TRUTH, "rows", size=5, alpha=0.7, hover=values_of(scene, X, y))
        return [*_learned_contours(scene, through), *forgotten(*place_rows(scene, scene.forgotten_rows)), rows]
    if scene.one_input:
        ghost = (
            [line(*_curve(scene, scene.earlier), TRUTH, "earlier f", dash="dotted", alpha=0.6)] if scene.earlier else []
        )
        return [*ghost, line(*_curve(scene, scene.problem), TRUTH, "f")]
    first, second = scene.axes
    if scene.several_outputs or (len(scene.inputs) > 2 and through is None):
        return []
    if scene.scales[first].log or scene.scales[second].log:  # shades need even steps
        ticks, points = _slice(scene, through)
        return [contours(*ticks, scene.problem(points).reshape(_SIDE, _SIDE), "f")]
    (across, up), values = output_grid(scene.problem, (first, second), through)
    return shaded_map(across, up, values)


def _slice(scene: Scene, through: Array | None) -> tuple[tuple[Array, Array], Array]:
    """A grid that is even on the screen: its ticks across and up, and its points with every input."""
    across, up = (scene.scales[axis].between(scene.bounds[axis], _SHARES) for axis in scene.axes)
    points = np.tile(scene.bounds[:, 0] if through is None else through, (_SIDE**2, 1))
    points[:, scene.axes] = np.column_stack([each.ravel() for each in np.meshgrid(across, up)])
    return (across, up), points


def _learned_contours(scene: Scene, through: Array | None) -> list[Layer]:
    """What the rules for f make of a table, near its rows only."""
    if scene.one_input or through is None or scene.mines or not scene.has_rules:
        return []
    ticks, points = _slice(scene, through)
    near = np.zeros((_SIDE, _SIDE), dtype=bool)
    places = place_rows(scene, scene.rows)
    column, row = (np.searchsorted(each[:-1], x) for each, x in zip(ticks, places, strict=True))
    near[row, column] = True
    cells = np.argwhere(near)
    spacing = np.median(KDTree(cells).query(cells, [2])[0])  # the levels of a design may lie far apart
    near = distance_transform_edt(~near) <= max(_NEAR, spacing)
    values = np.full(near.shape, np.nan)
    values[near] = scene.rules.infer(points[near.ravel()])[:, 0]
    return [contours(*ticks, values, f"learned {scene.output}")]


def _curve(scene: Scene, problem: Problem) -> tuple[Array, Array]:
    if scene.scales[0].log:
        x = scene.scales[0].between(problem.bounds[0], np.linspace(0, 1, POINTS_ON_A_CURVE))
        return place(scene, x[:, None], problem(x))
    (x,), y = output_grid(problem, (0,))
    return x, y


def forgotten(x: Array, y: Array) -> list[Layer]:
    """Faded dots for the samples that are no longer trusted."""
    return [dots(x, y, STEP, "forgotten", size=4, alpha=0.25)] if len(x) else []


def set_aside(scene: Scene) -> Layer:
    """Crosses on the wild rows. One beyond the chart is drawn at its edge."""
    X, y = scene.model.X_[scene.wild_rows], scene.model.y_[scene.wild_rows]
    height = np.clip(y, *output_axis(scene).at([0.03, 0.97])) if len(y) else y
    return dots(
        *place(scene, X, height), NEW, "set aside", size=11, marker="x", ring=True, hover=values_of(scene, X, y)
    )


def newest(x: Array, y: Array) -> Layer:
    return dots(x, y, NEW, "newest", size=12, ring=True)


def noticeable_firing(scene: Scene) -> Any:
    """For each trusted row and each rule, whether the rule fires noticeably there."""
    rows = scene.trusted_rows
    shares = scene.rules.firing(scene.strategy.rule_points(scene.model.X_[rows], scene.model.y_[rows]))
    return shares > _NOTICEABLE_SHARE * shares.max(axis=1, keepdims=True)


def rows_of_selected_rule(scene: Scene) -> Indices:
    """The drawn samples on which the selected rule fires noticeably."""
    position = np.flatnonzero(scene.rules.ids == scene.focus.rule if scene.has_rules else [])
    return scene.trusted_rows[noticeable_firing(scene)[:, position[0]]] if len(position) else position


def of_selected_rule(scene: Scene, x: Array, y: Array) -> Layer:
    rule = scene.focus.rule or 0
    return dots(x, y, rule_colour(rule), f"R{rule}", size=RING_SIZE, ring=True)
