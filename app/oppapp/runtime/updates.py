"""The update queue, which runs a page's event handlers and drawing callbacks on one event loop.

Bokeh calls synchronous handlers in worker threads, and Jupyter may call them in a subshell's thread. The state and
its asyncio tasks are not thread-safe, so a handler in such a thread only enqueues its work.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any

import panel as pn
from bokeh.events import ConnectionLost

from oppapp.runtime.workers import get_running_loop, launch

_current_queue: ContextVar[UpdateQueue | None] = ContextVar("current_queue", default=None)


def bind_to_queue[**P](handler: Callable[P, Any]) -> Callable[P, None]:
    """Return a thread-safe function that runs ``handler`` in the queue of the page that is being built."""
    queue = _current_queue.get()

    def enqueue(*args: P.args, **kwargs: P.kwargs) -> None:
        if queue is None:
            handler(*args, **kwargs)
        else:
            queue.dispatch(partial(handler, *args, **kwargs))

    return enqueue


class UpdateQueue:
    """Runs callbacks in batches, so that a frame reaches the browser as one message.

    Create it before the page's components, which bind their handlers to it. On a server, a batch holds the document
    lock, and none runs before the page has loaded. Without an event loop, as in a script, callbacks run immediately.
    """

    def __init__(self) -> None:
        document = pn.state.curdoc
        self._document = document if document and document.session_context else None
        self.root: Any = None  # in a notebook: the layout whose changes are pushed
        self._handlers: deque[Callable[[], Any]] = deque()  # appended to from any thread
        self._drawing: dict[Callable[[], Any], None] = {}
        self._delivery: asyncio.Task[None] | None = None
        self._closers: list[Callable[[], Any]] = []
        self._loaded = self._closed = self._in_batch = False
        self._loop = get_running_loop()
        _current_queue.set(self)
        self._context = copy_context()
        if self._document:
            pn.state.onload(self._start_delivery)
            # Bokeh destroys a session up to half a minute after its tab closes, and its work would continue.
            self._document.on_event(ConnectionLost, lambda event: self._call_on_loop(self.close))
            self._document.on_session_destroyed(lambda context: self._call_on_loop(self.close))

    @property
    def served(self) -> bool:
        return self._document is not None

    def dispatch(self, handler: Callable[[], Any]) -> None:
        """Run ``handler`` in the next batch, after those dispatched before it. Thread-safe."""
        if not self._closed:
            self._handlers.append(handler)
            self._call_on_loop(self._schedule_batch)

    def draw(self, callback: Callable[[], Any]) -> None:
        """Run ``callback`` in the next batch, once however often it is requested. Call it on the event loop."""
        if not self._closed:
            self._drawing[callback] = None
            self._schedule_batch()

    async def drawn(self) -> None:
        if self._delivery:
            await asyncio.wait([self._delivery])

    def on_close(self, callback: Callable[[], Any]) -> None:
        self._closers.append(callback)

    def close(self) -> None:
        self._closed = True
        self._handlers.clear()
        self._drawing.clear()
        while self._closers:
            self._closers.pop()()

    def _call_on_loop(self, callback: Callable[[], Any]) -> None:
        if self._loop is None or self._loop.is_closed():
            callback()
        else:
            self._loop.call_soon_threadsafe(callback, context=self._context)

    async def _start_delivery(self) -> None:
        self._loop = asyncio.get_running_loop()  # `pn.serve` builds a page in a worker thread, which has none
        self._loaded = True
        self._call_on_loop(self._schedule_batch)

    def _schedule_batch(self) -> None:
        if self._in_batch:  # it continues until the queue is empty
            return
        if self._document is None:
            self._run_batch()
            if self.root is not None:
                pn.io.push_notebook(self.root)
        elif self._loaded and (self._delivery is None or self._delivery.done()):
            self._delivery = launch(self._deliver(self._document))

    async def _deliver(self, document: Any) -> None:
        async def run_held_batch(_: Any) -> None:
            try:
                with pn.io.hold(document):
                    self._run_batch()
            except Exception:  # the next batch runs the remaining callbacks
                logging.getLogger("oppapp").exception("A callback in the update queue failed")

        while (self._handlers or self._drawing) and document.session_context:
            await document.session_context.with_locked_document(run_held_batch)

    def _run_batch(self) -> None:
        """Run the handlers first, so that the drawing that they request joins the same batch."""
        self._in_batch = True
        try:
            while self._handlers or self._drawing:
                if self._handlers:
                    callback = self._handlers.popleft()
                else:
                    callback = next(iter(self._drawing))
                    del self._drawing[callback]
                callback()
        finally:
            self._in_batch = False
