"""Distinct names for things that stand side by side, such as two regressors of one class."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from oppcore.checks import as_list, quote
from oppcore.opposites.methods import Method, get_method

TYPE1, NEVER_FORGETTING = "type-I", "never forgetting"


def named(given: Any, argument: str, name_of: Callable[[Any], str]) -> dict[str, Any]:
    """A dict's entries under its keys, or a list's under their own names, numbered from 2 where these clash.

    An entry that is listed twice counts once.
    """
    if isinstance(given, Mapping):
        entries = {str(name): given[name] for name in as_list(given, argument)}
        if len(entries) < len(given):
            raise ValueError(f"Two keys of {argument} read the same: {quote(list(given))}; rename one.")
        return entries
    entries = {}
    for entry in as_list(given, argument):
        name = own = name_of(entry)
        number = 1
        while name in entries and not (entries[name] is entry or _both_names(entries[name], entry)):
            number += 1
            name = f"{own} {number}"
        entries[name] = entry
    return entries


def _both_names(one: Any, other: Any) -> bool:
    return isinstance(one, str) and isinstance(other, str)


def named_methods(methods: Any) -> dict[str, Any]:
    """Names, regressors or `Method` objects, each in a form that gives a learner its distinct name."""
    entries = named(methods, "methods", lambda method: get_method(method).name)
    if TYPE1 in entries:
        raise ValueError(f"{TYPE1} has a row of its own; give the method another name.")
    return {name: _renamed(method, name) for name, method in entries.items()}


def named_with_memory(method: Any, memory: str | int, other: Any, its_memory: str | int | None) -> dict[str, Any]:
    """One or two (method, memory) by name. A second that differs only in its memory is named after that."""
    same_method = other is None or other is method or get_method(other) == get_method(method)
    if same_method and its_memory not in (None, memory):
        own = get_method(method)
        keeps = {"all": NEVER_FORGETTING, "auto": "forgetting"}.get(str(its_memory), f"last {its_memory} rows")
        other = replace(own, name=f"{own.name}, {keeps}", label=f"{own.label}, {keeps}")
    methods = named_methods([method] if other is None else [method, other])
    memories = memory, its_memory or memory
    return {name: (each, memories[place]) for place, (name, each) in enumerate(methods.items())}


def _renamed(given: Any, name: str) -> Any:
    method: Method = get_method(given)
    return given if method.name == name else replace(method, name=name, label=name)
