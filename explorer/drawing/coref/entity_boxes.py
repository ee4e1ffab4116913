"""Entities as a row of boxes, each holding the mentions that name it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, width_of

_NARROWEST, _GAP = 16, 3


class EntityBox(NamedTuple):
    first: int
    """Its first mention, by which the boxes are put in order."""
    names: Sequence[str]
    title: str
    style: str


def draw_entity_boxes(canvas: Canvas, y: int, boxes: Iterable[EntityBox]) -> None:
    """In three rows, as many of the first as fit."""
    shown, room = [], canvas.width
    for box in boxes:
        words = clip(" = ".join(box.names), canvas.width // 2)
        width = max(width_of(words) + 6, width_of(box.title) + 6, _NARROWEST)
        if width + _GAP > room:
            break
        shown.append((box, words, width))
        room -= width + _GAP
    x = (room + _GAP) // 2
    for box, words, width in sorted(shown):
        canvas.box(x, y, width, 3, box.style)
        canvas.put_centred(x, width, y, f" {box.title} " if box.title else "", box.style)
        canvas.put_centred(x, width, y + 1, words, f"{box.style} bold")
        x += width + _GAP
