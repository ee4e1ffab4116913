"""A partial tree as arcs over its sentence."""

from engine.core.scores import Output
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.search.sketch import Sketch
from explorer.drawing.trees.arcs import Arc
from explorer.drawing.trees.diagram import Diagram
from explorer.drawing.trees.sentence import ParsedSentence, arcs_of


class TreeSketch(Sketch):
    caption = "Each word needs a head. An arrow runs from a head to its word."
    rows = (5, 9)

    def __init__(self, parse: ParsedSentence) -> None:
        self.length = len(parse.scores)
        self.diagram = Diagram(parse.names, [Arc(*arc) for arc in arcs_of(parse.heads)])

    def draw_output(self, canvas: Canvas, output: Output, asked: int) -> None:
        word = asked + 1
        arcs = [
            Arc(*arc, style=self.newest_style if arc[1] == word else self.earlier_style)
            for arc in arcs_of(output)
        ]
        marker = "marker" if self.newest_style == "current" else f"{self.newest_style} selected"
        styles = dict.fromkeys(range(len(output) + 1, self.length + 1), "dim") | {word: marker}
        # The last row parts it from the search.
        sheet = canvas.child(canvas.width, canvas.height - 1)
        self.diagram.draw(sheet, arcs, min(word, self.length), styles, kept_under=0)
        canvas.paste(sheet, 0, 0)
