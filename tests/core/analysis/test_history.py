import re

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import oppcore as oc
from oppcore.files import printable
from oppcore.fuzzy.selm import SELM


def run_of(method, name="figure1", **options):
    options = {"n_clusters": 12, "budget": 90, "first_batch": 6, **options}
    return oc.Run(oc.get_problem(name), method=method, **options).advance_to()


@pytest.mark.parametrize("name", ["figure1", "booth"])
@pytest.mark.parametrize("method", ["fcm", "genfis3", "selm", "ets"])
def test_every_event_has_a_reason_of_its_methods_own_and_names_its_cause(method, name):
    events = run_of(method, name).history.events()
    assert list(events) == ["samples", "event", "rule", "parent", "cause", "text", "reason"]
    assert events.reason.str.contains(r"\d").all() and not events.reason.str.contains(r"were fitted|[{}]|nan").any()
    caused = events.dropna(subset="cause")
    assert all(f"ample {row + 1}" in reason for row, reason in zip(caused.cause, caused.reason, strict=True))
    assert (caused.cause == caused.samples - 1)[caused.samples > 6].all()


def test_ets_gives_the_potentials_that_their_definition_gives():
    X = np.random.default_rng(0).normal(size=(60, 1))
    model, checked = oc.ETSRegressor(radius=0.3).fit(X[:2], X[:2, 0] ** 2), 0
    for row in range(2, 60):
        before = model.fit_
        model.partial_fit(X[[row]], X[[row], 0] ** 2)
        Z = np.column_stack([X, X**2])[: row + 1]
        Z = Z / np.ptp(Z, axis=0)
        potentials = 1 / (1 + ((Z[:, None] - Z) ** 2).sum(axis=2).mean(axis=1))
        if reason := model.rules_.reasons.get(int(before.ids.max()) + 1):
            said = re.search(r"potential ([\d.]+) against the best centre's ([\d.]+\d)", reason.text).groups()
            assert np.array(said, float) == pytest.approx(
                [potentials[row], potentials[before.focal_rows].max()], abs=6e-4
            )
            checked += 1
    assert checked >= 3


def test_a_cut_gives_the_errors_before_and_after_it():
    X = np.random.default_rng(0).uniform(size=(100, 1))
    Y = np.abs(X - 0.4)
    whole, cut = (SELM("ts", most).learn(X, Y).rules for most in (1, 2))
    said = re.search(r"from ([\d.e-]+)% to ([\d.e-]+)%", cut.reasons[1].text).groups()
    errors = [100 * np.sqrt(np.mean((rules.predict(X) - Y) ** 2)) / np.ptp(Y) for rules in (whole, cut)]
    assert np.array(said, float) == pytest.approx(errors, rel=0.05, abs=1e-3)


@pytest.mark.parametrize("method", ["fcm", "selm", "ets"])
def test_a_story_runs_from_birth_to_end_with_the_rule_as_it_then_read(method):
    run = run_of(method)
    history, events = run.history, run.history.events()
    for rule in history.lineage().rule.unique():
        story = history.story(rule)
        assert story[0].event.rule == rule and story[0].event.kind in ("born", "split", "replaced")
        assert len(story) == ((events.rule == rule) | (events.parent == rule).fillna(False)).sum()
        assert story[-1].after.startswith(f"R{rule}:") == (rule in run.model.rules_.ids)
        for chapter in story:
            assert printable(chapter.after) in str(run.frames[chapter.event.step].models[method].rules_)
            assert printable(chapter.before) in str(run.frames[max(chapter.event.step - 1, 0)].models[method].rules_)
    assert [run.frames[step].n_seen for step in history.event_steps()] == events.samples.unique().tolist()


def test_a_method_without_rules_says_so():
    history = run_of(LinearRegression(), budget=8).history
    assert not history.has_rules and run_of("fcm", budget=8).history.has_rules
    with pytest.raises(ValueError, match="rules"):
        history.events()


def test_a_move_that_added_up_slowly_blames_no_sample():
    run = run_of("fcm", budget=150)
    moves = run.history.events().query("event == 'moved'")
    drifts = moves[moves.reason.str.contains("drifting")]
    assert 0 < len(drifts) < len(moves) and drifts.cause.isna().all()
    centers = run.history.lineage().set_index(["rule", "samples"]).filter(like="centre") / np.ptp(
        run.model.rules_.domain, axis=0
    )
    for move in moves.dropna(subset="cause").itertuples():
        assert np.linalg.norm(centers.loc[move.rule, move.samples] - centers.loc[move.rule, move.samples - 1]) > 0.014
