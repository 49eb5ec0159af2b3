"""HoloViews plots of the experiments, for the Paper and Optimise pages and for notebooks."""

from itertools import cycle
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from oppapp.charts.colours import OPPOSITION_COLOURS, PUBLISHED, TRUTH, label_of, method_colours
from oppapp.charts.holoviews import FONT_SIZES, MARKERS, plain_title, use_bokeh
from oppcore.analysis.naming import TYPE1
from oppcore.experiments import published_guess_errors, published_table1
from oppcore.fuzzy.numerals import number_text
from oppcore.optimize import OPPOSITIONS

_FLOOR, _TABLE_FLOOR = 1e-13, 1e-4  # a log axis has no zero


def _finish(elements: list[Any], **options: Any) -> hv.Overlay:
    frame: dict[str, Any] = {
        "responsive": True,
        "height": 320,
        "legend_position": "right",
        "toolbar": None,
        "shared_axes": False,
        "active_tools": [],  # without a toolbar there is no way back from a zoom
        "legend_opts": {"border_line_alpha": 0, "margin": 2, "padding": 4, "spacing": 0, "background_fill_alpha": 0},
        "fontsize": FONT_SIZES,
    }
    frame["backend_opts"] = {"plot.output_backend": "canvas"}  # WebGL is slow to start, and these are small
    return hv.Overlay(elements).opts(**{**frame, **options})


def plot_table1(measured: pd.DataFrame | None = None) -> hv.Overlay:
    """Draw each cell of Table I: the published means as rings, and the measured ones as dots.

    Parameters
    ----------
    measured : DataFrame, optional
        From `oppcore.experiments.table1`.

    Returns
    -------
    holoviews.Overlay
    """
    use_bokeh()

    def marks(table: pd.DataFrame, column: str, label: str) -> hv.Scatter:
        cells = table["function"] + " " + table["scheme"]
        points = cells, np.maximum(table[column], _TABLE_FLOOR), table[column]
        tips = [("cell", "@cell"), (label, "@value")]
        return hv.Scatter(points, "cell", ["mean", "value"], label=label).opts(hover_tooltips=tips)

    published = published_table1()
    elements = [
        marks(published, f"published_{kind}_mean", f"published {name}").opts(
            size=13, fill_alpha=0, line_width=1.5, color=PUBLISHED, marker=marker
        )
        for kind, name, marker in (("type1", TYPE1, "square"), ("type2", "type-II", "circle"))
    ]
    groups = [] if measured is None else list(measured.groupby("method", sort=False))
    colours = method_colours(name for name, _ in groups)
    for (name, table), marker in zip(groups, cycle(MARKERS)):
        elements.append(
            marks(table, "mean", f"measured: {label_of(name)}").opts(size=7, color=colours[name], marker=marker)
        )
    return _finish(
        elements,
        logy=True,
        xrotation=90,
        xlabel="function and scheme",
        ylabel=f"mean distance\n({_TABLE_FLOOR:g} or less at the foot)",
    )


def plot_evolving(errors: pd.DataFrame) -> hv.Overlay:
    """Draw the running mean and std of the error, one pair of lines per run, as in Figures 3 and 4.

    Parameters
    ----------
    errors : DataFrame
        From `oppcore.experiments.evolving_errors`.

    Returns
    -------
    holoviews.Overlay
    """
    use_bokeh()
    elements, colours = [], method_colours(errors["method"])
    learned = errors[errors["method"] != TYPE1]
    several = learned["method"].nunique() > 1
    for (name, _), run in learned.groupby(["method", "run"], sort=False):
        own, spread_colour = (f"{label_of(name)}: ", colours[name]) if several else ("", TRUTH)
        for column, label, colour, dash in (
            ("running_mean", f"{own}mean", colours[name], "solid"),
            ("running_std", f"{own}standard deviation", spread_colour, "dashed"),
        ):
            curve = hv.Curve((run["samples"], run[column]), "samples", "error", label=label)
            elements.append(curve.opts(color=colour, line_dash=dash, tools=["hover"]))
    return _finish(elements, xlabel="samples seen", ylabel="running error", ylim=(0, None))


def plot_guesses(errors: pd.DataFrame) -> hv.Overlay | hv.Layout:
    """Draw the mean f at each kind of point: a dot for each measured run, and a ring for each published one.

    Parameters
    ----------
    errors : DataFrame
        From `oppcore.experiments.guess_errors`.

    Returns
    -------
    holoviews.Overlay or holoviews.Layout
        One chart per function.
    """
    use_bokeh()
    charts = [_guesses_chart(function, table) for function, table in errors.groupby("function", sort=False)]
    if len(charts) == 1:
        return charts[0]
    return hv.Layout(charts).cols(2).opts(shared_axes=False, toolbar=None, sizing_mode="stretch_width")


def _guesses_chart(function: str, measured: pd.DataFrame) -> hv.Overlay:
    def marks(kind: str, means: pd.Series, label: str, **style: Any) -> hv.Scatter:
        points = hv.Scatter(([kind] * len(means), means), "point", "f", label=label)
        return points.opts(hover_tooltips=[(label, "@f")], **style)

    published = published_guess_errors().query("function == @function")
    elements = [
        marks(kind, published[f"published_{column}_mean"], "published", size=14, fill_alpha=0, color=PUBLISHED)
        for column, kind in (("guess", "guess"), ("type2", "type-II"), ("type1", TYPE1))
        if len(published)
    ]
    colours = method_colours(measured["point"]) | {"guess": TRUTH}
    for name, runs in sorted(measured.groupby("point", sort=False), key=lambda group: group[0] == TYPE1):
        kind = name if name in ("guess", TYPE1) else "type-II"
        elements.append(marks(kind, runs["mean"], label_of(name), size=6, color=colours[name]))
    positive = bool((measured["mean"] > 0).all())
    title = plain_title(function)
    return _finish(elements, title=title, xlabel="", ylabel="mean f", logy=positive, padding=0.1, height=250)


def plot_convergence(curves: pd.DataFrame) -> hv.Overlay:
    """Draw the best value against evaluations: the median over seeds, with a band between the quartiles.

    Parameters
    ----------
    curves : DataFrame
        From `oppcore.optimize.convergence`.

    Returns
    -------
    holoviews.Overlay
    """
    use_bokeh()
    quartiles = curves[["lower", "median", "upper"]]
    lowest = min(quartiles["lower"].min(), 0)  # a log axis has no negative values
    heights = np.maximum(quartiles - lowest, _FLOOR * max(-lowest, 1))
    elements, colours = [], method_colours(curves["opposition"]) | OPPOSITION_COLOURS
    for name, table in curves.groupby("opposition", sort=False):
        lower, median, upper = heights.loc[table.index].to_numpy().T
        colour, x = colours[name], table["evaluations"]
        label = OPPOSITIONS[name].label if name in OPPOSITIONS else name  # or one of the user's own
        elements += [
            hv.Area((x, lower, upper), "evaluations", ["best", "upper"]).opts(color=colour, alpha=0.15, line_alpha=0),
            hv.Curve((x, median), "evaluations", "best", label=label).opts(color=colour, tools=["hover"]),
        ]
    label = f"best value so far, above {number_text(lowest)}" if lowest < -_FLOOR else "best value so far"
    limits = heights["lower"].min() / 2, heights["upper"].max() * 2
    return _finish(elements, logy=True, ylabel=label, ylim=limits, legend_position="top_right")
