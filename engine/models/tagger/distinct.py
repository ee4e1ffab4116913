"""Numbering names. In a long file the distinct ones are found without making a Python string of each use."""

from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.core import kernel as kernels
from engine.core.arrays import Ints
from engine.core.kernel import helper, kernel
from engine.data.attributes import JoinedNames
from engine.models.tagger.features import numbering

type Bytes = NDArray[np.uint8]
_NAMES_AT_ONCE = 500_000
_TAB = ord("\t")
# The prime of the 64-bit FNV hash, and an odd number that spreads its bits upwards.
_PRIME, _MIXER = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)


class NameNumbers:
    """Numbers the names of attributes in the order of their first uses."""

    def __init__(self, known: Sequence[str]) -> None:
        self._numbers, self._ids = numbering(known), array("i")
        self._run = _JoinedRun()

    def add(self, names: Sequence[str]) -> None:
        if isinstance(names, JoinedNames) and kernels.mode != "interpret":
            self._run.add(names)
        else:
            self._end_run()
            self._ids.fromlist(list(map(self._numbers.__getitem__, names)))

    def finish(self) -> tuple[list[str], Ints]:
        """The names, and the number of each use."""
        if not self._numbers and self._run.is_long:
            return self._run.finish()
        self._end_run()
        return list(self._numbers), np.frombuffer(self._ids, np.intc)

    def _end_run(self) -> None:
        if self._run.text:
            (names, places), self._run = self._run.finish(), _JoinedRun()
            numbers = np.fromiter(map(self._numbers.__getitem__, names), np.intc, len(names))
            self._ids.frombytes(numbers[places].tobytes())


class _JoinedRun:
    def __init__(self) -> None:
        self.text = bytearray()
        """The distinct names so far, and then those that wait."""
        self._places, self._distinct, self._waiting = array("i"), 0, 0

    @property
    def is_long(self) -> bool:
        """Whether it is worth loading the compiled loop for."""
        return len(self._places) + self._waiting >= _NAMES_AT_ONCE // 8

    def add(self, names: JoinedNames) -> None:
        self.text += names.text.encode(errors="surrogatepass")
        self._waiting += len(names)
        if self._waiting >= max(_NAMES_AT_ONCE, self._distinct):
            self._drop_repeats()

    def finish(self) -> tuple[list[str], Ints]:
        """The names, which are distinct if the run is long, and the place among them of each use."""
        if self.is_long:
            self._drop_repeats()
        names = self.text.decode(errors="surrogatepass").split("\t")[1:]
        return names, np.frombuffer(self._places, np.intc) if self.is_long else np.arange(len(names))

    def _drop_repeats(self) -> None:
        self.text.append(_TAB)
        places = np.empty(self._distinct + self._waiting, np.intc)
        kept, count = _distinct(
            np.frombuffer(self.text, np.uint8), places, (len(places) * 3 // 2).bit_length()
        )
        self._places.frombytes(places[self._distinct :].tobytes())
        self.text, self._distinct, self._waiting = bytearray(kept.data), count, 0


@kernel(lambda text, *_: 3 * len(text))
def _distinct(text: Bytes, places: Ints, bits: int) -> tuple[Bytes, int]:
    """Each name follows a tab, and a tab ends the text. The table is a hash table with linear probing."""
    table = np.zeros(1 << bits, np.uint32)
    kept, starts = np.empty(len(text), np.uint8), np.zeros(len(places) + 1, np.uint32)
    count, end = 0, 0
    for use in range(len(places)):
        start, code = end, np.uint64(0)
        end += 1
        while text[np.uint64(end)] != _TAB:
            code = (code ^ np.uint64(text[np.uint64(end)])) * _PRIME
            end += 1
        name, slot = text[start:end], np.int64((code * _MIXER) >> np.uint64(64 - bits))
        while table[slot] and not _same(name, kept[starts[table[slot] - 1] : starts[table[slot]]]):
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot]:
            for at in range(len(name)):
                kept[starts[count] + at] = name[at]
            count += 1
            table[slot], starts[count] = count, starts[count - 1] + len(name)
        places[use] = table[slot] - 1
    return kept[: starts[count]], count


@helper(inline="always")
def _same(one: Bytes, other: Bytes) -> bool:
    if len(one) != len(other):
        return False
    differences = 0
    for at in range(len(one)):
        differences |= one[at] ^ other[at]
    return not differences
