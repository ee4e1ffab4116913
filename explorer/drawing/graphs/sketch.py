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
from explorer.drawing.trees.arcs import Arc, stack

_MOST_DRAWN, _WIDEST_NAME, _LINKED_ROWS = 8, 12, 5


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
        if canvas.height >= self.rows[1] or canvas.height < _LINKED_ROWS:
            self._draw_filled(canvas, output, len(output))
            return
        y = canvas.height - 2
        self.draw_output(row := Canvas(canvas.width, self.rows[0]), output, len(output))
        canvas.paste(row, 0, y - 1)
        self._draw_scores(canvas, output, y)

    def _draw_scores(self, canvas: Canvas, output: Output, y: int) -> None:
        """Over a row of all the variables, what each pair's factor gives. Under it, what each gives alone."""
        graph, pitch = self.context.graph, self._pitch()
        pairs = [
            (
                Arc(*sorted(scope)),
                group.template,
                group.tables[group.row(factor)],
                tuple(output[one] for one in scope),
            )
            for group in graph.groups
            for factor, scope in enumerate(group.scopes.tolist())
            if len(scope) == 2
        ]
        levels = stack([arc for arc, *_ in pairs], range(self.count))
        if self.count * pitch > canvas.width or max(levels, default=0) > y:
            return
        left = (canvas.width - self.count * pitch) // 2
        for (arc, name, table, states), level in zip(pairs, levels, strict=True):
            # A higher link stands outside the lower ones.
            start = left + arc.head * pitch + pitch // 2 + 2 - 2 * level
            end = left + arc.dependent * pitch + pitch // 2 - 4 + 2 * level + 1
            score, is_met = float(table[states]), table[states] == table.max()
            style = "good" if is_met else "bad"
            canvas.line([(start, y - 1), (start, y - level), (end, y - level), (end, y - 1)], style)
            canvas.put(start, y - level, "╭", style)
            canvas.put(end, y - level, "╮", style)
            figure = f"{'✓' if is_met else '✗'} {f'{score:+.2g}' if score else 0}"
            ways = [f"{name} {figure}"]
            if is_met and not score:
                ways.insert(0, f" {name} ✓ as they like it: no penalty ")
            words = next((way for way in ways if width_of(way) < end - start), figure)
            canvas.put_centred(start + 1, end - start - 1, y - level, words, style)
        for variable, state in enumerate(output):
            if score := float(graph.unary[variable, state]):
                words = f"leans {self.context.state(variable, state)} {score:+.2g}"
                words = words if score > 0 and width_of(words) < pitch else f"alone {score:+.2g}"
                canvas.put_centred(
                    left + variable * pitch, pitch - 1, y + 1, words, "good" if score > 0 else "bad"
                )

    def _pitch(self) -> int:
        """From one variable of a row to the next."""
        states = [name for names in self.context.graph.states[:1] for name in names] or ["A"]
        name = min(_WIDEST_NAME, width_of(self.context.name(self.count - 1)) + 2)
        return name + max(map(width_of, states)) + 6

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
        pitch = self._pitch()
        room = max(1, min(self.count, canvas.width // pitch))
        first, left = window(asked, self.count, room), (canvas.width - room * pitch) // 2
        for place in range(room):
            card = self._card(output, asked, first + place)
            words = clip(f"{card.title} = {card.rows[0].label}", pitch - 3)
            style = "marker" if first + place == asked else f"{card.style} strip"
            if len(output) == asked == self.count:
                style = filled(card.style)
            canvas.put(left + place * pitch, 1, words.center(pitch - 1), style)
