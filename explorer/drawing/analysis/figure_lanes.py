"""Two answers side by side, each as its lab draws it for a comparison."""

from collections.abc import Sequence

from explorer.drawing.analysis.answer_figure import AnswerFigure
from explorer.drawing.analysis.lanes import Lane
from explorer.drawing.analysis.shaped_lanes import ShapedLanes
from explorer.drawing.primitives.canvas import Canvas

_TALLEST = 21


class FigureLanes(ShapedLanes):
    def __init__(self, figure: AnswerFigure, position: int) -> None:
        """The choice at `position` is highlighted."""
        self.figure, self.position, self.legend = figure, position, figure.legend

    def glyph_of(self, mark: str) -> str:
        return ""

    def rows_in(self, lanes: Sequence[Lane], width: int, room: int) -> int:
        fits = width // len(lanes) >= (self.figure.least_columns or width) and room > self.figure.least_rows
        return min(room, _TALLEST) if fits else 0

    def draw(self, canvas: Canvas, lanes: Sequence[Lane]) -> None:
        width = canvas.width // len(lanes)
        for number, lane in enumerate(lanes):
            result = "".join(text for text, _ in lane.results[0])
            title = f" {lane.name}: {result} ".center(width - 2, "─")
            canvas.put(number * width + 1, 0, title, f"{lane.style} bold")
            self.figure.draw(pane := canvas.child(width - 2, canvas.height - 1), number, self.position)
            canvas.paste(pane, number * width + 1, 1)
