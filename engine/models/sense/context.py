"""The words around a use, and the vector that sums them up."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from engine.core import progress
from engine.core.arrays import Floats, Ints, offsets_of
from engine.data.senses import SensePassage
from engine.data.vectors import WordVectors

REACH = 30
"""Column REACH of a window is the word itself, with this many on each side."""
DISTANCES = np.arange(-REACH, REACH + 1)
# A word that makes up this share of the text counts half as much as a very rare one (Arora and others, 2017).
COMMON = 3e-3


class ContextBlock(NamedTuple):
    """A run of dimensions: the sum of the words' vectors, each weighted by its distance and its rarity."""

    name: str
    by_distance: Floats
    rarity_power: float


def _decay(power: float, where: np.ndarray[tuple[int], np.dtype[np.bool_]]) -> Floats:
    return np.where(where, np.maximum(np.abs(DISTANCES), 1) ** -power, 0).astype(np.float32)


BLOCKS = (
    ContextBlock("topic", _decay(0.5, DISTANCES != 0), 1.0),
    ContextBlock("left", _decay(1.5, DISTANCES < 0), 0.2),
    ContextBlock("right", _decay(1.5, DISTANCES > 0), 0.2),
    ContextBlock("form", _decay(1.0, DISTANCES == 0), 0.0),
)


class NumberedPassages(NamedTuple):
    words: list[str]
    """Each distinct word, in lower case. The first is empty, and stands beyond a passage's ends."""
    numbers: Ints
    """The passages end to end, as places in `words`."""
    starts: Ints
    """[passage]: where its words begin."""

    @classmethod
    def of(cls, passages: Sequence[Sequence[str]], gap: int) -> NumberedPassages:
        """`gap` empty words go before, between and after the passages."""
        written: dict[str, int] = defaultdict(count().__next__)
        blanks, starts = [""] * gap, gap + offsets_of([len(words) + gap for words in passages])
        parts = chain([blanks], *((words, blanks) for words in passages))
        text = np.fromiter(map(written.__getitem__, chain.from_iterable(parts)), np.int32, starts[-1])
        lower: dict[str, int] = defaultdict(count().__next__)
        lowered = np.fromiter(map(lower.__getitem__, map(str.lower, written)), np.int32)
        return cls(list(lower), lowered[text], starts[:-1])


class Windows(NamedTuple):
    words: list[str]
    """As in `NumberedPassages`."""
    numbers: Ints
    """[use, column]: places in `words`."""

    @classmethod
    def around(cls, passages: Sequence[SensePassage]) -> Windows:
        text = NumberedPassages.of([passage.words for passage in passages], REACH)
        placed = list(zip(text.starts.tolist(), passages, strict=True))
        first = np.array([at + use.start for at, passage in placed for use in passage.uses], np.int32)
        last = np.array([at + use.end - 1 for at, passage in placed for use in passage.uses], np.int32)
        places = np.where(DISTANCES > 0, last[:, None], first[:, None]) + DISTANCES.astype(np.int32)
        return cls(text.words, text.numbers.take(places))

    def only(self, uses: Ints) -> Windows:
        return Windows(self.words, self.numbers[uses])


@dataclass(frozen=True, eq=False)
class SenseLexicon:
    vectors: WordVectors
    rarity: Floats
    """[word]: from 0 for the commonest words to 1 for the rarest."""

    def rarities(self, words: Sequence[str]) -> Floats:
        rows = self.vectors.rows(words)
        return np.where(rows >= 0, self.rarity[rows], 1).astype(np.float32)

    def shares(self, windows: Windows) -> Floats:
        """[use, block, column]: how much of each word's vector goes into each block, before scaling."""
        return _shares(self._powers(windows.words), windows.numbers)

    def contexts(self, windows: Windows) -> Floats:
        """[use, block, dimension], with each block of unit length."""
        table, powers = self.vectors.lookup(windows.words), self._powers(windows.words)
        sums = np.empty((len(windows.numbers), len(BLOCKS), self.vectors.dimensions), np.float32)
        for start in range(0, len(sums), 64):
            if start % 8192 == 64:
                progress.report("Summing up contexts", start, len(sums))
            numbers = windows.numbers[start : start + 64]
            np.matmul(_shares(powers, numbers), table.take(numbers, axis=0), out=sums[start : start + 64])
        sums /= lengths(sums)
        return sums

    def _powers(self, words: Sequence[str]) -> Floats:
        return self.rarities(words)[:, None] ** np.array([block.rarity_power for block in BLOCKS], np.float32)


_BY_DISTANCE = np.stack([block.by_distance for block in BLOCKS])


def _shares(powers: Floats, numbers: Ints) -> Floats:
    shares: Floats = powers.take(numbers, axis=0).mT * _BY_DISTANCE
    return shares


def lengths(vectors: Floats) -> Floats:
    """Along the last axis, which is kept. Never zero, so that it can be divided by."""
    found: Floats = np.sqrt(np.vecdot(vectors, vectors) + 1e-12)[..., None]
    return found


def unit(vectors: Floats) -> Floats:
    return vectors / lengths(vectors)
