"""Draws a `Figure` as SVG, PDF or PNG, with no browser."""

from oppapp.charts.figure import Figure
lazy from oppapp.charts.printed.page import render

_IN_PRINT, _ON_SCREEN = 250, 96  # dots per inch


def screen_picture(figure: Figure) -> bytes:
    return figure_bytes(figure, "png", _ON_SCREEN)


def figure_bytes(figure: Figure, file_format: str, dots_per_inch: float = _IN_PRINT) -> bytes:
    return render(figure, file_format, dots_per_inch)
