"""The figures of the moment: samples, rules, and each method's mean error."""

import numpy as np
from markupsafe import Markup

from oppapp.charts.markup import tag
from oppapp.state.scene import Scene
from oppapp.views.backdrop import method_look
from oppapp.views.errors import metric_label
from oppcore.analysis.evaluation import errors_from_range
from oppcore.analysis.truth import DISTANCE, Truth
from oppcore.fuzzy.numerals import count_text

_ROUNDING = 1e-12  # of the range: a smaller error is only the arithmetic's


def readout(scene: Scene, progress: str = "") -> Markup:
    run = scene.run
    assert run
    frame = run.frames[scene.step]
    rules = f" · {count_text(len(scene.rules), 'rule')}" if scene.has_rules else ""
    counts = tag("b", f"{frame.n_seen:,} / {len(run.y):,} samples{rules}")
    errors = []
    for name, mean in zip(scene.evaluation.names, frame.statistics[run.metric][0], strict=True):
        colour, label = method_look(scene, name)
        errors.append(
            tag("span", tag("i", style=f"background:{colour}"), f"{label} ", tag("b", _error_text(scene, mean)))
        )
    if scene.problem and (cost := _cost_of_the_range(scene)) != "0":
        why = "What perfect rules would still miss by, since the learner's min, max or mean is not f's own."
        errors.append(tag("span", "the range alone ", tag("b", cost), title=why, class_="quiet"))
    status = tag("b", progress) if progress else tag("span", f"Mean {metric_label(scene)}:", class_="quiet")
    return tag("div", tag("div", tag("span", counts), status), tag("div", *errors), class_="readout")


def _error_text(scene: Scene, error: float) -> str:
    unit = float(np.ptp(scene.bounds)) if scene.judge.metrics[0] == DISTANCE else 1.0
    return "0" if error < _ROUNDING * unit else f"{error:.3g}"


def _cost_of_the_range(scene: Scene) -> str:
    """The chosen method's error if it hit exactly what it aims at."""
    truth, evaluation = scene.judge, scene.evaluation
    assert isinstance(truth, Truth)
    opposites = evaluation.opposites[evaluation.names.index(scene.method)]
    costs = errors_from_range(truth, scene.model, opposites, evaluation.wanted, truth.extent(scene.model))
    return _error_text(scene, costs[truth.metrics[0]])
