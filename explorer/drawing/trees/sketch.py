"""A partial tree as arcs over its sentence."""

from engine.core.scores import Output
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.search.sketch import Sketch
from explorer.drawing.trees.arcs import Arc
from explorer.drawing.trees.diagram import Diagram
from explorer.drawing.trees.sentence import ParsedSentence, arcs_of

_LARGE = 14
"""From this height on, its words have boxes."""


class TreeSketch(Sketch):
    caption = "Each word needs a head. An arrow runs from a head to its word."
    rows = (5, 9)

    def __init__(self, parse: ParsedSentence) -> None:
        self.length, self.names = len(parse.scores), parse.names
        self.diagram = Diagram(parse.names, [Arc(*arc) for arc in arcs_of(parse.heads)])

    def draw_output(self, canvas: Canvas, output: Output, asked: int) -> None:
        word, is_large = asked + 1, canvas.height >= _LARGE
        arcs = [Arc(*arc, style=self.earlier_style, heavy=is_large) for arc in arcs_of(output)]
        arcs = [arc._replace(style=self.newest_style) if arc.dependent == word else arc for arc in arcs]
        marker = "marker" if self.newest_style == "current" else f"{self.newest_style} selected"
        styles = dict.fromkeys(range(len(output) + 1, self.length + 1), "dim")
        styles[word] = self.newest_style if is_large else marker
        # The last row parts it from the search.
        sheet = canvas.child(canvas.width, canvas.height - 1)
        # A large one fills its rows. A small one keeps room for the arcs to come, so that no word moves.
        diagram = Diagram(self.names, arcs) if is_large else self.diagram
        diagram.draw(sheet, arcs, min(word, self.length), styles, kept_under=0)
        canvas.paste(sheet, 0, 0)
