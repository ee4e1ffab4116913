"""A node of the trellis: a strip of text, which a large screen puts in a box."""

from dataclasses import dataclass

from engine.core.scores import Choice
from explorer.drawing.chains.recurrence import slim_bar
from explorer.drawing.chains.trellis_content import Gauge, LabelNode, TrellisContent
from explorer.drawing.chains.trellis_layout import SHARE_WIDTH, TrellisColumns, TrellisRows
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.palette import heat, level_of
from explorer.drawing.primitives.text import bar, clip

_GROUNDS = {"current": "marker", "best": "tint2 best"}
# The deepest shade is kept for what a step is about.
_FAINTEST, _DEEPEST = 0.02, 0.7

_MARKS, _MARKED_WEIGHTS = " ▪", (0.75,)


@dataclass(frozen=True)
class NodePainter:
    canvas: Canvas
    rows: TrellisRows
    columns: TrellisColumns
    content: TrellisContent

    def draw(self, y: int, cell: Choice, name: str, node: LabelNode) -> None:
        canvas, columns, position = self.canvas, self.columns, cell.position
        x, width, lines = columns.x_of(position), columns.width_at(position), self.rows.tall
        inset, look = columns.padding, self._look(node, position)
        if self.rows.is_textbook:
            self._draw_state(y, cell, name, node)
            return
        if self.rows.is_boxed:
            self._draw_box(x, y, width, node)
            x, y, width, lines, inset = x + 1, y + 1, width - 2, lines - 2, inset - 1
        canvas.put(x, y, " " * width, node.style, cell)
        for line in range(lines):
            canvas.put(x, y + line, " " * width, look)
        x, end = x + inset, x + width - inset
        canvas.put(x, y, node.glyph, look)
        if node.glyph == " " and node.weight is not None and not columns.is_open(position):
            # Without colour, this is all that tells how high it scores.
            canvas.put(x, y, _MARKS[level_of(node.weight, _MARKED_WEIGHTS)], look)
        x += 1 + columns.plan.after_glyph
        canvas.put(
            x, y, clip(name, columns.name_width), f"{look} selected" if cell == canvas.selected else look
        )
        if columns.is_open(position):
            for line, gauge in enumerate(node.gauges):
                self._draw_gauge(x + columns.name_width + 1, end, y + line, gauge, look)
        if node.result:
            self._draw_result(x, end, y + lines - 1, node.result, look)

    def _draw_state(self, y: int, cell: Choice, name: str, node: LabelNode) -> None:
        """Its name is on its upper edge, and what its numbers come to on its lower."""
        canvas, columns, look = self.canvas, self.columns, self._look(node, cell.position)
        x, width = columns.x_of(cell.position), columns.width_at(cell.position)
        self._draw_box(x, y, width, node._replace(remark=node.remark if self.rows.is_boxed else ""))
        for row in range(y + 1, y + self.rows.tall - 1):
            canvas.put(x + 1, row, " " * (width - 2), look)
        title = f"{node.glyph} {clip(name, columns.name_width)}".strip()
        canvas.put_centred(x + 1, width - 2, y, f" {title} ", node.style or "bold", cell)
        start, end, top = x + columns.padding, x + width - columns.padding, y + 1 + self.rows.inset
        for row, gauge in enumerate(node.gauges, top):
            self._draw_gauge(start, end, row, gauge, look)
        if node.result and node.result.figure:
            style = f"{node.result.style} bold"
            canvas.put_centred(x + 1, width - 2, y + self.rows.tall - 1, f" {node.result.figure} ", style)
        elif node.result and len(node.gauges) < 2:
            canvas.put(start, top + 1, bar(node.result.length, end - start), f"{look} {node.result.style}")

    def _look(self, node: LabelNode, position: int) -> str:
        """The style of a node's text and ground."""
        is_chart = self.content.has_bars and position == self.content.focus.position
        if node.style == "current" and (is_chart or self.content.gauge_count > 1):
            return "tint4 current"
        if node.style in _GROUNDS:
            return _GROUNDS[node.style]
        if node.weight is not None and not is_chart:
            return heat(max(_FAINTEST, _DEEPEST * node.weight))
        return node.style if self.rows.is_boxed else f"strip {node.style}"

    def _draw_box(self, x: int, y: int, width: int, node: LabelNode) -> None:
        right, bottom = x + width - 1, y + self.rows.tall - 1
        border = "faint" if node.style in ("", "dim") else node.style
        corners = [(x, y), (right, y), (right, bottom), (x, bottom), (x, y)]
        self.canvas.line(corners, border, heavy=node.style in _GROUNDS)
        if node.remark:
            self.canvas.put_centred(x + 1, width - 2, bottom, f" {node.remark} ", node.style or "dim")

    def _draw_gauge(self, x: int, end: int, y: int, gauge: Gauge, look: str) -> None:
        style = f"{look} {gauge.style}"
        self.canvas.put(x, y, gauge.symbol, style)
        x += self.content.symbol_width
        length = end - x - self.content.figure_width - 1
        glyphs = bar if self.rows.spacing > 1 else slim_bar
        self.canvas.put(x, y, glyphs(gauge.length, length) if length > 0 else "", style)
        self.canvas.put_right(end, y, gauge.figure, style)

    def _draw_result(self, x: int, end: int, y: int, result: Gauge, look: str) -> None:
        """In a box it has a line of its own, and so room for a bar."""
        style, length = f"{look} {result.style}", end - x - SHARE_WIDTH - 1
        self.canvas.put(x, y, result.figure, f"{style} bold")
        if self.rows.is_boxed and length > SHARE_WIDTH:
            self.canvas.put(end - length, y, slim_bar(result.length, length), style)
