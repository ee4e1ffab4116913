"""A hypothesis drawn as the thing that it is, over a search's picture: arcs, linked mentions, or a graph."""

from abc import ABC, abstractmethod
from copy import copy

from engine.core.scores import Output
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.panel import Part

_LEAST_HEIGHT, _TALL = 15, 30


class Sketch(ABC):
    caption: str
    """What the search is deciding, and how to read the sketch."""
    rows: tuple[int, int]
    """Its height in a low pane, and in a tall one."""

    earlier_style, newest_style = "accent", "current"
    """Of the choices before the one in question, and of that one, where it has no colours of its own."""

    @abstractmethod
    def draw_output(self, canvas: Canvas, output: Output, asked: int) -> None:
        """Fill the canvas. The choice at `asked` is in question, unless that is past the last position."""

    def draw_option(self, canvas: Canvas, output: Output) -> None:
        """An output beside others that differ only in their last choice."""
        self.draw_output(canvas, output, len(output) - 1)

    def draw_whole(self, canvas: Canvas, output: Output) -> None:
        """A finished output, with no choice in question."""
        self.draw_output(canvas, output, len(output))

    def question(self, position: int) -> str:
        """What is asked at a position, if it has words of its own for that."""
        return ""

    def reasons(self, output: Output) -> list[Part] | None:
        """The terms of the last choice's score, if it has words of its own for them."""
        return None

    def over_ranking(self) -> Sketch:
        """A copy to stand over a beam or a frontier, which may change its caption and its colours."""
        return copy(self)

    def choice_style(self, output: Output, position: int) -> str:
        """The colour that it gives a choice, if any."""
        return ""

    def draw(self, canvas: Canvas, top: int, output: Output, asked: int) -> int:
        """Under a headline, if the pane has room. Give the first row that is free."""
        if canvas.height < _LEAST_HEIGHT:
            return top
        is_tall = canvas.height >= _TALL
        canvas.put(0, 1, self.caption, "dim")
        sheet = Canvas(canvas.width, self.rows[1 if is_tall else 0])
        self.draw_output(sheet, output, asked)
        sheet.spots.clear()  # It is the search's hypotheses that are selected.
        canvas.paste(sheet, 0, 3 if is_tall else 2)
        return sheet.height + (4 if is_tall else 2)
