"""The rule base: each rule's piece of the curve or region of the map, its term, and its words."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
from markupsafe import Markup

from oppapp.charts.chart import Axis, Chart, Picture, Targets, areas
from oppapp.charts.markup import join, row, table, tag
from oppapp.state.scene import Scene
from oppapp.views import rule_marks as marks
from oppapp.views.backdrop import input_axis, newest
from oppapp.views.events import latest_line
from oppcore.fuzzy.variables import Variable

_MOST_ROWS, _MOST_TERMS = 60, 6  # of an equation, until its rule is selected
_MOST_TERMS_ON_PAPER = 1000  # of all equations together: several pages
_LABEL_HEIGHTS = (1.17, 1.44)  # above the terms, by turns, so that neighbours do not collide
_LABEL_WIDTH = 0.115  # of the axis


def draw(scene: Scene) -> Picture:
    models, terms = models_chart(scene), terms_chart(scene)
    if models.x == terms.x:
        models = replace(models, x=models.x.bare())
    caption = join(
        [tag("span", f"{scene.strategy.what_rules_say} Click one to follow it.", class_="if-room"), latest_line(scene)]
    )
    return Picture(
        {"models": models, "terms": terms}, caption, lambda: join([rule_table(scene), _terms_left_out(scene)])
    )


def models_chart(scene: Scene) -> Chart:
    ids, (x, y), (middle_x, middle_y) = scene.rules.ids, marks.shapes(scene), marks.middles(scene)
    named = marks.labelled(scene, ids)
    layers = [
        *marks.shape_layers(scene, x, y, ids),
        *marks.samples_as_taught(scene),
        *marks.numbered(middle_x[named], middle_y[named], ids[named]),
        newest(*marks.place_as_taught(scene, scene.new_rows)),
        marks.causes(scene, scene.events),
    ]
    # A click finds the nearest point of a piece. Outlines are shared with neighbours, so they are drawn in a little.
    inset = 1 if scene.one_input else 0.7
    x, y = (
        np.column_stack([mid, mid[:, None] + inset * (v - mid[:, None])]) for mid, v in ((middle_x, x), (middle_y, y))
    )
    return marks.chart_of_shapes(scene, layers, stacked=True, targets=(Targets(x, y, ids.repeat(x.shape[1])),))


def _main_variable(scene: Scene, of_rule: int | None = None) -> Variable:
    """What most rules speak of; of equals, the input plotted across. ``of_rule`` narrows the choice to its own."""
    rules, across = scene.rules, scene.axes[0]
    counts = Counter(condition.variable for conditions in rules.conditions for condition in conditions)
    own = [condition.variable for at in np.flatnonzero(rules.ids == of_rule) for condition in rules.conditions[at]]
    choices = own or list(counts) or [Variable.of(across)]
    return max(choices, key=lambda variable: (counts[variable], variable.axes == (across,)))


def terms_chart(scene: Scene) -> Chart:
    rules, variable = scene.rules, _main_variable(scene, scene.focus.rule)
    if variable.is_mix or variable.axes[0] >= len(scene.inputs):
        name = rules.words.name(variable)
        across = Axis.around(name, *variable.value(variable.extent(*rules.domain)))
    else:
        across = input_axis(scene, variable.axes[0])
    speaks = np.array([condition is not None for condition in rules.conditions_on(variable)])
    speaks |= not speaks.any()  # a lone rule holds everywhere
    (x, degrees), ids = (values[speaks] for values in rules.term_curves(variable)), rules.ids[speaks]
    x, degrees = np.pad(x, ((0, 0), (1, 1)), "edge"), np.pad(degrees, ((0, 0), (1, 1)))  # down to the axis
    fill = marks.fill_opacity(len(ids))
    layers = [
        areas(
            x[chosen], degrees[chosen], marks.colours_of(ids[chosen]), width=1.5 + extra, alpha=alpha, fill=fill * alpha
        )
        for chosen, alpha, extra in marks.by_emphasis(scene, ids)
    ]
    peak = degrees >= 0.9 * degrees.max(axis=1, keepdims=True)
    along = np.where(peak, across.share(x), np.nan)
    middles = across.at((np.nanmin(along, axis=1) + np.nanmax(along, axis=1)) / 2)
    order = np.argsort(middles, kind="stable")
    order = order[marks.labelled(scene, ids)[order]]
    for turn, height in enumerate(_LABEL_HEIGHTS):
        own = order[turn :: len(_LABEL_HEIGHTS)]
        layers.append(marks.labels(marks.spread(across, middles[own], _LABEL_WIDTH), height, ids[own]))
    targets = Targets(middles, np.full(len(ids), 0.7), ids)
    up = Axis("degree", (0, 1.6), ticks=1, whole=True)
    return Chart(layers, across, up, kinds=("area", "text"), stacked=True, targets=(targets,))


def rule_table(scene: Scene) -> Markup:
    """In order along the variable that most speak of. Of many rules, those around the selected one."""
    rules = scene.rules
    order = np.argsort(_main_variable(scene).position(rules.centers), kind="stable")
    selected = int((rules.ids[order] == scene.focus.rule).argmax())
    start = 0 if selected < _MOST_ROWS else min(selected - _MOST_ROWS // 2, len(rules) - _MOST_ROWS)
    listed = (order if scene.on_paper else order[start : start + _MOST_ROWS]).tolist()
    rows, defined = [], set[str]()
    for position in listed:
        mixes = rules.words.mixes(position, equation=True)
        rows.append(_rule_row(scene, position, {name: mixes[name] for name in mixes if name not in defined}))
        defined |= set(mixes)
    more = f"These are {len(listed)} of {len(rules)} rules; all are in Export." * (len(listed) < len(rules))
    return join([tag("p", more, class_="quiet"), table([], rows)])


def _terms_left_out(scene: Scene) -> Markup:
    shown, names = _main_variable(scene, scene.focus.rule), scene.rules.variables
    others = [name for variable, name in names.items() if variable != shown]
    if not others:
        return Markup()
    remark = f"The chart has the terms of {names[shown]} only. Those of {', '.join(others)} are in the rules above."
    return tag("p", remark, class_="quiet")


def _rule_row(scene: Scene, position: int, new_mixes: dict[str, str]) -> Markup:
    """The selected rule shows both its words and its equation. A mix is spelled out where it is first used."""
    rules = scene.rules
    rule, (condition, words) = int(rules.ids[position]), rules.describe(position)
    selected, exact = rule == scene.focus.rule, scene.focus.wording == "equations"
    equation = rules.equation(position) if exact or selected else ""
    share = _MOST_TERMS_ON_PAPER // (len(rules) * len(rules.outputs)) * scene.on_paper
    equation = equation if exact and selected else _shortened(equation, max(share, _MOST_TERMS))
    conclusion = equation if exact else words
    text = [if_then(condition, conclusion)]
    if selected:
        text.append(tag("div", _unbroken(words if exact else equation)))
    text += [tag("div", f"where {name} = {formula}", class_="quiet") for name, formula in new_mixes.items()]
    changed = any(event.rule == rule for event in scene.events)
    return row([marks.chip(rule), join(text)], rule=rule, style="selected" if selected else "new" if changed else None)


def if_then(condition: str, conclusion: str) -> Markup:
    return join([tag("i", "IF "), _unbroken(condition), tag("i", " THEN "), _unbroken(conclusion)])


def _shortened(equation: str, most: int) -> str:
    """The first terms for each output: with several inputs there can be dozens."""
    sums = [re.split(r"(?= [+−] (?![^(]*\)))", part) for part in equation.split("; ")]
    return "; ".join(
        "".join(terms[:most]) + f" + {len(terms) - most} more terms" if len(terms) > most + 1 else "".join(terms)
        for terms in sums
    )


def _unbroken(text: str) -> Markup:
    """Lines may break between terms, but not within brackets or numbers."""
    parts = re.split(r"(\([^()]{1,30}\)|[\d.]+e-\d+)", text)
    return join(tag("span", part, class_="unbroken") if index % 2 else part for index, part in enumerate(parts))
