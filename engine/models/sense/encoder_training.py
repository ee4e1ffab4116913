"""Training a large sense model, by linear discriminant analysis with definitions as a prior.

1. The encoder's vectors are projected onto the directions that best tell a word's senses apart.
2. Ridge regression learns to predict the mean of a sense's uses from its definition. So a sense that was
   never seen has a mean too, and each use that was seen corrects it a little.
3. A few weights, which all senses share, are fitted to put these parts together. As in the small model,
   each use sees only the means of the other folds.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.core import progress
from engine.core.arrays import Floats, Ints
from engine.core.batching import batches
from engine.data.senses import SensePassage, lemma_of_key, split_lemma
from engine.data.tokenise import tokenise
from engine.data.wordnet import WordNet
from engine.learning.candidates import DenseCandidates
from engine.learning.settings import TrainSettings
from engine.models.encoder.model import Encoder
from engine.models.encoder.scaling import Scaling
from engine.models.sense.encoder_model import EncoderSenseModel, standardised, use_vectors
from engine.models.sense.examples import FOLDS, UNSEEN, counts_by_rank, sense_examples
from engine.models.sense.inventory import Inventory
from engine.models.sense.scorer import QuantisedTable

# A sense's definition counts for as much as this many of its uses.
_PRIOR_USES = 3
# The share of the mean variance that is added in every direction before whitening.
_SHRINKAGE = 0.3
_RIDGE = 3000
# What a lemma's vectors in its own definitions weigh, against a sense with very many uses.
_HEADWORD_WEIGHT = 0.3
_CLASSES, _CLASS_VALUE = 45, 8
_SENSES_AT_ONCE = 5_000
_CANDIDATES_AT_ONCE = 50_000
# Dot products are scaled to about the size of log counts, so that one penalty suits all the weights.
_PRODUCT_SCALE = 0.02
_VECTOR_NAMES = ["context × predicted mean", "context × correction", "context × an unseen sense's definition"]
_BIAS_NAMES = ["predicted mean²", "correction²", "predicted mean × correction", "how well it was seen"]
_PRIOR_NAMES = ["log count"]


class SenseParts(NamedTuple):
    """What a sense's score is made of. Each part gets one weight."""

    vectors: list[Floats]
    """Each [sense, dimension], to be multiplied by a context."""
    biases: Floats
    """[sense, part]"""
    counts: Floats
    """[sense]"""


class EncoderSenseTrainer:
    defaults = TrainSettings("cg", l2=0.3, max_iterations=50, tolerance=1e-3)

    def __init__(
        self,
        passages: Sequence[SensePassage],
        inventory: Inventory,
        encoder: Encoder,
        wordnet: WordNet | None,
        dimensions: int,
        prior_weight: float,
    ) -> None:
        self.inventory, self.encoder, self.prior_weight = inventory, encoder, prior_weight
        self.keys = inventory.ambiguous_keys
        examples = sense_examples(passages, inventory)
        self.answers = examples.answers
        self.lemma_of = np.repeat(np.arange(len(inventory.senses)), np.diff(inventory.offsets))[
            : len(self.keys)
        ]
        """[sense]"""

        vectors = use_vectors(encoder, passages, examples.places, keep=True)
        self.scaling = Scaling.of([vectors])
        vectors = standardised(self.scaling, vectors)
        progress.report("Finding the directions that tell senses apart")
        self.projection = self._discriminants(vectors, dimensions).astype(np.float16).astype(np.float32)
        self.contexts = vectors @ self.projection
        self.definitions = self._definition_features(wordnet) if wordnet else None

        names = _VECTOR_NAMES + _BIAS_NAMES + _PRIOR_NAMES
        features, owners = np.empty((len(examples.senses), len(names))), examples.owners
        for fold in range(FOLDS):
            progress.report("Averaging each sense's contexts", fold, FOLDS)
            parts = self._parts(np.flatnonzero(examples.folds != fold))
            candidates = np.flatnonzero(examples.folds[owners] == fold)
            for rows in np.array_split(candidates, 1 + len(candidates) // _CANDIDATES_AT_ONCE):
                senses, contexts = examples.senses[rows], self.contexts[owners[rows]]
                products = [np.vecdot(contexts, table[senses]) for table in parts.vectors]
                log_counts = np.log(parts.counts[senses] + UNSEEN)
                features[rows] = np.column_stack([*products, parts.biases[senses], log_counts])
        self.objective = DenseCandidates(features, examples.offsets, examples.right, names)
        self._final = self._parts(np.arange(len(self.answers)))

    def model(self, weights: Floats) -> EncoderSenseModel:
        parts = self._final
        of_vectors, of_biases, (of_count,) = np.split(weights, [len(_VECTOR_NAMES), -len(_PRIOR_NAMES)])
        vectors = np.tensordot(of_vectors.astype(np.float32), parts.vectors, 1)
        unseen = UNSEEN if self.definitions is None else counts_by_rank(self.keys)
        return EncoderSenseModel(
            self.inventory,
            self.encoder,
            self.scaling,
            self.projection,
            # What a lemma's senses share decides nothing, and would use up the range of a byte.
            QuantisedTable.of(self._centred(vectors, np.ones(len(vectors), np.float32))),
            parts.biases @ of_biases,
            self.prior_weight * max(of_count, 0.01) * np.log(parts.counts + unseen),
            np.bincount(self.lemma_of[self.answers], minlength=len(self.inventory.senses)),
        )

    def _discriminants(self, vectors: Floats, dimensions: int) -> Floats:
        """[feature, dimension]: whiten the spread within senses, and keep the widest spread between them."""
        means, counts = _group_means(vectors, self.answers, len(self.keys))
        # The few uses of a rare sense lie closer to their own mean than to the true one.
        common = np.flatnonzero(counts[self.answers] > min(3, int(counts.max()) - 1))[::2]
        residuals = vectors[common] - means[self.answers[common]]
        within = residuals.T @ residuals / len(residuals)
        variances, axes = np.linalg.eigh(within)
        whitening = axes / np.sqrt(variances + _SHRINKAGE * max(variances.mean(), 1e-3))
        reliability = counts / (counts + _PRIOR_USES)
        differences = self._centred(means, reliability) @ whitening
        _, directions = np.linalg.eigh((differences.T * reliability) @ differences)
        projection: Floats = whitening @ directions[:, ::-1][:, :dimensions]
        return projection

    def _definition_features(self, wordnet: WordNet) -> Floats:
        """[sense, feature]: in "bank: sloping land", the headword's vector and the rest's; and its class."""
        rows = []
        for keys in batches(self.keys, _SENSES_AT_ONCE):
            headwords = [split_lemma(lemma_of_key(key))[0].split("_") for key in keys]
            synsets = list(map(wordnet.synset, keys))
            texts = [
                [*head, ":", *tokenise(one.definition)] for head, one in zip(headwords, synsets, strict=True)
            ]
            halves = [
                [half.mean(axis=0, dtype=np.float32) for half in np.split(matrix, [len(head)])]
                for head, matrix in zip(headwords, self.encoder.vectors(texts, keep=True), strict=True)
            ]
            projected = standardised(self.scaling, np.array(halves)) @ self.projection
            classes = np.eye(_CLASSES, dtype=np.float32)[[one.file % _CLASSES for one in synsets]]
            rows.append(np.hstack([projected.reshape(len(keys), -1), _CLASS_VALUE * classes]))
        return np.vstack(rows)

    def _parts(self, uses: Ints) -> SenseParts:
        """The parts, as these uses alone would have them."""
        means, counts = _group_means(self.contexts[uses], self.answers[uses], len(self.keys))
        reliability = counts / (counts + _PRIOR_USES)
        # A sense's mean is its lemma's, plus an offset that the definition predicts, plus a correction.
        offsets = np.zeros_like(means)
        lemma_sums, lemma_weights = np.zeros_like(means), np.full(len(means), 1e-6, np.float32)
        if self.definitions is not None:
            inputs = self._centred(self.definitions, reliability)
            weighted = inputs.T * reliability
            penalty = _RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
            regression = np.linalg.solve(
                weighted @ inputs + penalty, weighted @ self._centred(means, reliability)
            )
            offsets = self.definitions @ regression
            headwords = self.definitions[:, : means.shape[1]] - offsets
            lemma_sums += _HEADWORD_WEIGHT * self._lemma_means(headwords, np.ones_like(reliability))
            lemma_weights += _HEADWORD_WEIGHT
        seen = np.bincount(self.lemma_of, reliability).astype(np.float32)[self.lemma_of]
        lemma_sums += seen[:, None] * self._lemma_means(means - offsets, reliability)
        predicted = offsets + lemma_sums / (lemma_weights + seen)[:, None]
        correction = reliability[:, None] * (means - predicted)
        vectors = [predicted, correction, (1 - reliability)[:, None] * offsets]
        pairs = ((predicted, predicted), (correction, correction), (predicted, correction))
        biases = np.column_stack([*(_PRODUCT_SCALE * np.vecdot(*pair) for pair in pairs), reliability])
        return SenseParts([_PRODUCT_SCALE * table for table in vectors], biases, counts)

    def _lemma_means(self, table: Floats, weights: Floats) -> Floats:
        """For each sense, the weighted mean of the rows of its lemma's senses."""
        return _group_means(table, self.lemma_of, self.lemma_of[-1] + 1, weights)[0][self.lemma_of]

    def _centred(self, table: Floats, weights: Floats) -> Floats:
        return table - self._lemma_means(table, weights)


def _group_means(
    rows: Floats, groups: Ints, size: int, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """Each group's mean row, which is 0 if it is empty, and its total weight."""
    from scipy.sparse import csr_array

    weights = np.ones(len(rows), np.float32) if weights is None else weights
    members: Any = csr_array((weights, (groups, np.arange(len(rows)))), shape=(size, len(rows)))
    totals = members.sum(axis=1)
    return members @ rows / np.maximum(totals, 1e-6)[:, None], totals
