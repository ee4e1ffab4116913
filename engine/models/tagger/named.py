"""Attributes that the user found, and names outright: the input of CRFsuite and of `engine.CRF`."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import compress, repeat
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Bools, Ints, offsets_of
from engine.core.errors import DecodelabError
from engine.data.attributes import Attributed, UnusableValue, first_unusable
from engine.data.model_file import ModelFile, pack_strings, unpack_strings
from engine.models.tagger.distinct import NameNumbers
from engine.models.tagger.features import (
    UNKNOWN,
    Bags,
    FeatureExtractor,
    Growth,
    Inputs,
    Item,
    Observations,
)


class NamedFeatures(FeatureExtractor):
    def __init__(self, names: Sequence[str] = (), packed: NDArray[np.uint8] | None = None) -> None:
        # Training needs no names, and packed they take a fifth of the memory.
        self._packed, self._count = pack_strings(names) if packed is None else packed, len(names)

    @cached_property
    def names(self) -> list[str]:
        return unpack_strings(self._packed)

    @property
    def counts(self) -> tuple[int, int]:
        return self._count, 0

    @property
    def inputs(self) -> Inputs:
        return Inputs(attributes=self.names)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    def observe(self, items: Iterable[Item]) -> Observations:
        ids = array("i")

        def look_up(names: Sequence[str]) -> None:
            ids.fromlist(list(map(self._numbers.get, names, repeat(UNKNOWN))))

        return _observations(*_read(items, look_up), np.frombuffer(ids, np.intc))

    def learn(self, items: Iterable[Item]) -> Growth:
        numbers = NameNumbers(self.names)
        read = _read(items, numbers.add)
        names, ids = numbers.finish()
        del numbers
        return Growth(NamedFeatures(names), _observations(*read, ids), (np.arange(self._count), np.arange(0)))

    def name(self, attribute: int, on_moves: bool = False) -> str:
        return self.names[attribute]

    def keeping(self, states: Bools, moves: Bools) -> Self:
        return type(self)(list(compress(self.names, states.tolist())))

    def to_file(self) -> ModelFile:
        return ModelFile("named", {}, {"names": self._packed})

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        names = unpack_strings(file.arrays["names"])
        features = cls(names, file.arrays["names"])
        features.names = names
        return features


def _read(
    items: Iterable[Item], take_names: Callable[[Sequence[str]], None]
) -> tuple[array[int], array[int], array[float]]:
    """The length of each sentence, how many attributes each word has, and their values unless all are 1."""
    lengths, counts, values, total = array("q"), array("q"), array("f"), 0
    for item in items:
        if not isinstance(item, Attributed):
            raise DecodelabError(
                "This model was trained on lists of attributes, and cannot find them in plain words. "
                "Give it a file in CRFsuite's format."
            )
        if item.values is not None and (at := first_unusable(item.values)) is not None:
            raise UnusableValue(item.names[at], item.values[at], len(lengths) + 1)
        if item.values is not None and (values or any(value != 1 for value in item.values)):
            values.extend(array("f", [1]) * (total - len(values)))
            values.fromlist(list(item.values))
        take_names(item.names)
        total += len(item.names)
        counts.fromlist(list(item.counts))
        lengths.append(len(item))
    if values:
        values.extend(array("f", [1]) * (total - len(values)))
    return lengths, counts, values


def _observations(lengths: array[int], counts: array[int], values: array[float], ids: Ints) -> Observations:
    states = Bags(offsets_of(counts), ids, np.frombuffer(values, np.float32))
    if states.offsets[-1] != len(ids) or len(values) not in (0, len(ids)) or min(counts, default=0) < 0:
        raise DecodelabError("The names, counts and values of the attributes do not match.")
    return Observations(offsets_of(lengths), states, Bags.empty(len(counts)), np.zeros((len(counts), 0), "f"))
