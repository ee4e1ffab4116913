"""Two paths in boxes, with the scores of the transitions in which they differ."""

from collections.abc import Sequence
from functools import partial

from engine.core.chain_scores import ChainScores
from engine.core.scores import Choice, Output
from explorer.drawing.analysis.lanes import BOXED_HEIGHT, Lane, Lanes
from explorer.drawing.analysis.shaped_lanes import ShapedLanes
from explorer.drawing.chains.glossary import span_key
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import score_text, width_of

_MOST_FIGURED = 4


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

    def rows_in(self, lanes: Sequence[Lane], width: int, room: int) -> int:
        heights = (2 + len(lanes) * pitch for pitch in (BOXED_HEIGHT + 2, BOXED_HEIGHT))
        return next((height for height in heights if height <= room), 0)

    def draw(self, canvas: Canvas, lanes: Sequence[Lane]) -> None:
        width = max(sum(width_of(text) for text, _ in lane.results[0]) for lane in lanes)
        pitch, focus = (canvas.height - 2) // len(lanes), self.moves[0] if self.moves else 0
        spaced = [lane._replace(mark=partial(_spaced_mark, lane)) for lane in lanes]
        self.lanes.draw(canvas, spaced, pitch, focus, results=("score", width))
        rows = sorted({spot.y for spot in canvas.spots})
        for at in self.moves[:_MOST_FIGURED]:
            scores = [
                float(self.chain.transitions_into(at)[lane.output[at - 1], lane.output[at]]) for lane in lanes
            ]
            for lane, y, score in zip(lanes, rows, scores, strict=False):
                if min(scores) < max(scores):
                    self._draw_move(
                        canvas, y, Choice(at - 1, lane.output[at - 1]), score, score < max(scores)
                    )

    def _draw_move(self, canvas: Canvas, y: int, start: Choice, score: float, is_lower: bool) -> None:
        """Along the line that leaves a label, or under it if it is short."""
        spot = next((spot for spot in canvas.spots if spot.target == start and spot.y == y), None)
        if spot is None:
            return
        after = range(spot.x + spot.width, canvas.width)
        first = next((x for x in after if canvas.glyph_at(x, y) == "─"), canvas.width)
        length = next((x for x in after if x >= first and canvas.glyph_at(x, y) != "─"), first) - first
        text, style = score_text(score, self.probabilities), "bad bold" if is_lower else "best"
        if length >= len(text) + 4:
            canvas.put(first, y, f" {text} ".center(length, "━"), style)
        elif length:
            canvas.put(first, y, "━" * length, style)
            canvas.put(first + (length - len(text)) // 2, y + 1, text, style)
