"""A parsed document as flat lists, with words numbered through the whole of it."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import groupby
from sys import intern

import numpy as np

from engine.data.conllu import DEPREL, HEAD, UPOS
from engine.data.sentence import Sentence
from engine.models.coref.lexicon import listed, noun_class, singular
from engine.models.features.templates import Fact

_QUOTES = {"“": True, "``": True, "”": False, "''": False}
NAME_PARTS = ("flat", "fixed", "goeswith")


class Words:
    """A document's words, tags and trees. Each list has an extra last entry, so index -1 is "no word"."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.forms = [word for sentence in sentences for word in sentence.words] + ["(none)"]
        self.count = len(self.forms) - 1
        self.by_sentence = [sentence.words for sentence in sentences]
        self.lower = list(map(cache(_lower), self.forms))
        self.tags = [intern(tag) for sentence in sentences for tag in sentence.column(UPOS)] + ["(none)"]
        self.roles = [_role(name) for sentence in sentences for name in sentence.column(DEPREL)] + ["(none)"]
        self.heads: list[int] = []
        self.sentences: list[int] = []
        self.speakers: list[str] = []
        self.addressees: list[str] = []
        """These two are by sentence. An addressee is as the file says, or else whoever spoke before."""
        # The lists share these, since each large int is an object of its own.
        numbers = list(range(self.count))
        speaker = spoke_before = ""
        for number, sentence in enumerate(sentences):
            before = len(self.heads) - 1
            self.heads += [numbers[before + head] if head else -1 for head in map(int, sentence.column(HEAD))]
            self.sentences += [number] * len(sentence)
            if speaker != (speaking := sentence.comment("speaker") or ""):
                speaker, spoke_before = speaking, speaker
            self.speakers.append(speaker)
            self.addressees.append(sentence.comment("addressee") or spoke_before)
        self.heads.append(-1)
        self.sentences.append(-1)
        self._join_names()
        self._restore_subjects()
        # Most words have no children, and share one empty tuple.
        self.children: list[tuple[int, ...]] = [()] * len(self.forms)
        for head, below in groupby(sorted(numbers, key=self.heads.__getitem__), self.heads.__getitem__):
            self.children[head] = tuple(below)
        self.firsts, self.lasts = self._subtree_edges(numbers)
        self.children[-1] = ()

    def _join_names(self) -> None:
        """Join the words of a name, since a parser often gives both halves of a new one the same head."""
        heads, roles, tags = self.heads, self.roles, self.tags
        for word in range(1, self.count):
            first = heads[word - 1] if roles[word - 1] == "flat" else word - 1
            together = first < word and self.sentences[word] == self.sentences[first]
            if together and tags[word] == tags[word - 1] == "PROPN":
                twins = heads[word] == heads[first] and roles[word] == roles[first] != "compound"
                if twins or heads[word] == first == word - 1:
                    heads[word], roles[word] = first, "flat"

    def _restore_subjects(self) -> None:
        """Give a verb back its subject, where the parser read "Chen lost" like "Then lost"."""
        pairs = zip(self.heads, self.roles, strict=False)
        with_subject = {head for head, role in pairs if role in ("nsubj", "csubj", "expl")}
        for word in range(self.count - 1):
            if self.tags[word] == "ADV" and self.sentences[word - 1] != self.sentences[word]:
                lower, verb = self.lower[word], self.heads[word]
                unknown = self.forms[word].istitle() and not (
                    lower.endswith("ly") or lower in listed("adverbs")
                )
                if (
                    unknown
                    and verb >= 0
                    and verb not in with_subject
                    and self.tags[word + 1] in ("VERB", "AUX")
                ):
                    self.tags[word], self.roles[word] = "PROPN", "nsubj"

    def _subtree_edges(self, numbers: list[int]) -> tuple[list[int], list[int]]:
        """[word]: the first and the last word of its subtree."""
        order = list(self.children[-1])
        for word in order:
            order += self.children[word]
        firsts, lasts = [*numbers, self.count], [*numbers, self.count]
        for word in reversed(order):
            head = self.heads[word]
            if firsts[word] < firsts[head]:
                firsts[head] = firsts[word]
            if lasts[word] > lasts[head]:
                lasts[head] = lasts[word]
        return firsts, lasts

    @cached_property
    def stems(self) -> list[str]:
        pairs = zip(self.lower, self.tags, strict=True)
        return [singular(word) if tag in ("NOUN", "PROPN") else word for word, tag in pairs]

    @cached_property
    def quotations(self) -> list[int]:
        """The number of the quotation that each word is in, or 0. One left open ends in a few sentences."""
        numbers, count, opened_in = [], 0, None
        for form, sentence in zip(self.forms, self.sentences, strict=True):
            if opened_in is not None and sentence - opened_in > 5:
                opened_in = None
            if form == '"' or form in _QUOTES:
                opens = _QUOTES.get(form, opened_in is None)
                if opens:
                    count, opened_in = count + 1, sentence
                else:
                    opened_in = None
            numbers.append(0 if opened_in is None else count)
        return numbers

    @cached_property
    def facts(self) -> dict[str, Fact]:
        """The attributes of each word and of its head, by name."""
        classes = [
            noun_class(form, tag == "PROPN") if tag in ("NOUN", "PROPN") else tag
            for form, tag in zip(self.forms, self.tags, strict=True)
        ]
        cases = ["none"] * len(self.forms)
        for word, role in enumerate(self.roles):
            if role == "case":
                cases[self.heads[word]] = self.lower[word]
        facts = {"word": self.lower, "tag": self.tags, "role": self.roles, "class": classes, "case": cases}
        own = {name: Fact(values) for name, values in facts.items()} | {"stem": Fact(self.stems)}
        posts = [listed("posts").get(stem, name) for stem, name in zip(self.stems, classes, strict=True)]
        above = np.array(self.heads)
        governors = {f"governor {name}": own[name][above] for name in ("stem", "tag", "role")}
        return own | governors | {"governor class": Fact(posts)[above]}


def _lower(form: str) -> str:
    return form.lower().replace("’", "'")


@lru_cache(maxsize=256)
def _role(relation: str) -> str:
    return "poss" if relation == "nmod:poss" else relation.partition(":")[0]
