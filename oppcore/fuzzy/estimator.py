"""The scikit-learn face of a rule learner."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from oppcore.checks import NO_ROWS, Array, as_numbers
from oppcore.fuzzy.learning import Fit, RuleLearner
from oppcore.fuzzy.rulebase import RuleBase
from oppcore.names import numbered


class BaseRuleRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Fit, go on fitting, and predict. A subclass names its options and makes a `RuleLearner` of them."""

    def _learner(self) -> RuleLearner:
        raise NotImplementedError

    def _learn(self, X: Array, Y: Array, *, resume: bool) -> Fit:
        """Keep the samples, because the learner revisits them."""
        learner = self._learner()
        if resume:
            X, Y = (np.concatenate(parts) for parts in zip(self._samples, (X, Y), strict=True))
        fit = learner.update(self.fit_, X, Y, NO_ROWS) if resume else learner.learn(X, Y)
        self._samples: tuple[Array, Array] = (X.copy(), Y.copy())
        return fit

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn rules, forgetting earlier samples.

        Parameters
        ----------
        X : array-like of shape (n, d)
        y : array-like of shape (n,) or (n, m)

        Returns
        -------
        self
        """
        return self._fit(X, y, resume=False)

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from more samples, keeping the rules found so far.

        Parameters
        ----------
        X : array-like of shape (n, d)
        y : array-like of shape (n,) or (n, m)

        Returns
        -------
        self
        """
        return self._fit(X, y, resume=hasattr(self, "fit_"))

    def _fit(self, X: Any, y: Any, *, resume: bool) -> Self:
        inputs, targets = check_X_y(X, y, dtype=float, multi_output=True, y_numeric=True, estimator=self)
        Y = as_numbers(targets, "y").reshape(len(inputs), -1)
        if resume:
            validate_data(self, X, reset=False, skip_check_array=True)
            if Y.shape[1] != self.n_outputs_:
                raise ValueError(f"y has {Y.shape[1]} columns, but the rules have {self.n_outputs_} outputs.")
        # Nothing is stored before this succeeds, so bad input leaves a fitted model as it was.
        self.fit_: Fit = self._learn(as_numbers(inputs, "X"), Y, resume=resume)
        if not resume:
            validate_data(self, X, reset=True, skip_check_array=True)
            self.n_outputs_: int = Y.shape[1]
            self._flat_output = targets.ndim == 1
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The rules' answer.

        Parameters
        ----------
        X : array-like of shape (n, d)

        Returns
        -------
        ndarray of shape (n,) or (n, m)
            Shaped as y was.
        """
        check_is_fitted(self)
        points = as_numbers(validate_data(self, X, reset=False, dtype=float), "X")
        answer = self.fit_.rules.infer(points)
        return answer[:, 0] if self._flat_output else answer

    @property
    def rules_(self) -> RuleBase:
        """The learned rules; they print as IF-THEN text."""
        check_is_fitted(self)
        inputs = getattr(self, "feature_names_in_", numbered("x", self.n_features_in_))
        return self.fit_.rules.named(inputs, numbered("y", self.n_outputs_))
