"""WordNet's database files: which senses a word has, and what each means."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from engine.core import progress
from engine.data.senses import lemma_of_key, split_lemma
from engine.data.source import Source

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_ABBREVIATIONS = {"n": "n.", "v": "v.", "a": "adj.", "r": "adv."}


class Synset(NamedTuple):
    """One meaning, shared by some words."""

    words: list[str]
    gloss: str
    """The definition, and then any examples in quotation marks."""
    related: list[str]
    """The ids of the synsets that it points to."""

    @property
    def definition(self) -> str:
        return self.gloss.partition('"')[0].rstrip(" ;:")


@dataclass(frozen=True)
class WordNet:
    senses: dict[str, list[str]]
    """The sense keys of each lemma, in WordNet's order, which puts the commonest first."""
    synset_of: dict[str, str]
    synsets: dict[str, Synset]
    """By part of speech and offset: "n08420278"."""

    def synset(self, key: str) -> Synset:
        return self.synsets[self.synset_of[key]]

    def name(self, key: str) -> str:
        """A sense in words: "n. a financial institution that accepts deposits"."""
        return f"{_ABBREVIATIONS[self.synset_of[key][0]]} {self.synset(key).definition}"


def read_wordnet(folder: Source) -> WordNet:
    synsets: dict[str, Synset] = {}
    for letter, name in _FILES.items():
        progress.report("Reading WordNet", len(synsets))
        synsets.update(_synsets(_member(folder, f"data.{name}"), letter))
    index = _member(folder, "index.sense")
    ranked, synset_of = [], {}
    for number, line in index.lines():
        if not (fields := line.split()):
            continue
        lemma = lemma_of_key(fields[0])
        if len(fields) != 4 or not fields[2].isdecimal() or lemma[-1] + fields[1] not in synsets:
            raise index.error("this is not a sense key, a known synset, a rank and a count.", number)
        synset_of[fields[0]] = split_lemma(lemma)[1] + fields[1]
        ranked.append((lemma, int(fields[2]), fields[0]))
    senses: dict[str, list[str]] = {}
    for lemma, _, key in sorted(ranked):
        senses.setdefault(lemma, []).append(key)
    return WordNet(senses, synset_of, synsets)


def _member(folder: Source, name: str) -> Source:
    for path in (folder.path / name, folder.path / f"{name}.gz"):
        if path.is_file():
            return Source(str(path))
    raise folder.error(f"this is not a folder of WordNet's database files: it has no {name}.")


def _synsets(source: Source, letter: str) -> Iterator[tuple[str, Synset]]:
    for number, line in source.lines():
        # The licence heads each file, on indented lines.
        if not line[:1].strip():
            continue
        head, _, gloss = line.partition("|")
        fields = head.split()
        try:
            end = 4 + 2 * int(fields[3], 16)
            pointers = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
            related = [fields[at + 2].replace("s", "a") + fields[at + 1] for at in pointers]
        except (IndexError, ValueError):
            raise source.error("this is not a synset as WordNet writes it.", number) from None
        words = [word.partition("(")[0].replace("_", " ") for word in fields[4:end:2]]
        yield letter + fields[0], Synset(words, gloss.strip(), related)
