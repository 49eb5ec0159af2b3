"""Rows grouped by their input. Each group is a node, and its rows are replicates."""

from dataclasses import dataclass

import numpy as np

from oppcore.checks import Array, Indices

RESOLUTION = 1e-9  # of a standardized variable: smaller differences are rounding error
STRONG_EVIDENCE = 6.0  # a difference in deviance, by Kass and Raftery (1995), Bayes factors. JASA 90, 773–795
MIN_VARIANCE = RESOLUTION**2
NEGLIGIBLE_VARIANCE = 1e-10  # of a standardized output: as from printing six digits


def find_rounding_step(y: Array) -> float:
    """Return the step in which ``y`` comes, as counts and rounded readings do, or 0. Up to three levels show none."""
    levels, counts = np.unique_counts(y)
    steps = np.diff(levels)
    if len(steps) < 3 or np.median(counts) < 2:
        return 0.0
    step = float(np.median(steps))
    return step if np.mean(np.abs(steps / step - 1) < 1e-6) > 0.5 else 0.0


@dataclass(frozen=True, eq=False)
class Nodes:
    """k nodes in lexicographic order of their standardized inputs."""

    points: Array  # (k, d)
    values: Array  # (k,): the mean output
    counts: Array  # (k,): the number of replicates; identical copies of a row count once
    scatter: Array  # (k,): the replicates' sum of squared deviations from their mean
    times: Array  # (k,): the mean row index
    labels: Indices  # (n,): the node of each row

    @classmethod
    def group(cls, points: Array, values: Array, times: Indices) -> Nodes:
        """Group n rows with standardized inputs ``points`` (n, d), outputs ``values`` and row indices ``times``."""
        keys = np.rint(points / RESOLUTION)
        order = np.lexsort(keys.T[::-1])
        is_first = np.append(True, np.diff(keys[order], axis=0).any(axis=1))
        labels = np.empty(len(order), dtype=np.intp)
        labels[order] = is_first.cumsum() - 1
        counts = np.bincount(labels)
        means = np.bincount(labels, values) / counts
        scatter = np.bincount(labels, (values - means[labels]) ** 2)
        differs = scatter > counts * (100 * RESOLUTION) ** 2
        mean_times = np.bincount(labels, times) / counts
        return cls(
            points[order[is_first]], means, np.where(differs, counts, 1.0), scatter * differs, mean_times, labels
        )


@dataclass(frozen=True, eq=False)
class Observations:
    """What a smoother is fitted to. A node's noise variance is ``known + nugget * relative``."""

    points: Array
    values: Array
    times: Array
    known: Array
    relative: Array

    def get_variances(self, nugget: float) -> Array:
        return self.known + nugget * self.relative
