"""The conditional log-likelihood of senses. The dimensions' weights come before the collocations'."""

from typing import Any

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.kernel import kernel
from engine.learning.candidates import CandidateObjective


class SenseObjective(CandidateObjective):
    def __init__(
        self,
        contexts: Floats,
        senses: Floats,
        sense_rows: Ints,
        collocations: Any,
        offsets: Ints,
        right: Bools,
        names: list[str],
        scale_power: float,
    ) -> None:
        """`collocations` is a sparse [candidate, weight] matrix or None. `sense_rows` is by candidate too."""
        from scipy.sparse import csr_array

        if collocations is None:
            collocations = csr_array((len(right), 0), dtype=np.float32)
        self.dimensions, self.names, self.scale_power = contexts.shape[1], names, scale_power
        super().__init__(self.dimensions + collocations.shape[1], offsets, right)
        self.contexts, self.senses, self.collocations = contexts, senses, collocations
        self.pairs = np.column_stack([np.repeat(np.arange(self.examples), np.diff(offsets)), sense_rows])

    def scores(self, weights: Floats, rows: Ints | None) -> Floats:
        pairs, collocations = self._only(rows)
        weights = weights.astype(self.contexts.dtype, copy=False)
        dense = _products(weights[: self.dimensions], self.senses, self.contexts, pairs)
        scores: Floats = dense + collocations @ weights[self.dimensions :]
        return scores

    def features(self, amounts: Floats, rows: Ints | None) -> Floats:
        pairs, collocations = self._only(rows)
        amounts = amounts.astype(self.contexts.dtype)
        return np.concatenate(
            [_summed_products(amounts, self.senses, self.contexts, pairs), amounts @ collocations]
        )

    def initial(self, random: np.random.Generator) -> Floats:
        return np.zeros(self.size, self.contexts.dtype)

    def scales(self) -> Floats:
        """A power of the rough curvature, which differs a thousandfold between weights."""
        use, sense = self.pairs[self.right][:: 1 + self.examples // 5000].T
        dense = ((self.contexts[use] * self.senses[sense]) ** 2).mean(axis=0) * self.examples
        sparse = self.right.astype(np.float32) @ self.collocations.power(2)
        scales: Floats = (1 + 0.1 * np.concatenate([dense, sparse])) ** self.scale_power
        return scales

    def weight_name(self, index: int) -> str:
        return self.names[index] if index < len(self.names) else f"collocation {index - len(self.names) + 1}"

    def _only(self, rows: Ints | None) -> tuple[Ints, Any]:
        return (
            (self.pairs, self.collocations) if rows is None else (self.pairs[rows], self.collocations[rows])
        )


def _work(_: Floats, senses: Floats, contexts: Floats, pairs: Ints) -> float:
    return len(pairs) * int(senses.shape[1])


@kernel(_work, fastmath=True)
def _products(weights: Floats, senses: Floats, contexts: Floats, pairs: Ints) -> Floats:
    scores = np.empty(len(pairs))
    zero = np.zeros(1, weights.dtype)[0]
    for row in range(len(pairs)):
        context, sense, total = contexts[pairs[row, 0]], senses[pairs[row, 1]], zero
        for d in range(len(weights)):
            total += weights[d] * sense[d] * context[d]
        scores[row] = total
    return scores


@kernel(_work, fastmath=True)
def _summed_products(amounts: Floats, senses: Floats, contexts: Floats, pairs: Ints) -> Floats:
    totals = np.zeros(senses.shape[1], amounts.dtype)
    for row in range(len(pairs)):
        context, sense, amount = contexts[pairs[row, 0]], senses[pairs[row, 1]], amounts[row]
        if abs(amount) > 1e-20:  # Less would make denormal floats, which are slow.
            for d in range(len(totals)):
                totals[d] += amount * sense[d] * context[d]
    return totals
