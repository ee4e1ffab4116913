"""A sentence whose lines are cut into columns only if its rows are asked for.

A tagger reads one column of CoNLL-U and writes another. Keeping all ten apart costs more than the tagging.
"""

from collections.abc import Sequence
from typing import Self

from engine.data.sentence import PackedSentence, Sentence


class UnsplitSentence(PackedSentence[list[str]]):
    """Packed, each word is its columns between tabs."""

    __slots__ = ()

    @classmethod
    def of(cls, words: list[str], lines: list[str], other_lines: list[tuple[int, str]], line: int) -> Self:
        sentence = cls(words, [], other_lines, line)
        sentence._packed = lines
        return sentence

    def _unpacked(self, packed: list[str]) -> list[list[str]]:
        return [line.split("\t") for line in packed]

    @property
    def width(self) -> int:
        return self._packed[0].count("\t") + 1 if self._packed else super().width

    def column(self, index: int) -> list[str]:
        if self._packed is None or index < 0:
            return super().column(index)
        return [line.split("\t", index + 1)[index] for line in self._packed]

    def with_column(self, index: int, values: Sequence[str]) -> Sentence:
        if self._packed is None or not 0 <= index < self.width:
            return super().with_column(index, values)
        lines = []
        for line, value in zip(self._packed, values, strict=True):
            cells = line.split("\t", index + 1)
            cells[index] = value
            lines.append("\t".join(cells))
        return self.of(self.words, lines, self.other_lines, self.line)

    def _word_lines(self, separator: str) -> list[str]:
        return self._packed.copy() if self._packed and separator == "\t" else super()._word_lines(separator)
