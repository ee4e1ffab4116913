"""Lays sentences side by side, so that NumPy can run `best_path` on hundreds at once.

That needs no compiler, which takes longer to load than a treebank takes to tag.
"""

from collections.abc import Iterator

import numpy as np

from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.inference.chain.viterbi import best_path

FEWEST_SENTENCES = 16
_WAYS_AT_ONCE = 150_000
"""About this many fit in the processor's cache."""
_MOST_PADDING = 25_000
"""In ways for each position. Working through more would take longer than another group's calls."""


def decode_abreast(
    emissions: Floats, transitions: Floats, start: Floats, end: Floats, offsets: Ints
) -> tuple[Ints, Floats]:
    """What `decode_batch` gives. `transitions` is one table, [previous, label].

    Sentences are padded to one length with words that only an added label, STOP, can have.
    """
    words, stop = emissions.shape
    table = np.full((words + 1, stop + 1), FORBIDDEN, emissions.dtype)
    table[:words, :stop], table[words, stop] = emissions, 0
    moves = np.full((1, stop + 1, stop + 1, 1), FORBIDDEN, transitions.dtype)
    moves[0, :stop, :stop, 0], moves[0, :stop, stop, 0], moves[0, stop, stop] = transitions, end, 0
    only_stop, starts = table[words, :, None], np.pad(start, (0, 1))[:, None]

    labels, totals, lengths = np.zeros(words + 1, np.int64), np.zeros(len(offsets) - 1), np.diff(offsets)
    for group in _groups(lengths, stop):
        positions = np.arange(lengths[group[0]] + 1)[:, None]
        rows = np.where(positions < lengths[group], offsets[group] + positions, words)
        scores = table.take(rows, axis=0).swapaxes(1, 2)
        chart, path = np.empty(scores.shape, table.dtype), np.zeros_like(rows)
        pointers = np.zeros(scores.shape, np.min_scalar_type(stop + 1))
        totals[group] = best_path(scores, moves, starts, only_stop, chart, pointers, path)
        labels[rows] = path
    return labels[:words], totals


def _groups(lengths: Ints, labels: int) -> Iterator[Ints]:
    """The sentences that have words, longest first, in groups of like length."""
    waiting = np.argsort(-lengths)[: np.count_nonzero(lengths)]
    while len(waiting):
        longest = lengths[waiting[0]]
        padding = np.cumsum(longest - lengths[waiting]) * labels**2
        alike = padding.searchsorted(_MOST_PADDING * longest, side="right")
        count = min(alike, _WAYS_AT_ONCE // labels**2 + 1)
        yield waiting[:count]
        waiting = waiting[count:]
