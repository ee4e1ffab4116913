"""The best path through a chain, and the k best (Viterbi, 1967)."""

from dataclasses import dataclass

import numpy as np

from engine.core import limits
from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.core.chain_scores import ChainScores
from engine.core.kernel import kernel
from engine.core.run import Result, Run, Step
from engine.core.settings import Settings
from engine.inference.chain.problem import no_path


@kernel(lambda emissions, *_: emissions.size * emissions.shape[1])
def best_paths(
    emissions: Floats,
    transitions: Floats,
    start: Floats,
    end: Floats,
    offsets: Ints,
    best: Floats,
    path: Ints,
) -> Floats:
    """Fill `path` for sentences that lie end to end, and give each one's score. O(words × labels²).

    `best[i, label]` is the top score of any prefix that gives word i this label. It wraps around, so it
    need only be as long as the longest sentence. `transitions` is one [previous, current] table, or one
    for each word, leading out of it. Of equal scores the lower label wins.
    """
    labels = emissions.shape[1]
    totals = np.zeros(len(offsets) - 1)
    for sentence in range(len(totals)):
        first, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        if length == 0:
            continue

        # Start: the first word has no predecessor.
        for label in range(labels):
            best[0, label] = start[label] + emissions[first, label]

        # Fill: best[i, label] = max over previous of best[i-1, previous] + transition, plus the emission.
        for i in range(1, length):
            moves, row = transitions[(first + i - 1) % len(transitions)], best[i]
            for label in range(labels):
                row[label] = FORBIDDEN
            for previous in range(labels):
                so_far, onward = best[i - 1, previous], moves[previous]
                for label in range(labels):
                    row[label] = max(row[label], so_far + onward[label])
            for label in range(labels):
                row[label] += emissions[first + i, label]

        # Backtrace: from the best last label, ask each cell which predecessor gave it its score.
        for i in range(length - 1, -1, -1):
            moves = transitions[(first + i) % len(transitions)]
            winner, top = 0, FORBIDDEN
            for label in range(labels):
                score = best[i, label] + (
                    end[label] if i == length - 1 else moves[label, path[first + i + 1]]
                )
                if score > top:
                    winner, top = label, score
            path[first + i] = winner
            if i == length - 1:
                totals[sentence] = top
    return totals


@kernel(lambda emissions, transitions, start, end, k: emissions.size * emissions.shape[1] * k)
def k_best_paths(
    emissions: Floats, transitions: Floats, start: Floats, end: Floats, k: int
) -> tuple[Ints, Floats]:
    """The k best paths and their scores; forbidden ones come last. O(words × labels² × k).

    `best[label, rank]` is the score of the rank-th best prefix that ends in the label.
    """
    length, labels = emissions.shape
    back = np.zeros((length + 1, labels, k), dtype=np.int32)
    best = np.full((labels, k), FORBIDDEN)
    for label in range(labels):
        best[label, 0] = start[label] + emissions[0, label]

    # Rank: each cell keeps its k best ways in, merged from its predecessors' sorted lists.
    for i in range(1, length + 1):
        before, best = best, np.full((labels, k), FORBIDDEN)
        moves = transitions[(i - 1) % len(transitions)]
        for label in range(labels if i < length else 1):
            used = np.zeros(labels, dtype=np.int64)
            for rank in range(k):
                winner, top = 0, FORBIDDEN
                for previous in range(labels):
                    move = moves[previous, label] if i < length else end[previous]
                    if before[previous, used[previous]] + move > top:
                        winner, top = previous, before[previous, used[previous]] + move
                if top == FORBIDDEN:
                    break
                best[label, rank] = top + (emissions[i, label] if i < length else 0.0)
                back[i, label, rank] = winner * k + used[winner]
                used[winner] += 1

    paths = np.zeros((k, length), dtype=np.int64)
    for result in range(k):
        label, rank = 0, result
        for i in range(length, 0, -1):
            label, rank = divmod(np.int64(back[i, label, rank]), k)  # type: ignore[assignment]
            paths[result, i - 1] = label
    return paths, best[0]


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
    best = np.empty((int(np.diff(offsets).max(initial=0)), labels), dtype=emissions.dtype)
    path = np.zeros(len(emissions), dtype=np.int64)
    return path, best_paths(
        emissions, transitions.reshape(-1, labels, labels), start, end, offsets, best, path
    )


@dataclass(frozen=True)
class CellStep(Step):
    label: int
    rank: int = 0


@dataclass(eq=False)
class ViterbiRun(Run):
    """A step for each cell, then the backtrace word by word, then a "rank" step for each runner-up."""

    scores: ChainScores
    chart: Floats

    def __len__(self) -> int:
        return self.chart.size + len(self.chart) + len(self.results) - 1

    def step(self, index: int) -> CellStep:
        if index < self.chart.size:
            position, label = divmod(index, self.chart.shape[1])
            return CellStep("fill" if position else "start", position, label)
        position = len(self.chart) - 1 - (index - self.chart.size)
        if position >= 0:
            return CellStep("backtrace", position, self.best.output[position])
        return CellStep("rank", 0, self.results[-position].output[0], -position)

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
    chart, path = np.empty((length, labels)), np.zeros(length, dtype=np.int64)
    total = best_paths(*tables, np.array([0, length]), chart, path)[0]
    if total == FORBIDDEN:
        raise no_path(chain)
    results = [Result(tuple(path.tolist()), float(total))]
    if settings.k > 1:
        limits.CHART_CELLS.check(chart.size * settings.k, "The search for the k best paths", "Lower --k.")
        paths, totals = k_best_paths(*tables, settings.k)
        pairs = zip(paths.tolist(), totals.tolist(), strict=True)
        results = [Result(tuple(one), score) for one, score in pairs if score > FORBIDDEN]
    return ViterbiRun(chain, settings, results, (labels + (length - 1) * labels**2) * settings.k, chart)


ViterbiRun.source = (best_paths, k_best_paths)
