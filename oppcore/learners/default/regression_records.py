"""A regression as plain data, as docs/saved-models.md describes it."""

from typing import Any, get_args, get_type_hints

import numpy as np

from oppcore.checks import as_count, as_real
from oppcore.fuzzy.records import Record, read_array, read_indices, require
from oppcore.stats.kernels import WAVE_COUNTS, Kernel
from oppcore.stats.model import Form, Model, Smoother
from oppcore.stats.nodes import Observations
from oppcore.stats.noise import VarianceFunction
from oppcore.stats.process import Process
from oppcore.stats.regression import MAX_SURFACE_ROWS, Regression
from oppcore.stats.scales import Scale, Scaling
from oppcore.stats.spline import Spline

_NODE_FIELDS = ("values", "times", "known", "relative")


def load_scale(kind: Any, unit: float) -> Scale:
    require(kind in get_args(get_type_hints(Scale)["kind"]) and unit > 0, "scale")
    return Scale(kind, unit)


def dump_scaling(scaling: Scaling) -> dict[str, Any]:
    return {
        "scale": [scale.kind for scale in scaling.scales],
        "unit": np.array([scale.unit for scale in scaling.scales]),
        "center": scaling.centers,
        "span": scaling.spans,
    }


def load_scaling(record: Record, count: int) -> Scaling:
    scales = tuple(map(load_scale, record["scale"], read_array(record, "unit", count).tolist(), strict=True))
    return Scaling(scales, read_array(record, "center", count), read_array(record, "span", count, positive=True))


def dump_regression(regression: Regression) -> dict[str, Any]:
    model, smoother = regression.model, regression.model.smoother
    function = model.variance_function
    if isinstance(smoother, Spline):
        prior = {"order": smoother.order, "jumps": smoother.jumps, "roughness": smoother.roughness}
    else:
        kernel = smoother.kernel
        prior = {
            "logs": kernel.logs,
            "steps": kernel.steps,
            "directions": kernel.directions,
            "serial": kernel.is_serial,
            "waves": kernel.wave_count,
        }
    return {
        "input_indices": regression.axes,
        "inputs": dump_scaling(model.form.inputs),
        "output": dump_scaling(model.form.output),
        "spline_order": model.form.spline_order,
        "row_count": regression.row_count,
        "selection_row_count": regression.selection_row_count,
        "rows": model.rows,
        "row_nodes": model.labels,
        "outliers": regression.outliers,
        "nodes": {name: getattr(smoother.observations, name) for name in ("points", *_NODE_FIELDS)},
        "prior": prior,
        "noise": {
            "within": model.within,
            "nugget": smoother.nugget,
            "covariate": function.covariate,
            "knots": function.knots,
            "deviations": function.deviations,
        },
    }


def load_regression(record: Record, total_rows: int, total_inputs: int) -> Regression:
    axes = read_indices(record, "input_indices", total_inputs, -1)
    row_count = as_count(record["row_count"], "row_count", 1, total_rows)
    spline_order = as_count(record["spline_order"], "spline_order", 0, 3)
    form = Form(load_scaling(record["inputs"], len(axes)), load_scaling(record["output"], 1), spline_order)
    smoother, noise = _load_smoother(record, len(axes), spline_order), record["noise"]
    knots = read_array(noise, "knots", -1)
    covariate = as_count(noise["covariate"], "covariate", 0, len(axes))
    function = VarianceFunction(covariate, knots, read_array(noise, "deviations", len(knots), positive=True))
    rows = read_indices(record, "rows", row_count, -1)
    labels = read_indices(record, "row_nodes", len(smoother.observations.values), len(rows))
    return Regression(
        model=Model(form, smoother, function, as_real(noise["within"], "within"), rows, labels),
        axes=axes,
        outliers=read_indices(record, "outliers", row_count, -1),
        row_count=row_count,
        selection_row_count=as_count(record["selection_row_count"], "selection_row_count", 0, row_count),
    )


def _load_smoother(record: Record, input_count: int, spline_order: int) -> Smoother:
    points, prior = read_array(record["nodes"], "points", -1, input_count), record["prior"]
    observations = Observations(points, *(read_array(record["nodes"], name, len(points)) for name in _NODE_FIELDS))
    if not spline_order:
        require(len(points) <= 2 * MAX_SURFACE_ROWS, "points")
        steps, directions = read_array(prior, "steps", -1, 2), read_array(prior, "directions", -1, input_count)
        logs = read_array(prior, "logs", 8 + 2 * (input_count + len(directions)))
        require(np.isin(steps[:, 0], np.arange(input_count)).all(), "steps")
        require(prior["waves"] in WAVE_COUNTS, "waves")
        return Process(observations, Kernel(logs, steps, directions, bool(prior["serial"]), int(prior["waves"])))
    order = as_count(prior["order"], "order", 1, 3)
    jumps = read_indices(prior, "jumps", len(points) - 1, -1)
    roughness = read_array(prior, "roughness", len(points) - order, positive=True)
    return Spline(observations, order, jumps, roughness, as_real(record["noise"]["nugget"], "nugget"))
