"""One variable in a box, over a spine from which a scored line goes to each of its neighbours."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from explorer.drawing.graphs.cards import FactorAt
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.text import clip, plural, width_of, wrap

_MOST_NEIGHBOURS, _WIDEST = 5, 72
_TALL, _WIDE = 20, 60


class Neighbour(NamedTuple):
    variable: int | None
    """None for a factor of several other variables."""
    name: str
    factor: FactorAt
    words: str
    """What its line says."""
    is_rewarded: bool


def draw_neighbour_list(
    canvas: Canvas,
    centre: int,
    words: tuple[str, str],
    neighbours: Sequence[Neighbour],
    draw_state: Callable[[int, Area], None],
) -> None:
    """`words` are the variable's name and its own score."""
    is_tall, is_wide = canvas.height >= _TALL, canvas.width >= _WIDE
    width, across = min(_WIDEST, canvas.width - 2), 14 if is_wide else 10
    head = 5 if is_tall else 3
    room = canvas.height - head - (1 if is_tall else 0)
    # On a narrow canvas, a name needs the row under its line.
    least, count = 1 if is_wide else 2, min(len(neighbours), _MOST_NEIGHBOURS)
    if least * count > room or count < len(neighbours):
        room -= 2
        count = max(0, min(count, (room + 1) // least))
    pitch = max(least, min(7, (room + 1) // max(1, count)))
    down = 3 if pitch > 4 else 1
    left, top = (canvas.width - width) // 2, 1 if is_tall else 0
    spine, node_x = left + 2 + across // 2 if is_wide else left + 2, left + width - across - 2
    if is_wide:
        node_x = spine + 22
    rows = [top + head + down - 1 + pitch * row for row in range(count)]

    # The thick lines go last, so that the thin ones do not cut the spine.
    for y, one in sorted(zip(rows, neighbours, strict=False), key=lambda pair: pair[1].is_rewarded):
        style = "best" if one.is_rewarded else "dim"
        canvas.line([(spine, top + head - 1), (spine, y), (node_x - 1, y)], style, heavy=one.is_rewarded)
        label = f" {one.words} "
        canvas.put((spine + node_x + 1 - len(label)) // 2, y, label, style, one.factor)
        if one.variable is not None:
            draw_state(one.variable, Area(node_x, y - down // 2, across, down))
        if is_wide:
            x = node_x + across + 2
            space = canvas.width - x - 3
            for row, line in enumerate(
                wrap(one.name, space)[:2] if pitch > 1 else [clip(one.name, space)], y
            ):
                canvas.put(x, row, line, "italic")
        else:
            canvas.put_right(node_x + across, y + 1 + down // 2, clip(one.name, width - 6), "dim italic")
    if len(neighbours) > count:
        more = f"and {plural(len(neighbours) - count, 'more line')}"
        canvas.put(spine, canvas.height - 1, more, "dim")

    name, own = words
    name = f" {clip(name, width - 6)} "
    canvas.box(left, top, min(width, max(width_of(name) + 4, across + len(own) + 7)), head, "current")
    canvas.put(left + 2, top, name, "current")
    draw_state(centre, Area(left + 2, top + 1, across, head - 2))
    canvas.put(left + across + 4, top + head // 2, own)
