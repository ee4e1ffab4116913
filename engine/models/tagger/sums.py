"""Forward-backward for training: many sentences at once, on probabilities and not their logs.

The words of a block lie position by position: every sentence's first word, then every second word, and
so on, the longest sentence first. One matrix product then moves all the sentences on by a word.
"""

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.kernel import helper, kernel


def exponentiate(scores: Floats) -> Floats:
    """Replace each line by exp(line - its peak), and give the peaks."""
    peaks = np.empty(len(scores), scores.dtype)
    # With this floor no sum underflows, and products seldom become denormal, which is slow.
    _lower(scores, peaks, scores.dtype.type(-30 if scores.itemsize == 4 else -200))
    np.exp(scores, out=scores)
    return peaks


@kernel(lambda scores, *_: 2 * scores.size, fastmath=True)
def _lower(scores: Floats, peaks: Floats, floor: np.floating) -> None:
    for line in range(len(scores)):
        peak = scores[line, 0]
        for label in range(scores.shape[1]):
            peak = max(peak, scores[line, label])
        for label in range(scores.shape[1]):
            scores[line, label] = max(scores[line, label] - peak, floor)
        peaks[line] = peak


@helper(fastmath=True)
def _carry(lines: Floats, moves: Floats, first: int, carried: Floats) -> None:
    """Multiply each line by the table of transitions: the only one, or else its own."""
    if len(moves) == 1:
        np.dot(lines, moves[0], carried)
    else:
        for line in range(len(lines)):
            np.dot(lines[line : line + 1], moves[first + line], carried[line : line + 1])


@kernel(lambda odds, *_: 4 * odds.size, fastmath=True)
def forward(odds: Floats, moves: Floats, firsts: Ints, prefixes: Floats, totals: Floats) -> None:
    """`prefixes[line, label]` becomes the label's probability given the words so far.

    `totals[line]` is what its sum was before it was made 1; a sentence's totals multiply to Z.
    The words at position i lie on the lines from `firsts[i]`.
    """
    labels = odds.shape[1]
    for position in range(len(firsts) - 1):
        first, last = firsts[position], firsts[position + 1]
        if position:
            before = firsts[position - 1]
            _carry(prefixes[before : before + last - first], moves, first, prefixes[first:last])
        for line in range(first, last):
            row, own, total = prefixes[line], odds[line], odds.dtype.type(0)
            for label in range(labels):
                row[label] *= own[label]
                total += row[label]
            for label in range(labels):
                row[label] /= total
            totals[line] = total


@kernel(lambda odds, *_: 2 * odds.size, fastmath=True)
def backward(odds: Floats, reversed_moves: Floats, firsts: Ints, suffixes: Floats, totals: Floats) -> None:
    """From each sentence's last line, fill `suffixes` so that prefixes * suffixes are the marginals.

    `odds` takes the suffixes in, so that prefix before * move * odds is the marginal of a transition.
    """
    labels = odds.shape[1]
    for position in range(len(firsts) - 2, 0, -1):
        before, first, last = firsts[position - 1], firsts[position], firsts[position + 1]
        for line in range(first, last):
            row, own, total = suffixes[line], odds[line], totals[line]
            for label in range(labels):
                own[label] *= row[label] / total
        _carry(odds[first:last], reversed_moves, first, suffixes[before : before + last - first])
