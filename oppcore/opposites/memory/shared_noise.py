"""Rows that are close in time may share their noise, and then count as fewer witnesses.

How far such noise moves the output shows where the earlier rows came back to a place after a while.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import fdtrc

from oppcore.checks import Array, Indices
from oppcore.fuzzy.groups import medians_of
from oppcore.opposites.memory.surprises import Space

_WHILES, _ENOUGH = (24, 2), 0.25  # in rows: the long one is used if this share of the rows came back after it
_MOST_ROWS, _MOST_OF_A_RUN = 384, 8  # that are tried, so that the time per row does not grow
_IN_RUNS = 1.5  # rows per run, on average
_LAGS = 32
_CORRELATED, _BY_CHANCE = 0.3, 2.0  # the least correlation that counts: as such, and in standard errors
_UNSEEN = 3.0  # a short past shows too little of lingering noise: its correlation, and after the short while its size
_COMMON = 0.1  # of a miss's variance: what all new rows share, since they are compared with the same old ones
_OLD_CUT, _NEW_CUT = 0.95, 0.8  # quantiles at which misses are cut, so that typos or one bad run decide nothing
_UNLIKELY = 3e-4
_MEDIAN_TO_DEVIATION = 1.48


class Noise(NamedTuple):
    """By how much earlier rows missed what the rows of other times said, in one output."""

    of_row: float  # the standard deviation; NaN if no row came back
    shared: float  # that of the part which consecutive rows may have in common
    of_runs: Array  # the miss of each run
    correlations: Array  # of runs that are 1, 2, ... apart; 0 where it may be chance
    lingers: bool  # whether one run's noise carries over to later ones
    least: float  # the variance that is negligible

    @classmethod
    def of_outputs(cls, space: Space, earlier: Indices, run: Indices) -> list[Noise]:
        """``run`` numbers the run of each ``earlier`` row."""
        tried = (np.arange(len(run)) - run.searchsorted(run) < _MOST_OF_A_RUN).nonzero()[0][-_MOST_ROWS:]
        apart = np.abs(earlier[tried, None] - earlier) * (run[tried, None] != run)
        long, short = (space.compared(earlier[tried], earlier, apart <= gap).misses.T for gap in _WHILES)
        leasts = (space.negligible(earlier) ** 2).tolist()
        return [cls._of(run[tried], *each) for each in zip(long, short, leasts, strict=True)]

    @classmethod
    def _of(cls, run: Indices, long: Array, short: Array, least: float) -> Noise:
        """From one output's misses after the long while and after the short one."""
        by_run = [_cut(_medians(each, run), _OLD_CUT, "higher") for each in (long, short)]
        correlations = np.maximum(*(_correlations(each, least) for each in by_run))
        lingers = bool((correlations > _CORRELATED).any())
        misses, of_runs = long, by_run[0]
        if np.isfinite(long).mean() < _ENOUGH:
            misses, of_runs = (each * (_UNSEEN if lingers else 1) for each in (short, by_run[1]))
        if not len(misses := misses[np.isfinite(misses)]):
            return cls(np.nan, 0.0, of_runs, correlations, False, least)
        of_row = np.sqrt((_cut(misses, _OLD_CUT, "higher") ** 2).mean() + least)
        shared = _MEDIAN_TO_DEVIATION * np.median(np.abs(of_runs)) * (lingers or len(misses) > _IN_RUNS * len(of_runs))
        return cls(of_row, shared, of_runs, correlations, lingers, least)

    def exceeded_by(self, misses: Array, run: Indices) -> bool:
        """Two F-tests of whether new runs miss by more than this noise explains: each its own way, or all alike."""
        new = _cut(_medians(misses, run), _NEW_CUT, "lower")
        if len(new) < 2:
            return False
        # So many runs are worth one independent run: for a mean square, and for a mean.
        per_square, per_mean = (1 + 2 * _UNSEEN * (self.correlations**power).sum() for power in (2, 1))
        n_old, old = len(self.of_runs) / 2, self.of_runs @ self.of_runs / 2  # two at one place show one difference
        if n_old:
            ratio = (new**2).mean() / (old / n_old + self.least)
            if fdtrc(max(len(new) / per_square, 1), n_old / per_square, ratio) < _UNLIKELY:
                return True
        n_both = n_old + len(new) - 1
        variance = ((old + len(new) * new.var()) / n_both + self.least) * min(per_mean / len(new) + _COMMON, 1)
        return bool(fdtrc(1, n_both / per_square, new.mean() ** 2 / variance) < _UNLIKELY)


def _correlations(misses: Array, least: float) -> Array:
    """Without the trend, which is a drift of f rather than noise."""
    count, times = max(len(misses), 1), np.arange(len(misses)) - (len(misses) - 1) / 2
    rest = misses - times * (times @ misses) / max(times @ times, 1)
    correlations = np.array([rest[lag:] @ rest[:-lag] for lag in range(1, _LAGS + 1)])
    correlations /= misses @ misses + count * least
    return correlations * (correlations > _BY_CHANCE / np.sqrt(count))


def _medians(misses: Array, run: Indices) -> Array:
    """Of each run that has any."""
    told = np.isfinite(misses)
    return medians_of(misses[told], run[told])


def _cut(misses: Array, quantile: float, method: Literal["lower", "higher"]) -> Array:
    limit = np.quantile(np.abs(misses), quantile, method=method) if len(misses) else 0
    return misses.clip(-limit, limit)
