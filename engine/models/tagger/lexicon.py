"""A list of words with facts about each, such as the classes that a dictionary gives it."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Self

import numpy as np

from engine.core.arrays import Ints
from engine.data.model_file import ModelFile, pack_strings, unpack_strings
from engine.data.source import Source
from engine.models.tagger.spelling import lowered

UNLISTED = "-"


class WordList:
    def __init__(self, words: list[str], entries: Ints, facts: Sequence[Sequence[str]]) -> None:
        """`words` is sorted. Many have the same facts, so `entries` gives the row of `facts` for each."""
        self.words, self.entries, self.facts = words, entries, facts
        self.fields = len(facts[0])
        self._index: dict[str, int] = {}

    def make_index(self) -> None:
        """Words are then found five times as fast. It takes a moment, which a lab should not wait for."""
        if not self._index:
            self._index = dict(zip(self.words, self.entries.tolist(), strict=True))

    def look_up(self, lower_case: Sequence[str]) -> list[Sequence[str]]:
        """The fields of each of some words."""
        entries = map(self._index.get if self._index else self._bisected, lower_case)
        unlisted = [UNLISTED] * self.fields
        return [unlisted if entry is None else self.facts[entry] for entry in entries]

    def _bisected(self, word: str) -> int | None:
        place = bisect_left(self.words, word, hi=len(self.words) - 1)
        return int(self.entries[place]) if self.words[place] == word else None

    def to_file(self) -> ModelFile:
        entries = self.entries.astype(np.min_scalar_type(len(self.facts)))
        return ModelFile(
            "lexicon",
            {"facts": self.facts},
            {"words": pack_strings(self.words), "entries": entries},
            version=2,
        )

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        words, entries = unpack_strings(file.arrays["words"]), file.arrays["entries"]
        facts = [list(map(str, row)) for row in file.header["facts"]]
        if entries.shape != (len(words),) or entries.dtype.kind != "u" or entries.max() >= len(facts):
            raise ValueError("the lexicon's words do not match its facts")
        if len(set(map(len, facts))) != 1:
            raise ValueError("the lexicon's rows differ in length")
        return cls(words, entries, facts)


def read_word_list(source: Source) -> WordList:
    """A word and its facts on each line, between tabs. Case is ignored, and a word's first line counts."""
    rows: list[list[str]] = []
    for number, line in source.lines():
        if not line.strip():
            continue
        row = [field.strip() or UNLISTED for field in line.split("\t")]
        if len(row) < 2:
            raise source.error(
                "a line of a lexicon holds a word, a tab, and what is known of the word.", number
            )
        rows.append(row)
    if not rows:
        raise source.error("there are no words here.")
    width = max(map(len, rows))
    facts_of: dict[str, tuple[str, ...]] = {}
    for word, row in zip(lowered([row[0] for row in rows]), rows, strict=True):
        facts_of.setdefault(word, (*row[1:], *[UNLISTED] * (width - len(row))))
    words, facts = sorted(facts_of), sorted(set(facts_of.values()))
    entry_of = {row: entry for entry, row in enumerate(facts)}
    return WordList(words, np.array([entry_of[facts_of[word]] for word in words]), facts)
