"""Errors: on held-out points, as the paper's running mean, or along the input."""

from functools import lru_cache

import numpy as np

from oppapp.charts.chart import Axis, Chart, Layer, Picture, dots, line
from oppapp.charts.colours import METRIC_LABELS, TRUTH
from oppapp.state.scales import BY_DECADES
from oppapp.state.scene import Scene
from oppapp.views.backdrop import METHOD_MARKERS, input_axis, method_colour, method_look, samples_axis
from oppapp.views.changes import change_marks, without_history
from oppapp.views.rule_marks import colours_of
from oppcore.analysis.evaluation import UNAVOIDABLE, misses, unavoidable_miss
from oppcore.analysis.truth import DISTANCE, MISS, CrossValidated, Truth
from oppcore.checks import Array
from oppcore.opposites.schemes import Scheme

_MOST_EVENTS = 300
_NOTICEABLE = 0.005  # of the range
_NOTICES = {
    "held-out": "Mean (solid) and std (dashed) on unseen points.",
    "running": "As in the paper: mean (solid) and std (dashed) so far, each sample judged before it is learned.",
    "along x": "The error at each held-out point now: largest where samples are scarce or opposites are several.",
}


def metric_label(scene: Scene) -> str:
    if scene.problem is None:
        return "cross-validated miss"
    return METRIC_LABELS[scene.judge.metrics[0]]


def draw(scene: Scene) -> Picture:
    mode = scene.focus.errors
    chart = along_input_chart(scene) if mode == "along x" else history_chart(scene, running=mode == "running")
    if isinstance(scene.judge, CrossValidated) and mode != "along x":
        return Picture({"errors": chart}, _table_notice(scene, scene.judge, mode))
    return Picture({"errors": chart}, _NOTICES[mode] + _range_remark(scene) * (mode == "held-out"))


def _table_notice(scene: Scene, judge: CrossValidated, mode: str) -> str:
    """The scatter is taken where the chosen method's answers lie, since it varies from place to place."""
    found, label = scene.evaluation, scene.model.method_.label
    alone = misses(found.reached[1], judge.trend_at(found.opposites[1]), judge.extent(scene.model)).mean()
    part = min(alone, found.errors[MISS][1].mean())  # by luck the method's own error may offset some
    scatter = f"For {label}, about {part:.2g} is the rows' own scatter." if part > _NOTICEABLE / 10 else ""
    notice = (
        _NOTICES[mode] if mode == "running" else f"Mean (solid) and std (dashed), as shares of the range. {scatter}"
    )
    return notice.strip() + without_history(scene)


def _range_remark(scene: Scene) -> str:
    """No rule can mend an error that comes from aiming at the wrong output, so say when most of it does."""
    if scene.problem is None:
        return ""
    off = misses(scene.model.opposite_output(scene.judge.y), scene.evaluation.wanted, scene.judge.extent(scene.model))
    matters = off.mean() > max(scene.evaluation.errors[MISS][1].mean() / 2, _NOTICEABLE)
    return " Much comes from not knowing f's range." * bool(matters)


def error_axis(scene: Scene, errors: Array, room: float = 0.09) -> tuple[Array, Axis]:
    """Errors raised to the rounding level, since a log axis has no zero, and whole decades with ``room`` below."""
    unit = 1.0 if scene.judge.metrics[0] == MISS else float(np.ptp(scene.bounds))
    errors = np.maximum(errors, 1e-15 * unit)
    known = np.log10(errors[np.isfinite(errors)]) if np.isfinite(errors).any() else np.log10([unit / 100, unit])
    low, high = 10 ** np.floor(known.min()), 10 ** np.ceil(known.max() + 0.05)
    return errors, Axis.around(metric_label(scene), low, high, BY_DECADES, margins=(room, 0.01))


def _from_zero(scene: Scene, errors: Array) -> tuple[Array, Axis]:
    """An even axis, as in the paper: a running std starts at 0, and the decades down to that would flatten the rest."""
    highest = float(np.nanmax(errors, initial=0)) or 1.0
    return errors, Axis.around(metric_label(scene), 0, highest, margins=(0.09, 0.05))


def history_chart(scene: Scene, *, running: bool = False) -> Chart:
    run = scene.run
    if run is None:
        raise ValueError("Errors over time need a Run; a single model has no history.")
    frames = run.frames[: scene.step + 1]
    seen = run.stops[: len(frames)]
    history = np.array([frame.statistics[run.metric] for frame in frames])
    history, up = _from_zero(scene, history[:, 2:]) if running else error_axis(scene, history[:, :2])
    layers: list[Layer] = change_marks(scene, up)
    type1, *methods = enumerate(scene.evaluation.names)
    for column, name in (type1, *reversed(methods)):  # the chosen one on top
        mean, std = history[:, :, column].T
        layers += [
            line(seen, std, method_colour(scene, name), width=1, dash="dashed"),
            line(
                seen,
                mean,
                *method_look(scene, name),
                width=2.5,
                hover={"samples": seen, "mean": mean, "std": std},
            ),
            dots(seen[-1], mean[-1], method_colour(scene, name), size=8),
        ]
    if scene.several_outputs and isinstance(scene.judge, Truth):
        floor = _unavoidable(scene.judge, scene.model.scheme_)
        if floor > _NOTICEABLE:
            layers.append(line(samples_axis(scene).range, floor, TRUTH, "least possible", dash="dotted"))
    if scene.has_rules:
        steps = run.history.steps(scene.step)[1:]
        marked = [(event.samples, event.rule) for step in steps for event in step.events if event.kind != "moved"]
        at, rules = np.array(marked[-_MOST_EVENTS:], dtype=np.intp).reshape(-1, 2).T
        hover = {"samples": at, "rule": rules}
        layers.append(dots(at, up.at(0.035), colours_of(rules), "rule events", size=7, marker="triangle", hover=hover))
    return Chart(layers, samples_axis(scene), up)


@lru_cache(maxsize=4)
def _unavoidable(truth: Truth, scheme: Scheme) -> float:
    extent = truth.own_extent
    return unavoidable_miss(truth, scheme(truth.y, extent), extent)[UNAVOIDABLE]


def along_input_chart(scene: Scene) -> Chart:
    axis = scene.axes[0]
    x, name = scene.judge.X[:, axis], scene.inputs[axis]
    errors, up = error_axis(scene, scene.evaluation.errors.get(DISTANCE, scene.evaluation.errors[MISS]))
    layers = [
        dots(
            x,
            values,
            *method_look(scene, method),
            size=5,
            marker=marker,
            hover={name: x, "error": values},
        )
        for method, values, marker in zip(scene.evaluation.names, errors, METHOD_MARKERS, strict=False)
    ]
    return Chart(layers, input_axis(scene, axis), up)
