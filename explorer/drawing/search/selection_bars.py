"""A moment of a top-K selection: a bar for each slot, a level for the one to beat, and the cut after K."""

from dataclasses import dataclass
from itertools import accumulate

from engine.core.scores import Scores
from engine.inference.search.beam_run import BeamCandidate
from explorer.drawing.analysis.aligned import choice_text
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, number, upright_bar, width_of
from explorer.drawing.search.hypotheses import HypothesisAt, spread
from explorer.drawing.search.selection_replay import SelectionMoment

_MOST_LABELLED, _WIDEST_PITCH, _FOLDED_WIDTH = 24, 14, 12


def candidate_name(scores: Scores, one: BeamCandidate) -> str:
    return choice_text(scores, len(one.output) - 1, one.output[-1])


@dataclass
class SelectionBars:
    canvas: Canvas
    scores: Scores
    moment: SelectionMoment
    k: int
    rival: str
    """What the slot to beat is called."""
    is_heap: bool
    outcome: str
    """What becomes of the slot that is compared."""

    def __post_init__(self) -> None:
        count, room = len(self.moment.slots), self.canvas.width - 2
        dropped = self.moment.ranges[-1]
        # Bars of one column merge into one shape, so those that are out give their room to the rest.
        self.folded = 0
        if dropped.label.startswith("dropped") and 2 * count > room >= 2 * dropped.start + _FOLDED_WIDTH:
            self.folded = dropped.end - dropped.start
            count, room = dropped.start, room - _FOLDED_WIDTH
        self.count = count
        pitch = max(1, min(_WIDEST_PITCH, room // count))
        # What is left over goes to a heap, which would else be too narrow to name.
        wider = max(0, min(2, (room - pitch * count) // self.k)) if pitch < 4 and self.is_heap else 0
        pitches = [pitch + wider if slot < self.k else pitch for slot in range(count)]
        self.widths = [max(1, one - 1) for one in pitches]
        pitches[self.k - 1] = self.widths[self.k - 1] + (1 if pitch < 3 else 3)
        margin = (self.canvas.width - sum(pitches) - (_FOLDED_WIDTH if self.folded else 0)) // 2
        self.xs = list(accumulate(pitches, initial=max(0, margin)))
        self.is_labelled = pitch >= 6 and count <= _MOST_LABELLED
        self.floor = self.canvas.height - (5 if self.is_labelled else 3)
        self.heights = spread([one.score for one in self.moment.slots[:count]])

    def draw(self) -> None:
        canvas, (slots, pair, ranges) = self.canvas, self.moment
        canvas.look_at(self.xs[pair[0]] if pair else 0, 0, self.xs[-1], canvas.height)
        if len(pair) > 1:
            y = self.floor + 1 - len(upright_bar(self.heights[pair[1]], self.floor))
            canvas.put(self.xs[0], y, "┈" * (self.xs[-1] - self.xs[0]), "series3")
        styles = {slot: one.style for one in ranges for slot in range(one.start, one.end)}
        styles |= dict(zip(pair, ("current", "series3"), strict=False))
        for slot in range(self.count):
            self._draw_slot(slot, styles[slot])
        for start, end, label, style in ranges:
            if start < end <= self.count:
                self._draw_bracket(self.xs[start], self.xs[end - 1] + self.widths[end - 1], label, style)
        if self.folded:
            x = self.xs[-1] + 2
            for y, words in enumerate((f"{self.folded:,} lower", "ones were", "dropped"), self.floor - 2):
                canvas.put(x, y, words, "dim")
        # Until the best stand first, a cut would have some of them on its wrong side.
        is_settled = ranges[0].style in ("good", "best") and ranges[0].end >= self.k
        if is_settled and self.k < self.count:
            x = (self.xs[self.k - 1] + self.widths[self.k - 1] + self.xs[self.k]) // 2
            for y in range(1, self.floor + 1):
                canvas.put(x, y, "╎", "bad")
            if not pair:
                canvas.put(x, canvas.height - 2, "▲ the beam's cut", "bad")
        for row, (slot, role) in enumerate(zip(pair, ("", self.rival), strict=False)):
            one = slots[slot]
            words = f"{role}{clip(candidate_name(self.scores, one), 14)} {number(one.score)}"
            self._draw_pointer(
                slot, canvas.height - 2 + row, words if row else words + self.outcome, styles[slot]
            )

    def _draw_slot(self, slot: int, style: str) -> None:
        canvas, one, x, width = self.canvas, self.moment.slots[slot], self.xs[slot], self.widths[slot]
        target = HypothesisAt(one.output)
        for level, glyph in enumerate(upright_bar(self.heights[slot], self.floor)):
            canvas.put(
                x, self.floor - level, glyph * width, style, None if level or self.is_labelled else target
            )
        if self.is_labelled:
            canvas.put_centred(x, width, self.floor + 1, candidate_name(self.scores, one), style, target)
            canvas.put_centred(x, width, self.floor + 2, number(one.score), style)

    def _draw_bracket(self, start: int, end: int, label: str, style: str) -> None:
        width, style = end - start, style.replace("faint", "dim")
        words = next((one for one in (f" {label} ", label, label.split(":")[0]) if len(one) <= width - 2), "")
        if words:
            self.canvas.put(start, 0, f"╭{words.center(width - 2, '─')}╮", style)
        elif len(label) <= width:
            self.canvas.put_centred(start, width, 0, label, style)

    def _draw_pointer(self, slot: int, y: int, words: str, style: str) -> None:
        x = self.xs[slot] + self.widths[slot] // 2
        self.canvas.put(x, y, "▲", style)
        if x + 2 + width_of(words) <= self.canvas.left + self.canvas.width:
            self.canvas.put(x + 2, y, words, style)
        else:
            self.canvas.put_right(x - 1, y, words, style)
