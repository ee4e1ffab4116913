"""The ways of writing spans as labels, and which label may follow which in each."""

import re
from collections.abc import Collection
from functools import lru_cache

import numpy as np

from engine.core.arrays import Bools
from engine.core.errors import DecodelabError, unknown

OUTSIDE = "O"
"""Also stands for the edges of a sentence."""
SCHEMES = ("IOB2", "IOB1", "BIOES", "BMES", "IOE2", "IOE1")

_SPAN_LABEL = re.compile(r"([BIESLUM])(?:-(.+))?", re.DOTALL)
# BILOU and BMES are BIOES in other letters.
_SAME_PREFIX = {"L": "E", "U": "S", "M": "I"}
_OTHER_NAMES = {"BIO": "IOB2", "IOBES": "BIOES", "BILOU": "BIOES", "BIOUL": "BIOES"}


@lru_cache(maxsize=4096)
def parts(label: str) -> tuple[str, str]:
    """The prefix and the type: ("B", "home-city"). Any other label is outside all spans."""
    match = _SPAN_LABEL.fullmatch(label)
    return (_SAME_PREFIX.get(match[1], match[1]), match[2] or "") if match else (OUTSIDE, "")


def fits_spans(label: str) -> bool:
    return label == OUTSIDE or parts(label)[0] != OUTSIDE


def are_span_labels(labels: Collection[str]) -> bool:
    telling = any(parts(label)[1] for label in labels) or ("B" in labels and ("I" in labels or "E" in labels))
    return telling and all(map(fits_spans, labels))


def continues(previous: str, label: str) -> bool:
    """Whether two neighbours lie in one span."""
    (before, earlier_type), (prefix, span_type) = parts(previous), parts(label)
    return before in "BI" and prefix in "IE" and earlier_type == span_type


@lru_cache(maxsize=65_536)
def allowed(scheme: str, previous: str, label: str) -> bool:
    (before, earlier_type), (prefix, span_type) = parts(previous), parts(label)
    if scheme in ("BIOES", "BMES"):
        return continues(previous, label) or (before in "OES" and prefix in "OBS")
    if prefix in ("BS" if scheme.startswith("IOE") else "ES"):
        return False
    if scheme == "IOB2":
        return prefix != "I" or continues(previous, label)
    if scheme == "IOE2":
        return before != "I" or continues(previous, label)
    # These two mark a boundary only where two spans of one type touch.
    touching = OUTSIDE not in (before, prefix) and earlier_type == span_type
    return touching or (prefix != "B" if scheme == "IOB1" else before != "E")


def banned_labels(scheme: str, labels: Collection[str]) -> list[str]:
    """The labels that no sentence could have, if it had only these labels and obeyed the scheme."""
    by_type: dict[str, list[str]] = {}
    for label in labels:
        by_type.setdefault(parts(label)[1], []).append(label)
    banned: list[str] = []
    for kin in by_type.values():
        # No span has more than three kinds of label: its first, those inside it, and its last.
        reached, finishing = {OUTSIDE}, {OUTSIDE}
        for _ in range(3):
            reached |= {one for one in kin if any(allowed(scheme, before, one) for before in reached)}
            finishing |= {one for one in kin if any(allowed(scheme, one, after) for after in finishing)}
        banned += [label for label in kin if label not in reached or label not in finishing]
    return banned


@lru_cache(maxsize=32)
def permitted_moves(scheme: str, labels: tuple[str, ...]) -> Bools:
    """[previous, current], then a row for the start of a sentence and one for its end."""
    pairs = [(previous, label) for previous in (*labels, OUTSIDE) for label in labels]
    pairs += [(label, OUTSIDE) for label in labels]
    permitted = np.array([allowed(scheme, *pair) for pair in pairs]).reshape(len(labels) + 2, len(labels))
    permitted.flags.writeable = False
    return permitted


@lru_cache(maxsize=32)
def checked_scheme(name: str, labels: tuple[str, ...]) -> str:
    """The scheme that a user names. It must leave them free to get each of their labels."""
    scheme = _OTHER_NAMES.get(name.upper(), name.upper())
    if scheme not in SCHEMES:
        raise unknown("scheme", name, [one.lower() for one in (*SCHEMES, *_OTHER_NAMES)])
    if not are_span_labels([label for label in labels if fits_spans(label)]):
        raise DecodelabError(f"The scheme '{name}' needs 'labels' with names such as O, B-PER and I-PER.")
    if banned := banned_labels(scheme, labels):
        fitting = [one.lower() for one in SCHEMES if not banned_labels(one, labels)]
        advice = f" These labels fit: {', '.join(fitting)}." if fitting else ""
        raise DecodelabError(f"Under the scheme '{name}', no word could ever be {banned[0]}.{advice}")
    return scheme
