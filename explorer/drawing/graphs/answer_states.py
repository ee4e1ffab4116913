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

_MOST_FIGURED, _MOST_TERMS = 6, 3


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

    def _changed(self, answer: int) -> list[int]:
        """The variables on which it differs from the best."""
        pairs = zip(self.outputs[answer], self.outputs[0], strict=True)
        return [variable for variable, (own, best) in enumerate(pairs) if own != best]

    def _lead(self, answer: int, factor: FactorAt) -> float:
        return self._factor_score(answer, factor) - self._factor_score(0, factor)

    def _own_lead(self, answer: int, variable: int) -> float:
        return self._own_score(answer, variable) - self._own_score(0, variable)

    def _leads(self, answer: int) -> dict[FactorAt, float]:
        """What each factor gains on the best answer, if its score is not the same."""
        factors = (factor for one in self._changed(answer) for factor in self.context.factors_at(one))
        return {factor: lead for factor in factors if (lead := self._lead(answer, factor))}

    def turning_points(self, answer: int) -> tuple[str, str]:
        name = self.context.name
        leads = {
            f"in {name(one)}'s own evidence": self._own_lead(answer, one) for one in self._changed(answer)
        }
        for factor, lead in self._leads(answer).items():
            leads[f"between {listed(list(map(name, self._scope(factor))))}"] = lead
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

        (across, down), border = diagram.size, 1 if diagram.is_boxed else 0
        # A compact figure has no scoreboard under it, so its lines tell what was gained and lost.
        is_compact = down <= 3
        leads = self._leads(answer) if is_compact and is_small else {}
        marked = {factor: "best" if lead > 0 else "bad bold" for factor, lead in leads.items()}
        lit = [] if is_compact and is_small else lit
        diagram.draw(canvas, card, {}, lit, marked=marked)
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
            canvas.put(start, y, words, marked.get(factor, "current" if factor in lit else "bold"), factor)
            if factor in leads:
                words = f"{'gains' if leads[factor] > 0 else 'loses'} {_points(abs(leads[factor]))[1:]}"
                left = x - len(words) // 2
                if all(canvas.is_blank(column, y + 1) for column in range(left, left + len(words))):
                    canvas.put(left, y + 1, words, marked[factor])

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

    def summary(self, answer: int, position: int) -> str:
        if self._title(position):
            return self._matches(answer, position)
        if len(self.graph) > MOST_CARDS or len(self.outputs) == 1:
            return ""
        if not answer:
            return f"picks {self.reply(answer, position)} for {self.context.name(position)}"
        terms = [
            *self._leads(answer).values(),
            *(self._own_lead(answer, one) for one in self._changed(answer)),
        ]
        terms = list(filter(None, terms))
        return (
            f"change: {' '.join(map(_points, terms))} = {_points(sum(terms))}"
            if 0 < len(terms) <= _MOST_TERMS
            else ""
        )

    def _matches(self, answer: int, position: int) -> str:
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
