"""The premises: a tree of splits, each a pair of S-shaped terms that sum to 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oppcore.checks import NO_ROWS, Array, Indices
from oppcore.fuzzy.rulebase import NO_PARENT

_TINY_DEGREE = 1e-30  # divides a sum that is 0 where the degree is


def smootherstep(t: Array) -> Array:
    """An S-shaped shoulder whose slope and curvature are 0 at both ends."""
    return t * t * t * (10 + t * (6 * t - 15))


@dataclass(frozen=True, eq=False)
class Tree:
    """Node 0 holds everywhere. Split k divides an earlier node into node 2k + 1 (below) and 2k + 2 (above).

    The leaves are the rules. A split lies along a *variable*: one of the d inputs or, from d on, a mix of them.
    """

    mixes: Array  # (mixes, d): weights on the standardised inputs
    split_nodes: Indices  # (splits,): the node
    split_variables: Indices  # (splits,): the variable
    thresholds: Array  # (splits,)
    half_widths: Array  # (splits,): further than this from the threshold, one side holds alone
    ids: Indices  # (nodes,): the rule that a leaf is
    parents: Indices  # (nodes,): the rule that it split from
    next_id: int

    @classmethod
    def make_leaf(cls, input_count: int, rule_id: int, next_id: int) -> Tree:
        """Return the tree of one rule."""
        ids, parents = np.array([rule_id]), np.array([NO_PARENT])
        return cls(np.zeros((0, input_count)), NO_ROWS, NO_ROWS, np.zeros(0), np.zeros(0), ids, parents, next_id)

    @cached_property
    def paths(self) -> list[list[int]]:
        """For each node, the nodes from the root down to it."""
        paths = [[0]]
        for node in self.split_nodes.tolist():
            paths += [[*paths[node], len(paths)], [*paths[node], len(paths) + 1]]
        return paths

    @cached_property
    def leaves(self) -> Indices:
        """The nodes that are rules, in order of id."""
        nodes = np.delete(np.arange(len(self.ids)), self.split_nodes)
        return nodes[np.argsort(self.ids[nodes])]

    def expand(self, inputs: Array) -> Array:
        """From standardised inputs (d, n) to all the variables, (v, n)."""
        return np.vstack([inputs, self.mixes @ inputs]) if len(self.mixes) else inputs

    def cross(self, variables: Array) -> Array:
        """How far each point is across each split, from 0 to 1, (splits, n)."""
        return np.clip(
            (variables[self.split_variables] - self.thresholds[:, None]) / (2 * self.half_widths[:, None]) + 0.5, 0, 1
        )

    def fire(self, crossings: Array) -> Array:
        """How true each node is at each point, (nodes, n). The leaves' firing sum to 1."""
        firing = np.empty((len(self.ids), crossings.shape[1]))
        firing[0], firing[2::2] = 1, np.minimum(smootherstep(crossings), 1)
        for split, node in enumerate(self.split_nodes.tolist()):
            firing[2 * split + 2] *= firing[node]
            np.subtract(firing[node], firing[2 * split + 2], out=firing[2 * split + 1])
        return firing

    def differentiate_splits(self, parts: Array, crossings: Array) -> Array:
        """From each node's own part of the answer (nodes, n), the slope that each split's terms add, (splits, n)."""
        return self._compute_contrasts(parts, crossings) * (
            15 * (crossings * (1 - crossings)) ** 2 / self.half_widths[:, None]
        )

    def _compute_contrasts(self, parts: Array, crossings: Array) -> Array:
        """By how much the upper side of each split adds more than the lower would."""
        sums = parts.copy()
        for split in reversed(range(len(self.split_nodes))):
            sums[self.split_nodes[split]] += sums[2 * split + 1] + sums[2 * split + 2]
        above, below = smootherstep(crossings), smootherstep(1 - crossings)
        return sums[2::2] / np.maximum(above, _TINY_DEGREE) - sums[1::2] / np.maximum(below, _TINY_DEGREE)
