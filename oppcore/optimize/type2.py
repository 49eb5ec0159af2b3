"""Type-II jumps: to inputs whose output is opposite, found with a model of evaluations already made."""

import numpy as np

from oppcore.checks import Array, Indices, spans
from oppcore.optimize.jumps import Jump, Jumper
from oppcore.optimize.quadratic import count_terms, fit_quadratic

_POINTS_PER_TERM = 4  # remembered per coefficient: enough to average ripples out, few enough to stay local
_LEAST_RATE = 0.5  # a model that fails now may work once the population has moved
_RATE_STEP = 0.3  # the weight of the last jump in the rate, which so follows about the last three
_GOOD_JUMP = 0.5  # the share of opposites that must beat the median, for another jump at once
_LONGEST_STREAK = 20  # jumps in a row; then evolution gets a turn, to restore variety
_KEPT_PROMISE = 0.25  # of the gain that the model promised: the usual test of a trust region
_LEAST_SPREAD = 0.01  # of the remembered points' width, so that one stray point cannot set the scale
_LARGEST_OUTPUT = 1e250  # leaves the model room to extrapolate without overflow
# Distances in standard deviations of the remembered points, per input.
_LEAST_TRUST, _MOST_TRUST = 0.5, 16.0  # how far the model's lowest point may lie from the best member
_REACH = 2.0  # how far an opposite may lie from that point: about as far as the remembered ones do


class OutputJumper(Jumper):
    """Send each worse member to a point where a quadratic model gives min + max − y.

    max is the population's worst output. min is its best, or the lowest that the model promises nearby.
    A whole contour has the opposite output; taking a random point of it keeps the population spread out.
    """

    def __init__(self, bounds: Array, population_size: int, rng: np.random.Generator) -> None:
        super().__init__(bounds, population_size, rng)
        self._capacity = _POINTS_PER_TERM * max(count_terms(len(bounds)), population_size)
        self._points, self._values = np.empty((0, len(bounds))), np.empty(0)
        self._latest_values = np.empty(0)
        self._rate, self._trust, self._streak = 1.0, _LEAST_TRUST, 0
        # What the last jump is judged by.
        self._median = self._promising = 0.0
        self._held_back = False

    def observe(self, points: Array, values: Array) -> None:
        usable = np.abs(values) <= _LARGEST_OUTPUT
        self._points = np.concatenate([self._points, points[usable]])[-self._capacity :]
        self._values = np.concatenate([self._values, values[usable]])[-self._capacity :]
        self._latest_values = values

    def propose(self, population: Array, values: Array, after: str) -> Jump | None:
        if after == "jump":
            self._streak += 1
            due = self._judge_last_jump() and self._streak < _LONGEST_STREAK
        else:
            self._streak = 0
            due = self.rng.random() < max(self._rate, _LEAST_RATE)
        usable = np.flatnonzero(np.abs(values) <= _LARGEST_OUTPUT)
        jump = self._solve(population[usable], values[usable]) if due and len(usable) > 1 else None
        return Jump(usable[jump.members], jump.opposites) if jump else None

    def wanted_outputs(self, values: Array, lowest: float) -> tuple[Indices, Array]:
        """The members whose opposite output is better than their own, worst first, and those outputs."""
        opposite = lowest + (values.max() - values)
        members = np.argsort(opposite, kind="stable")[: np.count_nonzero(opposite < values)]
        return members, opposite[members]

    def _judge_last_jump(self) -> bool:
        """Adapt the rate and the trust in the model, and say whether to jump again at once."""
        success = float(np.mean(self._latest_values < self._median))
        self._rate += _RATE_STEP * (success - self._rate)
        if self._latest_values.min() >= self._promising:
            self._trust = max(self._trust / 2, _LEAST_TRUST)
        elif self._held_back:
            self._trust = min(self._trust * 2, _MOST_TRUST)
        return success >= _GOOD_JUMP

    def _solve(self, population: Array, values: Array) -> Jump | None:
        centre, width = self._points.mean(axis=0), spans(self._points.min(axis=0), self._points.max(axis=0))
        # Squaring raw offsets would underflow as the population closes in on 0.
        spread = np.maximum(((self._points - centre) / width).std(axis=0), _LEAST_SPREAD)
        scale = np.maximum(width * spread, np.finfo(float).tiny)
        base = min(self._values.min(), values.min())
        unit = max(self._values.max(), values.max()) - base or 1.0
        model = fit_quadratic((self._points - centre) / scale, (self._values - base) / unit)
        if model is None:
            return None

        with np.errstate(over="ignore"):  # a bound may be endlessly far, on this scale
            low, high = (self.low - centre) / scale, (self.high - centre) / scale
        best, diagonal = (population[values.argmin()] - centre) / scale, np.sqrt(len(centre))
        bottom, self._held_back = model.lowest_point(best, self._trust * diagonal, low, high)
        floor = float(model(bottom))
        outputs = (values - base) / unit
        members, wanted = self.wanted_outputs(outputs, min(floor, outputs.min()))
        # Outputs below the model's floor all lead to the bottom, which is worth one evaluation only.
        rises = np.maximum(wanted - floor, 0)
        distinct = (rises > 0) | (np.cumsum(rises == 0) == 1)
        if not distinct.any():
            return None

        self._median = float(np.median(values))
        self._promising = values.min() - unit * (float(model(best)) - floor) * _KEPT_PROMISE
        opposites = model.climb(bottom, rises[distinct], _REACH * diagonal, self.rng)
        return Jump(members[distinct], centre + scale * opposites)
