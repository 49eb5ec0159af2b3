"""Every step of a run in each of a replay's views, under each choice that its reader can make."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from oppapp.charts.chart import Picture
from oppapp.charts.recorder import Recorder, grids_of
from oppapp.charts.reel import Part, Reel
from oppapp.state.notes import scene_notes
from oppapp.state.scene import ERROR_MODES, WORDINGS, Focus, Scene
from oppapp.views import VIEWS
from oppapp.views.backdrop import noticeable_firing
from oppapp.views.readout import readout
from oppcore.analysis.runs import Run

VIEW_NAMES = ("figure1", "pairs", "rules", "errors", "lineage", "events")
RINGED_VIEW = "pairs"  # where a selected rule's samples get rings
_STEPS_IN_A_REEL = 20  # a phone unpacks one reel at a time
_SHARES = {1: np.linspace(0.05, 0.95, 7), 2: np.linspace(0.15, 0.85, 3)}  # of each input plotted: the points on offer
_ROOM_TO_SPARE = 0.9


class Option(NamedTuple):
    label: str
    focus: dict[str, Any]  # the parts of `Focus` that it sets
    place: tuple[float, ...] = ()  # for a point: where a click finds it, along each input plotted


class Film:
    """A frame is named by its view, its step, and the number of the option taken in each of the view's choices."""

    def __init__(self, run: Run, step: int, focus: Focus) -> None:
        # The page itself picks out the selected rule: recording each rule's selection would take ten times as long.
        self.run, self.rule = run, focus.rule
        self.opening = Scene.of(run, step, replace(focus, rule=None))
        self.choices = {
            "point": _points(self.opening),
            "errors": [Option(mode, {"errors": mode}) for mode in ERROR_MODES],
            "wording": [Option(wording, {"wording": wording}) for wording in WORDINGS],
        }
        self.recorders = {name: Recorder(name) for name in VIEW_NAMES}
        for name, recorder in self.recorders.items():
            recorder.parts(VIEWS[name].picture(self.opening))
        self.reels: list[tuple[list[int], str]] = []  # each with its steps

    def choices_of(self, view: str) -> list[str]:
        return [name for name in self.choices if name in VIEWS[view].depends]

    def first_option(self, choice: str) -> int:
        focus = self.opening.focus
        return next(n for n, option in enumerate(self.choices[choice]) if replace(focus, **option.focus) == focus)

    def shoot(self, most_bytes: int, progress: Callable[[int, int], None]) -> None:
        """Record every step, or as many as fit."""
        last = len(self.run.stops) - 1
        count = last + 1
        while True:
            steps = sorted({self.opening.step, *np.linspace(0, last, count).round().astype(int).tolist()})
            expected = self._record(steps, most_bytes, progress)
            if expected <= most_bytes:
                return
            if count <= 2:
                raise ValueError("Even the first and last steps of this run are too large for a replay.")
            count = max(int(count * _ROOM_TO_SPARE * most_bytes / expected), 2)

    def _record(self, steps: list[int], most_bytes: int, progress: Callable[[int, int], None]) -> float:
        """From the end, where frames are largest, so as to give up early. Returns the size, or what it would be."""
        self.reels, size, done = [], 0, 0
        for start in reversed(range(0, len(steps), _STEPS_IN_A_REEL)):
            own, reel = steps[start : start + _STEPS_IN_A_REEL], Reel()
            for frame, parts in self._frames(own):
                progress(done, len(steps))
                reel.add(frame, parts)
            self.reels.insert(0, (own, reel.packed()))
            size, done = size + len(self.reels[0][1]), done + len(own)
            at_this_rate = size * len(steps) / done
            if (size + at_this_rate) / 2 > most_bytes:  # the earlier frames may be half as large
                return at_this_rate
        return size

    def _frames(self, steps: list[int]) -> Iterator[tuple[str, dict[str, Part]]]:
        scenes = [self.opening.at(step) for step in steps]
        for scene in scenes:
            notes = " ".join(scene_notes(scene))
            yield f"bar {scene.step}", {"readout": Part(str(readout(scene))), "notes": Part(notes)}
        for name, recorder in self.recorders.items():
            for taken in product(*(enumerate(self.choices[choice]) for choice in self.choices_of(name))):
                changes = {part: value for _, option in taken for part, value in option.focus.items()}
                for scene in scenes:
                    picture = VIEWS[name].picture(replace(scene, focus=replace(scene.focus, **changes)))
                    frame = " ".join(map(str, [name, scene.step, *(number for number, _ in taken)]))
                    yield frame, recorder.parts(picture, targets=True)
                    if name == RINGED_VIEW:
                        yield frame, _ring_parts(scene, picture)


def _ring_parts(scene: Scene, picture: Picture) -> dict[str, Part]:
    """Where each chart has its samples, and a bit for each rule and sample that says whether to ring it."""
    if not scene.has_rules:
        return {}
    bits = np.packbits(noticeable_firing(scene).T, bitorder="little")
    parts = {"members": Part({"rules": scene.rules.ids.astype("<i4"), "bits": bits})}
    for name, chart in picture.charts.items():
        for samples in (layer.data for layer in chart.layers if layer.label == "samples"):
            places = {"x": chart.x.position(samples["x"]), "y": chart.y.position(samples["y"])}
            parts[f"{RINGED_VIEW}/{name}/rings"] = Part(places, grids_of(chart))
    return parts


def _points(scene: Scene) -> list[Option]:
    """The chosen point and an even spread of others, in order. Where f is unknown, each is the nearest row."""
    axes = scene.axes
    spreads = [scene.scales[axis].between(scene.bounds[axis], _SHARES[len(axes)]).tolist() for axis in axes]
    others = [scene.dragged(dict(zip(axes, values, strict=True))) for values in product(*spreads)]
    options = {}
    for focus in (*others, scene.focus):
        x = replace(scene, focus=focus).start
        label = ", ".join(f"{scene.inputs[axis]} = {scene.input_rulers[axis].text(x[axis])}" for axis in axes)
        place = tuple(float(scene.scales[axis].position(x[axis])) for axis in axes)
        options[place] = Option(label, {"point": focus.point, "row": focus.row}, place)
    return [options[place] for place in sorted(options)]
