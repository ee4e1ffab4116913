"""The baseline for language models: an interpolated Kneser-Ney trigram (Chen and Goodman, 1998)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.core.arrays import Floats
from engine.core.scores import Output

START, END = -1, 0


def _trigrams(texts: Sequence[Output]) -> list[Output]:
    framed = ((START, START, *text, END) for text in texts)
    return [text[at : at + 3] for text in framed for at in range(len(text) - 2)]


class Trigram:
    """Each order has three discounts, for n-grams seen once, twice and more often."""

    def __init__(self, texts: Sequence[Output], vocabulary: int) -> None:
        self.vocabulary, self.discounts = vocabulary, np.tile([0.7, 1.1, 1.4], 3)
        triples = Counter(_trigrams(texts))
        # A shorter n-gram counts the different words that it follows, unless it starts a text.
        pairs = Counter[Output]()
        for triple, count in triples.items():
            pairs[triple[1:]] += count if triple[1] == START else 1
        self.counts = [Counter(pair[1:] for pair in pairs), pairs, triples]
        self.histories: dict[Output, list[int]] = {}
        for gram, count in (item for counts in self.counts for item in counts.items()):
            history = self.histories.setdefault(gram[:-1], [0, 0, 0, 0])
            history[0] += count
            history[min(count, 3)] += 1

    def tune(self, texts: Sequence[Output]) -> None:
        """Set the nine discounts to those that give held-out texts the lowest perplexity."""
        from scipy.optimize import minimize

        facts, bounds = self._facts(texts), [(0.01, most) for most in (1, 2, 3)] * 3
        self.discounts = minimize(self._cross_entropy, self.discounts, (facts,), bounds=bounds).x

    def perplexity(self, texts: Sequence[Output]) -> float:
        return float(np.exp(self._cross_entropy(self.discounts, self._facts(texts))))

    def _facts(self, texts: Sequence[Output]) -> Floats:
        """[order, token]: the n-gram's count, its history's, and how many n-grams of each kind share that."""
        trigrams, unseen = _trigrams(texts), [0, 0, 0, 0]
        return np.array(
            [
                [[counts[one[-size:]], *self.histories.get(one[-size:-1], unseen)] for one in trigrams]
                for size, counts in enumerate(self.counts, 1)
            ],
            dtype=np.float64,
        )

    def _cross_entropy(self, discounts: Floats, facts: Floats) -> float:
        probabilities = np.full(facts.shape[1], 1 / self.vocabulary)
        for own, table in zip(discounts.reshape(3, 3), facts, strict=True):
            count, total = table[:, 0], table[:, 1]
            kept = count - np.array([0, *own])[np.minimum(count, 3).astype(int)]
            mixed = (kept + table[:, 2:] @ own * probabilities) / np.maximum(total, 1)
            probabilities = np.where(total > 0, mixed, probabilities)
        return float(-np.log(probabilities).mean())
