"""A trained CRF: it scores and tags sentences, and gives the reasons for every score."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise, starmap
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engine.core import limits
from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.core.batching import pieces
from engine.core.chain_scores import ChainScores
from engine.core.kernel import repeated
from engine.core.scores import Cell, Feature
from engine.core.span_labels import OUTSIDE, SCHEMES
from engine.core.threads import available_cores, map_shards
from engine.data.model_file import ModelFile
from engine.inference.chain.abreast import FEWEST_SENTENCES, decode_abreast
from engine.inference.chain.packed import PackedChains
from engine.inference.chain.problem import no_path
from engine.inference.chain.viterbi import best_paths, decode_batch
from engine.models.tagger.features import Bags, Inputs, Item, Observations, words_in
from engine.models.tagger.layout import END, START, ChainLayout, Parts
from engine.models.tagger.named import NamedFeatures
from engine.models.tagger.rows import DenseRows, Rows
from engine.models.tagger.scorer import Labelling, TagScorer
from engine.models.tagger.shortcut import SentenceShortcut
from engine.models.tagger.templated import TemplateFeatures

if TYPE_CHECKING:
    from engine.models.tagger.head import EncoderHead

SKIP_FEATURES = ("repeat", "neither opens a sentence", "same word before", "same word after")
SCORES_AT_ONCE = 60_000
"""Scores are made and used in pieces of about this many, which stay in the cache."""
SCORES_ABREAST = 600_000
"""Array operations need longer pieces to pay."""


@dataclass(frozen=True, eq=False)
class Tagger(TagScorer):
    layout: ChainLayout
    weights: Floats
    scheme: str | None = None
    column: str | None = None
    skips: Floats | None = None
    """[feature, label, label]: the weights of a skip chain, which `engine.models.skip_chain` decodes."""
    recall_bias: float = 0.0
    """Taken off every emission of O. It is no part of training."""
    head: EncoderHead | None = None
    """A large model's network over an encoder. Its scores are added to those of the features."""

    @property
    def labels(self) -> tuple[str, ...]:
        return self.layout.labels

    @property
    def inputs(self) -> Inputs:
        return self.layout.features.inputs

    @cached_property
    def _parts(self) -> Parts:
        return self.layout.parts(self.weights)

    @property
    def transitions(self) -> Floats:
        """[previous, current], before any scheme is obeyed."""
        return self._parts.frame[:START]

    @cached_property
    def _obedient_frame(self) -> Floats:
        frame = self._parts.frame.copy()
        frame[~self.permitted] = FORBIDDEN
        return frame

    @cached_property
    def _dense_states(self) -> DenseRows:
        return DenseRows(self.layout.states, self._parts.states)

    @cached_property
    def _names(self) -> NDArray[np.object_]:
        return np.array(self.labels, dtype=object)

    @cached_property
    def _shortcut(self) -> SentenceShortcut | None:
        features = self.layout.features
        if self.head or not (isinstance(features, TemplateFeatures) and features.reads_words_alone):
            return None
        if not DenseRows.have_room_for(self.layout.states):
            return None
        frames = {True: self._obedient_frame, False: self._parts.frame}
        return SentenceShortcut(features, self._dense_states, frames, self._names, self._favour_spans)

    def _favour_spans(self, emissions: Floats) -> None:
        if self.recall_bias:
            emissions[:, self.labels.index(OUTSIDE)] -= self.recall_bias

    def observe(self, items: Iterable[Item], by_type: bool = False) -> Observations:
        observe = self.layout.features.observe_by_type if by_type else self.layout.features.observe
        if self.head is None:
            return observe(items)
        items = list(items)
        return observe(items)._replace(emissions=self.head.emissions(list(map(words_in, items))))

    def best(self, items: Iterable[Item], obey: bool = True) -> list[Labelling]:
        is_one = type(items) is list and len(items) == 1 and type(words := items[0]) is list
        if is_one and words and self._shortcut and (found := self._shortcut.best(words, obey)):
            return [found]
        seen = self.observe(items, by_type=True)
        path, totals = self.decode(seen, obey, threads=None)
        names: list[str] = self._names.take(path).tolist()
        listed = [names[first:last] for first, last in pairwise(seen.offsets.tolist())]
        return list(zip(listed, totals.tolist(), strict=True))

    def decode(self, seen: Observations, obey: bool = True, threads: int | None = 1) -> tuple[Ints, Floats]:
        """The number of the best label of every word, and the score of every sentence. None is all cores."""
        sentences = len(seen.offsets) - 1
        uncompiled = self._scores_densely() and not (best_paths.runs_compiled or self.layout.moves.size)
        abreast = uncompiled and sentences >= FEWEST_SENTENCES
        search = decode_abreast if abreast else decode_batch
        pack, cuts = self._packer(seen, obey), self._cuts(seen, SCORES_ABREAST if abreast else SCORES_AT_ONCE)
        if len(cuts) == 1:
            path, totals = search(*pack(0, sentences))
        else:
            with repeated(len(cuts)):
                found = map_shards(lambda cut: search(*pack(*cut)), cuts, threads or available_cores())
            path, totals = map(np.concatenate, zip(*found, strict=True))
        if sentences and totals[dead := totals.argmin()] == FORBIDDEN:
            raise no_path(self._chain(seen, seen.offsets[dead], seen.offsets[dead + 1], obey, None))
        return path, totals

    def packed(self, items: Sequence[Item], obey: bool = True) -> Iterator[PackedChains]:
        seen = self.observe(items, by_type=True)
        return starmap(self._packer(seen, obey), self._cuts(seen))

    def _cuts(self, seen: Observations, scores: int = SCORES_AT_ONCE) -> list[tuple[int, int]]:
        return list(pieces(seen.offsets, scores // self.layout.scores_per_word))

    def _packer(self, seen: Observations, obey: bool) -> Callable[[int, int], PackedChains]:
        """From the first sentence of a piece, and the one after its last, to their scores."""
        if seen.by_type:
            bags, types = seen.by_type
            count = len(bags.offsets) - 1
            with repeated(len(types) // count):
                of_types = self._state_scores(bags, 0, count, in_bulk=True)

        def pack(low: int, high: int) -> PackedChains:
            offsets = seen.offsets[low : high + 1]
            first, last = offsets.item(0), offsets.item(-1)
            emissions, transitions, start, end = self._tables(seen, first, last, obey, in_bulk=True)
            if seen.by_type:
                emissions += of_types.take(types[first:last], axis=0)
            return PackedChains(emissions, transitions, start, end, offsets - first if first else offsets)

        return pack

    def _scores_densely(self) -> bool:
        """Whether many words are scored with no compiled loop."""
        return self.layout.features.even_bags and DenseRows.pay_for(self.layout.states)

    def _state_scores(self, bags: Bags, first: int, last: int, in_bulk: bool) -> Floats:
        """A dense table takes a moment to make, which a sentence in a lab should not wait for."""
        rows = self.layout.states
        if in_bulk and first < last and self._scores_densely():
            return self._dense_states.scores(bags.ids.reshape(len(bags.offsets) - 1, -1)[first:last].T)
        return rows.scores(bags, np.arange(first, last), np.arange(last - first), self._parts.states)

    def chains(self, items: Sequence[Item], obey: bool = True) -> Iterator[ChainScores]:
        seen = self.observe(items)
        for item, (first, last) in zip(items, pairwise(seen.offsets.tolist()), strict=True):
            yield self._chain(seen, first, last, obey, words_in(item))

    def _chain(
        self, seen: Observations, first: int, last: int, obey: bool, words: Sequence[str] | None
    ) -> ChainScores:
        limits.CHAIN_LENGTH.check(last - first, "The sentence")
        emissions, transitions, start, end = self._tables(seen, first, last, obey)
        transitions = transitions if transitions.ndim == 2 else transitions[:-1]
        return ChainScores(emissions, transitions, start, end, self.labels, words)

    def _tables(
        self, seen: Observations, first: int, last: int, obey: bool, in_bulk: bool = False
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """Emissions, transitions, start and end. Transitions that vary have a table out of each word."""
        layout, parts = self.layout, self._parts
        emissions = self._state_scores(seen.states, first, last, in_bulk)
        if len(parts.vectors):
            emissions += seen.vectors[first:last] @ parts.vectors
        if seen.emissions is not None:
            emissions += seen.emissions[first:last]
        self._favour_spans(emissions)
        frame = self._obedient_frame if obey else parts.frame
        transitions = frame[:START]
        if layout.moves.size:
            words, lines = np.arange(first, last), np.arange(last - first)
            limits.CHART_CELLS.check(len(words) * transitions.size, "The sentence's table of transitions")
            varying = layout.moves.scores(seen.moves, words, np.roll(lines, 1), parts.moves)
            transitions = varying.reshape(-1, *transitions.shape) + transitions
        return emissions, transitions, frame[START], frame[END]

    def explain(self, item: Item) -> Callable[[Cell], list[Feature]]:
        layout, parts = self.layout, self._parts
        seen = cache(lambda: self.observe([item]))

        @cache
        def wordings(word: int) -> dict[int, str]:
            attributes = [attribute for attribute, _ in seen().states.of(word)]
            return layout.features.wordings(attributes, words_in(item), word)

        def active(on_moves: bool, word: int, outcome: int, suffix: str) -> list[Feature]:
            rows, weights = (layout.moves, parts.moves) if on_moves else (layout.states, parts.states)
            return [
                Feature(
                    f"{layout.features.name(attribute, on_moves)} : {suffix}",
                    value,
                    float(weights[place]),
                    "" if on_moves else wordings(word).get(attribute, ""),
                )
                for attribute, value in (seen().moves if on_moves else seen().states).of(word)
                if (place := rows.place(attribute, outcome)) is not None and weights[place]
            ]

        def features(cell: Cell) -> list[Feature]:
            label, count = cell.at[-1], len(self.labels)

            def dense(row: int, value: float = 1.0, words: str = "") -> Feature:
                index = layout.sparse_size + row * count + label
                return Feature(layout.name(index), value, float(self.weights[index]), words)

            if cell.table == "emissions":
                vector = enumerate(seen().vectors[cell.at[0]].tolist(), count + 2)
                found = active(False, cell.at[0], label, self.labels[label])
                found += [dense(*at, "its word vector") for at in vector]
                if (of_encoder := seen().emissions) is not None:
                    # A weight belongs to every use of its name, so what varies by word is the value.
                    name, score = f"encoder : {self.labels[label]}", float(of_encoder[cell.at])
                    found.append(Feature(name, score, 1.0, "the encoder's view of it in context"))
                if self.recall_bias and self.labels[label] == OUTSIDE:
                    found.append(Feature(f"recall bias : {OUTSIDE}", 1.0, -self.recall_bias))
                return found
            if cell.table == "start":
                return [dense(count)]
            if cell.table == "end":
                return [dense(count + 1)]
            plain = dense(cell.at[-2])
            if len(cell.at) == 2:
                return [plain]
            return [plain, *active(True, cell.at[0] + 1, cell.at[1] * count + label, plain.name)]

        return features

    def state_weights(self) -> Iterator[tuple[str, str, float]]:
        """Each (attribute, label, weight) that is not zero."""
        rows, used = self.layout.states, np.flatnonzero(self._parts.states)
        listed = (rows.owners[used], rows.outcomes[used], self._parts.states[used])
        for attribute, label, weight in zip(*(one.tolist() for one in listed), strict=True):
            yield self.layout.features.name(attribute), self.labels[label], weight

    def transition_weights(self) -> Iterator[tuple[str, str, float]]:
        """Each (previous, label, weight) that is not zero."""
        for previous, label in np.argwhere(self.transitions).tolist():
            yield self.labels[previous], self.labels[label], float(self.transitions[previous, label])

    def pruned(self, most: int | None = None) -> Tagger:
        """Without its zeros and the attributes left idle; or with its `most` largest, in half precision."""
        sizes = np.abs(self.weights[: self.layout.sparse_size])
        floor = np.partition(sizes, -most - 1)[-most - 1] if most and most < len(sizes) else 0
        kept = sizes > floor
        if kept.all() and not most:
            return self
        weights = self.weights.copy()
        weights[: len(kept)][~kept] = 0
        kept[: self.layout.states.size] = self.layout.states.rounded_up(kept[: self.layout.states.size])
        layout = self.layout.keeping(kept)
        used = [rows.lengths > 0 for rows in (layout.states, layout.moves)]
        states, moves = (
            Rows.of(rows.lengths[mask], rows.outcomes, rows.width)
            for rows, mask in zip((layout.states, layout.moves), used, strict=True)
        )
        weights = np.concatenate([weights[: len(kept)][kept], weights[len(kept) :]])
        if most:
            weights = weights.astype(np.float16).astype(np.float32)
        return replace(
            self,
            layout=ChainLayout(self.labels, layout.features.keeping(*used), states, moves),
            weights=weights,
        )

    def to_file(self) -> ModelFile:
        with np.errstate(over="ignore"):
            half = self.weights.astype(np.float16)
        arrays: dict[str, Floats | Ints] = {"weights": half if (half == self.weights).all() else self.weights}
        for name, rows in (("states", self.layout.states), ("moves", self.layout.moves)):
            small = np.min_scalar_type(rows.width)
            arrays |= {
                f"{name}/lengths": rows.lengths.astype(small),
                f"{name}/outcomes": rows.outcomes.astype(small),
            }
        if self.skips is not None:
            arrays["skips"] = self.skips
        header = {
            "labels": self.labels,
            "scheme": self.scheme,
            "column": self.column,
            "recall_bias": self.recall_bias,
        }
        file = ModelFile("tag", header, arrays).including("features", self.layout.features.to_file())
        return file.including("head", self.head.to_file()) if self.head else file

    @classmethod
    def from_file(cls, file: ModelFile) -> Tagger:
        part, labels, scheme = file.part("features"), tuple(file.header["labels"]), file.header["scheme"]
        features = NamedFeatures.from_file(part) if part.task == "named" else TemplateFeatures.from_file(part)
        states = _checked_rows(file, "states", features.counts[0], len(labels))
        moves = _checked_rows(file, "moves", features.counts[1], len(labels) ** 2)
        layout, weights = (
            ChainLayout(labels, features, states, moves),
            file.arrays["weights"].astype(np.float32),
        )
        if (
            weights.shape != (layout.size,)
            or not np.isfinite(weights).all()
            or scheme not in (None, *SCHEMES)
        ):
            raise ValueError("the weights do not fit the features")
        if not labels or not all(isinstance(label, str) for label in labels):
            raise ValueError("the labels are not text")
        skips = file.arrays.get("skips")
        if skips is not None:
            skips = skips.reshape(len(SKIP_FEATURES), len(labels), len(labels))
        column, bias = file.header["column"], float(file.header.get("recall_bias", 0))
        if not isinstance(column, str | None) or not np.isfinite(bias) or (bias and OUTSIDE not in labels):
            raise ValueError("the header does not fit the labels")
        head = None
        if "head" in file.header:
            from engine.models.tagger.head import EncoderHead

            head = EncoderHead.from_file(file.part("head"), len(labels))
        return cls(layout, weights, scheme, column, skips, bias, head)


def _checked_rows(file: ModelFile, name: str, attributes: int, width: int) -> Rows:
    # The compiled loops check no index, so a damaged file must not get as far as them.
    lengths, outcomes = file.arrays[f"{name}/lengths"], file.arrays[f"{name}/outcomes"]
    if (
        lengths.dtype.kind + outcomes.dtype.kind != "uu"
        or lengths.shape != (attributes,)
        or outcomes.shape != (lengths.sum(),)
        or outcomes.max(initial=0) >= width
        or lengths.max(initial=0) > width
    ):
        raise ValueError(f"the table of {name} is out of shape")
    return Rows.of(lengths, outcomes, width)


def tagger_from_weights(
    labels: Sequence[str],
    states: Mapping[tuple[str, str], float],
    transitions: Mapping[tuple[str, str], float],
) -> Tagger:
    """CRFsuite's model, from the weight of each (attribute, label) and each (previous, label)."""
    numbers, count = {label: number for number, label in enumerate(labels)}, len(labels)
    names = {name: number for number, name in enumerate(dict.fromkeys(name for name, _ in states))}
    keys = np.array([names[name] * count + numbers[label] for name, label in states], dtype=np.int64)
    order = keys.argsort()
    rows, no_moves = Rows.of_keys(keys[order], len(names), count), Rows.of_keys(keys[:0], 0, count**2)
    layout = ChainLayout(tuple(labels), NamedFeatures(list(names)), rows, no_moves)
    weights = np.zeros(layout.size, np.float32)
    parts = layout.parts(weights)
    parts.states[:] = np.array(list(states.values()))[order]
    for (previous, label), weight in transitions.items():
        parts.frame[numbers[previous], numbers[label]] = weight
    return Tagger(layout, weights)
