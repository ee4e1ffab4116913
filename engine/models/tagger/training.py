"""From labelled sentences to an objective, and from its weights to a tagger."""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engine.core import limits, progress
from engine.core.arrays import Floats, Ints
from engine.core.errors import DecodelabError
from engine.core.span_labels import OUTSIDE, are_span_labels, banned_labels
from engine.data.schemes import count_invalid, detect_scheme
from engine.learning.objective import Objective
from engine.learning.settings import TrainSettings
from engine.metrics.spans import SpanScores
from engine.models.tagger.continuing import continued
from engine.models.tagger.features import FeatureExtractor, Item, Observations, numbering
from engine.models.tagger.layout import ChainLayout
from engine.models.tagger.model import Tagger
from engine.models.tagger.objective import ChainObjective
from engine.models.tagger.shape import Shape

__all__ = ["Shape", "Trainer", "TrainingSentence"]

MOSTLY_OUTSIDE = 0.75
"""Where spans are this rare, the likeliest labels miss too many of them for the best F1."""
FEW_WORDS = 20_000
"""On fewer, L-BFGS converges in about the time that a stochastic optimiser needs to get close."""
MANY_LABELS = 30
"""With more, most pairs are rare, and dev accuracy is still rising after the usual passes."""


class TrainingSentence(NamedTuple):
    item: Item
    labels: Sequence[str]
    weight: float = 1.0


class _GoldLabels:
    """Takes the labels and weights off a stream of examples."""

    def __init__(self, known: Sequence[str]) -> None:
        self.numbers = numbering(known)
        self._gold, self._importance = array("i"), array("f")

    def items(self, examples: Iterable[TrainingSentence]) -> Iterator[Item]:
        for number, (item, labels, weight) in enumerate(examples, 1):
            if len(item) != len(labels):
                raise DecodelabError(f"Sentence {number} has {len(item)} words and {len(labels)} labels.")
            if not 0 <= weight < 1e30:
                raise DecodelabError(f"Sentence {number} has the weight {weight}, which must be 0 or more.")
            if len(item):
                limits.CHAIN_LENGTH.check(len(item), f"Sentence {number}")
                self._gold.extend(map(self.numbers.__getitem__, labels))
                self._importance.append(weight)
                yield item
            if number % 500 == 0:
                limits.LABELS.check(len(self.numbers), "The data", "Is that the right --column?")
                progress.report("Reading sentences", number)
        limits.LABELS.check(len(self.numbers), "The data", "Is that the right --column?")
        if not self._gold:
            raise DecodelabError("There are no labelled sentences.")

    @property
    def gold(self) -> Ints:
        return np.array(self._gold, np.int32)

    @property
    def importance(self) -> Floats:
        return np.array(self._importance, np.float32)


class Trainer:
    def __init__(
        self,
        examples: Iterable[TrainingSentence],
        features: FeatureExtractor,
        shape: Shape,
        start: Tagger | None = None,
    ) -> None:
        """With `start`, its features are used, and its labels and weights are added to."""
        answers = _GoldLabels(start.labels if start else ())
        features, seen, renumbered = (start.layout.features if start else features).learn(
            answers.items(examples)
        )
        labels, gold = tuple(answers.numbers), answers.gold
        if shape.edges and not start:
            # CRFsuite numbers labels as it meets them. People would rather find them in order.
            ordered = sorted(labels, key=lambda label: (label != OUTSIDE, _type_first(label)))
            labels, gold = tuple(ordered), np.array([ordered.index(one) for one in labels], np.int32)[gold]
        count = len(labels)
        moves = np.roll(gold, 1) * count + gold
        moves[seen.offsets[:-1]] = -1
        by_word = answers.importance.repeat(np.diff(seen.offsets))
        self.layout = ChainLayout(
            labels,
            features,
            shape.rows(seen.states, features.counts[0], gold, count, by_word, on_moves=False),
            shape.rows(seen.moves, features.counts[1], moves, count**2, by_word, on_moves=True),
        )
        frame_used = shape.frame(moves, count, by_word, features.transitions)

        self._seen, self._gold = seen, gold
        self.scheme = _scheme_of(gold, seen.offsets, labels, start) if shape.edges else None
        rare_spans = (
            self.scheme and OUTSIDE in labels and (gold == labels.index(OUTSIDE)).mean() >= MOSTLY_OUTSIDE
        )
        self.recall_bias = 1.0 if rare_spans else 0.0
        self.start: Floats | None = None
        self._kept: tuple[Floats, Ints] | None = None
        training_layout = self.layout
        if start:
            self.recall_bias = start.recall_bias
            self.layout, weights, trained = continued(start, self.layout, renumbered)
            frame_used |= self.layout.parts(weights).frame != 0
            self.start, self._kept = weights[trained], (weights, np.flatnonzero(trained))
            training_layout = self.layout.keeping(trained)
        self._chain = ChainObjective(training_layout, seen, gold, answers.importance, frame_used)
        self.objective: Objective = self._chain
        self._seen_pairs_only = shape.full_from == math.inf
        if self._seen_pairs_only:
            # A rare attribute that can only vote for its own labels is quick to memorise them.
            self.objective.first_squares = 10.0
            self._chain.fills_rows = True

    def defaults(self, given: TrainSettings) -> TrainSettings:
        """What reaches a good model soonest. Whoever names a penalty is taken to want its optimum."""
        small = len(self._gold) < FEW_WORDS and self.start is None
        exact = small or given.l2 is not None or bool(given.l1)
        optimizer = given.optimizer or ("lbfgs" if exact else "stochastic")
        if optimizer != "stochastic":
            return TrainSettings(optimizer=optimizer, l2=0.1)
        # A step visits every weight, so a fixed number of them keeps a pass linear in the data.
        passes, steps, stride, l2 = (4, 128, 22, 0.3) if self._seen_pairs_only else (5, 64, 5, 0.1)
        if self._seen_pairs_only and len(self.layout.labels) > MANY_LABELS:
            passes *= 2
        batch = math.ceil(self.objective.examples / steps)
        passes = min(20, max(passes, round(500_000 / len(self._gold))))
        # All of a word's attributes step together, so the more it has, the less each should move.
        attributes = len(self._seen.states.ids) / len(self._gold) + self.layout.features.dimensions**0.5
        rate = stride / max(attributes, 10)
        return TrainSettings(optimizer=optimizer, l2=l2, batch_size=batch, max_iterations=passes, rate=rate)

    def tagger(self, weights: Floats) -> Tagger:
        if self._kept is not None:
            trained, weights = weights, self._kept[0].copy()
            weights[self._kept[1]] = trained
        return Tagger(
            self.layout, weights.astype(np.float32, copy=False), self.scheme, recall_bias=self.recall_bias
        )

    @property
    def score_name(self) -> str:
        return "span F1" if are_span_labels(self.layout.labels) else "accuracy"

    def scorer(self, examples: Iterable[TrainingSentence] | None = None) -> Callable[[Floats], float]:
        """From weights to the measure in `score_name`, on these examples or else on the training data."""
        seen, measure = self._measure(examples)
        return lambda weights: measure(self.tagger(weights).decode(seen)[0])

    def _measure(
        self, examples: Iterable[TrainingSentence] | None
    ) -> tuple[Observations, Callable[[Ints], float]]:
        """What the CRF sees of the examples, and the function from its labels for them to their score."""
        seen, gold, labels = self._seen, self._gold, self.layout.labels
        if examples is not None:
            answers = _GoldLabels(labels)
            seen = self.layout.features.observe(answers.items(examples))
            gold, labels = answers.gold, tuple(answers.numbers)

        def measure(path: Ints) -> float:
            if self.score_name == "accuracy":
                return float((path == gold).mean())
            # With an O after each sentence, they can all be scored as one.
            names, spans = np.array([*labels, OUTSIDE], dtype=object), SpanScores()
            spans.add(*(names[np.insert(one, seen.offsets[1:], -1)].tolist() for one in (gold, path)))
            return spans.total.f1

        return seen, measure


def _type_first(label: str) -> tuple[str, str]:
    return (label[2:], label) if label[1:2] == "-" else (label, "")


def _scheme_of(gold: Ints, offsets: Ints, labels: Sequence[str], start: Tagger | None) -> str | None:
    names, edged = [*labels, OUTSIDE], np.insert(gold, offsets, len(labels))
    moves, counts = np.unique(edged[:-1] * len(names) + edged[1:], return_counts=True)
    pairs: dict[tuple[str, str], int] = {}
    for move, times in zip(moves.tolist(), counts.tolist(), strict=True):
        pair = names[move // len(names)], names[move % len(names)]
        pairs[pair] = pairs.get(pair, 0) + times
    scheme = detect_scheme(pairs, labels)
    if not scheme and start and start.scheme and are_span_labels(labels):
        scheme = None if banned_labels(start.scheme, labels) else start.scheme
    if scheme and (broken := count_invalid(scheme, pairs)):
        progress.note(f"The labels are {scheme}, but {broken:,} transitions in the data break its rules.")
    return scheme
