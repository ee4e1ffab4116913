"""CRFsuite's data format: a word a line, as its label and then its attributes, between tabs.

An attribute is `name` or `name:value`, where `\\:` and `\\\\` stand for a colon and a backslash.
A line `@weight:2` makes its sentence count twice.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.data.source import Source

# No line holds these two, so they can mark things while the escapes are undone.
_BACKSLASH, _VALUE = "\0", "\n"
_WEIGHT = "@weight:"


@dataclass(slots=True)
class Items:
    """One sentence."""

    labels: list[str]
    attributes: list[list[str]]
    values: list[list[float]] | None
    """None if every value is 1."""
    line: int
    lines: list[str]
    weight: float = 1.0

    def __len__(self) -> int:
        return len(self.labels)

    def written(self, labels: Sequence[str]) -> str:
        """Its lines with other labels, and the blank line that ends it."""
        escaped = (label.replace("\\", "\\\\").replace(":", "\\:") for label in labels)
        return (
            "".join(
                f"{line}\n"
                if line.startswith(_WEIGHT)
                else next(escaped) + "".join(line.partition("\t")[1:]) + "\n"
                for line in self.lines
            )
            + "\n"
        )


def read_crfsuite(source: Source) -> Iterator[Items]:
    for first_line, lines in source.blocks():
        items = Items([], [], None, first_line, lines)
        valued: dict[int, list[float]] = {}
        for number, line in enumerate(lines, first_line):
            if line.startswith(_WEIGHT):
                items.weight = _number(line.removeprefix(_WEIGHT), "@weight", source, number)
                if items.weight < 0:
                    raise source.error("@weight cannot be negative.", number)
                continue
            if ":" in line or "\\" in line:
                line = line.replace("\\\\", _BACKSLASH).replace(":", _VALUE)
                line = line.replace("\\" + _VALUE, ":").replace(_BACKSLASH, "\\")
            names = line.split("\t")
            # A label has no value, so a colon in it is just a colon.
            label = names.pop(0).replace(_VALUE, ":")
            if not names and " " in label:
                raise source.error("CRFsuite's format has tabs between a label and its attributes.", number)
            if "\t\t" in line:
                names = [name for name in names if name]
            if _VALUE in line:
                values = valued[len(items.labels)] = [1.0] * len(names)
                for index, name in enumerate(names):
                    if _VALUE in name:
                        names[index], _, value = name.partition(_VALUE)
                        values[index] = _number(value or "1", names[index], source, number)
            items.labels.append(label)
            items.attributes.append(names)
        if not items.labels:
            raise source.error("this sentence has no words.", first_line)
        if valued:
            items.values = [
                valued.get(word) or [1.0] * len(names) for word, names in enumerate(items.attributes)
            ]
        yield items


def _number(text: str, name: str, source: Source, line: int) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    shown = text.replace(_VALUE, ":")
    raise source.error(
        f"the value of '{name}' is '{shown}', which is not a finite number. Write a colon in a name as \\:.",
        line,
    )
