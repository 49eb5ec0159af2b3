"""Starting the run that a link asks for, or as much of it as is possible."""

from contextlib import suppress
from dataclasses import replace

from oppapp.state.lab import ActiveRun, RunRequest
from oppapp.state.settings import SETTINGS

_PROBLEM = ("formula", "bounds", "function")


def nearest_possible(request: RunRequest) -> tuple[ActiveRun, str]:
    """The run of an impossible request without one of its settings, and that setting; or else the default run.

    The function is given up last, since the rest of a link means little without it.
    """
    given = request.settings.differences()
    suspects = sorted(
        (name for name in given if name not in _PROBLEM), key=lambda name: name not in ("budget", "scheme")
    )
    for name in suspects:
        with suppress(ValueError):
            settings = request.settings.changed(**{name: SETTINGS[name].default})
            return ActiveRun(replace(request, settings=settings)), f"The link's {name} was left out."
    with suppress(ValueError):
        settings = request.settings.changed(**{name: SETTINGS[name].default for name in _PROBLEM})
        return ActiveRun(RunRequest(settings)), "The link's function was left out."
    return ActiveRun(RunRequest()), "The link's settings were left out."
