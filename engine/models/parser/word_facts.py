"""What the linear parser knows of each word, from the words and their predicted tags."""

from collections.abc import Sequence

ROOT, NOTHING = "ROOT", "none"
FACTS = ("word", "stem", "ending", "shape", "tag", "cue", "opener", "closer", "clause", "verbs")

_FUNCTION_TAGS = frozenset({"ADP", "AUX", "CCONJ", "SCONJ", "PART", "PUNCT", "DET", "PRON"})
_INSIDE_A_PHRASE = frozenset({"DET", "ADJ", "NUM", "NOUN", "PROPN", "ADV", "SYM", "X"})
_OPENS_A_CLAUSE = frozenset({"CCONJ", "SCONJ", "PUNCT"})


def word_facts(words: Sequence[str], tags: Sequence[str]) -> list[tuple[str, ...]]:
    """The `FACTS` of the root and of each word.

    cue: a function word itself, or else its tag. opener and closer: the cues just outside the run of nouns
    and their modifiers, such as "with" for "telescope" in "with a telescope". clause: the last conjunction or
    punctuation mark, unless a verb came since. verbs: whether there are verbs before and after.
    """
    forms = [word.lower() for word in words]
    cues = [form if tag in _FUNCTION_TAGS else tag for form, tag in zip(forms, tags, strict=True)]
    closers, closer = [], NOTHING
    for cue, tag in zip(reversed(cues), reversed(tags), strict=True):
        closers.append(closer)
        if tag not in _INSIDE_A_PHRASE:
            closer = cue

    facts = [(ROOT,) * len(FACTS)]
    opener = clause = NOTHING
    verbs_before, verbs_after = 0, list(tags).count("VERB")
    for word, form, tag, cue, closer in zip(words, forms, tags, cues, reversed(closers), strict=True):
        verbs_after -= tag == "VERB"
        verbs = f"{min(verbs_before, 2)}-before,{min(verbs_after, 1)}-after"
        shape = "capital" if word[:1].isupper() else "small" if word[:1].isalpha() else "other"
        facts.append((form, form[:5], f"{tag}-{form[-2:]}", shape, tag, cue, opener, closer, clause, verbs))
        verbs_before += tag == "VERB"
        if tag not in _INSIDE_A_PHRASE:
            opener = cue
        if tag in _OPENS_A_CLAUSE or tag == "VERB" or (tag == "PART" and clause == "VERB"):
            clause = cue
    return facts
