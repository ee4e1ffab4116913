"""Which outcomes each attribute has weights for, and the loops that go between weights and words.

An outcome is a label, or a pair of labels. A common attribute has a full row, which the processor adds
several weights at a time. A rare one has weights only for the outcomes that it was seen with.
"""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, offsets_of
from engine.core.kernel import kernel
from engine.models.tagger.features import Bags


class Rows(NamedTuple):
    """Attribute a owns the weights `starts[a]:starts[a + 1]`, whose `outcomes` rise."""

    starts: Ints
    outcomes: Ints
    width: int
    """How many outcomes there are."""

    @classmethod
    def of(cls, lengths: Ints, outcomes: Ints, width: int) -> "Rows":
        # Unsigned indices spare the compiled loops their test for negative ones.
        return cls(offsets_of(lengths).astype(np.uint32), outcomes.astype(np.uint32), width)

    @classmethod
    def of_keys(cls, keys: Ints, attributes: int, width: int) -> "Rows":
        """From sorted, distinct values of attribute * width + outcome."""
        return cls.of(np.bincount(keys // width, minlength=attributes), keys % width, width)

    @property
    def size(self) -> int:
        return len(self.outcomes)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts).astype(np.int64)

    @property
    def owners(self) -> Ints:
        """The attribute of each weight."""
        return np.repeat(np.arange(len(self.starts) - 1), self.lengths)

    def keeping(self, weights: Bools) -> "Rows":
        return Rows.of(np.diff(offsets_of(weights)[self.starts]), self.outcomes[weights], self.width)

    def place(self, attribute: int, outcome: int) -> int | None:
        """Which weight joins the two, if any does."""
        first, last = self.starts[attribute : attribute + 2].tolist()
        found = first + int(self.outcomes[first:last].searchsorted(outcome))
        return found if found < last and self.outcomes[found] == outcome else None

    def scores(self, bags: Bags, words: Ints, lines: Ints, weights: Floats) -> Floats:
        """[line, outcome]: the summed weights of some words, each on the line given for it."""
        scores = np.zeros((len(lines), self.width), weights.dtype)
        _add_scores(words, lines, *bags, self.starts, self.outcomes, weights, scores)
        return scores

    def add_features(self, bags: Bags, words: Ints, lines: Ints, amounts: Floats, totals: Floats) -> None:
        """The transpose of `scores`: add to each weight's total its value times its outcome's amount."""
        _add_features(words, lines, *bags, self.starts, self.outcomes, totals, amounts)


def _work(words: Ints, lines: Ints, offsets: Ints, ids: Ints, *rest: Floats) -> float:
    return float(len(words) * len(ids) / len(offsets) * (2 + rest[-1].shape[1] / 2))


@kernel(_work, fastmath=True)
def _add_scores(
    words: Ints,
    lines: Ints,
    offsets: Ints,
    ids: Ints,
    values: Floats,
    starts: Ints,
    outcomes: Ints,
    weights: Floats,
    scores: Floats,
) -> None:
    width = scores.shape[1]
    for k in range(len(words)):
        line = scores[lines[k]]
        for at in range(np.uint64(offsets[words[k]]), np.uint64(offsets[words[k] + 1])):
            if ids[at] < 0:
                continue
            first, last = starts[ids[at]], starts[ids[at] + 1]
            value = values[at] if len(values) else np.float32(1)
            if last - first == width:
                for outcome in range(width):
                    line[outcome] += value * weights[first + outcome]
            else:
                for place in range(first, last):
                    line[outcomes[place]] += value * weights[place]


@kernel(_work, fastmath=True)
def _add_features(
    words: Ints,
    lines: Ints,
    offsets: Ints,
    ids: Ints,
    values: Floats,
    starts: Ints,
    outcomes: Ints,
    totals: Floats,
    amounts: Floats,
) -> None:
    width = amounts.shape[1]
    for k in range(len(words)):
        line = amounts[lines[k]]
        for at in range(np.uint64(offsets[words[k]]), np.uint64(offsets[words[k] + 1])):
            if ids[at] < 0:
                continue
            first, last = starts[ids[at]], starts[ids[at] + 1]
            value = values[at] if len(values) else np.float32(1)
            if last - first == width:
                for outcome in range(width):
                    totals[first + outcome] += value * line[outcome]
            else:
                for place in range(first, last):
                    totals[place] += value * line[outcomes[place]]
