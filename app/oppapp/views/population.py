"""An optimiser's population and its opposites, on the function's curve or map."""

import numpy as np

from oppapp.charts.chart import Axis, Chart, Picture, dots, line, links
from oppapp.charts.colours import ACCENT, NEW, OPPOSITION_COLOURS, STEP, TRUTH
from oppapp.charts.figure import Figure
from oppapp.charts.maps import shaded_map
from oppapp.state.race import Race
from oppapp.views.figures import picture_figure
from oppcore.analysis.inspection import output_grid
from oppcore.checks import Array
from oppcore.fuzzy.numerals import number_text
from oppcore.optimize import OPPOSITIONS
from oppcore.optimize.evolution import Generation
from oppcore.problems.problem import Problem

POPULATION_TITLE = "The population and its opposites"
_STEPS = {
    "start": "A new population is drawn",
    "evolve": "The population evolves",
    "jump": "Members jump to their opposites",
}


def draw_population(problem: Problem, generation: Generation, opposition: str = "", *, zoom: bool = False) -> Picture:
    """``opposition`` is the name of the strategy, where that is known."""
    flat, colour = problem.n_inputs == 1, OPPOSITION_COLOURS.get(opposition, ACCENT)
    strategy = OPPOSITIONS[opposition].label if opposition else "Differential evolution"

    def place(X: Array) -> tuple[Array, Array]:
        return X[:, 0], problem(X) if flat and len(X) else X[:, -1 if flat else 1]

    if flat:
        (x,), y = output_grid(problem, (0,))
        backdrop, ranges = [line(x, y, TRUTH, "f")], [tuple(problem.bounds[0]), (y.min(), y.max())]
    else:
        # Moving the optimum squeezes ripples together. A slice moves with the best point, so it must stay cheap.
        fineness = 2 if problem.n_inputs == 2 else 1
        (across, up), values = output_grid(problem, (0, 1), generation.best_x, fineness)
        backdrop = shaded_map(across, up, values, fineness)
        ranges = [tuple(pair) for pair in problem.bounds[:2]]
    members, opposed, opposites = map(place, (generation.population, generation.opposed, generation.opposites))
    if zoom:
        ranges = [_around(np.concatenate(values)) for values in zip(members, opposed, opposites, strict=True)]
    layers = [
        *backdrop,
        links(*opposed, *opposites, colour, "jumps", width=1, alpha=0.5),
        dots(*opposed, STEP, "before the jump", size=6, ring=True),
        dots(*members, STEP, "population", size=7, hover={"f": generation.values}),
        dots(*opposites, colour, "opposites", size=10, marker="diamond"),
        dots(*place(generation.best_x[None]), NEW, "best so far", size=14, ring=True),
    ]
    names = problem.inputs[0], "y" if flat else problem.inputs[1]
    chart = Chart(layers, Axis.around(names[0], *ranges[0]), Axis.around(names[1], *ranges[1]), kinds=("image",))
    caption = (
        f"{strategy} on {problem.name}. {_STEPS[generation.step]}. "
        f"After {generation.evaluations:,} evaluations the best value is {number_text(generation.best_value)}."
    )
    return Picture(
        {"map": chart},
        caption + (" The map is a slice through the best point." if problem.n_inputs > 2 else ""),
    )


def race_figure(race: Race, strategy: str, run: list[Generation], batch: int, *, zoom: bool) -> Figure:
    """One batch of a strategy's first run."""
    picture = draw_population(race.problem, run[batch], strategy, zoom=zoom)
    settings = f"Batch {batch + 1} of {len(run)}, seed {race.first_seed}. The race: {race.settings}"
    return picture_figure(POPULATION_TITLE, picture, settings)


def _around(values: Array) -> tuple[float, float]:
    margin = 0.1 * np.ptp(values) + 1e-7 * (np.abs(values).max() or 1)
    return float(values.min() - margin), float(values.max() + margin)
