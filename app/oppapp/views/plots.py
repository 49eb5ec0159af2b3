"""`plot`: one of the dashboard's charts as a HoloViews object."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import holoviews as hv
from numpy.typing import ArrayLike

from oppapp.charts.chart import Chart
from oppapp.charts.holoviews import overlay
from oppapp.state.scene import Scene
from oppapp.state.subjects import RegressorScene, Samples, scene_of
from oppapp.views import errors, figure1, fit, lineage, pairs, rule_limits, rules
from oppcore.checks import look_up
from oppcore.problems.problem import Problem

CHARTS: dict[str, Callable[[Scene], Chart]] = {
    "type1": figure1.type1_chart,
    "type2": figure1.type2_chart,
    "fit": fit.fit_chart,
    "pairs": pairs.links_chart,
    "opposites": pairs.opposites_chart,
    "rules": rules.models_chart,
    "terms": rules.terms_chart,
    "error along x": errors.along_input_chart,
    "errors": errors.history_chart,
    "running errors": lambda scene: errors.history_chart(scene, running=True),
    "lineage": lineage.lineage_chart,
    "rule count": lineage.count_chart,
    "error by rules": rule_limits.limits_chart,
}


def plot(
    kind: str, model: Any, problem: Problem | None = None, *, x: ArrayLike | None = None, samples: Samples | None = None
) -> hv.Overlay:
    """Draw one chart of a fitted model or regressor, or of a run as far as it has gone.

    Parameters
    ----------
    kind : str
        "type1", "type2", "fit", "pairs", "opposites", "rules", "terms" or "error along x". For a run, also "errors",
        "running errors", "lineage", "rule count" or "error by rules".
    model : OppositeLearner, Run or fitted regressor
        A regressor is drawn as it is, never fitted again. One without rules needs ``problem`` or ``samples``.
    problem : Problem, optional
        The truth to draw a model against. A run knows its own.
    x : array-like of shape (d,), optional
        The point whose opposites are shown.
    samples : (X, y), optional
        Those that a regressor was fitted on, since it keeps none.

    Returns
    -------
    holoviews.Overlay
        It composes with ``*`` and ``+``.

    Raises
    ------
    ValueError
        If the chart needs rules and the method has none, or needs a run and gets a model.
    """
    return overlay(titled_chart(kind, scene_of(model, problem, x, samples)))


def titled_chart(kind: str, scene: Scene) -> Chart:
    describe = look_up(CHARTS, kind, "chart")
    if describe is errors.along_input_chart and isinstance(scene, RegressorScene) and not scene.judged:
        raise ValueError("A regressor alone has nothing to be judged by; give its problem.")
    chart = describe(scene)
    method = scene.model.method_.label
    in_legend = any(layer.label == method for layer in chart.layers)
    title = kind.capitalize() if in_legend else f"{kind.capitalize()}: {method}"
    return replace(chart, title=chart.title or title)
