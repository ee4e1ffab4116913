"""Tagging one list of words: the steps of a batch, without the bookkeeping that takes most of the time."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import FORBIDDEN, Floats
from engine.inference.chain.viterbi import decode_padded, padded_transitions
from engine.models.tagger.layout import END, START
from engine.models.tagger.rows import DenseRows
from engine.models.tagger.scorer import Labelling
from engine.models.tagger.templated import TemplateFeatures


class SentenceShortcut:
    def __init__(
        self,
        features: TemplateFeatures,
        states: DenseRows,
        frames: dict[bool, Floats],
        labels: NDArray[np.object_],
        adjust: Callable[[Floats], None],
    ) -> None:
        """`frames` are by whether the span scheme is obeyed. `adjust` has the last word on emissions."""
        features.expect_many_words()
        self._features, self._states, self._labels, self._adjust = features, states, labels, adjust
        self._moves = {
            obey: (padded_transitions(frame[None, :START]), frame[START], frame[END])
            for obey, frame in frames.items()
        }

    def best(self, words: list[str], obey: bool) -> Labelling | None:
        """None if every path is forbidden."""
        emissions = self._states.scores(self._features.attributes_of(words))
        self._adjust(emissions)
        path, totals = decode_padded(emissions, *self._moves[obey], np.array((0, len(words))), len(words))
        score = totals.item()
        return (self._labels.take(path).tolist(), score) if score > FORBIDDEN else None
