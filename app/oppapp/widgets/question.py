"""The Ask page's fields: where to start, what to reach, and what may not change."""

from functools import partial
from typing import Any

import numpy as np

from oppapp.charts.markup import tag
from oppapp.state.lab import LabState
from oppapp.state.rulers import read_number
from oppapp.state.scene import Scene
from oppapp.widgets.inputs import Buttons, Menu, TextField, switch
from oppapp.widgets.layout import box
from oppapp.widgets.text import Text
from oppapp.widgets.typed_focus import Reader, TypedFocus
from oppcore.opposites.methods import METHODS

_WIDTH = 160  # pixels: two fields fit side by side on a phone
_SOLVED = METHODS["inverse"]


class QuestionForm:
    def __init__(self, lab: LabState) -> None:
        self._lab = lab
        self._built_for: tuple | None = None
        self._typing = TypedFocus(lab)
        self.problem, self.only_opposites = self._typing.problem, Text()
        self._fields = box("beside")
        use_solved = Buttons({f"Use {_SOLVED.label}": partial(lab.configure, method=_SOLVED.name)}, "outlined")
        self._offer = box("beside", self.only_opposites, use_solved, visible=False)
        self.parts = [self._fields, self._offer, self.problem]

    def _build(self, scene: Scene) -> None:
        def field(label: str, help: str, read: Reader) -> TextField:
            return TextField(label, help, partial(self._typing.take, read), width=_WIDTH)

        rows = scene.pickable
        known_by = " or ".join(["Its number", *list(rows.id_columns())[:1]])
        self.row = field(f"Start from {rows.noun}", f"{known_by}.", _read_row)
        self.inputs = [field(name, "", partial(_read_input, axis)) for axis, name in enumerate(scene.inputs)]
        self.locks: list[Menu] = [
            switch(f"Lock {name}", "", partial(self._lock, axis), width=_WIDTH, margin=0)
            for axis, name in enumerate(scene.inputs)
        ]
        self.targets = [
            field(f"Target {name}", "Empty: the opposite.", partial(_read_target, output))
            for output, name in enumerate(scene.model.outputs_)
        ]
        pairs = zip(self.inputs, self.locks, strict=True)
        inputs = (box("field", *pair, width=_WIDTH, sizing_mode=None) for pair in pairs)
        self._fields.objects = [self.row, *inputs, *self.targets]

    def _lock(self, axis: int, locked: bool) -> None:
        others = set(self._lab.focus.locked) - {axis}
        self._lab.look(locked=tuple(sorted(others | {axis} if locked else others)))

    def draw(self) -> None:
        if not (snapshot := self._lab.snapshot):
            return
        scene, focus = snapshot.scene, self._lab.focus
        if (shape := (scene.pickable.dataset, scene.inputs, scene.model.outputs_)) != self._built_for:
            self._built_for = shape
            self._typing.forget()
            self._build(scene)
        self._offer.visible = scene.mines
        if scene.mines:
            only = f"{scene.model.method_.label} learns only each point's opposite"
            self.only_opposites.show(tag("p", f"{only}, so it can neither reach another target nor lock an input."))
        for axis, lock in enumerate(self.locks):
            lock.visible, lock.value = not (scene.mines or scene.one_input), axis in focus.locked
        for target in self.targets:
            target.visible = not scene.mines
        if not self._typing.refused and scene.focus == focus:
            self._show_values(scene)

    def _show_values(self, scene: Scene) -> None:
        self._typing.forget()
        rows = scene.pickable
        self.row.value = "" if scene.picked is None else f"{rows.noun} {rows.number(scene.picked)}"
        for field, ruler, value in zip(self.inputs, scene.input_rulers, scene.start, strict=True):
            field.value = ruler.text(value)
        for field, ruler, target in zip(self.targets, scene.output_rulers, _targets(scene), strict=True):
            field.value = "" if target is None else ruler.text(target)


def _targets(scene: Scene) -> list[float | None]:
    count = len(scene.model.outputs_)
    return [*scene.focus.target, *[None] * count][:count]


def _read_row(scene: Scene, text: str) -> dict[str, Any]:
    if not text.strip():
        return {"row": None, "point": tuple(scene.start.tolist())}
    return {"row": scene.pickable.find(text), "point": None}


def _read_input(axis: int, scene: Scene, text: str) -> dict[str, Any]:
    point = np.array(scene.start)
    point[axis] = scene.input_rulers[axis].read_within(text)
    return {"row": None, "point": tuple(point.tolist())}


def _read_target(output: int, scene: Scene, text: str) -> dict[str, Any]:
    targets = _targets(scene)
    opposite = text.strip().lower() in ("", "opposite")
    targets[output] = None if opposite else read_number(text, "The target is")
    return {"target": tuple(targets) if any(each is not None for each in targets) else ()}
