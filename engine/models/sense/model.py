"""p(sense | context) is a softmax over the word's senses.

A sense's score is the sum over dimensions of weight * sense vector * context vector, plus the weights of
its collocations.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Floats, Ints
from engine.data.model_file import ModelFile, pack_strings, unpack_strings
from engine.data.senses import SensePassage
from engine.data.vectors import WordVectors
from engine.models.sense.collocations import Collocations, features_of
from engine.models.sense.context import BLOCKS, SenseLexicon, Windows
from engine.models.sense.inventory import Inventory
from engine.models.sense.scorer import QuantisedTable, SenseScorer, candidates_of

GLOSS = "gloss"
"""A block that comes with WordNet: the words of a sense's definition, against the context's topic."""
PRIORS = ("how often it was seen", "how distinct its contexts are", "whether it was seen")
"""The last dimensions, where the context vector is always 1."""
PRIOR = "how common the sense is"
_BLOCK_WORDS = {
    "topic": "the topic of the text",
    "left": "the words just before",
    "right": "the words just after",
    "form": "the word's own form",
    GLOSS: "likeness to the definition",
}


def block_names(has_glosses: bool) -> list[str]:
    names = [block.name for block in BLOCKS]
    return [*names, GLOSS] if has_glosses else names


def dimension_names(size: int, has_glosses: bool) -> list[str]:
    names = [f"{block} {number + 1}" for block in block_names(has_glosses) for number in range(size)]
    return [*names, *PRIORS]


def context_vectors(blocks: Floats, has_glosses: bool) -> Floats:
    """[use, dimension], from [use, block, dimension]."""
    parts = [blocks.reshape(len(blocks), -1)]
    if has_glosses:
        # The gloss is compared with the topic, which is the first block.
        parts.append(blocks[:, 0])
    parts.append(np.ones((len(blocks), len(PRIORS)), blocks.dtype))
    return np.hstack(parts)


@dataclass(frozen=True, eq=False)
class SenseModel(SenseScorer):
    inventory: Inventory
    lexicon: SenseLexicon
    sense_vectors: QuantisedTable
    """[sense, dimension], for the lemmas that have several senses."""
    weights: Floats
    """[dimension]"""
    collocations: Collocations
    collocation_weights: Floats

    @property
    def has_glosses(self) -> bool:
        return len(self.weights) > len(BLOCKS) * self.lexicon.vectors.dimensions + len(PRIORS)

    def blocks(self) -> dict[str, slice]:
        """The runs of dimensions, by what they say."""
        size = self.lexicon.vectors.dimensions
        names = enumerate(block_names(self.has_glosses))
        blocks = {_BLOCK_WORDS[name]: slice(at * size, (at + 1) * size) for at, name in names}
        return {**blocks, PRIOR: slice(-len(PRIORS), None)}

    def rarities(self, words: Sequence[str]) -> Floats:
        return self.lexicon.rarities(words)

    def sense_scores(
        self, passages: Sequence[SensePassage], asked: Ints, lemmas: Sequence[str]
    ) -> list[Floats]:
        windows = Windows.around(passages).only(asked)
        senses, offsets = candidates_of(self.inventory, lemmas)
        scores = np.zeros(len(senses))
        if len(self.collocation_weights):
            features = features_of(windows, lemmas, self.lexicon)
            found, weights = self.collocations.matches(features)
            rows = offsets[features.uses[found]] + self.collocations.slots[weights]
            np.add.at(scores, rows, features.values[found] * self.collocation_weights[weights])
        contexts = context_vectors(self.lexicon.contexts(windows), self.has_glosses)
        scores += self.sense_vectors.products(contexts * self.weights, senses, offsets)
        return np.split(scores, offsets[1:-1])

    def to_file(self) -> ModelFile:
        vectors = QuantisedTable.of(self.lexicon.vectors.table)
        arrays: dict[str, NDArray[Any]] = {
            "words": pack_strings(self.lexicon.vectors.words),
            "word_codes": vectors.codes,
            "word_scales": vectors.scales,
            "rarity": self.lexicon.rarity.astype(np.float16),
            "sense_codes": self.sense_vectors.codes,
            "sense_scales": self.sense_vectors.scales,
            "weights": self.weights.astype(np.float32),
            "collocation_hashes": self.collocations.hashes,
            "collocation_slots": self.collocations.slots,
            "collocation_weights": self.collocation_weights.astype(np.float16),
        }
        return ModelFile("sense", self.inventory.header(), arrays)

    @classmethod
    def from_file(cls, file: ModelFile) -> SenseModel:
        arrays, inventory = file.arrays, Inventory.from_header(file.header)
        table = QuantisedTable(arrays["word_codes"], arrays["word_scales"]).rows(slice(None))
        model = cls(
            inventory,
            SenseLexicon(
                WordVectors(unpack_strings(arrays["words"]), table), arrays["rarity"].astype(np.float32)
            ),
            QuantisedTable(arrays["sense_codes"], arrays["sense_scales"]),
            arrays["weights"],
            Collocations(arrays["collocation_hashes"], arrays["collocation_slots"]),
            arrays["collocation_weights"].astype(np.float32),
        )
        width = len(block_names(model.has_glosses)) * table.shape[1] + len(PRIORS)
        sparse = (model.collocations.hashes, model.collocations.slots, model.collocation_weights)
        if (
            model.sense_vectors.codes.shape != (len(inventory.ambiguous_keys), width)
            or {model.weights.shape, model.sense_vectors.scales.shape} != {(width,)}
            or not len(table) == len(model.lexicon.rarity) == len(model.lexicon.vectors.words)
            or len({array.shape for array in sparse}) > 1
        ):
            raise ValueError("the tables do not fit together")
        return model
