"""What can be said of one mention by itself: its form, gender, number and type."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints, softmax
from engine.models.coref.lexicon import is_common_noun, listed, noun_class
from engine.models.coref.proposal import Proposal, Proposals
from engine.models.coref.words import NAME_PARTS, Words
from engine.models.features.templates import Choices, Fact, FeatureBlock

_GENDERS = {"he": "man", "she": "woman", "it": "thing", "this": "thing", "that": "thing"}
_PRONOUN_NUMBERS = {"we": "plural", "they": "plural", "these": "plural", "you": "either"}
_CONTENT = frozenset(("NOUN", "PROPN", "ADJ", "NUM", "VERB", "X"))
_MODIFIERS = frozenset(("amod", "compound", "nummod", "nmod", "poss", "acl", "appos"))
# The type of a mention, for corpora that mark none.
_TYPE_OF_CLASS = {
    **dict.fromkeys(("city", "country", "state", "location", "building", "water", "landform"), "place"),
    **dict.fromkeys(("artifact", "vehicle", "food", "body", "object", "substance", "plant"), "object"),
    **dict.fromkeys(("act", "event", "process", "phenomenon"), "event"),
    **{name: name for name in ("person", "organization", "group", "time", "animal", "unknown", "pronoun")},
}

TYPE_TEMPLATES = """
type + kind; type + head; type + class; type + class + kind; type + article + kind + class
type + form + role; type + gender
type + ending + kind; type + case + kind; type + governor + role; type + case + governor + kind
type + governor class + case + kind; type + shape + size; type + head + governor; type + first class + kind
type + form + class + size; type + partner class + kind; type + number + kind
"""


class Traits(NamedTuple):
    """The attributes of one mention."""

    kind: str
    """Pronoun, name or noun."""
    form: str
    """A pronoun's subject form, or else how the phrase begins: name, the, a, this, some, owned or bare."""
    key: int
    """The word that says most: the head, or the last word of a name."""
    head: str
    core: str
    """The words up to the head, less any article."""
    text: str
    gender: str
    number: str
    noun_class: str
    size: str
    """Plain, or with modifiers before the head, after it or both."""
    content: tuple[str, ...]
    """The stems of its content words, each once."""
    initials: str


def describe(words: Words, mentions: Proposals) -> list[Traits]:
    genders: dict[str, str] = {}
    described = []
    for mention in mentions:
        traits = _traits(words, mention)
        # "Chen" is a woman if "Victoria Chen" came before.
        if traits.kind == "name" and traits.gender in ("man", "woman"):
            genders[traits.head] = traits.gender
        elif traits.kind == "name" and traits.core == traits.head and traits.head in genders:
            traits = traits._replace(gender=genders[traits.head], noun_class="person")
        described.append(traits)
    return described


def _pronoun_traits(mention: Proposal, pronoun: str) -> Traits:
    gender = _GENDERS.get(pronoun, "person" if pronoun in ("I", "we", "you") else "unknown")
    return Traits(
        kind="pronoun",
        form=pronoun,
        key=mention.head,
        head=pronoun,
        core=pronoun,
        text=pronoun,
        gender=gender,
        number=_PRONOUN_NUMBERS.get(pronoun, "one"),
        noun_class="person" if gender in ("man", "woman", "person") else "pronoun",
        size="plain" if mention.end - mention.start == 1 else "after",
        content=(),
        initials="",
    )


def _gender_of_name(words: Words, mention: Proposal, key: int, class_name: str) -> str:
    """The gender that a title or a given name shows, or else the empty string."""
    head, lower = mention.head, words.lower
    has_word_before = head > mention.start
    for word in lower[head - 1 if has_word_before else head : key + 1]:
        if (title := listed("nouns").get(word, "")) in ("man", "woman"):
            return title
    # Only a name that its first word heads, as people's do, can start with a given name.
    gender = listed("names").get(lower[head], "")
    if not gender and has_word_before and class_name in ("person", "unknown"):
        gender = listed("names").get(lower[head - 1], "")
    return gender if gender in ("man", "woman") else ""


def _gender_of_class(class_name: str, is_name: bool) -> str:
    if class_name == "person":
        return "person"
    return "unknown" if class_name == "unknown" or is_name else "thing"


def _number(words: Words, key: int, class_name: str, is_name: bool) -> str:
    looks_plural = words.stems[key] != words.lower[key] or listed("nouns").get(words.lower[key]) == "plural"
    if not looks_plural or (is_name and class_name == "person"):
        return "one"
    return "either" if is_name else "plural"


def _size(head: int, modifiers: Sequence[int]) -> str:
    if not modifiers:
        return "plain"
    if max(modifiers) < head:
        return "before"
    return "after" if min(modifiers) > head else "both"


def _traits(words: Words, mention: Proposal) -> Traits:
    start, end, head = mention[:3]
    lower, tags, roles = words.lower, words.tags, words.roles
    if not mention.coordination and tags[head] != "PROPN" and lower[head] in listed("pronouns"):
        return _pronoun_traits(mention, listed("pronouns")[lower[head]])

    inside = [child for child in words.children[head] if start <= child < end]
    key = max([head] + [child for child in inside if roles[child] in NAME_PARTS])
    is_name = tags[key] == "PROPN" or tags[head] == "PROPN"
    article = listed("determiners").get(lower[start]) if start < head else None
    if is_name:
        form = "name"
    elif article:
        form = article
    elif any(roles[child] == "poss" for child in inside):
        form = "owned"
    else:
        form = "bare" if tags[head] == "NOUN" else tags[head].lower()
    # The text leaves out an article and a possessive ending.
    first = start + 1 if article in ("the", "a", "this") else start
    last = end - 1 if lower[end - 1] in ("'s", "'") and end - 1 > key else end

    class_name = noun_class(words.forms[key], is_name)
    gender = listed("nouns").get(words.stems[key], "")
    if is_name and class_name != "organization":
        gender = _gender_of_name(words, mention, key, class_name)
        if gender or (key > head and tags[key] == "PROPN" and class_name != "time"):
            class_name = "person"
    if gender not in ("man", "woman"):
        gender = _gender_of_class(class_name, is_name)
    number, stem = _number(words, key, class_name, is_name), words.stems[key]
    if mention.coordination:
        form, number, stem = "and", "plural", f"{stem} and {words.stems[last - 1]}"
        gender = "person" if class_name == "person" else gender

    return Traits(
        kind="name" if is_name else "noun",
        form=form,
        key=key,
        head=stem,
        core=" ".join(words.stems[first : key + 1]),
        text=" ".join(lower[first:last]),
        gender=gender,
        number=number,
        noun_class=class_name,
        size=_size(head, [child for child in inside if roles[child] in _MODIFIERS]),
        content=tuple(dict.fromkeys([words.stems[at] for at in range(first, last) if tags[at] in _CONTENT])),
        initials="".join(word[0] for word in words.forms[first:last] if word[:1].isupper()).lower(),
    )


class Types(NamedTuple):
    """How likely each mention is to be of each entity type."""

    names: Sequence[str]
    probabilities: Floats
    """[mention, type]"""

    def likeliest(self) -> list[str]:
        return [self.names[best] for best in self.probabilities.argmax(axis=1).tolist()]


def listed_types(traits: Sequence[Traits]) -> Types:
    """Types from the word lists alone. A word that they lack may be of any type."""
    names = list(dict.fromkeys([*_TYPE_OF_CLASS.values(), "abstract"]))
    own = np.array([names.index(_TYPE_OF_CLASS.get(one.noun_class, "abstract")) for one in traits], np.intp)
    table = np.eye(len(names))
    table[[names.index("unknown"), names.index("pronoun")]] += 0.2
    return Types(names, np.minimum(table, 1.0)[own])


def learned_types(names: Sequence[str], scores: Floats, traits: Sequence[Traits]) -> Types:
    """Types from the classifier's scores, which are averaged in place over all the uses of a name."""
    named = [number for number, one in enumerate(traits) if one.kind == "name"]
    groups = Fact([traits[number].text for number in named]).numbers()
    counts, scores = np.bincount(groups), scores.reshape(-1, len(names))
    totals = np.zeros((len(counts), len(names)))
    np.add.at(totals, groups, scores[named])
    scores[named] = (totals / counts[:, None])[groups]
    return Types(names, softmax(scores))


def mention_facts(words: Words, mentions: Proposals, traits: Sequence[Traits]) -> dict[str, Fact]:
    start, end, head = mentions.start, mentions.end, mentions.head
    of = words.facts
    return {
        **{
            name: Fact([getattr(one, name) for one in traits])
            for name in ("kind", "form", "head", "gender", "number", "size")
        },
        **{name: of[name][head] for name in ("role", "case", "governor class", "governor role")},
        "class": Fact([one.noun_class for one in traits]),
        "word": of["word"][head],
        "governor": of["governor stem"][head],
        "first": of["word"][start],
        "before": of["word"][start - 1],
        "after": of["word"][end],
    }


def type_choices(
    words: Words, mentions: Proposals, traits: Sequence[Traits], types: Sequence[str]
) -> Choices:
    """Each mention's candidates are the types."""
    keys, determiners = [words.forms[one.key] for one in traits], listed("determiners")
    # Learning each name by heart would teach nothing about the names of a new text.
    heads = [one.head if one.kind != "name" or is_common_noun(one.head) else "(a name)" for one in traits]
    facts = mention_facts(words, mentions, traits) | {
        "head": Fact(heads),
        "article": words.facts["word"].mapped(lambda lower: determiners.get(lower, "none"))[mentions.start],
        "ending": Fact([key[-2:] for key in keys]),
        "shape": Fact([_shape(key) for key in keys]),
        "first class": words.facts["class"][mentions.start],
        "partner class": words.facts["class"][_partners(words, mentions)],
    }
    rows = np.arange(len(mentions) * len(types), dtype=np.int32)
    owners, choices = np.divmod(rows, len(types))
    facts = {name: fact[owners] for name, fact in facts.items()} | {"type": Fact(types, choices)}
    return Choices(np.arange(len(mentions) + 1) * len(types), [FeatureBlock(rows, facts, TYPE_TEMPLATES)])


def _shape(word: str) -> str:
    if word.isupper():
        return "AA"
    return "9" if word[:1].isdigit() else "a"


def _partners(words: Words, mentions: Proposals) -> Ints:
    """The noun that says what each mention is, as "city" does in "Lisbon, a city" and "Lisbon is a city"."""
    partners = {}
    for word, (head, role) in enumerate(zip(words.heads, words.roles, strict=True)):
        if role == "appos" or (role == "nsubj" and words.tags[head] in ("NOUN", "PROPN")):
            partners[word], partners[head] = head, word
    return np.array([partners.get(head, -1) for head in mentions.head.tolist()], dtype=np.intp)
