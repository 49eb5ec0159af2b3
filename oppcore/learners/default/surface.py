"""The rules for several inputs or outputs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from oppcore.checks import Array, Indices
from oppcore.fuzzy.changes import paired_by_place
from oppcore.fuzzy.reasons import EVERY_RULE, Reason
from oppcore.fuzzy.rulebase import NO_PARENT
from oppcore.fuzzy.tree import Tree
from oppcore.fuzzy.tree_rules import TreeRules
from oppcore.learners.default.blending import CRISP_WIDTH, blend_regions
from oppcore.learners.default.criterion import HYSTERESIS, RELATIVE_ACCURACY, SURFACE_PENALTY, SURFACE_RULE_SIZE
from oppcore.learners.default.reasons import Event, explain_event
from oppcore.learners.default.regions import RegionFitter
from oppcore.learners.default.search import Search
from oppcore.learners.default.targets import MAX_DEGREE, Dictionary, Targets, get_jumps, get_lengths
from oppcore.stats.diagnostics import is_noisy
from oppcore.stats.process import Process, compute_gradients, find_ridge
from oppcore.stats.regression import Regression
from oppcore.stats.scales import LINEAR, Scaling
from oppcore.stats.selection import thin_rows

_MAX_RULES = 64
_MAX_SHORT_TERMS = 7  # fit on one line
_MIN_SIZE_RATIO = 3  # by which longer consequents must shorten the whole rule base
_CRITICAL_Z = 4.0  # more than usual, because the regressions have seen these rows
_MAX_REFIT_ROWS = 30_000


class _Candidate(NamedTuple):
    search: Search
    scaling: Scaling
    mixes: Array
    degree: int

    @property
    def cost(self) -> float:
        return self.search.cost + SURFACE_PENALTY * (np.count_nonzero(self.mixes) + SURFACE_RULE_SIZE * len(self.mixes))


class SurfaceProjection:
    """Approximates ``regressions``, which were fitted to some of the rows ``inliers`` of X (n, d) and Y (n, m)."""

    def __init__(
        self,
        regressions: Sequence[Regression],
        X: Array,
        Y: Array,
        inliers: Indices,
        domain: Array,
        degree: int | None,
        max_rules: int | None,
        seed: int,
    ) -> None:
        self._regressions, self._X, self._Y, self._inliers, self._domain = regressions, X, Y, inliers, domain
        self._is_auto, self._degree = degree is None, MAX_DEGREE if degree is None else degree
        self._max_rules, self._seed = max_rules or _MAX_RULES, seed
        self._rows = regressions[0].model.rows
        self._is_noisy = any(is_noisy(regression.model) for regression in regressions)
        self._lengths = get_lengths(regressions, X.shape[1])
        self._linear = Scaling.fit(domain, (LINEAR,) * X.shape[1])

    def fit(self, before: TreeRules | None, new_row_count: int) -> TreeRules:
        """Return the rules, going on from those ``before`` if they are given."""
        if (before is None or len(before) == 1) and (rules := self._fit_exact_polynomial(before)):
            return rules
        targets = Targets.sample(self._regressions, self._X[self._rows], self._seed)
        if before is None:
            return _renumber(self._blend(self._search_afresh(targets)), np.arange(self._max_rules))
        scales = zip(before.scaling.scales, self._domain.T, strict=True)
        resumed = None
        if all(scale.accepts(limits) for scale, limits in scales):
            is_linear = self._is_auto and len(before) > 1 and before.powers.sum(axis=1).max() <= 1
            degree = 1 if is_linear else self._degree
            resumed = self._start(targets, before.scaling, before.tree.mixes, degree, before.tree)
            resumed.search.update(new_row_count)
        if resumed is None or any(each.selection_row_count == len(self._X) for each in self._regressions):
            fresh, mass = self._search_afresh(targets), targets.masses.sum()
            # A gain in deviance of mass · log(2) halves the predictive variance.
            margin = mass * np.log(HYSTERESIS) * min(len(before) - 1, HYSTERESIS) / HYSTERESIS
            if resumed is None or fresh.cost < resumed.cost - min(margin, resumed.cost / HYSTERESIS):
                return self._replace_rules(before, fresh, resumed or fresh)
        events, output_range = resumed.search.events, float(np.ptp(self._Y[self._rows, 0]))
        reasons = {rule: explain_event(event, events, output_range) for rule, event in events.items()}
        reasons[EVERY_RULE] = Reason(f"Its centre is the mean of its samples, and there are now {len(self._X):,}.")
        return replace(self._blend(resumed), reasons=reasons)

    def _start(self, targets: Targets, scaling: Scaling, mixes: Array, degree: int, tree: Tree | None) -> _Candidate:
        inputs = scaling.forward(targets.X)
        dictionary = Dictionary.select(np.append(self._lengths, [self._lengths.min() / 4] * len(mixes)), degree)
        jumps = get_jumps(self._regressions, scaling)
        if tree:  # a jump that the regression has moved a little is still the same split
            old = zip(tree.split_variables.tolist(), tree.thresholds.tolist(), strict=True)
            jumps += [split for split, width in zip(old, tree.half_widths, strict=True) if width <= CRISP_WIDTH]
        fitter = RegionFitter(targets, np.vstack([inputs, mixes @ inputs]), dictionary, jumps)
        return _Candidate(Search(fitter, self._max_rules, tree), scaling, mixes, degree)

    def _search_afresh(self, targets: Targets) -> _Candidate:
        """Take linear consequents unless the rows show that higher degrees are better."""
        full = self._search_variables(targets, self._degree)
        terms = np.concatenate([leaf.terms for leaf in full.search.root.leaves])
        if not self._is_auto or full.search.fitter.dictionary.degrees[terms].max() <= 1:
            return full
        if not self._is_noisy:
            return full
        linear = self._search_variables(targets, 1)
        return full if self._is_clearly_better(full, linear) else linear

    def _is_clearly_better(self, first: _Candidate, second: _Candidate) -> bool:
        """Compare the rows' squared residuals by a z test, with Mallows's correction for the coefficients."""
        X, Y = self._X[self._rows], self._Y[self._rows]
        rules = [blend_regions(each.search, each.scaling, each.mixes, self._domain, None) for each in (first, second)]
        predicted = np.array([each.infer(X) for each in rules])
        residuals = (Y - predicted) / np.sqrt(self._predict_noise(X, predicted[0]))
        sizes = [int(np.count_nonzero(each.coefficients)) for each in rules]
        gain = np.sum(residuals[1] ** 2 - residuals[0] ** 2) - 2 * (sizes[0] - sizes[1])
        totals = [size + SURFACE_RULE_SIZE * len(each) for size, each in zip(sizes, rules, strict=True)]
        is_short = sizes[0] <= min(sizes[1], _MAX_SHORT_TERMS) or totals[0] <= totals[1] / _MIN_SIZE_RATIO
        return bool(is_short or gain > _CRITICAL_Z * 2 * np.linalg.norm(residuals[1] - residuals[0]))

    def _predict_noise(self, X: Array, predicted: Array) -> Array:
        pairs = zip(self._regressions, predicted.T, strict=True)
        return np.column_stack([regression.predict_noise(X, y) for regression, y in pairs])

    def _search_variables(self, targets: Targets, degree: int) -> _Candidate:
        """Try the linear scales and the regressions' own, and then a mix along the dominant gradient."""

        def grow(scaling: Scaling, mixes: Array) -> _Candidate:
            candidate = self._start(targets, scaling, mixes, degree, None)
            candidate.search.grow()
            return candidate

        own = [[each.get_input_scale(axis) for each in self._regressions] for axis in range(len(self._lengths))]
        scales = tuple(next((scale for scale in each if scale != LINEAR), LINEAR) for each in own)
        scalings = [self._linear, *[Scaling.fit(self._domain, scales)] * (scales != self._linear.scales)]
        best = min((grow(each, np.empty((0, len(scales)))) for each in scalings), key=attrgetter("cost"))
        if not self._is_noisy or any(map(_has_ridge, self._regressions)):
            points, gradients = best.scaling.forward(targets.X).T, []
            for regression, unit in zip(self._regressions, targets.units, strict=True):
                predict = partial(_predict_standardized, regression, best.scaling, self._domain)
                gradients.append(compute_gradients(predict, points) / unit)
            if (mix := find_ridge(np.vstack(gradients))) is not None:
                best = min(best, grow(best.scaling, mix[None]), key=attrgetter("cost"))
        return best

    def _blend(self, candidate: _Candidate) -> TreeRules:
        """The rows that the regressions had no capacity for refine the consequents."""
        targets, extended = candidate.search.fitter.targets, None
        if len(self._inliers) > len(self._rows) and self._regressions[0].is_thinned:
            others = thin_rows(np.setdiff1d(self._inliers, self._rows, assume_unique=True), _MAX_REFIT_ROWS)
            rules = blend_regions(candidate.search, candidate.scaling, candidate.mixes, self._domain, None)
            X, predicted = self._X[others], rules.infer(self._X[others])
            noise = self._predict_noise(X, predicted)
            squares = ((self._Y[others] - predicted) ** 2 / np.maximum(noise, targets.units**2)).mean(axis=1)
            weights = 1 / np.maximum(noise / targets.units**2, 1e-3).mean(axis=1) / np.maximum(squares / 9, 1)
            extended = targets.with_rows(X, self._Y[others], np.minimum(weights, targets.weights.max()))
        return blend_regions(candidate.search, candidate.scaling, candidate.mixes, self._domain, extended)

    def _replace_rules(self, before: TreeRules, fresh: _Candidate, resumed: _Candidate) -> TreeRules:
        """Each fresh rule takes the id of a rule near its centre, if one is left."""
        rules = self._blend(fresh)
        old, new = paired_by_place(before, rules)
        ids = np.full(len(rules), NO_PARENT)
        ids[new] = before.ids[old]
        is_born = ids == NO_PARENT
        ids[is_born] = before.tree.next_id + np.arange(is_born.sum())
        errors = [each.search.compute_error(each.search.root.leaves) for each in (resumed, fresh)]
        reason = explain_event(Event("replaced", errors[0], errors[1]), {}, float(np.ptp(self._Y[self._rows, 0])))
        return replace(_renumber(rules, ids, before.tree.next_id), reasons={EVERY_RULE: reason})

    def _fit_exact_polynomial(self, before: TreeRules | None) -> TreeRules | None:
        """Return one rule if a polynomial with fewer terms than there are distinct rows reproduces all of them."""
        dictionary = Dictionary.select(np.where(np.isfinite(self._lengths), 1.0, np.inf), self._degree)
        points, Y = self._linear.forward(self._X[self._rows]), self._Y[self._rows]
        # On k levels of an input, its powers from k up are aliases of the lower ones.
        level_counts = [len(np.unique(column)) for column in points]
        dictionary = Dictionary(dictionary.powers[(dictionary.powers < level_counts).all(axis=1)])
        monomials, level = dictionary.evaluate(2 * points).T, Y.mean(axis=0)
        tolerance = RELATIVE_ACCURACY * np.ptp(Y, axis=0)
        distinct_count = len(self._regressions[0].model.counts)
        for count in np.bincount(dictionary.degrees).cumsum():
            solution, _, rank, _ = np.linalg.lstsq(monomials[:, :count], Y - level, rcond=1e-9)
            if rank >= distinct_count > 1:
                break
            if (np.abs(monomials[:, :count] @ solution + level - Y) <= tolerance).all():
                solution[np.abs(solution) < tolerance / 10] = 0
                solution[0] += level
                tree = Tree.make_leaf(len(points), *((int(before.ids[0]), before.tree.next_id) if before else (0, 1)))
                origins = np.zeros((len(points), 1))
                powers = dictionary.powers[:count]
                return TreeRules.assemble(
                    tree, self._linear, self._domain, powers, solution[None], origins, origins + 0.5, 1
                )
        return None


def _has_ridge(regression: Regression) -> bool:
    smoother = regression.model.smoother
    return isinstance(smoother, Process) and len(smoother.kernel.directions) > 0


def _predict_standardized(regression: Regression, scaling: Scaling, domain: Array, points: Array) -> Array:
    """A finite difference must not leave ``domain``, beyond which a log scale may be undefined."""
    return regression.predict_mean(np.clip(scaling.inverse(points.T), *domain))


def _renumber(rules: TreeRules, ids: Indices, min_next_id: int = 0) -> TreeRules:
    """Give the rules the first of ``ids``, and no parents."""
    ids, tree = ids[: len(rules)], rules.tree
    node_ids = np.zeros(len(tree.ids), dtype=np.intp)
    node_ids[tree.leaves] = ids
    tree = replace(tree, ids=node_ids, parents=node_ids * 0 + NO_PARENT, next_id=max(int(ids.max()) + 1, min_next_id))
    order = ids.argsort()
    return replace(
        rules,
        ids=ids[order],
        parents=np.full(len(ids), NO_PARENT),
        tree=tree,
        coefficients=rules.coefficients[order],
        origins=rules.origins[:, order],
        units=rules.units[:, order],
        limits=rules.limits[:, :, order],
        output_limits=rules.output_limits[:, order],
    )
