"""Word vectors and rarities for a training text, and the vectors of WordNet's glosses."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from engine.core.arrays import Floats, offsets_of
from engine.data.vectors import WordVectors
from engine.data.wordnet import WordNet
from engine.models.sense.context import COMMON, NumberedPassages, SenseLexicon, unit
from engine.models.sense.ppmi import REACH, ppmi_vectors

_GLOSS_WORD = re.compile(r"\w+(?:-\w+)*|'s|[,.]")
DIMENSIONS = 200
# A smaller text does as well with half the dimensions, and trains twice as fast.
_LARGE_TEXT = 500_000
RELATED = 0.7
"""How much the glosses of related synsets count together, against a synset's own."""


def gloss_texts(wordnet: WordNet) -> list[list[str]]:
    synsets = wordnet.synsets.values()
    return [_GLOSS_WORD.findall(f"{' , '.join(one.words)} , {one.gloss}".lower()) for one in synsets]


def lexicon_of(
    texts: Sequence[Sequence[str]], given: WordVectors | None, dimensions: int | None, most: int, seed: int
) -> SenseLexicon:
    """Vectors for the `most` commonest words of the texts: the given ones, or else built from them."""
    text = NumberedPassages.of(texts, REACH)
    counts = dict(zip(text.words[1:], np.bincount(text.numbers)[1:].tolist(), strict=True))
    total = sum(counts.values())
    if given is None:
        # One sighting says little of a word, but a very small text has nothing better.
        seen = (word for word, count in counts.items() if count > 1 or total < 20_000)
        words = sorted(seen, key=counts.__getitem__, reverse=True)[:most]
        row_of = {word: row for row, word in enumerate(words)}
        rows = np.array([row_of.get(word, -1) for word in text.words], np.int32)
        usual = DIMENSIONS if total >= _LARGE_TEXT else DIMENSIONS // 2
        table = ppmi_vectors(rows[text.numbers], len(words), dimensions or usual, seed)
    else:
        known = [word for word, row in zip(counts, given.rows(list(counts)), strict=True) if row >= 0]
        words = list(dict.fromkeys(chain(known, map(str.lower, given.words[:most]))))
        table = given.lookup(words)
    shares = np.array([counts.get(word, 0) / total for word in words], np.float32)
    rarity = COMMON / (COMMON + shares)
    table = unit(table)
    # What all words have in common tells no two contexts apart.
    table -= np.average(table, axis=0, weights=shares * rarity + 1e-12).astype(np.float32)
    return SenseLexicon(WordVectors(words, table), rarity)


def gloss_vectors(
    wordnet: WordNet, glosses: list[list[str]], lexicon: SenseLexicon, keys: Sequence[str]
) -> Floats:
    """[key, dimension]: the words of a sense's synset and gloss, and those of the synsets it points to."""
    rows = lexicon.vectors.rows(list(chain.from_iterable(glosses)))
    bags = _sparse(
        np.where(rows >= 0, lexicon.rarity[rows] ** 3, 0), rows.clip(0), glosses, len(lexicon.rarity)
    )
    own = unit(bags @ lexicon.vectors.table)
    number = {name: row for row, name in enumerate(wordnet.synsets)}
    related = [[number[one] for one in wordnet.synset(key).related if one in number] for key in keys]
    columns = np.fromiter(chain.from_iterable(related), np.int64)
    around = unit(_sparse(np.ones(len(columns), np.float32), columns, related, len(own)) @ own)
    return unit(own[[number[wordnet.synset_of[key]] for key in keys]] + RELATED * around)


def _sparse(values: Floats, columns: Any, rows: Sequence[Sequence[Any]], width: int) -> Any:
    from scipy.sparse import csr_array

    return csr_array((values, columns, offsets_of([len(row) for row in rows])), shape=(len(rows), width))
