"""Finding the attribute that each template gives at each word, with no strings.

Each macro gives a digit: the number of its string. A template's digits make a key, which is looked up in a
cuckoo hash table (Pagh and Rodler, 2004). Keys are exact up to three digits, and hashes beyond.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Ints
from engine.core.kernel import helper, kernel

_WORDS_AT_ONCE = 2048
_BASE_OF_TWO, _BASE_OF_MORE = 2**32 - 5, 2**21 - 9
# Odd, so that multiplying by them loses nothing, and otherwise arbitrary.
_SCATTER, _SCATTER_AGAIN = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9
_MOST_EVICTIONS = 200


def _wrapped(number: int) -> int:
    """As a signed integer of 64 bits holds it."""
    return (number + 2**63) % 2**64 - 2**63


def _place_values(digits: int) -> list[int]:
    base = _BASE_OF_TWO if digits <= 2 else _BASE_OF_MORE
    return [_wrapped(base**power) for power in reversed(range(digits))]


def _origin(family: int) -> int:
    """What is added to a family's keys, to keep them from those of the others."""
    return _wrapped(family * _SCATTER)


def keys_of(digits: Ints) -> Ints:
    """`digits` is [macro, attribute]."""
    keys: Ints = np.add.reduce(digits * np.array(_place_values(len(digits)), np.int64)[:, None])
    return keys


@helper()
def _mixed(keys: Ints) -> Ints:
    scattered = keys.view(np.uint64) * np.uint64(_SCATTER)
    scattered ^= scattered >> np.uint64(32)
    return scattered


@helper(compiled_as=lambda table, places: table[places])
def _taken(table: Ints, places: Ints) -> Ints:
    """NumPy is quicker with `take`, and Numba with an index."""
    return table.take(places, mode="wrap")


class KeyTable(NamedTuple):
    """A key has one place on each of two sides, which the top bits of its hash for that side choose.

    The entry there holds the other bits of the hash, and below them how far the attribute is from the top
    of that range. So an entry XOR the hash is small only if the key is its own.
    """

    entries: Ints
    """[side, place]"""
    multipliers: Ints
    """For each side, what makes a mixed key its hash."""
    bits: int
    """In a place."""

    @classmethod
    def of(cls, families: Sequence[Ints], firsts: Sequence[int]) -> KeyTable:
        """Each family is [macro, attribute], and numbers its attributes from its own first."""
        keys = _mixed(np.concatenate([keys_of(one) + _origin(at) for at, one in enumerate(families)]))
        numbered, bits = zip(families, firsts, strict=True), (len(keys) * 5 // 4 + 16).bit_length()
        unknown = 2**bits - 1
        below_top = np.concatenate(
            [unknown - 1 - first - np.arange(one.shape[1], dtype=np.uint32) for one, first in numbered]
        )
        owners, attempt = None, 0
        while owners is None:
            multipliers = np.array([pow(_SCATTER_AGAIN, 2 * attempt + n, 2**64) for n in (1, 2)], np.uint64)
            owners, attempt = _settled(keys, multipliers, bits), attempt + 1
        entries = np.empty(owners.shape, np.uint64)
        # The last is for the empty places, whose owner is -1.
        of_keys = np.full(len(keys) + 1, unknown, np.uint64)
        for side, multiplier in enumerate(multipliers):
            own = np.multiply(keys, multiplier, out=of_keys[:-1])
            own <<= bits
            own |= below_top
            of_keys.take(owners[side], out=entries[side], mode="wrap")
        return cls(entries, multipliers, bits)


def _settled(keys: Ints, multipliers: Ints, bits: int) -> Ints | None:
    """[side, place]: which key is there. None in the rare case that keys keep evicting each other."""
    owners, homeless = np.full((2, 2**bits), -1, np.int32), np.arange(len(keys), dtype=np.int32)
    for turn in range(_MOST_EVICTIONS):
        if not len(homeless):
            return owners
        side = owners[turn % 2]
        wanted = (keys.take(homeless) * multipliers[turn % 2] >> (64 - bits)).view(np.int64)
        evicted = side.take(wanted)
        side[wanted] = homeless
        winners = side.take(wanted)
        beaten = np.flatnonzero(winners != homeless)
        evicted[beaten] = -1
        # A damaged file may list an attribute many times, and one place serves them all.
        beaten = beaten[keys.take(winners[beaten]) != keys.take(homeless[beaten])]
        homeless = np.concatenate([homeless[beaten], evicted[evicted >= 0]])
    return None


class Reading(NamedTuple):
    """Where a template finds its digits."""

    family: int
    cells: Sequence[tuple[int, int]]
    """For each macro, its offset and which of that word's digits it reads."""


class AttributeFinder:
    """Looks up some templates."""

    def __init__(self, table: KeyTable, readings: Sequence[Reading], sections: int) -> None:
        """A word has `sections` digits."""
        self.templates = len(readings)
        origins = np.array([_origin(one.family) for one in readings], np.int64)
        macros = [
            (slot, offset * sections + section, value)
            for slot, one in enumerate(readings)
            for (offset, section), value in zip(one.cells, _place_values(len(one.cells)), strict=True)
        ]
        self._arguments = (np.array(macros, np.int64).reshape(-1, 3), origins, *table)

    def find(self, digits: Ints, places: Ints) -> Ints:
        """[template, word]: the attributes, or -1. The words are the rows `places` of `digits`."""
        found = np.empty((self.templates, len(places)), np.int32)
        for first in range(0, len(places), _WORDS_AT_ONCE):
            _find(digits, places[first : first + _WORDS_AT_ONCE], *self._arguments, found, first)
        return found


# Its array operations are quick as they stand on many words. Compiling pays only for a stream of short calls.
@kernel(lambda digits, places, macros, *_: 0 if len(places) > 500 else 100 * len(macros))
def _find(
    digits: Ints,
    places: Ints,
    macros: Ints,
    origins: Ints,
    entries: Ints,
    multipliers: Ints,
    bits: int,
    found: Ints,
    first: int,
) -> None:
    """Fill the columns of `found` from `first` on.

    A macro is (template, how far its digit lies from the word's first, place value).
    """
    cells = macros[:, 1:2] + places * digits.shape[1]
    terms = _taken(digits.ravel(), cells.ravel()).reshape(cells.shape) * macros[:, 2:]
    keys = origins.repeat(len(places)).reshape(len(origins), len(places))
    for macro in range(len(macros)):
        own = keys[macros[macro, 0]]
        own += terms[macro]
    mixed, unknown = _mixed(keys.ravel()), np.uint64(2**bits - 1)
    nearest = np.full(len(mixed), unknown)
    for side in range(2):
        hashes = mixed * multipliers[side]
        there = _taken(entries[side], (hashes >> np.uint64(64 - bits)).view(np.int64))
        nearest = np.minimum(nearest, there ^ (hashes << np.uint64(bits)))
    found[:, first : first + len(places)] = (2**bits - 2 - nearest.view(np.int64)).reshape(keys.shape)
