"""Which rows a model trusts, and what it has noticed, as plain data."""

from typing import Any

import numpy as np

from oppcore.checks import Indices, as_count, as_real
from oppcore.fuzzy.records import Record, counts_in, numbers_in
from oppcore.opposites.labels import Labels
from oppcore.opposites.memory import Change, Memory
from oppcore.opposites.samples import Samples

_COUNTS = ("noticed", "began", "forgotten")


def memory_record(memory: Memory, labels: Labels) -> dict[str, Any]:
    return {
        "trusted_earlier_rows": memory.kept,
        "trusted_from": memory.since,
        "changes": [{name: getattr(c, name) for name in (*_COUNTS, "size", "abrupt", "box")} for c in memory.changes],
        "disputed_rows": memory.disputed,
        "next_review": memory.next_review,
        "watched": memory.watched,
        "scored": memory.n_scored,
        "surprises": memory.scored and dict(zip(("rows", "sizes", "nearest_earlier_rows"), memory.scored, strict=True)),
        "inherited_ids": list(labels.inherited.items()),
        "first_id": labels.first_id,
    }


def restored_memory(record: Record | None, limit: str | int, samples: Samples) -> tuple[Memory, Labels]:
    """Without a record, every row is trusted."""
    if record is None:
        return Memory.of(limit, samples), Labels()

    def rows(part: Record, name: str) -> Indices:
        return np.arange(samples.n)[counts_in(part, name, len(part[name]))]

    def change(part: Record) -> Change:
        noticed, began, forgotten = (as_count(part[name], name, 0) for name in _COUNTS)
        box = None if part["box"] is None else numbers_in(part, "box", *samples.input_limits.shape)
        return Change(noticed, began, forgotten, as_real(part["size"], "size"), bool(part["abrupt"]), box)

    scored = None
    if latest := record["surprises"]:
        sizes = numbers_in(latest, "sizes", len(latest["rows"]), samples.Y.shape[1])
        scored = rows(latest, "rows"), sizes, rows(latest, "nearest_earlier_rows")
    memory = Memory(
        limit=limit,
        samples=samples,
        kept=rows(record, "trusted_earlier_rows"),
        since=as_count(record["trusted_from"], "trusted_from", 0, samples.n - 1),
        changes=tuple(map(change, record["changes"])),
        disputed=rows(record, "disputed_rows"),
        next_review=as_count(record["next_review"], "next_review", 0),
        watched=as_count(record["watched"], "watched", 0, samples.n),
        scored=scored,
        n_scored=as_count(record["scored"], "scored", 0),
    )
    inherited = {int(own): int(shown) for own, shown in record["inherited_ids"]}
    return memory, Labels(inherited, as_count(record["first_id"], "first_id", 0))
