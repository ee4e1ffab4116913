"""Triangles and trapezoids over a row of words. Each is tallest over its head."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.inference.tree.spans import COMPLETE, Item
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, upright_bar, width_of
from explorer.drawing.trees.diagram import WIDEST_WORD, WordAt
from explorer.drawing.trees.eisner.spans import Split

DEPENDENT = 0.5
"""How tall a shape is over a dependent, so that a trapezoid and a triangle line up as one triangle."""
_NARROWEST_SLOT, _WIDEST_SLOT, _FOLD = 5, 24, 2


class SpanShape(NamedTuple):
    """Its first and last columns, from the head outwards, and its share of the full height at each."""

    start: int
    stop: int
    start_height: float
    stop_height: float

    @property
    def middle(self) -> int:
        return (self.start + self.stop) // 2

    def draw(self, canvas: Canvas, base: int, rows: int, style: str) -> None:
        """Stand it on row `base`."""
        left, right = sorted((self.start, self.stop))
        slope = (self.stop_height - self.start_height) / max(1, right - left)
        columns = [
            upright_bar(self.start_height + slope * abs(x - self.start), rows).ljust(rows)
            for x in range(left, right + 1)
        ]
        for row, glyphs in enumerate(map("".join, zip(*columns, strict=True))):
            canvas.put(right + 1 - len(glyphs.lstrip()), base - row, glyphs.strip(), style)

    def inscribe(self, canvas: Canvas, base: int, rows: int, figure: str, style: str) -> None:
        """Write its figure and, at the tall end, "head": inside if it can hold them, or else above."""
        length, faces_right = abs(self.stop - self.start), self.start < self.stop
        with_head = f"head  {figure}" if faces_right else f"{figure}  head"
        for inside, above in ((with_head, ""), (figure, "head"), ("", with_head)):
            text = f" {inside.strip()} " if inside else ""
            fall = (self.start_height - self.stop_height) * len(text) / max(1, length)
            if not text or (length >= 3 * len(text) // 2 and (self.start_height - fall) * rows >= 1):
                self._put_at_head(canvas, base, text, f"{style} selected")
                height = len(upright_bar(self.start_height, rows))
                if height < rows and length >= len(above):
                    self._put_at_head(canvas, base - height, above, style)
                return

    def _put_at_head(self, canvas: Canvas, y: int, text: str, style: str) -> None:
        canvas.put(self.start if self.start < self.stop else self.start - len(text) + 1, y, text, style)


class WordRow:
    """Where the words stand. If not all fit, those far from the `needed` ones fold into an ellipsis."""

    def __init__(self, names: Sequence[str], needed: Collection[int], left: int, width: int) -> None:
        self.left, self.width = left, width
        longest = max(3, min(WIDEST_WORD, width // len(needed) - 2 * _FOLD))
        self.names = [clip(name, WIDEST_WORD) for name in names]
        if self._room_for(needed) > width:
            self.names = [clip(name, longest) for name in names]
        shown = self._fitting(needed)
        slots = {word: self._slot(word) for word in shown}
        spare = width - self._room_for(shown)
        while spare > 0 and slots[narrowest := min(slots, key=slots.__getitem__)] < _WIDEST_SLOT:
            slots[narrowest] += 1
            spare -= 1
        self.xs: dict[int, int] = {}
        self._edges: dict[int, tuple[int, int]] = {}
        self._folds: list[int] = []
        x = left + max(0, spare) // 2
        for before, word in pairwise([-1, *shown, len(names)]):
            if word - before > 1:
                self._folds.append(x)
                x += _FOLD
            if word in slots:
                self.xs[word], self._edges[word] = x + (slots[word] - 1) // 2, (x, x + slots[word] - 2)
                x += slots[word]

    def _slot(self, word: int) -> int:
        return max(_NARROWEST_SLOT, width_of(self.names[word]) + 2)

    def _room_for(self, words: Collection[int]) -> int:
        folds = [
            word for before, word in pairwise([-1, *sorted(words), len(self.names)]) if word - before > 1
        ]
        return sum(map(self._slot, words)) + _FOLD * len(folds)

    def _fitting(self, needed: Collection[int]) -> list[int]:
        """The needed words, then those between them, then those outside, for as long as there is room."""
        everything, between = range(len(self.names)), range(min(needed), max(needed))
        if len(everything) * _NARROWEST_SLOT <= self.width and self._room_for(everything) <= self.width:
            return list(everything)
        shown = set(needed)
        distances = np.abs(np.subtract.outer(everything, list(needed))).min(axis=1).tolist()
        for word in sorted(everything, key=lambda one: (one not in between, distances[one])):
            if self._room_for(shown | {word}) > self.width:
                break
            shown.add(word)
        return sorted(shown)

    def shape(self, item: Item, direction: int = 0, height: float = 1.0) -> SpanShape:
        """A lone word has no direction of its own: it is 1 to face right, and -1 to face left."""
        kind, head, end = item
        if kind != COMPLETE:
            return SpanShape(self.xs[head], self.xs[end], height, height * DEPENDENT)
        left, right = self._edges[end]
        return SpanShape(self.xs[head], right if (direction or end - head) > 0 else left, height, 0.0)

    def parts(self, split: Split) -> tuple[SpanShape, SpanShape]:
        """The shapes that a split joins: the head's, then the other."""
        (kind, head, end), (near, far) = split.item, split.parts
        direction = 1 if head < end else -1
        if kind != COMPLETE:
            return self.shape(near, direction), self.shape(far, -direction, DEPENDENT)
        # They share the word at the split, and a gap over it tells them apart.
        x = self.xs[split.at]
        return (
            self.shape(near)._replace(stop=x - direction),
            self.shape(far, direction, DEPENDENT)._replace(start=x + direction),
        )

    def draw(self, canvas: Canvas, y: int, styles: Mapping[int, str], selectable: bool = True) -> None:
        for word, x in self.xs.items():
            name, target = self.names[word], WordAt(word) if selectable else None
            canvas.put(x - width_of(name) // 2, y, name, styles.get(word, "dim"), target)
        for x in self._folds:
            canvas.put(x, y, "…", "dim")

    def centred(self, middle: int, width: int) -> int:
        """Where a text starts if it is centred on a column, as far as the row's ends allow."""
        return max(0, min(middle - width // 2, self.left + self.width - width))
