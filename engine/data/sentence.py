"""A sentence, with all that its file said, so that it can be written back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace


@dataclass(slots=True)
class Sentence:
    words: list[str]
    rows: list[list[str]] = field(default_factory=list)
    """The columns of each word."""
    other_lines: list[tuple[int, str]] = field(default_factory=list)
    """Comments, multiword tokens and empty nodes, each with the number of words that come before it."""
    line: int = 0
    """Where it starts in its file."""
    starts: Sequence[int] | None = field(default=None, kw_only=True, compare=False)
    """The offset of each word's first character, if the sentence came from running text."""

    def __len__(self) -> int:
        return len(self.words)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def with_column(self, index: int, values: Sequence[str]) -> Sentence:
        """The sentence with these values in a column, which may be one past the last."""
        return self.with_columns({index: values})

    def with_columns(self, columns: Mapping[int, Sequence[str]]) -> Sentence:
        last = max(columns)
        rows = [row.copy() if last < len(row) else [*row, ""] for row in self.rows]
        for index, values in columns.items():
            for row, value in zip(rows, values, strict=True):
                row[index] = value
        return replace(self, rows=rows)

    def with_other_lines(self, other_lines: list[tuple[int, str]]) -> Sentence:
        return replace(self, other_lines=other_lines)

    def with_comments(self, comments: Sequence[str]) -> Sentence:
        """The sentence with these lines after its own opening comments."""
        if not comments:
            return self
        others = self.other_lines
        opening = sum(before == 0 and line[0] == "#" for before, line in others)
        return self.with_other_lines([*others[:opening], *((0, one) for one in comments), *others[opening:]])

    def comment(self, key: str) -> str | None:
        """The value in `# key = value`; empty if the key stands alone, and None if it is absent."""
        for _, line in self.other_lines:
            if key in line and line[0] == "#":
                name, _, value = line[1:].partition("=")
                if name.strip() == key:
                    return value.strip()
        return None

    def written(self, separator: str = "\t") -> str:
        """Its lines in their first order, and the blank line that ends it."""
        lines = self._word_lines(separator)
        for before, line in reversed(self.other_lines):
            lines.insert(before, line)
        return "\n".join(lines) + "\n\n"

    def _word_lines(self, separator: str) -> list[str]:
        return list(map(separator.join, self.rows))


class PackedSentence[Packed](Sentence):
    """One that keeps its cells in some cheaper form until its rows are asked for."""

    __slots__ = ("_packed", "_rows")
    _packed: Packed | None

    def _unpacked(self, packed: Packed) -> list[list[str]]:
        raise NotImplementedError

    @property
    def rows(self) -> list[list[str]]:
        if (packed := self._packed) is not None:
            self.rows = self._unpacked(packed)
        return self._rows

    @rows.setter
    def rows(self, rows: list[list[str]]) -> None:
        self._rows, self._packed = rows, None
