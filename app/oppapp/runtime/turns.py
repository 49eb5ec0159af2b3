"""Visitors who play take turns, a frame each. Threads that all work at once slow one another, and every click."""

import asyncio
import time
from bisect import insort
from contextlib import suppress
from weakref import WeakKeyDictionary

_LONGEST_TURN = 0.2  # seconds, after which a slow frame goes on beside the others
_QUICK, _QUICK_ROUNDS = 4e-4, 3  # seconds: a loop that comes round so fast, so often in a row, has nothing to do
_LONGEST_WAIT = 0.04  # seconds for that, so that a server that is never idle still records
_YIELD = 5  # times as long as their last frame took: later visitors may go first, so costly frames come less often

_queues: WeakKeyDictionary[asyncio.AbstractEventLoop, list[Turn]] = WeakKeyDictionary()


async def _until_idle() -> None:
    quick_rounds, deadline = 0, time.perf_counter() + _LONGEST_WAIT
    while quick_rounds < _QUICK_ROUNDS and (start := time.perf_counter()) < deadline:
        await asyncio.sleep(0)
        quick_rounds = quick_rounds + 1 if time.perf_counter() - start < _QUICK else 0


def clicks_first(loop: asyncio.AbstractEventLoop) -> None:
    """Hold this worker thread while the server answers. Beside a busy thread an answer takes several times as long."""
    with suppress(TimeoutError, RuntimeError):  # the server may be stalled, or have stopped
        asyncio.run_coroutine_threadsafe(_until_idle(), loop).result(2 * _LONGEST_WAIT)


class Turn:
    """A place in the queue, from entering its ``with`` until leaving it.

    ``seconds`` is how long it then lasted. A visitor's next turn is given that of their last.
    """

    def __init__(self, seconds: float = 0.0) -> None:
        self.seconds = seconds

    def __enter__(self) -> Turn:
        self._loop, self._begun = asyncio.get_running_loop(), asyncio.Event()
        self._queue = _queues.setdefault(self._loop, [])
        self.due = self._loop.time() + _YIELD * self.seconds
        insort(self._queue, self, lo=bool(self._queue), key=lambda turn: turn.due)
        if len(self._queue) == 1:
            self.begin()
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def begin(self) -> None:
        self._begun.set()
        self._begun_at = self._loop.time()
        self._loop.call_later(_LONGEST_TURN, self.end)

    def end(self) -> None:
        if self in self._queue:
            self._queue.remove(self)
            if self._begun.is_set():
                self.seconds = self._loop.time() - self._begun_at
                if self._queue:
                    self._queue[0].begin()

    async def comes(self, unless: asyncio.Event) -> bool:
        """Wait for it. False if that event is set first."""
        if not self._begun.is_set():
            waits = [asyncio.create_task(event.wait()) for event in (self._begun, unless)]
            try:
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for wait in waits:
                    wait.cancel()
        return not unless.is_set()
