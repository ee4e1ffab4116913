"""A choice in a large graph: one variable under those of its neighbours that are already chosen."""

from typing import NamedTuple

from engine.core.scores import Output
from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.graphs.nodes import NodeLook, draw_node
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.panel import Part, largest_first
from explorer.drawing.search.sketch import Sketch

_PITCH, _NODE_WIDTH = 16, 12


class _Pull(NamedTuple):
    """A factor that a choice completes."""

    neighbour: int
    score: float


class NeighboursSketch(Sketch):
    rows = (8, 8)

    def __init__(self, context: GraphContext) -> None:
        self.context = context
        self.caption = context.introduction.setting or "Each variable needs a state."

    def question(self, position: int) -> str:
        return f"Which {self.context.introduction.state_noun} for {self.context.full_name(position)}?"

    def _pulls(self, output: Output) -> list[_Pull]:
        graph, incidence, last = self.context.graph, self.context.incidence, len(output) - 1
        pulls = []
        for link in incidence.edges(last):
            if max(scope := incidence.scope(link)) == last:
                cell = graph.factor_cell(link.group, link.factor, [output[one] for one in scope])
                pulls.append(_Pull(scope[link.place - 1], graph.value(cell)))
        return pulls

    def reasons(self, output: Output) -> list[Part]:
        context, last = self.context, len(output) - 1
        parts = [Part("its own evidence", float(context.graph.unary[last, output[last]]))]
        for one, score in self._pulls(output):
            parts.append(
                Part(f"its neighbour {context.name(one)} is {context.state(one, output[one])}", score)
            )
        return largest_first([part for part in parts if part.value])

    def draw_option(self, canvas: Canvas, output: Output) -> None:
        self._draw(canvas, output, f"if {self.context.name(len(output) - 1)} is", "bold")

    def draw_output(self, canvas: Canvas, output: Output, asked: int) -> None:
        self._draw(canvas, output, "this choice ▶", "current")

    def _draw(self, canvas: Canvas, output: Output, label: str, label_style: str) -> None:
        last, low = len(output) - 1, canvas.height - 2
        strongest = sorted(self._pulls(output), key=lambda one: -abs(one.score))
        pulls = sorted(strongest[: max(1, canvas.width // _PITCH - 1)])
        span = max(1, len(pulls)) * _PITCH - (_PITCH - _NODE_WIDTH)
        left = (canvas.width - span) // 2
        if not pulls:
            canvas.put_centred(0, canvas.width, low - 2, "none of its neighbours is chosen yet", "dim")
        for place, (neighbour, score) in enumerate(pulls):
            x, style = left + place * _PITCH, "current" if score else "dim"
            canvas.line([(x + 2, 2), (x + 2, low)], style, heavy=bool(score))
            canvas.put(x + 4, (low + 2) // 2, f"{score:+.2f}" if score else "no help", style)
            self._draw_node(canvas, output, neighbour, Area(x, 1, _NODE_WIDTH, 2))
        self._draw_node(canvas, output, last, Area(left, low, span, 2))
        if pulls:
            canvas.put_right(left - 2, 1, "neighbours,", "dim")
            canvas.put_right(left - 2, 2, "chosen before", "dim")
        canvas.put_right(left - 2, low, label, label_style)

    def _draw_node(self, canvas: Canvas, output: Output, variable: int, place: Area) -> None:
        state = output[variable]
        look = NodeLook(self.context.listed_state(variable, state), series(state), is_solid=True)
        draw_node(canvas, look, place, self.context.name(variable))
