"""What a jump is, and the jumps that look only at inputs."""

from typing import NamedTuple

import numpy as np

from oppcore.checks import Array, Indices

JUMP_RATE = 0.3  # the share of generations that jump, as in opposition-based DE


class Jump(NamedTuple):
    """Rows of the population, shape (k,), and the opposite of each, shape (k, d)."""

    members: Indices
    opposites: Array


class Jumper:
    """Decides when a population jumps, and where to. This one never does.

    Each population gets a new jumper. The bounds (d, 2) all have width, and a failed evaluation is ``inf``.
    """

    def __init__(self, bounds: Array, population_size: int, rng: np.random.Generator) -> None:
        self.low, self.high = bounds.T
        self.rng = rng

    def observe(self, points: Array, values: Array) -> None:
        """Hear of a batch of evaluations, before it changes the population."""

    def propose(self, population: Array, values: Array, after: str) -> Jump | None:
        """The jump to make, if any, after a step of the kind "start", "evolve" or "jump"."""
        return None


class InputJumper(Jumper):
    """The schedule of opposition-based DE.

    The first population is opposed within the bounds; later ones, now and then, within their own range.
    """

    def propose(self, population: Array, values: Array, after: str) -> Jump | None:
        if after == "start":
            low, high = self.low, self.high
        elif after == "evolve" and self.rng.random() < JUMP_RATE:
            low, high = population.min(axis=0), population.max(axis=0)
        else:
            return None
        return Jump(np.arange(len(population)), self.oppose(population, low, high))

    def oppose(self, population: Array, low: Array, high: Array) -> Array:
        raise NotImplementedError


class MirrorJumper(InputJumper):
    """low + high − x."""

    def oppose(self, population: Array, low: Array, high: Array) -> Array:
        return low + high - population


class QuasiJumper(InputJumper):
    """A random point between the middle of the range and low + high − x."""

    def oppose(self, population: Array, low: Array, high: Array) -> Array:
        middle = (low + high) / 2
        return middle + self.rng.random(population.shape) * (middle - population)


class CentroidJumper(InputJumper):
    """2·mean − x. An input that leaves the range is redrawn between the mean and the end it passed."""

    def oppose(self, population: Array, low: Array, high: Array) -> Array:
        mean = population.mean(axis=0)
        mirrored = 2 * mean - population
        inside = np.clip(mirrored, low, high)
        redrawn = mean + self.rng.random(population.shape) * (inside - mean)
        return np.where(inside == mirrored, mirrored, redrawn)


class RandomJumper(InputJumper):
    """A uniform point of the range, whatever x is."""

    def oppose(self, population: Array, low: Array, high: Array) -> Array:
        return low + (high - low) * self.rng.random(population.shape)
