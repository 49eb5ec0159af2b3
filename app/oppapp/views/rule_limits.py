"""What the Clusters slider buys: the error against the number of rules."""

import numpy as np

from oppapp.charts.chart import Axis, Chart, dots, line
from oppapp.state.scene import Scene
from oppapp.views.backdrop import method_colour
from oppapp.views.errors import error_axis
from oppcore.analysis.rule_limits import LimitTrial, try_rule_limits

_SAME = 1e-6  # errors this close, relatively, differ by rounding


def limits_chart(scene: Scene, trials: list[LimitTrial] | None = None) -> Chart:
    """The ring is at the run's own limit. Without ``trials`` they are made now, which takes a fit each."""
    if trials is None:
        if scene.run is None:
            raise ValueError("The error by rules needs a Run; a single model has no held-out points.")
        scene.rules  # noqa: B018  (it raises if the method has none)
        trials = list(try_rule_limits(scene.run))
    limits, counts, errors = np.array([trial[:3] for trial in trials], dtype=float).T
    (errors,), up = error_axis(scene, errors[None], room=0.04)
    limit = scene.model.n_clusters
    own = (limits == limit) | ((counts == counts[-1]) & (counts < limits) & ((limit or np.inf) > limits))
    colour, hover = method_colour(scene, scene.method), {"rules": counts, "error": errors}
    layers = [
        line(counts, errors, colour),
        dots(counts, errors, colour, hover=hover),
        dots(counts[own], errors[own], colour, "this run's limit", size=13, ring=True),
    ]
    return Chart(layers, Axis("rules", (0, 1.08 * float(counts.max()) + 0.5), whole=True), up)


def what_the_limit_does(scene: Scene, trials: list[LimitTrial] | None) -> str:
    """A line for the slider, which says why if moving it would change nothing."""
    if not scene.has_rules:
        return f"No effect on {scene.model.method_.label}, which has no rules."
    count, limit = len(scene.rules), scene.model.n_clusters
    errors = [trial.error for trial in trials or []]
    if len(errors) > 1 and np.ptp(errors) <= _SAME * max(errors):
        proposals = scene.rules.proposals(scene.rules.centers)
        why = (
            "all rules propose the same"
            if np.allclose(proposals, proposals[:, :1])
            else "it is the same for any number"
        )
        return f"No effect on the error: {'one rule is enough' if count == 1 else why}."
    if limit is None:
        return f"No limit: the method chose {count}."
    if count < limit:
        pays = "1 rule pays" if count == 1 else f"{count} rules pay"
        return f"The most rules. So far only {pays}, so raising it changes nothing."
    return "The most rules. All are in use."
