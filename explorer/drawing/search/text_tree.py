"""The texts on A*'s frontier as a tree of their tokens, which grows to the right."""

from collections.abc import Sequence

from engine.core.scores import Output, Scores
from explorer.drawing.analysis.aligned import text_along
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, width_of

_WIDEST_TOKEN, _LINK, _BOX = 10, 4, 4
_START = "start"


def draw_text_tree(canvas: Canvas, scores: Scores, waiting: Sequence[Output], taken: Output) -> None:
    """If the texts are long, only the tokens around the end of the one `taken` show."""
    leaves = sorted(waiting or [taken], key=lambda leaf: _places(leaf, waiting))
    rows: dict[Output, int] = {}
    for place, leaf in enumerate(leaves):
        for depth in range(len(leaf) + 1):
            rows.setdefault(leaf[:depth], 3 + place * max(3, (canvas.height - 2) // len(leaves)))
    names = {
        node: clip(text_along(scores, node, len(node) - 1), _WIDEST_TOKEN) if node else _START
        for node in rows
    }
    xs, widths = [0], []
    for depth in range(max(map(len, rows)) + 1):
        widths.append(max(width_of(name) for node, name in names.items() if len(node) == depth) + _BOX)
        xs.append(xs[-1] + widths[-1] + _LINK)
    canvas.look_at(xs[min(len(taken), len(widths) - 1)], 0, xs[-1] - _LINK, canvas.height)
    canvas.put(canvas.left, 0, "the texts so far", "dim")
    for node in sorted(rows, key=lambda one: _style(one, taken, waiting) != "accent"):
        x, y, style = xs[len(node)], rows[node], _style(node, taken, waiting)
        if node:
            fork, above = x - _LINK // 2 - 1, rows[node[:-1]]
            canvas.line([(x - _LINK, above), (fork, above), (fork, y), (x - 1, y)], style)
        canvas.box(x, y - 1, widths[len(node)], 3, style)
        canvas.put(x + _BOX // 2, y, names[node], style)


def _places(leaf: Output, waiting: Sequence[Output]) -> list[int]:
    """At each depth, the rank of the best text that goes the same way, so that no lines cross."""
    return [
        next((rank for rank, other in enumerate(waiting) if other[:depth] == leaf[:depth]), 0)
        for depth in range(1, len(leaf) + 1)
    ]


def _style(node: Output, taken: Output, waiting: Sequence[Output]) -> str:
    if taken[: len(node)] == node:
        return "current"
    return "good" if node[:-1] == taken and node in waiting else "accent"
