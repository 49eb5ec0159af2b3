"""Clicks and drags on a Bokeh figure, as changes of one data source."""

from typing import Any

from bokeh import events, models

# A pointer that rests for 300 ms starts a long press. Bokeh then emits MouseMove and PressUp in place of Pan and Tap.
_TRACK_POINTER = """
const {event_name: name, x, y, sx, sy} = cb_obj
if (["press", "pressup", "mouseleave"].includes(name)) state.tags = name === "press" ? ["pressed"] : []
const is_input = name === "mousemove" ? state.tags.length > 0 : ["tap", "pan", "pressup"].includes(name)
if (is_input) pointer.data = {x: [x], y: [y], sx: [sx], sy: [sy], count: [pointer.data.count[0] + 1]}
"""


def track_pointer(figure: Any, *, drag: bool) -> Any:
    """Return a data source whose one row changes at each click on ``figure``, and with ``drag`` during a drag.

    ``x`` and ``y`` are data coordinates, and ``sx`` and ``sy`` pixels. ``count`` makes a repeated click a change.
    """
    pointer = models.ColumnDataSource({"x": [0], "y": [0], "sx": [-1000], "sy": [-1000], "count": [0]}, name="pointer")
    state = models.ColumnDataSource(syncable=False)
    callback = models.CustomJS(args={"pointer": pointer, "state": state}, code=_TRACK_POINTER, module=False)
    drag_events = (events.Pan, events.Press, events.MouseMove, events.MouseLeave) if drag else ()
    for event in (events.Tap, events.PressUp, *drag_events):
        figure.js_on_event(event, callback)
    return pointer
