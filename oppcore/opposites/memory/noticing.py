"""Noticing that f has changed: recent rows differ from earlier ones, and do so as their neighbours do.

Noise and typos surprise at random. A rough f surprises alike nearby, but did so in the earlier rows too.
Noise that consecutive rows share also surprises alike, but by no more than it did before.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from oppcore.checks import Array, Indices
from oppcore.opposites.memory.shared_noise import Noise
from oppcore.opposites.memory.surprises import LARGEST, Space, Surprises, links, runs

WINDOWS = (16, 32, 64, 128, 256, 512)  # of recent rows: a large change shows in the first, a slow drift in the last
_ALARM = 4.7  # standard errors
_NULL_VARIANCE = 0.5  # added for each pair, so that many negligible surprises make no alarm
_RESTLESS = 1.6  # the mean squared surprise below which the three short windows cannot raise one
_ROUGHNESS = 0.25  # the most that the earlier rows may share of the surprises
_CLEAR, _ABRUPT = 2.5, 7.5  # a surprise; and the mean square of the largest quarter, after an abrupt change
_WRONG = 3.25  # standard errors of the median surprise around a row
_FEWEST_AFTER_A_DRIFT = 48
_EVERYWHERE = 0.6  # of the old rows that can be checked: if more are wrong, the rest are not worth keeping
_AROUND, _MARGIN = 0.9, 0.05  # provided that this share lies within the new rows' range, give or take this much of it
_BEYOND_SHARED = 1.5  # standard deviations of the noise that neighbours share, which no median removes
_REACH = 2.5  # times the spacing of the new rows: how far they speak for f
_IN_ORDER = 0.15  # of the rows: how far from its place in order of output a row is on average; by chance, a third
_MOST_REFERENCE = 1024


class Alarm(NamedTuple):
    began: int  # the first row of the new f
    abrupt: bool


def reference(trusted: Indices) -> Indices:
    """The latest of these rows, and a thinned set of the older ones."""
    older = trusted[:-_MOST_REFERENCE]
    return np.concatenate([older[:: 1 + len(older) // _MOST_REFERENCE], trusted[len(older) :]])


def alarm(space: Space, rows: Indices, sizes: Array, partners: Indices, window: int, trusted: Indices) -> Alarm | None:
    """Whether the last ``window`` of these rows, with their surprises and partners, show a change."""
    squares = (sizes**2).max(axis=1)
    if window < WINDOWS[3] and squares[-window:].mean() < _RESTLESS:
        return None
    recent = np.arange(max(len(rows) - window, 0), len(rows))[::-1]
    recent = recent[squares[recent] > 0]
    repeats = (space.points(rows[recent]) == space.points(partners[recent])).all(axis=1)
    recent = np.union1d(_one_each(recent, partners[recent]), recent[repeats])[::-1]  # a set point has many rows
    if len(recent) < WINDOWS[0] // 2:
        return None
    scores, first, second = _agreement(space.points(rows[recent]), sizes[recent])
    output = int(scores.argmax())
    if scores[output] < _ALARM or _sorted_by_output(space.samples.Y, trusted, rows[-window:]):
        return None
    earlier = reference(trusted[trusted < rows[recent].min()])
    if len(earlier) < WINDOWS[0]:
        return None
    nearest = KDTree(space.points(earlier)).query(space.points(rows[recent]))[1]
    before = space.surprises(earlier[nearest], earlier, earlier[nearest, None] == earlier).sizes[:, output]
    now = sizes[recent, output]
    if (now[first] @ before[second] + now[second] @ before[first]) / 2 > _ROUGHNESS * now[first] @ now[second]:
        return None

    # Agreement is enough if it holds among witnesses whose noise is their own.
    latest = rows[recent.min() :]
    known = np.append(earlier, latest)
    run = runs(space.points(known))
    noise = Noise.of_outputs(space, earlier, run[: len(earlier)])[output]
    recent = _one_each(recent, run[known.searchsorted(partners[recent])])
    recent = _one_each(recent, run[known.searchsorted(rows[recent])])
    independent = len(recent) >= WINDOWS[0] // 2 and not noise.lingers
    if independent and _agreement(space.points(rows[recent]), sizes[recent])[0][output] >= _ALARM:
        return _dated(rows[-2 * window :], squares[-2 * window :], window)
    return _beyond(noise, space.compared(latest, earlier), latest, run[len(earlier) :], output)


def _one_each(rows: Indices, groups: Indices) -> Indices:
    return rows[np.unique(groups, return_index=True)[1]]


def _agreement(points: Array, sizes: Array) -> tuple[Array, Indices, Indices]:
    """By how many standard errors neighbours are surprised alike, for each output; and the pairs of neighbours."""
    first, second = links(points)
    products = sizes[first] * sizes[second]
    return products.sum(axis=0) / np.sqrt((products**2 + _NULL_VARIANCE).sum(axis=0)), first, second


def _beyond(noise: Noise, surprises: Surprises, rows: Indices, run: Indices, output: int) -> Alarm | None:
    """With few independent witnesses, their direction proves little, so they must miss by more than noise does."""
    told = ~np.isnan(surprises.misses[:, output])
    if told.sum() < WINDOWS[0] // 2:
        return None
    rows, run, misses = rows[told], run[told], surprises.misses[told, output]
    sizes = misses / noise.of_row if len(noise.of_runs) else surprises.sizes[told, output]
    found = _dated(rows, np.minimum(sizes**2, LARGEST**2), len(rows))
    return found if noise.exceeded_by(misses[rows >= found.began], run[rows >= found.began]) else None


def _sorted_by_output(Y: Array, earlier: Indices, recent: Indices) -> bool:
    """Then each row exceeds its earlier neighbours by the order of arrival alone."""
    rows = np.union1d(earlier, recent)
    ranks, times = Y[rows].argsort(axis=0, kind="stable").argsort(axis=0), np.arange(len(rows))
    rising, falling = (np.abs(ranks - order[:, None]).mean(axis=0) for order in (times, times[::-1]))
    return bool(np.minimum(rising, falling).min() < _IN_ORDER * len(rows))


def _dated(rows: Indices, squares: Array, window: int) -> Alarm:
    """Where the surprises step up most; rather too late than too early, since one stale row does harm."""
    usual = min(squares[:-window].mean(), _RESTLESS) if len(rows) > window else 1.0
    gains = (squares - usual)[::-1].cumsum() / np.sqrt(np.arange(1, len(rows) + 1))
    start = len(rows) - WINDOWS[0] // 2 - int(gains[WINDOWS[0] // 2 - 1 :].argmax())
    clear = squares[start:] > _CLEAR**2
    if clear.any() and np.sort(squares[start:])[-(len(clear) // 4 + 1) :].mean() > _ABRUPT:
        return Alarm(int(rows[start + clear.argmax()]), abrupt=True)
    return Alarm(int(rows[-min(max(window // 2, _FEWEST_AFTER_A_DRIFT), len(rows))]), abrupt=False)


def contradict(sizes: Array) -> bool:
    """Whether several of these surprises are clear."""
    return bool((np.abs(sizes).max(axis=1) > _CLEAR).sum() >= WINDOWS[0] // 4)


def stale(space: Space, old: Indices, new: Indices, *, abrupt: bool) -> tuple[np.ndarray, float]:
    """Which old rows the new ones contradict, and by how much they typically do, as a share of the range."""
    new = new[:: 1 + len(new) // WINDOWS[-1]]
    points, earlier = space.points(new), reference(old)
    tree, surprises = KDTree(points), space.surprises(new, earlier)
    count = min(3 if len(new) < 2 * WINDOWS[2] else 7, len(new))
    spacing, neighbours = tree.query(points, np.arange(1, count + 1))
    shared = np.array([noise.shared for noise in Noise.of_outputs(space, earlier, runs(space.points(earlier)))])
    sizes = surprises.sizes * (np.abs(surprises.misses) > _BEYOND_SHARED * shared)
    wrong = np.abs(np.median(sizes[neighbours], axis=1)).max(axis=1) > _WRONG / np.sqrt(count)
    distances, nearest = tree.query(space.points(old), [1, 2])
    covered = distances[:, 0] <= _REACH * np.quantile(spacing[:, -1], 0.9) + 1e-9
    contradicted = covered & (wrong[nearest].any(axis=1) | (not abrupt))
    Y = space.samples.Y
    gaps = (np.abs(Y[new] - Y[surprises.partners]) / (np.ptp(Y[earlier], axis=0) + 1e-300)).max(axis=1)
    size = float(np.median(gaps[wrong] if wrong.any() else gaps))
    checked = covered & surprises.sizes[nearest[:, 0]].any(axis=1)
    checked &= old <= old[contradicted].max(initial=0)  # later ones may be of the new f, if it was dated too late
    everywhere = contradicted[checked].sum() > _EVERYWHERE * checked.sum() and _around(
        np.vstack([points, space.points(old[covered])]), space.points(old)
    )
    return contradicted | everywhere, size


def _around(points: Array, others: Array) -> bool:
    low, high = points.min(axis=0) - _MARGIN, points.max(axis=0) + _MARGIN
    return bool(((others >= low) & (others <= high)).all(axis=1).mean() > _AROUND)
