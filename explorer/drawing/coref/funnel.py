"""Stage 1: the funnel from all spans, to those that the parse proposes, to those that the filter keeps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from engine.data.document import Document
from engine.inference.clusters.problem import bell_number
from engine.inference.search.exhaustive import count_text
from engine.learning.candidates import grouped_softmax
from engine.models.coref.mentions import Mentions
from engine.models.coref.model import Analysis
from engine.models.coref.proposal import propose
from explorer.drawing.classifiers.page import draw_terms
from explorer.drawing.classifiers.ranked import RankedRow, draw_ranked
from explorer.drawing.classifiers.text_page import TextPage, quoted
from explorer.drawing.coref.spacing import unspaced_runs
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.marked_text import MarkedSpan, MarkedText, SpanLook
from explorer.drawing.primitives.panel import Panel, Part, feature_parts
from explorer.drawing.primitives.text import bar, percent, plural
from explorer.drawing.story import Move, MoveOption, Story

_STAGES = ("runs of words", "candidates", "mentions")
_QUESTIONS = (
    "Which phrases in this text refer to the same thing?",
    "Which phrases could refer to something?",
    "Which candidates really refer to something?",
)
_PLAN = {
    "Find the mentions": "the phrases that refer to something",
    "Link each one back": "to an earlier mention of the same thing, if there is one",
    "Follow the links": "and gather the mentions into entities",
}
_CANDIDATE = SpanLook("", "accent", "━")
_KEPT, _DROPPED = SpanLook("tint2", "good", "━", is_foremost=True), SpanLook("", "bad", "╌", " dropped ")
_MOST_CANDIDATES = 9


@dataclass(frozen=True)
class Proposed:
    row: int
    """Its number among the filter's choices."""


class FunnelStory(Story):
    def __init__(self, document: Document, analysis: Analysis) -> None:
        self.document, self.finder, self.mentions = document, analysis.model.finder, analysis.pairs.mentions
        candidates = self.mentions.candidates
        self.choices = candidates.choices
        self.spans = dict(zip(candidates.rows.tolist(), candidates.spans.edges(), strict=True))
        scores = self.choices.scores(self.finder.filter)
        self.scores, self.shares = scores, grouped_softmax(scores, self.choices.offsets)[0]
        self.kept = {one.span for one in self.mentions.spans}
        # A span that two heads propose is shown once, under its better score.
        proposed = {self.spans[row]: row for row in sorted(self.spans, key=self.shares.__getitem__)}
        self.proposed = [MarkedSpan(*span, Proposed(proposed[span])) for span in sorted(proposed)]
        runs = unspaced_runs(document)
        self.texts = [MarkedText(runs, []), MarkedText(runs, self.proposed)]
        every = sum(len(sentence) * (len(sentence) + 1) // 2 for sentence in document.sentences)
        self.counts = (every, len(proposed), len(self.kept))
        # Until the mentions are known a span may also be left out, which is like one more mention.
        self.spaces = [bell_text(every + 1), bell_text(len(proposed) + 1), bell_text(len(self.kept))]

    def __len__(self) -> int:
        return len(_STAGES)

    def chapter(self, index: int) -> object:
        return None

    def legend_at(self, index: int) -> str:
        return ("", "━━━ a candidate: it may be a mention", "━━━ kept as a mention  ╌╌╌ dropped")[index]

    def draw(self, canvas: Canvas, index: int) -> None:
        text = self.texts[min(index, 1)]

        def look(number: int) -> SpanLook:
            if index < 2:
                return _CANDIDATE
            return _KEPT if text.spans[number][:2] in self.kept else _DROPPED

        def draw_funnel(pane: Canvas) -> None:
            self._draw_funnel(pane, index)

        page = TextPage(_QUESTIONS[index], text, look, 0, lower_rows=6)
        if index == 2 and self.proposed:
            page.draw(
                canvas,
                lambda pane: draw_ranked(pane, self._judged, _MOST_CANDIDATES, are_rivals=False),
                draw_funnel,
            )
        else:
            page.draw(canvas, draw_funnel, lambda pane: draw_terms(pane, "Three stages", _PLAN))

    def draw_question(self, canvas: Canvas, index: int) -> None:
        move = self.move(index)
        rows = [RankedRow(option.label, option.target) for option in move.options] if move else []
        page = TextPage(_QUESTIONS[index], self.texts[1], lambda _: _CANDIDATE, 0, is_selectable=False)
        page.draw(canvas, lambda pane: draw_ranked(pane, rows))

    @cached_property
    def _judged(self) -> list[RankedRow]:
        """The likeliest first. A few that were dropped are shown, however many were kept."""
        rows = []
        for span in self.proposed:
            assert isinstance(span.target, Proposed)
            share = float(self.shares[span.target.row])
            style, note = "good", "kept"
            if span[:2] not in self.kept:
                style = "bad"
                note = f"dropped: <{percent(self.finder.threshold)}"
                if share >= self.finder.threshold:
                    note = "dropped for a rival"
            text = self.document.text(span[:2])
            rows.append(RankedRow(text, span.target, share, style, note=note, note_style=style))
        rows.sort(key=lambda row: -(row.share or 0.0))
        dropped = [at for at, row in enumerate(rows) if row.style == "bad"][:2]
        return [row._replace(stays=at in dropped) for at, row in enumerate(rows)]

    def _draw_funnel(self, canvas: Canvas, index: int) -> None:
        top = 0
        if canvas.height >= 12:
            canvas.put(2, 0, "Narrowing down what could be a mention", "bold")
            top = 2
        pitch = max(1, min(7 if index < 2 else 5, (canvas.height - top) // len(_STAGES)))
        for stage, (name, count) in enumerate(zip(_STAGES, self.counts, strict=True)):
            y = top + stage * pitch
            if stage > index:
                canvas.put(2, y, f"? {name}", "faint")
                continue
            x = canvas.put(2, y, f"{count:,} {name}", "current" if stage == index else "bold")
            ways = "to group them" if stage == 2 else "to keep some and group them"
            canvas.put(x, y, f": {self.spaces[stage]} ways {ways}", "dim")
            length = bar(count / self.counts[0], canvas.width - 4)
            for row in range(y + 1, y + min(pitch, max(2, pitch - 2))):
                canvas.put(2, row, length, ("dim", "accent", "good")[stage])

    def narrate(self, index: int) -> str:
        count = plural(self.counts[index], ("span", "candidate", "mention")[index])
        words = plural(len(self.document.words), "word")
        dropped = plural(self.counts[1] - self.counts[2], "candidate")
        return (
            f"Any run of words could be a mention: {count} in {words}. That is too many.",
            f"The parse proposes {count}: each noun or pronoun, with some of the words around it.",
            f"A learned filter keeps {count}, and drops {dropped}. A bar is the chance of being one.",
        )[index]

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if not (isinstance(selected, Proposed) and selected.row in self.spans):
            if index:
                least = percent(self.finder.threshold)
                parts = [
                    Part(f"The filter keeps each noun's best candidate, if at least {least} likely."),
                    Part("Select a candidate to see why.", style="dim"),
                ]
            else:
                stages = (
                    "A mention is a phrase that refers to something. Find them, link each one back to an "
                    "earlier one, and follow the links."
                )
                parts = [Part(stages), Part("→ steps on, and space plays.", style="dim")]
            return Panel("from text to entities", parts)
        row = selected.row
        score = Part(
            "score, against 0 for none",
            float(self.scores[row]),
            feature_parts(self.choices.reasons(self.finder.filter, row)),
        )
        return Panel(
            f"{quoted(self.document.text(self.spans[row]), 24)} {percent(self.shares[row])}", [score]
        )

    def facts(self, index: int) -> dict[str, float | str]:
        return dict(zip(("spans", "candidates", "kept"), self.counts, strict=True))

    def status(self, index: int) -> str:
        return f"finding mentions: {self.counts[index]:,}"

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        if index == 2:
            return (Mentions.__init__,), "filter"
        return (propose,), "propose" if index == 1 else ""

    def move(self, index: int) -> Move | None:
        rows = [one.target.row for one in self.proposed[:12] if isinstance(one.target, Proposed)]
        dropped = [row for row in rows if self.spans[row] not in self.kept][:1]
        kept = [row for row in rows if self.spans[row] in self.kept][:3]
        if index != 2 or not (dropped and kept):
            return None
        options = []
        for row in sorted(dropped + kept, key=self.spans.__getitem__):
            fate = "drops" if row in dropped else "keeps"
            reason = f"The filter finds it {percent(self.shares[row])} likely to be a mention, and {fate} it."
            options.append(
                MoveOption(Proposed(row), self.document.text(self.spans[row]), row in dropped, reason)
            )
        return Move("Which of these candidates does the filter drop?", options)


def bell_text(count: int) -> str:
    bell = bell_number(count)
    if bell < 10**15:
        return count_text(bell)
    return f"about 10^{round(math.log10(bell)):,}"
