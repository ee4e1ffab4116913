"""The ways of writing spans as labels, and which label may follow which in each."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

OUTSIDE = "O"
"""Also stands for the edges of a sentence."""
SCHEMES = ("IOB2", "IOB1", "BIOES")

_SPAN_LABEL = re.compile(r"([BIESLU])(?:-(.+))?", re.DOTALL)
_BILOU = {"L": "E", "U": "S"}
# Data that breaks its best scheme more often than this, per span, follows none that we know.
_MOST_BROKEN = 0.2


@lru_cache(maxsize=4096)
def parts(label: str) -> tuple[str, str]:
    """The prefix and the type: ("B", "home-city"). Any other label is outside all spans."""
    match = _SPAN_LABEL.fullmatch(label)
    return (_BILOU.get(match[1], match[1]), match[2] or "") if match else (OUTSIDE, "")


def fits_spans(label: str) -> bool:
    return label == OUTSIDE or parts(label)[0] != OUTSIDE


def are_span_labels(labels: Collection[str]) -> bool:
    telling = any(parts(label)[1] for label in labels) or ("B" in labels and "I" in labels)
    return telling and all(map(fits_spans, labels))


def continues(previous: str, label: str) -> bool:
    """Whether two neighbours lie in one span."""
    (before, earlier_type), (prefix, span_type) = parts(previous), parts(label)
    return before in "BI" and prefix in "IE" and earlier_type == span_type


@lru_cache(maxsize=65_536)
def allowed(scheme: str, previous: str, label: str) -> bool:
    (before, earlier_type), (prefix, span_type) = parts(previous), parts(label)
    if scheme == "BIOES":
        return continues(previous, label) or (before in "OES" and prefix in "OBS")
    if prefix in "ES":
        return False
    if scheme == "IOB2":
        return prefix != "I" or continues(previous, label)
    return prefix != "B" or (before != OUTSIDE and earlier_type == span_type)


def count_invalid(scheme: str, pairs: Mapping[tuple[str, str], int]) -> int:
    return sum(count for pair, count in pairs.items() if not allowed(scheme, *pair))


def detect_scheme(pairs: Mapping[tuple[str, str], int]) -> str | None:
    """The scheme that these counts of (previous, label) break least, if they are span labels at all."""
    if not are_span_labels({label for _, label in pairs}):
        return None
    best = min(SCHEMES, key=lambda scheme: count_invalid(scheme, pairs))
    spans = sum(count for pair, count in pairs.items() if pair[1] != OUTSIDE and not continues(*pair))
    return best if count_invalid(best, pairs) <= _MOST_BROKEN * spans else None
