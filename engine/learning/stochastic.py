"""The optimisers that step after every few examples. Each yields averaged weights after every pass.

A pass's value is the sum of its batches' losses as they were met, so it lags behind the true one.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.core import progress
from engine.core.arrays import Floats, Ints
from engine.learning.penalised import Penalised, Point

MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.99
CLIP = 2.0
"""A gradient is cut down to this many times the usual length."""
BLOCK = 32_768
"""Weights updated at a time, so that the several passes over them stay in the cache."""


@dataclass(frozen=True)
class Schedule:
    examples: int
    batch_size: int
    passes: int
    rate: float
    random: np.random.Generator
    activity: str

    @property
    def steps_per_pass(self) -> int:
        return max(1, math.ceil(self.examples / self.batch_size))

    def batches(self, number: int) -> Iterator[Ints]:
        steps = self.steps_per_pass
        order = self.random.permutation(self.examples)
        for step in range(steps):
            progress.report(self.activity, number * steps + step, self.passes * steps)
            yield order[step * self.examples // steps : (step + 1) * self.examples // steps]


def adam(penalised: Penalised, start: Floats, schedule: Schedule) -> Iterator[Point]:
    """Adam (Kingma and Ba, 2015) with clipping, and a rate that warms up and then falls in a line."""
    weights, average = start.copy(), start.copy()
    mean, square = np.zeros_like(start), np.zeros_like(start)
    steps = schedule.steps_per_pass
    total, step, usual = schedule.passes * steps, 0, 0.0
    for number in range(schedule.passes):
        value = 0.0
        for batch in schedule.batches(number):
            loss, gradient = penalised.objective.loss(weights, batch)
            value += float(loss)
            step += 1
            length = math.sqrt(float(gradient @ gradient))
            if not math.isfinite(length):
                yield Point(weights, math.nan, length)
                return
            kept = min(length, CLIP * usual) if usual else length
            usual += (kept - usual) / min(step, 20)

            # Step: each weight moves by its mean gradient over the root of its mean squared gradient.
            rate = schedule.rate * min(step / min(100, total / 20), 1 - 0.98 * step / total)
            rate *= math.sqrt(1 - SQUARE_MOMENTUM**step) / (1 - MOMENTUM**step)
            newest = 1 / (1 + min(step / 10, steps / 4))
            for first in range(0, len(weights), BLOCK):
                block = slice(first, first + BLOCK)
                here, slope = weights[block], gradient[block]
                if kept < length:
                    slope *= kept / length
                if penalised.l2:
                    slope += (2 * penalised.l2 / steps) * here
                # The floor keeps the moments of unused weights from becoming denormal, which is slow.
                slope += 1e-15
                mean[block] += (1 - MOMENTUM) * (slope - mean[block])
                square[block] += (1 - SQUARE_MOMENTUM) * (slope * slope - square[block])
                pace = rate / (np.sqrt(square[block]) + 1e-6)
                here -= pace * mean[block]
                if penalised.l1:
                    pull = pace * (penalised.l1 / steps)
                    here -= np.clip(here, -pull, pull)
                average[block] += newest * (here - average[block])
        penalised.evaluations += 1
        result = average * (weights != 0)
        yield Point(result, value + penalised.penalty(result), usual)
