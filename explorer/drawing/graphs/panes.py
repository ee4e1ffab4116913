"""The parts of a graph's picture: a headline, the graph itself, and a pane below or beside it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.search.hypotheses import draw_headline

PLOT_WIDTH, PLOT_HEIGHT = 29, 7
TALL = 26
"""From this height on, marks are large."""


@contextmanager
def graph_pane(
    canvas: Canvas,
    headline: str,
    below: int = 0,
    beside: int = 0,
    draw_other: Callable[[Canvas], None] | None = None,
    above: int = 0,
) -> Iterator[Canvas]:
    """The canvas for the graph. The other pane gets `below` rows or `beside` columns, or is left out.

    `above` rows are left blank under the headline.
    """
    top = draw_headline(canvas, headline) + above
    gap = 4 if canvas.width >= 120 else 1
    width, height = canvas.width - beside - gap if beside else canvas.width, canvas.height - top
    graph = canvas.child(width, height - below, scrolls=True)
    yield graph
    canvas.paste(graph, 0, top)
    if draw_other and (below or beside):
        other = canvas.child(beside or canvas.width, below or height)
        draw_other(other)
        canvas.paste(other, canvas.width - other.width, canvas.height - other.height)
