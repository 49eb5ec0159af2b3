"""eTS, the evolving Takagi-Sugeno scheme of Angelov and Filev that the paper's section III-B describes."""

from oppcore.fuzzy.ets.fit import ETSFit
from oppcore.fuzzy.ets.learner import ETS

__all__ = ["ETS", "ETSFit"]
