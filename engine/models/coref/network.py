"""The large model's second opinion on each link: a small network over an encoder's vectors.

A mention is the vectors of its key word, of all its words and of its governor. A link is scored from both its
mentions, their product, how alike their vectors are, and plain facts such as their distance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.core.arrays import FORBIDDEN, Bools, Floats, Ints
from engine.core.errors import DecodelabError
from engine.data.model_file import ModelFile
from engine.learning.candidates import grouped_softmax
from engine.learning.fit import fit
from engine.learning.objective import Objective
from engine.learning.settings import TrainSettings
from engine.models.coref.mentions import MentionPairs
from engine.models.coref.words import Words
from engine.models.encoder.model import Encoder, recorded_encoder
from engine.models.encoder.scaling import Scaling
from engine.models.features.tables import Codes
from engine.models.features.templates import FeatureBlock, binned
from engine.models.neural.layers import Dense, add_rows, dropout
from engine.models.neural.layout import Back, WeightLayout, Weights

SETTINGS = TrainSettings("stochastic", l2=0.0, max_iterations=10, batch_size=1, rate=0.002)
MENTION_UNITS, LINK_UNITS, PRODUCT_UNITS = 256, 128, 64
INPUT_DROPOUT, DROPOUT = 0.6, 0.3
NETWORK_SHARE = 0.5
_LEAST_SEEN = 20
_LIKENESS = (-1.0, 0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)

MENTION_FACTS = """
kind; form; gender; number; size; role; class; type; likelihood; repeats; depth; best match; any fit
describes a name; position; length; quoted
"""
LINK_FACTS = """
sentences apart; mentions apart; match; words shared; nearer matches; fits; nearer fits; types alike
describes it; syntax; voice; turn; names speaker; form + its form; order; keys alike; phrases alike
"""


class NetworkInputs(NamedTuple):
    """One document as the network reads it."""

    vectors: Floats
    """[mention, number], in float16."""
    mention_facts: Codes
    link_facts: Codes
    """[link, fact]: hashes."""
    this: Ints
    other: Ints
    """[link]: its mention and its antecedent."""
    offsets: Ints


def inputs_of(pairs: MentionPairs, encoder: Encoder, scaling: Scaling) -> NetworkInputs:
    mentions = pairs.mentions
    word_vectors = scaling.apply(np.concatenate(encoder.vectors(mentions.words.by_sentence)))
    keys = word_vectors[[one.key for one in mentions.traits]]
    phrases = np.array([word_vectors[one.start : one.end].mean(axis=0) for one in mentions.spans])
    heads = mentions.spans.head
    above = np.array(mentions.words.heads)[heads]
    governors = word_vectors[np.where(above >= 0, above, heads)]
    this, choices = np.nonzero(pairs.antecedents[:, 1:] >= 0)
    other = pairs.antecedents[this, choices + 1]
    new, linked = pairs.choices.blocks
    likeness = {
        "keys alike": binned(_cosines(keys, pairs.antecedents)[this, choices + 1], *_LIKENESS),
        "phrases alike": binned(_cosines(phrases, pairs.antecedents)[this, choices + 1], *_LIKENESS),
    }
    return NetworkInputs(
        np.hstack([keys, phrases, governors]).astype(np.float16),
        FeatureBlock(new.rows, new.facts, MENTION_FACTS).slots().T,
        FeatureBlock(linked.rows, {**linked.facts, **likeness}, LINK_FACTS).slots().T,
        this,
        other,
        pairs.choices.offsets,
    )


def _cosines(vectors: Floats, antecedents: Ints) -> Floats:
    """[mention, choice]"""
    units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return np.array([units[row] @ unit for unit, row in zip(units, antecedents, strict=True)])


class LinkNetwork:
    def __init__(self, width: int, known: Codes) -> None:
        """`known` is the sorted hashes of the facts that have a vector. All others share one more."""
        self.known, self.layout = known, WeightLayout()
        layout = self.layout
        self.mention = Dense(layout, "mention", 3 * width, MENTION_UNITS)
        self.mention_facts = layout.add("mention facts", (len(known) + 1, MENTION_UNITS), 0.1)
        self.roles = Dense(layout, "roles", MENTION_UNITS, 3 * LINK_UNITS + 2 * PRODUCT_UNITS)
        self.link_facts = layout.add("link facts", (len(known) + 1, LINK_UNITS), 0.1)
        self.product = Dense(layout, "product", PRODUCT_UNITS, LINK_UNITS)
        self.link_score = Dense(layout, "link score", LINK_UNITS, 1)
        self.new_score = Dense(layout, "new score", LINK_UNITS, 1)

    def numbered(self, inputs: NetworkInputs) -> NetworkInputs:
        """With each fact's row in place of its hash."""

        def rows(hashes: Codes) -> Codes:
            places = np.searchsorted(self.known, hashes)
            is_known = np.append(self.known, 0)[places] == hashes
            return np.where(is_known, places, len(self.known)).astype(np.uint32)

        return inputs._replace(mention_facts=rows(inputs.mention_facts), link_facts=rows(inputs.link_facts))

    def forward(
        self, weights: Weights, inputs: NetworkInputs, random: np.random.Generator | None = None
    ) -> tuple[Floats, Back]:
        """[choice]: scores, in the order of the ranker's choices. The facts must be `numbered`."""
        this, other, kind = inputs.this, inputs.other, weights[self.link_facts].dtype
        vectors, _ = dropout(inputs.vectors.astype(kind), INPUT_DROPOUT, random)
        own_facts = _sums(inputs.mention_facts, len(self.known) + 1, kind)
        mentions = vectors @ weights[self.mention.matrix] + weights[self.mention.bias]
        mentions = np.maximum(mentions + own_facts @ weights[self.mention_facts], 0)
        dropped, undrop = dropout(mentions, DROPOUT, random)
        roles, roles_back = self.roles.forward(weights, dropped)
        edges = np.cumsum([LINK_UNITS, LINK_UNITS, LINK_UNITS, PRODUCT_UNITS])
        as_new, as_anaphor, as_antecedent, query, key = map(np.ascontiguousarray, np.split(roles, edges, 1))

        queries, keys = query[this], key[other]
        links, product_back = self.product.forward(weights, queries * keys)
        # One sparse product adds up a link's facts and the parts of its two mentions.
        count, facts = len(roles), len(self.known) + 1
        terms = np.column_stack([inputs.link_facts, facts + this, facts + count + other])
        link_terms = _sums(terms, facts + 2 * count, kind)
        links += link_terms @ np.vstack([weights[self.link_facts], as_anaphor, as_antecedent])
        link_scores, link_back = self.link_score.forward(weights, np.maximum(links, 0, out=links))
        new_scores, new_back = self.new_score.forward(weights, np.maximum(as_new, 0))
        is_new = np.zeros(inputs.offsets[-1], dtype=bool)
        is_new[inputs.offsets[:-1]] = True
        scores = np.empty(len(is_new), kind)
        scores[is_new], scores[~is_new] = new_scores[:, 0], link_scores[:, 0]

        def back(d_scores: Floats, gradient: Weights) -> Floats:
            d_new = new_back(d_scores[is_new, None], gradient) * (as_new > 0)
            d_links = link_back(d_scores[~is_new, None], gradient)
            d_links *= links > 0
            d_facts, d_anaphor, d_antecedent = np.split(link_terms.T @ d_links, [facts, facts + count])
            gradient[self.link_facts] += d_facts
            d_product = product_back(d_links, gradient)
            d_query, d_key = np.zeros_like(query), np.zeros_like(key)
            add_rows(d_query, this, d_product * keys)
            add_rows(d_key, other, d_product * queries)
            d_roles = np.hstack([d_new, d_anaphor, d_antecedent, d_query, d_key])
            d_mentions: Floats = undrop(roles_back(d_roles, gradient), gradient) * (mentions > 0)
            gradient[self.mention_facts] += own_facts.T @ d_mentions
            gradient[self.mention.matrix] += vectors.T @ d_mentions
            gradient[self.mention.bias] += d_mentions.sum(axis=0)
            return d_mentions

        return scores, back


def _sums(rows: Ints | Codes, count: int, kind: np.dtype[Any]) -> Any:
    """The sparse matrix that adds up these [sum, term] rows of a table that has `count` of them."""
    from scipy.sparse import csr_array

    starts = np.arange(len(rows) + 1) * rows.shape[1]
    return csr_array((np.ones(rows.size, kind), rows.ravel(), starts), shape=(len(rows), count))


class LinkObjective(Objective):
    """As for the ranker, a mention's right choices should hold its probability. An example is a document."""

    def __init__(
        self, network: LinkNetwork, documents: Sequence[tuple[NetworkInputs, Bools]], seed: int
    ) -> None:
        self.network, self.size, self.examples = network, network.layout.size, len(documents)
        self.documents = [(network.numbered(inputs), right) for inputs, right in documents]
        self._random = np.random.default_rng(seed)

    def initial(self, random: np.random.Generator) -> Floats:
        return self.network.layout.initial(random)

    def loss(self, weights: Floats, batch: Ints | None = None) -> tuple[float, Floats]:
        return self._gradient(weights, batch, observed_only=False)

    def observed(self, weights: Floats) -> Floats:
        return self._gradient(weights, None, observed_only=True)[1]

    def _gradient(self, weights: Floats, batch: Ints | None, observed_only: bool) -> tuple[float, Floats]:
        loss, gradient, layout = 0.0, np.zeros_like(weights), self.network.layout
        for number in range(self.examples) if batch is None else batch:
            inputs, right = self.documents[number]
            random = None if batch is None else self._random
            scores, back = self.network.forward(layout.views(weights), inputs, random)
            expected, log_all = grouped_softmax(scores, inputs.offsets)
            observed, log_right = grouped_softmax(np.where(right, scores, FORBIDDEN), inputs.offsets)
            loss += float((log_all - log_right).sum())
            d_scores = observed if observed_only else expected - observed
            # Smaller numbers would turn into denormal floats, which are slow.
            back(
                np.where(np.abs(d_scores) > 1e-12, d_scores, 0).astype(weights.dtype), layout.views(gradient)
            )
        return loss, gradient


@dataclass(frozen=True)
class EncoderRanker:
    """A trained network with its encoder."""

    encoder: Encoder
    scaling: Scaling
    network: LinkNetwork
    weights: Floats
    share: float
    """Its share of a link's score. The rest is the ranker's."""

    def scores(self, pairs: MentionPairs) -> Floats:
        """[choice]: how much the network prefers it to starting a new entity."""
        if not pairs.mentions.spans:
            return np.zeros(0)
        inputs = self.network.numbered(inputs_of(pairs, self.encoder, self.scaling))
        scores, _ = self.network.forward(self.network.layout.views(self.weights), inputs)
        return self.share * (scores - np.repeat(scores[inputs.offsets[:-1]], np.diff(inputs.offsets)))

    def to_file(self) -> ModelFile:
        arrays = self.network.layout.stored(self.weights) | self.scaling.arrays()
        header = {"encoder": self.encoder.record(), "share": self.share}
        return ModelFile("coref", header, arrays | {"known": self.network.known}, version=2)

    @classmethod
    def from_file(cls, file: ModelFile) -> EncoderRanker:
        encoder = recorded_encoder(file.header["encoder"])
        network = LinkNetwork(encoder.width, file.arrays["known"].astype(np.uint32))
        scaling = Scaling.from_arrays(file.arrays, encoder.width)
        return cls(
            encoder, scaling, network, network.layout.restored(file.arrays), float(file.header["share"])
        )


class NetworkTraining:
    """Collects documents with their right links, and fits a network to them."""

    def __init__(self, encoder: Encoder, documents: Sequence[Words]) -> None:
        sentences = [sentence for words in documents for sentence in words.by_sentence]
        self.encoder, self.scaling = encoder, Scaling.of(encoder.vectors(sentences))
        self._documents: list[tuple[NetworkInputs, Bools]] = []

    def add(self, pairs: MentionPairs, right: Bools) -> None:
        if pairs.mentions.spans:
            self._documents.append((inputs_of(pairs, self.encoder, self.scaling), right))

    def fitted(self, settings: TrainSettings) -> EncoderRanker:
        """Only the threads and the seed are taken from the settings, which are the ranker's."""
        if not self._documents:
            raise DecodelabError("No mention was found in the training data, so there are no links to learn.")
        facts = [table.ravel() for one, _ in self._documents for table in (one.mention_facts, one.link_facts)]
        known = np.flatnonzero(np.bincount(np.concatenate(facts)) >= _LEAST_SEEN).astype(np.uint32)
        network = LinkNetwork(self.encoder.width, known)
        objective = LinkObjective(network, self._documents, settings.seed)
        own = TrainSettings(threads=settings.threads, seed=settings.seed).over(SETTINGS)
        weights = fit(objective, own, activity="Training the network").weights
        as_stored = network.layout.restored(network.layout.stored(weights))
        return EncoderRanker(self.encoder, self.scaling, network, as_stored, NETWORK_SHARE)
