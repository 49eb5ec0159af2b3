"""The methods. An entry added here appears in the menus, the command line and the shared tests."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from oppcore.checks import look_up, quote
from oppcore.fuzzy.ets import ETS
from oppcore.fuzzy.fcm import FCM
from oppcore.fuzzy.genfis3 import Genfis3
from oppcore.fuzzy.learning import RuleLearner
from oppcore.fuzzy.selm import MINED_OVERSHOOT, SELM
from oppcore.learners.default.learner import DefaultLearner
from oppcore.opposites.mined import Mined
from oppcore.opposites.regressor import RegressorLearner
from oppcore.opposites.solved import Solved
from oppcore.opposites.strategy import Strategy


@dataclass(frozen=True)
class Method:
    """A rule learner, made by ``learner(n_clusters, seed)``, and the strategy that turns it into opposites."""

    name: str
    label: str
    summary: str
    learner: Callable[[int | None, int], RuleLearner]
    strategy: type[Strategy] = Mined
    forgets: bool = True


def _make_selm(n_clusters: int | None, seed: int) -> SELM:
    return SELM("ts", max_rules=n_clusters, overshoot=MINED_OVERSHOOT)


def _make_ets(n_clusters: int | None, seed: int) -> ETS:
    return ETS(max_rules=n_clusters)


def _make_regressor_learner(regressor: Any, n_clusters: int | None, seed: int) -> RegressorLearner:
    return RegressorLearner(regressor, seed)


METHODS = {
    method.name: method
    for method in (
        Method(
            "inverse",
            "Solved rules",
            "Learns rules for f, and solves them for every opposite.",
            DefaultLearner,
            Solved,
        ),
        Method("fcm", "Algorithm 1", "The paper's idea: mined pairs, clustered into rules.", FCM),
        Method(
            "genfis3", "As the paper ran it", "Mined pairs; all rules share one regression.", Genfis3, forgets=False
        ),
        Method(
            "selm",
            "Split regions",
            "Mined pairs, learned by splitting regions.",
            _make_selm,
        ),
        Method(
            "ets",
            "Evolving rules",
            "Mined pairs, learned by adding and replacing rules.",
            _make_ets,
        ),
    )
}


def get_method(method: Any) -> Method:
    """A built-in method by name, or a scikit-learn regressor made into one."""
    if isinstance(method, Method):
        return method
    if not hasattr(method, "fit"):
        return look_up(METHODS, method, "method")
    if isinstance(method, type):
        raise ValueError(f"method is the class {method.__name__}; give an instance, such as {method.__name__}().")
    is_classifier = hasattr(method, "predict_proba") or hasattr(method, "decision_function")
    if is_classifier or not (hasattr(method, "predict") and hasattr(method, "get_params")):
        raise ValueError(f"method is {quote(method)}, which is no regressor; give one with fit and predict.")
    name = type(method).__name__
    summary = "Your own regressor learns f, and is solved for every opposite."
    return Method(name, name, summary, partial(_make_regressor_learner, method), Solved)
