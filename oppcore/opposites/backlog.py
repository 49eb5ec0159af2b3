"""Rows of a long stream that have arrived and are not yet taught.

Teaching revisits every row, so teaching each arrival would take time in proportion to the square of the length.
Rows therefore wait, but only while they tell nothing new.
"""

from dataclasses import dataclass, replace

import numpy as np

from oppcore.checks import Array, spans
from oppcore.opposites.samples import Samples

LONG_STREAM = 2000  # below this, teaching is quick enough to do for every row
_VERY_LONG_STREAM = 10_000
_SHARE_WAITING, _SHARE_WAITING_IF_VERY_LONG = 0.05, 0.2  # a fifth more rows shrink an error by a tenth at most
_CELLS = 32  # per variable: fine enough to see a gap, coarse enough that chance leaves few cells empty
_CHANCE_WIDENING = 2  # times the mean spacing: how far a new sample of the same source lies beyond the others


@dataclass(frozen=True, eq=False)
class Backlog:
    """``news`` counts each waiting row as 1, or more if it surprised the rules."""

    taught: Samples
    room: Array | None = None  # (variables, cells): the rows taught in each cell, less those that wait there
    news: float = 0.0

    def after(self, samples: Samples, first_new: int, news: float) -> Backlog | None:
        """With the rows from ``first_new`` on, or None if they widen a range, fill a gap or are too many."""
        taught = self.taught
        share = _SHARE_WAITING if taught.n < _VERY_LONG_STREAM else _SHARE_WAITING_IF_VERY_LONG
        chance = _CHANCE_WIDENING * (taught.limits[1] - taught.limits[0]) / taught.n
        if self.news + news >= share * taught.n or (np.abs(samples.limits - taught.limits) > chance).any():
            return None
        room = _cell_counts(taught, taught.X, taught.Y) if self.room is None else self.room
        room = room - _cell_counts(taught, samples.X[first_new:], samples.Y[first_new:])
        return None if room.min() < 0 else replace(self, room=room, news=self.news + news)


def _cell_counts(taught: Samples, X: Array, Y: Array) -> Array:
    columns = zip([*X.T, *Y.T], taught.limits[0], spans(*taught.limits), strict=True)
    cells = (np.clip((values - low) * (_CELLS / span), 0, _CELLS - 1) for values, low, span in columns)
    return np.array([np.bincount(each.astype(np.intp), minlength=_CELLS) for each in cells], dtype=float)
