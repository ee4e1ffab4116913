"""The tags that the linear parser reads, and its tagger's doubts about them."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from engine.core.arrays import FORBIDDEN, offsets_of
from engine.models.tagger.model import Tagger

_TELLING = re.compile(r"(?:^|\|)(?:VerbForm|Case|PronType(?==Rel|=Int))=(\w+)")
# A rival tag is mentioned if it scores within this of the best.
_CLOSE = 2.5


class Tag(NamedTuple):
    upos: str
    kind: str
    rival: str
    """Another UPOS that fits the word nearly as well, or else the same one."""


def kind_of(upos: str, feats: str) -> str:
    """What the tagger predicts: UPOS and the features that bear most on syntax, as in VERB:Part."""
    return ":".join([upos, *_TELLING.findall(feats)])


def tagged(tagger: Tagger, sentences: Sequence[Sequence[str]]) -> list[list[Tag]]:
    items = [list(words) for words in sentences]
    kinds, upos = tagger.labels, [kind.partition(":")[0] for kind in tagger.labels]
    best = np.array(list(map(kinds.index, chain.from_iterable(tagger.tag(items)))))
    chains, offsets = list(tagger.chains(items)), offsets_of(list(map(len, items)))

    # The score of each word's every kind, with its neighbours held at their best.
    entering, leaving = tagger.transitions[np.roll(best, 1)], tagger.transitions.T[np.roll(best, -1)]
    entering[offsets[:-1]], leaving[offsets[1:] - 1] = chains[0].start, chains[0].end
    scores = np.concatenate([one.emissions for one in chains]) + entering + leaving
    least = scores.max(axis=1) - _CLOSE
    scores[np.equal.outer(upos, upos)[best]] = FORBIDDEN
    rivals = np.where(scores.max(axis=1) > least, scores.argmax(axis=1), best)

    pairs = zip(best.tolist(), rivals.tolist(), strict=True)
    tags = [Tag(upos[kind], kinds[kind], upos[rival]) for kind, rival in pairs]
    return [tags[first:last] for first, last in pairwise(offsets.tolist())]
