"""A run as one HTML file that plays without a server or a network."""

import os
from collections.abc import Callable
from dataclasses import replace

from numpy.typing import ArrayLike

from oppapp.export.replay.film import Film
from oppapp.export.replay.page import Preface, replay_page
from oppapp.state.lab import ActiveRun, Snapshot
from oppapp.state.lessons import LESSONS
from oppapp.state.scene import Focus, Scene
from oppcore.analysis.runs import Run
from oppcore.checks import look_up, quote
from oppcore.files import write_atomically

_MOST_BYTES = 9_500_000  # under the 10 MB that mail and course sites commonly take


def save_replay(
    run: Run | str, path: str | os.PathLike[str], *, x: ArrayLike | None = None, question: str = "", answer: str = ""
) -> None:
    """Write a whole run as one HTML file of under 10 MB, which plays offline in any browser.

    It opens at the step that the run has reached; the run itself is not advanced. If all steps would not fit,
    evenly spaced ones are kept, and the page says so. The file shows the samples to anyone who has it.

    Parameters
    ----------
    run : Run or str
        A run, or the name of one of the dashboard's lessons, such as "three", which comes with its question.
    path : str or path
        Its name ends in .html.
    x : array-like of shape (d,), optional
        The point whose opposites are shown at first. It can be moved among a few more.
    question, answer : str, optional
        Plain text above the charts. The answer is hidden until it is clicked.
    """
    if not isinstance(path, str | os.PathLike) or not os.fspath(path).lower().endswith((".html", ".htm")):
        raise ValueError(f"The replay's file is {quote(path)}; end its name in .html.")
    if not isinstance(question, str) or not isinstance(answer, str):
        raise ValueError(f"question is {quote(question)} and answer is {quote(answer)}; give both as text.")
    if isinstance(run, str):
        lesson = look_up(LESSONS, run, "lesson")
        active = ActiveRun(lesson.request)
        run, step, focus, preface = active.run, active.first_step, lesson.request.focus or Focus(), Preface.of(lesson)
    elif isinstance(run, Run):
        step, focus, preface = len(run.frames) - 1, Focus(), Preface()
    else:
        raise ValueError(f"run is {quote(run)}; give a Run, such as oc.Run('f4'), or the name of a lesson.")
    if x is not None:
        focus = replace(focus, point=Focus.at(x, run.X.shape[1]).point)
        Scene.of(run, len(run.frames) - 1, focus).checked()
    preface = Preface(preface.title, question or preface.question, answer or preface.answer)
    write_atomically(path, _replay_html(run, step, focus, preface))


def replay_of_screen(snapshot: Snapshot, progress: Callable[[int, int], None]) -> str:
    run = snapshot.run
    if len(run.stops) <= snapshot.last_step:  # the end of a long table, shown without the stream before it
        run = snapshot.settings.start(run.source)
    lesson = LESSONS.get(snapshot.lesson)  # once the change that it invites is made, its question no longer fits
    preface = Preface.of(lesson) if lesson and lesson.request.settings == snapshot.settings else Preface()
    return _replay_html(run, snapshot.step, snapshot.scene.focus, preface, progress)


def _replay_html(
    run: Run, step: int, focus: Focus, preface: Preface, progress: Callable[[int, int], None] = lambda *_: None
) -> str:
    """The page, opening at this step and focus. ``progress`` hears how many steps are done, of how many."""
    whole = run.copy()
    while not whole.finished:
        progress(0, 0)
        whole.advance()
    return replay_page(Film(whole, step, focus), preface, _MOST_BYTES, progress)
