"""Move a problem's optimum off centre, where mirroring the inputs has no built-in advantage."""

import numpy as np

from oppcore.checks import Array, as_seed, spans
from oppcore.optimize.evolution import DifferentialEvolution
from oppcore.optimize.runs import advance, as_objective
from oppcore.problems.catalogue import as_problem
from oppcore.problems.problem import Problem
from oppcore.problems.sampling import from_unit

_SCOUTING_EVALS = 500  # enough to tell on which side of the centre the optimum lies
_CENTRAL = 0.01  # of the width: an optimum this near the centre may go to either side
_LEAST_SLIDE, _MOST_SLIDE = 0.15, 0.25  # of the width: clearly off centre, yet no side is squeezed flat


def shifted(problem: Problem | str, seed: int | None = 0) -> Problem:
    """The same landscape on the same bounds, with its centre slid 15 to 25% of the way along each input.

    Each axis is stretched smoothly and its ends stay put, so no output is gained or lost and the function is
    never asked outside its bounds. A search of 500 evaluations picks the side that takes the optimum outward.

    Parameters
    ----------
    problem : Problem or str
    seed : int or None, default 0

    Returns
    -------
    Problem
    """
    problem = as_problem(problem)
    bounds = problem.bounds
    seed = as_seed(seed, "seed")
    low, width = bounds[:, 0], spans(*bounds.T)
    scout = DifferentialEvolution(bounds, seed=seed)
    for _ in advance(scout, as_objective(problem), _SCOUTING_EVALS):
        pass
    offset = (scout.best_x - low) / width - 0.5
    rng = np.random.default_rng(seed)
    side = np.where(np.abs(offset) > _CENTRAL, np.sign(offset), rng.choice([-1, 1], len(bounds)))
    centre = 0.5 + side * rng.uniform(_LEAST_SLIDE, _MOST_SLIDE, len(bounds))

    def func(X: Array) -> Array:
        share = np.clip((X - low) / width, 0, 1)
        # Takes 0, centre and 1 to 0, ½ and 1.
        before, after = share * (1 - centre), (1 - share) * centre
        return problem(from_unit(before / (before + after), bounds))

    moved = Problem(func, bounds, name=f"{problem.name}, off centre", summary=problem.summary, batched=True)
    moved.inputs, moved.output = problem.inputs, problem.output
    return moved
