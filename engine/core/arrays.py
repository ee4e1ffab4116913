"""Array types, and arithmetic on log scores that minus infinity does not upset."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

FORBIDDEN = float("-inf")


def logsumexp(scores: Floats, axis: int | None = -1, keepdims: bool = False) -> Floats:
    """log(sum(exp(scores))), without SciPy's half second of imports."""
    peak = scores.max(axis=axis, keepdims=True)
    peak[peak == FORBIDDEN] = 0.0
    with np.errstate(divide="ignore"):
        total: Floats = np.log(np.exp(scores - peak).sum(axis=axis, keepdims=True)) + peak
    return total if keepdims else total.squeeze(axis)


def log_softmax(scores: Floats, axis: int = -1) -> Floats:
    return scores - logsumexp(scores, axis, keepdims=True)


def softmax(scores: Floats, axis: int = -1) -> Floats:
    weights: Floats = np.exp(scores - scores.max(axis=axis, keepdims=True))
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights


def offsets_of(lengths: Any) -> Ints:
    """Where each item starts, and the last one ends, when items of these lengths lie end to end."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))
