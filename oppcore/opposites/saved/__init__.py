"""Saved models: versioned JSON with a checksum, as docs/saved-models.md describes it. Nothing in a file is run."""

import hashlib
import json
from typing import Any

from oppcore.checks import quote
from oppcore.opposites.fitted import Fitted
from oppcore.opposites.saved.arrays import decoded, encoded
from oppcore.opposites.saved.schema import described, restored
from oppcore.opposites.saved.version1 import upgraded
from oppcore.opposites.saved.version2 import migrate_version2

FORMAT, VERSION = "opposites-lab model", 3
__all__ = ["FORMAT", "from_json", "to_json"]


def to_json(fitted: Fitted) -> str:
    model = encoded(described(fitted))
    return json.dumps({"format": FORMAT, "version": VERSION, "sha256": _digest(model), "model": model}, indent=1) + "\n"


def from_json(content: bytes | str, file_name: str) -> Fitted:
    name = quote(file_name)
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name} is damaged, or is not a saved model: it is not valid JSON ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{name} is not a saved Opposites Lab model; give one from Export (in Python: from save()).")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"{name} has format version {version}, newer than {VERSION}; upgrade Opposites Lab.")
    try:
        if version not in (1, 2, VERSION):
            raise ValueError(f"its version is {quote(version)}")
        if document["sha256"] != _digest(document["model"]):
            raise ValueError("its checksum does not match")
        model = decoded(document["model"])
        for migrate in (upgraded, migrate_version2)[version - 1 :]:
            model = migrate(model)
        return restored(model)
    except (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError) as error:
        raise ValueError(f"{name} is damaged ({error}); restore it from a copy, or fit and save again.") from None


def _digest(model: Any) -> str:
    return hashlib.sha256(json.dumps(model, sort_keys=True, allow_nan=False).encode()).hexdigest()
