"""Over a search for a clustering: the line of the text whose mention is being decided."""

from engine.core.case import Case
from engine.core.cluster_scores import ClusterScores
from engine.core.scores import Output, Scores
from engine.models.coref.model import CorefDetail
from explorer.drawing.coref.spacing import unspaced_runs
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.marked_text import IN_QUESTION, MarkedSpan, MarkedText, Spacing, SpanLook
from explorer.drawing.primitives.palette import series, tint

# The other colours are left to the bars and the marks.
_COLOURS = (3, 6, 5, 7)
_LEAST_HEIGHT = 15


def has_entities(scores: Scores) -> bool:
    return isinstance(scores, ClusterScores)


def title_width(scores: Scores) -> int:
    """The room that a position's name is sure of. A mention is often several words."""
    return 16 if has_entities(scores) else 6


def _colour(scores: Scores, output: Output, position: int) -> int:
    assert isinstance(scores, ClusterScores)
    return _COLOURS[output[: scores.first_mention(output, position)].count(0) % len(_COLOURS)]


def entity_style(scores: Scores, output: Output, position: int) -> str:
    return series(_colour(scores, output, position))


class MentionLine:
    """It draws nothing for an input with no text, or in a low pane."""

    def __init__(self, case: Case) -> None:
        self.scores, self.text = case.scores, None
        if isinstance(case.detail, CorefDetail) and has_entities(case.scores):
            spans = [MarkedSpan(*one.span, None) for one in case.detail.analysis.pairs.mentions.spans]
            self.text = MarkedText(unspaced_runs(case.detail.document), spans)

    def draw(self, canvas: Canvas, top: int, output: Output, asked: int) -> int:
        """Mentions before the one that is `asked` about have their entity's colour. Give the row after."""
        if self.text is None or canvas.height < _LEAST_HEIGHT:
            return top

        def look(mention: int) -> SpanLook:
            if mention == asked:
                return IN_QUESTION._replace(label="who or what?")
            if mention >= len(output):
                return SpanLook(stroke="")
            colour = _colour(self.scores, output, mention)
            return SpanLook(f"{series(colour)} {tint(colour)} bold", stroke="")

        line = canvas.child(canvas.width, 2)
        self.text.draw(line, Spacing(0, 1), look, min(asked, len(self.scores) - 1), is_selectable=False)
        canvas.paste(line, 0, 2)
        return 5 if canvas.height > 20 else 4
