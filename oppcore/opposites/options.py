"""A learner's options, checked and fixed when it is fitted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from oppcore.checks import Array, as_bounds, as_count, as_numbers, as_seed, quote
from oppcore.fuzzy.learning import RuleLearner, SavedRuleLearner
from oppcore.learners.default.learner import DefaultLearner, Degree, as_degree
from oppcore.opposites.columns import Names
from oppcore.opposites.memory import as_memory
from oppcore.opposites.regressor import RegressorLearner
from oppcore.opposites.schemes import Extent, Scheme, get_scheme

_MOST_RULES = 1000  # far more than anyone reads; it bounds the time that a fit can take


@dataclass(frozen=True, eq=False)
class Options:
    learner: RuleLearner
    scheme: Scheme
    n_clusters: int | None
    seed: int
    bounds: Array | None  # (d, 2)
    output_range: Array | None  # (m, 2)
    discrete: tuple[int, ...] | None  # None leaves it to the samples
    memory: str | int
    degree: Degree
    reject_outliers: bool

    @classmethod
    def checked(
        cls, given: Mapping[str, Any], learner: Callable[[int | None, int], RuleLearner], names: Names
    ) -> Options:
        """From the arguments of `OppositeLearner`, as a user or a saved file gives them."""
        scheme, seed = get_scheme(given["scheme"]), as_seed(given["random_state"])
        most = None if given["n_clusters"] is None else as_count(given["n_clusters"], "n_clusters", most=_MOST_RULES)
        degree, reject_outliers = as_degree(given["degree"]), given["reject_outliers"]
        if not isinstance(reject_outliers, bool | np.bool_):
            raise ValueError(f"reject_outliers is {quote(reject_outliers)}; give True or False.")
        rule_learner = learner(most, seed)
        if isinstance(rule_learner, DefaultLearner):
            rule_learner = replace(rule_learner, degree=degree, reject_outliers=bool(reject_outliers))
        elif isinstance(rule_learner, RegressorLearner) and names.given:
            rule_learner = replace(rule_learner, columns=names.inputs)
        return cls(
            learner=rule_learner,
            scheme=scheme,
            n_clusters=most,
            seed=seed,
            bounds=None if given["bounds"] is None else as_bounds(given["bounds"], len(names.inputs)),
            output_range=_as_output_range(given["output_range"], len(names.outputs)),
            discrete=None if is_auto(given["discrete"]) else names.positions(given["discrete"], "discrete"),
            memory=as_memory(given["memory"]),
            degree=degree,
            reject_outliers=bool(reject_outliers),
        )

    def as_arguments(self) -> dict[str, Any]:
        """The arguments that give these options, in plain lists and numbers."""
        output_range = None if self.output_range is None else self.output_range.tolist()
        return {
            "scheme": self.scheme.name,
            "n_clusters": self.n_clusters,
            "random_state": self.seed,
            "bounds": None if self.bounds is None else [tuple(pair) for pair in self.bounds.tolist()],
            "output_range": tuple(output_range[0]) if output_range and len(output_range) == 1 else output_range,
            "discrete": "auto" if self.discrete is None else list(self.discrete),
            "memory": self.memory,
            "degree": self.degree,
            "reject_outliers": self.reject_outliers,
        }

    @property
    def saved_learner(self) -> SavedRuleLearner:
        if not hasattr(self.learner, "to_record"):
            raise ValueError(cannot_save("a learner of your own"))
        return cast(SavedRuleLearner, self.learner)

    def extent(self, found: Extent) -> Extent:
        """What the scheme uses: the range given outright, or else the one found."""
        if self.output_range is None:
            return found
        low, high = self.output_range.T
        return replace(found, low=low, high=high, mean=np.clip(found.mean, low, high))


def cannot_save(what: str) -> str:
    return (
        f"A model with {what} cannot be saved: a saved model holds only data, never code. "
        "Keep its X_ and y_ and fit again, or use a built-in method and scheme."
    )


def is_auto(discrete: Any) -> bool:
    return isinstance(discrete, str) and discrete == "auto"  # an array would be compared cell by cell


def _as_output_range(value: Any, n_outputs: int) -> Array | None:
    if value is None:
        return None
    ends = np.atleast_2d(as_numbers(value, "output_range")).copy()
    if ends.shape != (n_outputs, 2) or (ends[:, 0] >= ends[:, 1]).any():
        pairs = "(low, high)" if n_outputs == 1 else f"a (low, high) pair for each of the {n_outputs} outputs"
        raise ValueError(f"output_range is {quote(value)}; give {pairs}, with low below high.")
    return ends
