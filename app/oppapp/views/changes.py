"""Marks of a changing f on the charts of time: when it changed, and when the learner noticed."""

import numpy as np

from oppapp.charts.chart import Axis, Layer, links
from oppapp.charts.colours import NEW, TRUTH
from oppapp.state.scene import Scene


def moments(scene: Scene) -> list[int]:
    """The samples after which f has changed so far."""
    timeline = scene.run and scene.run.timeline
    return [moment for moment in timeline.moments() if moment <= len(scene.model.y_)] if timeline else []


def at_once(scene: Scene) -> bool:
    """Whether the run has a single step, so that nothing was born, moved or ended."""
    return scene.run is not None and len(scene.run.stops) == 1


def without_history(scene: Scene) -> str:
    """Why a chart against the samples seen has a single step, if it does."""
    return " All rows were learned at once, so there is no history here." * at_once(scene)


def change_marks(scene: Scene, up: Axis) -> list[Layer]:
    """A line at each change, one along the top for as long as a drift lasts, and a dotted one at each discovery."""
    changed, noticed = moments(scene), [change.noticed for change in scene.model.changes_]
    if not (changed or noticed):
        return []
    bottom, top, near_top = up.at([0, 1, 0.985]).tolist()
    return [
        links(changed, bottom, changed, top, TRUTH, "f changes", width=2),
        links(*_drifts(scene, near_top), TRUTH, width=6, alpha=0.6),
        links(noticed, bottom, noticed, top, NEW, "noticed", width=1.5, dash="dotted"),
    ]


def _drifts(scene: Scene, height: float) -> tuple[np.ndarray, float, np.ndarray, float]:
    timeline, seen = scene.run and scene.run.timeline, len(scene.model.y_)
    spans = [(start, min(end, seen)) for start, end in timeline.drifts() if start < seen] if timeline else []
    starts, ends = np.reshape(spans, (-1, 2)).T
    return starts, height, ends, height
