"""A grid of variables drawn as images, one pixel to a variable, side by side."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.core.arrays import Floats
from explorer.drawing.graphs.cards import VariableAt
from explorer.drawing.graphs.layout import GraphLayout
from explorer.drawing.primitives import palette
from explorer.drawing.primitives.canvas import Canvas, window

GAP = 2
_DIFFERENCE_THRESHOLDS = (0.005, 0.03, 0.1, 0.3)


class PixelImage(NamedTuple):
    title: str
    pixel: Callable[[int], tuple[str, str]]
    """A variable's glyph and style."""


def belief_image(title: str, beliefs: Floats, clamped: Sequence[bool]) -> PixelImage:
    """With two states, a pixel's shade is the second's belief. With more, its colour is the likeliest's."""
    is_binary = beliefs.shape[1] == 2

    def pixel(variable: int) -> tuple[str, str]:
        leader = 1 if is_binary else int(beliefs[variable].argmax())
        level = min(4, int(beliefs[variable, leader] * 5))
        if clamped[variable]:
            return "◆" if level else "◇", "pinned"
        if not level:
            return palette.SHADES[0], "faint"
        if is_binary and level < 4:
            return palette.SHADES[level], f"ink{level}"
        return palette.SHADES[level], palette.series(0 if is_binary else leader)

    return PixelImage(title, pixel)


def difference_image(title: str, amounts: Floats) -> PixelImage:
    """An image of differences between probabilities, in which even a small one shows."""

    def pixel(variable: int) -> tuple[str, str]:
        level = palette.level_of(amounts[variable], _DIFFERENCE_THRESHOLDS)
        return palette.SHADES[level], "series1" if level else "faint"

    return PixelImage(title, pixel)


def draw_images(
    canvas: Canvas,
    layout: GraphLayout,
    images: Sequence[PixelImage],
    main: int,
    focus: int,
    marks_focus: bool = False,
) -> None:
    """Draw as many of the images as fit. The main one's pixels can be selected."""
    columns, rows = layout.columns, layout.rows
    while len(images) > 1 and len(images) * (columns + GAP) - GAP > canvas.width:
        images, main = (images[1:], main - 1) if main else (images[:-1], 0)
    room = (canvas.width + GAP) // len(images) - GAP
    is_framed = canvas.height >= rows + 2 and room >= columns + 2
    room -= 2 if is_framed else 0
    across = max(1, min(room // columns, 2 * ((canvas.height - (2 if is_framed else 1)) // rows), 4))
    down = 2 if across > 2 else 1
    across = max(across, min(2, room // columns))
    shown_columns, shown_rows = min(columns, room), min(rows, canvas.height - 1)
    focus = canvas.selected.variable if isinstance(canvas.selected, VariableAt) else focus
    left = max(
        0, min(window(focus % columns, columns, shown_columns) + canvas.pan[0], columns - shown_columns)
    )
    top = max(0, min(window(focus // columns, rows, shown_rows) + canvas.pan[1], rows - shown_rows))
    wide, gap = shown_columns * across, GAP + 2 if is_framed else GAP
    pitch = wide + gap
    margin = (canvas.width + gap - len(images) * pitch) // 2
    top_margin = (canvas.height - 1 - shown_rows * down) // 2
    for number, (title, pixel) in enumerate(images):
        if is_framed:
            canvas.box(margin + number * pitch - 1, top_margin, wide + 2, shown_rows * down + 2, "faint")
            title = title and f" {title} "
        canvas.put_centred(margin + number * pitch, wide, top_margin, title, "bold" if number == main else "")
        for row in range(shown_rows):
            first = (top + row) * columns + left
            for column, variable in enumerate(range(first, first + shown_columns)):
                glyph, style = pixel(variable)
                x, y = margin + number * pitch + column * across, top_margin + 1 + row * down
                if canvas.selected == VariableAt(variable):
                    glyph, style = "╳", "current"
                elif marks_focus and variable == focus:
                    glyph, style = "◉", "marker" if number == main else "current"
                fills = glyph in palette.SHADES[1:]
                text = glyph * across if fills else glyph.center(across)
                canvas.put(x, y, text, style, VariableAt(variable) if number == main else None)
                if fills and down > 1:
                    canvas.put(x, y + 1, text, style)
                elif style == "marker" and down > 1:
                    canvas.put(x, y + 1, " " * across, style)
                if number == main and variable == focus:
                    # Selecting starts here.
                    canvas.put(x, y, "", "current", VariableAt(variable))


def height_needed(layout: GraphLayout, width: int, images: int) -> int:
    return 2 + layout.rows * (2 if (width + GAP) // images - GAP - 2 >= 3 * layout.columns else 1)
