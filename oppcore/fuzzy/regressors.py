"""The rule learners as scikit-learn regressors."""

from oppcore.checks import Array, as_seed
from oppcore.fuzzy.estimator import BaseRuleRegressor
from oppcore.fuzzy.ets import ETS, ETSFit
from oppcore.fuzzy.fcm import FCM
from oppcore.fuzzy.selm import SELM


class FCMRegressor(BaseRuleRegressor):
    """One Gaussian rule per fuzzy c-means cluster, each with its own linear consequent.

    Parameters
    ----------
    n_clusters : int, optional
        The most rules. None takes 30, or fewer on few samples.
    random_state : int or None, default 0
        Seeds the clusters' start.

    Attributes
    ----------
    rules_ : RuleBase

    Examples
    --------
    >>> FCMRegressor().fit([[0], [1], [2], [3]], [0, 2, 4, 6]).predict([[1.5]]).round(2).tolist()
    [3.0]
    """

    def __init__(self, n_clusters: int | None = None, *, random_state: int | None = 0) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state

    def _learner(self) -> FCM:
        return FCM(self.n_clusters, as_seed(self.random_state))


class SELMRegressor(BaseRuleRegressor):
    """Triangular terms on boxes that are split greedily by error (doi:10.1007/s12530-010-9009-7).

    Parameters
    ----------
    max_regions : int, optional
        The most boxes (default 128). A box has one rule per corner.
    form : {"auto", "mamdani", "ts", "quadratic"}, default "auto"
        The consequents: constant, linear or quadratic. "auto" is quadratic.
    accuracy : float, default 1e-7
        Growth stops at this share of the output's range, or when more boxes would only fit noise.

    Attributes
    ----------
    rules_ : RuleBase

    Examples
    --------
    >>> SELMRegressor().fit([[x] for x in range(8)], [x**2 for x in range(8)]).predict([[1.5]]).round(6).tolist()
    [2.25]
    """

    def __init__(self, max_regions: int | None = None, *, form: str = "auto", accuracy: float = 1e-7) -> None:
        self.max_regions = max_regions
        self.form = form
        self.accuracy = accuracy

    def _learner(self) -> SELM:
        return SELM(self.form, self.max_regions, self.accuracy)


class ETSRegressor(BaseRuleRegressor):
    """Evolving Takagi-Sugeno rules, learned in one pass. It keeps no samples.

    Parameters
    ----------
    max_rules : int, optional
        The most rules (default 100).
    radius : float, optional
        How far, in ranges of the inputs, a sample must be from every centre to found a rule (default 0.04 per input).

    Attributes
    ----------
    rules_ : RuleBase

    Examples
    --------
    >>> ETSRegressor(radius=1).fit([[0], [1], [2], [3]], [0, 2, 4, 6]).predict([[1.5]]).round(2).tolist()
    [3.0]
    """

    def __init__(self, max_rules: int | None = None, *, radius: float | None = None) -> None:
        self.max_rules = max_rules
        self.radius = radius

    def _learn(self, X: Array, Y: Array, *, resume: bool) -> ETSFit:
        before = self.fit_ if resume and isinstance(self.fit_, ETSFit) else None
        return ETS(self.radius, self.max_rules).absorb(before, X, Y)
