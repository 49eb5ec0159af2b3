"""The Ask page's answer: whether the target is reached, and a table of before and after."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from markupsafe import Markup

from oppapp.charts.chart import Picture
from oppapp.charts.markup import join, row, table, tag
from oppapp.state.rulers import Ruler, named_values
from oppapp.state.scene import Scene
from oppapp.views.written import digits_of_inputs, start_and_sum
from oppcore.fuzzy.numerals import number_text
from oppcore.inversion.rows import NO_ROW

_MOST_BRANCHES = 50
_INTERVAL, _REALLY = "95% interval", "f really gives"


def draw(scene: Scene) -> Picture:
    body = _by_variable(scene) if scene.reply.stretches is None else _by_branch(scene)
    content = join([_verdict(scene), tag("div", body, class_="answer")])
    return Picture({}, start_and_sum(scene, opposed=not scene.reply.typed.all()), lambda: content)


def _verdict(scene: Scene) -> Markup:
    reply = scene.reply
    target = named_values(scene.output_rulers, reply.wanted)
    locks = f", with {', '.join(scene.inputs[axis] for axis in reply.locked)} locked" * bool(reply.locked)
    nearest = named_values(scene.output_rulers, reply.predicted[np.abs(reply.predicted - reply.wanted).sum(1).argmin()])
    count = int(reply.reached.sum())
    if count:
        ways = f"in {count} ways" if count > 1 else "after this change"
        word, rest = "Reached.", f"By the model, the target {target} is met {ways}{locks}."
    elif not scene.model.forward_.predicts:
        word, rest = "No answer.", "The model finds nothing in the inputs that predicts the output."
    elif scene.mines:
        label = scene.model.method_.label
        word, rest = "Missed.", f"{label} aims at {target}, but its answer is expected to give {nearest}."
    else:
        word, rest = "Not reached.", f"No way to {target} was found{locks}. The nearest gives {nearest}."
    copies = (scene.sample_name(sample) for sample in reply.copied[reply.copied != NO_ROW][:1])
    copied = "".join(f" The answer is copied from {name}." for name in copies)
    return tag("p", tag("b", word), " ", rest, copied, class_="note" if count else "note problem")


def _interval(ruler: Ruler, low: float, high: float) -> str:
    """One that is too narrow for the digits shown is given by its width."""
    if np.isnan(low):
        return "none"
    ends = ruler.text(low), ruler.text(high)
    if ends[0] != ends[1] or ruler.dates is not None:
        return " to ".join(ends)
    half = ruler.rounded((high - low) / 2)
    return f"± {number_text(half, digits=1)}"


def _change(ruler: Ruler, before: float, after: float, extra: int = 0) -> str:
    change = ruler.difference(before, after, extra)
    if change and ruler.dates is not None and ruler.dates.clock:
        return f"{'+' if change > 0 else '−'}{ruler.text(abs(after - before))}"
    days = " days" * (ruler.dates is not None)
    return f"{'+' * (change > 0)}{number_text(change, digits=12)}{days}" if change else "same"


def _by_variable(scene: Scene) -> Markup:
    """A line for each input, and a few for each output."""
    reply, start = scene.reply, scene.construction
    extra, lines = max(digits_of_inputs(scene, x) for x in (start.x, reply.points[0])), []
    for axis, (ruler, before, after) in enumerate(zip(scene.input_rulers, start.x, reply.points[0], strict=True)):
        change = "locked" if axis in reply.locked else _change(ruler, before, after, extra)
        after_cell: Any = ruler.text(after, extra)
        after_cell = after_cell if change in ("locked", "same") else tag("b", after_cell)
        lines.append(row([ruler.name, ruler.text(before, extra), after_cell, change]))
    for output in range(len(scene.output_rulers)):
        lines += _output_lines(scene, output)
    return table(["", "Before", "After", "Change"], lines)


def _output_lines(scene: Scene, output: int) -> Iterator[Markup]:
    reply, ruler = scene.reply, scene.output_rulers[output]
    before, after = reply.at_start[output], reply.predicted[0, output]
    cells = [f"{ruler.name}, predicted", ruler.text(before), ruler.text(after), _change(ruler, before, after)]
    yield row(cells, style="total")
    yield row([_INTERVAL, "", _interval(ruler, reply.low[0, output], reply.high[0, output]), ""])
    known = np.atleast_1d(scene.construction.y)[output]
    if scene.problem:
        really = scene.judge.output_at(reply.points).reshape(-1)[output]
        yield row([_REALLY, ruler.text(known), ruler.text(really), _change(ruler, known, really)])
    elif scene.picked is not None:
        yield row(["measured", ruler.text(known), "", ""])


def _by_branch(scene: Scene) -> Markup:
    """One input and one output: a line for each answer, the nearest first."""
    reply, start, (across,), (up,) = scene.reply, scene.construction, scene.input_rulers, scene.output_rulers
    assert reply.stretches is not None
    x = reply.points[:, 0]
    by_nearness = np.argsort(np.abs(x - start.x[0]), kind="stable")
    outputs = f"{up.name}, predicted", _INTERVAL, _REALLY if scene.problem else "Measured"
    header = ["", across.name, "Change", f"{across.name} could be", *outputs, "Reached"]
    measured = up.text(start.y) if scene.problem or scene.picked is not None else ""
    before = across.text(start.x[0], digits_of_inputs(scene, start.x))
    lines = [row(["Before", before, "", "", up.text(reply.at_start[0]), "", measured, ""])]
    for each in by_nearness[:_MOST_BRANCHES]:
        extra = digits_of_inputs(scene, reply.points[each])
        cells = [
            "After" if len(x) == 1 else "Nearest" if each == by_nearness[0] else "Or",
            tag("b", across.text(x[each], extra)),
            _change(across, start.x[0], x[each], extra),
            _interval(across, *reply.stretches[each]),
            up.text(reply.predicted[each, 0]),
            _interval(up, reply.low[each, 0], reply.high[each, 0]),
            up.text(scene.judge.output_at(reply.points[[each]])[0]) if scene.problem else "",
            "yes" if reply.reached[each] else "no",
        ]
        lines.append(row(cells))
    more = f"These are the nearest {_MOST_BRANCHES} of {len(x)}." * (len(x) > _MOST_BRANCHES)
    return join([table(header, lines), tag("p", more, class_="quiet")])
