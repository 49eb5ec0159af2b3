"""Figure 1 of the paper, live: the type-I opposite beside the type-II construction."""

import numpy as np

from oppapp.charts.chart import Chart, Layer, Picture, discs, dots, line, links
from oppapp.charts.colours import STEP, TRUTH
from oppapp.charts.maps import cased_line
from oppapp.charts.markup import join
from oppapp.state.scene import Scene
from oppapp.views import output_space
from oppapp.views.backdrop import (
    backdrop,
    chart_of_samples,
    input_axis,
    method_colour,
    method_look,
    output_axis,
    place,
    set_aside,
    values_of,
)
from oppapp.views.written import written_answer
from oppcore.analysis.levels import level_lines
from oppcore.analysis.naming import TYPE1
from oppcore.checks import Array
from oppcore.opposites.mined import Mined
from oppcore.problems.problem import Problem

_MOST_NUMBERED = 12  # opposites: more discs would cover each other
_DISC, _DISC_ON_PAPER = 0.11, 0.07  # its width, as a share of a small chart
_SLIDES = np.array(sorted(range(-50, 50), key=abs)) / 100  # as shares of an axis, the shortest first


def draw(scene: Scene) -> Picture:
    charts = {"type1": type1_chart(scene), "type2": type2_chart(scene)}
    if scene.several_outputs:
        remark = output_space.reach_in_words(scene)
    else:
        remark = "The map is a slice through ①." * (len(scene.inputs) > 2 and scene.problem is not None)
    hint = "Drag to move ①." if scene.problem else "Drag to pick a row."
    return Picture(charts, join([written_answer(scene, hint), " ", remark]))


def type1_chart(scene: Scene) -> Chart:
    if scene.several_outputs:
        return output_space.inputs_chart(scene)
    point, colour = scene.construction, method_colour(scene, TYPE1)
    layers = [*backdrop(scene, through=point.x), set_aside(scene)]
    if scene.one_input:
        floor, x, other = _floor(scene), point.x[0], point.type1[0]
        layers += [
            _wanted_line(scene),
            links([x, other], floor, other, [floor, point.type1_output], colour, width=1.5),
            links(other, point.type1_output, other, point.wanted, colour, dash="dotted"),
            *discs(x, floor, ["1"], STEP),
        ]
    else:
        start, end = place(scene, point.x[None], None), place(scene, point.type1[None], None)
        layers += [
            *_true_contour(scene),
            links(*start, *end, colour, width=1.5),
            *discs(*start, ["1"], STEP),
        ]
    height = point.type1_output if scene.problem else _floor(scene)
    hover = values_of(scene, point.type1[None], point.type1_output if scene.problem else None)
    layers.append(dots(*place(scene, point.type1[None], height), colour, TYPE1, size=12, marker="square", hover=hover))
    return chart_of_samples(
        scene, layers, title="Type-I: oppose the input", moves=tuple(scene.axes), kinds=("image", "text")
    )


def type2_chart(scene: Scene) -> Chart:
    if scene.several_outputs:
        return output_space.outputs_chart(scene)
    point = scene.construction
    layers = [*backdrop(scene, through=point.x), set_aside(scene)]
    layers += _construction(scene) if scene.one_input else _true_contour(scene)
    for order, (name, found) in reversed(list(enumerate(point.learned.items()))):
        reached = point.learned_outputs[name]
        height = _trend(scene, found) if scene.one_input and not scene.problem else reached
        if scene.one_input:
            layers.append(
                links(found[:, 0], height, found[:, 0], point.wanted, method_colour(scene, name), dash="dotted")
            )
        size, marker = (15, "diamond") if order else (9 if len(found) < 8 else 7, "circle")
        hover = values_of(scene, found, reached if scene.problem else None)
        layers.append(
            dots(
                *place(scene, found, height),
                *method_look(scene, name),
                size=size,
                marker=marker,
                hover=hover,
            )
        )
    if not scene.one_input:
        layers += discs(*place(scene, point.x[None], None), ["1"], STEP)
    return chart_of_samples(
        scene, layers, title="Type-II: oppose the output", moves=tuple(scene.axes), kinds=("image", "text")
    )


def _trend(scene: Scene, X: Array) -> Array:
    """The output that the rows suggest. A mined method would have to fit f for this, so a solved one is asked first."""
    model = min(scene.models.values(), key=lambda each: issubclass(each.method_.strategy, Mined))
    return model.forward_.fit.infer(X)[:, 0]


def _floor(scene: Scene) -> float:
    return float(output_axis(scene).at(0.055))


def _wanted_line(scene: Scene) -> Layer:
    return line(input_axis(scene, 0).range, scene.construction.wanted, STEP, "opposite output", width=1, dash="dashed")


def _construction(scene: Scene) -> list[Layer]:
    """x, up to f(x), across to the opposite output, and down at each opposite."""
    point, floor = scene.construction, _floor(scene)
    x, edge = point.x[0], scene.bounds[0, 0]
    layers = [
        _wanted_line(scene),
        line([x, x, edge, edge], [floor, point.y, point.y, point.wanted], STEP, width=1.2),
    ]
    if not point.exists:
        feet = np.empty(0)
    elif point.true:
        _, low, high = point.true
        feet = (low + high) / 2
        layers += [
            links(low, point.wanted, high, point.wanted, TRUTH, width=9, alpha=0.5),
            dots(
                feet,
                point.wanted,
                TRUTH,
                "true opposite",
                size=16,
                ring=True,
                hover={"from": low, "to": high},
            ),
        ]
    else:
        feet = point.learned[scene.method][:, 0]
    feet = feet[:_MOST_NUMBERED]
    return [
        *layers,
        links(feet, point.wanted, feet, floor, STEP, width=1.2),
        *_step_discs(scene, [(x, floor), (x, point.y), (edge, point.wanted), *((foot, floor) for foot in feet)]),
    ]


def _step_discs(scene: Scene, places: list[tuple[float, float]]) -> list[Layer]:
    """Steps 1, 2, 3 and each 4. One that would cover an earlier one slides along its line: 3 across, and 4 up."""
    across, up, (x, y) = input_axis(scene, 0), output_axis(scene), np.array(places).T
    shares = np.column_stack([across.share(x), up.share(y)])
    width = _DISC_ON_PAPER if scene.on_paper else _DISC
    for index in range(2, len(shares)):
        along = int(index > 2)
        tried = np.tile(shares[index], (len(_SLIDES), 1))
        tried[:, along] += _SLIDES
        clear = np.linalg.norm(tried[:, None] - shares[:index], axis=2).min(axis=1) >= width
        if best := (clear & (np.abs(tried[:, along] - 0.5) <= 0.5 - width / 2)).argmax():
            shares[index] = tried[best]
            x[index], y[index] = across.at(tried[best, 0]), up.at(tried[best, 1])
    return discs(x[::-1], y[::-1], [*"4" * (len(x) - 3), *"321"], STEP)


def _true_contour(scene: Scene) -> list[Layer]:
    if scene.problem is None:
        return []
    ghost = [line(*_contour(scene, scene.earlier), TRUTH, "earlier", dash="dotted")] if scene.earlier else []
    return [*ghost, *cased_line(*_contour(scene, scene.problem), "④ true opposites")]


def _contour(scene: Scene, problem: Problem) -> tuple[Array, Array]:
    x, y = level_lines(problem, tuple(scene.axes), scene.construction.x, scene.construction.wanted)
    return x, y
