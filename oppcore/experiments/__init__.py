"""Fair comparisons, and the paper's three series. Measured and published figures never share a column."""

from oppcore.experiments.comparison import compare
from oppcore.experiments.evolving import evolving_errors
from oppcore.experiments.guesses import guess_errors, median_guess_errors
from oppcore.experiments.published import published_guess_errors, published_table1
from oppcore.experiments.summary import summarize
from oppcore.experiments.table1 import beside_published, table1

__all__ = [
    "beside_published",
    "compare",
    "evolving_errors",
    "guess_errors",
    "median_guess_errors",
    "published_guess_errors",
    "published_table1",
    "summarize",
    "table1",
]
