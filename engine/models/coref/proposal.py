"""Stage 1: the spans that could be mentions, read off the parse, and the facts that the filter weighs.

Each noun or pronoun heads a few candidate spans, which differ in how many of its dependents they take in. The
filter chooses one of them or none, so that a phrase that the parser misplaced need not cost the mention.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Bools, Ints, offsets_of
from engine.data.document import Span
from engine.models.coref.rules import is_empty_it
from engine.models.coref.wording import FILTER_PHRASING
from engine.models.coref.words import NAME_PARTS, Words
from engine.models.features.templates import Choices, Fact, FeatureBlock, binned, yes_or_no

_NOMINAL = frozenset(("NOUN", "PROPN", "PRON", "NUM", "SYM", "X"))
_BEFORE_NOUN = frozenset(("det", "amod", "compound", "nummod", "nmod", "poss", "flat"))
_OUTSIDE = frozenset(("case", "cop", "mark", "cc", "nsubj", "aux"))
_CLOSERS = {")": "(", "]": "[", '"': '"', "”": "“", "’": "‘", "'": "'"}
_OPENERS = frozenset(("(", "that", "which", "who", "whose", "where", "to"))
_THIRD_PERSON = frozenset(("he", "him", "his", "she", "her", "it", "its", "they", "them", "their"))
MOST_ENDS = 6

TEMPLATES = """
tag; head; role + tag; head + role; class + role; head + governor; governor + role; case + tag; ending + tag
first; last; before; after; first + tag; first + role; head + before; head + after; head + first
length + tag; first tag + tag + role; tag before + first tag; last tag + tag after; before + first tag
tag before + tag + tag after; role + governor tag + tag; role + governor role + tag; role + class + first tag
start + tag; start + first; start + before; takes + leaves; takes + leaves + role; takes + leaves + tag
leaves + after; leaves + after + second after; takes + opener; takes + opener + head; leaves + after + head
takes + opener + governor; leaves + after + governor; takes + opener + role; takes + length; takes + last tag
takes + leaves + copula; leaves + tag after + after; leaves + after + class; takes + opener + class
coordination + takes + leaves; coordination + role + first tag; coordination + repeats; comma + takes + tag
head count + tag; head count + tag + role; head count + first; repeats + tag + role; repeats + length
repeats + takes + leaves; head count + repeats + first tag; capital + tag + role + governor tag
head + governor tag + role; head + after + second after; head + clause; the later + first tag + role
takes + leaves + first tag; takes + opener + last tag; takes + tag after + after; takes + opener + first tag
tag + role + tag before + tag after; class + first tag + repeats; stands alone + role + tag
pronoun next + role
"""


class Proposal(NamedTuple):
    """A span that may be a mention."""

    start: int
    end: int
    head: int
    coordination: bool
    """It is all of "A and B", whose head is also that of "A"."""
    start_kind: str
    takes: str
    """The role of the last dependent inside it."""
    opener: int
    """The first word of that dependent."""
    leaves: str
    """The role of the first dependent after it."""

    @property
    def span(self) -> Span:
        return self.start, self.end


_STORED_AS = {int: np.int32, bool: np.bool, str: np.object_}
_COLUMNS = np.dtype([(name, _STORED_AS[kind]) for name, kind in Proposal.__annotations__.items()])
_ROWS_AT_ONCE = 4096


class Proposals:
    """A table of proposals. As objects, a book's would take five times the memory."""

    def __init__(self, rows: Iterable[Proposal] | NDArray[np.void]) -> None:
        self.table = rows if isinstance(rows, np.ndarray) else np.fromiter(rows, _COLUMNS)
        self.start: Ints = self.table["start"]
        self.end: Ints = self.table["end"]
        self.head: Ints = self.table["head"]

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Proposal]:
        for first in range(0, len(self), _ROWS_AT_ONCE):
            yield from map(Proposal._make, self.table[first : first + _ROWS_AT_ONCE].tolist())

    def edges(self) -> Iterator[Span]:
        return zip(map(int, self.start), map(int, self.end), strict=True)


def propose(words: Words) -> Iterator[Proposal]:
    """The candidate spans, head by head."""
    for head in range(words.count):
        # Propose: each noun or pronoun, with more or fewer of its dependents.
        if _may_head_a_mention(words, head):
            starts = _starts(words, head)
            own_ends, coordination_ends = _ends(words, head, starts[0][0])
            for coordination, ends in ((False, own_ends), (True, coordination_ends)):
                for start, kind in starts:
                    for end, (takes, opener, leaves) in ends.items():
                        yield Proposal(start, end, head, coordination, kind, takes, opener, leaves)


def _may_head_a_mention(words: Words, word: int) -> bool:
    tag, role = words.tags[word], words.roles[word]
    if tag in _NOMINAL:
        return role not in NAME_PARTS and not is_empty_it(words, word)
    if tag == "DET":
        return role != "det"
    if tag == "ADV":
        return words.lower[word] in ("here", "there")
    return tag in ("ADJ", "VERB") and any(words.roles[one] in ("det", "poss") for one in words.children[word])


def _starts(words: Words, head: int) -> list[tuple[int, str]]:
    """The words at which the head's phrase may start, each with the kind of start that it is."""
    start = head
    for child in reversed(words.children[head]):
        if child < head:
            if words.roles[child] in _OUTSIDE:
                break
            if words.roles[child] in _BEFORE_NOUN:
                start = words.firsts[child]
    while start < head and words.tags[start] == "PUNCT":
        start += 1
    starts = [(start, "usual")]
    before = start - 1
    if words.sentences[before] == words.sentences[head] and words.tags[head] != "PRON":
        if words.heads[before] == head and words.roles[before] == "advmod":
            starts.append((words.firsts[before], "adverb"))
        elif words.lower[before] in _CLOSERS.values() and words.heads[before] == head:
            starts.append((before, "bracket"))
        elif words.tags[before] in ("DET", "PROPN", "NOUN", "ADJ") and words.roles[head] != "compound":
            starts.append((before, "wider"))
    return starts


_Ends = dict[int, tuple[str, int, str]]
"""For each end of a span, the `takes`, `opener` and `leaves` of its proposal."""


def _ends(words: Words, head: int, start: int) -> tuple[_Ends, _Ends]:
    """The ends of the head's own phrase, and those of a coordination that it leads."""
    roles = words.roles
    later = [child for child in words.children[head] if child > head and roles[child] != "punct"]
    own: _Ends = {}
    joint: _Ends = {}
    ends, end = own, head + 1
    for child, following in zip([head, *later], [*later, -1], strict=True):
        takes, opener = "nothing", -1
        if child != head:
            takes, opener, end = roles[child], words.firsts[child], words.lasts[child] + 1
            ends = joint if takes == "conj" else ends
        if roles[following] not in NAME_PARTS and len(ends) < MOST_ENDS:
            ends[_trimmed(words, start, head, end)] = (takes, opener, roles[following])
    if ends:
        takes, opener, _ = ends[end := max(ends)]
        if (wider := _phrase_after(words, head, end)) is not None:
            last = _trimmed(words, start, wider, words.lasts[wider] + 1)
            ends.setdefault(last, ("other's " + roles[wider], end, "(none)"))
        inner = later[-1] if later else head
        last_children = words.children[inner][::-1][:2] if inner != head else []
        for child in last_children:
            if child > inner and roles[child] not in (*NAME_PARTS, "punct") and words.firsts[child] > inner:
                last = _trimmed(words, start, inner, words.firsts[child])
                ends.setdefault(last, (f"part of {takes}", opener, roles[child]))
    return own, joint


def _phrase_after(words: Words, head: int, end: int) -> int | None:
    """The head of a phrase that could go on with this one, though the parse hangs it elsewhere."""
    opener = end + 1 if words.forms[end] == "," else end
    if words.sentences[opener] != words.sentences[head]:
        return None
    if words.tags[opener] not in ("ADP", "CCONJ", "VERB", "PROPN") and words.lower[opener] not in _OPENERS:
        return None
    top = opener
    while words.firsts[words.heads[top]] >= end and words.heads[top] >= 0:
        top = words.heads[top]
    return top if words.heads[top] >= 0 else None


def _trimmed(words: Words, start: int, head: int, end: int) -> int:
    """The end of a span without punctuation at its edge, unless that closes a bracket opened in it."""
    while end - 1 > head and words.tags[end - 1] == "PUNCT":
        end -= 1
    inside = words.forms[start:end] if words.forms[end] in _CLOSERS else []
    closer = words.forms[end]
    if inside and words.sentences[end] == words.sentences[head]:
        opened, closed = inside.count(_CLOSERS[closer]), inside.count(closer)
        is_open = opened % 2 == 1 if closer == _CLOSERS[closer] else opened > closed
        if is_open:
            end += 1
    return end


def filter_choices(words: Words, spans: Proposals) -> Choices:
    """The spans of one head are a group, whose first candidate is "no mention here"."""
    start, end, head, table = spans.start, spans.end, spans.head, spans.table
    opens_group = np.diff(2 * head + table["coordination"].astype(np.intp), prepend=-1) > 0
    rows = np.arange(len(spans)) + np.cumsum(opens_group)
    offsets = np.append(rows[opens_group] - 1, len(spans) + np.count_nonzero(opens_group))
    word, tag, of = words.facts["word"], words.facts["tag"], words.facts
    sentences, above = np.array(words.sentences, np.int32), np.array(words.heads, np.int32)

    def beside(places: Ints) -> Ints:
        places = np.minimum(places, words.count)
        return np.where(sentences[places] == sentences[head], places, -1)

    def governs(*roles: str) -> Bools:
        """[word]: whether it has a dependent in one of these roles."""
        found = np.zeros(len(above), bool)
        found[above[of["role"].among(roles)]] = True
        return found

    next_pronoun = np.append(np.flatnonzero(word.among(_THIRD_PERSON)), -1)
    commas = offsets_of(word.among([","]).astype(np.intp))
    facts = _repetitions(words, spans) | {
        **{
            name: of[name][head] for name in ("tag", "role", "class", "case", "governor tag", "governor role")
        },
        "head": word[head],
        "governor": of["governor stem"][head],
        "ending": word.mapped(lambda lower: lower[-3:])[head],
        "capital": yes_or_no([words.forms[at][:1].isupper() for at in head]),
        "first": word[start],
        "last": word[end - 1],
        "before": word[beside(start - 1)],
        "after": word[beside(end)],
        "second after": word[beside(end + 1)],
        "first tag": tag[start],
        "last tag": tag[end - 1],
        "tag before": tag[beside(start - 1)],
        "tag after": tag[beside(end)],
        "length": binned(end - start, 1, 2, 3, 4, 6, 9, 14, 22),
        "start": Fact(table["start_kind"].tolist()),
        "takes": Fact(table["takes"].tolist()),
        "leaves": Fact(table["leaves"].tolist()),
        "opener": word[table["opener"]],
        "coordination": yes_or_no(table["coordination"]),
        "copula": yes_or_no(governs("cop")[head]),
        "comma": yes_or_no(commas[end] > commas[start]),
        "clause": yes_or_no(governs("ccomp", "csubj", "xcomp")[above[head]]),
        "pronoun next": word[next_pronoun[np.searchsorted(next_pronoun[:-1], end)]],
    }
    return Choices(offsets, [FeatureBlock(rows, facts, TEMPLATES, FILTER_PHRASING)])


def _repetitions(words: Words, spans: Proposals) -> dict[str, Fact]:
    """How each span's text and head recur in the whole document."""
    head, stems = spans.head, words.facts["stem"].numbers()
    # A text's hash stands in for it, to save memory.
    hashes = (hash(" ".join(words.lower[start:end]).removeprefix("the ")) for start, end in spans.edges())
    _, text, text_counts = np.unique(np.fromiter(hashes, np.int64), return_inverse=True, return_counts=True)
    alone = np.bincount(text[~words.facts["role"].among(["compound"])[head]], minlength=len(text_counts))
    definite = head[words.facts["word"].among(["the"])[spans.start]]
    last_definite = np.zeros(len(stems), head.dtype)
    np.maximum.at(last_definite, stems[definite], definite)
    return {
        "head count": binned(np.bincount(stems)[stems[head]], 1, 2, 3, 5, 9),
        "repeats": binned(text_counts[text], 1, 2, 3, 5),
        "stands alone": binned(alone[text], 0, 1, 2, 4),
        "the later": yes_or_no(last_definite[stems[head]] > head),
    }
