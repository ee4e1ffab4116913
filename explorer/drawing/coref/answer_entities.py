"""Rival readings of one document: its mentions in their entities' colours, and one link as an arrow."""

from collections.abc import Sequence

from engine.core.case import Case
from engine.core.run import Run
from engine.core.scores import Choice
from explorer.drawing.analysis.answer_figure import AnswerFigure
from explorer.drawing.coref.entity_boxes import EntityBox, draw_entity_boxes
from explorer.drawing.coref.resolution import Resolution
from explorer.drawing.coref.spacing import unspaced_runs
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.marked_text import IN_QUESTION, LinkArrow, MarkedText, SpanLook
from explorer.drawing.primitives.text import clip

_WIDE, _TALL, _WIDE_GAP = 100, 12, 5
_MOST_LINKS = 8
"""A document with more mentions shows only the link in question."""


class AnswerEntities(AnswerFigure):
    legend = "same letter and colour: same person or thing  arrow: refers to"

    def __init__(self, case: Case, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        self.readings = [Resolution(case, run) for run in runs]
        self.texts = [{gap: _text_of(reading, gap) for gap in (1, _WIDE_GAP)} for reading in self.readings]

    def draw(self, canvas: Canvas, answer: int, position: int) -> None:
        reading = self.readings[answer]
        is_short = reading.count <= _MOST_LINKS
        text = self.texts[answer][_WIDE_GAP if is_short and canvas.width >= _WIDE else 1]

        def look(mention: int) -> SpanLook:
            badge = reading.badge(mention)
            if mention == position:
                return IN_QUESTION._replace(line_style=badge.style, label=badge.letter)
            return SpanLook(badge.fill, badge.style, "━", badge.letter)

        others = range(reading.count) if is_short else ()
        links = [
            LinkArrow(one, reading.antecedents[one], reading.badge(one).style, 1 + one % 2)
            for one in others
            if one not in (position, reading.antecedents[one])
        ]
        if reading.antecedents[position] != position:
            links.append(LinkArrow(position, reading.antecedents[position], "current", heavy=True))
        # Under the text go the mentions' scores and the list of entities.
        is_tall = canvas.height >= _TALL
        below = 5 if is_tall else min(1, canvas.height // 4)
        rows, spacing = text.fitted(canvas.width, canvas.height - below, lanes=4)
        pane, top = canvas.child(canvas.width, rows, scrolls=True), (canvas.height - below - rows + 1) // 2
        text.draw(pane, spacing, look, position, links)
        canvas.paste(pane, 0, top, scrolls=pane.content[1] > rows)
        if below:
            self._draw_scores(canvas, answer, position, top + rows - 1 - spacing.underlines, top + rows)
        if is_tall:
            self._draw_entities(canvas, answer, position, top + rows + 2)

    def _draw_scores(self, canvas: Canvas, answer: int, position: int, line: int, y: int) -> None:
        """On row `y`, for those mentions on row `line` that the answers link differently."""
        starts = {
            spot.target.position: spot.x
            for spot in reversed(canvas.spots)
            if spot.y == line and isinstance(spot.target, Choice)
        }
        for mention in sorted(starts, key=lambda one: abs(one - position))[:_MOST_LINKS]:
            if mention != position and len({one.antecedents[mention] for one in self.readings}) == 1:
                continue
            kind = "new entity" if self.readings[answer].antecedents[mention] == mention else "link"
            words = f"{kind} {self.worth(answer, mention):+.2f}"
            x = min(starts[mention], canvas.width - len(words) - 1)
            if all(canvas.is_blank(column, y) for column in range(x - 1, x + len(words) + 1)):
                canvas.put(x, y, words, "current" if mention == position else "")

    def _draw_entities(self, canvas: Canvas, answer: int, position: int, y: int) -> None:
        """A box for each, as many as fit in a row. That of the mention in question always does."""
        reading = self.readings[answer]
        own = reading.members[reading.entities[position]]
        boxes = []
        for members in sorted(reading.members, key=lambda members: (members is not own, len(members) == 1)):
            badge, names = reading.badge(members[0]), [reading.names[one] for one in members]
            boxes.append(
                EntityBox(members[0], names, f"entity {badge.letter}" if badge.letter else "", badge.style)
            )
        draw_entity_boxes(canvas, y, boxes)

    def _quoted(self, mention: int) -> str:
        return f'"{clip(self.readings[0].names[mention], 20)}"'

    def question(self, position: int) -> str:
        return f"who or what is {self._quoted(position)}?"

    def reply(self, answer: int, position: int) -> str:
        antecedent = self.readings[answer].antecedents[position]
        return "a new entity" if antecedent == position else self._quoted(antecedent)

    def worth(self, answer: int, position: int) -> float:
        reading = self.readings[answer]
        choice = reading.output[position] if reading.sees_entities else reading.choices[position]
        return sum(map(reading.scores.value, reading.cells(position, choice)))


def _text_of(reading: Resolution, gap: int) -> MarkedText:
    """Selecting a mention selects its link."""
    spans = [
        span._replace(target=Choice(mention, reading.choices[mention]))
        for mention, span in enumerate(reading.marked_spans())
    ]
    return MarkedText(unspaced_runs(reading.document), spans, max(gap, reading.word_gap))
