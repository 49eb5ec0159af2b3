"""Which steps Play shows, for how long, and how the browser may take that over."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from typing import NamedTuple, Protocol

from oppcore.analysis.runs import Run

SPEEDS = {2: "slow", 6: "medium", 20: "normal", 100: "fast"}  # in steps a second
NORMAL_SPEED = 20
_MOST_FRAMES_A_SECOND = 25
_FULL_SPEED_FROM = 40  # samples. Before, each one changes much, so Play gives it longer.
_LEAST_EARLY_SPEED = 4  # steps a second
_TABLE_SECONDS = 0.5  # for which a table stays during Play, so that it can be read


def _speed_at(run: Run, step: int, speed: float) -> float:
    return max(speed * min(int(run.stops[step]) / _FULL_SPEED_FROM, 1), min(speed, _LEAST_EARLY_SPEED))


def next_frame(run: Run, step: int, speed: float) -> tuple[int, float]:
    """The step to show after this one, and the seconds for which it stays. ``speed`` is in steps a second."""
    speed = _speed_at(run, step, speed)
    stride = math.ceil(speed / _MOST_FRAMES_A_SECOND)
    return min(step + stride, len(run.stops) - 1), stride / speed


def tables_are_due(run: Run, shown: int, step: int, speed: float) -> bool:
    """Whether Play replaces the tables of step ``shown`` at ``step``. By steps, so that a busy server makes no more."""
    return not 0 <= step - shown < _TABLE_SECONDS * _speed_at(run, shown, speed)


def all_frames(run: Run, speed: float) -> list[tuple[int, float]]:
    """Each `next_frame`, from the first step to the last."""
    frames, step = [], 0
    while step < len(run.stops) - 1:
        step, seconds = next_frame(run, step, speed)
        frames.append((step, seconds))
    return frames


class Playing(NamedTuple):
    """What a player hands to a projector."""

    run: Run
    reached: Callable[[int], None]  # to be told each step that the browser reports
    catch_up: Callable[[], Awaitable[None]]  # makes the snapshot of the step last reached
    interrupted: asyncio.Event  # set when the visitor changes something


class Projecting(Protocol):
    """What a player needs to know of a projector."""

    def suits(self, run: Run) -> bool: ...

    async def play(self, playing: Playing) -> None: ...
