"""Oppositeness schemes: equations 5 to 10 of the paper, and ``wrap``."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oppcore.checks import Array, as_bounds, as_inputs, as_numbers, as_output_table, look_up, spans, squeezed


@dataclass(frozen=True, eq=False)
class Extent:
    """What a scheme needs to know about a variable: numbers, or one number per column.

    ``values`` gives all the values in use. It is a function because only a user's own scheme asks for them.
    """

    low: Any
    high: Any
    mean: Any
    values: Callable[[], Array] = field(repr=False)

    @classmethod
    def of(cls, values: Array) -> Extent:
        return cls(values.min(axis=0), values.max(axis=0), values.mean(axis=0), values.view)

    def squeezed(self) -> Extent:
        """Of columns; as plain numbers if there is only one."""
        if len(self.low) > 1:
            return self
        return Extent(
            float(self.low[0]), float(self.high[0]), float(self.mean[0]), partial(_get_first_column, self.values)
        )


def _get_first_column(values: Callable[[], Array]) -> Array:
    return values()[:, 0]


@dataclass(frozen=True)
class Scheme:
    """One way to oppose a value. ``printed`` may leave the range; calling the scheme never does."""

    name: str
    formula: str
    summary: str
    printed: Callable[[Array, Extent], Array]

    def __call__(self, values: Array, extent: Extent) -> Array:
        return np.minimum(np.maximum(self.printed(values, extent), extent.low), extent.high)

    def __reduce__(self) -> tuple[Callable[..., Scheme], tuple]:
        """A built-in scheme is pickled by name, and so is still known as one."""
        if SCHEMES.get(self.name) is self:
            return get_scheme, (self.name,)
        return Scheme, (self.name, self.formula, self.summary, self.printed)


def _mirror(values: Array, extent: Extent) -> Array:
    return extent.low + extent.high - values


def _modulo(values: Array, extent: Extent) -> Array:
    if np.any(extent.high <= 0):
        raise ValueError(
            f"T2 takes a remainder after dividing by the range's maximum, which is {np.min(extent.high):g} "
            "here and must be above 0. Use the scheme 'wrap': the same half-turn, for any range."
        )
    return (values + (extent.low + extent.high) / 2) % extent.high


def _mirror_in_mean(values: Array, extent: Extent) -> Array:
    mirrored = 2 * extent.mean - values
    return np.where((mirrored < extent.low) | (mirrored > extent.high), _mirror(values, extent), mirrored)


def _half_turn(values: Array, extent: Extent) -> Array:
    width = extent.high - extent.low
    return extent.low + (values - extent.low + width / 2) % spans(extent.low, extent.high)


SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme("T1", "min + max − y", "Mirror in the middle of the range.", _mirror),
        Scheme("T2", "(y + (min + max)/2) mod max", "Half a turn, if the range starts at 0.", _modulo),
        Scheme("T3", "2·mean − y, or T1 if out of range", "Mirror in the mean.", _mirror_in_mean),
        Scheme("wrap", "min + (y − min + range/2) mod range", "Half a turn, for any range.", _half_turn),
    )
}


type SchemeLike = str | Scheme | Callable[[Array, Array], ArrayLike]


def get_scheme(scheme: SchemeLike) -> Scheme:
    """A built-in scheme by name, or a function ``(values, y) -> opposite values`` made into one."""
    if isinstance(scheme, Scheme):
        return scheme
    if not callable(scheme):
        return look_up(SCHEMES, scheme, "scheme")
    name = getattr(scheme, "__name__", "")
    name = name if name.isidentifier() and name not in SCHEMES else "own scheme"
    return Scheme(name, "opposite(y, all outputs)", "A function of your own.", _OwnFormula(scheme))


@dataclass(frozen=True)
class _OwnFormula:
    """Hands a user's function one variable at a time, as copies, and checks what comes back."""

    function: Callable[[Array, Array], ArrayLike]

    def __call__(self, values: Array, extent: Extent) -> Array:
        if not values.size:
            return values
        if values.ndim == 1:
            return self._oppose(values, extent.values())
        return np.column_stack([self._oppose(*pair) for pair in zip(values.T, extent.values().T, strict=True)])

    def _oppose(self, values: Array, in_use: Array) -> Array:
        opposed = as_numbers(self.function(values.copy(), in_use.copy()), "The scheme's result")
        if opposed.shape != values.shape:
            raise ValueError(
                f"The scheme returned shape {opposed.shape} for {len(values)} values; "
                "scheme(values, y) must give one opposite for each of values."
            )
        return opposed


def output_extent(y: Array) -> Extent:
    """The extent of sampled outputs, which must vary for an opposite to mean anything."""
    if len(y) < 2:
        raise ValueError(f"Too few samples: got {len(y)}, and opposites need at least 2.")
    extent = Extent.of(y)
    if (constant := np.atleast_1d(extent.low == extent.high)).any():
        which, value = "y" if len(constant) == 1 else f"Column {constant.argmax()} of y", y[0].flat[constant.argmax()]
        raise ValueError(f"{which} is constant ({value:g}), so no output is opposite; add samples that differ.")
    return extent


def opposite_outputs(y: ArrayLike, scheme: SchemeLike = "T1", *, samples: ArrayLike | None = None) -> Array:
    """Apply a scheme to outputs.

    Parameters
    ----------
    y : array-like of shape (n,) or (n, m)
        The outputs to oppose, each by itself.
    scheme : str or callable, default "T1"
        A key of `SCHEMES`, or a function ``(values, y) -> opposite values``.
    samples : array-like, optional
        The outputs whose minimum, maximum and mean the scheme uses. By default, ``y`` itself.

    Returns
    -------
    ndarray of shape (n,) or (n, m)
        The opposite of each output, within the range of the samples.

    Examples
    --------
    >>> opposite_outputs([1, 4, 9]).tolist()
    [9.0, 6.0, 1.0]
    """
    known = as_output_table(y if samples is None else samples, name="y" if samples is None else "samples")
    return squeezed(get_scheme(scheme)(as_output_table(y, None, known.shape[1]), output_extent(known)))


def type1_opposite(
    X: ArrayLike,
    bounds: ArrayLike,
    scheme: SchemeLike = "T1",
    *,
    mean: ArrayLike | None = None,
    samples: ArrayLike | None = None,
) -> Array:
    """Apply a scheme to each input.

    Parameters
    ----------
    X : array-like of shape (n, d)
        The points to oppose.
    bounds : array-like of shape (d, 2)
        The minimum and maximum that the scheme uses.
    scheme : str or callable, default "T1"
        A key of `SCHEMES`, or a function ``(values, y) -> opposite values``, which gets one input at a time.
    mean : array-like of shape (d,), optional
        The point in which T3 mirrors. By default, the mean of the samples.
    samples : array-like of shape (k, d), optional
        The inputs in use. By default, ``X`` itself.

    Returns
    -------
    ndarray of shape (n, d)
        The type-I opposites, within the bounds.

    Examples
    --------
    >>> type1_opposite([2, 7], [(0, 10)]).ravel().tolist()
    [8.0, 3.0]
    """
    box = as_bounds(bounds)
    points = as_inputs(X, len(box))
    known = points if samples is None else as_inputs(samples, len(box), "samples")
    centre = known.sum(axis=0) / max(len(known), 1) if mean is None else as_inputs(mean, len(box), "mean")[0]
    return get_scheme(scheme)(points, Extent(box[:, 0], box[:, 1], centre, lambda: known))
