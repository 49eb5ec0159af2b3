"""What a rule can speak of: an input, perhaps on a scale, or a slanted mix of inputs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from oppcore.checks import Array
from oppcore.fuzzy.numerals import number_text, offset_text, sum_text
from oppcore.stats.scales import LINEAR, Scale


def format_scale(scale: Scale, name: str) -> str:
    """Return the formula of an input's position on ``scale``."""
    if scale.kind == "linear":
        return name
    ratio = name if scale.unit == 1 else f"{name}/{number_text(scale.unit)}"
    return f"{'ln' if scale.kind == 'log' else scale.kind}({ratio})"


@dataclass(frozen=True)
class Variable:
    """A direction among the inputs. A point's *position* on it is Σ weight · scale(input) + offset.

    Make one with `of` or `mix`. Equal variables are the same variable; the rule base names them.
    """

    axes: tuple[int, ...]
    weights: tuple[float, ...]
    scales: tuple[Scale, ...]
    offset: float = 0.0

    @classmethod
    def of(cls, axis: int, scale: Scale = LINEAR) -> Variable:
        """One input."""
        return cls((int(axis),), (1.0,), (scale,))

    @classmethod
    def mix(cls, weights: Iterable[float], scales: Sequence[Scale] | None = None, offset: float = 0.0) -> Variable:
        """A slanted mix, from one weight (and scale) per input. Inputs of weight 0 take no part."""
        used = {axis: float(weight) for axis, weight in enumerate(weights) if weight}
        on = tuple(scales[axis] if scales else LINEAR for axis in used)
        return cls(tuple(used), tuple(used.values()), on, float(offset))

    @property
    def is_mix(self) -> bool:
        return self.weights != (1.0,) or self.offset != 0

    def position(self, X: Array) -> Array:
        """Where points (..., d) lie on this variable, (...)."""
        parts = zip(self.axes, self.weights, self.scales, strict=True)
        return np.asarray(sum((weight * scale.forward(X[..., axis]) for axis, weight, scale in parts), self.offset))

    def value(self, positions: ArrayLike) -> Array:
        """Positions as a reader knows them: in the input's own units, or as they are for a mix."""
        return (LINEAR if self.is_mix else self.scales[0]).inverse(positions)

    def extent(self, low: Array, high: Array) -> tuple[float, float]:
        """The lowest and highest position in a box of inputs."""
        rising = np.zeros(len(low), dtype=bool)
        rising[list(self.axes)] = np.array(self.weights) > 0
        least, most = self.position(np.where([rising, ~rising], low, high)).tolist()
        return least, most

    def formula(self, inputs: Sequence[str]) -> str:
        """The position, in terms of the named inputs."""
        names = (format_scale(scale, inputs[axis]) for axis, scale in zip(self.axes, self.scales, strict=True))
        text = sum_text(zip(self.weights, names, strict=True))
        return offset_text(text, -self.offset, 0)[1:-1] if self.offset else text
