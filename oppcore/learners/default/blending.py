"""From a tree of regions to fuzzy rules: soften the splits, and fit all consequents together.

References
----------
Yen, Wang and Gillespie (1998), Improving the interpretability of TSK fuzzy models by combining global learning and
local learning. IEEE Transactions on Fuzzy Systems 6, 530–537.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from oppcore.blocks import blocks_of
from oppcore.checks import Array
from oppcore.fuzzy.tree import Tree
from oppcore.fuzzy.tree_rules import TreeRules
from oppcore.learners.default.regions import Region
from oppcore.learners.default.search import Search
from oppcore.learners.default.targets import Dictionary, Targets
from oppcore.stats.scales import Scaling

_OVERLAPS = (0.1, 0.5, 1.0, 1.5)  # a split's half-width, over the width of the narrowest rule beside it
_LOCAL_WEIGHT = 0.01  # of each rule's own error, against the error of the blend
CRISP_WIDTH = 1e-9  # the half-width of a jump
_BLOCK_SIZE = 4096


def blend_regions(search: Search, scaling: Scaling, mixes: Array, domain: Array, extended: Targets | None) -> TreeRules:
    """Return the rules with the best overlap. Their consequents are fitted to ``extended``, if it is given."""
    targets, dictionary = search.fitter.targets, search.fitter.dictionary
    tree, leaves = _build_tree(search, mixes)
    is_jump = [split in search.fitter.jumps for split in zip(tree.split_variables, tree.thresholds, strict=True)]
    fits = []
    for overlap in _OVERLAPS if len(leaves) > 1 else _OVERLAPS[:1]:
        trial = replace(tree, half_widths=np.where(is_jump, CRISP_WIDTH, overlap * tree.half_widths))
        fits.append((*_fit_consequents(trial, leaves, dictionary, search.fitter.variables, targets), trial))
    _, solution, tree = min(fits, key=lambda fit: fit[0])
    if extended:
        solution = _fit_consequents(tree, leaves, dictionary, tree.expand(scaling.forward(extended.X)), extended)[1]

    coefficients = np.zeros((len(leaves), len(dictionary.powers), len(targets.units)))
    owners = np.arange(len(leaves)).repeat([len(leaf.terms) for leaf in leaves])
    coefficients[owners, np.concatenate([leaf.terms for leaf in leaves])] = solution * targets.units
    coefficients[:, 0] += targets.levels
    origins, units = np.array([[leaf.origin, leaf.unit] for leaf in leaves]).transpose(1, 2, 0)
    rules = TreeRules.assemble(tree, scaling, domain, dictionary.powers, coefficients, origins, units)
    # A high degree swings far outside its rule's points, so its output is held within one range of the targets.
    low, high = np.sort(targets.values, axis=0)[[0, -1]] * targets.units + targets.levels
    is_held = coefficients[:, dictionary.degrees > (2 if len(leaves) == 1 else 1)].any(axis=1)
    limits = np.array([2 * low - high, 2 * high - low])[:, None]
    return replace(rules, output_limits=np.where(is_held, limits, rules.output_limits))


def _build_tree(search: Search, mixes: Array) -> tuple[Tree, list[Region]]:
    """Return the tree, with half-widths for an overlap of 1, and its leaves in order of id."""
    variables, branches = search.fitter.variables, search.root.branches
    nodes = [search.root, *(child for branch in branches for child in branch.children)]
    boxes = {search.root: np.array([variables.min(axis=1), variables.max(axis=1)])}
    for branch in branches:
        for side, child in zip((1, 0), branch.children, strict=True):
            boxes[child] = boxes[branch].copy()
            boxes[child][side, branch.variable] = branch.threshold

    def measure_neighbors(branch: Region) -> float:
        edges = np.array([boxes[leaf][:, branch.variable] for leaf in branch.leaves])
        return float(np.diff(edges[(edges == branch.threshold).any(axis=1)]).min())

    tree = Tree(
        mixes=mixes,
        split_nodes=np.array([nodes.index(branch) for branch in branches], dtype=np.intp),
        split_variables=np.array([branch.variable for branch in branches], dtype=np.intp),
        thresholds=np.array([branch.threshold for branch in branches]),
        half_widths=np.array([measure_neighbors(branch) for branch in branches]),
        ids=np.array([node.rule_id for node in nodes]),
        parents=np.array([node.parent_id for node in nodes]),
        next_id=search.next_id,
    )
    return tree, [nodes[node] for node in tree.leaves]


def _fit_consequents(
    tree: Tree, leaves: list[Region], dictionary: Dictionary, variables: Array, targets: Targets
) -> tuple[float, Array]:
    """Minimize the blend's loss plus `_LOCAL_WEIGHT` times the rules' own. Return that sum and the coefficients."""
    ends = np.cumsum([len(leaf.terms) for leaf in leaves])
    gram, moments = np.zeros((ends[-1], ends[-1])), np.zeros((ends[-1], len(targets.units)))
    for block in blocks_of(len(targets.X), _BLOCK_SIZE):
        points, values, weights = variables[:, block], targets.values[block], targets.weights[block]
        features = np.zeros((ends[-1], points.shape[1]))
        for leaf, end, firing in zip(leaves, ends, tree.fire(tree.cross(points))[tree.leaves], strict=True):
            active, own = np.flatnonzero(firing), slice(end - len(leaf.terms), end)
            monomials = dictionary.evaluate((points[:, active] - leaf.origin[:, None]) / leaf.unit[:, None])[leaf.terms]
            features[own, active] = monomials * firing[active]
            gram[own, own] += _LOCAL_WEIGHT * (monomials * (firing * weights)[active]) @ monomials.T
        features *= np.sqrt(weights)
        gram += features @ features.T
        moments += (1 + _LOCAL_WEIGHT) * features @ (values * np.sqrt(weights)[:, None])
    gram.flat[:: len(gram) + 1] *= 1 + 1e-12
    solution = cho_solve(cho_factor(gram, check_finite=False), moments, check_finite=False)
    return -float(np.vdot(solution, moments)), solution
