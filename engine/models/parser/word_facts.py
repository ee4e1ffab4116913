"""What the linear parser knows of each word, from the words and their predicted tags."""

import re
from collections.abc import Sequence

ROOT, NOTHING = "ROOT", "none"
FACTS = ("word", "stem", "ending", "shape", "tag", "kind", "cue", "opener", "closer", "clause", "verbs")

_FUNCTION_TAGS = frozenset({"ADP", "AUX", "CCONJ", "SCONJ", "PART", "PUNCT", "DET", "PRON"})
_INSIDE_A_PHRASE = frozenset({"DET", "ADJ", "NUM", "NOUN", "PROPN", "ADV", "SYM", "X"})
_OPENS_A_CLAUSE = frozenset({"CCONJ", "SCONJ", "PUNCT"})
_TELLING = re.compile(r"(?:^|\|)(?:VerbForm|Case|PronType(?==Rel|=Int))=(\w+)")


def kind_of(upos: str, feats: str) -> str:
    """What the parser's tagger predicts: UPOS, and the features that bear most on syntax, as in VERB:Part."""
    return ":".join([upos, *_TELLING.findall(feats)])


def upos_of(kind: str) -> str:
    return kind.partition(":")[0]


def word_facts(words: Sequence[str], kinds: Sequence[str]) -> list[tuple[str, ...]]:
    """The `FACTS` of the root and of each word.

    cue: a function word itself, or else its kind. opener and closer: the cues just outside the run of nouns
    and their modifiers, such as "with" for "telescope" in "with a telescope". clause: the last conjunction or
    punctuation mark, unless a verb came since. verbs: whether there are verbs before and after.
    """
    forms = [word.lower() for word in words]
    tags = list(map(upos_of, kinds))
    cues = [
        form if tag in _FUNCTION_TAGS else kind for form, tag, kind in zip(forms, tags, kinds, strict=True)
    ]
    closers, closer = [], NOTHING
    for cue, tag in zip(reversed(cues), reversed(tags), strict=True):
        closers.append(closer)
        if tag not in _INSIDE_A_PHRASE:
            closer = cue

    facts = [(ROOT,) * len(FACTS)]
    opener = clause = NOTHING
    verbs_before, verbs_after = 0, tags.count("VERB")
    for word, form, tag, kind, cue, closer in zip(
        words, forms, tags, kinds, cues, reversed(closers), strict=True
    ):
        verbs_after -= tag == "VERB"
        verbs = f"{min(verbs_before, 2)}-before,{min(verbs_after, 1)}-after"
        shape = "capital" if word[:1].isupper() else "small" if word[:1].isalpha() else "other"
        facts.append(
            (form, form[:5], f"{tag}-{form[-2:]}", shape, tag, kind, cue, opener, closer, clause, verbs)
        )
        verbs_before += tag == "VERB"
        if tag not in _INSIDE_A_PHRASE:
            opener = cue
        if tag in _OPENS_A_CLAUSE or tag == "VERB" or (tag == "PART" and clause == "VERB"):
            clause = cue
    return facts
