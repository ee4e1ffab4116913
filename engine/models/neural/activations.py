"""The squashing functions of a recurrent cell, by NumPy or, for a large batch, by a compiled loop."""

import math
from collections.abc import Callable

import numpy as np

from engine.core import kernel as kernels
from engine.core.arrays import Floats
from engine.core.kernel import helper, kernel

Squash = Callable[[Floats, int], None]
"""In place, on the last axis: the logistic function of the first so many numbers, and tanh of the rest."""

# Fitted so that tanh(x) = x P(x²) / Q(x²) to within 4e-7 in float32, in which tanh is 1 beyond `_FLAT`.
_P = tuple(map(np.float32, (1, 1.34158482e-01, 3.53706499e-03, 2.12991536e-05, 1.43326846e-08)))
_Q = tuple(map(np.float32, (1, 4.67491744e-01, 2.60344399e-02, 3.35374991e-04, 8.17175378e-07)))
_FLAT, _HALF = np.float32(8.5), np.float32(0.5)


def squash(values: Floats, gates: int) -> None:
    """The logistic function is (1 + tanh(x / 2)) / 2, so one call of tanh serves both."""
    if not gates:
        np.tanh(values, out=values)
        return
    gate_values = values[..., :gates]
    gate_values *= 0.5
    np.tanh(values, out=values)
    gate_values *= 0.5
    gate_values += 0.5


def squash_for(tokens: Floats, is_large_job: bool) -> Squash:
    """The quicker way for a batch of these rows. What it is given must be contiguous."""
    # The two ways round differently, so the choice must not depend on what happens to be loaded.
    if not is_large_job or tokens.dtype != np.float32 or kernels.mode == "interpret":
        return squash
    return lambda values, gates: _squash_rows(values.reshape(-1, values.shape[-1], copy=False), gates)


@helper(forceinline=True, fastmath={"contract"})
def _tanh(value: np.float32) -> np.float32:
    """Without AVX-512, a ratio of polynomials is six times as fast as NumPy's own tanh."""
    x = min(max(value, -_FLAT), _FLAT)
    square = x * x
    above = _P[0] + square * (_P[1] + square * (_P[2] + square * (_P[3] + square * _P[4])))
    below = _Q[0] + square * (_Q[1] + square * (_Q[2] + square * (_Q[3] + square * _Q[4])))
    return x * above / below


@kernel(lambda rows, gates: math.inf)
def _squash_rows(rows: Floats, gates: int) -> None:
    for row in range(len(rows)):
        gate_values, others = rows[row, :gates], rows[row, gates:]
        for at in range(len(gate_values)):
            gate_values[at] = _HALF + _HALF * _tanh(_HALF * gate_values[at])
        for at in range(len(others)):
            others[at] = _tanh(others[at])
