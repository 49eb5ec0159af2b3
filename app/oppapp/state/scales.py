"""Whether an input is drawn evenly or by decades."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from oppcore.checks import Array

_FEWEST_DECADES = 2  # across fewer an even axis reads well, and a log axis has a lone tick
_CROWDED = 0.1  # of an even axis: samples are unreadable if half of them lie within it


@dataclass(frozen=True)
class AxisScale:
    """A log scale has no zero, so it draws zero at ``zero``, a decade below the other values."""

    log: bool = False
    zero: float | None = None

    @classmethod
    def suiting(cls, values: Array, *, log: bool = False) -> AxisScale:
        """By decades if the values span some, and ``log`` asks for it or they crowd at the low end."""
        low, high = values.min(), values.max()
        if low < 0 or high <= 0 or high < 10**_FEWEST_DECADES * (least := values[values > 0].min()):
            return cls()
        if not log and np.median(values) - low > _CROWDED * (high - low):
            return cls()
        return cls(True, None if low else float(10 ** np.floor(np.log10(least) - 0.5)))

    def drawable(self, values: ArrayLike) -> Array:
        """The values, with any that the scale lacks moved to where they are drawn."""
        numbers = np.asarray(values, dtype=float)
        return np.maximum(numbers, self.zero or np.finfo(float).tiny) if self.log else numbers

    def position(self, values: ArrayLike) -> Array:
        """In a unit that is even on the screen."""
        return np.log10(self.drawable(values)) if self.log else self.drawable(values)

    def value(self, positions: ArrayLike) -> Array:
        numbers = np.asarray(positions, dtype=float)
        return 10**numbers if self.log else numbers

    def between(self, ends: Array, shares: ArrayLike) -> Array:
        """The values at these shares of the way between two ends, as drawn."""
        start, end = self.position(ends)
        return np.clip(self.value(start + np.asarray(shares) * (end - start)), *ends)


EVEN, BY_DECADES = AxisScale(), AxisScale(log=True)


def scales_of(X: Array, learned_by_decades: ArrayLike = False) -> tuple[AxisScale, ...]:
    """A scale for each input. Give all of a run's samples, so that the axes hold still while it plays."""
    logs = np.broadcast_to(learned_by_decades, X.shape[1])
    return tuple(AxisScale.suiting(values, log=bool(log)) for values, log in zip(X.T, logs, strict=True))
