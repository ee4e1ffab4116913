"""Attributes from templates. Strings are handled once for each distinct word; the rest is integers."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat
from typing import Self

import numpy as np

from engine.core.arrays import Bools, Floats, Ints, offsets_of
from engine.core.errors import DecodelabError
from engine.data.attributes import Attributed
from engine.data.model_file import ModelFile, pack_strings, unpack_strings
from engine.data.vectors import WordVectors
from engine.models.tagger.features import (
    ALL_ONES,
    UNKNOWN,
    Bags,
    Columns,
    Features,
    Growth,
    Item,
    Observations,
    numbering,
    words_in,
)
from engine.models.tagger.spelling import Spellings
from engine.models.tagger.templates import Macro, Pattern, Template, Templates, parse_templates

# Three digits of this base fit 64 bits. Longer keys wrap around, which makes them hashes.
_BASE = np.uint64(2_097_593)


class _Text:
    """Sentences as numbers of distinct strings, with marks for the places beyond their edges."""

    def __init__(self, items: Iterable[Item], templates: Templates) -> None:
        columns = templates.columns
        types = {column: numbering() for column in columns}
        cells = {column: array("i") for column in columns}
        lengths = []
        for item in items:
            given = _columns_of(item, columns[-1] + 1)
            lengths.append(len(item))
            for column in columns:
                cells[column].extend(map(types[column].__getitem__, given[column]))
        self.offsets = offsets_of(np.array(lengths, dtype=np.int64))
        self.size = int(self.offsets[-1])
        self.spellings = {column: Spellings(list(types[column])) for column in columns}

        reach = max((abs(macro.offset) for macro in templates.macros), default=0)
        self.edges = [f"‹end{far or ''}›" for far in range(reach)]
        self.edges += [f"‹start{far or ''}›" for far in reversed(range(reach))]
        gaps = np.arange(len(lengths) + 1) * 2 * reach
        self._places = np.arange(self.size) + np.repeat(gaps[1:], lengths)
        marks = (self.offsets + gaps)[:, None] + np.arange(2 * reach)
        self._padded = {}
        for column in columns:
            padded = self._padded[column] = np.empty(self.size + marks.size, np.intp)
            padded[marks] = len(types[column]) + np.arange(2 * reach)
            padded[self._places] = np.frombuffer(cells[column], np.intc)
        self._shifted: dict[tuple[int, int], Ints] = {}

    def types_at(self, offset: int, column: int) -> Ints:
        """For each word, which string is that far from it. The edge marks come after the strings."""
        if (offset, column) not in self._shifted:
            self._shifted[offset, column] = self._padded[column].take(self._places + offset)
        return self._shifted[offset, column]

    def numbers(self, macro: Macro) -> Floats:
        strings = self.spellings[macro.column]["x"]
        values = np.array([*(_number(one, macro) for one in strings), *[0] * len(self.edges)], np.float32)
        return values.take(self.types_at(macro.offset, macro.column))


@dataclass(frozen=True, eq=False)
class _Family:
    """The attributes of one pattern."""

    digits: Ints
    """[macro, attribute]: the number of the string that each macro gave."""

    def __len__(self) -> int:
        return int(self.digits.shape[1])

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        keys = _keys(self.digits, len(self))
        order = keys.argsort()
        return keys[order], order.astype(np.int32)

    @cached_property
    def _direct(self) -> Ints:
        table = np.full(self.digits.max(initial=0) + 2, UNKNOWN, np.int32)
        table[self.digits[0]] = np.arange(len(self))
        return table

    def find(self, digits: Sequence[Ints], count: int) -> Ints:
        if not len(self) or not digits:
            return np.full(count, len(self) - 1, np.int32)
        if len(digits) == 1:
            return self._direct[np.minimum(digits[0], len(self._direct) - 1)]
        keys, attributes = self._sorted
        wanted = _keys(digits, count)
        # Searching in order keeps the table in the cache, which more than pays for the sort.
        order = wanted.argsort()
        wanted = wanted[order]
        places = keys.searchsorted(wanted)
        found = np.empty(count, np.int32)
        found[order] = np.where(
            keys.take(places, mode="clip") == wanted, attributes.take(places, mode="clip"), UNKNOWN
        )
        return found

    def with_all(self, digits: Sequence[Ints], count: int) -> "_Family":
        new = np.flatnonzero(self.find(digits, count) == UNKNOWN)
        keys = _keys(digits, count)[new]
        order = keys.argsort()
        distinct = new[order[np.diff(keys[order], prepend=~keys[order[:1]]) != 0]]
        added = np.array([one[distinct] for one in digits], np.int32).reshape(len(digits), len(distinct))
        return _Family(np.hstack([self.digits, added]))


class TemplateFeatures(Features):
    def __init__(
        self,
        templates: Templates,
        vectors: WordVectors | None = None,
        strings: dict[str, list[str]] | None = None,
        digits: Sequence[Ints] | None = None,
    ) -> None:
        """`strings` lists what each function has given, and `digits` the attributes of each pattern."""
        self.templates, self.vectors = templates, vectors
        self.transitions = templates.transitions
        self.dimensions = vectors.dimensions if vectors else 0
        patterns = list(dict.fromkeys(template.pattern for template in templates.listed))
        self._strings = strings or {function: [] for pattern in patterns for function in pattern.functions}
        if digits is None:
            digits = [np.zeros((len(pattern.functions), 0), np.int32) for pattern in patterns]
        self._families = dict(zip(patterns, map(_Family, digits), strict=True))
        self._firsts: dict[Pattern, int] = {}
        self._counts = [0, 0]
        for pattern, family in self._families.items():
            self._firsts[pattern] = self._counts[pattern.on_moves]
            self._counts[pattern.on_moves] += len(family)

    @property
    def counts(self) -> tuple[int, int]:
        return self._counts[0], self._counts[1]

    @cached_property
    def _numbers(self) -> dict[str, dict[str, int]]:
        return {
            name: dict(zip(listed, range(len(listed)), strict=True)) for name, listed in self._strings.items()
        }

    def observe(self, items: Iterable[Item]) -> Observations:
        text = _Text(items, self.templates)
        digits = {
            (function, column): np.fromiter(
                map(self._numbers[function].get, strings, repeat(UNKNOWN)), np.int32, len(strings)
            )
            for function, column, strings in self._spelt(text)
        }
        return self._observations(text, digits)

    def learn(self, items: Iterable[Item]) -> Growth:
        text = _Text(items, self.templates)
        numbers = {function: numbering(strings) for function, strings in self._strings.items()}
        digits = {
            (function, column): np.fromiter(map(numbers[function].__getitem__, strings), np.int32)
            for function, column, strings in self._spelt(text)
        }
        families = dict(self._families)
        for template in self.templates.listed:
            wanted, count, _ = _wanted(template, text, digits)
            families[template.pattern] = families[template.pattern].with_all(wanted, count)
        strings = {function: list(known) for function, known in numbers.items()}
        grown = TemplateFeatures(self.templates, self.vectors, strings, [f.digits for f in families.values()])
        renumbered: tuple[list[Ints], ...] = ([np.arange(0)], [np.arange(0)])
        for pattern, family in self._families.items():
            renumbered[pattern.on_moves].append(grown._firsts[pattern] + np.arange(len(family)))
        states, moves = map(np.concatenate, renumbered)
        return Growth(grown, grown._observations(text, digits), (states, moves))

    def _spelt(self, text: _Text) -> Iterable[tuple[str, int, list[str]]]:
        macros = (macro for template in self.templates.listed for macro in template.macros)
        for function, column in dict.fromkeys((macro.function, macro.column) for macro in macros):
            yield function, column, [*text.spellings[column][function], *text.edges]

    def _observations(self, text: _Text, digits: dict[tuple[str, int], Ints]) -> Observations:
        states, moves = (self._bags(text, digits, on_moves) for on_moves in (False, True))
        vectors: Floats = np.zeros((text.size, 0), np.float32)
        if self.vectors:
            vectors = self.vectors.lookup(text.spellings[0]["x"])[text.types_at(0, 0)]
        return Observations(text.offsets, states, moves, vectors)

    def _bags(self, text: _Text, digits: dict[tuple[str, int], Ints], on_moves: bool) -> Bags:
        templates = [one for one in self.templates.listed if one.pattern.on_moves == on_moves]
        ids = np.empty((text.size, len(templates)), np.int32)
        values = np.ones(ids.shape, np.float32) if any(one.factors for one in templates) else ALL_ONES
        for slot, template in enumerate(templates):
            wanted, count, spread = _wanted(template, text, digits)
            found = self._families[template.pattern].find(wanted, count)
            found = np.where(found == UNKNOWN, found, found + self._firsts[template.pattern])
            ids[:, slot] = found if spread is None else found.take(spread)
            for factor in template.factors:
                values[:, slot] *= text.numbers(factor)
        return Bags(np.arange(text.size + 1) * len(templates), ids.ravel(), values.ravel())

    def name(self, attribute: int, on_moves: bool = False) -> str:
        for pattern, family in self._families.items():
            own = attribute - self._firsts[pattern]
            if pattern.on_moves == on_moves and own < len(family):
                pairs = zip(pattern.functions, family.digits[:, own].tolist(), strict=True)
                return pattern.filled([self._strings[function][digit] for function, digit in pairs])
        raise IndexError(attribute)

    def keeping(self, states: Bools, moves: Bools) -> Self:
        digits = []
        used = {function: np.zeros(len(strings), bool) for function, strings in self._strings.items()}
        for pattern, family in self._families.items():
            kept = (moves if pattern.on_moves else states)[self._firsts[pattern] :][: len(family)]
            digits.append(family.digits[:, kept])
            for function, row in zip(pattern.functions, digits[-1], strict=True):
                used[function][row] = True
        for pattern, table in zip(self._families, digits, strict=True):
            for function, row in zip(pattern.functions, table, strict=True):
                row[:] = used[function].cumsum()[row] - 1
        strings = {name: list(compress(self._strings[name], mask.tolist())) for name, mask in used.items()}
        return type(self)(self.templates, self.vectors, strings, digits)

    def to_file(self) -> ModelFile:
        arrays = {f"strings/{function}": pack_strings(listed) for function, listed in self._strings.items()}
        # Neighbours differ little, so their differences pack well.
        steps = {
            f"steps/{number}": np.diff(family.digits, prepend=np.int32(0))
            for number, family in enumerate(self._families.values())
        }
        file = ModelFile("templates", {"templates": self.templates.text}, {**arrays, **steps})
        return file.including("vectors", self.vectors.to_file()) if self.vectors else file

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        blank = cls(parse_templates(file.header["templates"]))
        strings = {name: unpack_strings(file.arrays[f"strings/{name}"]) for name in blank._strings}
        digits = [file.arrays[f"steps/{at}"].cumsum(1, np.int32) for at in range(len(blank._families))]
        for pattern, table in zip(blank._families, digits, strict=True):
            for function, row in zip(pattern.functions, table, strict=True):
                if not ((row >= 0) & (row < len(strings[function]))).all():
                    raise ValueError("an attribute has no name")
        vectors = WordVectors.from_file(file.part("vectors")) if "vectors" in file.header else None
        return cls(blank.templates, vectors, strings, digits)


def _wanted(
    template: Template, text: _Text, digits: dict[tuple[str, int], Ints]
) -> tuple[list[Ints], int, Ints | None]:
    """The digits to look up, how many, and how to spread the answers over the words if they are fewer."""
    macros = template.macros
    of_types = [digits[macro.function, macro.column] for macro in macros]
    places = [text.types_at(macro.offset, macro.column) for macro in macros]
    if macros and all(place is places[0] for place in places):
        return of_types, len(of_types[0]), places[0]
    return [one.take(place) for one, place in zip(of_types, places, strict=True)], text.size, None


def _keys(digits: Iterable[Ints], count: int) -> Ints:
    keys = np.zeros(count, np.uint64)
    for digit in digits:
        keys *= _BASE
        keys += (digit + 1).astype(np.uint64)
    return keys


def _columns_of(item: Item, needed: int) -> Sequence[Sequence[str]]:
    if isinstance(item, Attributed):
        raise DecodelabError(
            "This model finds its own features in words, and cannot read lists of attributes."
        )
    if isinstance(item, str):
        raise DecodelabError("A sentence must be a list of words, not one string.")
    given = item.columns if isinstance(item, Columns) else [words_in(item)]
    if len(given) < needed:
        raise DecodelabError(f"This model reads {needed} columns for each word, and was given {len(given)}.")
    if any(len(column) != len(item) for column in given[1:]):
        raise DecodelabError("The columns of a sentence differ in length.")
    return given


def _number(text: str, macro: Macro) -> float:
    try:
        if abs(number := float(text)) < 1e30:
            return number
    except ValueError:
        pass
    raise DecodelabError(f"%value[{macro.offset},{macro.column}] needs a number, and found '{text}'.")
