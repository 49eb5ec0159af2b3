"""When a sample founds a rule or replaces a centre."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oppcore.checks import Array, Indices, as_count, as_real, spans
from oppcore.fuzzy.consequents import weighted_moments
from oppcore.fuzzy.ets.fit import ETSFit, merge_rule, place_rule, replay, term_widths
from oppcore.fuzzy.gaussian import GaussianRules, closest_pair
from oppcore.fuzzy.numerals import number_text, percent_text
from oppcore.fuzzy.reasons import Reason
from oppcore.fuzzy.records import Record, counts_in, numbers_in
from oppcore.fuzzy.rulebase import NO_PARENT, shares_from_logs

_RADIUS_PER_INPUT = 0.04  # about 25 rules along a curve
_SMALLEST_RADIUS = 1e-4
_MOST_RULES = 100  # unless told otherwise
_NEAR = 0.5  # of the radius: a better sample this near replaces a centre
_RELOCATE_BEYOND = 2.0  # times the squared distance of the two closest centres
_TIE = 1e-9  # potentials this close, relatively, differ only by rounding
_SHORTEST_BLOCK, _LONGEST_BLOCK = 8, 512  # rows tried at once; those after a change of structure are wasted


@dataclass(frozen=True)
class ETS:
    """Each sample may replace a centre or found a rule, and then updates every rule's least squares.

    A sample's potential is 1 / (1 + its mean squared distance to all samples so far). One that beats every
    centre's potential replaces the nearest centre if that is near, and founds a rule if not. To that we add
    that a sample founds a rule if it is more than ``radius`` (in ranges of the inputs) from every centre.
    """

    radius: float | None = None
    max_rules: int | None = None

    def __post_init__(self) -> None:
        if self.radius is not None:
            as_real(self.radius, "radius", _SMALLEST_RADIUS, 100)
        if self.max_rules is not None:
            as_count(self.max_rules, "The most rules", most=1000)

    def learn(self, X: Array, Y: Array) -> ETSFit:
        return replay(self.absorb(None, X, Y), X, Y)

    def update(self, fit: ETSFit, X: Array, Y: Array, revised: Indices) -> ETSFit:
        return replay(self.absorb(fit, X[fit.n_rows :], Y[fit.n_rows :]), X, Y)

    def to_record(self, fit: ETSFit) -> dict[str, Any]:
        """The rules as plain data, with the row that each is centred on."""
        return {
            **fit.rules.to_record(),
            "center_rows": fit.focal_rows,
            "relative_widths": fit.widths,
            "radius": fit.radius,
        }

    def from_record(self, record: Record, X: Array, Y: Array) -> ETSFit:
        """The fit that `to_record` described, given the rows that it was taught."""
        rules = GaussianRules.from_record(record, X, Y)
        structure = replace(
            self._first(np.concatenate([X[0], Y[0]]), X.shape[1]),
            radius=as_real(record["radius"], "radius", _SMALLEST_RADIUS),
            ids=rules.ids,
            parents=rules.parents,
            focal_rows=counts_in(record, "center_rows", len(rules)),
            widths=numbers_in(record, "relative_widths", *rules.widths.shape),
            reasons={},
        )
        return replay(structure, X, Y, rules)

    def absorb(self, fit: ETSFit | None, X: Array, Y: Array) -> ETSFit:
        """Take new samples in order. Rows between two changes of structure are taken in one block."""
        joint = np.concatenate([X, Y], axis=1)
        done, block = int(fit is None), 2 * _SHORTEST_BLOCK
        fit = replace(fit, reasons={}) if fit else self._first(joint[0], X.shape[1])
        while done < len(joint):
            seen = fit.n_rows
            fit = self._advance(fit, joint[done : done + block])
            done += fit.n_rows - seen
            block = min(2 * (fit.n_rows - seen) + _SHORTEST_BLOCK, _LONGEST_BLOCK)
        return fit

    def _first(self, z: Array, d: int) -> ETSFit:
        z, radius = z.copy(), self.radius or _RADIUS_PER_INPUT * d
        return ETSFit(
            n_rows=1,
            origin=z,
            sums=np.zeros((2, len(z))),
            ranges=np.array([z, z]),
            radius=radius,
            ids=np.arange(1),
            parents=np.array([NO_PARENT]),
            focal_rows=np.arange(1),
            centers=z[None],
            widths=term_widths(z[None, :d], radius),
            moments=weighted_moments(np.ones((1, 1)), z[None, :d], z[None, d:], z),
            reasons={0: Reason("Sample 1 founds the first rule, with potential 1.", 0)},
        )

    def _advance(self, fit: ETSFit, Z: Array) -> ETSFit:
        """Take rows up to and including the first that changes the structure."""
        d = fit.n_inputs
        shifted, centers = Z - fit.origin, fit.centers - fit.origin
        sums = fit.sums + np.stack([shifted, shifted**2], axis=1).cumsum(axis=0)
        low = np.minimum(np.minimum.accumulate(Z), fit.ranges[0])
        high = np.maximum(np.maximum.accumulate(Z), fit.ranges[1])
        sharpness = 1 / spans(low, high) ** 2
        mean, mean_square = (sums / (fit.n_rows + 1 + np.arange(len(Z)))[:, None, None]).transpose(1, 0, 2)
        variance = ((mean_square - mean**2) * sharpness).sum(axis=1)
        potential = 1 / (1 + variance + ((shifted - mean) ** 2 * sharpness).sum(axis=1))
        center_potential = 1 / (1 + variance + _squared_distances(centers, mean, sharpness))
        distances = _squared_distances(centers[:, :d], shifted[:, :d], sharpness[:, :d]) / fit.radius**2
        nearest = distances.min(axis=0)

        denser = potential > center_potential.max(axis=0) * (1 + _TIE)
        full = len(centers) >= (self.max_rules or _MOST_RULES)
        # With no room left, a new rule is worth only the most crowded one's place.
        crowding = closest_pair(centers[:, :d] * np.sqrt(sharpness[0, :d]))[2] / fit.radius**2 if full else 0
        uncovered = nearest > max(1, _RELOCATE_BEYOND * crowding)
        events = np.flatnonzero(denser | uncovered)
        quiet = events[0] if len(events) else len(Z)
        moments = fit.moments
        if quiet:
            logs = _squared_distances(centers[:, :d], shifted[:quiet, :d], sharpness[:quiet, :d], -0.5 / fit.widths**2)
            shares = shares_from_logs(logs)
            moments = moments + weighted_moments(shares, Z[:quiet, :d], Z[:quiet, d:], fit.origin)
        last = min(quiet, len(Z) - 1)
        ranges = np.array([low[last], high[last]])
        fit = replace(fit, n_rows=fit.n_rows + int(last) + 1, sums=sums[last].copy(), ranges=ranges, moments=moments)
        if not len(events):
            return fit
        row, closest = fit.n_rows - 1, int(distances[:, last].argmin())
        away = f"{percent_text(fit.radius * np.sqrt(max(nearest[last], 0)))} of the range from the nearest centre"
        away += f" (R{fit.ids[closest]}), where the radius is {percent_text(fit.radius)}"
        own, best = potential[last], center_potential[:, last].max()
        own_text, best_text = (number_text(value, abs(own - best), digits=3) for value in (own, best))
        potentials = f"potential {own_text} against the best centre's {best_text}"
        if uncovered[last]:
            text = f"No rule covered sample {row + 1:,}: it lay {away}. It had {potentials}."
        else:
            text = f"Sample {row + 1:,} had {potentials}, and lay {away}."
        if not uncovered[last] and (full or nearest[last] < _NEAR**2):
            return place_rule(fit, Z[last], closest, Reason(text, row))
        heir, crowded, gap = closest_pair(centers[:, :d] * np.sqrt(sharpness[last, :d]))
        # Rules founded while the range was still small end up on top of each other; their places go first.
        if full or gap < (_NEAR * fit.radius) ** 2:
            heir, crowded = sorted((heir, crowded), key=fit.ids.__getitem__)  # the older rule lives on
            pair = f"R{fit.ids[heir]} and R{fit.ids[crowded]} were only {percent_text(np.sqrt(gap))} of the range apart"
            why = Reason(
                f"{pair}, and became one to make room for a rule at sample {row + 1:,}.", row, int(fit.ids[heir])
            )
            return place_rule(
                merge_rule(fit, crowded, heir, why), Z[last], None, Reason(text, row), int(fit.ids.max()) + 1
            )
        return place_rule(fit, Z[last], None, Reason(text, row))


def _squared_distances(centers: Array, points: Array, sharpness: Array, weights: Array | None = None) -> Array:
    """Shape (r, n), each point under its own scaling, and each centre under its own ``weights`` (r, d)."""
    pulled = points * sharpness
    own = np.concatenate([centers**2, -2 * centers, np.ones_like(centers)], axis=1)
    own = own if weights is None else own * np.tile(weights, 3)
    return own @ np.concatenate([sharpness, pulled, points * pulled], axis=1).T
