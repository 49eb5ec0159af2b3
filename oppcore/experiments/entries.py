"""The methods, schemes and problems of an experiment, checked and named before any run starts."""

from dataclasses import replace
from typing import Any

from sklearn.base import clone

from oppcore.analysis.naming import TYPE1, named
from oppcore.opposites.learner import OppositeLearner
from oppcore.opposites.methods import get_method
from oppcore.opposites.schemes import SCHEMES, Scheme, get_scheme
from oppcore.problems.catalogue import as_problem
from oppcore.problems.problem import Problem

type Learners = dict[str, OppositeLearner | None]  # unfitted, by name; type-I learns nothing


def named_problems(problems: Any) -> dict[str, Problem]:
    """Problems by name. One that was typed goes by its formula."""
    entries = named(problems, "problems", lambda given: as_problem(given).title)
    return {name: as_problem(given) for name, given in entries.items()}


def _named_learners(methods: Any) -> Learners:
    return {name: _learner(given) for name, given in named(methods, "methods", _method_name).items()}


def _is_type1(given: Any) -> bool:
    return isinstance(given, str) and given.strip().lower() == TYPE1.lower()


def _method_name(given: Any) -> str:
    return TYPE1 if _is_type1(given) else get_method(given.method if isinstance(given, OppositeLearner) else given).name


def _learner(given: Any) -> OppositeLearner | None:
    if _is_type1(given):
        return None
    learner = clone(given) if isinstance(given, OppositeLearner) else OppositeLearner(given)
    learner.method = get_method(learner.method)  # a worker process knows nothing that was added to METHODS
    return learner


def learners_by_scheme(methods: Any, scheme: Any) -> list[tuple[Scheme, Learners]]:
    """All the methods under each scheme that is given, or else each under its own."""
    learners = _named_learners(methods)
    own = {name: get_scheme("T1" if learner is None else learner.scheme) for name, learner in learners.items()}
    if scheme is None:
        schemes = list(own.values())
        distinct = [each for position, each in enumerate(schemes) if each not in schemes[:position]]
        return [
            (renamed, {name: learner for name, learner in learners.items() if own[name] == each})
            for each, renamed in zip(distinct, _named_schemes(distinct), strict=True)
        ]
    chosen = _named_schemes(scheme)
    for name, its_own in own.items():
        if its_own != SCHEMES["T1"] and [each.printed for each in chosen] != [its_own.printed]:
            raise ValueError(f"{name} has the scheme {its_own.name}, and scheme= gives another; leave one of them out.")
    return [(each, learners) for each in chosen]


def _named_schemes(schemes: Any) -> list[Scheme]:
    entries = named(schemes, "scheme", lambda given: get_scheme(given).name)
    return [replace(get_scheme(given), name=name) for name, given in entries.items()]
