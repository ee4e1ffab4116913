"""Features as templates over named facts, hashed a whole column at a time.

The template "role + head" gives each candidate one feature, such as "role=nsubj, head=company". Only
its hash is stored, so a model holds no words; the name is worked out again when someone asks for a reason.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, count, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Bools, Floats, Ints, offsets_of
from engine.core.scores import Feature
from engine.models.features.phrasing import Phrasing
from engine.models.features.sparse_candidates import SparseCandidates
from engine.models.features.tables import HASH_BITS, NO_WEIGHTS, Codes, WeightTable

_ROWS_AT_ONCE = 2048
_NAMED_CANDIDATES = 30
_MIXER = np.uint32(0x9E3779B1)


@lru_cache(maxsize=1 << 12)
def code_of(text: str) -> int:
    return crc32(text.encode(errors="surrogatepass"), 1)


def _codes(texts: Sequence[str]) -> Codes:
    return np.fromiter(map(code_of, texts), np.uint32, len(texts))


_fixed_codes = lru_cache(256)(_codes)


class Fact:
    """One attribute of every row, as text and as a hash. A row's text is `values[index[row]]`."""

    __slots__ = ("_hashes", "_index", "_rows", "_values")

    def __init__(self, values: Sequence[str], index: ArrayLike | None = None):
        if index is None:
            numbers: dict[str, int] = defaultdict(count().__next__)
            index = np.fromiter(map(numbers.__getitem__, values), np.int32, len(values))
            values = list(numbers)
        self._values = values
        self._hashes = _fixed_codes(values) if isinstance(values, tuple) else _codes(values)
        # A book has millions of pairs of mentions, and most of their facts have few values.
        self._index: Ints = np.asarray(index, dtype=np.int8 if len(values) < 128 else np.int32)
        self._rows: Ints | None = None

    def __getitem__(self, rows: Ints) -> Fact:
        """The fact of some rows. They are picked out when read, so many facts can share `rows`."""
        chosen = object.__new__(Fact)
        chosen._values, chosen._hashes = self._values, self._hashes
        chosen._index, chosen._rows = self.numbers(), rows
        return chosen

    def _places(self, which: slice) -> Ints:
        return self._index[which] if self._rows is None else self._index.take(self._rows[which])

    def codes(self, which: slice = slice(None)) -> Codes:
        return self._hashes.take(self._places(which))

    def numbers(self) -> Ints:
        """[row]: the place of its text among the values."""
        return self._places(slice(None))

    def among(self, texts: Container[str]) -> Bools:
        """[row]: whether its text is one of these."""
        return np.array([value in texts for value in self._values], bool).take(self.numbers())

    def mapped(self, change: Callable[[str], str]) -> Fact:
        """With every text changed, which is done once for each distinct one."""
        return Fact(list(map(change, self._values)), self.numbers())

    def text(self, row: int) -> str:
        return self._values[self._places(slice(row, row + 1)).item()]


def yes_or_no(truths: ArrayLike) -> Fact:
    """Booleans as a fact."""
    return Fact(("no", "yes"), truths)


def binned(numbers: ArrayLike, *edges: float) -> Fact:
    """Numbers as ranges, each of which starts at an edge."""
    return Fact(_range_names(edges), np.array(edges[1:]).searchsorted(numbers, side="right"))


@cache
def _range_names(edges: tuple[float, ...]) -> tuple[str, ...]:
    # A range of whole numbers is named by the last one in it.
    step = 1 if all(isinstance(edge, int) for edge in edges) else 0
    ranges = [(low, high - step) for low, high in pairwise(edges)]
    return *(f"{low}" if low == high else f"{low}-{high}" for low, high in ranges), f"{edges[-1]}+"


@cache
def parse_templates(text: str) -> tuple[tuple[str, ...], ...]:
    """Templates between semicolons or lines, each of facts joined by plus signs."""
    written = (one.strip() for one in text.replace("\n", ";").split(";"))
    return tuple(tuple(name.strip() for name in one.split("+")) for one in written if one)


class _HashingPlan(NamedTuple):
    """Templates are hashed side by side, a fact in each round. The longest come first, and so finish last."""

    facts: list[str]
    seeds: Codes
    rounds: list[Ints]
    """For each template that is still going, its next fact's place in `facts`."""
    places: Ints
    """[template as written]: where it comes."""


@cache
def _hashing_plan(text: str) -> _HashingPlan:
    written = parse_templates(text)
    order = sorted(range(len(written)), key=lambda number: -len(written[number]))
    templates, facts = [written[number] for number in order], list(dict.fromkeys(chain(*written)))
    seeds = _codes(["+".join(template) for template in templates])[:, None]
    rounds: list[Ints] = [
        np.array([facts.index(template[at]) for template in templates if at < len(template)])
        for at in range(len(templates[0]))
    ]
    return _HashingPlan(facts, seeds, rounds, np.argsort(order))


class FeatureBlock(NamedTuple):
    """Some candidates, and the features that they have."""

    rows: Ints
    facts: Mapping[str, Fact]
    templates: str
    phrasing: Phrasing = Phrasing()

    def features(self, row: int, weights: Floats) -> list[Feature]:
        """One row's, given a weight for each template."""
        templates = parse_templates(self.templates)
        texts = {fact: self.facts[fact].text(row) for fact in set().union(*templates)}
        phrases = (self.phrasing.of({fact: texts[fact] for fact in template}) for template in templates)
        return [
            Feature(name, 1.0, weight, words)
            for (name, words), weight in zip(phrases, weights.tolist(), strict=True)
        ]

    def slots(self, which: slice = slice(None)) -> Codes:
        """[template, row]: the place of each feature in a table of weights."""
        plan = _hashing_plan(self.templates)
        codes = np.array([self.facts[name].codes(which) for name in plan.facts])
        state = plan.seeds.repeat(codes.shape[1], axis=1)
        for facts in plan.rounds:
            unfinished = state[: len(facts)]
            unfinished ^= codes.take(facts, axis=0)
            unfinished *= _MIXER
        state >>= 32 - HASH_BITS
        return state.take(plan.places, axis=0)


class Choices(NamedTuple):
    """Groups of candidates, end to end. A candidate that is in no block scores 0."""

    offsets: Ints
    blocks: Sequence[FeatureBlock]

    def scores(self, table: WeightTable) -> Floats:
        scores = np.zeros(self.offsets[-1])
        for block in self.blocks:
            for first in range(0, len(block.rows), _ROWS_AT_ONCE):
                which = slice(first, first + _ROWS_AT_ONCE)
                scores[block.rows[which]] += table.take(block.slots(which)).sum(axis=0, dtype=np.float64)
        return scores

    def reasons(self, table: WeightTable, candidate: int) -> list[Feature]:
        """One candidate's features, with their names and weights."""
        reasons = []
        for block in self.blocks:
            row = int(np.searchsorted(block.rows, candidate))
            if row < len(block.rows) and block.rows[row] == candidate:
                slots = np.concatenate([*block.slots(slice(row, row + 1))])
                reasons += block.features(row, table.take(slots))
        return reasons

    def matrix(self) -> Codes:
        """[candidate, template]: slots, padded with slot 0, which never has a weight."""
        width = max(len(parse_templates(block.templates)) for block in self.blocks)
        matrix = np.zeros((self.offsets[-1], width), np.uint32)
        for block in self.blocks:
            slots = block.slots()
            matrix[block.rows, : len(slots)] = slots.T
        return matrix


@dataclass(frozen=True)
class TrainingSet:
    """Choices with their right answers, ready to be fitted."""

    objective: SparseCandidates
    slots: Ints
    """The slot of each weight."""

    def table(self, weights: Floats, smallest: float = 0.0) -> WeightTable:
        """The weights by slot, as a file would keep them."""
        return WeightTable(self.slots, np.where(np.abs(weights) > smallest, weights, 0))


class TrainingSetBuilder:
    """Collects training choices. It keeps only their hashed features, to save memory."""

    def __init__(self) -> None:
        self._matrices: list[Codes] = []
        self._sizes: list[Ints] = []
        self._right: list[Bools] = []
        self._names: dict[int, str] = {}
        """By slot, for the pictures of training: the features of the first few right candidates."""
        self._left_to_name = _NAMED_CANDIDATES

    def add(self, choices: Choices, right: Bools) -> None:
        self._matrices.append(choices.matrix())
        self._sizes.append(np.diff(choices.offsets))
        self._right.append(right)
        for candidate in np.flatnonzero(right)[: self._left_to_name].tolist():
            names = (feature.name for feature in choices.reasons(NO_WEIGHTS, candidate))
            self._names.update(zip(self._matrices[-1][candidate].tolist(), names, strict=False))
            self._left_to_name -= 1

    def training_set(self, least_right: int, least_seen: int) -> TrainingSet:
        """A feature gets a weight if it is on so many right candidates, or on so many of any kind."""
        seen, seen_right = np.zeros((2, 1 << HASH_BITS), np.int64)
        for matrix, right in zip(self._matrices, self._right, strict=True):
            np.add.at(seen, matrix.ravel(), 1)
            np.add.at(seen_right, matrix[right].ravel(), 1)
        seen[0] = seen_right[0] = 0
        slots = np.flatnonzero((seen_right >= least_right) | (seen >= least_seen))
        # Common features lie together, which keeps them in the processor's cache.
        slots = slots[np.argsort(-seen[slots], kind="stable")]
        numbers = np.zeros(1 << HASH_BITS, np.uint32)
        numbers[slots] = np.arange(1, len(slots) + 1)
        indices, lengths, filled = np.empty(seen[slots].sum(), np.uint32), [], 0
        while self._matrices:
            matrix = numbers.take(self._matrices.pop(0))
            kept = matrix[matrix > 0] - 1
            indices[filled : filled + len(kept)] = kept
            filled += len(kept)
            lengths.append(np.count_nonzero(matrix, axis=1))
        offsets, starts = offsets_of(np.concatenate(self._sizes)), offsets_of(np.concatenate(lengths))
        right = np.concatenate(self._right)
        names = {int(numbers[slot]) - 1: name for slot, name in self._names.items() if numbers[slot]}
        return TrainingSet(SparseCandidates(len(slots), offsets, right, starts, indices, names), slots)
