"""A chart, the rule table or a whole view of a scene, as a `Figure` to save."""

from dataclasses import replace

from oppapp.charts.chart import Picture
from oppapp.charts.figure import Figure
from oppapp.state.scene import Scene
from oppapp.views import VIEWS
from oppapp.views.captions import settings_caption, without_hints


def picture_figure(title: str, picture: Picture, *settings: str) -> Figure:
    if picture.apology:
        raise ValueError(picture.apology)
    table = picture.table() if picture.table else None
    return Figure(title, list(picture.charts.values()), table, [without_hints(picture.caption), *settings])


def view_figure(name: str, scene: Scene) -> Figure:
    view, scene = VIEWS[name], replace(scene, on_paper=True)
    return picture_figure(view.title, view.picture(scene), *settings_caption(scene, at_point="point" in view.depends))
