"""The attributes that feature templates find in words."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress, groupby
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np

from engine.core.arrays import Bools, Floats, Ints
from engine.core.errors import DecodelabError
from engine.data.model_file import ModelFile, pack_strings, unpack_strings
from engine.data.vectors import WordVectors
from engine.models.tagger.digits import KnownStrings, Speller
from engine.models.tagger.features import (
    ALL_ONES,
    Bags,
    FeatureExtractor,
    Growth,
    Inputs,
    Item,
    Observations,
    numbering,
)
from engine.models.tagger.lexicon import WordList
from engine.models.tagger.lookup import AttributeFinder, KeyTable, Reading, keys_of
from engine.models.tagger.templates import (
    AttributeTemplate,
    Macro,
    Pattern,
    Templates,
    parse_templates,
)
from engine.models.tagger.text import NumberedText, edge_marks
from engine.models.tagger.wording import FilledTemplate, phrase, wordings

_WORD = Macro("x", 0, 0)


class _Plan(NamedTuple):
    """Some of the templates."""

    finder: AttributeFinder
    factors: list[tuple[int, Macro]]


_Digits = dict[int, Ints]
"""For each column that names attributes, [type, function]."""


class TemplateFeatures(FeatureExtractor):
    def __init__(
        self,
        templates: Templates,
        vectors: WordVectors | None = None,
        lexicon: WordList | None = None,
        strings: dict[str, list[str]] | None = None,
        families: Sequence[Ints] | None = None,
    ) -> None:
        """`strings` lists what each function has given. A family holds the attributes of one pattern:
        [macro, attribute] is the number of the string that the macro gave.
        """
        if templates.lexicon_fields > (lexicon.fields if lexicon else 0):
            raise DecodelabError(
                f"The templates use %lexicon{templates.lexicon_fields}, which needs a --lexicon with that "
                "many fields after each word."
            )
        self.templates, self.vectors, self.lexicon = templates, vectors, lexicon
        self.transitions = templates.transitions
        self.even_bags = not any(template.factors for template in templates.listed)
        self.dimensions = vectors.dimensions if vectors else 0
        self._reach = max((abs(macro.offset) for macro in templates.macros), default=0)
        naming = [macro for template in templates.listed for macro in template.macros]
        self._sections = sorted({(macro.column, macro.function) for macro in naming})
        """The digits of a word, in order."""
        self._strings = strings or {macro.function: [] for macro in naming}
        patterns = list(dict.fromkeys(template.pattern for template in templates.listed))
        if families is None:
            families = [np.zeros((len(pattern.functions), 0), np.int32) for pattern in patterns]
        self._families = dict(zip(patterns, families, strict=True))
        self._firsts: dict[Pattern, int] = {}
        self._counts = {False: 0, True: 0}
        """How many attributes there are, by whether they are on moves."""
        for pattern, family in self._families.items():
            self._firsts[pattern] = self._counts[pattern.on_moves]
            self._counts[pattern.on_moves] += family.shape[1]

    @property
    def counts(self) -> tuple[int, int]:
        return self._counts[False], self._counts[True]

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.templates.columns)

    @cached_property
    def _spellers(self) -> dict[int, Speller]:
        return self._spellers_by(
            {
                name: KnownStrings(zip(listed, range(len(listed)), strict=True))
                for name, listed in self._strings.items()
            }
        )

    def _spellers_by(self, numbers: Mapping[str, Mapping[str, int]]) -> dict[int, Speller]:
        return {
            column: Speller({name: numbers[name] for _, name in own}, self.lexicon, edge_marks(self._reach))
            for column, own in groupby(self._sections, itemgetter(0))
        }

    @cached_property
    def _table(self) -> KeyTable:
        return KeyTable.of(list(self._families.values()), list(self._firsts.values()))

    @cached_property
    def _plans(self) -> dict[str, _Plan]:
        states = [one for one in self.templates.listed if not one.pattern.on_moves]
        moves = [one for one in self.templates.listed if one.pattern.on_moves]
        own = [one for one in states if not one.factors and not any(m.offset or m.column for m in one.macros)]
        groups = {
            "states": states,
            "moves": moves,
            "own": own,
            "others": [one for one in states if one not in own],
        }
        return {name: self._plan(templates) for name, templates in groups.items()}

    def _plan(self, templates: list[AttributeTemplate]) -> _Plan:
        patterns, sections = list(self._families), self._sections
        readings = [
            Reading(
                patterns.index(template.pattern),
                [(one.offset, sections.index((one.column, one.function))) for one in template.macros],
            )
            for template in templates
        ]
        factors = [(slot, factor) for slot, one in enumerate(templates) for factor in one.factors]
        return _Plan(AttributeFinder(self._table, readings, len(sections)), factors)

    def observe(self, items: Iterable[Item]) -> Observations:
        text = NumberedText(items, self.inputs.width, self._reach)
        return self._observations(text, _spelt(text, self._spellers))

    def expect_many_words(self) -> None:
        if self.lexicon:
            self.lexicon.make_index()

    def observe_by_type(self, items: Iterable[Item]) -> Observations:
        self.expect_many_words()
        text = NumberedText(items, self.inputs.width, self._reach)
        spelt, count = _spelt(text, self._spellers), 2 * self._reach + len(text.types[0])
        if 2 * count >= text.size:
            return self._observations(text, spelt)
        types = np.zeros((len(text.padded), count), np.intp)
        types[0] = np.arange(count)
        own = _found(self._plans["own"], _digits_at(types, spelt), types[0])
        return self._observations(text, spelt, "others")._replace(by_type=(own, text.types_at(_WORD)))

    @cached_property
    def reads_words_alone(self) -> bool:
        """Whether `attributes_of` finds all that `observe` does."""
        plain = self.even_bags and not (self.vectors or self.counts[1])
        return plain and self.inputs.width == 1 and bool(self._sections)

    def attributes_of(self, words: list[str]) -> Ints:
        """[template, word] for one sentence, with none of the bookkeeping that a batch needs."""
        digits, marks = self._spellers[0].digits(words), 2 * self._reach
        return self._plans["states"].finder.find(digits, np.arange(marks, marks + len(words)))

    def learn(self, items: Iterable[Item]) -> Growth:
        text = NumberedText(items, self.inputs.width, self._reach)
        numbers = {function: numbering(strings) for function, strings in self._strings.items()}
        spelt = _spelt(text, self._spellers_by(numbers))
        families = dict(self._families)
        for template in self.templates.listed:
            families[template.pattern] = _joined(families[template.pattern], self._met(template, text, spelt))
        strings = {function: list(known) for function, known in numbers.items()}
        grown = TemplateFeatures(self.templates, self.vectors, self.lexicon, strings, list(families.values()))
        states, moves = [np.arange(0)], [np.arange(0)]
        for pattern, family in self._families.items():
            renumbered = moves if pattern.on_moves else states
            renumbered.append(grown._firsts[pattern] + np.arange(family.shape[1]))
        return Growth(
            grown, grown._observations(text, spelt), (np.concatenate(states), np.concatenate(moves))
        )

    def _met(self, template: AttributeTemplate, text: NumberedText, spelt: _Digits) -> Ints:
        """[macro, occurrence]: the digits that a template gives in the text."""
        cells = [text.types_at(macro) for macro in template.macros]
        if len(cells) == 1:
            cells = [np.bincount(cells[0]).nonzero()[0]]
        met = []
        for macro, types in zip(template.macros, cells, strict=True):
            functions = [name for column, name in self._sections if column == macro.column]
            met.append(spelt[macro.column][:, functions.index(macro.function)].take(types))
        return np.array(met) if met else np.zeros((0, 1), np.int32)

    def _observations(self, text: NumberedText, spelt: _Digits, plan: str = "states") -> Observations:
        digits = _digits_at(text.padded, spelt)
        states, moves = _bags(self._plans[plan], digits, text), _bags(self._plans["moves"], digits, text)
        vectors: Floats = np.zeros((text.size, 0), np.float32)
        if self.vectors:
            vectors = self.vectors.lookup(text.types[0])[text.types_at(_WORD) - 2 * self._reach]
        return Observations(text.offsets, states, moves, vectors)

    def name(self, attribute: int, on_moves: bool = False) -> str:
        pattern, values = self._pattern_of(attribute, on_moves)
        return pattern.filled(values)

    def phrase(self, attribute: int) -> str:
        filled = self._filled(attribute)
        return (phrase(*filled) if filled else "") or self.name(attribute)

    def wordings(self, attributes: Iterable[int], words: Sequence[str], at: int) -> dict[int, str]:
        return wordings({one: filled for one in attributes if (filled := self._filled(one))}, words, at)

    def _filled(self, attribute: int) -> FilledTemplate | None:
        pattern, values = self._pattern_of(attribute, on_moves=False)
        templates = [one for one in self.templates.listed if one.pattern == pattern]
        # Where templates share their weights, the attribute does not say which word it came from.
        return (templates[0], values) if len(templates) == 1 else None

    def _pattern_of(self, attribute: int, on_moves: bool) -> tuple[Pattern, list[str]]:
        """An attribute's pattern, and what each of its macros gave."""
        for pattern, family in self._families.items():
            own = attribute - self._firsts[pattern]
            if pattern.on_moves == on_moves and own < family.shape[1]:
                pairs = zip(pattern.functions, family[:, own].tolist(), strict=True)
                return pattern, [self._strings[function][digit] for function, digit in pairs]
        raise IndexError(attribute)

    def keeping(self, states: Bools, moves: Bools) -> Self:
        families = []
        used = {function: np.zeros(len(strings), bool) for function, strings in self._strings.items()}
        for pattern, family in self._families.items():
            kept = (moves if pattern.on_moves else states)[self._firsts[pattern] :][: family.shape[1]]
            families.append(family[:, kept])
            for function, row in zip(pattern.functions, families[-1], strict=True):
                used[function][row] = True
        for pattern, family in zip(self._families, families, strict=True):
            for function, row in zip(pattern.functions, family, strict=True):
                row[:] = used[function].cumsum()[row] - 1
        strings = {name: list(compress(self._strings[name], mask.tolist())) for name, mask in used.items()}
        return type(self)(self.templates, self.vectors, self.lexicon, strings, families)

    def to_file(self) -> ModelFile:
        arrays = {f"strings/{function}": pack_strings(listed) for function, listed in self._strings.items()}
        # Neighbours differ little, so their differences pack well.
        steps = {
            f"steps/{number}": np.diff(family, prepend=np.int32(0))
            for number, family in enumerate(self._families.values())
        }
        file = ModelFile("templates", {"templates": self.templates.text}, {**arrays, **steps})
        if self.lexicon:
            file = file.including("lexicon", self.lexicon.to_file())
        return file.including("vectors", self.vectors.to_file()) if self.vectors else file

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        lexicon = WordList.from_file(file.part("lexicon")) if "lexicon" in file.header else None
        blank = cls(parse_templates(file.header["templates"]), lexicon=lexicon)
        strings = {name: unpack_strings(file.arrays[f"strings/{name}"]) for name in blank._strings}
        digits = [file.arrays[f"steps/{at}"].cumsum(1, np.int32) for at in range(len(blank._families))]
        for pattern, table in zip(blank._families, digits, strict=True):
            for function, row in zip(pattern.functions, table, strict=True):
                if not ((row >= 0) & (row < len(strings[function]))).all():
                    raise ValueError("an attribute has no name")
        vectors = WordVectors.from_file(file.part("vectors")) if "vectors" in file.header else None
        return cls(blank.templates, vectors, lexicon, strings, digits)


def _spelt(text: NumberedText, spellers: dict[int, Speller]) -> _Digits:
    return {column: speller.digits(text.types[column]) for column, speller in spellers.items()}


def _digits_at(types: Ints, spelt: _Digits) -> Ints:
    """From [column, place] to [place, section]."""
    columns = [digits.take(types[column], axis=0) for column, digits in spelt.items()]
    return columns[0] if len(columns) == 1 else np.hstack([types[:0].T, *columns])


def _bags(plan: _Plan, digits: Ints, text: NumberedText) -> Bags:
    bags = _found(plan, digits, text.places)
    if not plan.factors:
        return bags
    values = np.ones((text.size, plan.finder.templates), np.float32)
    for slot, factor in plan.factors:
        values[:, slot] *= text.numbers(factor)
    return bags._replace(values=values.ravel())


def _found(plan: _Plan, digits: Ints, places: Ints) -> Bags:
    if not plan.finder.templates:
        return Bags.empty(len(places))
    ids = plan.finder.find(digits, places)
    return Bags(np.arange(0, ids.size + 1, plan.finder.templates), ids.T.ravel(), ALL_ONES)


def _joined(family: Ints, met: Ints) -> Ints:
    """The family with those of the attributes met that it lacks, after its own."""
    keys = keys_of(met)
    order = keys.argsort()
    distinct = order[np.diff(keys[order], prepend=~keys[order[:1]]) != 0]
    new = distinct[~np.isin(keys[distinct], keys_of(family))]
    return np.hstack([family, met[:, new]])
