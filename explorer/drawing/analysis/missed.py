"""A verdict's picture where the mention finder is to blame: what it missed, and the entity that lacks it."""

from engine.core.case import Case
from engine.data.document import Span
from engine.models.coref.model import CorefDetail
from explorer.drawing.analysis.passage import Passage
from explorer.drawing.analysis.shaped_lanes import Band
from explorer.drawing.coref.spacing import unspaced_runs
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.marked_text import SpanLook
from explorer.drawing.primitives.text import clip, width_of

_MISSED = SpanLook("bad selected", "bad bold", "━", "✗ missed", is_foremost=True)
_ENTITY_ROWS, _MOST_PASSAGE_ROWS, _LONGEST, _ROOMY = 6, 12, 22, 120


class MissedMentions:
    def __init__(self, detail: CorefDetail, missed: list[Span]) -> None:
        document, self.missed = detail.document, set(missed)
        entity = next(one for one in document.entities() if any(mention.span == missed[0] for mention in one))
        spans = [mention.span for mention in entity]
        spans.sort(key=lambda span: span != missed[0])
        self.entity = [(span, clip(document.text(span), _LONGEST)) for span in spans]
        found = list(detail.analysis.pairs.mentions.spans.edges())
        looks = dict.fromkeys(range(len(missed)), _MISSED)
        looks |= {
            at: SpanLook("series0 bold", "series0")
            for at, one in enumerate(found, len(missed))
            if one in spans
        }
        self.passage = Passage(unspaced_runs(document), [*missed, *found], looks)

    def bands(self, width: int, room: int) -> list[Band]:
        entity = _ENTITY_ROWS if room >= _ENTITY_ROWS + 4 else 0
        rows = self.passage.rows_in(width, min(_MOST_PASSAGE_ROWS, room - entity - 1))
        return [(rows, self.passage.draw), (entity, self._draw_entity)]

    def _draw_entity(self, canvas: Canvas) -> None:
        """Its mentions in boxes, the missed one first, for as many as fit."""
        canvas.put_centred(0, canvas.width, 0, "In the right answer, these are one entity:", "bold")
        gap, shown = 14 if canvas.width >= _ROOMY else 4, list(self.entity)
        while len(shown) > 1 and sum(width_of(text) + 4 + gap for _, text in shown) > canvas.width + gap:
            shown.pop()
        x = (canvas.width + gap - sum(width_of(text) + 4 + gap for _, text in shown)) // 2
        for number, (span, text) in enumerate(shown):
            style, width = "bad" if span in self.missed else "series0", width_of(text) + 4
            canvas.box(x, 2, width, 3, style)
            canvas.put(x + 2, 3, text, f"{style} bold")
            canvas.put_centred(x - 1, width + 2, 5, "missed" if span in self.missed else "found", style)
            if number:
                is_cut = span in self.missed or shown[number - 1][0] in self.missed
                canvas.put(
                    x - gap, 3, "✗".center(gap, "╌") if is_cut else "─" * gap, "bad" if is_cut else style
                )
            x += width + gap


def missed_mentions(case: Case) -> MissedMentions | None:
    if isinstance(case.detail, CorefDetail) and (missed := case.detail.missed()):
        return MissedMentions(case.detail, missed)
    return None
