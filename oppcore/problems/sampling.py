"""Sampling designs: where in the bounds the function is asked."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
lazy from scipy.spatial import KDTree
lazy from scipy.stats import qmc

from oppcore.checks import Array, as_count, as_real, as_seed, look_up, spans, squeezed

MAX_SAMPLES = 10_000_000  # 1.6 GB at 20 inputs
_FINEST_GAP = 1e-6  # a jump would otherwise swallow the rest of the budget
_NOISE_STDS = 4  # two noisy outputs rarely differ by more through noise alone
_COVERING_PARTS = 3  # a third of an adaptive budget is spread evenly so that no feature goes unseen
_SAMPLES_PER_EXTRA = 25  # a round adds 4% more samples, which keeps the number of rounds logarithmic
_NEIGHBOURS = 4  # the samples that say how much f changes near a candidate
_LEAST_CANDIDATES = 32  # so that even the first rounds have a choice
_FLAT_INTEREST = 0.1  # as a share of the range: flat parts still get a sample now and then
_RANGE_PROBES = 4096  # noise needs only a rough range, and so spares f the search for its exact one


@dataclass
class _Taken:
    """Samples taken so far, in the unit cube."""

    measure: Callable[[Array], Array]
    noise_std: Array  # one per output, or one for all
    rng: np.random.Generator
    points: Array
    y: Array  # (n, m)

    def add(self, points: Array) -> None:
        if len(points):
            self.points = np.concatenate([self.points, points])
            new = self.measure(points)
            self.y = np.concatenate([self.y.reshape(-1, new.shape[1]), new])

    def rises(self, differences: Array) -> Array:
        """Output differences (k, m) as shares of the range, less what noise would explain: the largest, (k,)."""
        clear = np.maximum(np.abs(differences) - _NOISE_STDS * self.noise_std, 0)
        return (clear / spans(self.y.min(axis=0), self.y.max(axis=0))).max(axis=1)


def _random(samples: _Taken, n: int) -> None:
    samples.add(samples.rng.random((n - len(samples.y), samples.points.shape[1])))


def _sobol(samples: _Taken, n: int) -> None:
    missing = max(n - len(samples.y), 0)
    sequence = qmc.Sobol(samples.points.shape[1], rng=samples.rng)
    samples.add(sequence.random_base2(missing.bit_length())[:missing])


def _adaptive(samples: _Taken, n: int) -> None:
    """Cover the box with a third of the budget, then spend the rest where the function is least known."""
    one_input = samples.points.shape[1] == 1
    _sobol(samples, min(n, max(n // _COVERING_PARTS, _NEIGHBOURS)))
    while (taken := len(samples.y)) < n:
        propose = _longest_arcs if one_input else _widest_changes
        candidates, ignorance = propose(samples)
        count = min(n - taken, 1 + taken // _SAMPLES_PER_EXTRA)
        samples.add(candidates[np.argsort(-ignorance, kind="stable")[:count]])


def _longest_arcs(samples: _Taken) -> tuple[Array, Array]:
    """The middle of each gap, and the length of the curve across it."""
    order = np.argsort(samples.points[:, 0])
    x, y = np.concatenate([[0], samples.points[order, 0], [1]]), samples.y[np.pad(order, 1, mode="edge")]
    gaps = np.diff(x)
    arcs = np.where(gaps > _FINEST_GAP, np.hypot(gaps, samples.rises(np.diff(y, axis=0))), gaps)
    return (x[:-1] + gaps / 2)[:, None], arcs


def _widest_changes(samples: _Taken) -> tuple[Array, Array]:
    """Random candidates, scored by their distance from the samples and how much those nearby differ."""
    taken, n_inputs = samples.points.shape
    candidates = samples.rng.random((_LEAST_CANDIDATES + taken // 3, n_inputs))
    # Approximate neighbours are enough, and exact ones cost O(n) each with many inputs.
    distance, nearest = KDTree(samples.points).query(candidates, k=_NEIGHBOURS, eps=n_inputs / 4)
    return candidates, distance[:, 0] * (_FLAT_INTEREST + samples.rises(np.ptp(samples.y[nearest], axis=1)))


DESIGNS: dict[str, Callable[[_Taken, int], None]] = {
    "random": _random,
    "sobol": _sobol,
    "adaptive": _adaptive,
}


def from_unit(points: Array, bounds: Array) -> Array:
    """Map the unit cube onto the bounds, hitting both ends exactly."""
    low, high = bounds.T
    return np.clip(low * (1 - points) + high * points, low, high)


def draw_samples(
    func: Callable[[Array], Array],
    bounds: Array,
    n: int,
    design: str,
    seed: int | None,
    noise: float,
    ends: bool,
) -> tuple[Array, Array]:
    """What `Problem.sample` does. Noise has its own stream, so it never moves a random or Sobol design."""
    n = as_count(n, "The number of samples", most=MAX_SAMPLES)
    fill = look_up(DESIGNS, design, "design")
    design_rng, noise_rng = np.random.default_rng(as_seed(seed, "seed")).spawn(2)
    n_inputs = len(bounds)
    noise_std = np.array(as_real(noise, "noise"))
    if noise:
        probes = np.random.default_rng(0).random((_RANGE_PROBES, n_inputs))
        probes[:2] = [[0], [1]]
        noise_std = noise_std * np.ptp(func(from_unit(probes, bounds)), axis=0)

    def measure(points: Array) -> Array:
        y = func(from_unit(points, bounds)).reshape(len(points), -1)
        return y + noise_rng.normal(0, noise_std, y.shape) if noise else y

    samples = _Taken(measure, noise_std, design_rng, np.empty((0, n_inputs)), np.empty(0))
    if ends and n_inputs == 1:
        samples.add(np.array([[0.0], [1.0]])[:n])
    fill(samples, n)
    return from_unit(samples.points, bounds), squeezed(samples.y)
