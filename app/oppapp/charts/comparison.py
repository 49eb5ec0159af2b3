"""The plot of what `oppcore.compare` measures."""

from itertools import cycle
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd

from oppapp.charts.colours import METRIC_LABELS, label_of, method_colours
from oppapp.charts.holoviews import FONT_SIZES, MARKERS, plain_title, use_bokeh
from oppcore.checks import quote
from oppcore.experiments import summarize

_ROUNDING = 1e-16  # a log axis has no zero


def plot_comparison(table: pd.DataFrame, metric: str = "miss") -> hv.Overlay | hv.Layout:
    """Draw error against budget: each method's mean over the seeds, with its 95% interval.

    Parameters
    ----------
    table : DataFrame
        From `oppcore.compare`.
    metric : str, default "miss"
        The column to draw, such as "distance" or "seconds".

    Returns
    -------
    holoviews.Overlay or holoviews.Layout
        One chart, or one per problem and scheme. Both axes are logarithmic; an interval that reaches 0 runs to the
        bottom.
    """
    summary = summarize(table, metric)
    if summary.empty:
        raise ValueError(f"No run has a value of {quote(metric)}; with several inputs, draw the 'miss'.")
    use_bokeh()
    colours = method_colours(summary["method"])
    markers = dict(zip(colours, cycle(MARKERS)))
    several_schemes = summary["scheme"].nunique() > 1
    charts = [
        _chart(part, colours, markers, METRIC_LABELS.get(metric, metric)).opts(
            title=plain_title(f"{problem}, {scheme}" if several_schemes else str(problem))
        )
        for (problem, scheme), part in summary.groupby(["problem", "scheme"], sort=False)
    ]
    return charts[0] if len(charts) == 1 else hv.Layout(charts).cols(2).opts(shared_axes=False, toolbar=None)


def _chart(summary: pd.DataFrame, colours: dict[str, str], markers: dict[str, str], y_label: str) -> hv.Overlay:
    floor = max(summary["mean"].min(), _ROUNDING) / 4
    elements: list[Any] = []
    for name, part in summary.sort_values("budget", kind="stable").groupby("method", sort=False):
        budget, label, colour = part["budget"].to_numpy(float), label_of(name), colours[name]
        mean, low, high = (np.maximum(part[column].to_numpy(float), floor) for column in ("mean", "low", "high"))
        known, tips = np.isfinite(low), [("budget", "@budget"), ("mean", "@mean")]
        bars = hv.Segments((budget[known], low[known], budget[known], high[known]), ["budget", "error", "to", "high"])
        elements += [
            bars.opts(color=colour, line_width=5, alpha=0.3),
            hv.Curve((budget, mean), "budget", "error", label=label).opts(color=colour),
            hv.Scatter((budget, mean, part["mean"]), "budget", ["error", "mean"], label=label).opts(
                color=colour, marker=markers[name], size=8, hover_tooltips=tips
            ),
        ]
    budgets = sorted(summary["budget"].unique().tolist())
    return hv.Overlay(elements).opts(
        logx=True,
        logy=True,
        xlim=(budgets[0] / 1.2, budgets[-1] * 1.2),
        ylim=(floor, 2 * max(summary[["mean", "high"]].max().max(), floor)),
        xticks=[(budget, f"{budget:,}") for budget in budgets],
        xlabel="samples",
        ylabel=y_label,
        frame_width=260,
        frame_height=230,
        legend_position="right",
        legend_opts={"border_line_alpha": 0, "margin": 0, "padding": 4},
        fontsize=FONT_SIZES,
        toolbar=None,
        active_tools=[],
        shared_axes=False,
    )
