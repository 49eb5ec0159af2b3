"""The search for a tree of regions: grow the best split first, then prune, as in CART.

References
----------
Breiman, Friedman, Olshen and Stone (1984), Classification and Regression Trees. Wadsworth.
"""

from dataclasses import replace

import numpy as np

from oppcore.fuzzy.tree import Tree
from oppcore.learners.default.criterion import HYSTERESIS, SURFACE_PENALTY, SURFACE_RULE_SIZE
from oppcore.learners.default.reasons import Event
from oppcore.learners.default.regions import Region, RegionFitter

_MAX_TERMS = 600  # in all rules together: they are finally fitted at once, in cubic time
_MARGIN = HYSTERESIS * SURFACE_PENALTY * SURFACE_RULE_SIZE  # the gain for which a stream splits or merges
_STREAM_CANDIDATES = 2  # the regions with the largest losses, which an update tries to split


class Search:
    """A tree under ``root``. ``events`` records what happened to each rule's id."""

    def __init__(self, fitter: RegionFitter, max_rules: int, tree: Tree | None = None) -> None:
        self.fitter, self.max_rules = fitter, max_rules
        self.root = fitter.fit(np.arange(len(fitter.targets.X)))
        self.next_id = tree.next_id if tree else 1
        self.events: dict[int, Event] = {}
        self._proposals: dict[Region, Region] = {}
        if tree:
            self._restore(self.root, tree, 0)

    @property
    def loss(self) -> float:
        return sum(leaf.loss for leaf in self.root.leaves)

    @property
    def cost(self) -> float:
        """The deviance with one variance for all regions, plus the penalty."""
        mass = float(self.fitter.targets.masses.sum())
        return mass * float(np.log1p(self.loss / mass)) + SURFACE_PENALTY * sum(leaf.size for leaf in self.root.leaves)

    def compute_error(self, regions: list[Region] | tuple[Region, ...]) -> float:
        """Return the RMS error in ``regions``, as a fraction of the targets' range."""
        targets = self.fitter.targets
        weight = sum(targets.weights[region.points].sum() for region in regions)
        return float(np.sqrt(sum(region.loss for region in regions) / weight) / (np.ptp(targets.values[:, 0]) or 1))

    def _restore(self, region: Region, tree: Tree, node: int) -> None:
        region.rule_id, region.parent_id = int(tree.ids[node]), int(tree.parents[node])
        if node not in tree.split_nodes:
            return
        split = int(np.argmax(tree.split_nodes == node))
        region.variable, region.threshold = int(tree.split_variables[split]), float(tree.thresholds[split])
        region.children = self.fitter.divide(region, region.variable, region.threshold)
        for child, child_node in zip(region.children, (2 * split + 1, 2 * split + 2), strict=False):
            self._restore(child, tree, child_node)
        if not region.children:
            first, *others = [leaf for leaf in tree.leaves if node in tree.paths[leaf]]
            region.rule_id, region.parent_id = int(tree.ids[first]), int(tree.parents[first])
            self.events |= {int(tree.ids[leaf]): Event("emptied", 0, 0, into=region.rule_id) for leaf in others}

    def _propose(self, leaf: Region) -> Region:
        """Return a copy of ``leaf`` with its best split, if its loss could pay for another rule."""
        if leaf not in self._proposals:
            split = self.fitter.find_split(leaf) if leaf.deviance > SURFACE_PENALTY * (SURFACE_RULE_SIZE + 1) else None
            variable, threshold = split or (0, 0.0)
            children = self.fitter.divide(leaf, variable, threshold) if split else ()
            self._proposals[leaf] = replace(leaf, variable=variable, threshold=threshold, children=children)
        return self._proposals[leaf]

    def _split(self, leaf: Region) -> None:
        """The larger side keeps the rule's id."""
        proposal = self._propose(leaf)
        leaf.variable, leaf.threshold, leaf.children = proposal.variable, proposal.threshold, proposal.children
        new, kept = sorted(leaf.children, key=lambda child: len(child.points))
        kept.rule_id, kept.parent_id = leaf.rule_id, leaf.parent_id
        new.rule_id, new.parent_id = self.next_id, leaf.parent_id if leaf.rule_id in self.events else leaf.rule_id
        kind = "jump" if (leaf.variable, leaf.threshold) in self.fitter.jumps else "split"
        self.events[new.rule_id] = Event(kind, self.compute_error([leaf]), self.compute_error(leaf.children))
        self.next_id += 1

    def _merge(self, branch: Region, kind: str) -> None:
        """The oldest id remains."""
        oldest, *others = leaves = sorted(branch.leaves, key=lambda leaf: leaf.rule_id)
        event = Event(kind, self.compute_error(leaves), self.compute_error([branch]), into=oldest.rule_id)
        self.events |= {leaf.rule_id: event for leaf in others}
        branch.rule_id, branch.parent_id, branch.children = oldest.rule_id, oldest.parent_id, ()

    def _has_capacity(self) -> bool:
        leaves = self.root.leaves
        return len(leaves) < self.max_rules and sum(len(leaf.terms) for leaf in leaves) < _MAX_TERMS

    def _prune(self, min_gain: float) -> None:
        for branch in reversed(self.root.branches):
            if _compute_gain(branch) <= min_gain:
                self._merge(branch, "merged")

    def grow(self) -> Search:
        """Split wherever that pays, or could pay after further splits, as on ripples. Then undo what did not."""
        while self._has_capacity():
            candidates = [leaf for leaf in self.root.leaves if self._is_promising(leaf)]
            if not candidates:
                break
            self._split(max(candidates, key=lambda leaf: _compute_loss_reduction(self._propose(leaf))))
        self._prune(0)
        return self

    def _is_promising(self, leaf: Region) -> bool:
        proposal = self._propose(leaf)
        is_far = leaf.deviance > HYSTERESIS * SURFACE_PENALTY * leaf.size
        return bool(proposal.children) and (is_far or _compute_gain(proposal) > 0)

    def update(self, max_splits: int) -> Search:
        """Make only changes with a clear gain, so that the rules of a stream keep their identity."""
        self._prune(-_MARGIN)
        while len(self.root.leaves) > self.max_rules:
            self._merge(min(self._find_pairs(), key=_compute_loss_reduction), "traded")
        for _ in range(max_splits):
            worst = sorted(self.root.leaves, key=lambda leaf: -leaf.loss)[:_STREAM_CANDIDATES]
            candidates = [leaf for leaf in worst if _compute_gain(self._propose(leaf)) > _MARGIN]
            if not candidates:
                break
            leaf = max(candidates, key=lambda leaf: _compute_loss_reduction(self._propose(leaf)))
            if not self._has_capacity():
                pairs = [pair for pair in self._find_pairs() if leaf not in pair.children]
                pair = min(pairs, key=_compute_loss_reduction, default=None)
                gain = _compute_loss_reduction(self._propose(leaf))
                if pair is None or HYSTERESIS**2 * _compute_loss_reduction(pair) > gain:
                    break
                self._merge(pair, "traded")
            self._split(leaf)
        return self

    def _find_pairs(self) -> list[Region]:
        return [branch for branch in self.root.branches if len(branch.leaves) == 2]


def _compute_gain(branch: Region) -> float:
    """Return by how much the leaves under ``branch`` cost less than it does as one leaf."""
    return branch.cost - sum(leaf.cost for leaf in branch.leaves)


def _compute_loss_reduction(branch: Region) -> float:
    return branch.loss - sum(leaf.loss for leaf in branch.leaves)
