"""Small nodes leave no room for messages, so a small pane shows only one variable and its neighbours."""

from dataclasses import dataclass

from engine.core.arrays import softmax
from engine.inference.graph.incidence import FactorEdge
from explorer.drawing.graphs.beliefs import BeliefStory
from explorer.drawing.graphs.cards import VariableAt
from explorer.drawing.graphs.nodes import draw_node
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.text import clip

LEAST_FOR_CLOSE_UP = 12
_MOST_WEIGHED, _CHART_WIDTH, _LABEL_WIDTH, _LEAST_PITCH, _WIDEST_PITCH = 40, 30, 10, 9, 16


@dataclass
class CloseUp:
    canvas: Canvas
    story: BeliefStory
    index: int
    focus: int

    def __post_init__(self) -> None:
        self.context, self.state = self.story.context, self.story.told_state(self.focus, self.index)
        self.state_name = self.context.state(self.focus, self.state)

    def _belief(self, index: int) -> float:
        return float(self.story.at(index).beliefs[self.focus, self.state])

    def _says(self, link: FactorEdge) -> float:
        return float(softmax(self.story.at(self.index).messages.message(link))[self.state])

    def draw(self) -> None:
        canvas = self.canvas
        graph = canvas.child(canvas.width - _CHART_WIDTH - 1, canvas.height)
        links = sorted(self.context.incidence.edges(self.focus, _MOST_WEIGHED), key=self._says, reverse=True)
        links = links[: max(1, min(graph.width // _LEAST_PITCH, canvas.height - 7))]
        self._draw_senders(graph, links)
        canvas.paste(graph, 0, 0)
        self._draw_product(chart := canvas.child(_CHART_WIDTH, canvas.height), links)
        canvas.paste(chart, graph.width + 1, 0)

    def _draw_senders(self, canvas: Canvas, links: list[FactorEdge]) -> None:
        """The neighbours in a row, each with an arrow down to the variable."""
        pitch = min(_WIDEST_PITCH, canvas.width // max(1, len(links)))
        left, low = (canvas.width - pitch * len(links)) // 2, canvas.height - 4
        for number, link in enumerate(links):
            scope, x = self.context.incidence.scope(link), left + number * pitch
            self._draw_node(canvas, scope[link.place - 1], Area(x + 1, 1, pitch - 3, 2))
            if self.index:
                canvas.line([(x + 3, 3), (x + 3, low - 2)], "current", heavy=True)
                canvas.put(x + 3, low - 2, "▼", "current")
                canvas.put(x + 5, low // 2, f"{self._says(link):.0%}", "current")
                if len(self.state_name) <= pitch - 3:
                    canvas.put(x + 5, low // 2 + 1, self.state_name, "dim")
        width = max(pitch * len(links) - 3, _WIDEST_PITCH)
        x = left + 1 if links[1:] else (canvas.width - width) // 2 - 1
        canvas.box(x - 1, low - 1, width + 2, 4, "current")
        self._draw_node(canvas, self.focus, Area(x, low, width, 2))

    def _draw_node(self, canvas: Canvas, variable: int, place: Area) -> None:
        look, now = self.story.node(variable, self.index), self.story.at(self.index)
        leader = int(now.leaders[variable])
        words = self.context.state(variable, leader)
        if variable == self.focus:
            words = f"{now.beliefs[variable, leader]:.0%} {words}"
            look = look._replace(is_solid=True, marks=look.marks.replace("?", ""))
        if len(words) + 2 <= place.width:
            look = look._replace(letter=words)
        draw_node(canvas, look, place, self.context.name(variable), VariableAt(variable))

    def _draw_product(self, canvas: Canvas, links: list[FactorEdge]) -> None:
        """The terms of the belief as bars, and what they come to."""
        context, degree = self.context, self.context.incidence.degrees[self.focus]
        terms = [("on its own", self._belief(0), "dim")]
        terms += [
            (f"× {context.senders(one)} says", self._says(one), "current") for one in links if self.index
        ]
        note = f"{1 / context.graph.sizes[self.focus]:.0%} would be no opinion"
        if len(links) < degree:
            note = f"{len(links)} of its {degree:,} messages"
        canvas.put(0, 1, clip(f"Is {context.name(self.focus)} {self.state_name}?", canvas.width), "bold")
        canvas.put(0, 2, f"({note})", "dim")
        pitch = 2 if 2 * len(terms) + 6 <= canvas.height else 1
        length = canvas.width - _LABEL_WIDTH - 6
        chart = BarChart(_LABEL_WIDTH + 1, length, "after", label_width=_LABEL_WIDTH, is_dense=True)
        for row, (label, share, style) in enumerate(terms):
            chart.draw_row(canvas, 2 + pitch + row * pitch, Bar(share, style, f"{share:.0%}", label=label))
        y, now = 2 + pitch + len(terms) * pitch, self._belief(self.index)
        canvas.put(0, y, "─ multiplied and rescaled ".ljust(canvas.width, "─"), "dim")
        style = f"{series(self.state)} bold"
        chart.draw_row(canvas, y + 1, Bar(now, style, f"{now:.0%}", label="= now", label_style="bold"))
