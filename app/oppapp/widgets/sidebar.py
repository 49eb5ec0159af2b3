"""The sidebar: lessons, the main settings, the point, and more settings on request."""

from collections.abc import Callable, Collection

import panel as pn

from oppapp.runtime.updates import UpdateQueue
from oppapp.state.lab import LabState
from oppapp.state.lessons import LESSONS
from oppapp.widgets.clusters_chart import ClustersChart
from oppapp.widgets.inputs import Buttons, Menu
from oppapp.widgets.point_controls import PointControls
from oppapp.widgets.settings_controls import SettingsControls

_MAIN = ("function", "scheme", "method", "compare", "clusters", "budget")
_MORE = ("degree", "first_batch", "noise", "change", "memory", "design", "seed", "ends", "known_range", "shuffle")
CONTROLS = frozenset({"lesson", "point", *_MAIN, *_MORE})
_SHOW_MORE, _SHOW_FEWER = "More settings ▾", "Fewer settings ▴"


class Sidebar:
    def __init__(self, lab: LabState, updates: UpdateQueue, on_lesson: Callable[[str], None]) -> None:
        self._lab = lab
        titles = {
            "": "none: explore freely",
            **{name: f"{n}. {lesson.title}" for n, (name, lesson) in enumerate(LESSONS.items(), 1)},
        }
        self.lesson = Menu("Lesson", titles, "New here? Each takes a minute.", on_lesson)
        self.controls = [SettingsControls(lab, _MAIN)]
        self.pointer = PointControls(lab)
        self._more = Buttons(dict.fromkeys((_SHOW_MORE, _SHOW_FEWER), self._toggle_more), "plain")
        self._more.names = [_SHOW_MORE]
        self.clusters_chart = ClustersChart(lab, updates, lambda: updates.draw(self.draw))
        *above, budget = self.controls[0].widgets.values()
        box = {"sizing_mode": "stretch_width", "margin": 0}
        # These two hide their own parts when they have nothing to show.
        self._with_clusters, self._point = (
            pn.Column(self.clusters_chart.layout, **box),
            pn.Column(*self.pointer.parts, **box),
        )
        self.layout = pn.Column(self.lesson, *above, self._with_clusters, budget, self._point, self._more, **box)
        self._offered: Collection[str] = CONTROLS
        self._unfolded = False

    def show_only(self, offered: Collection[str]) -> None:
        """Hide the controls that do not act on the page. A short list needs no folding."""
        self._offered = offered
        folds = len(offered) > len(_MAIN) and any(name in offered for name in _MORE)
        shown = {name for name in offered if name not in _MORE or self._unfolded or not folds}
        if len(self.controls) == 1 and shown & set(_MORE):  # on first use: every widget slows the page's opening
            self.controls.append(SettingsControls(self._lab, _MORE))
            self.layout.extend(list(self.controls[1].widgets.values()))
        settings = [pair for controls in self.controls for pair in controls.widgets.items()]
        for name, part in [
            ("lesson", self.lesson),
            ("clusters", self._with_clusters),
            ("point", self._point),
            *settings,
        ]:
            part.visible = name in shown
        self._more.param.update(visible=folds, names=[_SHOW_FEWER if self._unfolded else _SHOW_MORE])

    def _toggle_more(self) -> None:
        self._unfolded = not self._unfolded
        self.show_only(self._offered)

    def show_lesson(self, name: str) -> None:
        self.lesson.value = name

    def draw(self) -> None:
        for controls in self.controls:
            controls.draw()
        self.clusters_chart.draw()
        self.controls[0].widgets["clusters"].change(help=self.clusters_chart.explanation())
        self.pointer.draw()
