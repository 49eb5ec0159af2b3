"""The prior for a surface: a Gaussian process, with steps where f jumps.

References
----------
Sundararajan and Keerthi (2001), Predictive approaches for choosing hyperparameters in Gaussian processes. Neural
Computation 13, 1103–1118.
Constantine, Dow and Wang (2014), Active subspace methods. SIAM Journal on Scientific Computing 36, A1500–A1524.
de Jong and Penzer (1998), Diagnosing shocks in time series. JASA 93, 796–806.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dpstrf, dtrtri

from oppcore.blocks import row_blocks
from oppcore.checks import Array
from oppcore.stats.kernels import Kernel, Likelihood, optimize_kernel
from oppcore.stats.nodes import STRONG_EVIDENCE, Observations

_MIN_RIPPLE_NUGGET, _MIN_RIPPLE_NODES = 0.05, 200  # of the variance; with fewer nodes, fast waves are aliased
_MAX_TUNING_NODES = 400  # an iteration takes time in proportion to their cube
_RUN_LENGTH = 8  # they are chosen in runs of consecutive rows, which show serial correlation
_GRADIENT_COUNT, _GRADIENT_STEP = 150, 1e-3
_MIN_RIDGE_WEIGHT = 0.1  # of the largest: smaller weights are left out of a direction
_MIN_RIDGE_FRACTION = 0.75  # of the mean squared gradient
_RIDGE_REFINEMENTS = 3
_REDUCED_RANK = 120
_MAX_STEPS = 4
_MAX_STEP_GAP = 0.05  # of an input's range: across a wider gap, a jump cannot be told from a ramp


@dataclass(frozen=True, eq=False)
class Process:
    """The posterior of f under ``kernel``."""

    observations: Observations
    kernel: Kernel

    @property
    def nugget(self) -> float:
        return self.kernel.nugget

    @property
    def unexplained_variance(self) -> float:
        """The noise variance of a new node, apart from the serial part."""
        return self.kernel.nugget

    @cached_property
    def _posterior(self) -> tuple[Array, Array, float]:
        scores, whitening, deviance = _factorize(self)
        return scores, np.einsum("ij,ij->j", whitening, whitening), deviance

    @property
    def deviance(self) -> float:
        return self._posterior[2]

    @cached_property
    def leave_one_out(self) -> tuple[Array, Array]:
        """Each node's residual when it is left out, and the variance of that residual."""
        scores, precisions, _ = self._posterior
        return scores / precisions, 1 / precisions

    def predict_mean(self, points: Array) -> Array:
        means, nodes = np.empty(len(points)), self.observations.points
        scores, kernel = self._posterior[0], self.kernel
        coefficients = scores @ kernel.expand(nodes)
        for block in row_blocks(len(points), len(nodes)):
            means[block] = kernel.evaluate_dense(points[block], nodes) @ scores
            means[block] += kernel.expand(points[block]) @ coefficients
        return means

    def predict(self, points: Array) -> tuple[Array, Array]:
        """Return the posterior mean and variance of f at standardized inputs (n, d)."""
        means, variances = np.empty((2, len(points)))
        nodes, whitening = self.observations.points, _factorize(self)[1]
        node_features = self.kernel.expand(nodes)
        for block in row_blocks(len(points), len(nodes)):
            features = self.kernel.expand(points[block])
            covariances = self.kernel.evaluate_dense(points[block], nodes) + features @ node_features.T
            means[block] = covariances @ self._posterior[0]
            whitened = dtrmm(1.0, whitening, covariances.T, lower=1, overwrite_b=1)
            variances[block] = self.kernel.compute_variances(points[block]) - np.einsum("ij,ij->j", whitened, whitened)
        for index, threshold in self.kernel.steps:  # between the nodes on both sides, the threshold is unknown
            column, known = points[:, int(index)], nodes[:, int(index)]
            is_between = (column > known[known < threshold].max(initial=-1)) & (
                column < known[known > threshold].min(initial=1)
            )
            variances[is_between] += (
                np.subtract(*self.predict_sides(points[is_between], int(index), threshold)) ** 2 / 4
            )
        return means, np.maximum(variances, 0)

    def predict_sides(self, points: Array, axis: int, threshold: float) -> list[Array]:
        """Return the mean at ``points`` if they lay just below, and just above, a step."""
        is_axis = np.arange(points.shape[1]) == axis
        return [self.predict_mean(np.where(is_axis, np.nextafter(threshold, end), points)) for end in (-np.inf, np.inf)]


@lru_cache(maxsize=3)  # not on each instance, since a run keeps hundreds of them
def _factorize(process: Process) -> tuple[Array, Array, float]:
    """Return the weights of the nodes, the inverse Cholesky factor of their covariance, and the deviance."""
    likelihood = optimize_kernel(process.kernel, process.observations, 0)
    return likelihood.scores, dtrtri(likelihood.factor, lower=1)[0], likelihood.deviance


class ReducedProcess:
    """``process`` projected on a few of its nodes, chosen by pivoted Cholesky, for predictions at very many points."""

    def __init__(self, process: Process) -> None:
        self._kernel, nodes = process.kernel, process.observations.points
        factor, pivots, rank, _ = dpstrf(self._kernel(nodes, nodes), lower=1)
        rank, (scores, whitening, _) = min(rank, _REDUCED_RANK), _factorize(process)
        features = np.tril(factor[:, :rank])[pivots.argsort()]
        self._nodes, self._whitening = nodes[pivots[:rank] - 1], dtrtri(np.tril(factor[:rank, :rank]), lower=1)[0]
        self._weights = scores @ features
        self._explained = (whitening @ features).T @ (whitening @ features)
        # What the projection leaves out at the nodes is known to the full process, and shows in the mean instead.
        self._omitted = float(np.mean(self._kernel.compute_variances(nodes) - (features**2).sum(axis=1)))

    def predict(self, points: Array) -> tuple[Array, Array]:
        means, variances = np.empty((2, len(points)))
        for block in row_blocks(len(points), len(self._nodes)):
            features = self._kernel(points[block], self._nodes) @ self._whitening.T
            means[block] = features @ self._weights
            explained = np.einsum("ij,ij->i", features @ self._explained, features)
            variances[block] = self._kernel.compute_variances(points[block]) - explained
        return means, np.maximum(variances - self._omitted, 0)


def fit_process(observations: Observations, kernel: Kernel, max_iterations: int) -> Process:
    """Tune the hyperparameters from ``kernel``, on a subset if there are many nodes."""
    if max_iterations:
        kernel = optimize_kernel(kernel, _select_nodes(observations), max_iterations).kernel
    return Process(observations, kernel)


def _select_nodes(observations: Observations) -> Observations:
    count = len(observations.values)
    if count <= _MAX_TUNING_NODES:
        return observations
    starts = np.linspace(0, count - _RUN_LENGTH, _MAX_TUNING_NODES // _RUN_LENGTH).astype(np.intp)
    chosen = observations.times.argsort()[(starts[:, None] + np.arange(_RUN_LENGTH)).ravel()]
    return Observations(*(getattr(observations, field.name)[chosen] for field in fields(Observations)))


def compute_gradients(predict: Callable[[Array], Array], points: Array) -> Array:
    """Return the central differences (k, d) of ``predict`` at some of the standardized ``points`` (n, d)."""
    points = points[:: 1 + len(points) // _GRADIENT_COUNT]
    steps = _GRADIENT_STEP * np.eye(points.shape[1])[:, None]
    above, below = predict(np.vstack([*(points + steps), *(points - steps)])).reshape(2, points.shape[1], -1)
    return (above - below).T / (2 * _GRADIENT_STEP)


def find_ridge(gradients: Array) -> Array | None:
    """Return the oblique direction along which most of the ``gradients`` (k, d) lie, if there is one."""
    variances, directions = np.linalg.eigh(gradients.T @ gradients)
    direction = directions[:, -1] / directions[np.abs(directions[:, -1]).argmax(), -1]
    direction[np.abs(direction) < _MIN_RIDGE_WEIGHT] = 0
    is_ridge = np.count_nonzero(direction) > 1 and variances[-1] > _MIN_RIDGE_FRACTION * variances.sum()
    return direction if is_ridge else None


def add_ripples(process: Process, max_iterations: int) -> Process:
    """Add faster waves if they explain half of the nugget. Without noise, the samples answer better."""
    if process.nugget < _MIN_RIPPLE_NUGGET or len(process.observations.values) < _MIN_RIPPLE_NODES:
        return process
    trial = fit_process(process.observations, process.kernel.with_ripples(), max_iterations)
    is_better = trial.deviance + STRONG_EVIDENCE < process.deviance
    return trial if is_better and _MIN_RIPPLE_NUGGET / 100 < trial.nugget < process.nugget / 2 else process


def add_ridge(process: Process, max_iterations: int) -> Process:
    """Add the dominant direction of the gradients as an input, and refine it, for as long as BIC falls."""
    points = process.observations.points
    penalty = (points.shape[1] + 2) * np.log(len(points))
    # Where f is nearly linear, its gradients agree too, but no direction needs a shorter length.
    for _ in range(_RIDGE_REFINEMENTS if process.kernel.lengths.min() < 1 else 0):
        if (direction := find_ridge(compute_gradients(process.predict_mean, points))) is None:
            break
        trial = fit_process(process.observations, process.kernel.with_direction(direction), max_iterations)
        if trial.deviance > process.deviance - penalty:
            break
        process = trial
    return process


def add_steps(process: Process, max_iterations: int) -> Process:
    """Add a step at the threshold with the largest score statistic, for as long as BIC falls."""
    observations = process.observations
    penalty = 2 * np.log(observations.points.size) + np.log(len(observations.values))
    while len(process.kernel.steps) < _MAX_STEPS:
        subset = _select_nodes(observations)
        statistic, axis, threshold = _find_step(optimize_kernel(process.kernel, subset, 0), subset.points)
        if statistic < penalty:
            break
        kernel = replace(process.kernel, steps=np.vstack([process.kernel.steps, [axis, threshold]]))
        trial = fit_process(observations, kernel, max_iterations)
        trial = fit_process(observations, relocate_steps(trial, observations), max_iterations)
        if trial.deviance > process.deviance - penalty:
            break
        process = trial
    return process


def _find_step(likelihood: Likelihood, points: Array) -> tuple[float, int, float]:
    """Return the largest squared t statistic of a step, the index of its input, and its threshold."""
    best = 0.0, 0, 0.0
    for axis, column in enumerate(points.T):
        order = column.argsort()
        gaps = np.diff(column[order])
        sums = likelihood.scores[order].cumsum()[:-1]
        precision = likelihood.precision[np.ix_(order, order)]
        variances = (2 * np.tril(precision).sum(axis=1) - precision.diagonal()).cumsum()[:-1]
        statistics = np.where((gaps > 0) & (gaps < _MAX_STEP_GAP), sums**2 / np.maximum(variances, 1e-300), 0)
        if len(statistics) and statistics[index := statistics.argmax()] > best[0]:
            best = float(statistics[index]), axis, float(column[order[index]] + gaps[index] / 2)
    return best


def relocate_steps(process: Process, observations: Observations) -> Kernel:
    """Return the kernel with each threshold moved to where it divides the nearby ``observations`` best."""
    steps = process.kernel.steps.copy()
    for step in steps:
        axis = int(step[0])
        column = observations.points[:, axis]
        nearby = np.flatnonzero(np.abs(column - step[1]) < _MAX_STEP_GAP)
        nearby = nearby[column[nearby].argsort()]
        below, above = observations.values[nearby] - process.predict_sides(observations.points[nearby], axis, step[1])
        costs = np.where(np.diff(column[nearby]) > 0, np.cumsum(below**2 - above**2)[:-1], np.inf)
        if np.isfinite(costs).any():
            step[1] = column[nearby[costs.argmin() :][:2]].mean()
    return replace(process.kernel, steps=steps)
