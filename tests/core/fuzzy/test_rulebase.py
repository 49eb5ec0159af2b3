"""The generic half of a rule base, on rules written by hand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from oppcore.fuzzy.changes import KINDS, find_changes
from oppcore.fuzzy.polynomials import Polynomial
from oppcore.fuzzy.reasons import Reason
from oppcore.fuzzy.rulebase import NO_PARENT, RuleBase
from oppcore.fuzzy.terms import Bell, Plateau, Term
from oppcore.fuzzy.variables import Variable
from oppcore.fuzzy.wording import term_names
from oppcore.stats.scales import Scale

A, B, MIX, DOSE = Variable.of(0), Variable.of(1), Variable.mix([1, -1]), Variable.of(0, Scale("log"))


@dataclass(frozen=True)
class Sigmoid(Term):
    """A term of one's own. It falls if ``width`` is negative."""

    middle: float
    width: float

    def degree(self, positions):
        return np.exp(self.log_degree(positions))

    def log_degree(self, positions):
        return -np.logaddexp(0, (self.middle - positions) / self.width)

    @property
    def core(self):
        return (self.middle, np.inf) if self.width > 0 else (-np.inf, self.middle)

    @property
    def bends(self):
        return ((self.middle - 4 * abs(self.width), self.middle + 4 * abs(self.width)),)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Written(RuleBase):
    rules: list  # of (centre, premise, consequent)

    centers = property(lambda self: np.array([rule[0] for rule in self.rules], dtype=float))

    def premise(self, rule):
        return self.rules[rule][1]

    def consequent(self, rule):
        return self.rules[rule][2]

    def infer(self, X):
        return np.einsum("nr,nrm->nm", self.firing(X), self.proposals(X))


def written(domain, rules, ids=None, parents=None, **more):
    ids, parents = np.array(ids or range(len(rules))), np.array(parents or [NO_PARENT] * len(rules))
    return Written(ids=ids, parents=parents, domain=np.array(domain, dtype=float), rules=rules, **more)


def powers_of(variable, origin, *coefficients):
    powers = np.arange(len(coefficients))[:, None]
    return Polynomial((variable,), np.array([origin]), powers, np.array(coefficients, dtype=float)[:, None])


@pytest.fixture
def tree():
    rules = [
        ((2, 7), (Sigmoid(MIX, 0, -0.5),), powers_of(MIX, -5, 1, 0.1)),
        ((3, 1), (Sigmoid(MIX, 0, 0.5), Sigmoid(A, 8, -0.2), Sigmoid(A, 4, -0.2)), powers_of(B, 1, 5, -4)),
        ((6, 3), (Sigmoid(MIX, 0, 0.5), Sigmoid(A, 8, -0.2), Sigmoid(A, 4, 0.2)), powers_of(A, 6, 9, 0, -1)),
        ((9, 4), (Sigmoid(MIX, 0, 0.5), Sigmoid(A, 8, 0.2)), powers_of(A, 9, 2)),
    ]
    return written([[0, 0], [10, 10]], rules).named(["a", "b"], ["out"])


def test_a_tree_reads_with_one_condition_per_variable_and_defines_its_mix(tree):
    assert str(tree).splitlines() == [
        "R0: IF mix A is low (below 0) THEN out is about 1 and rises gently with mix A, where mix A = a - b",
        "R1: IF mix A is high (above 0) AND a is low (below 4) THEN out is about 5 and falls steeply with b",
        "R2: IF mix A is high (above 0) AND a is medium (4 to 8) THEN out is about 9 and peaks along a",
        "R3: IF mix A is high (above 0) AND a is very high (above 8) THEN out is about 2 and stays level",
    ]
    table = tree.to_frame()
    assert list(table) == ["rule", "if", "then", "centre of a", "centre of b", "equation", "where"]
    assert table.equation[2] == "out = 9 − (a − 6)²" and set(table["where"]) == {"mix A = a − b"}


def test_firing_is_the_normalised_product_and_takes_columns_by_name(tree):
    a, b = np.random.default_rng(0).uniform(0, 10, (2, 50))
    right, low, lower = expit((a - b) / 0.5), expit((8 - a) / 0.2), expit((4 - a) / 0.2)
    shares = np.column_stack([1 - right, right * low * lower, right * low * (1 - lower), right * (1 - low)])
    table = pd.DataFrame({"b": b, "note": "text", "a": a})
    assert np.allclose(tree.firing(table), shares) and np.allclose(tree.firing(table.iloc[3]), shares[[3]])
    assert np.allclose(tree.proposals([1, 2]).ravel(), [1.4, 1, -16, 2])
    assert tree.firing([-1e9, 1e9]).round(9).tolist() == [[1, 0, 0, 0]]


@pytest.mark.parametrize("call", ["predict", "firing", "proposals"])
@pytest.mark.parametrize(
    ("X", "cause"), [([[1, 2, 3]], "shape"), ([1, np.nan], "NaN"), (pd.DataFrame({"a": [1], "c": [2]}), "'c'")]
)
def test_bad_points_are_refused(tree, call, X, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(tree, call)(X)


def test_outlines_are_slanted_and_tile_the_map(tree):
    x, y = tree.outlines(0, 1)
    areas = np.abs((x[:, :-1] * y[:, 1:] - x[:, 1:] * y[:, :-1]).sum(axis=1)) / 2
    assert areas == pytest.approx([50, 8, 24, 18])


def test_term_curves_follow_the_degrees(tree):
    values, degrees = tree.term_curves(0)
    grid = np.linspace(0, 10, 200)
    drawn = np.array([np.interp(grid, *curve, left=0, right=0) for curve in zip(values, degrees, strict=True)])
    exact = [condition.degree(grid) if condition else np.ones(len(grid)) for condition in tree.conditions_on(A)]
    assert np.abs(drawn - exact).max() < 0.02


def test_a_log_scale_is_read_in_the_inputs_own_units_and_a_jump_is_crisp():
    edge = (np.log(10), np.log(10))
    rules = [
        ([0.1], (Plateau(DOSE, fall=edge, center=np.log(0.1)),), powers_of(DOSE, np.log(0.1), 0)),
        ([100], (Plateau(DOSE, rise=edge, center=np.log(100)),), powers_of(DOSE, np.log(100), 5, 1)),
    ]
    rules = written([[1e-3], [1e3]], rules).named(["dose"], ["signal"])
    assert rules.describe(0) == ("dose is low (about 0.1)", "signal is about 0 and stays level")
    assert rules.equation(1) == "signal = 5 + (ln(dose) − 4.605)"
    assert rules.firing([9.999, 10.001]).round(9).tolist() == [[1, 0], [0, 1]]
    assert rules.reach[1][:, 0] == pytest.approx([10, 1000])


def test_one_rule_needs_no_premise():
    rules = written([[0], [1]], [([0.5], (), powers_of(A, 0.5, 2, -1))])
    assert str(rules) == "R0: IF x is anything (0 to 1) THEN y is about 2 at 0.5 and falls"
    assert rules.predict([0, 1]).tolist() == [[2.5], [1.5]]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40))
def test_term_names_are_distinct_and_run_from_low_to_high(places):
    names = term_names(sorted(places))
    sides = [("high" in name) - ("low" in name) for name in names]
    assert len(set(names)) == len(places) and sides == sorted(sides)


def test_each_kind_of_change_is_told_apart():
    def at(centers, *ids, **more):
        return written([[0], [10]], [([x], (Bell(A, 0.5, center=x),), None) for x in centers], *ids, **more)

    before = at([0, 2, 4, 6, 8, 10])
    after = at([0.5, 1.5, 3, 5, 6, 9], [0, 6, 1, 7, 8, 4], [-1, 0, -1, 2, -1, -1], reasons={5: Reason("", into=4)})
    changes = find_changes(before, before.centers, after)
    told = {rule: KINDS[kind] for rule, kind in zip(changes.rules.tolist(), changes.kinds, strict=True)}
    assert told == {6: "split", 1: "moved", 7: "replaced", 8: "born", 3: "retired", 5: "merged"}


def test_trends_are_those_of_the_inputs_when_a_consequent_has_a_mix_beside_them():
    total = Variable.mix([1, 1])
    cancelling = Polynomial((A, B, total), np.zeros(3), np.eye(3, dtype=int), np.array([[-5.0], [-3], [5]]))
    rules = written([[0, 0], [1, 1]], [((0.5, 0.5), (), cancelling)])
    assert rules.describe(0)[1] == "y is about 1 in the middle and rises with x2"
    assert rules.to_frame().loc[0, ["equation", "where"]].tolist() == [
        "y = 0 − 5·x1 − 3·x2 + 5·mix A",
        "mix A = x1 + x2",
    ]


def test_a_rule_that_holds_everywhere_does_not_move():
    before, after = (written([[0], [10]], [([x], (), None)]) for x in (3, 6))
    assert not len(find_changes(before, before.centers, after).kinds)
