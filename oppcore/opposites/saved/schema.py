"""A fitted model as plain data, and back."""

from dataclasses import replace
from typing import Any

from oppcore.checks import as_count, as_inputs, as_output_table
from oppcore.fuzzy.records import numbers_in
from oppcore.opposites.columns import Names
from oppcore.opposites.fitted import Fitted
from oppcore.opposites.methods import METHODS, get_method
from oppcore.opposites.options import Options, cannot_save
from oppcore.opposites.samples import Samples
from oppcore.opposites.saved.remembered import memory_record, restored_memory
from oppcore.opposites.schemes import SCHEMES


def described(fitted: Fitted) -> dict[str, Any]:
    method, names, state = fitted.method, fitted.names, fitted.state
    options, samples = state.taught.options, fitted.memory.samples
    listed = METHODS.get(method.name)
    if listed is None or listed.learner is not method.learner:
        raise ValueError(cannot_save(f"the method {method.name}"))
    if SCHEMES.get(options.scheme.name) is not options.scheme:
        raise ValueError(cannot_save("a scheme of your own"))
    return {
        "options": {"method": method.name, **options.as_arguments()},
        "names": {"inputs": names.inputs, "outputs": names.outputs, "given": names.given},
        "samples": {"X": samples.X, "y": samples.Y, "sum_of_y": state.samples.total, "taught": state.taught.samples.n},
        "memory": memory_record(fitted.memory, fitted.labels),
        "rules": options.saved_learner.to_record(state.taught.fit),
    }


def restored(model: dict[str, Any]) -> Fitted:
    given, named, rows = model["options"], model["names"], model["samples"]
    names = Names(tuple(map(str, named["inputs"])), tuple(map(str, named["outputs"])), bool(named["given"]))
    d, m = len(names.inputs), len(names.outputs)
    X = as_inputs(rows["X"], d)
    Y = as_output_table(rows["y"], len(X), m)
    method = get_method(str(given["method"]))
    options = Options.checked(given, method.learner, names)
    limit = options.memory if method.forgets else "all"
    memory, labels = restored_memory(model["memory"], limit, Samples.of(X, Y))
    trusted = replace(memory.trusted_samples(), total=numbers_in(rows, "sum_of_y", m))
    memory = memory if memory.since else replace(memory, samples=trusted)
    taught = as_count(rows["taught"], "taught", 2, trusted.n)
    known = trusted if taught == trusted.n else Samples.of(trusted.X[:taught], trusted.Y[:taught])
    state = method.strategy.restore(options, known, model["rules"])
    return Fitted(method, names, memory, state if known is trusted else state.with_waiting(trusted), labels)
