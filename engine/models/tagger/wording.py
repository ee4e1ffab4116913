"""A tagger's attributes in plain words. Those that rest on the same evidence get the same words."""

from collections.abc import Mapping, Sequence
from string import digits

from engine.models.tagger.lexicon import UNLISTED
from engine.models.tagger.templates import AttributeTemplate

_SHAPES = {
    "x": "it is in lower case",
    "Xx": "it is capitalised",
    "X": "it is in capitals",
    "d": "it is a number",
}
# The ready lexicon's names for inflected forms, and its abbreviations.
_CLASSES = {
    "nouns": "plural",
    "verbs": "-s verb",
    "verbed": "past verb",
    "verbing": "-ing verb",
    "adj": "adjective",
    "adv": "adverb",
}

FilledTemplate = tuple[AttributeTemplate, Sequence[str]]
"""A template, and what each of its macros gave."""


def wordings(attributes: Mapping[int, FilledTemplate], words: Sequence[str], at: int) -> dict[int, str]:
    """For each attribute of one word, what it says; empty where its own name says it best."""
    own = [
        (template.macros[0].function, values[0])
        for template, values in attributes.values()
        if len(template.macros) == 1 and not template.macros[0].offset and not template.macros[0].column
    ]
    # The longest affix implies the shorter ones, so it speaks for them all.
    parts = [(function, value) for function, value in own if len(value) < len(words[at])]
    longest = {
        end: max((value for function, value in parts if function.startswith(end)), key=len, default="")
        for end in ("prefix", "suffix")
    }
    return {number: _wording(*filled, words, at, longest) for number, filled in attributes.items()}


def phrase(template: AttributeTemplate, values: Sequence[str]) -> str:
    """One attribute, away from any sentence; empty unless it is one fact about a word or its neighbour."""
    if template.factors or len(template.macros) > 1 or any(macro.column for macro in template.macros):
        return ""
    if not template.macros:
        return "any word"
    (function, offset, _), value = template.macros[0], values[0]
    if function in ("x", "lower"):
        edges = {(-1, "‹start›"): "the first word", (1, "‹end›"): "the last word"}
        places = {-1: f'after "{value}"', 0: f'the word "{value}"', 1: f'before "{value}"'}
        if function == "x" and not offset:
            return f'written "{value}"'
        return edges.get((offset, value)) or places.get(offset, "")
    if offset:
        return ""
    if function == "shape":
        return _SHAPES.get(value, f'looks like "{value}"').removeprefix("it is ")
    affixes = {"prefix": f'starts with "{value}"', "suffix": f'ends in "{value}"'}
    return affixes.get(function.rstrip(digits), "")


def _wording(
    template: AttributeTemplate,
    values: Sequence[str],
    words: Sequence[str],
    at: int,
    longest: Mapping[str, str],
) -> str:
    macros = template.macros
    if template.factors:
        return ""
    if not macros:
        return "how common the label is"
    offsets = {macro.offset for macro in macros} - {0}
    if columns := sorted({macro.column for macro in macros} - {0}):
        if len(macros) == 1 and not offsets:
            return f"column {columns[0]} says {values[0]}"
        return (
            f"column {columns[0]} of the words near it" if offsets else f"the word with column {columns[0]}"
        )
    if offsets:
        return _neighbours(min(offsets), max(offsets), words, at)
    function, value = macros[0].function, values[0]
    if function.startswith("lexicon"):
        return _dictionary(value)
    if function in ("shape", "letters"):
        return _SHAPES.get(value, f"its letters go {value}")
    if function in ("x", "lower") or len(value) >= len(words[at]):
        return f'the word "{words[at]}"'
    if function.startswith("prefix"):
        return f'it starts with "{longest["prefix"] or value}"'
    return f'it ends in "{longest["suffix"] or value}"'


def _neighbours(first: int, last: int, words: Sequence[str], at: int) -> str:
    if first < 0 < last:
        return "the words on both sides"
    offset = first if first < 0 else last
    if not 0 <= at + offset < len(words):
        if offset < 0:
            return "it is near the start" if at else "it is the first word"
        return "it is near the end" if at + 1 < len(words) else "it is the last word"
    other = f'"{words[at + offset]}"'
    if abs(offset) == 1:
        return f"it follows {other}" if offset < 0 else f"{other} comes next"
    return f"{other} is {abs(offset)} words {'back' if offset < 0 else 'ahead'}"


def _dictionary(entry: str) -> str:
    """The ready lexicons put `>` before what is rarer, and `/` between what is about as common."""
    if entry == UNLISTED:
        # WordNet, for one, has no "this" or "of", so this must not read as if the word did not exist.
        return "not on the model's word list"
    usual, _, rarer = entry.partition(">")
    classes = " or ".join(_CLASSES.get(one, one) for one in usual.split("/"))
    return f"dictionary: {'mostly ' if rarer else ''}{classes}"
