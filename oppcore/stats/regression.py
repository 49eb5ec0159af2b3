"""The regression of one output on the inputs, in the user's units, for a batch or a stream."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oppcore.checks import NO_ROWS, Array, Indices
from oppcore.stats.model import Model
from oppcore.stats.nodes import find_rounding_step
from oppcore.stats.outliers import compute_outlier_deviances, find_code_rows
from oppcore.stats.scales import LINEAR, Scale
from oppcore.stats.selection import fit_without_outliers, thin_rows

MAX_CURVE_ROWS = 10_000  # resolve several hundred cycles
MAX_SURFACE_ROWS = 1200  # a Gaussian process takes time in proportion to their cube
_RESELECTION_GROWTH = 1.3  # of the row count or of a range, after which a stream's model is selected again
_MAX_JITTER = 0.03  # of an input's range
_MAX_EXPECTED_RESIDUAL = 3.0  # in standard deviations
_HERMITE_NODES, _HERMITE_WEIGHTS = np.array([-(3**0.5), 0, 3**0.5]), np.array([1, 4, 1]) / 6


@dataclass(frozen=True, eq=False)
class Regression:
    """A selected `Model` of the inputs ``axes``, which are those that vary."""

    model: Model
    axes: Indices
    outliers: Indices
    row_count: int
    selection_row_count: int  # the number of rows when the model's form was selected

    def get_input_scale(self, axis: int) -> Scale:
        return dict(zip(self.axes.tolist(), self.model.form.inputs.scales, strict=True)).get(axis, LINEAR)

    def restore_mean(self, means: Array, noise: Array) -> Array:
        """Return the expected output for standardized ``means`` and ``noise`` variances, by quadrature."""
        form = self.model.form
        if form.output.scales[0] == LINEAR or not self.has_noise:
            return form.restore(means)
        return _HERMITE_WEIGHTS @ [form.restore(means + node * np.sqrt(noise)) for node in _HERMITE_NODES]

    def predict_mean(self, X: Array) -> Array:
        """Return the expected output at rows (n, d)."""
        model = self.model
        points = model.form.inputs.forward(X[:, self.axes]).T
        means = model.smoother.predict_mean(points)
        return self.restore_mean(means, model.compute_noise(points, means))

    def predict(self, X: Array) -> tuple[Array, Array, Array]:
        """Return the expected output, its variance, and the noise variance at rows (n, d), by the delta method."""
        means, variances, noise = self.model.predict(X[:, self.axes])
        expected = self.restore_mean(means, noise)
        slopes = self.model.form.differentiate(expected)
        return expected, variances / slopes**2, noise / slopes**2

    def predict_noise(self, X: Array, expected: Array) -> Array:
        """Return the noise variance at rows (n, d) whose ``expected`` outputs are known."""
        model, limits = self.model, np.sort(self.model.smoother.observations.values)[[0, -1]]
        means = np.clip(model.form.standardize(expected), *limits)
        noise = model.compute_noise(model.form.inputs.forward(X[:, self.axes]).T, means)
        return noise / model.form.differentiate(model.form.restore(means)) ** 2

    def compute_influences(self, rows: Indices, y: Array) -> Array:
        """Return by how much each of ``rows`` moves the prediction at its own input. ``y`` has all rows."""
        model, noise = self.model, self.model.node_predictions[2][self.model.labels]
        fitted, left_out = model.cross_validate_rows(y)
        influences = self.restore_mean(fitted, noise) - self.restore_mean(np.clip(left_out, *_widen(fitted)), noise)
        return influences[np.minimum(model.rows.searchsorted(rows), len(model.rows) - 1)]

    def is_expected(self, X: Array, y: Array) -> bool:
        """Return whether new rows (n, d) would change the posterior mean by less than the noise does."""
        means, variances, noise = self.model.predict(X[:, self.axes])
        residuals = self.model.form.standardize(y) - means
        return bool((residuals**2 < _MAX_EXPECTED_RESIDUAL**2 * (variances + noise)).all())

    @property
    def is_thinned(self) -> bool:
        """Whether there were more rows than the model is fitted to."""
        return len(self.model.rows) + len(self.outliers) < self.row_count

    @cached_property
    def has_noise(self) -> bool:
        return bool(self.model.within or self.model.smoother.nugget)


def _widen(values: Array) -> tuple[float, float]:
    """Return the range of ``values``, tripled; an exponential of anything further out means nothing."""
    return float(values.min() - np.ptp(values)), float(values.max() + np.ptp(values))


def fit_regression(X: Array, y: Array, before: Regression | None, *, outliers: Indices | None = None) -> Regression:
    """Fit rows (n, d) with outputs (n,). ``before`` was fitted to the first of them; its form may be reused.

    ``outliers`` lists the rows to leave out. By default they are detected.
    """
    reject_outliers = outliers is None
    is_code = find_code_rows(np.column_stack([X, y])) if outliers is None else np.isin(np.arange(len(y)), outliers)
    if is_code.all() or not np.ptp(X[~is_code], axis=0).any():
        is_code[:] = False
    valid = np.flatnonzero(~is_code)
    X_valid = X[valid] if is_code.any() else X
    extremes = valid[np.concatenate([X_valid.argmin(axis=0), X_valid.argmax(axis=0)])]
    axes = np.flatnonzero(np.ptp(X[extremes], axis=0))
    axes = axes if len(axes) else np.arange(X.shape[1])
    if len(axes) == 1:
        rows = _thin_staircase(X[:, axes[0]], y, thin_rows(valid, MAX_CURVE_ROWS))
    else:
        rows = thin_rows(_drop_held_readings(X_valid, y[valid], np.ptp(X[extremes], axis=0), valid), MAX_SURFACE_ROWS)
    rows = np.union1d(rows, extremes)
    start = before if before and _can_reuse(before, X[rows], y[rows], axes, len(y)) else None
    # The rows that are not fitted would enter only through the candidates for the scales.
    inputs = X[:, axes]
    inputs[is_code] = np.quantile(inputs[rows], 0.5, axis=0, method="lower")
    model = fit_without_outliers(inputs, y, rows, start.model if start else None, reject=reject_outliers)
    found = [np.flatnonzero(is_code), np.setdiff1d(rows, model.rows), NO_ROWS]
    if reject_outliers and len(rows) < len(valid):  # another row matters only if it would widen the output's range
        low, high = y[model.rows].min(), y[model.rows].max()
        others = np.setdiff1d(valid[(y[valid] < low) | (y[valid] > high)], rows)
        deviances = model.compute_new_deviances(inputs[others], y[others])
        found[-1] = others[deviances > compute_outlier_deviances(y[others], y[model.rows])]
    selected_at = start.selection_row_count if start else len(y)
    return Regression(model, axes, np.sort(np.concatenate(found)), len(y), selected_at)


def _drop_held_readings(X: Array, y: Array, ranges: Array, rows: Indices) -> Indices:
    """Return ``rows`` without those that repeat the previous output while the inputs only jitter."""
    repeats = np.flatnonzero(y[1:] == y[:-1])
    steps = np.abs(X[repeats + 1] - X[repeats])
    return np.delete(rows, repeats[(steps <= _MAX_JITTER * ranges).all(axis=1) & steps.any(axis=1)] + 1)


def _thin_staircase(x: Array, y: Array, rows: Indices) -> Indices:
    """Where rounding is coarser than the noise, a run of equal outputs repeats one error: keep only its middle row."""
    step = find_rounding_step(y[rows])
    rows = rows[x[rows].argsort(kind="stable")]
    rises = np.diff(y[rows])
    if not step or np.mean(np.minimum(rises**2, step**2)) > step**2 / 3:  # twice that of two rounding errors
        return rows
    starts = np.append(0, np.flatnonzero(rises) + 1)
    lengths = np.diff(starts, append=len(rows))
    is_steep = np.abs(np.concatenate([[0], rises[starts[1:] - 1], [0]])) > 1.5 * step
    is_kept = (is_steep[:-1] | is_steep[1:]).repeat(lengths)  # a level beside a real drop is not made by rounding
    is_kept[starts + lengths // 2] = True
    return rows[is_kept]


def _can_reuse(before: Regression, X: Array, y: Array, axes: Indices, row_count: int) -> bool:
    if row_count >= _RESELECTION_GROWTH * before.selection_row_count or not np.array_equal(axes, before.axes):
        return False
    inputs = before.model.form.inputs
    if not all(scale.accepts(X[:, axis]) for scale, axis in zip(inputs.scales, axes, strict=True)):
        return False
    return bool(np.ptp(inputs.forward(X[:, axes]), axis=1).max() < _RESELECTION_GROWTH)
