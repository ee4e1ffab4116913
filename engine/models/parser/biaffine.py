"""A bidirectional LSTM with a biaffine arc score (Dozat and Manning, 2017), which also tags.

arc[h, d] = as_head[h] . (as_dependent[d] @ bilinear + bias) + distance[h - d]

It reads each word's form and spelling. A large model also reads the word's vector from a frozen encoder.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import FORBIDDEN, Floats, Ints, log_softmax
from engine.data.model_file import ModelFile, pack_strings, unpack_strings
from engine.models.encoder.scaling import Scaling
from engine.models.neural.layers import Dense, Embedding
from engine.models.neural.layout import WeightLayout, Weights
from engine.models.neural.recurrent import Packing, Recurrent
from engine.models.parser.lexicon import ROOT, Lexicon
from engine.models.parser.parser import Labels, Nodes, Parser, Scored, Words

if TYPE_CHECKING:
    from engine.models.encoder.model import Encoder

# Arcs longer than this share one bias for each direction.
FARTHEST = 20
# By so many, a parser has loaded Numba anyway, for its decoder.
_MANY_NODES = 1500


@dataclass(frozen=True)
class Widths:
    embedding: int = 64
    hidden: int = 128
    layers: int = 2
    arc: int = 128
    label: int = 96
    projection: int = 0
    """Of the encoder's vectors, if there is an encoder."""


class EncoderInput(NamedTuple):
    encoder: Encoder
    scaling: Scaling

    def of_nodes(self, matrices: Sequence[Floats], nodes: Nodes) -> Floats:
        """[node, feature], from the vectors of a batch's sentences. A root's row is zero."""
        rows = np.zeros((nodes.count, self.encoder.width), np.float32)
        rows[nodes.words] = self.scaling.apply(np.concatenate(matrices))
        return rows


class BiaffineNetwork:
    """The layers, without their weights."""

    def __init__(
        self,
        lexicon: Lexicon,
        labels: Labels,
        tagsets: dict[str, list[str]],
        widths: Widths,
        encoder_input: EncoderInput | None = None,
    ) -> None:
        self.lexicon, self.labels, self.tagsets, self.widths = lexicon, labels, tagsets, widths
        layout = self.layout = WeightLayout()
        self.forms = Embedding(layout, "forms", ROOT + 1 + len(lexicon.forms), widths.embedding, 0.1)
        self.pieces = Embedding(layout, "pieces", ROOT + 1 + len(lexicon.pieces), widths.embedding, 0.1)
        self.encoder_input = encoder_input
        if encoder_input:
            self.projection = Dense(layout, "projection", encoder_input.encoder.width, widths.projection)
        context = 2 * widths.hidden
        lstm_inputs = [2 * widths.embedding + widths.projection] + [context] * (widths.layers - 1)
        self.lstms = [
            Recurrent(layout, f"reader{number}", inputs, widths.hidden, both_ways=True)
            for number, inputs in enumerate(lstm_inputs)
        ]
        self.as_head = Dense(layout, "as_head", context, widths.arc, relu=True)
        self.as_dependent = Dense(layout, "as_dependent", context, widths.arc, relu=True)
        self.bilinear = Dense(layout, "bilinear", widths.arc, widths.arc)
        self.distance = layout.add("distance", (2 * FARTHEST + 1,))
        self.pair = Dense(layout, "pair", 2 * context, widths.label, relu=True)
        self.label = Dense(layout, "label", widths.label, len(labels.names))
        self.taggers = {column: Dense(layout, column, context, len(tags)) for column, tags in tagsets.items()}

    def embed(self, weights: Weights, ids: Ints) -> Floats:
        return np.hstack([self.forms.forward(weights, ids[:, 0]), self.pieces.forward(weights, ids[:, 1:])])

    def arc_scores(self, weights: Weights, queries: Floats, keys: Floats) -> Floats:
        """[sentence, dependent, head], from the [sentence, node, width] of sentences of one length."""
        size = queries.shape[1]
        scores: Floats = queries @ keys.mT
        by_distance = weights[self.distance][distances(size)]
        np.fill_diagonal(by_distance, FORBIDDEN)
        scores += by_distance
        return scores


def distances(size: int) -> Ints:
    """[dependent, head]: the index of an arc's distance bias."""
    positions = np.arange(size)
    clipped: Ints = np.minimum(np.maximum(positions - positions[:, None], -FARTHEST), FARTHEST)
    return clipped + FARTHEST


def blocks(nodes: Nodes, *tables: NDArray[Any]) -> Iterator[list[NDArray[Any]]]:
    """For each run of sentences of one length, a [sentence, node, width] view of each table."""
    start = 0
    for length, run in groupby(nodes.lengths.tolist()):
        count = len(list(run))
        stop = start + count * (length + 1)
        yield [table[start:stop].reshape(count, length + 1, -1) for table in tables]
        start = stop


class BiaffineParser(Parser):
    """An arc's score is the log-probability of its head, given its dependent."""

    def __init__(self, network: BiaffineNetwork, flat: Floats, decoder: str = "mst") -> None:
        self.network, self.labels, self.decoder = network, network.labels, decoder
        self._flat, self._weights = flat, network.layout.views(flat)
        # An encoder's products are large enough for BLAS to share among the cores.
        self.side_by_side = not network.encoder_input

    def score(self, sentences: Sequence[Words]) -> Scored:
        network, weights = self.network, self._weights
        nodes = Nodes([len(words) for words in sentences])
        packing = Packing(nodes.lengths + 1)
        ids, places = network.lexicon.encode_distinct(sentences)
        context, (first, *later) = network.embed(weights, ids), network.lstms
        if network.encoder_input:
            vectors = network.encoder_input.of_nodes(network.encoder_input.encoder.vectors(sentences), nodes)
            context = np.hstack([context[places], network.projection.forward(weights, vectors)[0]])
        is_large_job, distinct = nodes.count >= _MANY_NODES, None if network.encoder_input else places
        context = first.read(weights, context, packing, distinct, is_large_job=is_large_job)
        for lstm in later:
            context = lstm.read(weights, context, packing, is_large_job=is_large_job)
        keys = network.as_head.forward(weights, context)[0]
        queries = network.bilinear.forward(weights, network.as_dependent.forward(weights, context)[0])[0]
        arcs: list[Floats] = []
        for block in blocks(nodes, queries, keys):
            scores = log_softmax(network.arc_scores(weights, *block))
            scores[:, 0] = FORBIDDEN
            arcs.extend(np.ascontiguousarray(scores.mT, dtype=np.float64))
        tags, tag_scores = {}, {}
        for column in filter(self.tag_columns.__contains__, network.taggers):
            tag_scores[column] = network.taggers[column].forward(weights, context)[0][nodes.words]
            best = tag_scores[column].argmax(axis=1)
            tags[column] = list(map(network.tagsets[column].__getitem__, best.tolist()))

        def label_scores(heads: Ints, dependents: Ints) -> Floats:
            pairs = network.pair.forward(weights, np.hstack([context[heads], context[dependents]]))[0]
            return network.label.forward(weights, pairs)[0]

        return Scored(nodes, arcs, tags, label_scores, tag_scores=tag_scores)

    def to_file(self) -> ModelFile:
        network = self.network
        header: dict[str, Any] = {
            "scorer": "network",
            "decoder": self.decoder,
            "labels": self.labels.header,
            "tagsets": network.tagsets,
            "widths": asdict(network.widths),
        }
        arrays: dict[str, NDArray[Any]] = {
            "lexicon.forms": pack_strings(network.lexicon.forms),
            "lexicon.pieces": pack_strings(network.lexicon.pieces),
        }
        arrays |= network.layout.stored(self._flat)
        if not network.encoder_input:
            return ModelFile("parse", header, arrays)
        header["encoder"] = network.encoder_input.encoder.record()
        return ModelFile("parse", header, arrays | network.encoder_input.scaling.arrays(), version=2)

    @classmethod
    def from_file(cls, file: ModelFile) -> BiaffineParser:
        header, arrays = file.header, file.arrays
        lexicon = Lexicon(unpack_strings(arrays["lexicon.forms"]), unpack_strings(arrays["lexicon.pieces"]))
        widths = Widths(**header["widths"])
        if max(widths.layers, widths.hidden) > sum(map(len, arrays.values())):
            raise ValueError("the widths are more than the arrays hold")
        encoder_input = None
        if "encoder" in header:
            from engine.models.encoder.model import recorded_encoder

            encoder = recorded_encoder(header["encoder"])
            encoder_input = EncoderInput(encoder, Scaling.from_arrays(arrays, encoder.width))
        labels = Labels(*header["labels"])
        network = BiaffineNetwork(lexicon, labels, header["tagsets"], widths, encoder_input)
        return cls(network, network.layout.restored(arrays), header["decoder"])
