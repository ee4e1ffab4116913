"""Whole answers as lanes under the words, each with its name before it and its result after it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.core.chain_scores import ChainScores
from engine.core.scores import Choice, Output, Scores
from explorer.drawing.analysis.aligned import Aligned, choice_text
from explorer.drawing.primitives.canvas import Canvas, Row
from explorer.drawing.primitives.text import clip, width_of

BOXED_HEIGHT = 3
_LEAST_FOR_WORDS, _NARROWEST_WITH_BOXES = 16, 100


class Lane(NamedTuple):
    name: str
    style: str
    output: Output
    mark: Callable[[int], str]
    """The glyph that points out the choice at a position, if it is one to point out."""
    results: Sequence[Row] = ()
    """A few lines."""
    under: Callable[[int], str] | None = None
    """What is written under the choice at a position."""
    length: int = 0
    """How long the output will be, while some of it is still to come."""


class Lanes:
    def __init__(
        self, scores: Scores, outputs: Sequence[Output], narrowest_with_boxes: int = _NARROWEST_WITH_BOXES
    ) -> None:
        self.scores, self._narrowest_with_boxes = scores, narrowest_with_boxes
        self._plain, self._boxed = Aligned(scores, outputs), Aligned(scores, outputs, padding=6)

    def draw(
        self,
        canvas: Canvas,
        lanes: Sequence[Lane],
        pitch: int,
        focus: int,
        *,
        results: tuple[str, int],
        current: int = -1,
        parting: int | None = None,
    ) -> None:
        """The words take row 1, under the mark of any `parting`, and each lane `pitch` rows.

        `results` has the heading of the lanes' results, and their width.
        """
        (heading, right), names = results, max(width_of(lane.name) for lane in lanes) + 2
        room = max(_LEAST_FOR_WORDS, canvas.width - names - right - 2)
        is_tall = pitch >= BOXED_HEIGHT + (1 if lanes[0].under else 0)
        is_boxed = is_tall and canvas.width >= self._narrowest_with_boxes and self._boxed.starts[-1] < room
        aligned = self._boxed if is_boxed else self._plain
        selected = canvas.selected.position if isinstance(canvas.selected, Choice) else focus
        columns = aligned.columns(1, room - 1, selected + canvas.pan[0] // 6, spreading=10 if is_boxed else 3)
        if len(columns) == aligned.length and columns:
            room = columns[-1][1] + columns[-1][2] + 1
        left = max(0, (canvas.width - names - room - right - 1) // 2)
        words, inset = canvas.child(room, canvas.height), 2 if is_boxed else 0
        aligned.draw_names(words, 1, [(at, x + inset, width - inset) for at, x, width in columns], current)
        for number, lane in enumerate(lanes):
            y = 2 + number * pitch + (1 if is_boxed else 0)
            canvas.put(left, y, lane.name, f"{lane.style} bold")
            self._draw_lane(words, y, lane, columns, is_boxed, has_line_under=pitch > 1)
            for line, runs in enumerate(lane.results[:pitch]):
                x = left + names + room + 1
                for text, style in runs:
                    x = canvas.put(x, y + line, text, style)
        canvas.paste(words, left + names, 0)
        canvas.put(left + names + room + 1, 1, heading, "dim")
        for position, x, _ in columns:
            if position == parting:
                canvas.put(left + names + x + inset, 0, "▼ they part here", "current")

    def _draw_blank(self, canvas: Canvas, x: int, y: int, is_boxed: bool) -> None:
        if is_boxed:
            canvas.box(x, y - 1, 7, BOXED_HEIGHT, "faint")
        canvas.put(x + (2 if is_boxed else 0), y, " ? ", "faint" if is_boxed else "strip dim")

    def _draw_lane(
        self,
        canvas: Canvas,
        y: int,
        lane: Lane,
        columns: Sequence[tuple[int, int, int]],
        is_boxed: bool,
        has_line_under: bool,
    ) -> None:
        inset = 2 if is_boxed else 0
        for position, x, width in columns:
            if position >= len(lane.output):
                if position < lane.length:
                    self._draw_blank(canvas, x, y, is_boxed)
                continue
            choice, mark = lane.output[position], lane.mark(position)
            text = clip(mark + choice_text(self.scores, position, choice), width - 2 * inset)
            end = x + width_of(text) + 2 * inset
            if isinstance(self.scores, ChainScores) and position + 1 < len(lane.output):
                canvas.put(end, y, "─" * (x + width + 1 - end), lane.style)
            if is_boxed:
                corners = [(x, y - 1), (end - 1, y - 1), (end - 1, y + 1), (x, y + 1), (x, y - 1)]
                canvas.line(corners, "current" if mark else lane.style, heavy=bool(mark))
            canvas.put(x + inset, y, text, "marker" if mark else lane.style, Choice(position, choice))
            if lane.under and has_line_under:
                figure = lane.under(position)
                canvas.put(
                    x + inset, y + (2 if is_boxed else 1), figure if len(figure) <= width else "", "dim"
                )
