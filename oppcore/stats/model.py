"""One candidate model of one output: its scales, its prior for f and its noise, fitted to some rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.stats.design import Design
from oppcore.stats.kernels import Kernel
from oppcore.stats.nodes import MIN_VARIANCE, STRONG_EVIDENCE, Nodes, Observations
from oppcore.stats.noise import (
    CONSTANT,
    MIN_RELATIVE_VARIANCE,
    NoiseModel,
    VarianceFunction,
    fit_variance_function,
    update_noise,
)
from oppcore.stats.outliers import compute_predictive_deviance
from oppcore.stats.process import Process, fit_process, relocate_steps
from oppcore.stats.scales import Scale, Scaling
from oppcore.stats.spline import Spline, fit_spline

type Smoother = Spline | Process

_ITERATIONS_PER_ROUND = 12


@dataclass(frozen=True, eq=False)
class Form:
    """The discrete choices of a model. ``spline_order`` is 0 for a Gaussian process."""

    inputs: Scaling
    output: Scaling
    spline_order: int

    def with_output_scale(self, scale: Scale, y: Array) -> Form:
        positions = scale.forward(y)
        deviation = positions.std() or np.abs(positions).max() or 1.0
        return replace(self, output=Scaling((scale,), np.array([positions.mean()]), np.array([deviation])))

    def standardize(self, y: Array) -> Array:
        return self.output.forward(y[:, None])[0]

    def restore(self, values: Array) -> Array:
        return self.output.inverse(values[None])[:, 0]

    def differentiate(self, y: Array) -> Array:
        """Return the Jacobian of `standardize` at each output."""
        return np.broadcast_to(self.output.differentiate(y[:, None])[:, 0], y.shape)


@dataclass(frozen=True, eq=False)
class Model:
    """The posterior of a model that was fitted to ``rows``, which are indices among all rows."""

    form: Form
    smoother: Smoother
    variance_function: VarianceFunction
    within: float  # the variance between replicates, relative to ``variance_function``
    rows: Indices
    labels: Indices  # the node of each of ``rows``

    @cached_property
    def counts(self) -> Array:
        """The number of independent rows at each node."""
        observations = self.smoother.observations
        return self.within * observations.relative / observations.known if self.within else observations.values * 0 + 1

    @cached_property
    def residual_dof(self) -> float:
        """The degrees of freedom with which the noise is known."""
        noise = self.smoother.observations.get_variances(self.smoother.nugget)
        if not noise.any():
            return len(noise) / 4  # neighbouring differences are far from independent
        return float((noise / self.smoother.leave_one_out[1] + self.counts - 1).sum())

    @property
    def serial_variance(self) -> float:
        return self.smoother.kernel.serial_variance if isinstance(self.smoother, Process) else 0.0

    def compute_noise(self, points: Array, means: Array) -> Array:
        """Return the variance of a new measurement about f, on the standardized scale."""
        level = self.within + self.smoother.unexplained_variance
        return level * self.variance_function(points, means) + self.serial_variance + MIN_VARIANCE

    def predict(self, X: Array) -> tuple[Array, Array, Array]:
        """Return the mean of f, its variance, and the noise variance at rows (n, d), on the standardized scale."""
        points = self.form.inputs.forward(X).T
        means, variances = self.smoother.predict(points)
        return means, variances, self.compute_noise(points, means)

    @cached_property
    def node_predictions(self) -> tuple[Array, Array, Array]:
        """As `predict` at each node that is left out with all its replicates. Serial noise is predicted too."""
        observations, (residuals, variances) = self.smoother.observations, self.smoother.leave_one_out
        own = observations.get_variances(self.smoother.nugget)
        noise = self.compute_noise(observations.points, observations.values - residuals * own / variances)
        return observations.values - residuals, np.maximum(variances - own, 0), noise - self.serial_variance

    @cached_property
    def design(self) -> Design:
        observations = self.smoother.observations
        noise = float(np.mean(observations.get_variances(self.smoother.nugget)))
        return Design(observations.points, noise, float(np.ptp(observations.values)))

    def cross_validate_rows(self, y: Array) -> tuple[Array, Array]:
        """Return the standardized prediction of each row with it, and without it. ``y`` has all rows.

        Replicates that share most of their noise, as copies do, are left out together.
        """
        observations, (residuals, variances) = self.smoother.observations, self.smoother.leave_one_out
        noise_fractions = observations.get_variances(self.smoother.nugget) / variances
        fitted = (observations.values - noise_fractions * residuals)[self.labels]
        leverages = ((1 - noise_fractions) / self.counts)[self.labels]
        is_alone = (self.counts > 1.5)[self.labels] & (self.within > self.smoother.nugget)
        changes = (self.form.standardize(y[self.rows]) - fitted) * leverages / np.maximum(1 - leverages, 0.5)
        return fitted, np.where(is_alone, fitted - changes, (observations.values - residuals)[self.labels])

    def compute_row_deviances(self, y: Array) -> Array:
        """Return each row's share of −2 log predictive density: of its node's mean, left out, and of its replicates."""
        observations, labels = self.smoother.observations, self.labels
        residuals, variances = self.smoother.leave_one_out
        sizes, counts = np.bincount(labels), self.counts
        own = observations.get_variances(self.smoother.nugget)
        # The density is that of the noise model before the nodes were weighted for heavy tails.
        relative = self.variance_function(observations.points, observations.values - residuals * own / variances)
        variances = variances - own + (self.smoother.nugget + self.within / counts) * relative + MIN_VARIANCE
        variances += MIN_RELATIVE_VARIANCE * np.quantile(residuals**2, 0.9)
        deviances = compute_predictive_deviance(residuals, variances)
        if self.within:
            scatter = np.bincount(labels, (self.form.standardize(y[self.rows]) - observations.values[labels]) ** 2)
            within = self.within * relative
            deviances += (counts - 1) * np.log(2 * np.pi * within) + np.log(counts) + scatter / within
        jacobians = self.form.differentiate(y[self.rows])
        return (deviances / sizes)[labels] - 2 * np.log(jacobians) * (counts / sizes)[labels]

    def compute_new_deviances(self, X: Array, y: Array) -> Array:
        """Return the same for rows that the model was not fitted to; infinite outside the output scale's domain."""
        means, variances, noise = self.predict(X)
        deviances = compute_predictive_deviance(self.form.standardize(y) - means, variances + noise)
        with np.errstate(divide="ignore"):
            return deviances - 2 * np.log(self.form.differentiate(y))


def fit_model(
    form: Form, X: Array, y: Array, rows: Indices, start: Model | None, round_count: int, *, tune: bool = True
) -> Model:
    """Alternate between the smoother and the noise model.

    Parameters
    ----------
    form : Form
    X, y : ndarray of shapes (n, d) and (n,)
    rows : ndarray of int
        The rows to fit.
    start : Model or None
        Its hyperparameters are the starting values.
    round_count : int
        The most updates of the noise model. With 0, the noise is normal and has the variance function of ``start``.
    tune : bool, default True
        Whether to tune a kernel, which takes most of the time.
    """
    nodes = Nodes.group(form.inputs.forward(X[rows]).T, form.standardize(y[rows]), rows)
    function = start.variance_function if start and start.form is form else CONSTANT
    means = nodes.values
    if start and function is not CONSTANT and function.covariate == X.shape[1]:
        means = start.smoother.predict_mean(nodes.points)
    noise = NoiseModel.of(nodes, function, means)
    if start and start.form is form and start.within and noise.within:
        noise = replace(noise, within=start.within)
    # Noise that was found in a part of a curve is there on any scale, however well the rest is then interpolated.
    has_partial_noise = bool(start and start.smoother.nugget and start.variance_function is not CONSTANT)

    def smooth(observations: Observations, before: Smoother | None) -> Smoother:
        if form.spline_order:
            spline = before if isinstance(before, Spline) else None
            is_noisy = has_partial_noise and bool(np.ptp(observations.relative))
            return fit_spline(observations, form.spline_order, spline, is_noisy=is_noisy)
        if not isinstance(before, Process):
            starts = Kernel.list_starts(X.shape[1])
            bilinear, *curved = (fit_process(observations, each, _ITERATIONS_PER_ROUND) for each in starts)
            best = min(curved, key=attrgetter("deviance"))
            return best if best.deviance + STRONG_EVIDENCE < bilinear.deviance else bilinear
        kernel = before.kernel
        if tune and len(observations.values) > 1.2 * len(before.observations.values):
            kernel = kernel.revive()
        if len(kernel.steps):
            kernel = replace(kernel, steps=relocate_steps(before, observations).steps)
        return fit_process(observations, kernel, _ITERATIONS_PER_ROUND * tune)

    is_comparable = start and (start.form is form or not form.spline_order)
    smoother = smooth(noise.observe(nodes), start.smoother if start and is_comparable else None)
    if round_count and tune and not (smoother.nugget or noise.within):
        # Noise in only a part of a curve passes for exact roughness, unless the variance function is known.
        residuals = smoother.leave_one_out[0]
        local = NoiseModel.of(nodes, fit_variance_function(nodes.points, residuals**2, np.ones(len(residuals))), means)
        if local.function is not CONSTANT and (trial := smooth(local.observe(nodes), None)).nugget:
            noise, smoother = local, trial
    for _ in range(round_count):
        if not (smoother.nugget or noise.within):
            break
        updated = update_noise(noise, nodes, smoother.nugget, *smoother.leave_one_out)
        updated = updated if tune else replace(noise, weights=updated.weights)
        is_same = updated.function is noise.function and np.array_equal(updated.weights, noise.weights)
        is_same &= updated.within >= 0.8 * noise.within
        if is_same and not form.spline_order:
            break
        noise = updated
        smoother = smooth(noise.observe(nodes), smoother)
    return Model(form, smoother, noise.function, noise.within, rows, nodes.labels)
