"""Terms: fuzzy sets on a variable, such as "low". All their numbers are positions on that variable."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from oppcore.checks import Array
from oppcore.fuzzy.variables import Variable

OPEN_BELOW, OPEN_ABOVE = (-math.inf, -math.inf), (math.inf, math.inf)
HALF_HEIGHT = math.sqrt(2 * math.log(2))  # widths from a bell's centre at which its degree is 1/2
_BELL_TAIL = 3.5  # widths at which the degree is under 0.003
_INVISIBLE = 0.01  # a degree too small to draw


@dataclass(frozen=True)
class Term(ABC):
    """A membership function. Equal terms are one term, which rules share.

    ``center``, if there is one, is read out as "about 4.2". A term without one is read as a stretch: "2 to 5".
    """

    variable: Variable
    center: float | None = field(default=None, kw_only=True)

    @abstractmethod
    def degree(self, positions: Array) -> Array:
        """Membership, from 0 to 1."""

    @property
    @abstractmethod
    def core(self) -> tuple[float, float]:
        """Between these the degree is at least 1/2. Either may be infinite."""

    @property
    @abstractmethod
    def bends(self) -> tuple[tuple[float, float], ...]:
        """The finite stretches in which the degree changes; one of no length is a crisp edge."""

    def log_degree(self, positions: Array) -> Array:
        """The degree's logarithm. Terms with long tails give it exactly, so that far points find a rule."""
        return np.log(np.maximum(self.degree(positions), np.finfo(float).tiny))


@dataclass(frozen=True)
class Bell(Term):
    """A Gaussian: exp(−(position − center)² / 2·width²)."""

    width: float
    center: float = field(kw_only=True)

    def degree(self, positions: Array) -> Array:
        return np.exp(self.log_degree(positions))

    def log_degree(self, positions: Array) -> Array:
        return -0.5 * ((positions - self.center) / self.width) ** 2

    @property
    def core(self) -> tuple[float, float]:
        return self.center - HALF_HEIGHT * self.width, self.center + HALF_HEIGHT * self.width

    @property
    def bends(self) -> tuple[tuple[float, float], ...]:
        tail = _BELL_TAIL * self.width
        return (self.center - tail, self.center), (self.center, self.center + tail)


def straight(t: Array) -> Array:
    """The shoulder of a triangle or trapezoid."""
    return t


def smoothstep(t: Array) -> Array:
    """An S-shaped shoulder that is level at both ends."""
    return t * t * (3 - 2 * t)


@dataclass(frozen=True)
class Plateau(Term):
    """Goes from 0 to 1 across ``rise``, and back to 0 across ``fall``; each is (start, end).

    A shoulder of no length is crisp, and a point on it belongs to the term below. ``shoulder`` maps 0..1 to
    0..1 and passes through (1/2, 1/2). A term that falls where its neighbour rises sums to 1 with it.
    """

    rise: tuple[float, float] = OPEN_BELOW
    fall: tuple[float, float] = OPEN_ABOVE
    shoulder: Callable[[Array], Array] = smoothstep

    def degree(self, positions: Array) -> Array:
        return self._climb(positions, *self.rise) * (1 - self._climb(positions, *self.fall))

    def _climb(self, positions: Array, start: float, end: float) -> Array:
        if start == end:
            return (positions > start).astype(float)
        return self.shoulder(np.clip((positions - start) / (end - start), 0, 1))

    @property
    def core(self) -> tuple[float, float]:
        return sum(self.rise) / 2, sum(self.fall) / 2

    @property
    def bends(self) -> tuple[tuple[float, float], ...]:
        return tuple(side for side in (self.rise, self.fall) if math.isfinite(side[0]))


@dataclass(frozen=True)
class Condition:
    """All that one premise says of one variable: the product of its terms there, read as one term."""

    variable: Variable
    terms: frozenset[Term]

    def degree(self, positions: Array) -> Array:
        return np.prod([term.degree(positions) for term in self.terms], axis=0)

    @property
    def core(self) -> tuple[float, float]:
        lows, highs = zip(*(term.core for term in self.terms), strict=True)
        return min(max(lows), min(highs)), max(max(lows), min(highs))

    @property
    def center(self) -> float | None:
        return next(iter(self.terms)).center if len(self.terms) == 1 else None

    def curve(self, low: float, high: float, n_points: int) -> tuple[Array, Array]:
        """Positions within [low, high] and degrees, for drawing. The points gather where the degree changes."""
        bends = np.array([bend for term in self.terms for bend in term.bends]).reshape(-1, 2)
        hair = 1e-9 * (high - low)  # so that a crisp edge is drawn upright
        ends = np.concatenate([bends[:, 0] - hair, bends[:, 1] + hair, [low, high]])
        knots = np.unique(np.clip(ends, low, high))
        probes = np.linspace(knots[:-1], knots[1:], 5)
        alive = np.flatnonzero(self.degree(probes).max(axis=0, initial=0) > _INVISIBLE)
        if len(alive):  # leave out the stretches at either end where the term is nil
            knots = knots[alive[0] : alive[-1] + 2]
        per_stretch = max((n_points - 1) // max(len(knots) - 1, 1), 1)
        positions = np.interp(np.arange(n_points) / per_stretch, np.arange(len(knots)), knots)
        return positions, self.degree(positions)


def conditions_of(premise: tuple[Term, ...]) -> tuple[Condition, ...]:
    """A premise's terms, gathered by variable in order of first mention."""
    variables = dict.fromkeys(term.variable for term in premise)
    return tuple(Condition(v, frozenset(term for term in premise if term.variable == v)) for v in variables)
