"""AdaGrad (Duchi, Hazan and Singer, 2011), for linear models: rare features take the largest steps.

Each pass yields the weights averaged over its steps.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.kernel import helper, kernel
from engine.learning.objective import SparseObjective
from engine.learning.penalised import Penalised, Point
from engine.learning.stochastic import Schedule

SQUARES, LAST_STEP, SUM = range(3)


def adagrad(penalised: Penalised, start: Floats, schedule: Schedule) -> Iterator[Point]:
    """Every step visits every weight, in one sweep through memory. That suits large batches."""
    weights, steps = start.copy(), schedule.steps_per_pass
    squares = np.full_like(weights, penalised.objective.first_squares)
    rates: list[Any] = [
        weights.dtype.type(one) for one in (schedule.rate, penalised.l2 / steps, penalised.l1 / steps)
    ]
    for number in range(schedule.passes):
        average, value, lengths = np.zeros_like(weights), 0.0, 0.0
        for batch in schedule.batches(number):
            # Step: each weight moves by its gradient over the root of all its squared gradients so far.
            loss, gradient = penalised.objective.loss(weights, batch)
            lengths += float(_dense_step(weights, squares, average, gradient, *rates))
            value += float(loss)

        penalised.evaluations += 1
        average /= steps
        average *= weights != 0
        yield Point(average, value + penalised.penalty(average), math.sqrt(lengths / steps))


def sparse_adagrad(
    penalised: Penalised, objective: SparseObjective, start: Floats, schedule: Schedule
) -> Iterator[Point]:
    """A step visits only the weights that its batch touches. That suits small batches."""
    weights, steps = start.copy(), schedule.steps_per_pass
    l2, l1 = penalised.l2 / steps, penalised.l1 / steps
    # One row for each weight, so that a step finds all three in one cache line.
    state = np.zeros((len(weights), 3), np.float32)
    state[:, SQUARES] = objective.first_squares
    for number in range(schedule.passes):
        value = lengths = 0.0
        for step, batch in enumerate(schedule.batches(number), 1):
            # Step: each weight moves by its gradient over the root of all its squared gradients so far.
            loss, touched, gradient = objective.sparse_loss(weights, batch)
            lengths += float(_sparse_step(weights, state, touched, gradient, step, schedule.rate, l2, l1))
            value += float(loss)

        penalised.evaluations += 1
        average = (state[:, SUM] + weights * (steps - state[:, LAST_STEP])) / steps
        average *= weights != 0
        state[:, LAST_STEP] -= steps
        state[:, SUM] = weights * state[:, LAST_STEP]
        yield Point(average, value + penalised.penalty(average), math.sqrt(lengths / steps))


@helper(fastmath=True)
def _stepped(weight: float, slope: float, squares: float, rate: float, l2: float, l1: float) -> float:
    """The weight after a step of rate / root, with the penalties applied so that they cannot overshoot 0."""
    # Written with no constants, which would widen float32 arithmetic.
    root = np.sqrt(squares)
    moved, pull = weight * root - rate * slope, rate * l1
    stepped: float = (moved - min(max(moved, -pull), pull)) / (root + rate * (l2 + l2))
    return stepped


@kernel(lambda weights, *_: 10 * len(weights), fastmath=True)
def _dense_step(
    weights: Floats, squares: Floats, sums: Floats, gradient: Floats, rate: float, l2: float, l1: float
) -> float:
    """Gives the gradient's squared length."""
    length, tiny = rate - rate, weights.dtype.type(1e-15)
    for index in range(len(weights)):
        slope = gradient[index]
        length += slope * slope
        squares[index] += slope * slope
        weight = _stepped(weights[index], slope, squares[index], rate, l2, l1)
        # An idle weight shrinks for ever, and denormal numbers are slow.
        weights[index] = weight if abs(weight) > tiny else tiny - tiny
        sums[index] += weight
    return length


@kernel(lambda weights, state, touched, *_: 10 * len(touched), fastmath=True)
def _sparse_step(
    weights: Floats,
    state: Floats,
    touched: Ints,
    gradient: Floats,
    step: int,
    rate: float,
    l2: float,
    l1: float,
) -> float:
    length = 0.0
    for k in range(len(touched)):
        index, slope = touched[k], gradient[k]
        # A weight pays the penalty for all the steps since it was last touched.
        waited = step - state[index, LAST_STEP]
        state[index, LAST_STEP] = step
        state[index, SUM] += waited * weights[index]
        state[index, SQUARES] += slope * slope
        length += slope * slope
        weights[index] = _stepped(
            weights[index], slope, state[index, SQUARES], rate, l2 * waited, l1 * waited
        )
    return length
