"""Rival assignments to one graph: whole if it is small or a grid, and otherwise around one variable."""

from collections.abc import Sequence

from engine.core.run import Run
from engine.core.scores import Choice
from explorer.drawing.analysis.answer_figure import AnswerFigure
from explorer.drawing.analysis.comparison import listed
from explorer.drawing.graphs.cards import Card, FactorAt
from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.graphs.diagram import GraphDiagram
from explorer.drawing.graphs.layout import MOST_CARDS
from explorer.drawing.graphs.nodes import NodeLook, draw_node
from explorer.drawing.graphs.pixels import PixelImage, draw_images
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.text import clip, number, plural, width_of

_MOST_FIGURED, _MOST_NEIGHBOURS = 6, 5


def _points(score: float) -> str:
    return f"{'+' if score > 0 else ''}{number(score).removesuffix('0')}" if score else "0"


class AnswerStates(AnswerFigure):
    total_name = "whole graph"
    least_rows, least_columns = 9, 37

    def __init__(self, context: GraphContext, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        self.context, self.graph = context, context.graph
        self.setting = context.introduction.setting
        self.legend = "on a line: what that pair scores  alone: its own evidence"
        if context.layout.is_grid:
            self.legend = "✗ not as in the best answer  ◆ the pixel in question"

    def _scope(self, factor: FactorAt) -> list[int]:
        scope: list[int] = self.graph.groups[factor.group].scopes[factor.factor].tolist()
        return scope

    def _factor_score(self, answer: int, factor: FactorAt) -> float:
        states = (self.outputs[answer][one] for one in self._scope(factor))
        return self.graph.value(self.graph.factor_cell(factor.group, factor.factor, states))

    def _own_score(self, answer: int, variable: int) -> float:
        return float(self.graph.unary[variable, self.outputs[answer][variable]])

    def turning_points(self, answer: int) -> tuple[str, str]:
        """Among the factors and own scores of the variables on which it differs from the best."""
        leads: dict[str, float] = {}
        for variable in range(len(self.graph)):
            if self.outputs[answer][variable] == self.outputs[0][variable]:
                continue
            lead = self._own_score(answer, variable) - self._own_score(0, variable)
            leads[f"in {self.context.name(variable)}'s own evidence"] = lead
            for factor in self.context.factors_at(variable):
                place = f"between {listed(list(map(self.context.name, self._scope(factor))))}"
                leads[place] = self._factor_score(answer, factor) - self._factor_score(0, factor)
        gain, loss = (pick(leads, key=leads.__getitem__) for pick in (max, min))
        return gain if leads[gain] > 0 else "", loss

    def draw(self, canvas: Canvas, answer: int, position: int) -> None:
        if self.context.layout.is_grid:
            self._draw_pixels(canvas, answer, position)
            return
        across, down = (6, 2) if canvas.width >= 70 and canvas.height >= 20 else (0, 0)
        pane = canvas.child(canvas.width - 2 * across, canvas.height - down)
        if (
            len(self.graph) <= MOST_CARDS
            and (diagram := self.context.diagram(pane.width, pane.height, 1)).has_cards
        ):
            self._draw_whole(pane, diagram, answer, position)
            canvas.paste(pane, across, down // 2)
        else:
            self._draw_neighbours(canvas, answer, position)

    def _draw_state(self, canvas: Canvas, answer: int, variable: int, place: Area) -> None:
        """A patch of the state's colour, with its name in the middle."""
        state = self.outputs[answer][variable]
        for row in range(place.height):
            is_middle = row == (place.height - 1) // 2
            look = NodeLook(
                self.context.listed_state(variable, state) if is_middle else "", series(state), True
            )
            line = place._replace(y=place.y + row, height=1)
            draw_node(canvas, look, line, target=Choice(variable, state) if is_middle else None)

    def _draw_whole(self, canvas: Canvas, diagram: GraphDiagram, answer: int, position: int) -> None:
        lit, is_small = self.context.factors_at(position), len(diagram.factors) <= _MOST_FIGURED

        def card(variable: int) -> Card:
            style = "current" if variable == position else "bold"
            return Card(variable, self.context.name(variable), style, NodeLook("", ""))

        diagram.draw(canvas, card, {}, lit)
        (across, down), border = diagram.size, 1 if diagram.is_boxed else 0
        for variable, (x, y) in enumerate(diagram.corners):
            inside = Area(x + 2 * border, y + 1, across - 4 * border, down - 1 - border)
            self._draw_state(canvas, answer, variable, inside)
            if border and (is_small or variable == position) and (own := self._own_score(answer, variable)):
                canvas.put_centred(x, across, y + down - 1, f"alone {_points(own)}", card(variable).style)
        for factor in diagram.factors if is_small else lit[:_MOST_FIGURED]:
            (x, y), words = diagram.factors[factor], _points(self._factor_score(answer, factor))
            # It keeps clear of the factor's name, which may be on either side.
            start = x - len(words) // 2
            if canvas.glyph_at(x + 2, y).isalpha():
                start = x + 1 - len(words)
            elif canvas.glyph_at(x - 2, y).isalpha():
                start = x
            elif not canvas.is_blank(start - 1, y):
                start, words = start - 1, f" {words} "
            canvas.put(start, y, words, "current" if factor in lit else "bold", factor)

    def _draw_neighbours(self, canvas: Canvas, answer: int, position: int) -> None:
        """The variable on the left, with a line to each neighbour on the right."""
        context, incidence = self.context, self.context.incidence
        links = list(incidence.edges(position))
        count = min(len(links), _MOST_NEIGHBOURS, max(1, canvas.height - 1))
        pitch = max(1, min(7, (canvas.height - 1) // max(1, count)))
        down, across = 3 if pitch > 3 else 1, max(10, min(14, (canvas.width - 18) // 2))
        left = max(1, (canvas.width - 72) // 2)
        right = canvas.width - left - across
        middle, bus = (canvas.height - 1) // 2, left + across + 2
        for row, link in enumerate(links[:count]):
            y = middle - (count - 1) * pitch // 2 + row * pitch
            others = [one for one in incidence.scope(link) if one != position]
            name = clip(context.senders(link), max(4, (right - bus) // 2 - 1))
            end = canvas.put_right(right - 1, y, name, "bold") - 2
            factor = FactorAt(link.group, link.factor)
            score = self._factor_score(answer, factor)
            canvas.line([(left + across, middle), (bus, middle), (bus, y)], "dim")
            canvas.line([(bus, y), (end, y)], "good" if score > 0 else "dim")
            words = f" {_points(score)} " if end - bus > 10 else _points(score)
            canvas.put((bus + end + 2 - len(words)) // 2, y, words, "bold", factor)
            if len(others) == 1:
                self._draw_state(canvas, answer, others[0], Area(right, y - down // 2, across, down))
                title = clip(self._title(others[0]), right + across - bus - 2) if pitch > 4 else ""
                canvas.put_right(right + across, y + 2, title, "dim italic")
        if len(links) > count:
            more = f"and {plural(len(links) - count, 'more line')}"
            canvas.put_right(right + across, canvas.height - 1, more, "dim")
        canvas.box(left - 1, middle - down // 2 - 1, across + 2, down + 2, "current")
        self._draw_state(canvas, answer, position, Area(left, middle - down // 2, across, down))
        name = f" {clip(context.name(position), across - 2)} "
        canvas.put(left + (across - width_of(name)) // 2, middle - down // 2 - 1, name, "current")
        own = f"alone {_points(self._own_score(answer, position))}"
        canvas.put_centred(left - 1, across + 2, middle + down // 2 + 2, own, "bold")

    def _draw_pixels(self, canvas: Canvas, answer: int, position: int) -> None:
        output, best = self.outputs[answer], self.outputs[0]

        def pixel(variable: int) -> tuple[str, str]:
            ground = " heat3" if output[variable] else ""
            if variable == position:
                return "◆", f"{ground} current"
            if output[variable] != best[variable]:
                return "✗", f"{ground} bad bold"
            return ("█", series(output[variable] - 1)) if output[variable] else ("·", "faint")

        draw_images(canvas, self.context.layout, [PixelImage("", pixel)], 0, position)

    def question(self, position: int) -> str:
        noun = self.context.introduction.state_noun
        if title := self._title(position):
            return f'what is the {noun} of "{clip(title, 30)}"?'
        return f"what is {self.context.name(position)}'s {noun}?"

    def _title(self, variable: int) -> str:
        return self.context.captions[variable] if self.context.captions else ""

    def reply(self, answer: int, position: int) -> str:
        return f'"{self.context.state(position, self.outputs[answer][position])}"'

    def worth(self, answer: int, position: int) -> float:
        factors = self.context.factors_at(position)
        return self._own_score(answer, position) + sum(self._factor_score(answer, one) for one in factors)
