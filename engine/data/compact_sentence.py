"""A sentence that is kept as columns, and has rows only if they are asked for.

Plain text fills few of CoNLL-U's ten columns, so rows would be most of the memory that a book takes.
"""

from collections.abc import Mapping, Sequence
from typing import Self

from engine.data.sentence import PackedSentence, Sentence


class CompactSentence(PackedSentence[list[Sequence[str]]]):
    """Packed, it is a list of columns. Sentences share their columns, so none is ever changed."""

    __slots__ = ()

    @classmethod
    def of(cls, sentence: Sentence, columns: list[Sequence[str]]) -> Self:
        """The sentence with these columns in place of its own."""
        changed = cls(sentence.words, [], sentence.other_lines, sentence.line, starts=sentence.starts)
        changed._packed = columns
        return changed

    def _unpacked(self, packed: list[Sequence[str]]) -> list[list[str]]:
        return list(map(list, zip(*packed, strict=True)))

    @property
    def width(self) -> int:
        return len(self._packed) if self._packed else super().width

    def column(self, index: int) -> list[str]:
        return list(self._packed[index]) if self._packed else super().column(index)

    def with_columns(self, columns: Mapping[int, Sequence[str]]) -> Sentence:
        if self._packed is None or max(columns) >= self.width:
            return super().with_columns(columns)
        changed = self._packed.copy()
        for index, values in columns.items():
            changed[index] = values
        return self.of(self, changed)

    def with_other_lines(self, other_lines: list[tuple[int, str]]) -> Sentence:
        if self._packed is None:
            return super().with_other_lines(other_lines)
        changed = self.of(self, self._packed)
        changed.other_lines = other_lines
        return changed

    def _word_lines(self, separator: str) -> list[str]:
        if self._packed is None:
            return super()._word_lines(separator)
        return list(map(separator.join, zip(*self._packed, strict=True)))
