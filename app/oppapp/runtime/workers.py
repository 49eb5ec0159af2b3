"""Work that must not block the page, or any other visitor's."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from oppcore.checks import without_python

# Far more threads than cores: a click must never queue behind other visitors' long jobs.
_POOL = ThreadPoolExecutor(128, thread_name_prefix="oppapp")
_TICK = 0.25
_ROWS_BETWEEN_CHECKS = 2**14  # a long formula takes some tens of milliseconds for as many
_running = threading.local()  # .job is the one that this thread works on


class Cancelled(BaseException):
    """Raised inside a job that nobody waits for any more. No handler of bad input may catch it."""


class Job:
    """A function running in a worker thread. It calls `check` now and then, which is where it can stop."""

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self.done, self.total = 0, 0

    def check(self, done: int = 0, total: int = 0) -> None:
        if self._stopped.is_set():
            raise Cancelled
        self.done, self.total = done, total

    async def run[T](self, function: Callable[[], T], waiting: Callable[[], Any] = lambda: None) -> T:
        """``waiting`` is called four times a second. Cancelling the awaiting task stops the job."""
        future = asyncio.wrap_future(_POOL.submit(self._in_thread, function))
        try:
            while not (await asyncio.wait([future], timeout=_TICK))[0]:
                waiting()
            return future.result()
        finally:
            self._stopped.set()
            future.cancel()

    def _in_thread[T](self, function: Callable[[], T]) -> T:
        _running.job = self
        try:
            return function()
        finally:
            _running.job = None


@dataclass(frozen=True)
class Stoppable:
    """A visitor's function of rows. A job can stop within it, however deep in the library it is called."""

    function: Callable[[Any], Any]

    def __call__(self, X: Any) -> Any:
        parts = []
        for start in range(0, max(len(X), 1), _ROWS_BETWEEN_CHECKS):
            if job := getattr(_running, "job", None):
                job.check(job.done, job.total)
            parts.append(self.function(X[start : start + _ROWS_BETWEEN_CHECKS]))
        return np.concatenate(parts)


def get_running_loop() -> asyncio.AbstractEventLoop | None:
    """Return this thread's running event loop, or None if it has none."""
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def launch(work: Coroutine[Any, Any, None]) -> asyncio.Task[None] | None:
    """Start a task. A page's handlers run on its event loop; a script has none, so there this blocks until done."""
    if get_running_loop() is None:
        asyncio.run(work)
        return None
    task = asyncio.create_task(work)
    task.add_done_callback(_log_failure)
    return task


def _log_failure(task: asyncio.Task[None]) -> None:
    """asyncio would tell of it only once nobody holds the task."""
    if not task.cancelled() and (error := task.exception()):
        logging.getLogger("oppapp").error("A task failed", exc_info=error)


@contextmanager
def reporting(tell: Callable[[str], Any]) -> Iterator[None]:
    """Show bad input as its message. Anything else is our fault: it is logged, and the page carries on."""
    try:
        yield
    except ValueError as error:
        tell(without_python(error))
    except Exception as error:
        logging.getLogger("oppapp").exception("A job failed")
        tell(f"Something went wrong ({type(error).__name__}); the server's log has the details.")
