"""A partial assignment on its graph or, in a low pane, as a row of its variables."""

from engine.core.scores import Output
from explorer.drawing.graphs.cards import Card, StateRow
from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.graphs.links_sketch import LinksSketch
from explorer.drawing.graphs.nodes import NodeLook, filled
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.text import clip, width_of
from explorer.drawing.search.sketch import Sketch

_MOST_DRAWN, _WIDEST_NAME = 8, 12


class AssignmentSketch(Sketch):
    def __init__(self, context: GraphContext) -> None:
        self.context, self.count = context, len(context.graph)
        self.caption = context.introduction.setting
        if self.count > _MOST_DRAWN or not self.caption:  # The setting may speak of lines that are not drawn.
            noun, state = context.introduction.noun or "variable", context.introduction.state_noun
            self.caption = f"Each {noun} gets a {state}, one {noun} after another."
        self.rows = (3, 9 if self.count <= _MOST_DRAWN else 3)

    def over_ranking(self) -> Sketch:
        return LinksSketch(self.context) if self.count > _MOST_DRAWN else super().over_ranking()

    def _card(self, output: Output, asked: int, variable: int) -> Card:
        words, style = "?", "current" if variable == asked else "dim"
        if variable < len(output):
            words = self.context.graph.name_along(output, variable)
            style = style if variable == asked else series(output[variable])
        row = StateRow(words, 0, "", style)
        return Card(variable, self.context.name(variable), style, NodeLook(words[:1], style), [row])

    def draw_option(self, canvas: Canvas, output: Output) -> None:
        self._draw_filled(canvas, output, len(output) - 1)

    def draw_whole(self, canvas: Canvas, output: Output) -> None:
        self._draw_filled(canvas, output, len(output))
        if canvas.height <= self.rows[0]:
            canvas.put(0, 2, self._sum_text(output, canvas.width), "dim")

    def _sum_text(self, output: Output, width: int) -> str:
        """A score's largest terms by name, as far as they fit, and then the rest as one."""
        context, graph = self.context, self.context.graph
        terms = [
            (float(graph.unary[one, state]), f"{context.name(one)}'s {context.state(one, state)}")
            for one, state in enumerate(output)
        ]
        for number, group in enumerate(graph.groups):
            for factor, scope in enumerate(group.scopes.tolist()):
                cell = graph.factor_cell(number, factor, [output[one] for one in scope])
                terms.append((graph.value(cell), f"{group.template} {'-'.join(map(context.name, scope))}"))
        terms = sorted((term for term in terms if term[0]), key=lambda term: -abs(term[0]))
        for named in range(len(terms), 0, -1):
            words = [f"{value:.1f} {name}" for value, name in terms[:named]]
            words += [f"{sum(value for value, _ in terms[named:]):.1f} all else"] if terms[named:] else []
            if width_of(text := "= " + " + ".join(words).replace("+ -", "- ")) <= width:
                return text
        return ""

    def _draw_filled(self, canvas: Canvas, output: Output, asked: int) -> None:
        """The states are filled in their colours, and the factors that the asked one completes are lit."""
        if canvas.height <= self.rows[0]:
            self.draw_output(canvas, output, asked)
            return
        diagram = self.context.diagram(canvas.width, canvas.height, lines=1)

        def card(variable: int) -> Card:
            plain = self._card(output, asked, variable)
            if variable > asked:
                return plain
            words = plain.rows[0].label.center(diagram.size[0] - 4)
            row = StateRow(words, 0, "", filled(series(output[variable])))
            return plain._replace(style="current" if variable == asked else "bold", rows=[row])

        lit = [one for one, scope in diagram.scopes.items() if max(scope) == asked]
        diagram.draw(canvas, card, {}, lit)

    def draw_output(self, canvas: Canvas, output: Output, asked: int) -> None:
        if canvas.height > self.rows[0]:
            diagram = self.context.diagram(min(canvas.width, 100), canvas.height, lines=1)
            diagram.draw(
                sheet := Canvas(diagram.width, diagram.height), lambda one: self._card(output, asked, one), {}
            )
            canvas.paste(sheet, (canvas.width - sheet.width) // 2, 0)
            return
        states = [name for names in self.context.graph.states[:1] for name in names] or ["A"]
        pitch = (
            min(_WIDEST_NAME, width_of(self.context.name(self.count - 1)) + 2)
            + max(map(width_of, states))
            + 6
        )
        room = max(1, min(self.count, canvas.width // pitch))
        first, left = window(asked, self.count, room), (canvas.width - room * pitch) // 2
        for place in range(room):
            card = self._card(output, asked, first + place)
            words = clip(f"{card.title} = {card.rows[0].label}", pitch - 3)
            style = "marker" if first + place == asked else f"{card.style} strip"
            if len(output) == asked == self.count:
                style = filled(card.style)
            canvas.put(left + place * pitch, 1, words.center(pitch - 1), style)
