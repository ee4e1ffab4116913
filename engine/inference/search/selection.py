"""Three ways to find the K best of n scores. All give the same answer, and each counts its comparisons.

Each rearranges `order` in place, so a log of comparisons and swaps is enough to replay it.
"""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.core.kernel import helper, kernel

COMPARE, SWAP = 0, 1


class Selection(NamedTuple):
    best: Ints
    """Indices, best first. Of equal scores the earlier wins."""
    comparisons: int
    log: Ints
    """The first events, as rows of (COMPARE or SWAP, slot, slot)."""


def select(scores: Floats, k: int, method: str = "heap", logged: int = 0) -> Selection:
    k = min(k, len(scores))
    order = np.arange(len(scores))
    log = np.zeros((logged, 3), dtype=np.int64)
    tally = np.zeros(2, dtype=np.int64)
    scores = np.ascontiguousarray(scores, dtype=np.float64)
    if k and method == "heap":
        heap_select(scores, order, k, tally, log)
    elif k:
        quicksort_front(scores, order, k if method == "quickselect" else len(scores), tally, log)
    return Selection(order[:k].copy(), int(tally[COMPARE]), log[: tally.sum()])


@helper(inline="always")
def _count(event: int, slot: int, other: int, tally: Ints, log: Ints) -> None:
    row = tally[COMPARE] + tally[SWAP]
    tally[event] += 1
    if row < len(log):
        log[row, 0], log[row, 1], log[row, 2] = event, slot, other


@helper(_nrt=False)
def _beats(scores: Floats, order: Ints, slot: int, other: int, tally: Ints, log: Ints) -> bool | np.bool_:
    _count(COMPARE, slot, other, tally, log)
    one, two = order[slot], order[other]
    return bool(scores[one] > scores[two] or (scores[one] == scores[two] and one < two))


@helper(_nrt=False)
def _swap(order: Ints, slot: int, other: int, tally: Ints, log: Ints) -> None:
    if slot != other:
        _count(SWAP, slot, other, tally, log)
        order[slot], order[other] = order[other], order[slot]


@helper(_nrt=False)
def _sift_down(scores: Floats, order: Ints, slot: int, size: int, tally: Ints, log: Ints) -> None:
    while 2 * slot + 1 < size:
        worse = 2 * slot + 1
        if worse + 1 < size and _beats(scores, order, worse, worse + 1, tally, log):
            worse += 1
        if not _beats(scores, order, slot, worse, tally, log):
            return
        _swap(order, slot, worse, tally, log)
        slot = worse


@kernel(lambda scores, *_: 4 * len(scores))
def heap_select(scores: Floats, order: Ints, k: int, tally: Ints, log: Ints) -> None:
    """O(n log k). The first k slots are a heap with the worst of the best so far on top."""
    for slot in range(k // 2 - 1, -1, -1):
        _sift_down(scores, order, slot, k, tally, log)

    # Compare: a candidate need only beat the top of the heap, and most fail at once.
    for slot in range(k, len(order)):
        if _beats(scores, order, slot, 0, tally, log):
            _swap(order, slot, 0, tally, log)
            _sift_down(scores, order, 0, k, tally, log)

    for size in range(k - 1, 0, -1):
        _swap(order, 0, size, tally, log)
        _sift_down(scores, order, 0, size, tally, log)


@kernel(lambda scores, order, k, *_: 12 * len(scores) + 30 * k)
def quicksort_front(scores: Floats, order: Ints, k: int, tally: Ints, log: Ints) -> None:
    """Sort the first k slots: quickselect in O(n) for a small k, a full sort in O(n log n) for k = n."""
    pending = [(0, len(order) - 1)]
    while pending:
        low, high = pending.pop()
        if low >= high or low >= k:
            continue

        # Compare: move all that beat the pivot to its left. A part beyond slot k is never looked at again.
        _swap(order, (low + high) // 2, high, tally, log)
        border = low
        for slot in range(low, high):
            if _beats(scores, order, slot, high, tally, log):
                _swap(order, slot, border, tally, log)
                border += 1
        _swap(order, border, high, tally, log)
        pending.append((border + 1, high))
        pending.append((low, border - 1))
