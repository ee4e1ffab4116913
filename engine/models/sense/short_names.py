"""Names for a word's senses that are short enough to stand beside a bar, cut from their definitions."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from engine.core.run import first_difference

_USUAL, _LONGEST = 32, 44
"""A name is longer than usual only where it would otherwise break off in the middle of a phrase."""
_PART_OF_SPEECH = re.compile(r"(n|v|adj|adv)\. ")
_ASIDE = re.compile(r" ?\([^()]*\)")
_OPENING = re.compile(r"(any of (various|numerous|several)|an?|the) ")
_RELATIVES = frozenset(("that", "which", "who", "whose", "where", "when"))
# A definition can be cut before one of these, and still be a phrase.
_JOINTS = _RELATIVES | frozenset(
    "with without for of in into on at by from to as or and during than".split()  # noqa: SIM905
)
_DANGLING = _JOINTS | {"a", "an", "the", "any", "made", "held", "rather"}


@lru_cache(maxsize=1024)
def short_names(names: tuple[str, ...]) -> list[str]:
    """No two are alike. A name that is no WordNet definition stays as it is."""
    clauses = [_first_clause(name) for name in names]
    cut = [_cut(words) for words in clauses]
    short = []
    for number, name in enumerate(cut):
        twins = [words for other, words in enumerate(clauses) if other != number and cut[other] == name]
        short.append(_set_apart(clauses[number], twins) if twins else name)
    counts = Counter(short)
    return [f"{name} ({number})" if counts[name] > 1 else name for number, name in enumerate(short, 1)]


def definition_of(name: str) -> str:
    """A sense's whole name, with its part of speech left out."""
    return name[found.end() :] if (found := _PART_OF_SPEECH.match(name)) else name


def _first_clause(name: str) -> list[str]:
    if not _PART_OF_SPEECH.match(name):
        return [name]
    text = _ASIDE.sub("", _ASIDE.sub("", definition_of(name))).strip("; ").partition(";")[0] or definition_of(
        name
    )
    if name.startswith("v."):
        return ["to", *text.split()]
    return (text[found.end() :] if (found := _OPENING.match(text)) else text).split()


def _cut(words: Sequence[str]) -> str:
    names = [_cut_to(words, length) for length in (_USUAL, _LONGEST)]
    return next((name for name in names if not name.endswith("…")), names[0])


def _cut_to(words: Sequence[str], length: int) -> str:
    """The longest whole phrase that fits, or else as many words as do."""
    ends = [end for end in range(1, len(words) + 1) if end == 1 or len(" ".join(words[:end])) <= length]
    if ends[-1] == len(words):
        return " ".join(words)
    relative = next((at for at, word in enumerate(words) if at and word in _RELATIVES), len(words))
    ends = [end for end in ends if end <= relative and words[end - 1] not in _DANGLING] or ends
    whole = [end for end in ends if words[end] in _JOINTS or words[end - 1].endswith(",")]
    # "Text consisting" wants its "of", but a single word may say too little.
    whole = [end for end in whole if not words[end - 1].endswith(("ing", "ed"))] or whole
    if whole and (whole[-1] > 1 or ends[-1] == 1):
        return " ".join(words[: whole[-1]]).rstrip(",")
    return " ".join(words[: ends[-1]]) + "…"


def _set_apart(words: Sequence[str], twins: Sequence[Sequence[str]]) -> str:
    """The first word, and those from where the definition parts from others that start as it does."""
    parting = max(first_difference(words, twin) for twin in twins)
    if parting >= len(words) or parting < 2:
        return _cut(words)
    return f"{words[0]} … {' '.join(words[parting : parting + 3])}"
