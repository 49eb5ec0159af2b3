"""Any view, or the whole dashboard, as one line in a notebook."""

from typing import Any

from oppapp.charts.holoviews import use_bokeh
from oppapp.charts.printed import screen_picture
from oppapp.pages.dashboard import Dashboard
from oppapp.runtime.notebooks import leave_picture
from oppapp.runtime.updates import UpdateQueue
from oppapp.state.lab import LabState, RunRequest
from oppapp.state.links import Link
from oppapp.state.scene import Focus
from oppapp.state.settings import FILE, FORMULA, Settings
from oppapp.views import VIEWS
from oppapp.widgets.layout import box, stack
from oppapp.widgets.workspace import Workspace
from oppcore.checks import as_count, look_up, quote
from oppcore.problems.dataset import Dataset
from oppcore.problems.problem import Problem

Source = str | Problem | Dataset


def _request(function: Source, x: Any, step: int | None, settings: dict[str, Any]) -> RunRequest:
    if not isinstance(function, Source):
        raise ValueError(f"function is {quote(function)}; give a name such as 'f4', a Problem or a Dataset.")
    own = None if isinstance(function, str) else function
    name = FILE if own else FORMULA if "formula" in settings else function
    defaults = Settings().for_table(own) if isinstance(own, Dataset) else Settings()
    chosen = defaults.changed(function=name, **settings)
    focus = Focus.at(x, chosen.source(own).n_inputs)
    return RunRequest(chosen, own, None if step is None else as_count(step, "step", 0), focus)


def show(view: str, function: Source = "figure1", *, x: Any = None, step: int | None = None, **settings: Any) -> Any:
    """Show one live view, with its Play controls.

    Parameters
    ----------
    view : str
        "figure1", "pairs", "rules", "errors", "lineage", "events", "story", "inference", or the Ask page's "answer",
        "trust" or "grounds".
    function : str, Problem or Dataset, default "figure1"
        A key of `oppcore.PROBLEMS`, or a problem or table of your own.
    x : array-like of shape (d,), optional
        The point whose opposites are shown.
    step : int, optional
        How far into the stream the view opens.
    **settings
        The dashboard's: scheme, method, compare, clusters, budget, first_batch, noise, design, ends, known_range,
        shuffle, seed, and formula with bounds. ``method`` and ``compare`` may be scikit-learn regressors, and
        ``scheme`` a function.

    Returns
    -------
    panel.Column
        It displays itself as the last line of a cell.
    """
    use_bokeh()
    name = look_up({name: name for name in VIEWS}, view, "view")
    workspace = Workspace(LabState(request=_request(function, x, step, settings)), UpdateQueue())
    workspace.show({name: workspace.card(name)})
    card = stack(workspace.cards[name].layout, min_height=430)
    workspace.player.show_now()
    workspace.draw()
    layout = box("notebook", workspace.message, workspace.playback.layout, workspace.notes, card, max_width=1000)
    workspace.updates.root = layout
    return leave_picture(layout, lambda: screen_picture(workspace.figure(name)))


def show_dashboard(function: Source = "figure1", *, x: Any = None, step: int | None = None, **settings: Any) -> Any:
    """Show the whole dashboard.

    Parameters
    ----------
    function, x, step, **settings
        As for `show`.

    Returns
    -------
    panel_material_ui.Page
        It displays itself as the last line of a cell.
    """
    use_bokeh()
    dashboard = Dashboard(Link(_request(function, x, step, settings)))
    dashboard.page.param.update(height=900, sizing_mode="stretch_width")
    dashboard.updates.root = dashboard.page
    return leave_picture(dashboard.page, lambda: screen_picture(dashboard.workspace.figure("figure1")))
