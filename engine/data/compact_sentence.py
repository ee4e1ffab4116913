"""A sentence that is kept as columns, and has rows only if they are asked for.

Plain text fills few of CoNLL-U's ten columns, so rows would be most of the memory that a book takes.
"""

from collections.abc import Mapping, Sequence
from typing import Self

from engine.data.sentence import Sentence


class CompactSentence(Sentence):
    __slots__ = ("_columns", "_rows")
    _columns: list[Sequence[str]] | None
    """Until there are rows. Sentences share their columns, so none is ever changed."""

    @classmethod
    def of(cls, sentence: Sentence, columns: list[Sequence[str]]) -> Self:
        """The sentence with these columns in place of its own."""
        changed = cls(sentence.words, [], sentence.other_lines, sentence.line, starts=sentence.starts)
        changed._columns = columns
        return changed

    @property
    def rows(self) -> list[list[str]]:
        if (columns := self._columns) is not None:
            self.rows = list(map(list, zip(*columns, strict=True)))
        return self._rows

    @rows.setter
    def rows(self, rows: list[list[str]]) -> None:
        self._rows, self._columns = rows, None

    @property
    def width(self) -> int:
        return len(self._columns) if self._columns else super().width

    def column(self, index: int) -> list[str]:
        return list(self._columns[index]) if self._columns else super().column(index)

    def with_columns(self, columns: Mapping[int, Sequence[str]]) -> Sentence:
        if self._columns is None or max(columns) >= self.width:
            return super().with_columns(columns)
        changed = self._columns.copy()
        for index, values in columns.items():
            changed[index] = values
        return self.of(self, changed)

    def with_other_lines(self, other_lines: list[tuple[int, str]]) -> Sentence:
        if self._columns is None:
            return super().with_other_lines(other_lines)
        changed = self.of(self, self._columns)
        changed.other_lines = other_lines
        return changed

    def _word_lines(self, separator: str) -> list[str]:
        if self._columns is None:
            return super()._word_lines(separator)
        return list(map(separator.join, zip(*self._columns, strict=True)))
