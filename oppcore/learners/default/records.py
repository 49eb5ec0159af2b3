"""The default learner's rules as plain data, as docs/saved-models.md describes them."""

from typing import Any

import numpy as np

from oppcore.checks import Array, Indices, as_count, as_real, look_up
from oppcore.fuzzy.curve_rules import CurveRules
from oppcore.fuzzy.monomials import hash_rows
from oppcore.fuzzy.records import Record, read_array, read_indices, require
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.fuzzy.selm import BoxRules
from oppcore.fuzzy.tree import Tree
from oppcore.fuzzy.tree_rules import TreeRules
from oppcore.learners.default.regression_records import dump_scaling, load_scale, load_scaling
from oppcore.learners.default.targets import MAX_DEGREE


def dump_rules(rules: RuleBase) -> dict[str, Any]:
    if isinstance(rules, CurveRules):
        return {"kind": "curve", **_dump_curve(rules)}
    if isinstance(rules, TreeRules):
        return {"kind": "surface", **_dump_surface(rules)}
    assert isinstance(rules, BoxRules)
    return {"kind": "boxes", **rules.to_record()}


def load_rules(record: Record, input_count: int, output_count: int) -> RuleBase:
    loaders = {"curve": _load_curve, "surface": _load_surface, "boxes": BoxRules.from_record}
    return look_up(loaders, record["kind"], "kind of rules")(record, input_count, output_count)


def _dump_curve(rules: CurveRules) -> dict[str, Any]:
    return {
        "ids": rules.ids,
        "parents": rules.parents,
        "next_id": rules.next_id,
        "domain": rules.domain,
        "input": rules.axis,
        "scale": rules.scale.kind,
        "scale_unit": rules.scale.unit,
        "stretches": rules.intervals.T,
        "overlaps": rules.overlaps,
        "cubics": rules.cubics.T,
    }


def _load_curve(record: Record, input_count: int, output_count: int) -> CurveRules:
    count = as_count(len(record["ids"]), "The number of rules")
    require(output_count == 1, "kind")
    return CurveRules(
        ids=read_indices(record, "ids", np.inf, count),
        parents=read_array(record, "parents", count).astype(np.intp),
        next_id=as_count(record["next_id"], "next_id"),
        domain=read_array(record, "domain", 2, input_count),
        axis=as_count(record["input"], "input", 0, input_count - 1),
        scale=load_scale(record["scale"], as_real(record["scale_unit"], "scale_unit")),
        intervals=read_array(record, "stretches", count, 2).T,
        overlaps=read_array(record, "overlaps", count - 1),
        cubics=read_array(record, "cubics", count, 4).T,
    )


def _dump_surface(rules: TreeRules) -> dict[str, Any]:
    tree = rules.tree
    return {
        "inputs": {**dump_scaling(rules.scaling), "domain": rules.domain},
        "mixes": tree.mixes,
        "splits": {
            "node": tree.split_nodes,
            "variable": tree.split_variables,
            "middle": tree.thresholds,
            "half_width": tree.half_widths,
        },
        "nodes": {"id": tree.ids, "parent": tree.parents, "next_id": tree.next_id},
        "consequents": {
            "powers": rules.powers,
            "coefficients": rules.coefficients,
            "origin": rules.origins,
            "unit": rules.units,
            "limits": rules.limits,
            "output_limits": rules.output_limits,
        },
    }


def _load_surface(record: Record, input_count: int, output_count: int) -> TreeRules:
    tree, consequents = _load_tree(record, input_count), record["consequents"]
    variable_count, rule_count = input_count + len(tree.mixes), len(tree.leaves)
    powers = _load_powers(consequents, variable_count)
    return TreeRules(
        ids=tree.ids[tree.leaves],
        parents=tree.parents[tree.leaves],
        domain=read_array(record["inputs"], "domain", 2, input_count),
        scaling=load_scaling(record["inputs"], input_count),
        tree=tree,
        powers=powers,
        coefficients=read_array(consequents, "coefficients", rule_count, len(powers), output_count),
        origins=read_array(consequents, "origin", variable_count, rule_count),
        units=read_array(consequents, "unit", variable_count, rule_count, positive=True),
        limits=_load_limits(consequents, "limits", variable_count, rule_count),
        output_limits=_load_limits(consequents, "output_limits", rule_count, output_count),
    )


def _load_powers(record: Record, variable_count: int) -> Indices:
    """The monomials must be in order of degree, and closed under division."""
    powers = read_indices(record, "powers", MAX_DEGREE + 1, -1, variable_count)
    divisors = (hash_rows(powers)[:, None] - hash_rows(np.eye(variable_count, dtype=np.intp)))[powers > 0]
    is_closed = np.isin(divisors, hash_rows(powers)).all()
    require(len(powers) and is_closed and (np.diff(powers.sum(axis=1)) >= 0).all(), "powers")
    return powers


def _load_limits(record: Record, name: str, *shape: int) -> Array:
    limits = np.array(record[name], dtype=float)
    require(limits.shape == (2, *shape) and (limits[0] <= limits[1]).all(), name)
    return limits


def _load_tree(record: Record, input_count: int) -> Tree:
    splits, nodes, mixes = record["splits"], record["nodes"], read_array(record, "mixes", -1, input_count)
    split_nodes = read_indices(splits, "node", np.inf, -1)
    count, next_id = len(split_nodes), as_count(nodes["next_id"], "next_id")
    require((split_nodes <= 2 * np.arange(count)).all() and len(set(split_nodes)) == count, "node")
    return Tree(
        mixes=mixes,
        split_nodes=split_nodes,
        split_variables=read_indices(splits, "variable", input_count + len(mixes), count),
        thresholds=read_array(splits, "middle", count),
        half_widths=read_array(splits, "half_width", count, positive=True),
        ids=read_indices(nodes, "id", next_id, 2 * count + 1),
        parents=read_array(nodes, "parent", 2 * count + 1).astype(np.intp),
        next_id=next_id,
    )
