"""The migration from format 2 to format 3."""

from typing import Any

import numpy as np

from oppcore.checks import as_inputs
from oppcore.fuzzy.records import read_array, read_indices


def migrate_version2(model: dict[str, Any]) -> dict[str, Any]:
    """Keep the rules. The default method's regressions, which format 2 lacks, are fitted when the model is loaded."""
    model = model | {"options": {**model["options"], "degree": "auto", "reject_outliers": True}}
    if model["options"]["method"] != "inverse":
        return model
    rules, X = model["rules"], as_inputs(model["samples"]["X"], len(model["names"]["inputs"]))
    if memory := model["memory"]:
        X = np.vstack([X[read_indices(memory, "trusted_earlier_rows", len(X), -1)], X[memory["trusted_from"] :]])
    X = X[: model["samples"]["taught"]]
    outliers, extent = rules.get("wild", np.arange(0)), None
    if rules["kind"] == "curve":
        outliers = read_indices(rules, "wild_rows", len(X), -1)
        rules = {**rules, "domain": np.array([X.min(axis=0), X.max(axis=0)])}
        if rules["noisy"] and rules["predicts"]:
            nodes, values = read_array(rules, "estimate", -1, 4).T[:2]
            fitted = np.interp(np.delete(X[:, rules["input"]], outliers), nodes, values)
            extent = np.array([[fitted.min()], [fitted.max()], [fitted.mean()]])
    return model | {"rules": {**rules, "regressions": None, "outliers": outliers, "output_extent": extent}}
