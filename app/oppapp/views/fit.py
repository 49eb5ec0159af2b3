"""What a model takes f to be."""

import numpy as np

from oppapp.charts.chart import Axis, Chart, dots, line
from oppapp.charts.colours import STEP, TRUTH
from oppapp.state.scene import Scene
from oppapp.views.backdrop import input_axis, method_look, place_rows
from oppcore.analysis.inspection import POINTS_ON_A_CURVE


def fit_chart(scene: Scene) -> Chart:
    """Along the first input that is drawn. Any others are held at the chosen point, where no sample lies."""
    axis, X = scene.axes[0], np.tile(scene.point, (POINTS_ON_A_CURVE, 1))
    X[:, axis] = x = scene.scales[axis].between(scene.bounds[axis], np.linspace(0, 1, POINTS_ON_A_CURVE))
    layers = (
        [line(x, scene.problem(X).reshape(len(X), -1)[:, 0], TRUTH, "f", width=5, alpha=0.5)] if scene.problem else []
    )
    colour, label = method_look(scene, scene.method)
    predicted = scene.model.forward_.fit.infer(X)[:, 0]  # mined rules know nothing of f, so theirs is learned apart
    layers.append(line(x, predicted, colour, "predicted from the samples" if scene.mines else label))
    if scene.one_input:
        rows = np.setdiff1d(scene.trusted_rows, scene.wild_rows)
        layers.append(dots(*place_rows(scene, rows), STEP, "samples", size=4, alpha=0.7))
    heights = np.concatenate([layer.data["y"] for layer in layers])
    title = "" if scene.one_input else f"A slice along {scene.inputs[axis]}"
    return Chart(
        layers, input_axis(scene, axis), Axis.around(scene.model.outputs_[0], heights.min(), heights.max()), title
    )
