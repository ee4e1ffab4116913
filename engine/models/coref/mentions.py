"""From a parsed document to its mentions, and the pairs of them that may be linked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import FORBIDDEN, Bools, Floats, Ints
from engine.learning.candidates import grouped_best, grouped_softmax
from engine.models.coref.pairs import PairFeatures, find_antecedents
from engine.models.coref.proposal import Proposals, filter_choices, propose
from engine.models.coref.rules import distinct_heads
from engine.models.coref.traits import Types, describe, learned_types, listed_types, type_choices
from engine.models.coref.words import Words
from engine.models.features.tables import WeightTable
from engine.models.features.templates import Choices

# Their pairs' facts stay in the processor's cache.
_MENTIONS_AT_ONCE = 1024
_SPANS_REMEMBERED = 2500


class Candidates:
    """The spans that a document's parse proposes."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.spans = Proposals(propose(words))

    @cached_property
    def choices(self) -> Choices:
        return filter_choices(self.words, self.spans)

    @property
    def rows(self) -> Ints:
        """[span]: its number among the choices."""
        return self.choices.blocks[0].rows

    def best_spans(self, table: WeightTable) -> tuple[Ints, Floats]:
        """For each group of spans that share a head: the number of the best, and its probability."""
        if not self.spans:
            return np.zeros(0, np.intp), np.zeros(0)
        # A book's features are large, and are seldom looked at again.
        is_long = len(self.spans) > _SPANS_REMEMBERED
        choices = filter_choices(self.words, self.spans) if is_long else self.choices
        offsets = choices.offsets
        probabilities, _ = grouped_softmax(choices.scores(table), offsets)
        probabilities[offsets[:-1]] = FORBIDDEN  # Each group's first choice is "no mention".
        best = grouped_best(probabilities, offsets)
        return np.searchsorted(choices.blocks[0].rows, best), probabilities[best]


class Mentions:
    """The spans that the filter keeps, in reading order."""

    def __init__(self, candidates: Candidates, table: WeightTable, threshold: float) -> None:
        self.candidates, self.words = candidates, candidates.words
        best, probabilities = candidates.best_spans(table)
        starts, ends = candidates.spans.start[best], candidates.spans.end[best]

        # Filter: keep each head's best span, if likely and crossing no likelier one.
        likely = np.argsort(-probabilities, kind="stable")[: np.count_nonzero(probabilities >= threshold)]
        kept = likely[_uncrossed(starts[likely], ends[likely], self.words.count)]

        # In reading order, with the likelier of two heads that have one span.
        _, firsts = np.unique(starts[kept] * np.int64(self.words.count + 1) - ends[kept], return_index=True)
        self.spans = Proposals(candidates.spans.table[best[kept[firsts]]])
        self.likelihoods = probabilities[kept[firsts]]
        self.traits = describe(self.words, self.spans)

    def kept_apart(self) -> dict[int, dict[int, str]]:
        """For a mention, the earlier ones that grammar keeps out of its entity, and why."""
        # A head's widest mention comes first: the subject of "Ann and Bill saw her" is not "Ann".
        widest: dict[int, int] = {}
        for number, head in enumerate(self.spans.head.tolist()):
            widest.setdefault(head, number)
        apart: dict[int, dict[int, str]] = {}
        for one, other, reason in distinct_heads(self.words):
            if one != other and one in widest and other in widest:
                earlier, later = sorted((widest[one], widest[other]))
                apart.setdefault(later, {})[earlier] = reason
        return apart

    def type_choices(self, types: Sequence[str]) -> Choices:
        return type_choices(self.words, self.spans, self.traits, types)


def _uncrossed(starts: Ints, ends: Ints, length: int) -> Bools:
    """[span]: whether it crosses none of the spans before it that passed this test."""
    # By place: the furthest end of a span that starts there, and the earliest start of one that ends there.
    furthest, earliest = [0] * (length + 1), [length] * (length + 1)
    passes = np.zeros(len(starts), bool)
    for number, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        inside = slice(start + 1, end)
        if start + 1 == end or (max(furthest[inside]) <= end and min(earliest[inside]) >= start):
            passes[number] = True
            furthest[start], earliest[end] = max(end, furthest[start]), min(start, earliest[end])
    return passes


@dataclass(frozen=True)
class MentionFinder:
    """The weights that choose mentions among the proposed spans, and those that give each a type."""

    filter: WeightTable
    threshold: float
    types: list[str]
    """Empty if the training data marked none."""
    type_weights: WeightTable
    looks_ahead: bool = True
    """Whether pairs have the features for a pronoun before its noun, which models from 0.1.0 lack."""

    def find(self, candidates: Candidates) -> MentionPairs:
        mentions = Mentions(candidates, self.filter, self.threshold)
        if not (self.types and mentions.spans):
            return MentionPairs(mentions, listed_types(mentions.traits), self.looks_ahead)
        scores = mentions.type_choices(self.types).scores(self.type_weights)
        return MentionPairs(mentions, learned_types(self.types, scores, mentions.traits), self.looks_ahead)


class MentionPairs:
    """Mentions with their candidate antecedents: all that the ranker's weights are applied to."""

    def __init__(self, mentions: Mentions, types: Types, looks_ahead: bool) -> None:
        self.mentions, self.types = mentions, types.likeliest()
        parts = mentions.words, mentions.spans, mentions.traits
        self.antecedents: Ints = find_antecedents(*parts)
        self.apart = mentions.kept_apart()
        self.breaks_rule = np.zeros(self.antecedents.shape, dtype=bool)
        """[mention, choice]"""
        for mention, earlier in self.apart.items():
            for one in earlier:
                self.breaks_rule[mention] |= self.antecedents[mention] == one
        self._features = PairFeatures(*parts, types, mentions.likelihoods, looks_ahead)

    @cached_property
    def choices(self) -> Choices:
        """Those of all the mentions at once, which for a book takes much memory."""
        return self.choices_of(slice(None))

    def choices_of(self, mentions: slice) -> Choices:
        return self._features.choices(mentions, self.antecedents, self.breaks_rule)

    def add_scores(self, scores: Floats, table: WeightTable) -> None:
        """Add to each [mention, choice] the weights of its features."""
        for first in range(0, len(scores), _MENTIONS_AT_ONCE):
            run = slice(first, first + _MENTIONS_AT_ONCE)
            choices = self.choices if len(scores) <= _MENTIONS_AT_ONCE else self.choices_of(run)
            scores[run][self.antecedents[run] >= 0] += choices.scores(table)
