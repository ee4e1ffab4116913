"""Generated texts, each whole after its prompt, with the token at which they part."""

from collections.abc import Sequence
from functools import partial

from engine.core.run import first_difference
from engine.core.scores import Choice, Output
from engine.core.text_scores import TextScores
from explorer.drawing.analysis.lanes import Lane
from explorer.drawing.analysis.shaped_lanes import ShapedLanes, draw_label, label_width
from explorer.drawing.generation.prose import RunningText
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import width_of

_WIDEST, _MOST_LINES, _ROOMY, _INSET = 90, 4, 120, 2


class TextLanes(ShapedLanes):
    legend = "highlighted: where they part"

    def __init__(self, scores: TextScores, outputs: Sequence[Output]) -> None:
        self.texts = [RunningText(scores, output) for output in outputs]
        partings = (first_difference(outputs[0], other) for other in outputs if other != outputs[0])
        self.parting = min(partings, default=None)

    def glyph_of(self, mark: str) -> str:
        return ""

    def _text_width(self, lanes: Sequence[Lane], width: int) -> int:
        return max(8, min(_WIDEST, width - label_width(lanes) - 2))

    def rows_in(self, lanes: Sequence[Lane], width: int, room: int) -> int:
        lines = max(text.layout(self._text_width(lanes, width))[-1].line + 1 for text in self.texts)
        least = 1 + max(len(lane.results) for lane in lanes)
        padding = 2 * _INSET if width >= _ROOMY else 1
        pitch = min(room // len(lanes), max(least, min(_MOST_LINES, lines)) + padding)
        return pitch * len(lanes) if pitch >= least else 0

    def draw(self, canvas: Canvas, lanes: Sequence[Lane]) -> None:
        width, pitch = self._text_width(lanes, canvas.width), canvas.height // len(lanes)
        longest = max(one.x + width_of(one.text) for text in self.texts for one in text.layout(width))
        left = max(1, (canvas.width - label_width(lanes) - longest) // 2)
        inset = _INSET if canvas.width >= _ROOMY and pitch > 2 * _INSET + 1 else 0
        for number, (lane, text) in enumerate(zip(lanes, self.texts, strict=True)):
            y = number * pitch + inset
            if inset:
                canvas.box(left - 4, y - inset, label_width(lanes) + longest + 8, pitch, lane.style)
            draw_label(canvas, left, y, lane)
            pane = canvas.child(min(width, longest), max(1, pitch - (2 * inset or 1)))
            self._draw_text(pane, lane, text, width)
            canvas.paste(pane, left + label_width(lanes), y)

    def _draw_text(self, canvas: Canvas, lane: Lane, text: RunningText, width: int) -> None:
        """The line on which they part is the last to be scrolled away."""
        placed = text.layout(width)
        line = next((one.line for one in placed if one.position == self.parting), 0)
        first = max(0, min(line - canvas.height // 2, placed[-1].line + 1 - canvas.height))
        text.draw(canvas, placed, -first, partial(self._style, lane), partial(_choice, lane))
        if placed[-1].line >= first + canvas.height:
            canvas.put(canvas.width - 2, canvas.height - 1, " …", "dim")

    def _style(self, lane: Lane, position: int) -> str:
        return f"{lane.style} selected" if position == self.parting else lane.style


def _choice(lane: Lane, position: int) -> Choice:
    return Choice(position, lane.output[position])
