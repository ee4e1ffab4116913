"""The whole graph, with its messages moving and its beliefs settling."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from explorer.drawing.graphs.belief_panel import in_one_line
from explorer.drawing.graphs.beliefs import BeliefStory
from explorer.drawing.graphs.cards import Card, VariableAt, template_key
from explorer.drawing.graphs.close_up import LEAST_FOR_CLOSE_UP, CloseUp
from explorer.drawing.graphs.diagram import MOST_ROWS
from explorer.drawing.graphs.layout import MOST_CARDS
from explorer.drawing.graphs.panes import PLOT_HEIGHT, PLOT_WIDTH, TALL, graph_pane
from explorer.drawing.graphs.quizzes import largest_shift
from explorer.drawing.graphs.state_key import draw_state_key, draw_state_row
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.panel import Part
from explorer.drawing.primitives.text import width_of
from explorer.drawing.story import Move

_MOST_NUMBERS, _CELLS_FOR_A_MESSAGE = 30, 80
_SIDE_WIDTH, _HIGHEST_PLOT = 34, 16
_HOW = (
    "Each round, every factor tells each of its variables which state the others make likely. "
    "The messages are written on the edges."
)


@dataclass(eq=False)
class MessagesStory(BeliefStory):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.has_brief_inspector = len(self.graph) > MOST_CARDS
        if self.has_brief_inspector:
            self.least_inspector_rows = 0

    def reasons(self, variable: int, state: int, index: int, odds: Part) -> list[Part]:
        parts = super().reasons(variable, state, index, odds)
        return [in_one_line(parts, int(self.graph.sizes[variable]))] if self.has_brief_inspector else parts

    def legend_at(self, index: int) -> str:
        if len(self.graph) > MOST_CARDS:
            wrong = "  ✗ wrong" if self.accuracies else ""
            return f"[ ] {self.context.clamped_as}  ? unsure{wrong}  ▶ message"
        effect = "  ▴▾ the clamp's effect" if self.unclamped else ""
        factors = template_key(self.graph) if effect or len(self.graph.groups) < 3 else "■ factor"
        return f"{factors}  ▶ a factor's message{effect or '  box: a belief'}"

    def draw(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, index, may_zoom=True)

    def draw_question(self, canvas: Canvas, index: int) -> None:
        """The options lie all over the graph."""
        self._draw(canvas, max(0, index - 1), may_zoom=False)

    def _draw(self, canvas: Canvas, index: int, may_zoom: bool) -> None:
        below = above = beside = 0
        draw_other = partial(self.draw_curve, index=index)
        if len(self.graph) > MOST_CARDS and canvas.width >= 140 and canvas.height >= TALL:
            beside, draw_other = _SIDE_WIDTH, partial(self._draw_key, index=index)
        elif len(self.graph) > MOST_CARDS and self.context.shared_states:
            spare = canvas.height - 2 * self.context.layout.rows
            above = 2 if spare > 6 else min(1, max(0, spare))
        elif canvas.height >= TALL and self.context.layout.rows == 1:
            below = canvas.height * 2 // 5
        elif canvas.height >= TALL and canvas.width >= 140:
            beside, draw_other = _SIDE_WIDTH, partial(self._draw_guide, index=index)
        with graph_pane(canvas, self.headline(index), below, beside, draw_other, above) as picture:
            is_close = self._draw_diagram(picture, index, may_zoom)
        tally, y = "", 0
        if self.accuracies and not beside:
            asked = len(self.context.truth)
            tally = f"{round(self.accuracies[index] * asked)}/{asked} right"
        used = width_of(self.headline(index))
        if above:
            y = canvas.height - picture.height - above
            tally = tally.replace(" ", " guesses ")
            used = draw_state_row(canvas, y, self.context, "Close-up." if is_close else "")
        if used + 2 + len(tally) <= canvas.width:
            canvas.put_right(canvas.width, y, tally, "good")

    def _draw_key(self, canvas: Canvas, index: int) -> None:
        self._draw_curve_from(
            canvas, draw_state_key(canvas, self.context, self.accuracies[: index + 1]), index
        )

    def _draw_guide(self, canvas: Canvas, index: int) -> None:
        self._draw_curve_from(canvas, canvas.paragraph(0, 0, canvas.width, _HOW) + 2, index)

    def _draw_curve_from(self, canvas: Canvas, top: int, index: int) -> None:
        if canvas.height - top > PLOT_HEIGHT and canvas.width >= PLOT_WIDTH:
            plot = canvas.child(canvas.width, min(_HIGHEST_PLOT, canvas.height - top))
            self.draw_curve(plot, index)
            canvas.paste(plot, 0, top)

    def _draw_diagram(self, canvas: Canvas, index: int, may_zoom: bool) -> bool:
        """Write all messages on their edges or, of many, those to one variable. True for a close-up."""
        lines = max(1, min(int(self.graph.sizes.max()), MOST_ROWS, _MOST_NUMBERS // len(self.graph)))
        diagram, effects = self.context.diagram(canvas.width, canvas.height, lines), self.effects(index)
        focus = self.focus(index) if 0 < index < len(self) - 1 else -1
        if isinstance(canvas.selected, VariableAt) and canvas.selected.variable < len(self.graph):
            focus = canvas.selected.variable
        if may_zoom and focus >= 0 and not diagram.is_roomy and canvas.height >= LEAST_FOR_CLOSE_UP:
            CloseUp(canvas, self, index, focus).draw()
            return True
        incidence = self.context.incidence
        links = incidence.edges(focus, _MOST_NUMBERS // 3) if focus >= 0 else []
        numbers = incidence.degrees.sum() + np.minimum(self.graph.sizes, lines).sum()
        has_room = incidence.degrees.sum() * _CELLS_FOR_A_MESSAGE <= canvas.width * canvas.height
        if diagram.has_cards and numbers <= _MOST_NUMBERS and has_room:
            links += [link for variable in range(len(self.graph)) for link in incidence.edges(variable)]
        messages = {link: label for link in links if (label := self.message_label(link, index, focus))}
        lit = self.context.factors_at(focus) if focus >= 0 and not diagram.has_cards else []
        named = {one for link in links for one in incidence.scope(link)}

        def card(variable: int) -> Card:
            if diagram.has_cards:
                return self.card(variable, index, focus, effects, lines)
            return Card(variable, "", "current" if variable in named else "", self.node(variable, index))

        diagram.draw(canvas, card, messages, lit, framed=focus if lit else None)
        if lit and index:
            state = self.told_state(focus, index)
            before, now = (self.at(one).beliefs[focus, state] for one in (self.before(index), index))
            diagram.label_node(canvas, focus, f"{before:.0%} → {now:.0%}", self.context.state(focus, state))
        return False

    def move(self, index: int) -> Move | None:
        return largest_shift(self, index)
