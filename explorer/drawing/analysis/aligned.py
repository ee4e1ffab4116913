"""Outputs in rows, lined up under the positions that they are choices for."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from engine.core.scores import Choice, Output, Scores
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.text import clip, width_of

_WIDEST_COLUMN, _LONE_COLUMN = 16, 100
_MOST_NUMBERED = 14
"""How many columns show at once where their names are numbers, such as a grid's."""


def choice_text(scores: Scores, position: int, choice: int) -> str:
    """A choice's name, with the spaces of a word piece made visible where they are all it has."""
    return _visible(scores.choice_name(position, choice))


def text_along(scores: Scores, output: Output, position: int) -> str:
    """The same, for a choice that is shown with those before it."""
    return _visible(scores.name_along(output, position))


def _visible(name: str) -> str:
    return name.strip(" ") or "␣" * len(name)


def prefix_text(scores: Scores, output: Output, last: int = 40) -> str:
    start = max(0, len(output) - last)
    names = [text_along(scores, output, at) for at in range(start, len(output))]
    names = [scores.choice_in_context(at, name) for at, name in enumerate(names, start)]
    return ("… " if start else "") + joint_of(names).join(names)


def joint_of(names: Sequence[str]) -> str:
    """What goes between the names in a list. Those of several words would run together."""
    return " › " if any(" " in name for name in names) else " "


class Aligned:
    """A table of outputs with a column for each position. Only the columns that fit are drawn."""

    def __init__(self, scores: Scores, outputs: Sequence[Output], padding: int = 2) -> None:
        self.scores = scores
        self.length = max(map(len, outputs), default=0)
        self.names = [scores.position_name(position) for position in range(self.length)]
        widths = [
            max(
                [width_of(name)]
                + [width_of(choice_text(scores, at, one[at])) + 1 for one in outputs if at < len(one)]
            )
            for at, name in enumerate(self.names)
        ]
        widest = _LONE_COLUMN if self.length == 1 else _WIDEST_COLUMN
        self.starts = [0, *accumulate(min(width, widest) + padding for width in widths)]

    def columns(self, x: int, width: int, focus: int, spreading: int = 0) -> list[tuple[int, int, int]]:
        """(position, x, width) for the columns that show in this room with `focus` among them.

        If there is room to spare, each column takes up to `spreading` cells of it.
        """
        if self.length > _MOST_NUMBERED and all(re.search(r"\d", name) for name in self.names):
            width = min(width, self.starts[_MOST_NUMBERED])
        extra = min(spreading, (width - self.starts[-1]) // max(1, self.length))
        if extra > 0:
            edges = [x + start + extra * position for position, start in enumerate(self.starts)]
            return [(at, start, end - start - 1) for at, (start, end) in enumerate(pairwise(edges))]
        focus = max(0, min(focus, self.length - 1))
        left = window(self.starts[focus] + 4, self.starts[-1], width)
        first = min(focus, bisect_right(self.starts, left - 1))
        shown = []
        for position in range(first, self.length):
            start = self.starts[position] - self.starts[first]
            if start >= width - 2:
                break
            shown.append(
                (
                    position,
                    x + start,
                    min(self.starts[position + 1] - self.starts[position] - 1, width - start),
                )
            )
        return shown

    def draw_names(
        self, canvas: Canvas, y: int, columns: Sequence[tuple[int, int, int]], current: int = -1
    ) -> None:
        for position, x, width in columns:
            canvas.put(x, y, clip(self.names[position], width), "current" if position == current else "bold")
        if columns and columns[0][0] > 0:
            canvas.put(columns[0][1] - 1, y, "◂", "accent")
        if columns and columns[-1][0] < self.length - 1:
            canvas.put(canvas.width - 1, y, "▸", "accent")

    def draw_output(
        self,
        canvas: Canvas,
        y: int,
        columns: Sequence[tuple[int, int, int]],
        output: Output,
        look: Callable[[int], tuple[str, str]],
        selectable: bool = True,
    ) -> None:
        """`look` gives a position's mark, of one cell or none, and its style."""
        for position, x, width in columns:
            if position < len(output):
                mark, style = look(position)
                text = clip(mark + choice_text(self.scores, position, output[position]), width)
                canvas.put(x, y, text, style, Choice(position, output[position]) if selectable else None)
