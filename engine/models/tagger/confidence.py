"""How sure a tagger is of each label in an answer, and of each span."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Ints
from engine.core.kernel import repeated
from engine.inference.chain.packed import PackedChains
from engine.inference.chain.sums import chain_sums
from engine.inference.chain.viterbi import decode_batch
from engine.metrics.spans import Span, spans_of
from engine.models.tagger.features import Item
from engine.models.tagger.scorer import TagScorer

_CALLS_EXPECTED = 8


class SureLabelling(NamedTuple):
    labels: list[str]
    confidences: list[float]
    """The probability of each word's label."""
    spans: list[tuple[Span, float]]
    """Each span, with the probability that exactly those words are a span of its type."""


def sure_labellings(model: TagScorer, items: Sequence[Item], obey: bool) -> Iterator[SureLabelling]:
    """The best labels of each sentence."""
    for chains in model.packed(items, obey):
        yield from _sure(model, chains, decode_batch(*chains)[0])


def with_confidences(
    model: TagScorer, packs: Iterable[PackedChains], labellings: Iterable[Sequence[str]]
) -> list[SureLabelling]:
    """Any decoder's labels for each sentence of the packs."""
    numbers, remaining = {label: number for number, label in enumerate(model.labels)}, iter(labellings)
    found: list[SureLabelling] = []
    for chains in packs:
        path = [numbers[label] for labels in islice(remaining, len(chains.offsets) - 1) for label in labels]
        found += _sure(model, chains, np.array(path))
    return found


def _sure(model: TagScorer, chains: PackedChains, path: Ints) -> Iterator[SureLabelling]:
    # The sums are three kernels, and a long file comes in many packs.
    with repeated(_CALLS_EXPECTED):
        sums = chain_sums(*chains)
    confidences = sums.probabilities[np.arange(len(path)), path].clip(0, 1).tolist()
    names = np.array(model.labels, dtype=object)[path].tolist()
    for sentence, (first, last) in enumerate(pairwise(chains.offsets.tolist())):
        labels = names[first:last]
        spans = spans_of(labels) if model.scheme else []
        sure = [(span, sums.span_probability(sentence, *span, model.labels)) for span in spans]
        yield SureLabelling(labels, confidences[first:last], sure)
