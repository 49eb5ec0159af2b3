"""Play, the steps and events to go to, speed, the timeline, and the figures of the moment."""

from typing import Any

from oppapp.state.lab import LabState
from oppapp.state.pace import SPEEDS
from oppapp.views.readout import readout
from oppapp.widgets.inputs import Buttons, Menu, PlayButton, Slider
from oppapp.widgets.layout import box
from oppapp.widgets.text import Text

_SHORT_LABELS = {"Step back": "Back", "Previous event": "‹ Event", "Next event": "Event ›"}


def _readout_styles(labels: list[str]) -> dict[str, str]:
    """Room for the methods' names, which for a user's own can be long. It goes to a line of its own if need be."""
    width = max(400, 230 + 7 * len("".join(labels)))
    return {"flex": f"2 1 {width}px", "min-width": "0"}


class PlaybackBar:
    def __init__(self, lab: LabState) -> None:
        self._lab = lab
        self.play = PlayButton(lab.toggle_play, align="end")
        moves = {
            "Reset": lambda: lab.go_to(0),
            "Step back": lambda: lab.go_to(lab.step - 1),
            "Step": lambda: lab.go_to(lab.step + 1),
            "Previous event": lambda: lab.skip_to_event(-1),
            "Next event": lambda: lab.skip_to_event(1),
            "Change f": lab.change_f,
        }
        self.moves = Buttons(moves, "outlined", labels=_SHORT_LABELS, align="end", css_classes=["below"])
        place: dict[str, Any] = {"width": 84, "margin": 0, "align": "end"}
        self.speed = Menu("Speed", SPEEDS, "", lambda speed: lab.param.update(speed=speed), lab.speed, **place)
        self.timeline = Slider(
            "Timeline", lab.go_to, margin=(0, 8), align="center", styles={"flex": "1 1 70px", "min-width": "0"}
        )
        self.readout = Text(steady=True, styles=_readout_styles([]), align="center", css_classes=["below"])
        self.layout = box("playback", self.play, self.moves, self.speed, self.timeline, self.readout)

    def draw(self) -> None:
        lab = self._lab
        self.play.show(playing=lab.playing)
        if lab.snapshot:
            last = lab.snapshot.last_step
            self.timeline.change(last=last, position=lab.step, disabled=not last)
            idle = [] if lab.snapshot.scene.has_rules else ["Previous event", "Next event"]
            self.moves.change(disabled=idle + ["Change f"] * (not lab.can_change_f))
            labels = [model.method_.label for model in lab.snapshot.scene.models.values()]
            self.readout.change(styles=_readout_styles(labels))
            self.readout.show(readout(lab.snapshot.scene, lab.progress))
        else:
            self.timeline.change(disabled=True)
            self.moves.change(disabled=[name for name in self.moves.names if name != "Reset"])
            self.readout.show(lab.progress)
