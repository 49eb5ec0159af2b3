"""The answer written down: the scheme's sum with its numbers, and each opposite, so that a calculator agrees."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from markupsafe import Markup

from oppapp.charts.colours import TRUTH
from oppapp.charts.markup import join, tag
from oppapp.state.rulers import Ruler, digits_until, named_values, rounded
from oppapp.state.scene import Scene
from oppapp.views.backdrop import method_look
from oppcore.analysis.levels import jumps_over
from oppcore.analysis.naming import TYPE1
from oppcore.checks import Array
from oppcore.opposites.schemes import SCHEMES, Extent, Scheme

_MOST_LISTED = 4  # opposites of one method; the others are counted
_MEAN_MIRROR = "2·mean − y"  # T3, unless that leaves the range


def written_answer(scene: Scene, hint: str = "") -> Markup:
    """Three lines. The ``hint`` goes on the second, which is the shortest."""
    point = scene.construction
    type2 = [*_true(scene), *(_learned(scene, name) for name in point.learned)]
    type1 = join([_type1(scene), " ", tag("span", hint, class_="quiet")])
    lines = start_and_sum(scene), type1, join(["④ ", Markup(" ").join(type2)])
    return tag("span", Markup(" <br>").join(lines), class_="written")


def start_and_sum(scene: Scene, *, opposed: bool = True) -> Markup:
    """'① x = 3 gives ② y = 9. ③ Opposite: 0 + 100 − 9 = 91.'"""
    point, rulers, scheme = scene.construction, scene.output_rulers, scene.model.scheme_
    y, extra = np.atleast_1d(point.y), _digits_of_outputs(scene)
    sums = [worked_sum(scheme, *each, extra) for each in zip(rulers, y, _each_output(point.extent), strict=True)]
    if len(sums) == 1:
        opposite = join(["Opposite: ", sums[0]])
    else:
        named = (join([f"{ruler.name} = ", each]) for ruler, each in zip(rulers, sums, strict=True))
        opposite = join(["Opposites: ", Markup(" and ").join(named)])
    row = "" if scene.picked is None else f"In {scene.pickable.name(scene.picked)}, "
    verb = "gives" if scene.problem or row else "is predicted to give"
    x = named_values(
        scene.input_rulers, point.x, digits_of_inputs(scene, point.x, partial(Ruler.reads_as, extra=extra))
    )
    start = f"① {row}{x} {verb} ② {named_values(rulers, y, extra)}."
    return join([start, " ③ ", opposite, _whose_range(scene), "."] if opposed else [start])


def _whose_range(scene: Scene) -> str:
    """A reader who looks for a file's min and max must know if the sum has others."""
    used, own = scene.construction.extent, scene.model.limits_[:, len(scene.inputs) :]
    if scene.problem or np.array_equal(np.reshape([used.low, used.high], own.shape), own):
        return ""
    return " (min and max as the rules have learned them, without noise)"


def _each_output(extent: Extent) -> list[Extent]:
    def values(column: int) -> Array:
        return extent.values().reshape(-1, np.size(extent.low))[:, column]

    columns = enumerate(np.reshape([extent.low, extent.high, extent.mean], (3, -1)).T.tolist())
    return [Extent(low, high, mean, lambda n=n: values(n)) for n, (low, high, mean) in columns]  # type: ignore[misc]


def _sum_agrees(scheme: Scheme, ruler: Ruler, value: float, extent: Extent, extra: int) -> bool:
    value_seen, low, high, mean = rounded([ruler] * 4, (value, extent.low, extent.high, extent.mean), extra)
    by_hand = scheme(np.array([value_seen]), replace(extent, low=low, high=high, mean=mean))[0]
    return ruler.reads_as(by_hand, scheme(np.array([value]), extent)[0], extra)


def _digits_of_outputs(scene: Scene) -> int:
    point = scene.construction
    outputs = list(zip(scene.output_rulers, np.atleast_1d(point.y), _each_output(point.extent), strict=True))
    return digits_until(lambda extra: all(_sum_agrees(scene.model.scheme_, *each, extra) for each in outputs))


def digits_of_inputs(scene: Scene, x: Array, agrees: Callable[[Ruler, float, float], bool] = Ruler.reads_as) -> int:
    """The extra digits with which f, given x as it is written, gives the output as that is written."""
    if not scene.problem:
        return 0

    def checks_out(extra: int) -> bool:
        y, by_hand = scene.judge.output_at(np.array([x, rounded(scene.input_rulers, x, extra)])).reshape(2, -1)
        return all(map(agrees, scene.output_rulers, by_hand, y, strict=True))

    return digits_until(checks_out)


def worked_sum(scheme: Scheme, ruler: Ruler, value: float, extent: Extent, extra: int) -> Markup:
    """'0 + 200 − 70.01 = 129.99'. Of a scheme of one's own, and of dates, only the result."""
    result = scheme(np.array([value]), extent)[0]
    total = tag("b", ruler.text(result, extra))
    if scheme not in SCHEMES.values() or ruler.dates is not None:
        return total
    numbers = {"y": value, "min": extent.low, "max": extent.high, "mean": extent.mean}

    def filled(formula: str) -> str:
        def number(name: re.Match[str]) -> str:
            text = ruler.text(numbers[name[0]], extra)
            return f"({text})" if text.startswith("−") and name.start() else text

        return re.sub(r"\b(?:y|min|max|mean)\b", number, formula.replace("range", "(max − min)"))

    if scheme is SCHEMES["T3"]:
        inside = extent.low <= 2 * extent.mean - value <= extent.high
        fallback = "" if inside else f", which is out of range, so by T1 {filled(SCHEMES['T1'].formula)}"
        return join([f"{filled(_MEAN_MIRROR)}{fallback} = ", total])
    printed = ruler.text(scheme.printed(np.array([value]), extent)[0], extra)
    kept = "" if printed == ruler.text(result, extra) else f"{printed}, kept in range at "
    return join([f"{filled(scheme.formula)} = {kept}", total])


def _label(colour: str, mark: str, name: str) -> Markup:
    return join([tag("span", mark, style=f"color:{colour}"), f"\N{NO-BREAK SPACE}{name}: "])


def _type1(scene: Scene) -> Markup:
    point, label = scene.construction, _label(method_look(scene, TYPE1)[0], "■", TYPE1)
    scheme = scene.model.scheme_
    if not scene.one_input or scheme not in SCHEMES.values():
        return join([label, _one_point(scene, point.type1), "."])
    (ruler,), x, samples = scene.input_rulers, point.x[0], scene.model.X_[:, 0]
    mean = (ruler.low + ruler.high) / 2 if scene.problem else samples.mean()
    extent = Extent(ruler.low, ruler.high, mean, lambda: samples)
    extra = digits_until(lambda extra: _sum_agrees(scheme, ruler, x, extent, extra))
    extra = max(extra, digits_of_inputs(scene, point.type1))
    return join(
        [label, f"{ruler.name} = ", worked_sum(scheme, ruler, x, extent, extra), _where(scene, point.type1), "."]
    )


def _where(scene: Scene, x: Array) -> str:
    if not scene.problem:
        return ""
    return f", where {named_values(scene.output_rulers, scene.judge.output_at(x[None]).ravel())}"


def _one_point(scene: Scene, x: Array) -> Markup:
    return join([tag("b", named_values(scene.input_rulers, x, digits_of_inputs(scene, x))), _where(scene, x)])


def _listed(scene: Scene, low: Sequence[float] | Array, high: Sequence[float] | Array) -> Markup:
    """Values or stretches of the one input."""
    (ruler,) = scene.input_rulers

    def stretches() -> Iterator[str]:
        for ends in zip(low[:_MOST_LISTED], high[:_MOST_LISTED], strict=True):
            extra = digits_of_inputs(scene, np.array([np.mean(ends)]), Ruler.near if len(low) > 1 else Ruler.reads_as)
            yield " to ".join(dict.fromkeys(ruler.text(end, extra) for end in ends))

    more = f" and {len(low) - _MOST_LISTED} more" if len(low) > _MOST_LISTED else ""
    return join([f"{ruler.name} = ", Markup(" or ").join(tag("b", each) for each in stretches()), more])


def _true(scene: Scene) -> list[Markup]:
    point = scene.construction
    if point.true is None:
        mapped = scene.problem and len(scene.inputs) == 2 and not scene.several_outputs
        if scene.problem and mapped and jumps_over(scene.problem, tuple(scene.axes), point.x, point.wanted):
            skipped = f", since f jumps over {scene.output_rulers[0].text(point.wanted)}."
            return [join(["True type-II: ", tag("b", "none exists"), skipped])]
        return []
    _, low, high = point.true
    if point.exists:
        return [join([_label(TRUTH, "○", "true type-II"), _listed(scene, low, high), "."])]
    (ruler,), nearest = scene.output_rulers, scene.judge.output_at((low[:1, None] + high[:1, None]) / 2)[0]
    never = f", since f never gives {ruler.text(point.wanted)}. The nearest is {ruler.text(nearest)}, at "
    return [join(["True type-II: ", tag("b", "none exists"), never, _listed(scene, low, high), "."])]


def _learned(scene: Scene, name: str) -> Markup:
    point, (colour, label) = scene.construction, method_look(scene, name)
    found, rulers = point.learned[name], scene.output_rulers
    if len(found) > 1 and scene.one_input:
        answer = _listed(scene, found[:, 0], found[:, 0])
    else:
        answer = join([_one_point(scene, found[0]), f", and {len(found) - 1} more on the map" * (len(found) > 1)])
    aim, wanted = (named_values(rulers, np.atleast_1d(each)) for each in (point.aims[name], point.wanted))
    aiming = f" (by its own samples it aims at {aim})" * (aim != wanted)
    return join([_label(colour, "●" if name == scene.method else "◆", label), answer, aiming, "."])
