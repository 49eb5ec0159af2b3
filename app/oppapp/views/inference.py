"""Equation 4 at the chosen point: which rules fire, how strongly, and what each proposes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from markupsafe import Markup

from oppapp.charts.chart import Picture
from oppapp.charts.colours import NEW, STEP, rule_colour
from oppapp.charts.markup import join, row, table, tag
from oppapp.state.rulers import Ruler, named_values, rounded
from oppapp.state.scene import Scene
from oppapp.views.figure1 import type2_chart
from oppapp.views.rule_marks import chip
from oppcore.analysis.inspection import Inference, explain
from oppcore.checks import Array
from oppcore.fuzzy.numerals import number_text
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.fuzzy.terms import Condition

_MOST_RULES, _MOST_BRANCHES, _MOST_COLUMNS = 5, 4, 4
_WORTH_A_ROW = 5e-4  # the least share
_DIGITS = range(4, 16)
_WIDTH, _HEIGHT = 140, 22  # of a term's picture, in pixels


def draw(scene: Scene) -> Picture:
    caption = f"{scene.strategy.how_rules_answer} Each total is the sum of share × proposal."
    return Picture({"point": type2_chart(scene)}, caption, lambda: inference_table(scene))


def inference_table(scene: Scene) -> Markup:
    rules, point = scene.rules, scene.construction
    inferences = explain(scene.model, point.x, point.y)

    def terms(position: int, at: Array) -> Any:
        colour = rule_colour(int(rules.ids[position]))
        return join(_term(rules, condition, at, colour) for condition in rules.conditions[position]) or "always"

    count, aim = len(point.learned[scene.method]), None if scene.mines else point.aims[scene.method]
    return sums_table(scene, inferences, count, aim, ("IF (and how true it is)", "THEN {} ="), terms)


def sums_table(
    scene: Scene,
    inferences: list[Inference],
    count: int,
    aim: Any,
    headings: tuple[str, str],
    tell: Callable[[int, Array], Any],
) -> Markup:
    """The sums behind the first of ``count`` answers. ``tell`` describes the rule at a position, given the point.

    ``headings`` stand above that and above a proposal. A sum that does not come to the ``aim`` says so.
    """
    names, listed = scene.rules.outputs, inferences[:_MOST_BRANCHES]
    first = scene.axes if scene.mines and len(names) > _MOST_COLUMNS else range(len(names))
    outputs = list(first)[:_MOST_COLUMNS]
    proposals = (headings[1].format(names[output]).replace(" =", "\N{NO-BREAK SPACE}=") for output in outputs)
    rows = (
        line
        for each in listed
        for line in (*_rule_rows(scene, each, outputs, tell), *_closing_rows(scene, each, outputs, aim))
    )
    left_out = []
    if count > len(listed):
        first_few = "first" if len(listed) == 1 else f"first {len(listed)}"
        left_out.append(f"This is for the {first_few} of {count} answers. ")
    if len(outputs) < len(names):
        left_out.append(f"These are {len(outputs)} of the rules' {len(names)} results. ")
    return join([tag("p", *left_out, class_="quiet"), table(["Rule", headings[0], "Share", *proposals, "Adds"], rows)])


def _rulers(scene: Scene, outputs: list[int]) -> list[Ruler]:
    """Of what the rules give."""
    return [(scene.input_rulers if scene.mines else scene.output_rulers)[output] for output in outputs]


def _adds_up(rulers: list[Ruler], by_hand: Array, total: Array) -> bool:
    return all(ruler.reads_as(got, own) for ruler, got, own in zip(rulers, by_hand, total, strict=True))


def _digits_needed(rulers: list[Ruler], shares: Array, proposals: Array, total: Array) -> int:
    """The fewest with which a calculator gets the total, from the factors or from what each rule adds."""
    for digits in _DIGITS:
        written = np.vectorize(lambda value, digits=digits: float(f"{value:.{digits}g}"))
        sums = written(shares) @ written(proposals), written(shares[:, None] * proposals).sum(axis=0)
        if all(_adds_up(rulers, by_hand, total) for by_hand in sums):
            break
    return digits


def _rule_rows(
    scene: Scene, inference: Inference, outputs: list[int], tell: Callable[[int, Array], Any]
) -> Iterator[Markup]:
    rules, rulers, total = scene.rules, _rulers(scene, outputs), inference.answer[outputs]
    order = np.argsort(-inference.shares, kind="stable")
    strong = order[: np.clip(np.count_nonzero(inference.shares > _WORTH_A_ROW), 1, _MOST_RULES)]
    shares, proposals = inference.shares[strong], inference.proposals[strong][:, outputs]
    weak = order[len(strong) :]
    rest, adds = inference.shares[weak].sum(), inference.shares[weak] @ inference.proposals[weak][:, outputs]
    if rest > _WORTH_A_ROW or (rest > 0 and not _adds_up(rulers, shares @ proposals, total)):
        shares, proposals = np.append(shares, rest), np.vstack([proposals, adds / rest])
    digits = _digits_needed(rulers, shares, proposals, total)

    def numbers(values: Array) -> list[str]:
        return [number_text(value, digits=digits) for value in values]

    for index, (share, proposal) in enumerate(zip(shares, proposals, strict=True)):
        rule = int(rules.ids[strong[index]]) if index < len(strong) else None
        if rule is None:
            told, colour = ["others", "together, and their mean proposal"], STEP
        else:
            told, colour = [chip(rule), tell(strong[index], inference.point)], rule_colour(rule)
        bar = tag("span", tag("span", style=f"width:{share:.0%};background:{colour}"), class_="bar")
        share_cell = tag("span", bar, f" {number_text(100 * share, digits=digits)}%", class_="unbroken")
        cells = [*told, share_cell, *numbers(proposal), ", ".join(numbers(share * proposal))]
        yield row(cells, rule=rule, style="selected" if rule is not None and rule == scene.focus.rule else None)


def _closing_rows(scene: Scene, inference: Inference, outputs: list[int], aim: Any) -> Iterator[Markup]:
    """The total, and every step from there to what is drawn."""
    rulers = _rulers(scene, outputs)
    total, outcome = (np.array(rounded(rulers, each[outputs])) for each in (inference.answer, inference.outcome))

    def closing(name: str, words: str, sign: str, values: Array, style: str | None = "total") -> Markup:
        numbers = ", ".join(number_text(value, digits=_DIGITS[-1]) for value in values)
        share = "100%" * (name == "Total")
        return row(
            [name, words, share, *[""] * len(outputs), tag("span", sign, numbers, class_="unbroken")], style=style
        )

    inputs = [*scene.input_rulers, *scene.output_rulers][: len(inference.point)]
    yield closing("Total", f"at {named_values(inputs, inference.point)}", "= ", total)
    if (total != outcome).any():
        shift = np.array([ruler.difference(old, new) for ruler, old, new in zip(rulers, total, outcome, strict=True)])
        yield closing("Shift", _why_shifted(scene, inference), "", shift, None)
        yield closing("Answer" if scene.mines else "Expected", "", "= ", outcome)
    if aim is not None and (outcome != (wanted := np.array(rounded(rulers, np.atleast_1d(aim)[outputs])))).any():
        yield closing("Wanted", "which this answer does not give", "", wanted, None)


def _why_shifted(scene: Scene, inference: Inference) -> str:
    if scene.mines:
        return "to the nearest point that is possible: within the bounds, and like the samples"
    if inference.copied:
        return "the answer is a sample, whose own output is known better than the rules know it"
    return "the rules are off by this much at the sample that the answer starts from"


def _term(rules: RuleBase, condition: Condition, point: Array, colour: str) -> Markup:
    """A small picture of one term across its variable, with the point on it, and the term in words."""
    variable = condition.variable
    position = variable.position(point[None])
    low, high = rules.words.extents[variable]
    low, high, degree = min(low, position[0]), max(high, position[0]), float(condition.degree(position)[0])
    x, degrees = condition.curve(low, high, 31)
    *across, at = 3 + (_WIDTH - 6) * (np.append(x, position) - low) / ((high - low) or 1)
    *heights, mark = _HEIGHT - 1 - (_HEIGHT - 4) * np.append(degrees, degree)
    corners = zip([across[0], *across, across[-1]], [_HEIGHT - 1, *heights, _HEIGHT - 1], strict=True)
    picture = tag(
        "svg",
        tag("polygon", points=" ".join(f"{a:.1f},{b:.1f}" for a, b in corners), fill=f"{colour}33", stroke=colour),
        tag("line", x1=0, x2=_WIDTH, y1=_HEIGHT - 1, y2=_HEIGHT - 1, stroke="currentColor", stroke_opacity=0.3),
        tag("line", x1=f"{at:.1f}", x2=f"{at:.1f}", y1=0, y2=_HEIGHT, stroke=NEW),
        tag("circle", cx=f"{at:.1f}", cy=f"{mark:.1f}", r=2.5, fill=NEW),
        width=_WIDTH,
        height=_HEIGHT,
    )
    words = f" {rules.words.name(variable)} is {rules.words.term_names[condition]}: "
    return tag("span", picture, words, tag("b", f"{degree:.2f}"), class_="term")
