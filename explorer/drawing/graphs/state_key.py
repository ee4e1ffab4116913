"""The key to a graph of filled nodes, with how many of them are right."""

from collections.abc import Sequence

from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.graphs.nodes import belief_look, draw_node
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.text import clip

_MOST_STATES = 8


def draw_state_key(canvas: Canvas, context: GraphContext, accuracies: Sequence[float]) -> int:
    """Down a column. `accuracies` are those up to now. Give the row after the key."""
    names = context.shared_states
    if setting := context.introduction.setting:
        y = canvas.paragraph(0, 0, canvas.width, setting) + 1
    pitch = 2 if len(names) < 5 else 1
    for state in range(len(names))[:_MOST_STATES]:
        draw_node(canvas, belief_look(context.initials[state], state, 1.0, False, False), Area(0, y, 3, 1))
        canvas.put(4, y, clip(names[state], canvas.width - 4))
        y += pitch
    if len(names) > _MOST_STATES:
        canvas.put(4, y, f"and {len(names) - _MOST_STATES:,} more", "dim")
        y += 1
    if not accuracies:
        return y + 1
    asked = len(context.truth)
    canvas.put(0, y + 1, f"right, of the {asked:,} unknown:", "bold")
    chart = BarChart(6, canvas.width - 10, canvas.width, label_width=5, track="·", is_dense=True)
    rows = {"start": (accuracies[0], "dim"), "now": (accuracies[-1], "good")}
    for offset, (label, (share, style)) in enumerate(rows.items(), 2):
        chart.draw_row(canvas, y + offset, Bar(share, style, f"{round(share * asked):,}", label=label))
    return y + 5


def draw_state_row(canvas: Canvas, y: int, context: GraphContext, title: str) -> int:
    """Along one row, as many states as fit. Give the column after them."""
    x = canvas.put(0, y, title, "dim") + (2 if title else 0)
    for state, name in enumerate(context.shared_states):
        if x + 8 > canvas.width:
            return canvas.put(x - 1, y, "…", "dim")
        look = belief_look(context.initials[state], state, 1.0, False, False)
        draw_node(canvas, look, Area(x, y, 3, 1))
        x = canvas.put(x + 4, y, clip(name, canvas.width - x - 4), look.style) + 2
    return x - 2
