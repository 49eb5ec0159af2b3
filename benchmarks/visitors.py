"""Visitors as websocket clients, since 30 browsers would need the cores themselves."""

import asyncio
import base64
import json
import re
import time
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

_SAMPLES = re.compile(r"(\d+) / 200 samples")
_SCRIPTS_LOADING = 0.8  # seconds between a browser's fetching the page and its opening the socket
_PRESS = 0.08  # seconds from a finger's touching a button to its click
_HOLD = 0.3  # as in static/projector.js


def _objects(node: Any) -> Iterator[dict]:
    if isinstance(node, dict) and node.get("type") == "object":
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _objects(child)


def _plain(node: Any) -> Any:
    if isinstance(node, dict) and node.get("type") == "map":
        return {key: _plain(value) for key, value in node.get("entries", [])}
    return node


@lru_cache(maxsize=2000)
def _index(reel: str) -> dict:
    content = zlib.decompress(base64.b64decode(reel))
    return json.loads(content[4 : 4 + int.from_bytes(content[:4], "little")])


class Visitor:
    """Speaks just enough of Bokeh's protocol to press buttons, and to play reels as static/projector.js does.

    ``frames`` counts the changes of the sample count on its screen: a reel's frame counts when its time has come.
    """

    def __init__(self) -> None:
        self.seen, self.frames, self.playing = 0, 0, False
        self._server_count = 0  # the sample count in the last readout that the server sent
        self._pause_count = 0  # the sample count on the screen at the last Pause
        self.clicked_at = 0.0  # while the answer is awaited
        self._changed, self._loaded = asyncio.Event(), asyncio.Event()
        self._buttons: dict[str, str] = {}  # the model id of each button's row
        self._owners: dict[str, str] = {}  # of the models that hold a component's parameters
        self._queue: list[tuple[int, float, int, bool]] = []
        self._take, self._step, self._held_until = 0, None, 0.0

    async def open(self, url: str, query: str = "") -> Visitor:
        page = (await AsyncHTTPClient().fetch(url + query, request_timeout=120)).body.decode()
        token = re.findall(r'"token":"([^"]+)"', page)[0]
        await asyncio.sleep(_SCRIPTS_LOADING)
        self._socket = await websocket_connect(
            url.replace("http", "ws") + "/ws", subprotocols=["bokeh", token], max_message_size=2**26
        )
        await self._socket.read_message()  # the server's greeting; it hears nothing before that
        self._send("PULL-DOC-REQ", {})
        self._tasks = [asyncio.create_task(self._read()), asyncio.create_task(self._project())]
        await asyncio.wait_for(self._until(lambda: self.seen and "Step" in self._buttons), 40)
        return self

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._socket.close()

    async def click(self, label: str) -> float:
        """Press Play, Pause or Step. Returns the milliseconds until the button's new name or the next sample."""
        self._hold()
        await asyncio.sleep(_PRESS)
        self.clicked_at = time.perf_counter()
        self.press(label)
        if label == "Pause":
            self._pause_count = self.seen
        # A loaded server may send another reel before it handles Pause, and Step then goes on from the earlier count.
        count = max(self._server_count, self._pause_count)
        await self._until(lambda: self._server_count > count if label == "Step" else self.playing == (label == "Play"))
        start, self.clicked_at = self.clicked_at, 0.0
        return 1000 * (time.perf_counter() - start)

    def press(self, label: str) -> None:
        self._hold()
        self._tell(self._buttons["Play" if label == "Pause" else label], pressed=label)

    async def _until(self, condition: Callable[[], Any]) -> None:
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    def _send(self, kind: str, content: dict) -> None:
        for part in ({"msgid": str(time.monotonic_ns()), "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))

    def _event(self, name: str, entries: list) -> None:
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": entries}}
        self._send("PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]})

    def _tell(self, model: str, **message: Any) -> None:
        self._event("data_event", [["model", {"id": model}], ["data", {"type": "map", "entries": [*message.items()]}]])

    def _show(self, seen: int) -> None:
        self.seen, self.frames = seen, self.frames + (seen != self.seen)
        self._changed.set()

    async def _read(self) -> None:
        while (text := await self._socket.read_message()) is not None:
            if not isinstance(text, str) or not ('"events"' in text or '"roots"' in text):
                continue
            content = json.loads(text)
            if '"type":"object"' in text.replace('": "', '":"') and "Step" not in self._buttons:
                self._learn_of(content)
            if '"roots"' in text:
                self._event("document_ready", [])
            for event in content.get("events", []):
                self._apply(event)
            if count := _SAMPLES.search(text):
                self._server_count = int(count[1])
                self._show(self._server_count)
            self._changed.set()

    def _learn_of(self, content: dict) -> None:
        for model in _objects(content):
            data = model.get("attributes", {}).get("data")
            if data and "attributes" in data:
                self._owners[data["id"]] = model["id"]
                self._buttons |= dict.fromkeys(data["attributes"].get("names", []), model["id"])

    def _apply(self, event: dict) -> None:
        owner = self._owners.get(event.get("model", {}).get("id"))
        if event.get("attr") == "sent" and owner:
            self._tell(owner, painted=event["new"])
        elif event.get("attr") == "names" and owner == self._buttons.get("Play"):
            self.playing = "Pause" in event["new"]
        elif event["kind"] == "MessageSent":
            values = _plain(event["msg_data"].get("values")) or {}
            if isinstance(message := _plain(values.get("data")), dict) and "take" in message:
                self._projector = values["model"]["id"]
                self._load(message)

    def _load(self, message: dict) -> None:
        if message["take"] > abs(self._take):
            self._take, self._queue, self._step = message["take"], [], None
        if message["take"] == self._take and message.get("reels"):
            bar, *views = map(_index, message["reels"])
            for step, seconds in message["frames"]:
                if not views or any(str(step) not in view["frames"] for view in views):
                    raise RuntimeError(f"A reel lacks step {step}.")
                readout = bar["versions"]["readout"][bar["frames"][str(step)]["readout"]]
                self._queue.append((step, seconds, int(_SAMPLES.findall(readout)[0]), step == message["frames"][-1][0]))
            self._loaded.set()

    async def _project(self) -> None:
        due = 0.0
        while True:
            if not self._queue:
                self._loaded.clear()
                await self._loaded.wait()
            elif (wait := max(due, self._held_until) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            else:
                self._step, seconds, seen, last = self._queue.pop(0)
                due = max(due + seconds, time.monotonic() + seconds / 2)
                self._show(seen)
                if last:
                    self._tell(self._projector, take=self._take, step=self._step)

    def _hold(self) -> None:
        if self._step is not None or time.monotonic() < self._held_until:
            self._held_until = time.monotonic() + _HOLD
        if self._step is not None:
            self._tell(self._projector, take=self._take, step=self._step, held=True)
            self._take, self._queue, self._step = -self._take, [], None
