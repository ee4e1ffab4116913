"""Training coreference: the mention filter and type classifier first, then the ranker on what they find."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.core import progress
from engine.core.arrays import Bools, Floats
from engine.data.document import Document, Mention, Span
from engine.learning.fit import fit
from engine.learning.settings import TrainSettings
from engine.models.coref.mentions import Candidates, MentionFinder, MentionPairs, Mentions
from engine.models.coref.model import CorefModel
from engine.models.coref.words import Words
from engine.models.features.tables import NO_WEIGHTS, WeightTable
from engine.models.features.templates import TrainingSet, TrainingSetBuilder

if TYPE_CHECKING:
    from engine.models.encoder.model import Encoder

RANKER_DEFAULTS = TrainSettings(l2=5.0, max_iterations=80)
_FINDER_SETTINGS = TrainSettings(l2=2.0, max_iterations=60)
_TYPE_SETTINGS = TrainSettings(l2=0.7, max_iterations=40)
# Weights smaller than this are left out of the file.
SMALLEST_WEIGHT = 0.01
_FOLDS = 3

Gold = dict[Span, Mention]


class CorefTraining:
    """Fits the mention finder and any network, and builds the ranker's training set for the caller to fit."""

    def __init__(
        self, documents: Sequence[tuple[Document, Words]], settings: TrainSettings, encoder: Encoder | None
    ) -> None:
        self._threads = settings.threads
        entities = [entity for document, _ in documents for entity in document.entities()]
        self.singletons = sum(1 for entity in entities if len(entity) == 1) > 0.1 * len(entities)
        self._types = sorted({entity[0].type for entity in entities} - {""})
        data = [
            (Candidates(words), {mention.span: mention for mention in document.mentions})
            for document, words in documents
        ]
        self.finder = self._fitted_finder(data)

        # The ranker must learn from mentions as doubtful as those of a new text, so each document's come
        # from a finder that has not seen it.
        examples = TrainingSetBuilder()
        for_network = None
        if encoder:
            from engine.models.coref.network import NetworkTraining

            for_network = NetworkTraining(encoder, [words for _, words in documents])
        folds = _FOLDS if len(data) >= 2 * _FOLDS else 1
        for fold in range(folds):
            others = [one for number, one in enumerate(data) if number % folds != fold]
            finder = self._fitted_finder(others) if others else self.finder
            for number in range(fold, len(data), folds):
                progress.report("Pairing mentions", fold * len(data) // folds + number // folds, len(data))
                pairs = finder.find(data[number][0])
                right = right_links(pairs, data[number][1])
                examples.add(pairs.choices, right)
                if for_network:
                    for_network.add(pairs, right)
        self.network = for_network.fitted(settings) if for_network else None
        self.ranker: TrainingSet = examples.training_set(least_right=2, least_seen=40)

    def model(self, weights: Floats, link_bonus: float, parser: str | None) -> CorefModel:
        # The ranker and the network learn apart and then share the say, since their mistakes differ.
        share = 1 - self.network.share if self.network else 1
        table = self.ranker.table(share * weights, share * SMALLEST_WEIGHT)
        return CorefModel(self.finder, table, link_bonus, self.singletons, self.network, parser)

    def _fitted_finder(self, data: Sequence[tuple[Candidates, Gold]]) -> MentionFinder:
        examples = TrainingSetBuilder()
        for candidates, gold in data:
            examples.add(candidates.choices, _right_spans(candidates, gold))
        table = self._fitted(examples, _FINDER_SETTINGS, 4)
        # Where only linked mentions are marked, the filter cannot tell them well, and the ranker decides.
        finder = MentionFinder(table, 0.2 if self.singletons else 0.03, [], NO_WEIGHTS)
        if not self._types:
            return finder
        examples = TrainingSetBuilder()
        for candidates, gold in data:
            mentions = Mentions(candidates, table, finder.threshold)
            marked = [gold[one.span].type if one.span in gold else "" for one in mentions.spans]
            right = np.array(marked, dtype=str)[:, None] == np.array(self._types)
            # Any type is right for a span that has none, so it teaches nothing.
            right[~right.any(axis=1)] = True
            examples.add(mentions.type_choices(self._types), right.ravel())
        return replace(finder, types=self._types, type_weights=self._fitted(examples, _TYPE_SETTINGS, 40))

    def _fitted(self, examples: TrainingSetBuilder, settings: TrainSettings, least_seen: int) -> WeightTable:
        training_set = examples.training_set(least_right=2, least_seen=least_seen)
        weights = fit(training_set.objective, replace(settings, threads=self._threads)).weights
        return training_set.table(weights, SMALLEST_WEIGHT)


def _right_spans(candidates: Candidates, gold: Gold) -> Bools:
    """[choice]: whether it is a gold mention, or is "no mention" in a group that has none."""
    offsets = candidates.choices.offsets
    right = np.zeros(offsets[-1], bool)
    right[candidates.rows] = [span in gold for span in candidates.spans.edges()]
    right[offsets[:-1]] = ~np.logical_or.reduceat(right, offsets[:-1])
    return right


def gold_entities(pairs: MentionPairs, gold: Gold) -> list[int]:
    """Each mention's entity in the file. One that the file does not mark is alone."""
    numbers: dict[object, int] = {}
    names = [gold[one.span].entity if one.span in gold else one.span for one in pairs.mentions.spans]
    return [numbers.setdefault(name, len(numbers)) for name in names]


def _by_head(pairs: MentionPairs, gold: Gold) -> Gold:
    """The gold mentions, and as each of them any found mention with the same head but other edges."""
    words, headed = pairs.mentions.words, {}
    for (start, end), mention in gold.items():
        head = next(word for word in range(start, end) if not start <= words.heads[word] < end)
        coordination = any(words.roles[child] == "conj" and child < end for child in words.children[head])
        headed[head, coordination] = mention
    found = ((one.span, (one.head, one.coordination)) for one in pairs.mentions.spans)
    return {span: headed[key] for span, key in found if key in headed} | gold


def right_links(pairs: MentionPairs, gold: Gold) -> Bools:
    """Every antecedent of the same entity is right. Starting an entity is right only if there is none.

    Where a span's edges are wrong, both linking it and leaving it count as right.
    """
    table = pairs.antecedents
    passes = np.zeros(table.shape, dtype=bool)
    for marked in (gold, _by_head(pairs, gold)):
        entities = np.array(gold_entities(pairs, marked), dtype=np.intp)
        right = (entities[table] == entities[:, None]) & (table >= 0)
        right[:, 0] = ~right[:, 1:].any(axis=1)
        passes |= right
    return passes[table >= 0]
