"""Rival assignments to one graph: whole if it is small or a grid, and otherwise around one variable."""

from collections.abc import Sequence
from functools import partial

from engine.core.run import Run
from engine.core.scores import Choice
from explorer.drawing.analysis.answer_figure import AnswerFigure
from explorer.drawing.analysis.comparison import listed
from explorer.drawing.graphs.cards import Card, FactorAt
from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.graphs.diagram import GraphDiagram
from explorer.drawing.graphs.layout import MOST_CARDS
from explorer.drawing.graphs.neighbour_list import Neighbour, draw_neighbour_list
from explorer.drawing.graphs.nodes import NodeLook, draw_node
from explorer.drawing.graphs.pixels import PixelImage, draw_images
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.text import clip, number, plural, width_of

_MOST_FIGURED = 6


def _points(score: float) -> str:
    if not score:
        return "0"
    return ("+" if score > 0 else "") + number(score).removesuffix("0")


class AnswerStates(AnswerFigure):
    total_name = "whole graph"
    least_rows, least_columns = 9, 37

    def __init__(self, context: GraphContext, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        self.context, self.graph = context, context.graph
        self.setting = context.introduction.setting
        self.legend = "on a line: what that pair scores  in a box: its own evidence"
        if context.layout.is_grid:
            self.legend = "✗ not as in the best answer  ◆ the pixel in question"
        elif len(self.graph) > MOST_CARDS:
            # Few of its variables are disputed, so the totals differ too little for bars to tell.
            self.most_cards, self.has_bars = 2, False
            self.legend = "thick green: a line that earns points"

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

    def _draw_state(self, canvas: Canvas, answer: int, variable: int, place: Area, points: str = "") -> None:
        """A patch of the state's colour, with its name in the middle."""
        state = self.outputs[answer][variable]
        words = f"{self.context.listed_state(variable, state)} {points}".rstrip()
        for row in range(place.height):
            is_middle = row == (place.height - 1) // 2
            look = NodeLook(words if is_middle else "", series(state), True)
            line = place._replace(y=place.y + row, height=1)
            draw_node(canvas, look, line, target=Choice(variable, state) if is_middle else None)

    def _draw_whole(self, canvas: Canvas, diagram: GraphDiagram, answer: int, position: int) -> None:
        lit, is_small = self.context.factors_at(position), len(diagram.factors) <= _MOST_FIGURED

        def card(variable: int) -> Card:
            style = "current" if variable == position else "bold"
            return Card(variable, self.context.name(variable), style, NodeLook("", ""))

        diagram.draw(canvas, card, {}, lit)
        (across, down), border = diagram.size, 1 if diagram.is_boxed else 0
        is_compact = down <= 3
        for variable, (x, y) in enumerate(diagram.corners):
            margin = border if is_compact else 2 * border
            inside = Area(x + margin, y + 1, across - 2 * margin, down - 1 - border)
            own = self._own_score(answer, variable) if is_small or variable == position else 0.0
            points = _points(own) if own else ""
            state = self.context.listed_state(variable, self.outputs[answer][variable])
            is_inside = is_compact and width_of(f"{state} {points}") <= inside.width
            self._draw_state(canvas, answer, variable, inside, points if is_inside else "")
            if points and border and not is_inside:
                canvas.put_centred(x, across, y + down - 1, f"alone {points}", card(variable).style)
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
            if is_compact:
                self._draw_lead(canvas, answer, factor, x, y + 1)

    def _draw_lead(self, canvas: Canvas, answer: int, factor: FactorAt, middle: int, y: int) -> None:
        """What a factor gains or loses against the best answer, if there is a blank place to say so."""
        lead = self._factor_score(answer, factor) - self._factor_score(0, factor)
        words = f"{'gains' if lead > 0 else 'loses'} {_points(abs(lead))[1:]}"
        left = middle - len(words) // 2
        if abs(lead) > 0.005 and all(canvas.is_blank(x, y) for x in range(left, left + len(words))):
            canvas.put(left, y, words, "best" if lead > 0 else "bad bold")

    def _draw_neighbours(self, canvas: Canvas, answer: int, position: int) -> None:
        neighbours, output = [], self.outputs[answer]
        for link in self.context.incidence.edges(position):
            factor = FactorAt(link.group, link.factor)
            others = [one for one in self._scope(factor) if one != position]
            score, name = self._factor_score(answer, factor), self.context.senders(link)
            words, other = _points(score), others[0] if len(others) == 1 else None
            if other is not None and self._title(position):
                words = f"{'same' if output[other] == output[position] else 'differ'}: {words}"
                name = self._titled(other)
            neighbours.append(Neighbour(other, name, factor, words, score > 0))
        source = "its words" if self._title(position) else "alone"
        own = f"{source}: {_points(self._own_score(answer, position))}"
        draw_state = partial(self._draw_state, canvas, answer)
        draw_neighbour_list(canvas, position, (self._titled(position), own), neighbours, draw_state)

    def move(self, answer: int, position: int) -> str:
        if not self._title(position):
            return ""
        near = {one for factor in self.context.factors_at(position) for one in self._scope(factor)} - {
            position
        }
        alike = [one for one in near if self.outputs[answer][one] == self.outputs[answer][position]]
        return f"matches {len(alike):,} of its {plural(len(near), 'neighbour')}"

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

    def _titled(self, variable: int) -> str:
        return f"{self.context.name(variable)} {self._title(variable)}".rstrip()

    def _title(self, variable: int) -> str:
        return self.context.captions[variable] if self.context.captions else ""

    def reply(self, answer: int, position: int) -> str:
        return f'"{self.context.state(position, self.outputs[answer][position])}"'

    def worth(self, answer: int, position: int) -> float:
        factors = self.context.factors_at(position)
        return self._own_score(answer, position) + sum(self._factor_score(answer, one) for one in factors)
