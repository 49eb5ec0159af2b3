"""The dashboard, the notebook views and the command line of Opposites Lab.

In a notebook: ``show("figure1", function="f4")``, ``show_dashboard()`` or ``plot("type2", model, problem)``.
"""

# Imported on first use, so that the command line does not wait for Panel.
lazy from oppapp.charts.comparison import plot_comparison
lazy from oppapp.charts.experiments import plot_convergence, plot_evolving, plot_guesses, plot_table1
lazy from oppapp.course.exercises import Exercise
lazy from oppapp.export.figures import save_figure
lazy from oppapp.export.replay import save_replay
lazy from oppapp.notebook import show, show_dashboard
lazy from oppapp.views.plots import plot

__all__ = [
    "Exercise",
    "plot",
    "plot_comparison",
    "plot_convergence",
    "plot_evolving",
    "plot_guesses",
    "plot_table1",
    "save_figure",
    "save_replay",
    "show",
    "show_dashboard",
]
