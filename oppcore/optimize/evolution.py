"""Differential evolution, as ask and tell. Every opposition runs on this same engine."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oppcore.checks import Array, Indices, as_bounds, as_count, as_seed, quote
from oppcore.optimize.oppositions import Opposition, get_opposition
from oppcore.problems.calling import as_values

# The usual F and CR of DE/rand/1/bin, the same for every opposition so that only the jumps differ.
MUTATION = 0.5
CROSSOVER = 0.9
SMALLEST_POPULATION = 4  # an offspring needs its parent and three others
LARGEST_POPULATION = 100_000  # beyond this, a slip of the keyboard is likelier than a plan
_MEMBERS, _MEMBERS_PER_INPUT = 30, 3  # by default: enough not to stall on ripples, at any dimension
_SETTLED = 1e-13  # values this close, relative to their size, differ by little more than rounding


class Generation(NamedTuple):
    """The state after one batch of evaluations.

    Attributes
    ----------
    step : {"start", "evolve", "jump"}
        "start" is a fresh random population.
    evaluations : int
        So far, in the whole run.
    population, values : ndarray of shape (n, d) and (n,)
        After selection.
    opposed, opposites : ndarray of shape (k, d)
        The members that jumped, and where to. k = 0 unless the step is "jump".
    best_x, best_value : ndarray of shape (d,), and float
        Of the whole run.
    """

    step: str
    evaluations: int
    population: Array
    values: Array
    opposed: Array
    opposites: Array
    best_x: Array
    best_value: float


class DifferentialEvolution:
    """DE/rand/1/bin with jumps to opposites. A population that has settled is replaced by a random one.

    NaN and ±inf count as failed evaluations: worse than any number.

    Parameters
    ----------
    bounds : array-like of shape (d, 2), or scipy.optimize.Bounds
        One (low, high) pair per input. Equal ends hold that input fixed.
    opposition : str, Opposition or None, default "type2"
        A key of `OPPOSITIONS`; None means no jumps.
    population_size : int, optional
        By default 30 + 3 per input.
    seed : int or None, default 0
        None draws a fresh one.

    Attributes
    ----------
    best_x : ndarray of shape (d,)
    best_value : float
    evaluations, generations, restarts : int

    Examples
    --------
    >>> search = DifferentialEvolution([(-5, 5), (-5, 5)], seed=0)
    >>> while search.best_value > 1e-9:
    ...     X = search.ask()
    ...     search.tell(((X - [1, 2]) ** 2).sum(axis=1))
    >>> search.best_x.round(3).tolist()
    [1.0, 2.0]
    """

    def __init__(
        self,
        bounds: ArrayLike,
        opposition: str | Opposition | None = "type2",
        *,
        population_size: int | None = None,
        seed: int | None = 0,
    ) -> None:
        self.bounds = as_bounds(bounds)
        # Fixed inputs take no part in the search, and are filled in on the way out.
        self._free = self.bounds[:, 0] < self.bounds[:, 1]
        if not self._free.any():
            raise ValueError(f"The bounds {quote(self.bounds.tolist())} have no width; put high above low.")
        self._box = self.bounds[self._free]
        self.opposition = get_opposition(opposition)
        size = _MEMBERS + _MEMBERS_PER_INPUT * len(self._box) if population_size is None else population_size
        self.population_size = as_count(size, "population_size", SMALLEST_POPULATION, LARGEST_POPULATION)
        self._rng = np.random.default_rng(as_seed(seed, "seed"))
        self.evaluations = self.generations = self.restarts = 0
        self.best_x: Array = np.full(len(self.bounds), np.nan)
        self.best_value = np.inf
        self._asked = 0  # rows handed out and waiting for values
        self._told: Array  # values of the current batch so far
        self._start()

    def ask(self, limit: int | None = None) -> Array:
        """The points to evaluate next, shape (n, d) with n ≥ 1. Asking again before `tell` repeats them.

        Parameters
        ----------
        limit : int, optional
            Hands a batch out in parts, and does not change the course of the search.

        Returns
        -------
        ndarray of shape (n, d)
        """
        limit = None if limit is None else as_count(limit, "limit")
        if len(self._told) == len(self._batch):
            self._plan()
        points = self._batch[len(self._told) :][:limit]
        self._asked = len(points)
        return self._with_fixed_inputs(points)

    def tell(self, y: ArrayLike) -> None:
        """Report the value of each point of the last `ask`, in order.

        Parameters
        ----------
        y : array-like of shape (n,)
        """
        if not self._asked:
            raise ValueError("No points are waiting for values; call ask() before each tell().")
        values = as_values(y, self._asked)
        values = np.where(np.isfinite(values), values, np.inf)
        if values.min() < self.best_value or not self.evaluations:
            self.best_value = float(values.min())
            self.best_x = self._with_fixed_inputs(self._batch[[len(self._told) + values.argmin()]])[0]
        self.generations += not len(self._told)
        self.evaluations += len(values)
        self._told, self._asked = np.concatenate([self._told, values]), 0
        if self._step == "start":
            self._population, self._values = self._batch[: len(self._told)], self._told
        if len(self._told) == len(self._batch):
            self._jumper.observe(self._batch, self._told)
            self._select()

    def snapshot(self) -> Generation:
        """A copy of the state, to take after `tell`."""
        jumped = len(self._told) if self._step == "jump" else 0
        return Generation(
            self._step,
            self.evaluations,
            self._with_fixed_inputs(self._population),
            self._values.copy(),
            self._with_fixed_inputs(self._opposed[:jumped]),
            self._with_fixed_inputs(self._batch[:jumped]),
            self.best_x.copy(),
            self.best_value,
        )

    def _start(self) -> None:
        low, high = self._box.T
        self._jumper = self.opposition.jumper(self._box, self.population_size, self._rng)
        self._population = self._opposed = np.empty((0, len(low)))
        self._values = np.empty(0)
        self._queue("start", self._rng.uniform(low, high, (self.population_size, len(low))))

    def _queue(self, step: str, points: Array) -> None:
        self._step, self._batch = step, np.clip(points, *self._box.T)
        self._told = np.empty(0)

    def _plan(self) -> None:
        best, worst = float(self._values.min()), float(self._values.max())
        # A start is exempt: on a plateau, its opposites and offspring may still find the way off.
        if self._step != "start" and (best == worst or worst - best <= _SETTLED * abs(best)):
            self.restarts += 1
            self._start()
        elif jump := self._jumper.propose(self._population, self._values, self._step):
            self._opposed = self._population[jump.members]
            self._queue("jump", jump.opposites)
        else:
            self._queue("evolve", self._offspring())

    def _offspring(self) -> Array:
        parents = self._population
        n, d = parents.shape
        base, plus, minus = parents[_three_others(n, self._rng)]
        crossed = self._rng.random((n, d)) < CROSSOVER
        crossed[np.arange(n), self._rng.integers(d, size=n)] = True
        offspring = np.where(crossed, base + MUTATION * (plus - minus), parents)
        # Going halfway to the bound, where clipping would pile members up on it.
        inside = np.clip(offspring, *self._box.T)
        return np.where(inside == offspring, offspring, (parents + inside) / 2)

    def _select(self) -> None:
        if self._step == "evolve":
            wins = self._told <= self._values
            self._population = np.where(wins[:, None], self._batch, self._population)
            self._values = np.where(wins, self._told, self._values)
        elif self._step == "jump":
            values = np.concatenate([self._values, self._told])
            fittest = np.argsort(values, kind="stable")[: self.population_size]
            self._population = np.concatenate([self._population, self._batch])[fittest]
            self._values = values[fittest]

    def _with_fixed_inputs(self, points: Array) -> Array:
        full = np.repeat(self.bounds[None, :, 0], len(points), axis=0)
        full[:, self._free] = points
        return full


def _three_others(n: int, rng: np.random.Generator) -> Indices:
    """Shape (3, n): for each member, three others, all different, drawn uniformly."""
    taken = np.arange(n)[None]
    for _ in range(3):
        drawn = rng.integers(n - len(taken), size=n)
        for skipped in np.sort(taken, axis=0):
            drawn += drawn >= skipped
        taken = np.concatenate([taken, drawn[None]])
    return taken[1:]
