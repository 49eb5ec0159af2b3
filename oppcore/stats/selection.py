"""Model selection: the scales, the prior for f, serial correlation, and which rows are outliers.

Each choice is the one with the lowest leave-one-out deviance, which includes the output transform's Jacobian, plus a
penalty for departing from the simpler model.

References
----------
Geisser and Eddy (1979), A predictive approach to model selection. JASA 74, 153–160.
Box and Cox (1964), An analysis of transformations. JRSS B 26, 211–252.
"""

from dataclasses import replace

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.stats.model import Form, Model, fit_model
from oppcore.stats.nodes import RESOLUTION, Nodes, Observations
from oppcore.stats.noise import CONSTANT
from oppcore.stats.outliers import compute_outlier_deviances, find_essential_rows, screen_rows
from oppcore.stats.process import Process, add_ridge, add_ripples, add_steps, fit_process
from oppcore.stats.scales import LINEAR, Scale, Scaling, propose_input_scale, propose_output_scales
from oppcore.stats.spline import interpolate_nodes

_PILOT_ROWS = 150  # on which the scales of a Gaussian process are compared
_SKEWED_MEDIAN = -0.2  # from −0.5 to 0.5: an input with a lower median is tried on a log scale by itself
_NOISE_ROUNDS = 3
_MAX_ITERATIONS = 25
_MAX_OUTLIER_FRACTION = 0.15  # with more, the model is likelier to be wrong than the rows
_MAX_READMISSIONS = 4
_MAX_SERIAL_CURVE_ROWS = 1000  # a curve with serial noise needs a Gaussian process, in cubic time


def thin_rows(rows: Indices, max_count: int) -> Indices:
    """Return at most ``max_count`` of ``rows``, in their order; a random choice cannot alias with a design."""
    if len(rows) <= max_count:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, max_count, replace=False, shuffle=False))


def select_model(X: Array, y: Array, rows: Indices) -> Model:
    """Choose a form one aspect at a time, and fit it to ``rows``."""
    is_curve = X.shape[1] == 1 and bool(np.ptp(X[rows]))
    pilot = rows if is_curve else thin_rows(rows, _PILOT_ROWS)
    scales = [LINEAR] * X.shape[1]
    inputs = Scaling.fit(X[rows], tuple(scales))
    form = Form(inputs, inputs, 3 * is_curve).with_output_scale(LINEAR, y[rows])
    best = fit_model(form, X, y, pilot, None, int(is_curve))
    best_deviance = _compute_deviance(best, y)
    penalty, best_penalty = np.log(len(best.counts)), 0.0

    def try_form(form: Form, total_penalty: float) -> None:
        nonlocal best, best_deviance, best_penalty
        trial = fit_model(form, X, y, pilot, best, int(is_curve))
        deviance = _compute_deviance(trial, y)
        if deviance + total_penalty < best_deviance + best_penalty:
            best, best_deviance, best_penalty = trial, deviance, total_penalty

    def try_input_scales(proposals: dict[int, Scale]) -> None:
        scales = tuple(proposals.get(axis, scale) for axis, scale in enumerate(best.form.inputs.scales))
        if scales != best.form.inputs.scales:
            try_form(replace(best.form, inputs=Scaling.fit(X[rows], scales)), best_penalty + penalty)

    proposals = dict(enumerate(propose_input_scale(column) for column in X.T))
    is_exact = not (best.within or best.smoother.nugget)
    if is_curve and not is_exact:
        try_form(replace(form, spline_order=2), 0)
    for axis in np.flatnonzero(is_curve | (np.median(inputs.forward(X[pilot]), axis=1) < _SKEWED_MEDIAN)).tolist():
        try_input_scales({axis: proposals[axis]})
    base_form, base_penalty = best.form, best_penalty
    output_scales = [scale for scale in propose_output_scales(y[rows]) if scale.kind == "log" or not is_exact]
    for scale in output_scales:
        try_form(base_form.with_output_scale(scale, y[rows]), base_penalty + penalty)
    if best.form.output.scales[0] != LINEAR:
        try_input_scales(proposals)
    elif Scale("log") in output_scales:  # a power law is simple only if both sides are transformed
        logged = replace(form, inputs=Scaling.fit(X[rows], tuple(proposals.values())))
        try_form(logged.with_output_scale(Scale("log"), y[rows]), 2 * penalty)
    if is_curve and best_penalty and (best.within or best.smoother.nugget):
        try_form(replace(best.form, spline_order=5 - best.form.spline_order), best_penalty)
    model = fit_model(best.form, X, y, rows, best, 1) if not is_curve else best
    if isinstance(model.smoother, Process):
        process = add_steps(add_ripples(model.smoother, _MAX_ITERATIONS), _MAX_ITERATIONS)
        model = replace(model, smoother=add_ridge(process, _MAX_ITERATIONS))
    if isinstance(model.smoother, Process) and len(model.smoother.kernel.steps):
        # The output's transform may have been chosen only to shrink a jump.
        linear = fit_model(model.form.with_output_scale(LINEAR, y[rows]), X, y, rows, model, 1)
        model = min(linear, model, key=lambda candidate: _compute_deviance(candidate, y))
    model = _add_serial_noise(model, X, y)
    return fit_model(model.form, X, y, rows, model, _NOISE_ROUNDS)


def _compute_deviance(model: Model, y: Array) -> float:
    """The variance function has seen the rows that are left out, so its knots are charged for."""
    knot_count = len(model.variance_function.knots)
    return float(model.compute_row_deviances(y).sum() + (knot_count - 1) * np.log(len(model.counts)))


def _add_serial_noise(model: Model, X: Array, y: Array) -> Model:
    """Return the model with autoregressive noise if the rows are correlated in their order and BIC prefers it."""
    observations = model.smoother.observations
    order = observations.times.argsort()
    residuals, variances = model.smoother.leave_one_out
    values, fitted = observations.values[order], (observations.values - residuals)[order]
    series = [(residuals / np.sqrt(variances))[order], values - values.mean()]
    is_correlated = any(each[1:] @ each[:-1] > 3 * (each @ each) / np.sqrt(len(order)) for each in series)
    # In a table that is sorted by its output, consecutive outputs differ by less than f alone would make them.
    is_sorted = np.sum(np.diff(values) ** 2) < np.sum(np.diff(fitted) ** 2) / 2
    if not is_correlated or is_sorted:
        return model
    independent = model
    if model.form.spline_order:
        if not model.smoother.nugget or len(model.rows) > _MAX_SERIAL_CURVE_ROWS:
            return model
        independent = fit_model(replace(model.form, spline_order=0), X, y, model.rows, None, 0)
    assert isinstance(independent.smoother, Process)
    kernel = independent.smoother.kernel.with_serial_noise()
    serial = fit_process(independent.smoother.observations, kernel, _MAX_ITERATIONS)
    if serial.deviance > independent.smoother.deviance - 2 * np.log(len(order)):
        return model
    trial = replace(independent, smoother=serial)
    is_better = independent is model or trial.compute_row_deviances(y).sum() < model.compute_row_deviances(y).sum()
    return trial if is_better else model


def fit_without_outliers(X: Array, y: Array, rows: Indices, start: Model | None, *, reject: bool) -> Model:
    """Fit ``rows`` except the outliers, if ``reject``. The form is that of ``start``, or else is selected."""

    def fit(subset: Indices, start: Model | None, *, tune: bool) -> Model:
        if start is None or not start.form.output.scales[0].accepts(y[subset]):
            return select_model(X, y, subset)
        return fit_model(start.form, X, y, subset, start, 1 + tune, tune=tune)

    positions, is_peak = screen_rows(X[rows], y[rows])
    is_testable = ~find_essential_rows(X[rows], y[rows], positions)
    clean = np.delete(rows, positions[is_testable])
    is_testable &= bool(len(clean) > X.shape[1] + 2 and np.ptp(y[clean]) and np.ptp(X[clean], axis=0).all())
    suspects, is_peak = rows[positions[is_testable]], is_peak[is_testable] | (not reject)
    model = fit(np.setdiff1d(rows, suspects), start, tune=False)
    for _ in range(_MAX_READMISSIONS if len(suspects) else 0):
        costs = compute_outlier_deviances(y[suspects], y[model.rows])
        is_outlier = model.compute_new_deviances(X[suspects], y[suspects]) > costs
        is_outlier &= ~is_peak
        if len(np.unique(y[suspects[is_outlier]])) > max(1, _MAX_OUTLIER_FRACTION * len(rows)):
            is_outlier[:] = False
        if is_outlier.all():
            break
        suspects, is_peak = suspects[is_outlier], is_peak[is_outlier]
        model = fit(np.setdiff1d(rows, suspects), model, tune=start is None)
        if not len(suspects):
            break
    is_exact_curve = model.form.spline_order and not (model.within or model.smoother.nugget)
    return interpolate_curve(X, y, model.rows) if is_exact_curve else model


def interpolate_curve(X: Array, y: Array, rows: Indices) -> Model:
    """Exact samples have no noise to stabilize. Choose the input's scale by the leave-one-out error of cubics."""
    models, errors = [], []
    for scale in dict.fromkeys([LINEAR, propose_input_scale(X[rows, 0])]):
        inputs = Scaling.fit(X[rows], (scale,))
        form = Form(inputs, inputs, 3).with_output_scale(LINEAR, y[rows])
        nodes = Nodes.group(inputs.forward(X[rows]).T, form.standardize(y[rows]), rows)
        observations = Observations(
            nodes.points, nodes.values, nodes.times, 0 * nodes.values, np.ones(len(nodes.values))
        )
        models.append(Model(form, interpolate_nodes(observations, 3), CONSTANT, 0.0, rows, nodes.labels))
        cubics = interpolate_nodes(observations, min(4, max(len(nodes.values) - 2, 2)))
        errors.append(np.abs(cubics.leave_one_out[0][1:-1]).sum() + np.sqrt(nodes.scatter.sum()))
    return models[-1] if errors[-1] < errors[0] / 2 - RESOLUTION else models[0]
