"""Differential evolution that can jump to opposites: of the inputs (type-I) or of the output (type-II)."""

from oppcore.optimize.evolution import DifferentialEvolution, Generation
from oppcore.optimize.oppositions import OPPOSITIONS, Opposition, get_opposition
from oppcore.optimize.recording import convergence, trace
from oppcore.optimize.runs import minimize, opposed_population
from oppcore.optimize.shifting import shifted

__all__ = [
    "OPPOSITIONS",
    "DifferentialEvolution",
    "Generation",
    "Opposition",
    "convergence",
    "get_opposition",
    "minimize",
    "opposed_population",
    "shifted",
    "trace",
]
