"""The best path through a chain, and the k best (Viterbi, 1967).

`transitions` is a stack of [previous, label] tables: one for all words, or one leading out of each word.
Of equal scores the lower label wins.

Compiled, `best_path` takes one number at a time. As it stands, NumPy takes all the labels at once, and a cell
may be a vector with a number for each of many sentences. The three small helpers let one text do both.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from engine.core import limits
from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.core.chain_scores import ChainScores
from engine.core.kernel import helper, kernel
from engine.core.run import Result, Run, Step
from engine.core.settings import Settings
from engine.inference.chain.problem import no_path

# Compiled loops handle this many bytes of scores in one instruction, and any that are left over one by one.
VECTOR_BYTES = 32
# NumPy's calls for one word take as long as this many turns of a loop, however few the labels.
_TURNS_IN_ARRAY_STEP = 80


# An unsigned index needs no test for a negative one, so the loop can take several labels in one instruction.
@helper(compiled_as=lambda labels, axis=None: range(np.uint64(labels)))
@cache
def each(labels: int, axis: int | None = None) -> Iterable[Any]:
    """`range(labels)` in one turn. Indices along axes 0 and 1 pair every label with every other."""
    if axis is None:
        return (slice(labels),)
    return (np.arange(labels)[:, None] if axis == 0 else np.arange(labels),)


def keep_if_better(column: Floats, pointers: Ints, label: int, way: float, previous: int) -> None:
    # Fill: a better way in takes the cell, and its backpointer.
    best, pointer = column[label], pointers[label]
    pointers[label] = previous if way > best else pointer
    column[label] = max(best, way)


# These allocate nothing, so Numba need not count references in them (`_nrt=False`).
@helper(compiled_as=keep_if_better, _nrt=False, forceinline=True)
def keep_best(column: Floats, pointers: Ints, labels: Ints, ways: Floats, previous: Ints) -> None:
    """The max and argmax of `ways` over its first axis."""
    column[: len(labels)] = best = np.maximum.reduce(ways)
    # `ways.argmax(axis=0)` gives the same, but it transposes, and takes twenty times as long.
    countdown = np.arange(len(ways), 0, -1, dtype=pointers.dtype).reshape(-1, *(1,) * best.ndim)
    winners = (ways == best).view(np.uint8)
    pointers[: len(labels)] = len(ways) - np.maximum.reduce(countdown * winners)


@helper(compiled_as=lambda column, label: column[label], _nrt=False)
def cell(column: Any, label: Any) -> Any:
    """`column[label]`, where each sentence may have a label of its own."""
    return column[label, np.arange(len(label))] if column.ndim > 1 else column[label]


@helper()
def best_path(
    emissions: Floats,
    transitions: Floats,
    start: Floats,
    end: Floats,
    viterbi: Floats,
    backpointer: Ints,
    path: Ints,
) -> Any:
    """`viterbi[i, label]` is the top score of any prefix that gives word i this label. O(words × labels²)."""
    words, labels = emissions.shape[:2]

    # Start: the first word has no predecessor.
    for label in each(labels):
        viterbi[0, label] = start[label] + emissions[0, label]

    # Fill: each cell keeps its best way in, and a backpointer along it.
    for i in range(1, words):
        transition = transitions[i - 1] if len(transitions) > 1 else transitions[0]
        column, pointers = viterbi[i], backpointer[i]
        column.fill(FORBIDDEN)
        for previous in each(labels, axis=0):
            so_far = viterbi[i - 1, previous]
            for label in each(len(column), axis=1):
                way = so_far + transition[previous, label]
                keep_best(column, pointers, label, way, previous)
        for label in each(labels):
            column[label] += emissions[i, label]

    # Backtrace: from the best last label, follow the backpointers.
    totals = viterbi[words - 1, :labels] + end
    path[-1] = totals.argmax(axis=0)
    for i in range(words - 1, 0, -1):
        path[i - 1] = cell(backpointer[i], path[i])
    return cell(totals, path[-1])


@kernel(lambda emissions, *_: len(emissions) * max(emissions.shape[1] ** 2, _TURNS_IN_ARRAY_STEP))
def best_paths(
    emissions: Floats,
    transitions: Floats,
    start: Floats,
    end: Floats,
    offsets: Ints,
    viterbi: Floats,
    backpointer: Ints,
    paths: Ints,
    totals: Floats,
) -> None:
    """Fill `paths` for sentences that lie end to end, and `totals` with each one's score.

    The sentences take turns in `viterbi` and `backpointer`, which need only be as long as the longest.
    """
    for sentence in range(len(totals)):
        first, last = offsets[sentence], offsets[sentence + 1]
        if first < last:
            own = transitions if len(transitions) == 1 else transitions[first:last]
            path = paths[first:last]
            totals[sentence] = best_path(emissions[first:last], own, start, end, viterbi, backpointer, path)


@kernel(lambda emissions, transitions, start, end, k: emissions.size * emissions.shape[1] * k)
def k_best_paths(
    emissions: Floats, transitions: Floats, start: Floats, end: Floats, k: int
) -> tuple[Ints, Floats]:
    """The k best paths and their scores; forbidden ones come last. O(words × labels² × k).

    `column[label, rank]` is the score of the rank-th best prefix that gives the current word this label.
    """
    words, labels = emissions.shape
    back_label, back_rank = np.zeros((words, labels, k), np.int16), np.zeros((words, labels, k), np.int16)
    head, ways = np.zeros(labels, np.uint32), np.zeros(labels)
    column = np.full((labels, k), FORBIDDEN)
    for label in range(labels):
        column[label, 0] = start[label] + emissions[0, label]

    # Rank: each cell keeps its k best ways in, each with a backpointer.
    for i in range(1, words):
        transition = transitions[i - 1] if len(transitions) > 1 else transitions[0]
        before, column = column, np.full((labels, k), FORBIDDEN)
        for label in range(labels):
            moves, cell = transition[:, label], column[label]
            k_best_ways(before, moves, head, ways, cell, back_label[i, label], back_rank[i, label])
            for rank in range(k):
                cell[rank] += emissions[i, label]

    totals, last_label, last_rank = np.full(k, FORBIDDEN), np.zeros(k, np.int16), np.zeros(k, np.int16)
    k_best_ways(column, end, head, ways, totals, last_label, last_rank)
    paths = np.zeros((k, words), dtype=np.int64)
    for result in range(k):
        label, rank = last_label[result], last_rank[result]
        for i in range(words - 1, -1, -1):
            paths[result, i] = label
            label, rank = back_label[i, label, rank], back_rank[i, label, rank]
    return paths, totals


@helper(_nrt=False)
def k_best_ways(
    before: Floats, moves: Floats, head: Ints, ways: Floats, scores: Floats, back_label: Ints, back_rank: Ints
) -> None:
    """One cell's k best. `ways[previous]` is the score of coming by rank `head[previous]` of that label."""
    for previous in range(len(before)):
        head[previous], ways[previous] = 0, before[previous, 0] + moves[previous]

    # Rank: every predecessor's list is sorted, so the next best way in is at the head of one of them.
    for rank in range(len(scores)):
        winner, top = 0, FORBIDDEN
        for previous in range(len(before)):
            if ways[previous] > top:
                winner, top = previous, ways[previous]
        scores[rank], back_label[rank], back_rank[rank] = top, winner, head[winner]
        if top == FORBIDDEN or rank == len(scores) - 1:
            break
        head[winner] += 1
        ways[winner] = before[winner, head[winner]] + moves[winner]


def stacked_transitions(chain: ChainScores) -> Floats:
    """Transitions as the kernels take them: a stack of one table, or of one for each step."""
    labels = len(chain.labels)
    if not chain.transitions.size:
        return np.zeros((1, labels, labels))
    return np.ascontiguousarray(chain.transitions.reshape(-1, labels, labels))


def decode_batch(
    emissions: Floats, transitions: Floats, start: Floats, end: Floats, offsets: Ints
) -> tuple[Ints, Floats]:
    """The best label of every word, and the score of every sentence, for sentences that lie end to end."""
    labels = emissions.shape[1]
    transitions = transitions.reshape(-1, labels, labels)
    if len(transitions) == 1:
        transitions = padded_transitions(transitions)
    longest = int((offsets[1:] - offsets[:-1]).max(initial=0))
    return decode_padded(emissions, transitions, start, end, offsets, longest)


def decode_padded(
    emissions: Floats, transitions: Floats, start: Floats, end: Floats, offsets: Ints, longest: int
) -> tuple[Ints, Floats]:
    """The same, for a caller that keeps its `padded_transitions` from call to call."""
    shape = (longest, transitions.shape[2])
    viterbi, backpointer = np.zeros(shape, emissions.dtype), np.zeros(shape, np.int32)
    paths, totals = np.zeros(len(emissions), np.int64), np.zeros(len(offsets) - 1)
    best_paths(emissions, transitions, start, end, offsets, viterbi, backpointer, paths, totals)
    return paths, totals


def ranked_paths(emissions: Floats, transitions: Floats, start: Floats, end: Floats, k: int) -> list[Result]:
    """Up to k paths, best first, none of them forbidden."""
    limits.CHART_CELLS.check(emissions.size * k, "The search for the k best paths", "Lower --k.")
    paths, totals = k_best_paths(emissions, transitions, start, end, k)
    pairs = zip(paths.tolist(), totals.tolist(), strict=True)
    return [Result(tuple(path), score) for path, score in pairs if score > FORBIDDEN]


def padded_transitions(transitions: Floats) -> Floats:
    """With forbidden moves added to each row, so that no label is left over from the vector instructions."""
    tables, labels, _ = transitions.shape
    at_once = VECTOR_BYTES // transitions.itemsize
    width = math.ceil(labels / at_once) * at_once
    padded = np.full((tables, labels, width), FORBIDDEN, dtype=transitions.dtype)
    padded[:, :, :labels] = transitions
    return padded


@dataclass(frozen=True)
class CellStep(Step):
    """A step that works on one cell of the lattice."""

    label: int
    rank: int = 0


@dataclass(eq=False)
class ViterbiRun(Run):
    """A step for each cell, then the backtrace word by word, then a "rank" step for each runner-up."""

    scores: ChainScores
    chart: Floats
    """[i, label]: the top score of any prefix that gives word i this label."""
    backpointer: Ints
    """[i, label]: the label before it in that prefix; 0 where there is none."""

    def __len__(self) -> int:
        return self.chart.size + len(self.chart) + len(self.results) - 1

    def step(self, index: int) -> CellStep:
        if index < self.chart.size:
            position, label = divmod(index, self.chart.shape[1])
            return CellStep("fill" if position else "start", position, label)
        position = len(self.chart) - 1 - (index - self.chart.size)
        if position >= 0:
            return CellStep("backtrace", position, self.best.output[position])
        rank = -position
        return CellStep("rank", 0, self.results[rank].output[0], rank)

    def ways_in(self, position: int, label: int) -> Floats:
        """For each previous label, the best score of reaching a cell through it, before the emission."""
        ways: Floats = self.chart[position - 1] + self.scores.transitions_into(position)[:, label]
        return ways

    def step_reaching(self, position: int) -> int:
        return (position + 1) * len(self.scores.labels) - 1

    def step_deciding(self, position: int) -> int:
        return self.chart.size + max(0, len(self.chart) - 1 - position)


def viterbi(chain: ChainScores, settings: Settings, record: bool) -> ViterbiRun:
    length, labels = chain.emissions.shape
    tables = (np.ascontiguousarray(chain.emissions), stacked_transitions(chain), chain.start, chain.end)
    chart, backpointer = np.empty((length, labels)), np.zeros((length, labels), dtype=np.int32)
    path, totals = np.zeros(length, dtype=np.int64), np.zeros(1)
    best_paths(*tables, np.array([0, length]), chart, backpointer, path, totals)
    if (total := totals.item()) == FORBIDDEN:
        raise no_path(chain)
    results = [Result(tuple(path.tolist()), total)]
    if settings.k > 1:
        results = ranked_paths(*tables, settings.k)
    work = (labels + (length - 1) * labels**2) * settings.k
    return ViterbiRun(chain, settings, results, work, chart, backpointer)


ViterbiRun.source = (best_path, keep_if_better, k_best_paths, k_best_ways)
