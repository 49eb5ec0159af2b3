"""Models of format 1, in the schema of format 2."""

from typing import Any

from oppcore.fuzzy.format1 import upgraded_record


def upgraded(model: dict[str, Any]) -> dict[str, Any]:
    rules, taught = upgraded_record(model["fit"])
    samples, bounds = model["samples"], model["given_bounds"]
    return {
        "options": {
            **{name: model[name] for name in ("method", "scheme", "n_clusters")},
            "random_state": model["seed"],
            "bounds": bounds,
            "output_range": None,
            "discrete": "auto",
            "memory": "auto",
        },
        "names": {"inputs": model["inputs"], "outputs": [model["output"]], "given": model["named_columns"]},
        "samples": {"X": samples["X"], "y": samples["y"], "sum_of_y": [samples["total"]], "taught": taught},
        "memory": None,
        "rules": {"kind": "boxes", **rules} if model["method"] == "inverse" else rules,
    }
