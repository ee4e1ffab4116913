"""The inspector: a number broken into parts that add up to it, as shown, in whatever room there is."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from engine.core.case import Case
from engine.core.scores import Cell
from explorer.drawing.canvas import Canvas, Target
from explorer.drawing.text import bar, clip, number, width_of, wrap

COLUMN_WIDTH = 37


class Part(NamedTuple):
    """A line of text or, with a value, a labelled number. Its `parts` must add up to that value."""

    label: str
    value: float | None = None
    parts: Sequence["Part"] = ()
    style: str = ""
    target: Target | None = None
    shown: str = ""
    """The value as it should read, if not to two places: "34%"."""


class Panel(NamedTuple):
    title: str
    parts: Sequence[Part]
    """The most important first: what does not fit is left out."""


def cell_part(case: Case, cell: Cell, label: str = "") -> Part:
    """One score with the features behind it, the heaviest first."""
    value = case.scores.value(cell)
    features = case.explain(cell) if case.explain and math.isfinite(value) else []
    parts = [Part(one.name, one.value * one.weight) for one in features if one.value * one.weight]
    rest = value - sum(part.value or 0.0 for part in parts)
    if parts and abs(rest) > 0.005:
        parts.append(Part("your changes", rest, style="pinned"))
    parts.sort(key=lambda part: -abs(part.value or 0.0))
    if len(parts) == 1 and cell.table == "transitions":
        parts = []
    return Part(label or case.scores.cell_name(cell), value, parts, target=cell)


class _Line(NamedTuple):
    part: Part
    depth: int
    has_bar: bool


def draw_panel(canvas: Canvas, panel: Panel) -> None:
    """Flow the panel down one column or, in a wide and low space, down several."""
    columns = max(1, (canvas.width + 2) // (COLUMN_WIDTH + 2)) if canvas.height < 10 else 1
    if columns > 1 and len(_lines(panel.parts, canvas.width, 999)) <= canvas.height:
        columns = 1 + any(part.value is not None for part in panel.parts[:1]) * (columns - 1)
    width = (canvas.width + 2) // columns - 2
    room = columns * canvas.height
    most = next(
        (n for n in (40, 24, 16, 12, 9, 7, 6, 5, 4, 3, 2) if len(_lines(panel.parts, width, n)) <= room), 0
    )
    lines = _lines(panel.parts, width, most)[:room]
    sizes = [abs(line.part.value or 0.0) for line in lines if line.has_bar]
    largest = max((size for size in sizes if math.isfinite(size)), default=0.0)
    for row, (part, depth, has_bar) in enumerate(lines):
        column, y = divmod(row, canvas.height)
        x = column * (width + 2)
        if part.value is None:
            canvas.put(x, y, part.label, part.style, part.target)
            continue
        end = canvas.put_right(
            x + width, y, part.shown or number(part.value), part.style or "bold" * (not depth)
        )
        label = ("  " * (depth - 1) + "+ " * (depth == 1) + "  " * (depth > 1)) * bool(depth) + part.label
        bar_width = max(0, min(width // 5, end - x - 3 - width_of(label))) if has_bar and largest else 0
        canvas.put(x, y, clip(label, end - x - 1), part.style or "dim" * (depth > 1), part.target)
        if bar_width == width // 5 and math.isfinite(part.value):
            glyphs = bar(abs(part.value) / largest, bar_width)
            start = min(end, x + width - 6) - 1 - bar_width
            canvas.put(start, y, glyphs, "accent" if part.value > 0 else "bad")


def _lines(parts: Sequence[Part], width: int, most: int, depth: int = 0) -> list[_Line]:
    """The lines of the parts, with no sum below the first level spelt out in more than `most`."""
    lines = []
    for part in parts:
        if part.value is None:
            lines += [_Line(part._replace(label=text), depth, False) for text in wrap(part.label, width)]
            continue
        lines.append(_Line(part, depth, not part.parts))
        limit = most if depth else max(most, 5)
        if part.parts and limit:
            lines += _lines(_rounded(_folded(part.parts, limit), part.value), width, most, depth + 1)
    return lines


def _folded(parts: Sequence[Part], most: int) -> Sequence[Part]:
    if len(parts) <= most:
        return parts
    rest = parts[most - 1 :]
    return [*parts[: most - 1], Part(f"{len(rest)} more", sum(part.value or 0.0 for part in rest))]


def _rounded(parts: Sequence[Part], total: float) -> Sequence[Part]:
    """Round to hundredths that add up to the rounded total, by largest remainder."""
    exact = [100 * (part.value or 0.0) for part in parts]
    if not all(map(math.isfinite, [total, *exact])) or any(part.shown for part in parts):
        return parts
    hundredths = [round(value) for value in exact]
    missing = round(100 * round(total, 2)) - sum(hundredths)
    sign = 1 if missing > 0 else -1
    for index in sorted(range(len(parts)), key=lambda i: sign * (hundredths[i] - exact[i]))[: abs(missing)]:
        hundredths[index] += sign
    return [part._replace(value=value / 100) for part, value in zip(parts, hundredths, strict=True)]
