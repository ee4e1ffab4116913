"""A log-linear choice among candidates, of which several may be right.

P(candidate) is the softmax of its group's scores, and a score is the sum of its features' weights. A group's
loss is minus the log of the probability that its right candidates hold together.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.kernel import kernel
from engine.core.threads import map_shards
from engine.learning.objective import Objective

# A candidate whose share of the gradient is below this is not worth a pass over its features.
NEGLIGIBLE = 1e-9


@dataclass(eq=False)
class CandidateObjective(Objective):
    size: int
    groups: Ints
    """Group g holds the candidates from `groups[g]` up to `groups[g + 1]`, and at least one is right."""
    rows: Ints
    """Candidate c has `features[rows[c] : rows[c + 1]]`."""
    features: Ints
    """Indices of weights. Each occurrence counts 1."""
    right: Bools
    margins: Floats | None = None
    """Added to each candidate's score in training, so that a costly mistake must lose by more."""
    name_of: Callable[[int], str] | None = None

    def __post_init__(self) -> None:
        self.examples = len(self.groups) - 1
        self._margins = np.zeros(len(self.right)) if self.margins is None else self.margins.astype(np.float64)

    def loss(self, weights: Floats, batch: Ints | None = None) -> tuple[float, Floats]:
        chosen = np.arange(self.examples) if batch is None else np.asarray(batch, dtype=np.int64)
        shards = np.array_split(chosen, self.threads if batch is None else 1)
        parts = map_shards(lambda shard: self._pass(weights, shard, 1.0), shards, self.threads)
        return sum(loss for loss, _ in parts), np.add.reduce([gradient for _, gradient in parts])

    def observed(self, weights: Floats) -> Floats:
        return -self._pass(weights, np.arange(self.examples), 0.0)[1]

    def scales(self) -> Floats:
        counts = np.zeros(self.size)
        np.add.at(counts, self.features, 1.0)
        scales: Floats = (1 + counts) ** -0.25
        return scales

    def weight_name(self, index: int) -> str:
        return self.name_of(index) if self.name_of else super().weight_name(index)

    def _pass(self, weights: Floats, chosen: Ints, expected: float) -> tuple[float, Floats]:
        gradient = np.zeros(self.size)
        data = (self.groups, self.rows, self.features, self.right, self._margins)
        return _add_gradient(
            weights.astype(np.float64, copy=False), chosen, *data, expected, gradient
        ), gradient


def _work(weights: Floats, chosen: Ints, groups: Ints, rows: Ints, features: Ints, *rest: object) -> float:
    # Training calls this scores of times, so it is worth compiling early.
    return 10 * len(features) * len(chosen) / len(groups)


@kernel(_work)
def _add_gradient(
    weights: Floats,
    chosen: Ints,
    groups: Ints,
    rows: Ints,
    features: Ints,
    right: Bools,
    margins: Floats,
    expected: float,
    gradient: Floats,
) -> float:
    """Add `expected` times the expected features, less those expected of the right candidates alone."""
    widest = 0
    for group in chosen:
        widest = max(widest, groups[group + 1] - groups[group])
    scores = np.empty(widest)
    loss = 0.0
    for group in chosen:
        first, count = groups[group], groups[group + 1] - groups[group]
        peak = right_peak = -np.inf
        for place in range(count):
            score = margins[first + place]
            for feature in features[rows[first + place] : rows[first + place + 1]]:
                score += weights[feature]
            scores[place] = score
            peak = max(peak, score)
            if right[first + place]:
                right_peak = max(right_peak, score)

        total = right_total = 0.0
        for place in range(count):
            total += np.exp(scores[place] - peak)
            if right[first + place]:
                right_total += np.exp(scores[place] - right_peak)
        log_total, log_right = peak + np.log(total), right_peak + np.log(right_total)
        loss += log_total - log_right

        for place in range(count):
            share = expected * np.exp(scores[place] - log_total)
            if right[first + place]:
                share -= np.exp(scores[place] - log_right)
            if abs(share) > NEGLIGIBLE:
                for feature in features[rows[first + place] : rows[first + place + 1]]:
                    gradient[feature] += share
    return loss
