"""Small nodes leave no room for messages, so a small pane shows only the surroundings of one variable."""

from dataclasses import dataclass

from engine.core.arrays import softmax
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
_MOST_MESSAGES, _CHART_WIDTH, _LABEL_WIDTH = 10, 29, 10


@dataclass
class CloseUp:
    canvas: Canvas
    story: BeliefStory
    index: int
    focus: int

    def draw(self) -> None:
        self._draw_graph(graph := self.canvas.child(self.canvas.width - _CHART_WIDTH - 1, self.canvas.height))
        self.canvas.paste(graph, 0, 0)
        self._draw_votes(chart := self.canvas.child(_CHART_WIDTH, self.canvas.height))
        self.canvas.paste(chart, graph.width + 1, 0)

    def _draw_graph(self, canvas: Canvas) -> None:
        story, context = self.story, self.story.context
        width = max(canvas.width, _ACROSS * context.layout.columns - 4)
        height = max(canvas.height, _DOWN * context.layout.rows - 1)
        diagram = context.diagram(width, height, lines=1)
        links = context.incidence.edges(self.focus, _MOST_MESSAGES)
        near = {self.focus, *(one for link in links for one in context.incidence.scope(link))}
        xs, ys = zip(*(diagram.centres[one] for one in near), strict=True)
        x, y = diagram.centres[self.focus]
        if max(xs) - min(xs) + diagram.size[0] < canvas.width:
            x = (min(xs) + max(xs)) // 2
        if max(ys) - min(ys) + diagram.size[1] < canvas.height:
            y = (min(ys) + max(ys)) // 2
        canvas.look_at(x, y + 1, width, height)

        initial = context.initials[story.told_state(self.focus, self.index)]
        messages = {
            link: label._replace(share=f"{label.share} {initial}")
            for link in links
            if (label := story.message_label(link, self.index, self.focus))
        }
        in_view = {one for one in range(len(story.graph)) if _shows(canvas, diagram, one)}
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
                look = look._replace(is_solid=False)
            return Card(variable, "", "", look)

        def is_gone(factor: FactorAt) -> bool:
            return factor not in kept

        lit = context.factors_at(self.focus)
        diagram.draw(
            canvas,
            card,
            messages,
            lit,
            gone=is_gone,
            framed=self.focus,
            hidden={*range(len(story.graph))} - (in_view & linked) - near,
        )

    def _draw_votes(self, canvas: Canvas) -> None:
        """The terms of the belief as bars, and their product."""
        story, context, focus = self.story, self.story.context, self.focus
        state = story.told_state(focus, self.index)
        links = context.incidence.edges(focus) if self.index else []
        terms = [("on its own", float(story.at(0).beliefs[focus, state]), "dim")]
        for link in links[: canvas.height - 8]:
            says = float(softmax(story.at(self.index).messages.message(link))[state])
            terms.append((f"× {context.senders(link)} says", says, "current"))
        note = f"{1 / story.graph.sizes[focus]:.0%} would be no opinion"
        if len(links) >= len(terms):
            note = f"{len(terms) - 1} of its {len(links):,} messages"
        canvas.put(0, 1, f"({note})", "dim")
        title = f"Is {context.name(focus)} {context.state(focus, state)}?"
        canvas.put(0, 0, clip(title, canvas.width), "bold")
        pitch = 2 if 2 * len(terms) + 6 <= canvas.height else 1
        chart = BarChart(
            _LABEL_WIDTH + 1,
            canvas.width - _LABEL_WIDTH - 6,
            "after",
            label_width=_LABEL_WIDTH,
            is_dense=True,
        )
        for row, (label, share, style) in enumerate(terms):
            chart.draw_row(canvas, 3 + row * pitch, Bar(share, style, f"{share:.0%}", label=label))
        y = 3 + len(terms) * pitch
        before, now = (
            float(story.at(one).beliefs[focus, state]) for one in (story.before(self.index), self.index)
        )
        canvas.put(0, y, "─ multiplied and rescaled ".ljust(canvas.width, "─"), "dim")
        chart.draw_row(
            canvas, y + 1, Bar(now, f"{series(state)} bold", f"{now:.0%}", label="now", label_style="bold")
        )
        chart.draw_row(canvas, y + 2, Bar(before, "dim", f"{before:.0%}", label="before", label_style="dim"))


def _shows(canvas: Canvas, diagram: GraphDiagram, variable: int) -> bool:
    (x, y), (across, down) = diagram.corners[variable], diagram.size
    return bool(canvas.glyph_at(x, y) and canvas.glyph_at(x + across - 1, y + down - 1))
