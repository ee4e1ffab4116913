"""What the universal part-of-speech tags, and the labels of spans, stand for."""

from collections.abc import Sequence

MEANINGS = {
    "ADJ": "adjective",
    "ADP": "preposition",
    "ADV": "adverb",
    "AUX": "auxiliary verb",
    "CCONJ": "and, or, but",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "number",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "name",
    "PUNCT": "punctuation",
    "SCONJ": "if, because, that",
    "SYM": "symbol",
    "VERB": "verb",
    "X": "other",
}
_LETTERS = {"N": "noun", "V": "verb", "P": "preposition", "D": "determiner"}
_SPANS = {"LOC": "a place", "PER": "a person", "ORG": "an organisation"}


def span_key(labels: Sequence[str]) -> str:
    """How to read BIO labels, by the first kind of span among these. Empty for other labels."""
    kind = next((label[2:] for label in labels if label.startswith(("B-", "I-"))), "")
    return kind and f"B-{kind} begins {_SPANS.get(kind, 'a span')}  I-{kind} continues it  O is outside"


def label_meaning(label: str, labels: Sequence[str]) -> str:
    """Empty for a label that is not known. A letter is known only among the textbook's others."""
    if {"N", "V"} <= set(labels) <= _LETTERS.keys():
        return _LETTERS[label]
    edge, _, kind = label.partition("-")
    if kind and edge in ("B", "I"):
        return f"{'begins' if edge == 'B' else 'continues'} {_SPANS.get(kind, 'a span')}"
    return "outside any span" if label == "O" else MEANINGS.get(label, "")
