"""The CRF's conditional log-likelihood and its gradient (Lafferty, McCallum and Pereira, 2001)."""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.threads import map_shards
from engine.inference.chain.blocks import SCORES_IN_BLOCK, SentenceBlock, blocks_of
from engine.inference.chain.scaled import BackwardPass, ForwardPass
from engine.learning.objective import ORDINARY_SIZE, Objective
from engine.models.tagger.blocks import block_scores
from engine.models.tagger.features import Observations
from engine.models.tagger.layout import END, START, ChainLayout


class GoldBlock(NamedTuple):
    """A block with its right answers."""

    block: SentenceBlock
    label_cells: Ints
    """For each line, where its right label lies in the flattened emissions."""
    transition_cells: Ints
    """For each line past the first position, where its right transition lies in the flattened table."""
    importance: Floats
    """For each line, the weight of its sentence."""


class ChainObjective(Objective):
    linear = True
    fills_rows = False
    """Whether a pass over all the data pads long rows of weights with zeros, as full ones add up faster."""

    def __init__(
        self, layout: ChainLayout, seen: Observations, gold: Ints, importance: Floats, frame_used: Bools
    ) -> None:
        """`gold` has a label for each word, and `importance` a weight for each sentence."""
        self.layout, self._seen, self._gold, self._importance = layout, seen, gold, importance
        self._frame_used = frame_used
        self.size, self.examples = layout.size, len(seen.offsets) - 1

    def initial(self, random: np.random.Generator) -> Floats:
        return np.zeros(self.size, np.float32)

    def weight_name(self, index: int) -> str:
        return self.layout.words(index)

    def loss(self, weights: Floats, batch: Ints | None = None) -> tuple[float, Floats]:
        shards = self._shards(self._all_blocks if batch is None else self._blocks(batch))
        if batch is not None or not self.fills_rows:
            return self._loss_of_shards(weights, shards)
        filled, places = self._filled
        spread = np.zeros(filled.size, weights.dtype)
        spread[places] = weights
        loss, gradient = filled._loss_of_shards(spread, shards)
        return loss, gradient.take(places)

    @cached_property
    def _filled(self) -> tuple[ChainObjective, Ints]:
        """The same objective with more weights, and where these weights lie among those."""
        states, places = self.layout.states.filled()
        layout = replace(self.layout, states=states)
        filled = ChainObjective(layout, self._seen, self._gold, self._importance, self._frame_used)
        return filled, np.concatenate([places, np.arange(states.size, layout.size)])

    def _loss_of_shards(self, weights: Floats, shards: list[list[GoldBlock]]) -> tuple[float, Floats]:
        def shard_loss(shard: list[GoldBlock]) -> tuple[float, Floats]:
            gradient = np.zeros_like(weights)
            return sum(self._block_loss(weights, self._seen, block, gradient) for block in shard), gradient

        (loss, gradient), *others = map_shards(shard_loss, shards, len(shards))
        for more_loss, more_gradient in others:
            loss += more_loss
            gradient += more_gradient
        return loss, gradient

    def loss_with_emissions(
        self, weights: Floats, batch: Ints, emissions: Floats, gradient: Floats
    ) -> tuple[float, Floats]:
        """The loss when `emissions`, for the words of the batch, are added in; and its gradient in those.

        The gradient in the weights is added to `gradient`.
        """
        words, shape = self._words_of(batch), (len(self._gold), emissions.shape[1])
        # These span the corpus, but only the rows of the batch are ever touched.
        added, d_added = np.empty(shape, emissions.dtype), np.empty(shape, emissions.dtype)
        added[words] = emissions
        seen = self._seen._replace(emissions=added)
        loss = sum(self._block_loss(weights, seen, block, gradient, d_added) for block in self._blocks(batch))
        return loss, d_added[words]

    def gold_emissions(self, batch: Ints) -> Floats:
        """[word of the batch, label]: the weight of the word's sentence at its right label, and else 0."""
        words, lengths = self._words_of(batch), np.diff(self._seen.offsets)[batch]
        counts = np.zeros((len(words), len(self.layout.labels)))
        counts[np.arange(len(words)), self._gold[words]] = self._importance[batch].repeat(lengths)
        return counts

    def _words_of(self, batch: Ints) -> Ints:
        offsets = self._seen.offsets
        return np.concatenate([np.arange(offsets[one], offsets[one + 1]) for one in batch])

    def value(self, weights: Floats) -> float:
        def shard_value(shard: list[GoldBlock]) -> float:
            return sum(self._block_loss(weights, self._seen, block, None) for block in shard)

        return sum(map_shards(shard_value, self._shards(self._all_blocks), self.threads))

    def observed(self, weights: Floats) -> Floats:
        return self._totals(self._seen, weights.dtype)

    def feature_sizes(self) -> Floats | None:
        layout, seen = self.layout, self._seen
        tables = (seen.states.values, seen.moves.values, seen.vectors)
        if all(np.abs(table).max(initial=0.0) <= ORDINARY_SIZE for table in tables):
            return None
        sizes = np.ones(self.size)
        parts = layout.parts(sizes)
        parts.states[:] = layout.states.largest_values(seen.states)
        parts.moves[:] = layout.moves.largest_values(seen.moves)
        parts.vectors[:] = np.abs(seen.vectors).max(axis=0)[:, None]
        return sizes

    def scales(self) -> Floats:
        """Common features and large values bend the objective most, so their weights take small steps."""
        units = self.units
        # The square of a large value does not fit a float32.
        dtype: np.dtype[np.floating] = np.dtype(np.float32) if units is None else np.dtype(np.float64)
        totals = self._totals(self._squared(dtype), dtype)
        scales: Floats = (1 + (totals if units is None else totals / units**2)) ** -0.25
        return scales

    def curvatures(self, weights: Floats) -> Floats:
        """The variance of each feature, as if the words' labels were independent."""
        squared, parts = self._squared(weights.dtype), self.layout.parts(weights)
        parts = parts._replace(frame=parts.frame * self._frame_used)

        def shard_totals(shard: list[GoldBlock]) -> Floats:
            totals = np.zeros_like(weights)
            for block, _, _, importance in shard:
                passes = BackwardPass(
                    ForwardPass(*block_scores(self.layout, parts, self._seen, block), block)
                )
                marginals = passes.label_marginals()
                variances = np.abs(marginals * (1 - marginals)) * importance[:, None]
                on_moves = passes.transition_marginals() * (variances.sum() / len(variances))
                self._add_features(squared, block, variances, on_moves, totals)
            return totals

        summed: Floats = np.add.reduce(map_shards(shard_totals, self._shards(self._all_blocks), self.threads))
        return summed

    def _squared(self, dtype: np.dtype[np.floating]) -> Observations:
        seen = self._seen
        return seen._replace(
            states=seen.states._replace(values=np.square(seen.states.values, dtype=dtype)),
            moves=seen.moves._replace(values=np.square(seen.moves.values, dtype=dtype)),
            vectors=np.square(seen.vectors, dtype=dtype),
        )

    def _totals(self, seen: Observations, dtype: np.dtype[np.floating]) -> Floats:
        """The features of the right answers, summed."""
        totals, labels = np.zeros(self.size, dtype), len(self.layout.labels)
        for gold in self._all_blocks:
            lines = len(gold.importance)
            on_labels = np.zeros((lines, labels), dtype)
            on_moves = np.zeros((lines if self.layout.moves.size else 1, labels**2), dtype)
            _count_gold(gold, on_labels, on_moves, gold.importance)
            self._add_features(seen, gold.block, on_labels, on_moves, totals)
        return totals

    def _shards(self, blocks: list[GoldBlock]) -> list[list[GoldBlock]]:
        count = max(1, min(self.threads, len(blocks)))
        return [blocks[shard::count] for shard in range(count)]

    @cached_property
    def _all_blocks(self) -> list[GoldBlock]:
        words, per_word = len(self._gold), self.layout.scores_per_word
        count = math.ceil(words * per_word / SCORES_IN_BLOCK)
        # An even number of equal blocks, so that of two threads neither waits for the other.
        count = 1 if count == 1 else 2 * math.ceil(count / 2)
        return self._blocks(np.arange(self.examples), math.ceil(words / count) * per_word)

    def _blocks(self, sentences: Ints, scores: int = SCORES_IN_BLOCK) -> list[GoldBlock]:
        blocks = blocks_of(self._seen.offsets, sentences, self.layout.scores_per_word, scores)
        return [self._with_gold(block) for block in blocks]

    def _with_gold(self, block: SentenceBlock) -> GoldBlock:
        labels, opening = len(self.layout.labels), block.sentences
        gold, lines = self._gold[block.line_words], np.arange(len(block.words))
        transition_cells = gold[block.before] * labels + gold[opening:]
        if self.layout.moves.size:
            transition_cells = transition_cells + lines[opening:] * labels**2
        return GoldBlock(
            block, lines * labels + gold, transition_cells, self._importance[block.line_sentences]
        )

    def _block_loss(
        self,
        weights: Floats,
        seen: Observations,
        gold: GoldBlock,
        gradient: Floats | None,
        d_emissions: Floats | None = None,
    ) -> float:
        """The block's loss. Its gradient is added to `gradient`, and put in its words' `d_emissions`."""
        block, opening = gold.block, gold.block.sentences
        parts = self.layout.parts(weights)
        parts = parts._replace(frame=parts.frame * self._frame_used)
        emissions, transitions = block_scores(self.layout, parts, seen, block)

        # The loss of a sentence is log Z less the score of the right answer. Each word has a term of both.
        forward = ForwardPass(emissions, transitions, block)
        terms = forward.log_partition_terms - emissions.take(gold.label_cells)
        terms[opening:] -= transitions.take(gold.transition_cells)
        loss = float(terms @ gold.importance)
        if gradient is None:
            return loss

        # The gradient is the expected count of each feature less its count in the right answers.
        backward = BackwardPass(forward, sentence_weights=gold.importance[:opening])
        on_labels, on_moves = backward.label_marginals(), backward.transition_marginals()
        _count_gold(gold, on_labels, on_moves, -gold.importance)
        self._add_features(seen, block, on_labels, on_moves, gradient)
        if d_emissions is not None:
            d_emissions[block.line_words] = on_labels
        return loss

    def _add_features(
        self, seen: Observations, block: SentenceBlock, on_labels: Floats, on_moves: Floats, totals: Floats
    ) -> None:
        """Add each feature's value times the amount on its label, or on its pair of labels."""
        layout, parts = self.layout, self.layout.parts(totals)
        layout.states.add_features(seen.states, block.words, block.lines, on_labels, parts.states)
        if layout.moves.size:
            layout.moves.add_features(seen.moves, block.words, block.lines, on_moves, parts.moves)
        if len(parts.vectors):
            parts.vectors[:] += seen.vectors[block.words].T @ on_labels[block.lines]
        parts.frame[:START] += on_moves.sum(axis=0).reshape(len(layout.labels), -1)
        parts.frame[START] += on_labels[: block.sentences].sum(axis=0)
        parts.frame[END] += on_labels[block.lasts].sum(axis=0)
        parts.frame[:] *= self._frame_used


def _count_gold(gold: GoldBlock, on_labels: Floats, on_moves: Floats, amounts: Floats) -> None:
    """Add each line's amount to its right label, and to the right transition into it."""
    np.add.at(on_labels.ravel(), gold.label_cells, amounts)
    np.add.at(on_moves.ravel(), gold.transition_cells, amounts[gold.block.sentences :])
