"""In a graph too large to draw: the variable in question, with the neighbours that its score depends on."""

from engine.core.scores import Output
from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import width_of
from explorer.drawing.search.sketch import Sketch

_MOST_LINKS = 12


class LinksSketch(Sketch):
    rows = (5, 7)

    def __init__(self, context: GraphContext) -> None:
        self.context = context
        noun, state = context.introduction.noun or "variable", context.introduction.state_noun
        self.caption = f"Each {noun} gets a {state} in turn. Those linked to it sway its score."

    def _chip(self, output: Output, variable: int) -> str:
        state = self.context.graph.name_along(output, variable) if variable < len(output) else "?"
        return f" {self.context.name(variable)} = {state} "

    def draw_output(self, canvas: Canvas, output: Output, asked: int) -> None:
        incidence, asked = self.context.incidence, min(asked, len(self.context.graph) - 1)
        near = sorted(
            {one for link in incidence.edges(asked, _MOST_LINKS) for one in incidence.scope(link)} - {asked}
        )
        chips = [self._chip(output, one) for one in near]
        pitch = max(map(width_of, chips), default=0) + (1 if canvas.width < 100 else 6)
        if len(chips) > (room := max(1, canvas.width // pitch)):
            chips[room - 1 :] = [f" {len(chips) - room + 1} more "]
        stem = 1 if canvas.height > self.rows[0] else 0
        top, middle = 1 - stem, canvas.width // 2
        bus, bottom = top + 1 + stem, top + 2 + 2 * stem
        for place, chip in enumerate(chips):
            x = middle + (2 * place + 1 - len(chips)) * pitch // 2
            canvas.line([(x, top), (x, bus), (middle, bus), (middle, bottom)], "dim")
            canvas.put(x - width_of(chip) // 2, top, chip, "strip" if "?" in chip else "strip bold")
        style = "marker" if self.newest_style == "current" else f"{self.newest_style} selected"
        canvas.put_centred(0, canvas.width, bottom, self._chip(output, asked), style)
