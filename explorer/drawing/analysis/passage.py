"""The text that two answers are about, with the places in question marked."""

from collections.abc import Sequence

from engine.core.case import Case
from engine.core.link_scores import AntecedentScores
from engine.core.scores import Output
from engine.models.coref.model import CorefDetail
from engine.models.linker.lookups import Lookups
from engine.models.sense.use_case import WordUse
from explorer.drawing.analysis.balance import SIDE_STYLES
from explorer.drawing.coref.spacing import unspaced_runs
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.marked_text import IN_QUESTION, MarkedSpan, MarkedText, SpanLook

_WIDEST = 120


class Passage:
    def __init__(
        self, runs: Sequence[Sequence[str]], spans: Sequence[tuple[int, int]], looks: dict[int, SpanLook]
    ) -> None:
        """`looks` are those of the spans in question. The first of them is kept in view."""
        self.text = MarkedText(runs, [MarkedSpan(*span, number) for number, span in enumerate(spans)])
        self.looks = looks

    def rows_in(self, width: int, room: int) -> int:
        return self.text.fitted(min(width, _WIDEST), room, 0)[0] if room > 1 else 0

    def draw(self, canvas: Canvas) -> None:
        pane = canvas.child(min(canvas.width, _WIDEST), canvas.height)
        spacing = self.text.fitted(pane.width, pane.height, 0)[1]
        self.text.draw(pane, spacing, self._look, next(iter(self.looks), 0), is_selectable=False)
        ink = pane.inked()
        canvas.paste(pane, (canvas.width - ink.width) // 2 - ink.x, 0)

    def _look(self, span: int) -> SpanLook:
        return self.looks.get(span, SpanLook("", "dim"))


def passage_of(case: Case, outputs: Sequence[Output], positions: Sequence[int]) -> Passage | None:
    """With these positions in question. None where the answers are drawn on the whole text anyway."""
    detail, scores = case.detail, case.scores
    looks = dict.fromkeys(range(len(positions)), IN_QUESTION)
    if isinstance(detail, WordUse):
        runs = [[word] for word in detail.passage.words]
        return Passage(runs, [(detail.use.start, detail.use.end)], {0: IN_QUESTION})
    if isinstance(detail, Lookups):
        return Passage(
            unspaced_runs(detail.document), [detail.entities[at][0].span for at in positions], looks
        )
    if not isinstance(detail, CorefDetail) or not isinstance(scores, AntecedentScores):
        return None
    marked = dict.fromkeys(positions, IN_QUESTION)
    for output, style in zip(outputs, SIDE_STYLES, strict=True):
        for at in positions:
            marked.setdefault(int(scores.antecedents[at, output[at]]), SpanLook(f"{style} bold", style, "━"))
    edges = list(detail.analysis.pairs.mentions.spans.edges())
    return Passage(
        unspaced_runs(detail.document), [edges[at] for at in marked], dict(enumerate(marked.values()))
    )
