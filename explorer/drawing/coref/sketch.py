"""A partial clustering in its text: each decided mention in its entity's colour, with its link."""

from engine.core.cluster_scores import ClusterScores
from engine.core.scores import Output
from engine.models.coref.model import CorefDetail
from explorer.drawing.coref.spacing import unspaced_runs
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.marked_text import (
    IN_QUESTION,
    LinkArrow,
    MarkedSpan,
    MarkedText,
    Spacing,
    SpanLook,
)
from explorer.drawing.primitives.palette import series, tint
from explorer.drawing.search.sketch import Sketch

# The other colours are left to the bars and the marks.
_COLOURS = (3, 6, 5, 7)
_LINKS_DRAWN = 8


class ClusteringSketch(Sketch):
    caption = "Is each mention someone new, or the same as an earlier one?"
    rows = (5, 6)

    def __init__(self, scores: ClusterScores, detail: CorefDetail) -> None:
        self.scores = scores
        spans = [MarkedSpan(*one.span, one.span) for one in detail.analysis.pairs.mentions.spans]
        self.text = MarkedText(unspaced_runs(detail.document), spans)

    def _entity(self, output: Output, mention: int) -> int:
        return output[: self.scores.first_mention(output, mention)].count(0)

    def _colour(self, output: Output, mention: int) -> int:
        return _COLOURS[self._entity(output, mention) % len(_COLOURS)]

    def choice_style(self, output: Output, position: int) -> str:
        return series(self._colour(output, position)) if output[position] else ""

    def draw_output(self, canvas: Canvas, output: Output, asked: int) -> None:
        def look(mention: int) -> SpanLook:
            if mention == asked:
                # In a low pane, the row of its underline has to part the text from the search.
                stroke = IN_QUESTION.stroke if canvas.height > self.rows[0] else ""
                return IN_QUESTION._replace(
                    stroke=stroke, label="?" if stroke and mention >= len(output) else ""
                )
            if mention >= len(output):
                return SpanLook(stroke="")
            colour = self._colour(output, mention)
            return SpanLook(f"{series(colour)} {tint(colour)} bold", stroke="")

        links = [
            LinkArrow(
                mention,
                int(self.scores.antecedents[mention, output[mention]]),
                series(self._colour(output, mention)),
                self._entity(output, mention),
            )
            for mention in range(len(output))[-_LINKS_DRAWN:]
            if output[mention]
        ]
        spacing = Spacing(canvas.height - 2, 1)
        self.text.draw(canvas, spacing, look, min(asked, len(self.scores) - 1), links)
