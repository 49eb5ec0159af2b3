"""The fits in saved models of format 1, as today's records."""

from typing import Any

import numpy as np

from oppcore.checks import look_up, spans
from oppcore.fuzzy.consequents import solve_consequents
from oppcore.fuzzy.genfis3 import paper_clusters
from oppcore.fuzzy.records import Record
from oppcore.fuzzy.rulebase import NO_PARENT

_ETS_WIDTH = 0.4  # of the radius: in format 1 every eTS term had this width


def upgraded_record(fit: Record) -> tuple[dict[str, Any], int]:
    """A format 1 fit, as nested dicts of arrays, to a record for its learner and the number of rows taught.

    Of the joined cubic pieces that the default method had, only the keys of `BoxRules.from_record` are given.
    """
    upgrade = look_up({"fcm": _fcm, "genfis3": _genfis3, "ets": _ets, "selm": _selm}, fit["type"], "kind of fit")
    return upgrade(fit), fit.get("model", fit)["n_rows"]


def _kept(old: Record, *names: str) -> dict[str, Any]:
    return {name: old[name] for name in ("ids", "parents", *names)}


def _fcm(fit: Record) -> dict[str, Any]:
    rules = fit["rules"]
    clusters = {"centers": rules["means"], "output_centers": fit["centers"][:, rules["means"].shape[1] :]}
    return {**_kept(rules, "widths", "levels", "slopes"), **clusters, "fuzzy_exponent": 2.0}


def _genfis3(fit: Record) -> dict[str, Any]:
    joint, count, d = fit["clusters"]["joint"], fit["clusters"]["count"], len(fit["slope"])
    centers, widths = paper_clusters(joint, joint[:count])
    order = np.argsort(centers[:, 0], kind="stable")
    return {
        "ids": np.arange(count),
        "parents": np.full(count, NO_PARENT),
        "centers": centers[order, :d],
        "widths": widths[order, :d],
        "levels": fit["level"] + (centers[order, :d] - fit["domain"][0]) @ fit["slope"],
        "slopes": np.tile(fit["slope"], (count, 1, 1)),
        "starting_centers": centers[order],
    }


def _ets(fit: Record) -> dict[str, Any]:
    means = fit["centers"][:, : fit["moments"].shape[1] - 1]
    relative = np.full(means.shape, _ETS_WIDTH * fit["radius"])
    widths = relative * spans(*fit["ranges"])[: means.shape[1]]
    unchecked = np.zeros((len(means), len(means)))  # no share anywhere, so no slope is flattened
    levels, slopes = solve_consequents(fit["moments"], fit["origin"], means, widths, fit["ranges"], means, unchecked)
    rules = {"centers": means, "widths": widths, "levels": levels, "slopes": slopes}
    return {**_kept(fit, "radius"), **rules, "center_rows": fit["focal_rows"], "relative_widths": relative}


def _selm(fit: Record) -> dict[str, Any]:
    boxes, rules = fit["model"], fit["model"]["rules"]
    record = _kept(rules, "next_id", "low", "high", "coefficients")
    record |= {"consequent_degree": rules["degree"], "blended_inputs": np.array(rules["blended"], dtype=np.intp)}
    if boxes["type"] == "selm curve":
        return record
    return record | {
        "inherited_coefficients": boxes["priors"],
        "error_unit": boxes["unit"],
        "squared_errors": boxes["squared_errors"],
        "expected_squared_errors": boxes["expected_errors"],
        "samples_at_last_trial": boxes["tried_at"],
        "samples_at_last_review": fit["reviewed_rows"],
    }
