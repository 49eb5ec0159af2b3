"""The update queue without a server, as in a notebook. tests/browser/test_runtime.py covers it on a server."""

import asyncio
import threading
from contextvars import Context

import panel as pn
import pytest
from bokeh.application import Application
from bokeh.application.handlers import FunctionHandler
from hypothesis import given
from hypothesis import strategies as st
from panel.io.session import generate_session

from oppapp.runtime.updates import UpdateQueue, bind_to_queue
from oppapp.runtime.workers import launch


@given(st.lists(st.lists(st.integers(), max_size=20), min_size=1, max_size=4))
def test_handlers_called_in_threads_run_on_the_loop_in_order(values_by_thread):
    received = [[] for _ in values_by_thread]

    async def call_from_threads():
        UpdateQueue()
        handler = bind_to_queue(lambda index, value: received[index].append((value, threading.get_ident())))

        def call(index, values):
            for value in values:
                handler(index, value)

        await asyncio.gather(*(asyncio.to_thread(call, *pair) for pair in enumerate(values_by_thread)))

    asyncio.run(call_from_threads())
    assert received == [[(value, threading.get_ident()) for value in values] for values in values_by_thread]


def test_a_batch_runs_its_handlers_and_then_draws_once():
    calls = []

    async def dispatch_twice():
        queue = UpdateQueue()

        def draw():
            calls.append("draw")

        def handle():
            queue.draw(draw)
            calls.append("handle")

        queue.dispatch(handle)
        queue.dispatch(handle)
        await asyncio.sleep(0)

    asyncio.run(dispatch_twice())
    assert calls == ["handle", "handle", "draw"]


def test_a_handler_belongs_to_the_queue_that_was_current_when_it_was_bound():
    calls = []

    def close_the_first_queue():
        first_queue, first_handler = UpdateQueue(), bind_to_queue(calls.append)
        UpdateQueue()
        second_handler = bind_to_queue(calls.append)
        first_queue.close()
        first_handler("first")
        second_handler("second")

    Context().run(close_the_first_queue)
    assert calls == ["second"]


def test_without_a_server_an_error_reaches_the_caller_and_the_queue_continues():
    queue, calls = Context().run(UpdateQueue), []
    with pytest.raises(KeyError):
        queue.draw(lambda: {}["missing"])
    queue.draw(lambda: calls.append("draw"))
    assert calls == ["draw"]


def test_warming_up_waits_for_no_visitor():
    def build(document):
        pn.state.curdoc = document
        queue = UpdateQueue()
        queue.draw(lambda: None)
        launch(queue.drawn())
        finished.set()

    finished = threading.Event()
    threading.Thread(target=generate_session, args=[Application(FunctionHandler(build))], daemon=True).start()
    assert finished.wait(10)


def test_a_task_that_fails_is_logged(caplog):
    async def fail():
        raise KeyError("lost")

    async def held():
        task = launch(fail())
        await asyncio.wait([task])
        return caplog.text

    assert "KeyError: 'lost'" in asyncio.run(held())
