"""Answers that are classes: a row for each item, and a column for each answer."""

from collections.abc import Sequence
from itertools import accumulate

from engine.core.case import Case
from engine.core.scores import Choice, Output, TableScores
from engine.models.linker.lookups import Lookups
from explorer.drawing.analysis.lanes import Lane
from explorer.drawing.analysis.shaped_lanes import ShapedLanes
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, width_of, wrap

_MOST_ITEMS, _LONGEST_ITEM, _LONGEST_GLOSS, _GAP = 3, 18, 48, 3
_WIDTH_FOR_BOXES = 100

type _Lines = list[tuple[str, str]]
"""What is written of one class, with each line's style."""


class ClassLanes(ShapedLanes):
    def __init__(self, case: Case, scores: TableScores, outputs: Sequence[Output]) -> None:
        self.scores = scores
        self.lookups = case.detail if isinstance(case.detail, Lookups) else None
        differing = [at for at, choices in enumerate(zip(*outputs, strict=True)) if len(set(choices)) > 1]
        self.items = (differing or list(range(len(scores))))[:_MOST_ITEMS]
        self._names = [f'"{clip(scores.position_name(at), _LONGEST_ITEM)}"' for at in self.items]
        self._named = max(map(width_of, ["score", *self._names])) + _GAP

    def _cells(self, lanes: Sequence[Lane], width: int) -> list[list[_Lines]]:
        """[lane][item]"""
        most = (width - self._named) // len(lanes) - _GAP - (4 if width >= _WIDTH_FOR_BOXES else 0)
        whole = [[self._lines_of(lane, at, _LONGEST_GLOSS) for at in self.items] for lane in lanes]
        if sum(map(_longest, whole)) <= most * len(lanes):
            return whole
        return [[self._lines_of(lane, at, min(most, _LONGEST_GLOSS)) for at in self.items] for lane in lanes]

    def rows_in(self, lanes: Sequence[Lane], width: int, room: int) -> int:
        lines = max(len(cell) for column in self._cells(lanes, width) for cell in column)
        pitches = range(lines + (2 if width >= _WIDTH_FOR_BOXES else 0), 0, -1)
        return next((rows for pitch in pitches if (rows := 2 + pitch * len(self.items)) <= room), 0)

    def draw(self, canvas: Canvas, lanes: Sequence[Lane]) -> None:
        pitch = (canvas.height - 2) // len(self.items)
        cells, named = self._cells(lanes, canvas.width), self._named
        border = 1 if pitch == 2 + max(len(cell) for column in cells for cell in column) else 0
        inners = list(map(_longest, cells))
        if named + len(lanes) * (max(inners) + _GAP + 4 * border) <= canvas.width:
            inners = [max(inners)] * len(lanes)
        starts = list(accumulate((inner + _GAP + 4 * border for inner in inners), initial=named))
        left = (canvas.width - starts[-1] + _GAP) // 2
        rows = range(1 + border, canvas.height, pitch)
        for y, item in zip(rows, self._names, strict=False):
            canvas.put(left, y, item, "bold")
        canvas.put(left, canvas.height - 1, "score", "dim")
        for lane, column, start, inner in zip(lanes, cells, starts, inners, strict=False):
            x = left + start + 2 * border
            canvas.put(x, 0, lane.name, f"{lane.style} bold")
            for y, at, cell in zip(rows, self.items, column, strict=False):
                if border:
                    canvas.box(x - 2, y - 1, inner + 4, pitch, lane.style)
                for row, (line, style) in enumerate(cell[:pitch]):
                    if row == pitch - 1 < len(cell) - 1 and cell[row + 1][1] == style:
                        line = clip(f"{line} {cell[row + 1][0]}", inner)
                    canvas.put(x, y + row, line, style, None if row else Choice(at, lane.output[at]))
            for text, style in lane.results[0]:
                x = canvas.put(x, canvas.height - 1, text, style)

    def _lines_of(self, lane: Lane, item: int, width: int) -> _Lines:
        """A class's name and, for an entry of a knowledge base, what it is."""
        choice = lane.output[item]
        entry = self.lookups.entries(item)[choice] if self.lookups else None
        name = f"{lane.mark(item)} {self.scores.choice_name(item, choice)}".strip()
        lines = [(line, "marker" if lane.mark(item) else lane.style) for line in _two_lines(name, width)]
        gloss = entry.description.partition(";")[0] if entry else ""
        return lines + [(line, "italic") for line in _two_lines(gloss, width) if line]


def _longest(column: Sequence[_Lines]) -> int:
    return max(len("00.00 ◀ higher"), *(width_of(line) for cell in column for line, _ in cell))


def _two_lines(text: str, width: int) -> list[str]:
    first, *rest = wrap(text, width)
    return [first, clip(" ".join(rest), width)] if rest else [first]
