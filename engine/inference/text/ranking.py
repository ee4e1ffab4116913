"""The next tokens from likeliest to least, sorted only as far as anyone has asked."""

from functools import cached_property

import numpy as np

from engine.core.arrays import FORBIDDEN, Floats, Ints

# Sorting fewer than this at a time would only add passes over the vocabulary.
SMALLEST_HEAD = 256
_FEW, _INDEX_BITS = 2000, 32


class TokenRanking:
    """The tokens in order of score. Of equal scores, the lower token comes first.

    A token's weight is exp((score - best) / temperature): its probability, up to a common factor.
    """

    def __init__(self, scores: Floats, temperature: float = 1.0) -> None:
        self.scores, self.temperature = scores, temperature
        self.allowed = int(np.count_nonzero(scores > FORBIDDEN))
        self._peak = float(scores.max())
        self._ascending = scores.copy()
        """The scores, of which only the highest, at the end, are sorted."""
        self._cumulative = np.zeros(1)
        """[count]: the weight of that many of the best tokens, as far as they are sorted."""

    def weights(self, scores: Floats) -> Floats:
        gaps: Floats = np.subtract(scores, self._peak, dtype=np.float64)
        if not self.temperature:
            return np.where(gaps == 0, 1.0, 0.0)
        with np.errstate(over="ignore"):
            gaps /= self.temperature
        weights: Floats = np.exp(gaps, out=gaps)
        return weights

    @cached_property
    def total(self) -> float:
        return float(self.weights(self.scores).sum())

    def mass(self, count: int) -> float:
        """The weight of the `count` best tokens."""
        if count >= self.allowed:
            return self.total
        self._sort(count)
        return float(self._cumulative[count])

    def weights_of(self, ranks: range) -> Floats:
        self._sort(ranks.stop)
        return self.weights(self._ascending[::-1][ranks.start : ranks.stop])

    def token(self, rank: int) -> int:
        self._sort(rank + 1)
        score = self._ascending[-1 - rank]
        better = np.count_nonzero(self._ascending[len(self._ascending) - rank :] > score)
        return int(np.flatnonzero(self.scores == score)[rank - better])

    def best(self, count: int) -> Ints:
        """The `count` best of the allowed tokens, in order."""
        if count >= self.allowed:
            leaders = np.flatnonzero(self.scores > FORBIDDEN)
        else:
            self._sort(count)
            leaders = np.flatnonzero(self.scores >= self._ascending[-count])
        return leaders[_highest_first(self.scores[leaders])[:count]]

    def rank(self, token: int) -> int:
        score = self.scores[token]
        return int(np.count_nonzero(self.scores > score) + np.count_nonzero(self.scores[:token] == score))

    def _sort(self, count: int) -> None:
        """Put at least the `count` best scores in order."""
        done = len(self._cumulative) - 1
        if count <= done:
            return
        rest = self._ascending[: len(self._ascending) - done]
        border = max(0, len(self._ascending) - max(count, 4 * done, SMALLEST_HEAD))
        if border:
            rest.partition(border)
        rest[border:].sort()
        added = self._cumulative[-1] + np.cumsum(self.weights(rest[border:])[::-1])
        self._cumulative = np.concatenate((self._cumulative, added))


def _highest_first(scores: Floats) -> Ints:
    """A stable argsort, downwards. A transformer's whole vocabulary takes a tenth of the time as integers."""
    if scores.dtype != np.float32 or len(scores) <= _FEW:
        return np.argsort(-scores, kind="stable")
    # Below zero, a float's bits rise as it falls; above, they are turned round. Adding 0 leaves no -0.
    bits = (scores + np.float32(0)).view(np.int32)
    keys = np.where(bits < 0, bits & np.iinfo(np.int32).max, -bits).astype(np.int64)
    return np.sort(keys << _INDEX_BITS | np.arange(len(scores))) & ((1 << _INDEX_BITS) - 1)
