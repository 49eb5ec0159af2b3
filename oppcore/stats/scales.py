"""Monotone transforms of inputs and outputs, and the candidates among which the model chooses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from oppcore.checks import Array, Indices

_TINY = np.finfo(float).tiny  # replaces zero and negative values on a log scale
_MIN_RATIO = 3  # of the largest magnitude to the smallest: over a narrower range, every scale is nearly linear
_KNEE_QUANTILE = 0.1  # of the nonzero magnitudes: asinh is linear below it


@dataclass(frozen=True)
class Scale:
    """The transform x, ln(x / unit), asinh(x / unit) or, for outputs only, the signed root of x / unit."""

    kind: Literal["linear", "log", "asinh", "sqrt"] = "linear"
    unit: float = 1.0

    def forward(self, values: ArrayLike) -> Array:
        """Transform values in the variable's own units to positions on the scale."""
        x = np.asarray(values, dtype=float)
        match self.kind:
            case "log":
                return np.log(np.maximum(x / self.unit, _TINY))
            case "asinh":
                return np.arcsinh(x / self.unit)
            case "sqrt":
                return np.sign(x) * np.sqrt(np.abs(x) / self.unit)
        return x

    def inverse(self, positions: ArrayLike) -> Array:
        """Transform positions on the scale to values in the variable's own units."""
        t = np.asarray(positions, dtype=float)
        if self.kind == "linear":
            return t
        if self.kind == "sqrt":
            return self.unit * t * np.abs(t)
        with np.errstate(over="ignore"):
            return self.unit * (np.exp(t) if self.kind == "log" else np.sinh(t))

    def differentiate(self, x: Array) -> Array:
        """Return the derivative of `forward`: 0 where the logarithm is undefined, and finite at the root of 0."""
        match self.kind:
            case "log":
                return 1 / np.where(x > 0, x, np.inf)
            case "asinh":
                return 1 / np.hypot(x, self.unit)
            case "sqrt":
                return 0.5 / np.sqrt(self.unit) / np.sqrt(np.maximum(np.abs(x), self.unit / 4))
        return np.ones(np.shape(x))

    def accepts(self, x: Array) -> bool:
        """Return whether every value of ``x`` is in the transform's domain."""
        return self.kind != "log" or bool(x.min() > 0)


LINEAR = Scale()


def propose_input_scale(x: Array) -> Scale:
    """Return the logarithmic scale that suits ``x``, or `LINEAR` if ``x`` is too narrow or even to need one."""
    levels = np.unique(x)
    magnitudes = np.abs(levels[levels != 0])
    if len(levels) < 3 or magnitudes.max() < _MIN_RATIO * magnitudes.min():
        return LINEAR
    if levels[0] > 0:
        return Scale("log")
    if np.median(np.abs(x)) > magnitudes.max() / _MIN_RATIO:
        return LINEAR
    return Scale("asinh", _round_unit(np.quantile(magnitudes, _KNEE_QUANTILE, method="lower") / 2))


def propose_output_scales(y: Array) -> list[Scale]:
    """Return the transforms that make noise constant if it grows as √|y|, as |y|, or as |y| above a floor."""
    magnitudes = np.abs(y[y != 0])
    if len(np.unique(y)) < 3 or (len(magnitudes) == len(y) and magnitudes.max() < _MIN_RATIO * magnitudes.min()):
        return []
    knee, median = map(_round_unit, np.quantile(magnitudes, [_KNEE_QUANTILE, 0.5]))
    if y.min() > 0:
        return [Scale("sqrt", float(y.min())), Scale("log"), Scale("asinh", median)]
    if len(magnitudes) < len(y) - 1:  # repeated zeros have no density, and asinh would gain from them without bound
        return [Scale("sqrt", knee)] * bool(y.min() == 0)
    return [Scale("asinh", knee / 2), Scale("asinh", median)]


def _round_unit(value: float) -> float:
    return float(f"{value:.1g}")  # rules print it


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardizes each column as (position on its scale − center) / span."""

    scales: tuple[Scale, ...]
    centers: Array
    spans: Array

    @classmethod
    def fit(cls, X: Array, scales: tuple[Scale, ...]) -> Scaling:
        """Map the range of each column of ``X`` (n, d) to [−0.5, 0.5]."""
        limits = np.array([X.min(axis=0), X.max(axis=0)])
        low, high = cls(scales, np.zeros(len(scales)), np.ones(len(scales))).forward(limits).T
        return cls(scales, (low + high) / 2, np.where(high > low, high - low, np.abs(low) + (low == 0)))

    @cached_property
    def nonlinear_axes(self) -> Indices:
        return np.flatnonzero([scale != LINEAR for scale in self.scales])

    def forward(self, X: Array) -> Array:
        """Transform rows (n, d) to standardized columns (d, n)."""
        columns = np.array(X.T, order="C")
        for axis in self.nonlinear_axes:
            columns[axis] = self.scales[axis].forward(columns[axis])
        columns -= self.centers[:, None]
        columns /= self.spans[:, None]
        return columns

    def inverse(self, columns: Array) -> Array:
        """Transform standardized columns (d, n) to rows (n, d)."""
        positions = columns * self.spans[:, None] + self.centers[:, None]
        return np.array([scale.inverse(row) for scale, row in zip(self.scales, positions, strict=True)]).T

    def differentiate(self, X: Array) -> Array:
        """Return the derivative of `forward` at rows (n, d), with shape (n, d), or (1, d) if it is constant."""
        if not len(self.nonlinear_axes):
            return 1 / self.spans[None]
        slopes = [scale.differentiate(column) for scale, column in zip(self.scales, X.T, strict=True)]
        return np.column_stack(slopes) / self.spans
