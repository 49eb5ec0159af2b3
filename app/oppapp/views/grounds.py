"""What the Ask page's answer rests on: the rules that say so, and how well they do on rows they have not seen."""

import numpy as np
from markupsafe import Markup

from oppapp.charts.chart import Chart, Picture, discs, dots, line, links
from oppapp.charts.colours import STEP
from oppapp.charts.markup import join, tag
from oppapp.state.scene import Scene
from oppapp.views.backdrop import backdrop, chart_of_samples, input_axis, method_colour, place, set_aside, values_of
from oppapp.views.inference import sums_table
from oppapp.views.rules import if_then
from oppcore.analysis.accuracy import accuracy_in_words
from oppcore.analysis.inspection import explain, infer_at
from oppcore.analysis.truth import MISS
from oppcore.checks import Array
from oppcore.fuzzy.numerals import percent_text
from oppcore.inversion.rows import NO_ROW
from oppcore.opposites.methods import METHODS


def draw_trust(scene: Scene) -> Picture:
    told = (words.rpartition(". ") for words in accuracy_in_words(scene.model))
    paragraphs = [tag("p", figures, stop, tag("b", advice)) for figures, stop, advice in told]
    if scene.mines:
        paragraphs.insert(0, _trust_in_mined_rules(scene))
    remarks = []
    if scene.run and (seen := len(scene.model.y_)) < len(scene.run.y):
        remarks.append(f"Only {seen:,} of {len(scene.run.y):,} samples are learned at this step of the timeline.")
    remarks.append("A new measurement at the answer falls within its interval 19 times in 20.")
    if scene.one_input and not scene.several_outputs:
        remarks.append(f"Anywhere that {scene.inputs[0]} “could be”, the target is within that interval.")
    if not scene.problem:
        remarks.append("The rows show what goes together, which need not be what causes what.")
    content = join([*paragraphs, *(tag("p", remark) for remark in remarks)])
    return Picture({}, "", lambda: content)


def _trust_in_mined_rules(scene: Scene) -> Markup:
    miss = scene.evaluation.errors[MISS][scene.evaluation.names.index(scene.method)].mean()
    own = f"On average, the opposites of {scene.model.method_.label} miss by {percent_text(miss)} of the range."
    other = f" It cannot predict an output, so the model that does is {METHODS['inverse'].label}, on the same samples."
    return tag("p", tag("b", own), other)


def draw(scene: Scene) -> Picture:
    what = "the answer" if scene.mines else "the prediction"
    caption = f"Each rule has a share of the say and proposes a value; {what} is the sum of share × proposal."
    is_slice = len(scene.inputs) > 2 and scene.problem is not None and not scene.several_outputs
    sliced = " The map is a slice through the answer." if is_slice else ""
    return Picture({"move": move_chart(scene)}, caption * scene.has_rules + sliced, lambda: rules_table(scene))


def move_chart(scene: Scene) -> Chart:
    start, reply, colour = scene.construction, scene.reply, method_colour(scene, scene.method)
    before, after = place(scene, start.x[None], np.atleast_2d(start.y)), place(scene, reply.points, reply.predicted)
    layers = [*backdrop(scene, through=reply.points[0]), set_aside(scene)]
    if reply.stretches is not None:
        layers += [
            line(input_axis(scene, 0).range, reply.wanted[0], STEP, "target", width=1, dash="dashed"),
            links(after[0], reply.low[:, 0], after[0], reply.high[:, 0], colour, "95% interval", width=2),
        ]
    else:
        layers.append(links(*before, *after, colour, width=1.5))
    hover = values_of(scene, reply.points, reply.predicted)
    layers += [dots(*after, colour, "after", size=11, hover=hover), *discs(*before, ["1"], STEP)]
    return chart_of_samples(scene, layers, moves=tuple(scene.axes), kinds=("image", "text"))


def rules_table(scene: Scene) -> Markup:
    if not scene.has_rules:
        return tag("p", f"{scene.model.method_.label} has no rules to show.")
    start, reply, rules = scene.construction, scene.reply, scene.rules
    if scene.mines:
        inferences = explain(scene.model, start.x, start.y)
    else:
        order = np.argsort(np.abs(reply.points - start.x).sum(axis=1), kind="stable")
        # Only exact samples shift a prediction; a noisy one differs from the total just by being rounded.
        outcomes = rules.infer(reply.points) if scene.model.forward_.noisy else reply.predicted
        inferences = infer_at(rules, reply.points[order], outcomes[order], reply.copied[order] != NO_ROW)

    def in_words(position: int, point: Array) -> Markup:
        mixes = (f"where {name} = {formula}" for name, formula in rules.words.mixes(position).items())
        spelled_out = (tag("div", mix, class_="quiet") for mix in mixes)
        return tag("div", if_then(*rules.describe(position)), *spelled_out, class_="sentence")

    return sums_table(scene, inferences, len(reply.points), None, ("Says", "{} here"), in_words)
