"""The covariance function of a surface, and its hyperparameters by maximum marginal likelihood.

References
----------
Rasmussen and Williams (2006), Gaussian Processes for Machine Learning, chapters 4 and 5. MIT Press.
Gilmour, Thompson and Cullis (1995), Average information REML. Biometrics 51, 1440–1450.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs

from oppcore.checks import Array, Indices
from oppcore.stats.nodes import Observations

JITTER = 1e-12  # of the prior variance: keeps the covariance matrix positive definite in floating point
_LINEAR, _SQUARES, _INTERACTIONS, _SMOOTH, _ROUGH, _NUGGET, _SERIAL, _LAG = range(8)  # indices in `Kernel.logs`
_LENGTHS, _ADDITIVE = slice(8, None, 2), slice(9, None, 2)
WAVE_COUNTS = 10, 32  # the highest frequency of the additive part, in half-cycles per range
_MAX_STEP = 2.0  # in a logarithm, per iteration
_MAX_LAG = 0.1  # of the rows: slower noise is confounded with the constant, and its variance is unknown
_FREE_VARIANCE = 0.01  # above it, the prior density of a variance beyond the plane falls as its square root
_TOLERANCE = 0.2  # in deviance
_LOG_LENGTH_DEVIATION = 2.0  # of the normal prior on the logarithm of each length, which centers on one range


@dataclass(frozen=True, eq=False)
class Kernel:
    """The sum of a squared-exponential and a Matérn 3/2 covariance with shared lengths, a quadratic, steps, and
    a Brownian motion along each input.

    Attributes
    ----------
    logs : ndarray of shape (8 + 2d + 2p,)
        Logarithms: the five variances, the nugget, the variance and correlation time of serial noise, and then
        each input's length and additive variance.
    steps : ndarray of shape (s, 2)
        The input's index and the threshold of each jump.
    directions : ndarray of shape (p, d)
        Projections of the inputs that count as further inputs, so that f may vary fast across an oblique ridge.
    is_serial : bool
        Whether the noise has a first-order autoregressive part in the order of the rows.
    wave_count : int
        The number of cosines that stand for each Brownian motion.
    """

    logs: Array
    steps: Array
    directions: Array
    is_serial: bool = False
    wave_count: int = WAVE_COUNTS[0]

    @classmethod
    def list_starts(cls, input_count: int) -> list[Kernel]:
        """Return a bilinear kernel, a flexible one and a nearly quadratic one. Each may be near a local maximum."""
        length = 0.3 * np.sqrt(input_count)
        flexible = [0.3, 0.1, 0.1, 1, 0.02, 0.05, 0.05, 10, *[length, 0.01] * input_count]
        quadratic = [1, 10, 0.3, 1e-3, 1e-4, 0.01, 0.05, 10, *[length, 1e-4] * input_count]
        bilinear = [1, JITTER, 0.3, JITTER, JITTER, 0.01, 0.05, 10, *[1, JITTER] * input_count]
        starts = bilinear, flexible, quadratic
        return [cls(np.log(each), np.empty((0, 2)), np.empty((0, input_count))) for each in starts]

    @property
    def lengths(self) -> Array:
        return np.exp(self.logs[_LENGTHS])

    @property
    def additive_variances(self) -> Array:
        return np.exp(self.logs[_ADDITIVE])

    @property
    def nugget(self) -> float:
        return float(np.exp(self.logs[_NUGGET]))

    @property
    def serial_variance(self) -> float:
        return float(np.exp(self.logs[_SERIAL])) * self.is_serial

    def with_serial_noise(self) -> Kernel:
        logs = self.logs.copy()
        logs[_SERIAL] = np.logaddexp(logs[_NUGGET], logs[_ROUGH] - _MAX_STEP)
        return replace(self, logs=logs, is_serial=True)

    def with_ripples(self) -> Kernel:
        """Add the faster waves, and let the additive part start with the variance that passed for noise."""
        logs = self.logs.copy()
        logs[_ADDITIVE] = np.maximum(logs[_ADDITIVE], logs[_NUGGET])
        return replace(self, logs=logs, wave_count=WAVE_COUNTS[1])

    def with_direction(self, direction: Array) -> Kernel:
        """Set the only projection. A new one takes over the shortest length, and the inputs start longer."""
        logs = self.logs
        if not len(self.directions):
            logs = np.append(logs, [logs[_LENGTHS].min(), logs[_ADDITIVE].max()])
            logs[_LENGTHS][:-1] += _MAX_STEP
        return replace(self, logs=logs, directions=direction[None] / np.abs(direction).sum())

    def augment(self, points: Array) -> Array:
        return np.hstack([points, points @ self.directions.T]) if len(self.directions) else points

    def revive(self) -> Kernel:
        """Raise each vanished variance to a tenth of the nugget. At 0 it has no gradient, whatever new rows show."""
        logs = self.logs.copy()
        for part in (slice(_NUGGET), _ADDITIVE):
            logs[part] = np.maximum(logs[part], logs[_NUGGET] - np.log(10))
        return replace(self, logs=logs)

    def evaluate_parts(self, first: Array, second: Array) -> tuple[Array, Array, Array]:
        """Return the smooth covariance, and e^(−r) times the rough variance, and r, for points (n, d) and (k, d)."""
        left, right = self.augment(first) / self.lengths, self.augment(second) / self.lengths
        squares = left @ (-2 * right.T)
        squares += (left * left).sum(axis=1)[:, None]
        squares += (right * right).sum(axis=1)
        np.clip(squares, 0, 400, out=squares)  # exp is slow where it underflows
        distances = np.sqrt(3 * squares)
        return np.exp(self.logs[_SMOOTH] - squares / 2), np.exp(self.logs[_ROUGH] - distances), distances

    def expand(self, points: Array) -> Array:
        """Return the features of the rest of the covariance: waves, slopes, squares, steps and a constant."""
        frequencies = np.arange(1, self.wave_count + 1)
        waves = np.cos(np.pi * (self.augment(points)[:, :, None] + 0.5) * frequencies) / frequencies
        waves *= np.sqrt(self.additive_variances)[:, None]
        linear, squares = np.exp(self.logs[_LINEAR] / 2) * 2 * points, np.exp(self.logs[_SQUARES] / 2) * 4 * points**2
        steps = np.where(points[:, self.steps[:, 0].astype(np.intp)] > self.steps[:, 1], 1.0, -1.0)
        return np.column_stack(
            [
                waves.reshape(len(points), len(self.lengths) * self.wave_count),
                linear,
                squares,
                steps,
                np.full(len(points), 3),
            ]
        )

    def evaluate_dense(self, first: Array, second: Array) -> Array:
        smooth, decay, distances = self.evaluate_parts(first, second)
        distances += 1
        distances *= decay
        return smooth + distances + self.evaluate_interactions(first, second)

    def __call__(self, first: Array, second: Array) -> Array:
        return self.evaluate_dense(first, second) + self.expand(first) @ self.expand(second).T

    def evaluate_interactions(self, first: Array, second: Array) -> Array:
        """Return the covariance of the products of two different inputs."""
        return 8 * np.exp(self.logs[_INTERACTIONS]) * ((first @ second.T) ** 2 - first**2 @ (second**2).T)

    def compute_variances(self, points: Array) -> Array:
        """Return the prior variance of f."""
        interactions = 8 * np.exp(self.logs[_INTERACTIONS]) * ((points**2).sum(axis=1) ** 2 - (points**4).sum(axis=1))
        others = interactions + (self.expand(points) ** 2).sum(axis=1)
        return np.exp(self.logs[[_SMOOTH, _ROUGH]]).sum() + others


def _find_flexible(kernel: Kernel) -> Indices:
    """Return the indices in `Kernel.logs` of the variances that take f beyond a plane."""
    return np.r_[_SQUARES:_NUGGET, np.arange(len(kernel.logs))[_ADDITIVE]]


class Likelihood:
    """The marginal likelihood of ``observations`` under ``kernel``, times the prior of the hyperparameters."""

    def __init__(self, kernel: Kernel, observations: Observations) -> None:
        self.kernel, self._observations = kernel, observations
        points = observations.points
        smooth, self._decay, distances = kernel.evaluate_parts(points, points)
        self._parts = {_SMOOTH: smooth, _ROUGH: self._decay * (1 + distances)}
        self._features = kernel.expand(points)
        self._parts[_INTERACTIONS] = kernel.evaluate_interactions(points, points)
        covariance = smooth + self._parts[_ROUGH] + self._parts[_INTERACTIONS] + self._features @ self._features.T
        if kernel.is_serial:
            lags = np.abs(observations.times[:, None] - observations.times) / np.exp(kernel.logs[_LAG])
            serial = np.exp(kernel.logs[_SERIAL] - np.minimum(lags, 50))
            self._parts |= {_SERIAL: serial, _LAG: serial * lags}
            covariance += serial
        self.noise = observations.get_variances(kernel.nugget) + JITTER * covariance.diagonal()
        covariance.flat[:: len(points) + 1] += self.noise
        self.factor, failure = dpotrf(covariance.T, lower=1, overwrite_a=1)
        if failure:
            self.deviance = np.inf
            return
        self.scores = dpotrs(self.factor, observations.values, lower=1)[0]
        # Without replicates the prior is flat in the noise's standard deviation, so few rows do not pass for exact.
        # With them, it favours a nugget no larger than their own variance.
        self._known = float(np.mean(observations.known / observations.relative))
        prior = np.log1p(kernel.nugget / self._known) if self._known else -kernel.logs[_NUGGET]
        prior += (kernel.logs[_LENGTHS] ** 2).sum() / _LOG_LENGTH_DEVIATION**2
        prior += np.log1p(np.exp(kernel.logs[_find_flexible(kernel)]) / _FREE_VARIANCE).sum()
        self.deviance = float(2 * np.log(self.factor.diagonal()).sum() + self.scores @ observations.values + prior)

    @cached_property
    def precision(self) -> Array:
        """The inverse of the covariance matrix."""
        lower = dpotri(self.factor, lower=1)[0]
        return lower + np.tril(lower, -1).T

    def differentiate(self) -> tuple[Array, Array]:
        """Return the gradient of the deviance with respect to `Kernel.logs`, and the average information matrix."""
        kernel, scores, precision = self.kernel, self.scores, self.precision
        traces, effects = np.zeros(len(kernel.logs)), np.zeros((len(kernel.logs), len(scores)))
        for index, part in self._parts.items():
            traces[index], effects[index] = np.vdot(precision.T, part), part @ scores
        nuggets = kernel.nugget * self._observations.relative
        traces[_NUGGET], effects[_NUGGET] = precision.diagonal() @ nuggets, nuggets * scores
        # The derivative for a length is ``slopes`` times the squared scaled distances along its input.
        slopes = self._parts[_SMOOTH] + 3 * self._decay
        scaled = kernel.augment(self._observations.points) / kernel.lengths
        weighted = precision.T * slopes
        traces[_LENGTHS] = 2 * (weighted.sum(axis=1) @ scaled**2 - (scaled * (weighted @ scaled)).sum(axis=0))
        moments = scaled**2 * (slopes @ scores)[:, None] + slopes @ (scaled**2 * scores[:, None])
        effects[_LENGTHS] = (moments - 2 * scaled * (slopes @ (scaled * scores[:, None]))).T

        per_input = np.arange(len(kernel.logs))[_ADDITIVE].repeat(kernel.wave_count)
        owners = np.append(per_input, np.repeat([_LINEAR, _SQUARES], self._observations.points.shape[1]))
        features, membership = self._features[:, : len(owners)], np.eye(len(kernel.logs))[owners].T
        traces += membership @ ((precision @ features) * features).sum(axis=0)
        effects += membership @ (features * (scores @ features)).T

        gradient, information = traces - effects @ scores, effects @ precision @ effects.T
        gradient[_NUGGET] += kernel.nugget / (kernel.nugget + self._known) if self._known else -1
        flexible = _find_flexible(kernel)
        gradient[flexible] += 1 / (1 + _FREE_VARIANCE * np.exp(-kernel.logs[flexible]))
        gradient[_LENGTHS] += 2 * kernel.logs[_LENGTHS] / _LOG_LENGTH_DEVIATION**2
        information[_LENGTHS, _LENGTHS] += np.eye(scaled.shape[1]) * 2 / _LOG_LENGTH_DEVIATION**2
        return gradient, information


def optimize_kernel(kernel: Kernel, observations: Observations, max_iterations: int) -> Likelihood:
    """Take damped Newton steps from ``kernel`` until the deviance stops falling."""
    current, damping = Likelihood(kernel, observations), 1.0
    while current.deviance == np.inf:  # a start from other rows may be numerically singular on these
        kernel = replace(kernel, logs=kernel.logs + _MAX_STEP * (np.arange(len(kernel.logs)) == _NUGGET))
        current = Likelihood(kernel, observations)
    derivatives = None
    for _ in range(max_iterations):
        gradient, information = derivatives = derivatives or current.differentiate()
        # This much damping keeps the step of a parameter without information within `_MAX_STEP`.
        ridge = damping * (np.abs(gradient) / _MAX_STEP + 1e-3)
        step = -np.linalg.solve(information + np.diag(ridge), gradient)
        if -gradient @ step < _TOLERANCE:
            break
        logs = np.clip(current.kernel.logs + np.clip(step, -_MAX_STEP, _MAX_STEP), np.log(JITTER), -np.log(JITTER) / 2)
        logs[_LAG] = min(logs[_LAG], np.log(1 + _MAX_LAG * np.ptp(observations.times)))
        trial = Likelihood(replace(current.kernel, logs=logs), observations)
        if trial.deviance < current.deviance:
            current, derivatives, damping = trial, None, max(damping / 4, 1)
        else:
            damping *= 8
    return current
