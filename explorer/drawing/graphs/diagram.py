"""A whole small graph: its variables as cards or nodes, its factors as squares, and the lines between."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import dist
from typing import NamedTuple

from engine.core.factor_graph import FactorGraph
from engine.inference.graph.incidence import FactorEdge
from explorer.drawing.graphs.cards import Card, FactorAt, VariableAt, draw_card, template_looks
from explorer.drawing.graphs.edge_labels import LabelPlaces, Point
from explorer.drawing.graphs.layout import MOST_CARDS, GraphLayout
from explorer.drawing.graphs.nodes import draw_node
from explorer.drawing.graphs.routing import Router
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.text import clip, width_of

MOST_ROWS = 3
_MOST_WIRES = 64
_SPLIT_CARD = (25, 3)
"""The size of a card whose two states share one bar."""
_BRAILLE_BITS = ((1, 8), (2, 16), (4, 32), (64, 128))
_NEARBY = sorted(product(range(-6, 7), range(-4, 5)), key=lambda step: step[0] ** 2 + 4 * step[1] ** 2)


class MessageLabel(NamedTuple):
    """What a factor tells one of its variables."""

    state: str
    share: str
    style: str
    arrow_style: str


class GraphDiagram:
    """A graph laid out for a canvas of one size. Variables are cards if those fit, and otherwise nodes."""

    def __init__(self, graph: FactorGraph, layout: GraphLayout, width: int, height: int, lines: int) -> None:
        """A card has so many `lines` under its title."""
        self.graph, self.width, self.height = graph, width, height
        columns, rows = layout.columns, layout.rows
        across = max((width - 5 * (columns - 1)) // columns, min(9, (width - 3 * (columns - 1)) // columns))
        self.has_cards = len(graph) <= MOST_CARDS and across >= 9 and height >= rows * (lines + 4) - 3
        narrowest_box = 13 if lines > 1 else 12
        self.is_boxed = self.has_cards and across >= narrowest_box and height >= rows * (lines + 5) - 3
        self.is_roomy = self.has_cards or (width >= 11 * columns and height >= 4 * rows)
        if self.is_boxed:
            is_tall = height >= rows * (2 * lines + 10) - 6
            wanted = max(across * 3 // 5, min(across, 17) if lines > 1 else narrowest_box)
            self.size = (min(wanted, 28 if is_tall else 18), 2 * lines + 3 if is_tall else lines + 2)
            if lines == 2 and across >= _SPLIT_CARD[0] + 8 and height < rows * (lines + 7) - 5:
                self.size = _SPLIT_CARD
        elif self.has_cards:
            self.size = (min(across, 16), lines + 1)
        elif self.is_roomy:
            self.size = (7, 2)
        else:
            self.size = (5 if width >= 7 * columns - 2 else 3, 1)
        xs = _spaced(columns, width, self.size[0], 48 if self.has_cards else 14)
        ys = _spaced(rows, height, self.size[1], 15)
        self.corners = [(xs[column], ys[row]) for column, row in layout.slots]
        self.centres = [(x + self.size[0] // 2, y + (self.size[1] - 1) // 2) for x, y in self.corners]
        if self.has_cards:
            self.centres = [(x + self.size[0] // 2, y + self.size[1] // 2) for x, y in self.corners]
        self._taken = {
            (x + dx, y + dy)
            for x, y in self.corners
            for dx in range(self.size[0])
            for dy in range(self.size[1])
        }
        self.scopes = {
            FactorAt(number, factor): scope
            for number, group in enumerate(graph.groups)
            for factor, scope in enumerate(group.scopes.tolist())
        }
        self.factors: dict[FactorAt, Point] = {}
        for factor, scope in self.scopes.items():
            if self.has_cards or len(scope) > 2:
                self.factors[factor] = self._free_middle(scope)
        self._router = Router([Area(*corner, *self.size) for corner in self.corners], width, height)
        self._detours: dict[tuple[int, int], list[Point]] = {}
        self.wires = self._routed([factor for factor in self.scopes if factor not in self.factors])

    def _routed(self, factors: list[FactorAt]) -> dict[FactorAt, list[Point]]:
        """The cells of each factor that is just an edge. Short ones go first, to get the direct ways."""
        if len(factors) > _MOST_WIRES:
            return {}
        pairs = [factor for factor in factors if len(self.scopes[factor]) == 2]
        pairs.sort(key=lambda factor: dist(*self.strokes(factor)[0]))
        return {factor: wire for factor in pairs if (wire := self._router.route(*self.scopes[factor]))}

    def route_extra(self, pairs: Sequence[tuple[int, int]]) -> None:
        """Give wires to edges that will be `added`, which would otherwise cut straight across other nodes."""
        for pair in pairs if len(pairs) <= _MOST_WIRES // 4 else ():
            if pair not in self._detours:
                self._detours[pair] = self._router.route(*pair) or []

    def _free_middle(self, scope: Sequence[int]) -> Point:
        xs, ys = zip(*(self.centres[one] for one in scope), strict=True)
        x, y = sum(xs) // len(scope), sum(ys) // len(scope)
        places = ((x + dx, y + dy) for dx, dy in _NEARBY if 0 <= y + dy < self.height)
        place = next((one for one in places if one not in self._taken), (x, y))
        self._taken.add(place)
        return place

    def strokes(self, factor: FactorAt) -> list[tuple[Point, Point]]:
        """One towards each of its variables."""
        ends = [self.centres[variable] for variable in self.scopes[factor]]
        if factor in self.factors:
            return [(self.factors[factor], end) for end in ends]
        return [(ends[-1], ends[0]), (ends[0], ends[-1])]

    def _draw_edges(self, canvas: Canvas, factors: Iterable[FactorAt], style: str) -> None:
        strokes = []
        for factor in factors:
            if factor in self.wires:
                canvas.line(self.wires[factor], style, heavy=style == "current")
            else:
                strokes += self.strokes(factor)[: None if factor in self.factors else 1]
        self.join(canvas, strokes, style)

    @cached_property
    def _lines(self) -> Canvas:
        sheet = Canvas(self.width, self.height)
        self._draw_edges(sheet, self.scopes, "dim")
        return sheet

    def join(
        self,
        canvas: Canvas,
        strokes: Iterable[tuple[Point, Point]],
        style: str,
        dotted: bool = False,
        heavy: bool = False,
    ) -> None:
        dots: dict[Point, int] = {}
        for start, end in strokes:
            if not dotted and (start[0] == end[0] or start[1] == end[1]):
                canvas.line([start, end], style, heavy)
                continue
            for x, y in _between((2 * start[0], 4 * start[1] + 2), (2 * end[0], 4 * end[1] + 2)):
                dots[x // 2, y // 4] = dots.get((x // 2, y // 4), 0) | _BRAILLE_BITS[y % 4][x % 2]
        for (x, y), bits in dots.items():
            canvas.put(x, y, chr(0x2800 + bits), style)

    def draw(
        self,
        canvas: Canvas,
        card: Callable[[int], Card],
        messages: Mapping[FactorEdge, MessageLabel],
        lit: Iterable[FactorAt] = (),
        added: Mapping[tuple[int, int], str] | None = None,
        gone: Callable[[FactorAt], bool] | None = None,
        framed: int | None = None,
        marked: Mapping[FactorAt, str] = {},
    ) -> None:
        """The first `messages` get the best places. `added` styles extra edges. `gone` factors fade.

        `marked` factors get heavy lines in their styles.
        """
        shown = [factor for factor in self.scopes if not (gone and gone(factor))]
        if gone:
            self._draw_edges(canvas, filter(gone, self.scopes) if self.has_cards else (), "faint")
            self._draw_edges(canvas, shown, "dim")
        else:
            canvas.paste(self._lines, 0, 0)
        self._draw_edges(canvas, lit, "current")
        for factor, style in marked.items():
            self.join(canvas, self.strokes(factor), style, heavy=True)
        if framed is not None:
            self._draw_frame(canvas, framed)
        for (one, other), style in (added or {}).items():
            if wire := self._detours.get((one, other)):
                canvas.line(wire, style, heavy=style != "dim")
            else:
                self.join(canvas, [(self.centres[one], self.centres[other])], style, dotted=True)
        squares = list(filter(self.factors.__contains__, shown))
        # With one template, the legend names it.
        has_names = self.has_cards and not gone and len({group.template for group in self.graph.groups}) > 1
        self._draw_labels(canvas, messages, squares if has_names else [])
        looks = template_looks(self.graph)
        for factor in squares:
            canvas.put(*self.factors[factor], *looks[factor.group], factor)
        for variable, (x, y) in enumerate(self.corners):
            look = card(variable)
            if self.has_cards:
                draw_card(canvas, look, x, y, *self.size, self.is_boxed)
            else:
                name = self.graph.position_name(variable) if self.is_roomy or look.style == "current" else ""
                draw_node(canvas, look.node, Area(x, y, *self.size), name, VariableAt(variable))

    def _draw_frame(self, canvas: Canvas, variable: int) -> None:
        """A frame round a node, if there is room for one between the rows of nodes."""
        (x, y), (across, down) = self.corners[variable], self.size
        rows = {top for _, top in self.corners}
        if not rows & {y - down - 1, y + down + 1}:
            frame = Canvas(across + 2, down + 2)
            frame.box(0, 0, frame.width, frame.height, "current")
            canvas.paste(frame, x - 1, y - 1)

    def label_node(self, canvas: Canvas, variable: int, figures: str, state: str) -> None:
        """Write outside a node's frame, if there is a blank place: with the state if that fits."""
        (x, y), (across, down) = self.corners[variable], self.size
        for words in (f"{figures} {state}", figures):
            width = width_of(words)
            middle = x + (across - width) // 2
            for left, row in (
                (middle, y + down + 1),
                (middle, y - 2),
                (x - 2 - width, y),
                (x + across + 2, y),
            ):
                if all(canvas.is_blank(column, row) for column in range(left, left + width)):
                    canvas.put(left, row, words, "current")
                    return

    def label_pair(self, canvas: Canvas, pair: tuple[int, int], words: str, style: str) -> None:
        """Write beside the middle of the straight line between two variables."""
        line = _between(*(self.centres[one] for one in pair))
        x, y = line[len(line) // 2]
        starts = [(x + 3, y), (x - 2 - width_of(words), y)]
        if start := LabelPlaces(self._taken, self.width, self.height).claim(starts, width_of(words)):
            canvas.put(*start, words, style)

    def _label_wire(
        self, canvas: Canvas, places: LabelPlaces, factor: FactorAt, text: str, style: str
    ) -> None:
        """Write on a wire, as near its middle as there is room, and over no other wire."""
        wire = self.wires.get(factor, []) if self.is_roomy else []
        others = {cell for one, cells in self.wires.items() if one != factor for cell in cells}
        starts = [
            (x - 1, y)
            for _, (x, y) in sorted(enumerate(wire), key=lambda cell: abs(2 * cell[0] + 1 - len(wire)))
            if others.isdisjoint((x - 1 + offset, y) for offset in range(len(text)))
        ]
        if start := places.claim(starts, len(text)):
            canvas.put(*start, text, style)

    def _draw_labels(
        self, canvas: Canvas, messages: Mapping[FactorEdge, MessageLabel], named: Sequence[FactorAt]
    ) -> None:
        arrows = {link: arrow for link in messages if (arrow := self._arrow(link))}
        places = LabelPlaces(self._taken | {point for point, _ in arrows.values()}, self.width, self.height)
        for link, (point, glyph) in arrows.items():
            state, share, style, arrow_style = messages[link]
            words = f"{state} {share}"
            canvas.put(*point, glyph, arrow_style)
            if not self.has_cards:
                self._label_wire(canvas, places, FactorAt(link.group, link.factor), share, arrow_style)
            elif start := places.near_arrow(point, glyph, width_of(words) + 2):
                # Off its line, a label needs an arrow of its own.
                beside = {"▶": f"{words} ▶", "◀": f"◀ {words}"} if start[1] != point[1] else {}
                text = beside.get(glyph, f" {words} ")
                canvas.put(*start, text, style)
        looks = template_looks(self.graph)
        for factor in named:
            name = clip(self.graph.groups[factor.group].template, 14)
            x, y = self.factors[factor]
            if start := places.near_factor((x, y), width_of(name), not canvas.is_blank(x, y - 1)):
                canvas.put(*start, name, looks[factor.group][1])

    def _arrow(self, link: FactorEdge) -> tuple[Point, str] | None:
        """The last free cell of an edge, and the arrow that points along it."""
        factor = FactorAt(link.group, link.factor)
        start, end = self.strokes(factor)[link.place]
        if wire := self.wires.get(factor):
            start, end = (wire[-2], wire[-1]) if link.place else (wire[1], wire[0])
        outside = [point for point in _between(start, end) if point not in self._taken]
        across, down = end[0] - start[0], 2 * (end[1] - start[1])
        horizontal = "▶" if across > 0 else "◀"
        vertical = "▼" if down > 0 else "▲"
        glyph = horizontal if abs(across) > abs(down) else vertical
        return (outside[-1], glyph) if outside else None


def _spaced(count: int, room: int, size: int, widest_gap: int) -> list[int]:
    """Where items start if they are spread evenly about the middle."""
    pitch = min((room - size) / max(1, count - 1), size + widest_gap)
    if pitch >= size + 1:
        pitch = int(pitch)
    start = (room - size - pitch * (count - 1)) / 2
    return [int(start + pitch * at + 0.01) for at in range(count)]


def _between(start: Point, end: Point) -> list[Point]:
    across, down = end[0] - start[0], end[1] - start[1]
    steps = max(abs(across), abs(down), 1)
    return [
        (round(start[0] + across * at / steps), round(start[1] + down * at / steps))
        for at in range(steps + 1)
    ]
