"""A moment of selection by heap, in rows: for candidates whose names are too long to stand under a column."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.core.scores import Output
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.text import clip, number, width_of
from explorer.drawing.search.hypotheses import HypothesisAt, spread
from explorer.drawing.search.ranked_rows import RowSpacing
from explorer.drawing.search.selection_replay import SelectionMoment

_LEFT, _REMARK, _FIGURE = 4, 15, 9
_MOST_WAITING = 2
OTHER_ROWS = 5
"""Besides the heap's own: its box, a blank, the newcomer, and the counts."""


@dataclass
class HeapRows:
    canvas: Canvas
    moment: SelectionMoment
    k: int
    name: Callable[[Output, int], str]
    """A hypothesis, in at most so many cells."""
    is_over: bool
    note: str | None = None
    """Where names cannot tell rivals apart: a line under the newcomer, in place of those that wait."""
    heading: str = ""
    """For names that are in columns."""
    weakest_style: str = "series3"
    labels_line: bool = False
    """Where the bars are short, the line of the score to beat is hard to follow to its bar."""

    def __post_init__(self) -> None:
        slots, width = self.moment.slots, self.canvas.width
        self.names = [self.name(one.output, width * 11 // 20) for one in slots]
        self.bar_left = _LEFT + max(map(width_of, [self.heading, *self.names])) + 2
        self.length = max(3, width - self.bar_left - _FIGURE - _REMARK - 2)
        # Those that are out, or far down the line, are not drawn, so they must not set the scale.
        self.seen = self.moment.ranges[1].end if self.moment.pair else self.k
        drawn = [*range(self.k), *range(len(slots))[self.seen - 1 : self.seen + _MOST_WAITING]]
        self.shares = dict(zip(drawn, spread([slots[slot].score for slot in drawn]), strict=True))

    def draw(self) -> None:
        canvas, (slots, pair, _) = self.canvas, self.moment
        room = max(1, min(self.k, canvas.height - OTHER_ROWS))
        pitch = max(1, min(3, (canvas.height - OTHER_ROWS) // (room + 2)))
        self.spacing, margin = RowSpacing(min(pitch, 2)), 1 if pitch > 1 else 0
        first = window(pair[0] if pair and pair[0] < self.k else 0, self.k, room)
        top = 1 + margin + (1 if self.heading else 0)
        bottom = top + 1 + margin + (room - 1) * pitch
        canvas.put(_LEFT, top - 1, self.heading, "bold")
        canvas.box(0, 0, canvas.width, bottom + 1, "best" if self.is_over else "accent")
        title = f"the best {self.k}" if self.is_over else f"the heap: the best {self.k} so far"
        canvas.put(2, 0, f" {title} ", "best" if self.is_over else "accent bold")
        if room < self.k:
            canvas.put(2, bottom, f" and {self.k - room:,} more ", "dim")

        is_newcomer = bool(pair) and pair[0] >= self.k
        y = bottom + 2 + margin
        if is_newcomer and len(pair) > 1:
            x = self.bar_left + round(self.shares[pair[1]] * self.length)
            for line in range(top + 1, y + 1):
                canvas.put(x, line, "┊", self.weakest_style)
            if self.labels_line:
                canvas.put(x + 2, y - 1, f"to beat: {number(slots[pair[1]].score)}", self.weakest_style)
        for row, slot in enumerate(range(first, first + room)):
            self._draw_row(top + row * pitch, slot, *self._kept_look(slot))
        seen = self.seen
        if is_newcomer:
            canvas.put(1, y, "▶", "current")
            self._draw_row(y, pair[0], "current", self._verdict())
            y += pitch + margin
        if self.is_over:
            canvas.put(_LEFT, y, f"✗ {len(slots) - self.k:,} rejected, and never put in order", "dim")
            return
        waiting = range(seen, len(slots))[: max(0, min(_MOST_WAITING, (canvas.height - y - 1) // pitch))]
        if self.note is not None:
            canvas.put(_LEFT, y, clip(self.note, canvas.width - _LEFT), "dim")
            waiting, y = range(0), y + (0 if self.heading else 1)
        for slot in waiting:
            self._draw_row(y, slot, "dim", "waits its turn")
            y += pitch
        rejected = seen - self.k - (1 if is_newcomer else 0)
        counts = f"{len(slots) - seen:,} still to come, {rejected:,} rejected earlier"
        canvas.put(_LEFT, min(y, canvas.height - 1), counts, "dim")

    def _kept_look(self, slot: int) -> tuple[str, str]:
        """A row's style, and its remark."""
        slots, pair, _ = self.moment
        if self.is_over:
            return "good", ""
        if slot not in pair:
            return "accent", ""
        if pair[0] >= self.k:
            return f"{self.weakest_style} bold", "◀ the weakest"
        if len(pair) < 2 or slots[pair[0]].score == slots[pair[1]].score:
            return "current", "◀ compared"
        is_weaker = slots[slot].score == min(slots[one].score for one in pair)
        return "current", "◀ weaker" if is_weaker else "◀ stronger"

    def _verdict(self) -> str:
        slots, pair, _ = self.moment
        if len(pair) < 2:
            return "comes next"
        return "▲ beats it: in" if slots[pair[0]].score > slots[pair[1]].score else "✗ rejected"

    def _draw_row(self, y: int, slot: int, style: str, remark: str) -> None:
        canvas, one = self.canvas, self.moment.slots[slot]
        canvas.put(_LEFT, y, self.names[slot], style, HypothesisAt(one.output))
        canvas.put(
            self.bar_left, y, self.spacing.solid * round(self.shares[slot] * self.length) or "▏", style
        )
        end = self.bar_left + self.length + _FIGURE
        canvas.put_right(end, y, number(one.score), style)
        canvas.put(end + 1, y, clip(remark, _REMARK), style)
