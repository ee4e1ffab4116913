"""Which outcomes each attribute has weights for, and the loops that go between weights and words.

An outcome is a label, or a pair of labels. A common attribute has a full row, which the processor adds
several weights at a time. A rare one has weights only for the outcomes that it was seen with.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, offsets_of
from engine.core.kernel import helper, kernel
from engine.models.tagger.features import Bags

_MOST_DENSE_WEIGHTS = 16_000_000
_WORDS_AT_ONCE = 2048


class Rows(NamedTuple):
    """Attribute a owns the weights `starts[a]:starts[a + 1]`, whose `outcomes` rise."""

    starts: Ints
    outcomes: Ints
    width: int
    """How many outcomes there are."""

    @classmethod
    def of(cls, lengths: Ints, outcomes: Ints, width: int) -> Rows:
        # Unsigned indices spare the compiled loops their test for negative ones.
        small = np.uint16 if width < 2**16 else np.uint32
        return cls(offsets_of(lengths).astype(np.uint32), outcomes.astype(small), width)

    @classmethod
    def of_owners(cls, owners: Callable[[], Iterable[tuple[int, Ints]]], attributes: int, width: int) -> Rows:
        """`owners` lists rising outcomes, each with attributes that have a weight for it."""
        lengths = np.zeros(attributes, np.uint32)
        for _, owning in owners():
            lengths[owning] += 1
        rows = cls.of(lengths, np.zeros(lengths.sum(), np.uint8), width)
        places = rows.starts[:-1].copy()
        for outcome, owning in owners():
            rows.outcomes[places[owning]] = outcome
            places[owning] += 1
        return rows

    @classmethod
    def of_keys(cls, keys: Ints, attributes: int, width: int) -> Rows:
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

    def keeping(self, weights: Bools) -> Rows:
        return Rows.of(np.diff(offsets_of(weights)[self.starts]), self.outcomes[weights], self.width)

    def rounded_up(self, weights: Bools) -> Bools:
        """These weights, and the rest of each full row that has many of them: it adds up faster whole."""
        many = 4 * self.keeping(weights).lengths > self.width
        rounded: Bools = weights | (many & (self.lengths == self.width))[self.owners]
        return rounded

    def filled(self) -> tuple[Rows, Ints]:
        """With every long row made full, and the place there of each of these rows' weights."""
        full = self.lengths >= max(3, self.width // 5)
        keys = self.owners * self.width + self.outcomes
        added = np.add.outer(np.flatnonzero(full) * self.width, np.arange(self.width))
        every = np.concatenate([keys[~full.repeat(self.lengths)], added.ravel()])
        every.sort(kind="stable")
        return Rows.of_keys(every, len(full), self.width), every.searchsorted(keys)

    def place(self, attribute: int, outcome: int) -> int | None:
        """Which weight joins the two, if any does."""
        first, last = self.starts[attribute : attribute + 2].tolist()
        found = first + int(self.outcomes[first:last].searchsorted(outcome))
        return found if found < last and self.outcomes[found] == outcome else None

    def largest_values(self, bags: Bags) -> Floats:
        """For each weight, the largest absolute value of its attribute, or 1 if that is more."""
        largest = np.ones(len(self.starts) - 1)
        if len(bags.values):
            large = (np.abs(bags.values) > 1) & (bags.ids >= 0)
            np.maximum.at(largest, bags.ids[large], np.abs(bags.values[large]))
        return largest.repeat(self.lengths)

    def scores(self, bags: Bags, words: Ints, lines: Ints, weights: Floats) -> Floats:
        """[line, outcome]: the summed weights of some words, each on the line given for it."""
        scores = np.zeros((len(lines), self.width), weights.dtype)
        _multiply(scores, False, words, lines, *bags, self.starts, self.outcomes, weights)
        return scores

    def add_features(self, bags: Bags, words: Ints, lines: Ints, amounts: Floats, totals: Floats) -> None:
        """The transpose of `scores`: add to each weight's total its value times its outcome's amount."""
        _multiply(amounts, True, words, lines, *bags, self.starts, self.outcomes, totals)


class DenseRows:
    """The same weights with their zeros written out, so that NumPy can add them up with no compiled loop."""

    def __init__(self, rows: Rows, weights: Floats) -> None:
        # The last row stays zero, for the unknown attribute, -1.
        self._table = np.zeros((len(rows.starts), rows.width), weights.dtype)
        places = np.arange(0, self._table.size - rows.width, rows.width, dtype=np.int32).repeat(rows.lengths)
        places += rows.outcomes
        self._table.put(places, weights)

    @staticmethod
    def have_room_for(rows: Rows) -> bool:
        return len(rows.starts) * rows.width <= _MOST_DENSE_WEIGHTS

    @staticmethod
    def pay_for(rows: Rows) -> bool:
        """On many words, where the compiled loop is the quicker once it is loaded."""
        return not _multiply.runs_compiled and DenseRows.have_room_for(rows)

    def scores(self, ids: Ints) -> Floats:
        """From [slot, word] to [word, outcome]."""
        words = ids.shape[1]
        if words > _WORDS_AT_ONCE:
            firsts = range(0, words, _WORDS_AT_ONCE)
            return np.concatenate([self.scores(ids[:, first : first + _WORDS_AT_ONCE]) for first in firsts])
        scores: Floats = np.add.reduce(self._table.take(ids, axis=0))
        return scores


@helper()
def _room(words: Ints, offsets: Ints) -> Ints:
    most = 0
    for word in words:
        most = max(most, offsets[word + 1] - offsets[word])
    return np.empty((most, 2), np.uint32)


@helper(inline="always")
def _find_rows(ids: Ints, starts: Ints, found: Ints) -> int:
    """Look up all of a word's rows before using any, so that the waits for memory overlap."""
    for at in range(len(ids)):
        # An unknown attribute, -1, gets the empty row from starts[0] to starts[0].
        found[at, 0], found[at, 1] = starts[np.uint32(max(ids[at], 0))], starts[np.uint32(ids[at] + 1)]
    return len(ids)


def _work(
    table: Floats, backwards: bool, words: Ints, lines: Ints, offsets: Ints, ids: Ints, *_: Floats
) -> float:
    return float(len(words) * len(ids) / len(offsets) * (2 + table.shape[1] / 2))


@kernel(_work, fastmath=True)
def _multiply(
    table: Floats,
    backwards: bool,
    words: Ints,
    lines: Ints,
    offsets: Ints,
    ids: Ints,
    values: Floats,
    starts: Ints,
    outcomes: Ints,
    weights: Floats,
) -> None:
    """Add each word's weights to its line of the table, or `backwards` its line to its weights."""
    width = table.shape[1]
    found = _room(words, offsets)
    for k in range(len(words)):
        line, begin = table[lines[k]], offsets[words[k]]
        for at in range(_find_rows(ids[begin : offsets[words[k] + 1]], starts, found)):
            first, last = found[at, 0], found[at, 1]
            value = values[begin + at] if len(values) else np.float32(1)
            if backwards:
                if last - first == width:
                    for outcome in range(width):
                        weights[first + outcome] += value * line[outcome]
                else:
                    for place in range(first, last):
                        weights[place] += value * line[outcomes[place]]
            elif last - first == width:
                for outcome in range(width):
                    line[outcome] += value * weights[first + outcome]
            else:
                for place in range(first, last):
                    line[outcomes[place]] += value * weights[place]
