"""A recurrent network that reads a surname letter by letter, and says which language it is from.

After each letter the hidden state casts a vote for every language. A language's score is the sum of its
votes so far, so the answer can be read at any letter and traced to the letters that made it.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from operator import add
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints, softmax
from engine.data.model_file import ModelFile
from engine.data.names import LabelledName
from engine.models.neural.layers import Dense, Embedding, dropout, softmax_loss
from engine.models.neural.layout import Back, WeightLayout, Weights
from engine.models.neural.recurrent import Packing, Recurrent
from engine.models.neural.sequences import SequenceObjective, batches_of

EDGE = "\n"
"""Stands before and after a name, in which it cannot occur."""
UNREADABLE = "?"
LONGEST_GRAM = 3
MOST_GRAMS = 3000
WIDTH = 48
# The weight of each prefix's loss, where the whole name's is 1, so that a half-read name gets a fair guess.
PREFIX_IMPORTANCE = 0.03
# A name's loss is weighted by (the names in its language) ** -BALANCE, which helps small languages.
BALANCE = 0.35
MANY_NAMES = 25_000
"""Enough to repay loading Numba."""


def _grams(names: Sequence[str]) -> list[Iterable[str]]:
    """For each size, the character n-gram that ends at each letter and end mark of the names."""
    grams: list[Iterable[str]] = []
    for size in range(LONGEST_GRAM):
        letters_before = "".join([(EDGE * size + name + EDGE)[: len(name) + 1] for name in names])
        grams.append(list(map(add, letters_before, grams[-1], strict=True)) if grams else letters_before)
    return grams


def _lower(name: str) -> str:
    return "".join(letter.lower()[0] for letter in name)


class SurnameNetwork:
    """Embeddings of character n-grams, a recurrent layer, and a linear layer that gives the votes."""

    def __init__(self, grams: list[str], languages: list[str], hidden: int, cell: str) -> None:
        self.grams, self.languages, self.cell = grams, languages, cell
        self._rows = {gram: row for row, gram in enumerate(grams, 1)}
        self.layout = WeightLayout()
        self.letters = Embedding(self.layout, "letters", len(grams) + 1, WIDTH)
        self.rnn = Recurrent(self.layout, "reader", WIDTH, hidden, cell)
        self.voter = Dense(self.layout, "voter", hidden, len(languages))
        self.prior = self.layout.add("prior", (len(languages),))

    @classmethod
    def for_names(cls, names: Sequence[LabelledName], hidden: int, cell: str) -> SurnameNetwork:
        counts = Counter(
            chain.from_iterable(zip(*_grams([_lower(name.text) for name in names]), strict=True))
        )
        letters = [gram for gram in counts if len(gram) == 1]
        runs = [gram for gram, count in counts.most_common() if len(gram) > 1 and count > 1]
        return cls(letters + runs[:MOST_GRAMS], sorted({name.language for name in names}), hidden, cell)

    def spelling(self, name: str) -> str:
        """The name as it is read: in lower case, and without the accents that training never met."""
        if name.isascii():
            return name.lower()
        return "".join(
            letter if letter in self._rows else unicodedata.normalize("NFKD", letter)[0]
            for letter in _lower(name)
        )

    def unknown_letters(self, name: str) -> list[str]:
        return [
            letter for letter, read in zip(name, self.spelling(name), strict=True) if read not in self._rows
        ]

    def encode(self, names: Sequence[str]) -> Ints:
        """[letter, gram size]: rows of the embedding, where row 0 is for all that is unknown."""
        by_size = _grams(list(map(self.spelling, names)))
        return np.array([list(map(self._rows.get, grams, repeat(0), strict=False)) for grams in by_size]).T

    def final_scores(self, weights: Weights, names: Sequence[str], is_large_job: bool) -> Floats:
        """[name, language]: what `forward` gives at each end mark, sooner."""
        packing = Packing([len(name) + 1 for name in names])
        inputs = self.letters.forward(weights, self.encode(names))
        states = self.rnn.read(weights, inputs, packing, is_large_job=is_large_job)
        votes = self.voter.forward(weights, states)[0]
        scores: Floats = np.add.reduceat(votes, packing.offsets[:-1], dtype=np.float64) + weights[self.prior]
        return scores

    def forward(
        self,
        weights: Weights,
        names: Sequence[Ints],
        rate: float = 0.0,
        random: np.random.Generator | None = None,
    ) -> tuple[Floats, Floats, Back]:
        """The [letter, unit] states and [letter, language] scores of names that lie end to end."""
        lengths = [len(name) for name in names]
        packing, grams = Packing(lengths), np.concatenate(names)
        if random is not None:
            # Some of the longer n-grams are read as unknown, as they will be in new names.
            longer = grams[:, 1:]
            longer[random.random(longer.shape) < rate] = 0

        # Read: mix the letter into the hidden state.
        inputs, inputs_back = dropout(self.letters.forward(weights, grams), rate / 2, random)
        states, rnn_back = self.rnn.forward(weights, inputs, packing, rate / 2, random)

        # Vote: the state adds something to the score of each language.
        kept, kept_back = dropout(states, rate, random)
        votes, voter_back = self.voter.forward(weights, kept)
        running = np.cumsum(votes, axis=0, dtype=np.float64)
        earlier = np.repeat((running - votes)[packing.offsets[:-1]], lengths, axis=0)
        scores = running - earlier + weights[self.prior]

        def back(d_scores: Floats, gradient: Weights) -> Floats:
            gradient[self.prior] += d_scores.sum(axis=0)
            totals = np.cumsum(d_scores, axis=0)
            d_votes = np.repeat(totals[packing.offsets[1:] - 1], lengths, axis=0) - totals + d_scores
            d_states = kept_back(voter_back(d_votes.astype(votes.dtype), gradient), gradient)
            d_inputs = inputs_back(rnn_back(d_states, gradient), gradient)
            self.letters.backward(grams, d_inputs, gradient)
            return d_inputs

        return states, scores, back


class LetterStates(NamedTuple):
    """The hidden state and the scores after each letter of a name.

    Row 0 comes before the first letter, and the last row after the end mark.
    """

    states: Floats
    """[step, unit]"""
    scores: Floats
    """[step, language]"""


@dataclass(frozen=True, eq=False)
class SurnameModel:
    """A network with its trained weights."""

    network: SurnameNetwork
    weights: Floats

    @property
    def languages(self) -> list[str]:
        return self.network.languages

    def probabilities(self, names: Sequence[str]) -> Floats:
        """[name, language]"""
        views, found = self.network.layout.views(self.weights), np.empty((len(names), len(self.languages)))
        for batch in batches_of([len(name) + 1 for name in names]):
            some = slice(batch.start, batch.stop)
            found[some] = softmax(self.network.final_scores(views, names[some], len(names) >= MANY_NAMES))
        return found

    def can_read(self, name: str) -> bool:
        """False of a name in another script, for which any answer would be a blind guess."""
        return 2 * len(self.network.unknown_letters(name)) <= len(name)

    def classify(self, names: Sequence[str]) -> list[str]:
        best = zip(names, self.probabilities(names).argmax(axis=1), strict=True)
        return [self.languages[language] if self.can_read(name) else UNREADABLE for name, language in best]

    def read(self, name: str) -> LetterStates:
        views = self.network.layout.views(self.weights)
        states, scores, _ = self.network.forward(views, [self.network.encode([name])])
        return LetterStates(
            np.vstack([np.zeros_like(states[:1]), states]), np.vstack([views[self.network.prior], scores])
        )

    def to_file(self) -> ModelFile:
        network = self.network
        shape = {"hidden": network.rnn.hidden, "cell": network.cell}
        header = {"grams": network.grams, "languages": network.languages, **shape}
        return ModelFile("surname", header, network.layout.stored(self.weights))

    @classmethod
    def from_file(cls, file: ModelFile) -> SurnameModel:
        header = file.header
        languages = [str(language) for language in header["languages"]]
        network = SurnameNetwork(header["grams"], languages, header["hidden"], header["cell"])
        return cls(network, network.layout.restored(file.arrays))


class SurnameObjective(SequenceObjective):
    """The weighted cross-entropy of each name's language, at every letter."""

    def __init__(
        self, network: SurnameNetwork, names: Sequence[LabelledName], rate: float, seed: int = 0
    ) -> None:
        super().__init__(network.layout, [network.encode([name.text]) for name in names], seed)
        self.network, self.rate = network, rate
        self.answers = np.searchsorted(network.languages, [name.language for name in names])
        importance = np.bincount(self.answers)[self.answers] ** -BALANCE
        self.importance = importance / importance.mean()

    def batch_loss(
        self,
        weights: Weights,
        batch: Sequence[int],
        gradient: Weights | None,
        random: np.random.Generator | None = None,
        observed: bool = False,
    ) -> float:
        names = [self.sequences[index] for index in batch]
        lengths = [len(name) for name in names]
        _, scores, back = self.network.forward(weights, names, self.rate, random)
        importance = np.repeat(self.importance[batch], lengths) * PREFIX_IMPORTANCE
        importance[np.cumsum(lengths) - 1] = self.importance[batch]
        loss, d_scores = softmax_loss(scores, np.repeat(self.answers[batch], lengths), importance, observed)
        if gradient is not None:
            back(d_scores, gradient)
        return loss
