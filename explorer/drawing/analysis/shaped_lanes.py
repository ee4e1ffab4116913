"""The base of the pictures that draw whole answers in their own shape: as arcs, running text or images."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from explorer.drawing.analysis.lanes import Lane
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import width_of

type Band = tuple[int, Callable[[Canvas], None]]
"""A part of a picture that is stacked with others: its rows, and what draws it."""


class ShapedLanes(ABC):
    """It is made from one output or two, and draws a lane for each of them, in the same order."""

    legend = ""

    def glyph_of(self, mark: str) -> str:
        """How it draws a lane's mark; empty if it does not."""
        return mark

    @abstractmethod
    def rows_in(self, lanes: Sequence[Lane], width: int, room: int) -> int:
        """How many rows it takes, of `room` at most. With 0 it does not fit."""

    @abstractmethod
    def draw(self, canvas: Canvas, lanes: Sequence[Lane]) -> None: ...


def label_width(lanes: Sequence[Lane]) -> int:
    """The columns for the lanes' names and results, with a gap after them."""
    results = [sum(width_of(text) for text, _ in line) for lane in lanes for line in lane.results]
    return max([*results, *(width_of(lane.name) for lane in lanes)]) + 3


def draw_label(canvas: Canvas, x: int, y: int, lane: Lane) -> None:
    """A lane's name, over its results."""
    canvas.put(x, y, lane.name, f"{lane.style} bold")
    for row, line in enumerate(lane.results, y + 1):
        end = x
        for text, style in line:
            end = canvas.put(end, row, text, style)
