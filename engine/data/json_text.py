"""Strict JSON from NumPy values."""

import json
import math
from operator import methodcaller
from typing import Any

import numpy as np


def to_json(value: Any) -> str:
    """Strict JSON, in which minus infinity is null."""
    try:
        return json.dumps(value, allow_nan=False, default=methodcaller("tolist"))
    except ValueError:  # Few values hold an infinity, and looking for one takes longer than all the rest.
        return json.dumps(_plain(value), allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(one) for one in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
