"""Any scikit-learn regressor as a learner of f."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from sklearn.base import clone
lazy from sklearn.multioutput import MultiOutputRegressor
lazy from sklearn.utils import get_tags

from oppcore.checks import Array, Indices, squeezed
from oppcore.fuzzy.rulebase import RuleBase


class NoRulesError(ValueError, AttributeError):
    """Both kinds, so that ``hasattr(model, "rules_")`` is False and a view can show the message."""


@dataclass(frozen=True, eq=False)
class RegressorFit:
    regressor: Any
    n_rows: int
    n_outputs: int
    columns: tuple[str, ...] | None = None

    @property
    def rules(self) -> RuleBase:
        if not isinstance(rules := getattr(self.regressor, "rules_", None), RuleBase):
            raise NoRulesError(f"{type(self.regressor).__name__} has no rules; choose a fuzzy method to see some.")
        return rules

    def infer(self, X: Array) -> Array:
        if not len(X):  # scikit-learn refuses an empty table
            return np.empty((0, self.n_outputs))
        heights = np.asarray(self.regressor.predict(self._named(X)), dtype=float).reshape(len(X), self.n_outputs)
        if not np.isfinite(heights).all():
            point = X[np.isfinite(heights).all(axis=1).argmin()].tolist()
            raise ValueError(f"{type(self.regressor).__name__} predicts no number at {point}, so it cannot be solved.")
        return heights

    def _named(self, X: Array) -> Any:
        """A regressor that was fitted on a DataFrame expects one."""
        return _to_frame(X, self.columns or getattr(self.regressor, "feature_names_in_", None))


def _to_frame(X: Array, columns: Any) -> Any:
    return X if columns is None else pd.DataFrame(X, columns=list(columns))


@dataclass(frozen=True)
class RegressorLearner:
    """Fits clones, so that the caller's own regressor and every earlier fit stay as they are."""

    regressor: Any
    seed: int
    columns: tuple[str, ...] | None = None  # the inputs' names, if the user gave a DataFrame

    def learn(self, X: Array, Y: Array) -> RegressorFit:
        regressor = clone(self.regressor)
        if Y.shape[1] > 1 and not get_tags(regressor).target_tags.multi_output:
            regressor = MultiOutputRegressor(regressor)
        # Left at None, a random_state would draw from NumPy's global generator.
        unseeded = [
            name for name, value in regressor.get_params().items() if name.endswith("random_state") and value is None
        ]
        regressor.set_params(**dict.fromkeys(unseeded, self.seed % 2**32)).fit(
            _to_frame(X.copy(), self.columns), squeezed(Y).copy()
        )
        return RegressorFit(regressor, len(Y), Y.shape[1], self.columns)

    def update(self, fit: RegressorFit, X: Array, Y: Array, revised: Indices) -> RegressorFit:
        """Rules evolve. Any other regressor is fitted afresh: its partial_fit need not match its fit."""
        if not (hasattr(fit, "rules") and hasattr(fit.regressor, "partial_fit")):
            return self.learn(X, Y)
        new = slice(fit.n_rows, None)
        regressor = copy.deepcopy(fit.regressor).partial_fit(_to_frame(X[new], self.columns), squeezed(Y[new]))
        return RegressorFit(regressor, len(Y), Y.shape[1], self.columns)
