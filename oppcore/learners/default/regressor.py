"""The default learner as a scikit-learn regressor."""

from oppcore.checks import as_count, as_seed
from oppcore.fuzzy.estimator import BaseRuleRegressor
from oppcore.learners.default.learner import DefaultLearner, Degree, as_degree


class RuleRegressor(BaseRuleRegressor):
    """The simplest Takagi-Sugeno rules that are as good, within the noise, as a robust smooth regression.

    Parameters
    ----------
    n_rules : int, optional
        The most rules. None takes as many as pay.
    degree : "auto" or int, default "auto"
        The highest degree of a consequent, up to 8; 1 is the paper's form.
    reject_outliers : bool, default True
        Whether to leave out outliers and missing-value codes.
    random_state : int or None, default 0
        Seeds the points between the samples at which the rules are fitted.

    Attributes
    ----------
    rules_ : RuleBase

    Examples
    --------
    >>> RuleRegressor().fit([[x] for x in range(8)], [x**2 for x in range(8)]).predict([[1.5]]).round(6).tolist()
    [2.25]
    """

    def __init__(
        self,
        n_rules: int | None = None,
        degree: Degree = "auto",
        *,
        reject_outliers: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.n_rules = n_rules
        self.degree = degree
        self.reject_outliers = reject_outliers
        self.random_state = random_state

    def _learner(self) -> DefaultLearner:
        max_rules = None if self.n_rules is None else as_count(self.n_rules, "n_rules")
        return DefaultLearner(max_rules, as_seed(self.random_state), as_degree(self.degree), bool(self.reject_outliers))
