"""The race between optimisers that some choices describe, for the Optimise page and the command line."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from oppapp.state.choices import CHOICES, RACE_SEEDS
from oppapp.state.lab import RunRequest
from oppapp.state.settings import FILE, FORMULA, Settings
from oppcore.optimize import OPPOSITIONS, convergence, shifted, trace
from oppcore.optimize.evolution import Generation
from oppcore.problems.catalogue import PROBLEMS
from oppcore.problems.problem import Problem

RACE_CHOICES = ("minimise", "evaluations", "first_seed", "off_centre", "race")
# Two inputs, so the map shows all of it; and no quadratic, which type-II's model would fit exactly.
_FAIR_PROBLEM = "ackley"
_EARLY_BATCHES = 8  # while the population still fills the map


@dataclass(frozen=True)
class Race:
    problem: Problem
    strategies: tuple[str, ...]
    evaluations: int
    first_seed: int
    settings: str  # all of the above, in words

    def curves(self, progress: Callable[[int, int], object] | None = None) -> pd.DataFrame:
        seeds = range(self.first_seed, self.first_seed + RACE_SEEDS)
        return convergence(self.problem, self.strategies, seeds, self.evaluations, progress)

    def first_run(self, strategy: str) -> list[Generation]:
        return trace(self.problem, strategy, self.evaluations, self.first_seed)

    def watched(self, wanted: str) -> str:
        return wanted if wanted in self.strategies else self.strategies[-1]


def functions_on_offer(request: RunRequest) -> list[str]:
    return [name for name in CHOICES["minimise"].options if name != FILE or isinstance(request.own, Problem)]


def race_arguments(request: RunRequest, choices: Mapping[str, Any]) -> dict[str, Any]:
    """What `set_up_race` takes. With no function chosen it is the Lab's, unless every strategy solves that at once."""
    asked = {name: choices[name] for name in RACE_CHOICES}
    settings, offered = request.settings, functions_on_offer(request)
    if asked["minimise"] not in offered:
        name = settings.function
        suits = name in offered and (name not in PROBLEMS or PROBLEMS[name].n_inputs > 1)
        asked["minimise"] = name if suits else _FAIR_PROBLEM
    defined_by = {FORMULA: {"formula": settings.formula, "bounds": settings.bounds}, FILE: {"own": request.own}}
    return asked | defined_by.get(asked["minimise"], {})


def set_up_race(
    minimise: str,
    race: tuple[str, ...],
    evaluations: int,
    first_seed: int,
    off_centre: bool,
    own: Problem | None = None,
    **typed: str,
) -> Race:
    if not race:
        raise ValueError("Tick at least one strategy.")
    problem = Settings().changed(function=minimise, **typed).source(own)
    assert isinstance(problem, Problem)
    named = f"{problem.formula} within {typed['bounds']}" if typed else problem.name
    seeds = CHOICES["first_seed"].options[first_seed]
    runners = ", ".join(OPPOSITIONS[name].label for name in race)
    settings = f"{named}{', off centre' * off_centre}; {evaluations:,} evaluations; seeds {seeds}; {runners}."
    return Race(shifted(problem, first_seed) if off_centre else problem, race, evaluations, first_seed, settings)


def batch_to_show(run: list[Generation], wanted: int | None) -> int:
    """Unless one is wanted, the largest early jump."""
    if wanted is None:
        return max(range(len(run))[:_EARLY_BATCHES], key=lambda batch: len(run[batch].opposites))
    return min(wanted, len(run) - 1)
