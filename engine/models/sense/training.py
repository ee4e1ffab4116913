"""From tagged passages to an objective, and from its weights to a model.

A sense's vector is the mean of its contexts. While the weights are fitted, each use sees means that leave out
its own fold of the passages: a mean that held the use itself would make every rare sense look certain.
"""

from collections.abc import Sequence

import numpy as np

from engine.core import progress
from engine.core.arrays import Floats, Ints
from engine.data.senses import SensePassage
from engine.learning.settings import TrainSettings
from engine.models.sense.collocation_counts import SHARED_NAMES, CollocationCounts
from engine.models.sense.collocations import Collocations, features_of
from engine.models.sense.context import BLOCKS, SenseLexicon, Windows
from engine.models.sense.examples import FOLDS, UNSEEN, counts_by_rank, sense_examples
from engine.models.sense.inventory import Inventory
from engine.models.sense.model import (
    PRIORS,
    SenseModel,
    context_vectors,
    dimension_names,
)
from engine.models.sense.objective import SenseObjective
from engine.models.sense.scorer import QuantisedTable

SHRINKAGE = 2.0
"""A sense's mean is taken as if it had this many more contexts, all zero."""
GAIN = 0.12
"""Scales the sense vectors, so that one penalty suits both their weights and the collocations'."""
_LARGE_CORPUS = 20_000
# Settings, and the power of the curvature that scales each weight's steps. The quick way converges in a third
# of the passes. The other leaves the weights of the priors short, which suits a corpus of all words better.
_QUICK_FIT = TrainSettings("lbfgs", l2=0.3, max_iterations=25, tolerance=1e-3), -0.25
_CAUTIOUS_FIT = TrainSettings("cg", l2=0.3, max_iterations=50, tolerance=1e-3), -0.5


class SenseTrainer:
    def __init__(
        self,
        passages: Sequence[SensePassage],
        inventory: Inventory,
        lexicon: SenseLexicon,
        glosses: Floats | None,
        most_collocations: int,
        prior_weight: float,
    ) -> None:
        """`glosses` is [sense, dimension], for the senses of ambiguous lemmas."""
        self.inventory, self.lexicon, self.glosses = inventory, lexicon, glosses
        self.keys = inventory.ambiguous_keys
        self.prior_weight = prior_weight
        examples = sense_examples(passages, inventory)
        chosen, lemmas, folds, first_slots, senses, right, offsets = examples
        windows = Windows.around(passages).only(chosen)
        self.answers = examples.answers
        self.contexts = context_vectors(lexicon.contexts(windows), glosses is not None)

        progress.report("Averaging each sense's contexts")
        fold_of = np.repeat(folds, np.diff(offsets))
        pairs, rows = np.unique(fold_of * len(self.keys) + senses, return_inverse=True)
        held_out = np.empty((len(pairs), self.contexts.shape[1]), np.float32)
        for fold in range(FOLDS):
            own = pairs // len(self.keys) == fold
            held_out[own] = self._sense_vectors(
                pairs[own] % len(self.keys), np.flatnonzero(folds != fold), UNSEEN
            )

        self.counts, self.most_collocations = None, most_collocations
        if most_collocations:
            progress.report("Counting collocations")
            seen = np.zeros((len(self.keys), FOLDS))
            np.add.at(seen, (self.answers, folds), 1)
            in_all = seen.sum(axis=1)[senses]
            counts = np.stack([in_all - seen[senses, fold_of], in_all])
            self.counts = CollocationCounts(
                features_of(windows, lemmas, lexicon), first_slots, folds, offsets, counts
            )
        names = dimension_names(lexicon.vectors.dimensions, glosses is not None) + SHARED_NAMES
        sparse = self.counts.matrix if self.counts else None
        self.defaults, power = _QUICK_FIT if len(chosen) < _LARGE_CORPUS else _CAUTIOUS_FIT
        self.objective = SenseObjective(self.contexts, held_out, rows, sparse, offsets, right, names, power)
        self._final: QuantisedTable | None = None

    def model(self, weights: Floats) -> SenseModel:
        if self._final is None:
            unseen = UNSEEN if self.glosses is None else counts_by_rank(self.keys)
            every = np.arange(len(self.keys))
            self._final = QuantisedTable.of(self._sense_vectors(every, np.arange(len(self.answers)), unseen))
        dense, sparse = np.split(weights.copy(), [self.objective.dimensions])
        if self.glosses is not None:
            # Folds of evenly split uses can give frequency a negative weight, reversing WordNet's order.
            dense[-len(PRIORS)] = max(dense[-len(PRIORS)], 0.01)
        dense[-len(PRIORS)] *= self.prior_weight
        none = Collocations(np.empty(0, np.uint64), np.empty(0, np.uint16)), sparse
        collocations = self.counts.merged_weights(sparse, self.most_collocations) if self.counts else none
        return SenseModel(self.inventory, self.lexicon, self._final, dense, *collocations)

    def _sense_vectors(self, senses: Ints, uses: Ints, unseen: Floats | float) -> Floats:
        from scipy.sparse import csr_array

        dimensions = self.lexicon.vectors.dimensions
        shape = (len(self.keys), len(self.answers))
        members = csr_array((np.ones(len(uses), np.float32), (self.answers[uses], uses)), shape=shape)[senses]
        counts: Floats = members.sum(axis=1)
        vectors: Floats = members @ self.contexts
        means, priors = vectors[:, : len(BLOCKS) * dimensions], vectors[:, -len(PRIORS) :]
        means /= counts[:, None] + SHRINKAGE
        priors[:] = np.column_stack([np.log(counts + unseen), np.vecdot(means, means), counts > 0])
        if self.glosses is not None:
            vectors[:, means.shape[1] : -len(PRIORS)] = self.glosses[senses]
        vectors[:, : -len(PRIORS)] *= GAIN * dimensions
        return vectors
