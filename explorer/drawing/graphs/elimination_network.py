"""Variable elimination on a network: filled nodes, beside a table whose cells are the best states."""

from dataclasses import dataclass
from itertools import combinations

from explorer.drawing.graphs.best_states import BestStates
from explorer.drawing.graphs.cards import Card, FactorAt, VariableAt
from explorer.drawing.graphs.elimination_turns import EliminationTurns
from explorer.drawing.graphs.nodes import NodeLook, draw_node, filled
from explorer.drawing.graphs.panes import TALL, graph_pane
from explorer.drawing.graphs.state_key import draw_state_row
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.palette import series, tint
from explorer.drawing.primitives.text import clip, number, plural
from explorer.drawing.search.hypotheses import proportions

_WHOLE_GRAPH_WIDTH, _NARROW_TABLE, _WIDE_TABLE = 150, 43, 52
_NODE_WIDTH, _MOST_NEIGHBOURS, _MOST_STATES, _MARGIN = 8, 3, 3, 13
_CLOSE_UP, _MAP_HEIGHT = (56, 12), 21
_NEW_EDGE = "series3"


@dataclass
class NetworkTurn:
    turns: EliminationTurns
    turn: int
    assigning: bool
    table: BestStates | None

    def __post_init__(self) -> None:
        self.context, self.best = self.turns.context, self.turns.run.best.output
        self.variable, *self.near = self.turns.cliques[self.turn]

    def draw(self, canvas: Canvas, headline: str) -> None:
        is_large = canvas.width >= _WHOLE_GRAPH_WIDTH and canvas.height >= TALL
        page = canvas.child(canvas.width, canvas.height - 3)
        beside = _WIDE_TABLE if is_large else min(_NARROW_TABLE, canvas.width * 3 // 5)
        with graph_pane(page, headline, 0, beside, self._draw_table, above=0 if is_large else 1) as picture:
            if is_large and not self.assigning and picture.height >= _CLOSE_UP[1] + _MAP_HEIGHT:
                self._draw_over_map(picture)
            elif is_large:
                self._draw_graph(picture)
            else:
                self._draw_neighbours(picture)
        canvas.paste(page, 0, 0)
        if is_large and self.assigning:
            draw_state_row(canvas, 1, self.context, "")
        self._draw_passes(canvas, canvas.height - 2)

    def _look(self, variable: int) -> NodeLook:
        own, is_near = self.turns.turn[variable], variable in self.near
        if self.assigning and own >= self.turn:
            state = self.best[variable]
            return NodeLook(self.context.initials[state], series(state), is_near or own == self.turn)
        if self.assigning:
            return NodeLook("?", "dim")
        if own == self.turn:
            return NodeLook("goes", "current", is_solid=True)
        if own < self.turn:
            return NodeLook("·", "faint")
        return NodeLook("stays", "plain", is_solid=True) if is_near else NodeLook("?", "plain")

    def _draw_over_map(self, canvas: Canvas) -> None:
        """The variable and its neighbours, next to their table, and under them where they are."""
        self._draw_neighbours(close := canvas.child(*_CLOSE_UP))
        canvas.paste(close, (canvas.width - close.width) * 2 // 3, 0)
        self._draw_graph(whole := canvas.child(canvas.width, _MAP_HEIGHT - 1))
        canvas.paste(whole, 0, canvas.height - whole.height)
        title = "─ the whole graph, where the faint ones are already removed "
        canvas.put(0, canvas.height - _MAP_HEIGHT, title.ljust(canvas.width, "─"), "dim")

    def _draw_graph(self, canvas: Canvas) -> None:
        diagram, turn_of = self.context.diagram(canvas.width, canvas.height, lines=1), self.turns.turn
        diagram.route_extra([pair for pairs in self.turns.new_edges for pair in pairs])

        def is_cut(factor: FactorAt) -> bool:
            return sum(turn_of[one] >= self.turn for one in diagram.scopes[factor]) < 2

        added = {
            pair: "current" if self.variable in pair else "dim"
            for pairs in self.turns.new_edges[: self.turn]
            for pair in pairs
            if min(map(turn_of.__getitem__, pair)) >= self.turn
            and (self.variable in pair or not self.assigning)
        }
        added |= dict.fromkeys([] if self.assigning else self.turns.new_edges[self.turn], _NEW_EDGE)
        diagram.draw(
            canvas,
            lambda one: Card(one, "", "", self._look(one)),
            {},
            [one for one in self.context.factors_at(self.variable) if not is_cut(one)],
            added,
            None if self.assigning else is_cut,
            framed=self.variable if self.assigning else None,
        )

    def _draw_neighbours(self, canvas: Canvas) -> None:
        """The variable under those that its table is over."""
        shown, width = self.near[:_MOST_NEIGHBOURS], canvas.width - 3
        middle, top, low = width // 2, 2, max(5, min(8, canvas.height - 4))
        pitch = (width - _NODE_WIDTH) // max(1, len(shown) - 1)
        xs = [_NODE_WIDTH // 2 + at * pitch for at in range(len(shown))] if shown[1:] else [middle]
        title = "its neighbours, already chosen" if self.assigning else "the neighbours that it has left"
        if len(shown) < len(self.near):
            title = f"{len(shown)} of its {len(self.near)} neighbours"
        canvas.put_centred(0, width + 1, 0, title if shown else "it has no neighbour left", "dim")
        if not self.assigning:
            for (one, start), (other, end) in combinations(zip(shown, xs, strict=False), 2):
                if end - start == pitch and (one, other) in self.turns.new_edges[self.turn]:
                    canvas.put(start, top, "┄" * pitch, _NEW_EDGE)
                    canvas.put_centred(start, pitch, top + 1, "new edge", _NEW_EDGE)
                elif end - start == pitch:
                    canvas.line([(start, top), (end, top)], "dim")
        for one, x in zip(shown, xs, strict=False):
            canvas.line([(x, top + 1), (x, low - 2), (middle, low - 2), (middle, low)], "current", heavy=True)
            self._draw_node(canvas, one, x, top)
        self._draw_node(canvas, self.variable, middle, low)
        doing = "is chosen now" if self.assigning else "is replaced by this table ▶"
        canvas.put_centred(0, width + 1, low + 2, doing, "current")

    def _draw_node(self, canvas: Canvas, variable: int, middle: int, y: int) -> None:
        look = self._look(variable)
        if self.assigning:
            look = look._replace(letter=self.context.listed_state(variable, self.best[variable]))
        place = Area(middle - _NODE_WIDTH // 2, y, _NODE_WIDTH, 2)
        draw_node(canvas, look, place, self.context.name(variable), VariableAt(variable))

    def _draw_passes(self, canvas: Canvas, y: int) -> None:
        """How far each of the two passes has got."""
        count, half = len(self.turns.cliques), canvas.width // 2
        passes = [
            ("First, remove one by one", count if self.assigning else self.turn + 1, not self.assigning),
            ("Then choose, in reverse", count - self.turn if self.assigning else 0, self.assigning),
        ]
        for x, (words, done, is_now) in zip((0, half + 1), passes, strict=True):
            canvas.put(x, y, clip(f"{words}: {done} of {count}", half - 2), "bold" if is_now else "dim")
            chart = BarChart(x, half - 3, "after", track="·", is_dense=True)
            chart.draw_row(canvas, y + 1, Bar(done / count, "plain" if is_now else "faint"))

    def _draw_table(self, canvas: Canvas) -> None:
        context, table, is_large = self.context, self.table, canvas.height >= TALL
        name, noun = context.name(self.variable), context.introduction.state_noun
        top = 0
        if is_large:
            how = f"While its neighbours are undecided, so is {name}. A table has its answer to every case."
            if self.assigning:
                how = f"Removing {name} left this table. Now that all are removed, the tables are read back."
            top = canvas.paragraph(0, 0, canvas.width, f"{context.introduction.setting} {how}".strip()) + 2
        sheet = canvas.child(canvas.width, canvas.height - top)
        sizes = context.graph.sizes[[self.variable, *self.near]].tolist()
        if not self.turns.run.plan.free[self.variable]:
            state = context.state(self.variable, self.best[self.variable])
            sheet.paragraph(
                0, 0, sheet.width, f"{name} is {context.clamped_as} as {state}: no table is needed."
            )
        elif table is None or len(self.near) > 2 or max(sizes) > _MOST_STATES:
            cases = plural(self.turns.entries[self.turn], "case")
            sheet.paragraph(0, 0, sheet.width, f"The table of {name} has {cases}, too many to draw.")
        elif self.near:
            sheet.put(0, 0, f"The table: the best {noun} of {name}", "bold")
            pitch = 4 if self.assigning else 6
            y = self._draw_cells(sheet, table, pitch if is_large else 2)
            if is_large and self.assigning:
                self._draw_case(sheet, table, y + 1)
            elif len({scores.index(max(scores)) for scores in table.rows.values()}) == 1:
                sheet.put_right(sheet.width - 1, y, "the same one wins in every case", "dim")
        else:
            sheet.put(0, 0, f"The best total score, by {noun} of {name}", "bold")
            self._draw_scores(sheet, table.rows[()], 3, 3)
        canvas.paste(sheet, 0, top)

    def _draw_case(self, canvas: Canvas, table: BestStates, y: int) -> None:
        """The scores behind the cell that the neighbours pick."""
        setting, name = tuple(self.best[one] for one in self.near), self.context.name(self.variable)
        canvas.put(0, y, f"Behind the framed cell: {name}'s scores in that case", "bold")
        self._draw_scores(canvas, table.rows[setting], y + 2, 2)

    def _draw_scores(self, canvas: Canvas, scores: list[float], top: int, pitch: int) -> None:
        chart = BarChart(11, canvas.width - 26, "after", label_width=10, pitch=pitch - 1)
        for state, (score, share) in enumerate(zip(scores, proportions(scores), strict=True)):
            figure = number(score) + (" ◀ best" if score == max(scores) else "")
            label, style = self.context.listed_state(self.variable, state), series(state)
            chart.draw_row(
                canvas, top + pitch * state, Bar(share, style, figure, label=label, label_style=style)
            )

    def _draw_cells(self, canvas: Canvas, table: BestStates, pitch: int) -> int:
        """Rows are the first neighbour's states, and columns the second's. Give the row after them."""
        context, (first, *second) = self.context, self.near
        width = (canvas.width - _MARGIN) // (int(context.graph.sizes[second[0]]) if second else 2)
        top, tall = 5 if second else 4, pitch - 1
        canvas.put(0, top - 2, clip(f"if {context.name(first)} is", _MARGIN - 1), "bold")
        heading = (
            f"and {context.name(second[0])} is" if second else f"{context.name(self.variable)} is best as"
        )
        canvas.put_centred(_MARGIN, canvas.width - _MARGIN if second else width - 1, 2, heading, "bold")
        picked = tuple(self.best[one] for one in self.near)
        for setting, scores in table.rows.items():
            x, y = _MARGIN + (setting[1] * width if second else 0), top + setting[0] * pitch
            places = [(0, _MARGIN - 2, y + tall // 2), (x, width - 1, top - 2)]
            for one, given, (left, room, row) in zip(self.near, setting, places, strict=False):
                style = "current" if self.assigning and given == self.best[one] else ""
                canvas.put_centred(left, room, row, context.listed_state(one, given), style)
            state, is_picked = scores.index(max(scores)), self.assigning and setting == picked
            style = f"dim {tint(state)}" if self.assigning and not is_picked else filled(series(state))
            if is_picked:
                canvas.box(x - 1, y - 1, width + 1, tall + 2, "current")
            for line in range(y, y + tall):
                canvas.put(x, line, " " * (width - 1), style)
            canvas.put_centred(x, width - 1, y + tall // 2, context.listed_state(self.variable, state), style)
        return top + pitch * int(context.graph.sizes[first])
