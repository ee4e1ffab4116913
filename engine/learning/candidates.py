"""A softmax over each example's own candidates, such as a word's senses or a mention's antecedents."""

from abc import abstractmethod

import numpy as np

from engine.core.arrays import FORBIDDEN, Bools, Floats, Ints, offsets_of
from engine.learning.objective import Objective


def grouped_softmax(scores: Floats, offsets: Ints) -> tuple[Floats, Floats]:
    """Each candidate's probability within its group, and each group's log Z. No group may be empty."""
    starts, sizes = offsets[:-1], np.diff(offsets)
    maxima = np.maximum.reduceat(scores, starts)
    probabilities = np.exp(scores - np.repeat(maxima, sizes))
    totals = np.add.reduceat(probabilities, starts)
    probabilities /= np.repeat(totals, sizes)
    return probabilities, maxima + np.log(totals)


def grouped_best(scores: Floats, offsets: Ints) -> Ints:
    """The index in `scores` of each group's best candidate, the first of equals."""
    maxima = np.repeat(np.maximum.reduceat(scores, offsets[:-1]), np.diff(offsets))
    winners = np.flatnonzero(scores == maxima)
    return winners[np.searchsorted(winners, offsets[:-1])]


class CandidateObjective(Objective):
    """Minus the log of the probability that the right candidates hold between them.

    Candidates lie end to end: example i has `offsets[i]:offsets[i + 1]`, and at least one of them is `right`.
    A subclass says how weights score candidates. Its `rows` are some of the candidates, or None for all.
    """

    def __init__(self, size: int, offsets: Ints, right: Bools) -> None:
        self.size, self.examples = size, len(offsets) - 1
        self.offsets, self.right = offsets, right

    @abstractmethod
    def scores(self, weights: Floats, rows: Ints | None) -> Floats:
        """[row]: features @ weights."""

    @abstractmethod
    def features(self, amounts: Floats, rows: Ints | None) -> Floats:
        """[weight]: amounts @ features."""

    def loss(self, weights: Floats, batch: Ints | None = None) -> tuple[float, Floats]:
        rows, offsets, right = None, self.offsets, self.right
        if batch is not None:
            sizes = self.offsets[batch + 1] - self.offsets[batch]
            offsets = offsets_of(sizes)
            rows = np.arange(offsets[-1]) + np.repeat(self.offsets[batch] - offsets[:-1], sizes)
            right = right[rows]
        scores = self.scores(weights, rows)
        expected, log_all = grouped_softmax(scores, offsets)
        places = np.flatnonzero(right)
        observed, log_right = grouped_softmax(scores[places], np.searchsorted(places, offsets))
        expected[places] -= observed
        return float((log_all - log_right).sum(dtype=np.float64)), self.features(expected, rows)

    def observed(self, weights: Floats) -> Floats:
        scores = np.where(self.right, self.scores(weights, None), FORBIDDEN)
        return self.features(grouped_softmax(scores, self.offsets)[0], None)

    def accuracy(self, weights: Floats) -> float:
        return float(self.right[grouped_best(self.scores(weights, None), self.offsets)].mean())


class DenseCandidates(CandidateObjective):
    """Candidates with a few features each, as the rows of a matrix."""

    def __init__(self, matrix: Floats, offsets: Ints, right: Bools, names: list[str]) -> None:
        super().__init__(matrix.shape[1], offsets, right)
        self.matrix, self.names = matrix, names

    def scores(self, weights: Floats, rows: Ints | None) -> Floats:
        return (self.matrix if rows is None else self.matrix[rows]) @ weights

    def features(self, amounts: Floats, rows: Ints | None) -> Floats:
        return amounts @ (self.matrix if rows is None else self.matrix[rows])

    def weight_name(self, index: int) -> str:
        return self.names[index]
