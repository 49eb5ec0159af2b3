"""Controls for the chosen point, and for which two inputs are drawn. They do by keyboard what dragging does."""

from functools import partial
from typing import Any

import panel as pn

from oppapp.state.lab import LabState
from oppapp.state.rulers import read_point
from oppapp.state.scene import Scene
from oppapp.widgets.inputs import Menu, Slider, TextField
from oppapp.widgets.typed_focus import TypedFocus

_STOPS = 200


def _read_point(scene: Scene, text: str) -> dict[str, Any]:
    return {"point": read_point(scene.input_rulers, text), "row": None}


class PointControls:
    def __init__(self, lab: LabState) -> None:
        self._lab = lab
        self.sliders = [Slider("Point ①", partial(self._slide, which), last=_STOPS) for which in (0, 1)]
        self._typing = TypedFocus(lab)
        self.typed = TextField("Type the point", "", partial(self._typing.take, _read_point))
        self.axes: list[Any] = []
        self._axes_row = pn.Row(sizing_mode="stretch_width", margin=0, styles={"gap": "8px"}, visible=False)
        self.parts = [self._axes_row, *self.sliders, self.typed, self._typing.problem]

    def _slide(self, which: int, stop: int) -> None:
        if snapshot := self._lab.snapshot:
            axis = snapshot.scene.axes[min(which, len(snapshot.scene.axes) - 1)]
            scene = snapshot.scene
            self._lab.move_point({axis: float(scene.scales[axis].between(scene.bounds[axis], stop / _STOPS))})

    def _choose_axis(self, which: int, axis: int) -> None:
        axes = list(self._lab.focus.axes or (self._lab.snapshot.scene.axes if self._lab.snapshot else (0, 1)))
        if axes[1 - which] == axis:
            axes.reverse()
        axes[which] = axis
        self._lab.look(axes=tuple(axes))

    def draw(self) -> None:
        if not (snapshot := self._lab.snapshot):
            return
        scene = snapshot.scene
        written = [ruler.text(x) for ruler, x in zip(scene.input_rulers, scene.start, strict=True)]
        if not self._typing.refused:
            self.typed.change(value=", ".join(written))
            self._typing.forget()
        self.sliders[1].change(visible=not scene.one_input)
        for slider, axis in zip(self.sliders, scene.axes, strict=False):
            low, high, point = scene.scales[axis].position([*scene.bounds[axis], scene.point[axis]]).tolist()
            position = round(_STOPS * (point - low) / ((high - low) or 1))
            text = f"{scene.inputs[axis]} = {written[axis]}"
            slider.change(position=position, text=text)
        many = len(scene.inputs) > 2
        if many and not self.axes:
            labels = enumerate(("Plot across", "Plot up"))
            self._axes_row.objects = self.axes = [
                Menu(label, [0], "", partial(self._choose_axis, which)) for which, label in labels
            ]
        self._axes_row.visible = many
        for menu, axis in zip(self.axes if many else [], scene.axes, strict=False):
            menu.offer(dict(enumerate(scene.inputs)))
            menu.value = axis
