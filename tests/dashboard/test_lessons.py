import re
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from oppapp.state.lab import ActiveRun
from oppapp.state.lessons import LESSONS


def scene_of(name, **changes):
    request = LESSONS[name].request
    session = ActiveRun(replace(request, settings=request.settings.changed(**changes)))
    return session.show(lambda: session.first_step, request.focus, {}).scene


def mean_errors(scene):
    return dict(zip(scene.evaluation.names, scene.evaluation.errors[scene.run.metric].mean(axis=1), strict=True))


def claim_line(scene):
    assert scene.evaluation.errors["distance"].max() < 1e-9


def claim_curve(scene):
    point = scene.construction
    found = [point.x[0], point.type1[0], point.true.low[0], mean_errors(scene)["type-I"]]
    told = re.findall(r"\b\d+\b", f"{LESSONS['curve'].question} {LESSONS['curve'].notice}")
    assert [round(number) for number in found] == [int(number) for number in told]


def claim_three(scene):
    point = scene.construction
    assert len(point.true.low) == 3 and point.learned["inverse"][:, 0] == pytest.approx(point.true.low, abs=0.01)
    assert np.bincount(scene.judge.opposites(scene.evaluation.wanted).level).min() < 3


def claim_average(scene):
    learned, errors = scene.construction.learned, mean_errors(scene)
    assert abs(learned["fcm"][0, 1]) < 1.5 and np.abs(learned["inverse"][:, 1]).min() > 2.5
    assert errors["fcm"] > 0.5 and errors["inverse"] < 0.01


def claim_noise(scene):
    assert len(scene.rules) == len(scene.model.y_) == 60
    assert mean_errors(scene_of("noise", clusters=3))["fcm"] < 0.75 * mean_errors(scene)["fcm"]


def claim_peak(scene):
    running = scene.run.errors().query("method == 'genfis3' and metric == 'distance'").running_mean.dropna().to_numpy()
    assert scene.run.stops[0] == 3 and 0 < running.argmax() < 10 and running[-1] < running.max() / 2


def claim_read(scene):
    rules, x = scene.rules, np.linspace(*scene.bounds[0], 500)[:, None]
    told = " ".join(rules.describe(rule)[1] for rule in np.argsort(rules.centers[:, 0]))
    assert [word for word, _ in groupby(re.findall("rises|falls", told))] == ["rises", "falls", "rises"]
    alone = rules.proposals(x)[np.arange(len(x)), rules.firing(x).argmax(axis=1), 0]
    assert np.abs(alone - scene.problem(x)).max() < 0.01 * np.ptp(scene.problem(x))


def claim_story(scene):
    steps = scene.run.advance_to().history.steps()
    later = [step for step in steps[1:] if step.events][:12]
    assert {event.kind for step in later for event in step.events} & {"born", "split", "replaced"} == {"split"}
    assert len(later[-1].ids) == max(len(step.ids) for step in steps) == 12


def claim_change(scene):
    assert scene.earlier is None
    end = scene.at(len(scene.run.advance_to().frames) - 1)
    errors = mean_errors(end)
    assert 80 < end.model.changes_[0].noticed <= 110 and len(end.forgotten_rows) > 70
    assert errors["inverse, never forgetting"] > 10 * errors["inverse"]


def claim_range(scene):
    point = scene.construction
    assert scene.model.unseen_error_ < 1e-6
    assert f"at {point.aims['inverse']:.2f}, not at {point.wanted:.2f}" in LESSONS["range"].notice
    assert mean_errors(scene_of("range", known_range=True))["inverse"] < mean_errors(scene)["inverse"] / 10


def claim_ask(scene):
    locked = replace(scene, focus=replace(scene.focus, locked=(0,)))
    assert scene.reply.points[0] == pytest.approx([6, 8], abs=0.1)
    assert locked.reply.points.round(2).tolist() == [[3, 9.54]]


@pytest.mark.parametrize("name", LESSONS)
def test_each_claim_holds(name):
    globals()[f"claim_{name}"](scene_of(name))
