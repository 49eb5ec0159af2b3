"""A film as a page. Its charts are the dashboard's live ones, and static/replay.js plays the frames on them."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from bokeh import models
from bokeh.embed import json_item
from bokeh.resources import Resources
from markupsafe import Markup

from oppapp.charts.colours import rule_colour
from oppapp.charts.live import CLOSE, LiveChart
from oppapp.charts.markup import join, tag
from oppapp.export.replay.film import RINGED_VIEW, Film
from oppapp.runtime.assets import read_static_text
from oppapp.state.lessons import Lesson
from oppapp.state.pace import NORMAL_SPEED, SPEEDS, next_frame
from oppapp.views import VIEWS
from oppapp.views.backdrop import RING_SIZE
from oppapp.views.captions import settings_caption
from oppapp.views.rule_marks import FADED, WIDER
from oppcore.checks import quote

# The browser then refuses any request. Bokeh makes functions of its callbacks' code, by eval or from a blob.
_NO_NETWORK = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; style-src 'unsafe-inline'"
_POINTED = 'dispatchEvent(new CustomEvent("pointed", {detail: {chart, x: cb_obj.data.x[0], y: cb_obj.data.y[0]}}))'
_FONT = "sans-serif"  # Bokeh asks for Helvetica, and a Firefox that lacks it takes a serif font
_MOVES = {"Step back": "Back", "Step": "Step", "Previous event": "‹ Event", "Next event": "Event ›"}
_CHOICE_LABELS = {"point": "Point ①", "errors": "Errors", "wording": "Wording"}


class Preface(NamedTuple):
    """Plain text that stands above the charts."""

    title: str = ""
    question: str = ""
    answer: str = ""

    @classmethod
    def of(cls, lesson: Lesson) -> Preface:
        """A replay has the views of the Lab and Rules pages, and no settings."""
        if lesson.replayed:
            return cls(lesson.title, *lesson.replayed)
        if lesson.invites or lesson.page not in ("lab", "rules"):
            raise ValueError(
                f"The lesson {quote(lesson.title)} needs controls that a replay lacks. Hand out its link, or save its "
                "cards as figures."
            )
        return cls(lesson.title, lesson.question, lesson.notice)


def replay_page(film: Film, preface: Preface, most_bytes: int, progress: Callable[[int, int], None]) -> str:
    """Shoot the film, within the room that the rest of the page leaves."""
    charts = {
        f"{view}/{name}": _chart(f"{view}/{name}", live)
        for view, recorder in film.recorders.items()
        for name, live in recorder.charts.items()
    }
    film.shoot(most_bytes - len(_html(film, preface, charts).encode()), progress)
    return _html(film, preface, charts)


def _html(film: Film, preface: Preface, charts: dict[str, Any]) -> str:
    title = preface.title or f"Opposites of {film.run.source.name}"
    head = tag(
        "head",
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{_NO_NETWORK}">'),
        tag("title", title),
        tag("style", Markup(read_static_text("text.css") + read_static_text("replay.css"))),
    )
    # Only the inline scripts: the rest are addresses that Panel adds for its own components.
    bokeh = Resources(mode="inline", components=["bokeh"], log_level="warn").js_raw
    ours = read_static_text("reel.js") + read_static_text("replay.js") + "startReplay(Bokeh.embed.embed_item);"
    body = tag(
        "body",
        _introduction(film, title, preface),
        _playback_bar(),
        tag("p", class_="note remark", data_part="notes"),
        tag("main", *(_card(film, name) for name in film.recorders)),
        tag("script", _json({**_description(film), "charts": charts}), type="application/json", id="film"),
        *(tag("script", Markup(code)) for code in (*bokeh, ours)),
        class_="text",
    )
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}"


def _json(value: Any) -> Markup:
    """Without a "<", no text in it can end its script element."""
    return Markup(json.dumps(value, separators=(",", ":")).replace("<", "\\u003c"))


def _introduction(film: Film, title: str, preface: Preface) -> Markup:
    total, kept = len(film.run.stops), sum(len(steps) for steps, _ in film.reels)
    settings = settings_caption(film.opening.at(total - 1), at_point=False)[0]
    thinned = f" To stay under 10 MB, this file holds {kept} of the run's {total} steps." * (kept < total)
    answer = tag("details", tag("summary", "What to notice"), preface.answer) if preface.answer else ""
    return tag(
        "header",
        tag("h1", title),
        tag("p", "A replay from Opposites Lab. ", settings, thinned, class_="quiet"),
        tag("div", preface.question, answer, class_="note lesson") if preface.question or answer else "",
        tag(
            "p",
            "Opening… If this stays, open the file in a browser; a preview cannot play it.",
            class_="note",
            id="unstarted",
        ),
    )


def _playback_bar() -> Markup:
    speeds = (
        tag("option", name, value=speed / NORMAL_SPEED, selected="" if speed == NORMAL_SPEED else None)
        for speed, name in SPEEDS.items()
    )
    return tag(
        "nav",
        tag("button", "Play", id="play"),
        *(tag("button", label, aria_label=name) for name, label in _MOVES.items()),
        tag("select", *speeds, aria_label="Speed"),
        Markup('<input type="range" min="0" aria-label="Timeline">'),
        tag("div", data_part="readout"),
    )


def _card(film: Film, name: str) -> Markup:
    view, charts = VIEWS[name], film.recorders[name].charts
    menus = [
        tag(
            "label",
            _CHOICE_LABELS[choice] + " " if choice == "point" else "",
            tag(
                "select",
                *(tag("option", option.label) for option in film.choices[choice]),
                data_choice=choice,
                aria_label=_CHOICE_LABELS[choice],
            ),
        )
        for choice in film.choices_of(name)
    ]
    cells = [tag("div", id=f"{name}/{chart}", class_="chart", style=f"grid-area:{chart}") for chart in charts]
    cells += [tag("div", data_part=f"{name}/table", class_="table")] * ("table" in view.areas)
    return tag(
        "section",
        tag("div", tag("h2", view.title), join(menus), class_="title"),
        tag("div", data_part=f"{name}/legend"),
        tag("div", *cells, class_="cells", style=f"--areas:{view.areas};--height:{view.height}px"),
        tag("div", data_part=f"{name}/caption"),
        class_=name,
    )


def _chart(name: str, live: LiveChart) -> dict[str, Any]:
    figure, chart = live.figure, live.chart
    if live.pointer:
        live.pointer.js_on_change("data", models.CustomJS(args={"chart": name}, code=_POINTED))
        figure.styles = {"cursor": "pointer", "touch-action": "pan-y"}  # a finger still scrolls
    for axis in figure.select(models.Axis):
        axis.update(axis_label_text_font=_FONT, major_label_text_font=_FONT)
    figure.select(models.Title).text_font = _FONT
    figure.name = name.rpartition("/")[2]
    places = {f"{name}/{part}": [model.id, attribute] for part, (model, attribute) in live.moving_parts().items()}
    if name.startswith(f"{RINGED_VIEW}/"):
        rings = models.ColumnDataSource({"x": [], "y": [], "edge": []})
        glyph = models.Scatter(x="x", y="y", size=RING_SIZE, fill_color=None, line_color="edge", line_width=2)
        figure.renderers.append(models.GlyphRenderer(data_source=rings, glyph=glyph, name="rings"))
        places[f"{name}/rings"] = [rings.id, "data"]
    return {"item": json_item(figure), "places": places, "moves": bool(chart.moves)}


def _description(film: Film) -> dict[str, Any]:
    """What replay.js needs, beside the charts."""
    run = film.run
    history = run.history.steps() if run.history.has_rules else []
    rules = sorted({rule for step in history for rule in step.ids.tolist()})
    paces = [next_frame(run, step, NORMAL_SPEED) for step in range(len(run.stops))]
    return {
        "reels": film.reels,
        "step": film.opening.step,
        "rule": film.rule,
        "seconds": [round(seconds, 3) for _, seconds in paces],
        "eventSteps": [number for number, step in enumerate(history) if step.events],
        "colours": {rule: int(rule_colour(rule)[1:], 16) for rule in rules},
        "emphasis": {"faded": FADED, "wider": WIDER},
        "close": CLOSE,
        "views": {name: film.choices_of(name) for name in film.recorders},
        "chosen": {choice: film.first_option(choice) for choice in film.choices},
        "points": [option.place for option in film.choices["point"]],
    }
