"""Statistics of many small groups at once."""

import numpy as np

from oppcore.checks import Array, Indices


def medians_of(values: Array, groups: Indices) -> Array:
    """One for each group that occurs, in order of their numbers."""
    ordered, counts = values[np.lexsort((values, groups))], np.unique(groups, return_counts=True)[1]
    starts = counts.cumsum() - counts
    return (ordered[starts + counts // 2] + ordered[starts + (counts - 1) // 2]) / 2
