"""Timing, and printing results as Markdown."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header)):
        print(f"| {' | '.join(row)} |")
    for cells in rows:
        print(f"| {' | '.join(map(_text, cells))} |", flush=True)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3g}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def seconds(action: Callable[[], Any], repeats: int = 3, clock: Callable[[], float] = time.perf_counter) -> float:
    """The best of a few runs; slow actions run once."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 2:
        start = clock()
        action()
        times.append(clock() - start)
    return min(times)


def geometric_mean(values: Any) -> float:
    return float(np.exp(np.mean(np.log(values))))
