"""Small nodes leave no room for messages, so a small pane shows only the surroundings of one variable."""

from dataclasses import dataclass

from explorer.drawing.graphs.beliefs import BeliefStory
from explorer.drawing.graphs.cards import Card, FactorAt
from explorer.drawing.graphs.diagram import GraphDiagram
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.text import clip

LEAST_FOR_CLOSE_UP = 12
_ACROSS, _DOWN = 14, 6
"""From one node to the next."""
_MOST_MESSAGES, _CHART_WIDTH, _BAR_LENGTH = 10, 31, 16


@dataclass
class CloseUp:
    canvas: Canvas
    story: BeliefStory
    index: int
    focus: int

    def draw(self) -> None:
        canvas, story, context = self.canvas, self.story, self.story.context
        width = max(canvas.width, _ACROSS * context.layout.columns - 4)
        height = max(canvas.height, _DOWN * context.layout.rows - 1)
        diagram = context.diagram(width, height, lines=1)
        x, y = diagram.centres[self.focus]
        canvas.pan = (0, 0)  # The selection moves the view.
        canvas.look_at(x, y + 1, width, height)

        links = context.incidence.edges(self.focus, _MOST_MESSAGES)
        messages = {
            link: label for link in links if (label := story.message_label(link, self.index, self.focus))
        }
        near = {self.focus, *(one for link in links for one in context.incidence.scope(link))}
        in_view = {one for one in range(len(story.graph)) if self._shows(diagram, one)}
        # An edge that ran out of the pane would end in nothing, and a node without its edges would look lost.
        kept = {
            factor for factor, scope in diagram.scopes.items() if in_view >= {*scope} or self.focus in scope
        }
        linked = {one for factor in kept for one in diagram.scopes[factor]}

        def card(variable: int) -> Card:
            look = story.node(variable, self.index)
            if variable == self.focus:
                look = look._replace(is_solid=True)
            elif variable not in near:
                look = look._replace(style="dim", is_solid=False)
            return Card(variable, "", "", look)

        def is_gone(factor: FactorAt) -> bool:
            return factor not in kept

        lit = context.factors_at(self.focus)
        diagram.draw(
            canvas, card, messages, lit, gone=is_gone, framed=self.focus, hidden=in_view - linked - near
        )
        if self.index:
            self._draw_change(diagram)

    def _shows(self, diagram: GraphDiagram, variable: int) -> bool:
        (x, y), (across, down) = diagram.corners[variable], diagram.size
        return bool(self.canvas.glyph_at(x, y) and self.canvas.glyph_at(x + across - 1, y + down - 1))

    def _draw_change(self, diagram: GraphDiagram) -> None:
        """The belief before and after: as bars if there is a place for them."""
        story, focus = self.story, self.focus
        state = story.told_state(focus, self.index)
        before, now = (
            float(story.at(one).beliefs[focus, state]) for one in (story.before(self.index), self.index)
        )
        name, sheet = story.context.state(focus, state), Canvas(_CHART_WIDTH, 3)
        chart = BarChart(7, _BAR_LENGTH, "after", label_width=6, is_dense=True)
        chart.draw_row(sheet, 0, Bar(before, "dim", f"{before:.0%}", label="before", label_style="dim"))
        figure = clip(f"{now:.0%} {name}", _CHART_WIDTH - 8 - round(now * _BAR_LENGTH))
        chart.draw_row(sheet, 1, Bar(now, f"{series(state)} bold", figure, label="now", label_style="bold"))
        sheet.put(0, 2, f"(a message over {1 / story.graph.sizes[focus]:.0%} is for it)", "dim")
        if not diagram.paste_near(self.canvas, focus, sheet):
            diagram.label_node(self.canvas, focus, f"{before:.0%} → {now:.0%}", name)
