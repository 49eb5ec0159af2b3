"""Running seeded jobs through joblib, with progress."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from oppcore.checks import as_count, as_seed, quote

# A callable gets (done, total), and cancels the rest by raising. Otherwise: whether to draw a bar.
type Progress = Callable[[int, int], object] | bool | None

_MOST_RUNS = 10_000  # more is likelier a slip of the keyboard than a plan
_QUIET_SECONDS = 0.5  # a bar that ends sooner only flickers


def run_seeds(seed: int, runs: int) -> list[int]:
    """One seed per run, fixed before any job starts, so that results do not depend on who runs which."""
    count = as_count(runs, "runs", most=_MOST_RUNS)
    return np.random.SeedSequence(as_seed(seed, "seed")).generate_state(count).tolist()


def run_jobs[T](
    job: Callable[..., T], arguments: Sequence[tuple[Any, ...]], n_jobs: int | None, progress: Progress
) -> list[T]:
    """The result of ``job(*each)`` for each of the arguments, in order."""
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise ValueError(f"progress is {quote(progress)}; give True, False, or a function of (done, total).")
    results = []
    shown = _is_watched() if progress is None else progress is True
    calls = (delayed(_on_one_thread)(job, each) for each in arguments)
    with tqdm(
        total=len(arguments), unit="job", leave=False, delay=0 if progress else _QUIET_SECONDS, disable=not shown
    ) as bar:
        for result in Parallel(n_jobs=n_jobs, return_as="generator")(calls):
            results.append(result)
            bar.update()
            if callable(progress):
                progress(len(results), len(arguments))
    return results


def _is_watched() -> bool:
    """Whether a bar would reach a terminal or a notebook, and not a log file."""
    return type(sys.stderr).__module__.startswith("ipykernel") or bool(sys.stderr and sys.stderr.isatty())


def _on_one_thread[T](job: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    """BLAS rounds differently on another number of threads, and joblib sets that number by ``n_jobs``."""
    with _thread_pools().limit(limits=1):
        return job(*arguments)


_thread_pools = cache(ThreadpoolController)  # finding the libraries takes longer than a small job


@contextmanager
def naming_failures(what: str, run: dict[str, Any]) -> Iterator[None]:
    """Say which of many runs failed, so that it can be repeated alone."""
    try:
        yield
    except Exception as error:
        cause = error if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
        where = ", ".join(f"{key} {value}" for key, value in run.items())
        raise ValueError(f"{what} failed in the run with {where}. {cause}") from error
