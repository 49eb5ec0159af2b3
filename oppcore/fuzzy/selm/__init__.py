"""SELM: a structure evolving learning method, which grows rules by splitting regions."""

from oppcore.fuzzy.selm.boxes import BoxRules
from oppcore.fuzzy.selm.learner import MINED_OVERSHOOT, SELM, SELMFit

__all__ = ["MINED_OVERSHOOT", "SELM", "BoxRules", "SELMFit"]
