"""Arrays inside JSON, exact to the last bit."""

import base64
from typing import Any

import numpy as np

_TYPES = {"floats": "<f8", "integers": "<i8"}


def encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        kind = "floats" if value.dtype.kind == "f" else "integers"
        data = base64.b64encode(value.astype(_TYPES[kind]).tobytes()).decode()
        return {"type": kind, "shape": list(value.shape), "base64": data}
    if isinstance(value, dict):
        return {name: encoded(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [encoded(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def decoded(value: Any) -> Any:
    if isinstance(value, list):
        return [decoded(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") in _TYPES:
        return np.frombuffer(base64.b64decode(value["base64"]), _TYPES[value["type"]]).reshape(value["shape"]).copy()
    return {name: decoded(item) for name, item in value.items()}
