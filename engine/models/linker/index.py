"""A knowledge base with its indexes, and one built from a linked corpus."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Floats, Ints
from engine.data.knowledge_base import KnowledgeBaseEntry, parse_entries
from engine.data.model_file import ModelFile, pack_strings, unpack_strings
from engine.data.source import Source
from engine.models.linker.names import (
    SMALL_WORDS,
    Context,
    Name,
    content_words,
    initials_of,
    normalised,
    stems_of,
)
from engine.models.linker.postings import Postings, StoredPostings, stored_postings

MOST_CANDIDATES = 12
# A word in more titles than this finds none of them by itself, which bounds the time of a look-up.
_COMMON = 400
_REMEMBERED = 2048
QUALIFIER = re.compile(r" \(|, ")
_LONGEST_ALIAS, _KEYWORDS = 6, 15


class Title(NamedTuple):
    normal: str
    short: str
    """Without what follows a comma or a bracket: "paris" for "Paris, Texas"."""


@lru_cache(maxsize=1 << 16)
def _title(written: str) -> Title:
    normal, short = normalised(written), QUALIFIER.split(written, 1)[0]
    return Title(normal, normal if short == written else normalised(short))


def _indexes(entries: Sequence[KnowledgeBaseEntry]) -> tuple[Postings, Postings]:
    uses: dict[str, dict[int, int]] = {}
    with_word: dict[str, dict[int, int]] = {}
    for number, entry in enumerate(entries):
        title = _title(entry.title)
        for name in title:
            uses.setdefault(name, {})[number] = 0
        for alias, count in entry.aliases.items():
            meanings = uses.setdefault(normalised(alias), {})
            meanings[number] = meanings.get(number, 0) + count
        for key in _keys(title.short):
            with_word.setdefault(key, {})[number] = 1
    return uses, with_word


class _Votes(NamedTuple):
    """What one name or word adds to the entries that it finds."""

    numbers: Ints
    weights: Floats

    @classmethod
    def of(cls, numbers: list[int], weights: list[float]) -> _Votes:
        return cls(np.array(numbers, np.intp), np.array(weights, np.float64))


def _tally(ballots: Sequence[_Votes]) -> _Votes:
    """The entries in order, each with the sum of its votes."""
    numbers = np.concatenate([one.numbers for one in ballots])
    order = numbers.argsort(kind="stable")
    numbers, is_first = numbers[order], np.ones(len(order), bool)
    np.not_equal(numbers[1:], numbers[:-1], out=is_first[1:])
    weights = np.concatenate([one.weights for one in ballots])[order]
    return _Votes(numbers[is_first], np.bincount(is_first.cumsum(), weights)[1:])


class KnowledgeBase:
    uses: Postings
    """For a name: the entries that it can mean, each with the times that it did."""

    def __init__(
        self, entries: Sequence[KnowledgeBaseEntry], indexes: tuple[Postings, Postings] | None = None
    ) -> None:
        self.entries = entries
        self.numbers = {entry.identifier: number for number, entry in enumerate(entries)}
        self.uses, self._with_word = indexes or _indexes(entries)
        self._word_votes: dict[str, _Votes] = {}
        self._name_words: dict[int, set[str]] = {}
        # A long text asks these again and again.
        self.rarity = lru_cache(_REMEMBERED)(self._rarity)
        self.description_words = lru_cache(_REMEMBERED)(self._description_words)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Its part of a model file. The indexes are stored, since making them would slow every start."""
        texts = [
            text
            for entry in self.entries
            for text in (entry.identifier, entry.title, entry.description, entry.type, entry.keywords)
        ]
        aliases = [entry.aliases for entry in self.entries]
        return {
            "entries/texts": pack_strings(texts),
            "entries/aliases": pack_strings([alias for own in aliases for alias in own]),
            "entries/counts": np.array([count for own in aliases for count in own.values()], np.uint64),
            "entries/sizes": np.array(list(map(len, aliases)), np.uint32),
            **stored_postings("names", self.uses),
            **stored_postings("words", self._with_word),
        }

    @classmethod
    def from_file(cls, file: ModelFile) -> KnowledgeBase:
        if "entries" in file.arrays:  # Format version 1 holds the lines of a knowledge base's file.
            lines = enumerate(unpack_strings(file.arrays["entries"]), 1)
            return cls(parse_entries(lines, Source("the model's knowledge base")))
        texts = unpack_strings(file.arrays["entries/texts"])
        if not all(isinstance(text, str) for text in texts):
            raise ValueError("the entries are not text")
        counts = file.arrays["entries/counts"].tolist()
        counted = zip(map(str, unpack_strings(file.arrays["entries/aliases"])), counts, strict=True)
        aliases = [dict(islice(counted, size)) for size in file.arrays["entries/sizes"].tolist()]
        identifiers, titles, *others = (texts[column::5] for column in range(5))
        entries = list(map(KnowledgeBaseEntry._make, zip(identifiers, titles, aliases, *others, strict=True)))
        names, words = (StoredPostings(part, file, len(entries)) for part in ("names", "words"))
        return cls(entries, (names, words))

    def number_meant(self, identity: str) -> int | None:
        """The entry that a corpus means: by its identifier or else, as in `Marie_Curie`, by its title."""
        if identity in self.numbers:
            return self.numbers[identity]
        title = title_entry(identity).title
        named = [one for one in self.uses.get(normalised(title), ()) if self.entries[one].title == title]
        return named[0] if len(named) == 1 else None

    def title(self, number: int) -> Title:
        return _title(self.entries[number].title)

    def title_among(self, number: int, names: Sequence[Name]) -> Title:
        """An entry's title. For a person who is named only by a known surname, that is the short title."""
        title = self.title(number)
        if self.entries[number].type != "person":
            return title
        surname, normals = title.short.rpartition(" ")[2], {name.normal for name in names}
        if number in self.uses.get(surname, ()) and surname in normals and title.short not in normals:
            return Title(title.normal, surname)
        return title

    def name_words(self, number: int) -> set[str]:
        """The words of an entry's title and of its capitalised aliases."""
        if number not in self._name_words:
            entry = self.entries[number]
            names = [entry.title, *(alias for alias in entry.aliases if _is_capitalised(alias))]
            self._name_words[number] = set(content_words(" ".join(names)))
        return self._name_words[number]

    def _description_words(self, number: int) -> frozenset[str]:
        return frozenset(normalised(self.entries[number].description).split())

    def _rarity(self, word: str) -> float:
        return math.log((len(self.entries) + 10) / (1 + len(self._with_word.get(word, ()))))

    def look_up(self, names: Iterable[Name], hidden: Container[int] = ()) -> list[int]:
        """The entries whose names are most like these, the likeliest first."""
        # Look up: an entry that has this very name, and then any whose title shares a rare word.
        normals = [name.normal for name in dict.fromkeys(names)]
        keys = dict.fromkeys(key for normal in normals for key in _keys(normal))
        ballots = [self._votes_of_name(normal) for normal in normals if normal in self.uses]
        ballots += [self._votes_of_word(key) for key in keys if key in self._with_word]

        if not ballots:
            return []
        numbers, votes = _tally(ballots)
        ranked = map(int, numbers[np.argsort(-votes, kind="stable")])
        return list(islice((number for number in ranked if number not in hidden), MOST_CANDIDATES))

    def _votes_of_name(self, normal: str) -> _Votes:
        meanings = self.uses[normal]
        numbers = heapq.nlargest(_COMMON, meanings, key=meanings.__getitem__)
        return _Votes.of(numbers, [10 + math.log1p(meanings[number]) for number in numbers])

    def _votes_of_word(self, key: str) -> _Votes:
        if key not in self._word_votes:
            numbers = list(self._with_word[key])
            if len(numbers) > _COMMON:
                numbers = []
            rarity = self.rarity(key)
            weights = [rarity / (2 + self.title(number).short.count(" ")) for number in numbers]
            self._word_votes[key] = _Votes.of(numbers, weights)
        return self._word_votes[key]


def _is_capitalised(alias: str) -> bool:
    """As "Paris" is, and "capital of France" is not."""
    return all(word[0].isupper() for word in alias.split() if word not in SMALL_WORDS)


def _keys(normal: str) -> list[str]:
    stems = ["~" + stem for stem in stems_of(normal)]
    return list(dict.fromkeys(filter(None, [*normal.split(), *stems, initials_of(normal)])))


def title_entry(identifier: str) -> KnowledgeBaseEntry:
    return KnowledgeBaseEntry(identifier, " ".join(identifier.replace("_", " ").split()) or identifier, {})


def entries_from(
    contexts: Sequence[Context], given: Iterable[KnowledgeBaseEntry] = ()
) -> list[KnowledgeBaseEntry]:
    """The given entries and those that the documents link to, with the names that the documents use.

    An entry with no type gets that of its mentions. One with no description gets as its keywords the words
    that most set its surroundings apart.
    """
    entries = {entry.identifier: entry._replace(aliases=dict(entry.aliases)) for entry in given}
    nearby: dict[str, Counter[str]] = defaultdict(Counter)
    for context in contexts:
        for mention in context.document.mentions:
            if mention.identity:
                entry = entries.get(mention.identity) or title_entry(mention.identity)
                entries[mention.identity] = entry._replace(type=entry.type or mention.type)
                aliases = entry.aliases
                short = (one for one in context.names([mention]) if len(one.text.split()) <= _LONGEST_ALIAS)
                if (name := next(short, None)) and name.part != "inside" and "|" not in name.text:
                    aliases[name.text] = aliases.get(name.text, 0) + 1
                nearby[mention.identity].update(context.around([mention]))
    spread = Counter(word for context in contexts for word in context.vocabulary)
    for identifier, counts in nearby.items():
        weights = {
            word: math.log1p(count) * math.log((1 + len(contexts)) / spread[word])
            for word, count in counts.items()
            if word.isalpha() and len(word) > 3
        }
        keywords = sorted(sorted(weights, key=lambda word: (-weights[word], word))[:_KEYWORDS])
        entry = entries[identifier]
        if not (entry.description or entry.keywords):
            entries[identifier] = entry._replace(keywords=" ".join(keywords))
    return list(entries.values())
