"""Two paths in boxes, with the scores of the transitions in which they differ."""

from collections.abc import Sequence
from functools import partial

from engine.core.chain_scores import ChainScores
from engine.core.scores import Choice, Output
from explorer.drawing.analysis.lanes import BOXED_HEIGHT, Lane, Lanes
from explorer.drawing.analysis.shaped_lanes import ShapedLanes, draw_label, label_width
from explorer.drawing.chains.glossary import label_meaning, span_key
from explorer.drawing.primitives.canvas import Area, Canvas, window
from explorer.drawing.primitives.text import score_text, width_of

_MOST_FIGURED = 4
_ROOMY, _NARROWEST_TEXT, _WIDEST_TEXT, _TALL_BOX, _LINE = 130, 11, 17, 7, 13


def _spaced_mark(lane: Lane, position: int) -> str:
    """Against the label O, a cross would read as a letter."""
    return (mark := lane.mark(position)) and f"{mark} "


class PathLanes(ShapedLanes):
    def __init__(self, chain: ChainScores, outputs: Sequence[Output], probabilities: bool) -> None:
        self.chain, self.probabilities, self.lanes = chain, probabilities, Lanes(chain, outputs, 0)
        one, other = outputs
        self.moves = [at for at in range(1, len(one)) if one[at - 1 : at + 1] != other[at - 1 : at + 1]]
        self.legend = span_key([chain.labels[label] for output in outputs for label in output])

    def glyph_of(self, mark: str) -> str:
        return "" if self.legend else mark

    def can_be_large(self, width: int) -> bool:
        """Large boxes leave room for few words, so the differences must lie together."""
        return width >= _ROOMY and (not self.moves or self.moves[-1] - self.moves[0] < 2)

    def rows_in(self, lanes: Sequence[Lane], width: int, room: int) -> int:
        if self.can_be_large(width) and (large := len(lanes) * (_TALL_BOX + 2)) <= room:
            return large
        heights = (2 + len(lanes) * pitch for pitch in (BOXED_HEIGHT + 2, BOXED_HEIGHT))
        return next((height for height in heights if height <= room), 0)

    def draw(self, canvas: Canvas, lanes: Sequence[Lane]) -> None:
        if self.can_be_large(canvas.width) and canvas.height >= len(lanes) * (_TALL_BOX + 2):
            self._draw_large(canvas, lanes)
        else:
            self._draw_small(canvas, lanes)

    def _draw_large(self, canvas: Canvas, lanes: Sequence[Lane]) -> None:
        """Boxes of one size, each with what its label means, for the words around the first difference."""
        side, length = label_width(lanes) + 2, len(self.chain)
        meanings = [label_meaning(label, self.chain.labels) for label in self.chain.labels]
        box = 4 + min(_WIDEST_TEXT, max(_NARROWEST_TEXT, *map(width_of, [*meanings, *self.chain.labels])))
        count = min(length, (canvas.width - side + _LINE) // (box + _LINE))
        first = window(self.moves[0] if self.moves else 0, length, count)
        left = (canvas.width - side - count * (box + _LINE) + _LINE) // 2
        for number, lane in enumerate(lanes):
            top = 2 + number * (_TALL_BOX + 2)
            y = top + _TALL_BOX // 2
            draw_label(canvas, left, y - 1, lane)
            for place, at in enumerate(range(first, first + count)):
                x = left + side + place * (box + _LINE)
                canvas.put_centred(x, box, 0, self.chain.tokens[at], "bold")
                self._draw_box(canvas, Area(x, top, box, _TALL_BOX), lanes, lane, at)
                if place:
                    canvas.put(x - _LINE, y, "─" * _LINE, "faint")
                    self._draw_move(canvas, y, lanes, lane, at)
        canvas.put(left + side - 2, 0, "◂" if first else "", "accent")
        canvas.put(canvas.width - left, 0, "▸" if first + count < length else "", "accent")

    def _draw_box(self, canvas: Canvas, place: Area, lanes: Sequence[Lane], lane: Lane, at: int) -> None:
        """Where the paths differ, it has the label's emission too."""
        choice, differs = Choice(at, lane.output[at]), len({one.output[at] for one in lanes}) > 1
        label, style = self.chain.labels[choice.choice], lane.style if differs else "dim"
        canvas.box(*place, lane.style if differs else "faint")
        x, width, y = place.x + 1, place.width - 2, place.y + place.height // 2 - 1
        text = f" {_spaced_mark(lane, at)}{label} "
        canvas.put_centred(x, width, y, text, "marker" if lane.mark(at) else f"{style} bold", choice)
        canvas.put_centred(x, width, y + 1, label_meaning(label, self.chain.labels), style)
        if differs:
            fit = score_text(self.chain.emissions[choice], self.probabilities)
            canvas.put_centred(x, width, y + 2, f"fits: {fit}", f"{style} bold")

    def _draw_small(self, canvas: Canvas, lanes: Sequence[Lane]) -> None:
        width = max(sum(width_of(text) for text, _ in lane.results[0]) for lane in lanes)
        pitch, focus = (canvas.height - 2) // len(lanes), self.moves[0] if self.moves else 0
        spaced = [lane._replace(mark=partial(_spaced_mark, lane)) for lane in lanes]
        self.lanes.draw(canvas, spaced, pitch, focus, results=("score", width))
        rows = sorted({spot.y for spot in canvas.spots})
        for at in self.moves[:_MOST_FIGURED]:
            for lane, y in zip(lanes, rows, strict=False):
                self._draw_move(canvas, y, lanes, lane, at)

    def _draw_move(self, canvas: Canvas, y: int, lanes: Sequence[Lane], lane: Lane, at: int) -> None:
        """A transition that scores differently on the two paths. A short line has its score under it."""
        moves, start = self.chain.transitions_into(at), Choice(at - 1, lane.output[at - 1])
        scores = [float(moves[one.output[at - 1], one.output[at]]) for one in lanes]
        score = float(moves[start.choice, lane.output[at]])
        spot = next((spot for spot in canvas.spots if spot.target == start and abs(spot.y - y) <= 1), None)
        if spot is None or min(scores) == max(scores):
            return
        after = range(spot.x + spot.width, canvas.width)
        first = next((x for x in after if canvas.glyph_at(x, y) == "─"), canvas.width)
        length = next((x for x in after if x >= first and canvas.glyph_at(x, y) != "─"), first) - first
        text, style = score_text(score, self.probabilities), f"{lane.style} bold"
        if any("✗" in (one.mark(at - 1), one.mark(at)) for one in lanes):
            style = "bad bold" if score < max(scores) else "best"
        if length >= len(text) + 4:
            canvas.put(first, y, f" {text} ".center(length, "━"), style)
        elif length:
            canvas.put(first, y, "━" * length, style)
            canvas.put(first + (length - len(text)) // 2, y + 1, text, style)
