"""Samples that can be appended to cheaply, while every earlier state stays as it was."""

from dataclasses import dataclass

import numpy as np

from oppcore.checks import Array
from oppcore.opposites.schemes import Extent


@dataclass
class _Store:
    X: Array
    Y: Array
    filled: int


@dataclass(frozen=True, eq=False)
class Samples:
    """The first ``n`` rows of a store that later states share."""

    n: int
    limits: Array  # (2, d + m): the lowest and highest of each input, then of each output
    total: Array  # (m,): Σ Y
    _store: _Store

    @classmethod
    def of(cls, X: Array, Y: Array) -> Samples:
        limits = np.array([[np.inf], [-np.inf]]).repeat(X.shape[1] + Y.shape[1], axis=1)
        return cls(0, limits, np.zeros(Y.shape[1]), _Store(X[:0], Y[:0], 0)).extended(X, Y)

    @property
    def X(self) -> Array:
        return self._store.X[: self.n]

    @property
    def Y(self) -> Array:
        """The outputs, (n, m)."""
        return self._store.Y[: self.n]

    @property
    def input_limits(self) -> Array:
        return self.limits[:, : -len(self.total)]

    @property
    def output_extent(self) -> Extent:
        low, high = self.limits[:, -len(self.total) :]
        return Extent(low, high, self.total / self.n, self.Y.view)

    def extended(self, X: Array, Y: Array) -> Samples:
        store, n = self._store, self.n + len(Y)
        # Rows past ours may belong to another state, which must not see them change.
        if store.filled != self.n or n > len(store.Y):
            size = max(n, 2 * self.n)
            store = _Store(np.empty((size, X.shape[1])), np.empty((size, Y.shape[1])), self.n)
            store.X[: self.n], store.Y[: self.n] = self.X, self.Y
        store.X[self.n : n], store.Y[self.n : n], store.filled = X, Y, n
        lows, highs = np.concatenate([X.min(axis=0), Y.min(axis=0)]), np.concatenate([X.max(axis=0), Y.max(axis=0)])
        limits = np.array([np.minimum(self.limits[0], lows), np.maximum(self.limits[1], highs)])
        return Samples(n, limits, self.total + Y.sum(axis=0), store)
