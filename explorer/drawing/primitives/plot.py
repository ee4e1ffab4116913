"""Curves on labelled axes, in Braille dots."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.core.arrays import Floats
from explorer.drawing.primitives import palette
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, width_of

GLYPHS = "●▲■◆▼✚✖★"
_BLANK = 0x2800
_MOST_TICKS = 20
Format = Callable[[float], str]


class Series(NamedTuple):
    name: str
    xs: ArrayLike
    ys: ArrayLike
    """A point that is not finite, or not positive on a log axis, is left out."""
    look: int | None = None
    """Which colour and glyph it has; by default those of its place in the list."""


def compact(value: float) -> str:
    """A number in few characters: 0.25, 12k, 1e-4."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1000 * size:
            return f"{value / size:.4g}{suffix}"
    text = f"{value + 0.0:.4g}" if not value or 1e-3 <= abs(value) < 1e3 else f"{value:.0e}"
    return text.replace("e-0", "e-").replace("e+", "e")


def percentage(fraction: float) -> str:
    return f"{100 * fraction:.4g}%"


class Axis:
    """The span of some values, and round numbers within it."""

    def __init__(
        self, values: ArrayLike, log: bool = False, shown: Format = compact, most_ticks: int = _MOST_TICKS
    ) -> None:
        self.log, self.shown, self.most_ticks = log, shown, most_ticks
        scaled = self._scaled(values)
        scaled = scaled[np.isfinite(scaled)]
        self.low, self.high = (float(scaled.min()), float(scaled.max())) if scaled.size else (0.0, 1.0)
        self._whole = bool(np.all(scaled % 1 == 0))
        if self.high - self.low <= 1e-9 * abs(self.high):
            # All the values are equal, so widen the axis around them, but not from zero downwards.
            self._whole = self._whole and shown is compact
            margin = 1.0 if log or self._whole else abs(self.high) / 100 or 0.01
            if log or self.low != 0:
                self.low -= margin
            self.high += margin

    def _scaled(self, values: ArrayLike) -> Floats:
        array = np.asarray(values, dtype=float)
        with np.errstate(all="ignore"):
            return np.log10(array) if self.log else array

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis the values lie, from 0 to 1."""
        return (self._scaled(values) - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> list[float]:
        """About `most` round values, and two at the least."""
        low, high, most = self.low, self.high, min(most, self.most_ticks)
        in_powers = self.log and math.floor(high) > math.ceil(low)
        if self.log and not in_powers:
            low, high = 10**low, 10**high
        unit = 10.0 ** math.floor(math.log10((high - low) / max(most, 2)))
        if in_powers or (self._whole and not self.log):
            unit = max(unit, 1.0)
        ticks = [low, high]
        for step in (unit, 2 * unit, 5 * unit, 10 * unit):
            counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
            if len(counts) > 1:
                ticks = [count * step for count in counts]
            if len(counts) <= most:
                break
        return [10.0**tick for tick in ticks] if in_powers else ticks


class Plot:
    """Axes that fill a canvas below its first row, which is left for a title."""

    def __init__(self, canvas: Canvas, x: Axis, y: Axis, x_label: str = "", has_axes: bool = True) -> None:
        self.canvas, self.x, self.y = canvas, x, y
        self._backdrop: Sequence[Sequence[tuple[str, str]]] = ()
        self.left, self.top, self.width, self.height = 0, 0, max(1, canvas.width), max(1, canvas.height)
        if has_axes:
            self._draw_axes(x_label)

    def _draw_axes(self, x_label: str) -> None:
        canvas, x, y = self.canvas, self.x, self.y
        self.top, self.height = 1, max(1, canvas.height - 3)
        marks = [(tick, y.shown(tick)) for tick in y.ticks(max(3, self.height // 3 + 1))]
        self.left = max(width_of(text) for _, text in marks) + 1
        self.width = max(1, canvas.width - self.left - 1)
        base = self.top + self.height
        for row in range(self.top, base):
            canvas.put(self.left - 1, row, "│", "faint")
        canvas.put(self.left - 1, base, "╰" + "─" * self.width, "faint")
        for tick, text in marks:
            canvas.put_right(self.left - 1, self.row(tick), text.rjust(self.left - 1), "dim")
            canvas.put(self.left - 1, self.row(tick), "┤", "faint")
        free = 0
        for tick in x.ticks(max(2, self.width // 8 + 1)):
            text, column = x.shown(tick), self.column(tick)
            start = min(column - width_of(text) // 2, canvas.width - width_of(text))
            canvas.put(column, base, "┬", "faint")
            if start >= free:
                free = canvas.put(start, base + 1, text, "dim") + 1
        if x_label:
            canvas.put_right(self.left + self.width - 1, base, f" {clip(x_label, self.width - 4)} ", "dim")

    def _across(self, xs: ArrayLike) -> Floats:
        return np.rint(self.x.share(xs) * (2 * self.width - 1))

    def _down(self, ys: ArrayLike) -> Floats:
        return np.rint((1 - self.y.share(ys)) * (4 * self.height - 1))

    def column(self, x: float) -> int:
        return self.left + int(self._across(x)) // 2

    def row(self, y: float) -> int:
        return self.top + int(self._down(y)) // 4

    def curve(self, xs: ArrayLike, ys: ArrayLike, style: str) -> None:
        dots = np.stack([self._across(xs), self._down(ys)], axis=1)
        dots = dots[np.isfinite(dots).all(axis=1)].clip(0, [2 * self.width - 1, 4 * self.height - 1])
        moved = np.diff(dots, axis=0, prepend=-1).any(axis=1)
        cells: dict[tuple[int, int], int] = {}
        for (x1, y1), (x2, y2) in pairwise(dots[moved].astype(int).tolist()):
            for across, down, bits in _stroke(x1 % 2, y1 % 4, x2 - x1, y2 - y1):
                cell = (x1 // 2 + across, y1 // 4 + down)
                cells[cell] = cells.get(cell, 0) | bits
        for (column, row), bits in cells.items():
            self._put(column, row, chr(_BLANK + bits), style)

    def fill(self, cells: Sequence[Sequence[tuple[str, str]]]) -> None:
        """Cover the area between the axes with rows of (glyph, background). Curves keep the backgrounds."""
        self._backdrop = cells
        for row, line in enumerate(cells):
            x = self.left
            for style, run in groupby(line, itemgetter(1)):
                x = self.canvas.put(x, self.top + row, "".join(map(itemgetter(0), run)), f"{style} dim")

    def _put(self, column: int, row: int, glyph: str, style: str) -> None:
        behind = self._backdrop[row][column][1] if self._backdrop else ""
        self.canvas.put(self.left + column, self.top + row, glyph, f"{behind} {style}".lstrip())

    def point(self, x: float, y: float, glyph: str, style: str) -> None:
        if abs(self.x.share(x) - 0.5) <= 0.5 + 1e-9 and abs(self.y.share(y) - 0.5) <= 0.5 + 1e-9:
            self._put(self.column(x) - self.left, self.row(y) - self.top, glyph, style)


@lru_cache(maxsize=4096)
def _stroke(x: int, y: int, across: int, down: int) -> list[tuple[int, int, int]]:
    """The cells and dot patterns of a line that starts at a dot of cell (0, 0).

    A plotille canvas as large as the picture is too slow to fill at every step, so each stroke has its own.
    """
    import plotille

    left, top = min(0, (x + across) // 2), min(0, (y + down) // 4)
    right, bottom = max(0, (x + across) // 2) + 1, max(0, (y + down) // 4) + 1
    sheet = plotille.Canvas(right - left, bottom - top, 2 * left, 1 - 4 * bottom, 2 * right, 1 - 4 * top)
    sheet.line(x, -y, x + across, -y - down)
    return [
        (left + column, top + row, ord(glyph) - _BLANK)
        for row, line in enumerate(sheet.plot("\n").split("\n"))
        for column, glyph in enumerate(line)
        if ord(glyph) > _BLANK
    ]


def draw_key(canvas: Canvas, title: str, names: Sequence[tuple[int, str]]) -> None:
    """The first row: a title, and the glyph and colour of each name. The names get the room first."""
    entries = [(f"{GLYPHS[look % len(GLYPHS)]} {name}", palette.series(look)) for look, name in names if name]
    room = canvas.width - sum(width_of(text) + 2 for text, _ in entries)
    x = canvas.put(0, 0, clip(title, room) if room > 3 else "", "bold")
    for text, style in entries:
        if x > 0:
            x += 2
        x = canvas.put(x, 0, text, style)


def draw_plot(
    canvas: Canvas,
    series: Sequence[Series],
    *,
    title: str = "",
    x_label: str = "",
    log_x: bool = False,
    log_y: bool = False,
    marker: float | None = None,
    hide_future: bool = False,
    x_format: Format = compact,
    y_format: Format = compact,
    y_span: Sequence[float] = (),
    most_ticks: int = _MOST_TICKS,
) -> Plot:
    """Fill the canvas with a plot. `marker` is an x to point at, and `hide_future` ends the curves there.

    The vertical axis takes in `y_span` as well as the points.
    """
    points = [np.array([one.xs, one.ys], dtype=float) for one in series]
    every = np.concatenate([np.empty((2, 0)), *points], axis=1)
    y_axis = Axis(np.append(every[1], y_span), log_y, y_format, most_ticks)
    plot = Plot(canvas, Axis(every[0], log_x, x_format, most_ticks), y_axis, x_label)
    looks = [place if one.look is None else one.look for place, one in enumerate(series)]
    draw_key(canvas, title, [(look, one.name) for look, one in zip(looks, series, strict=True)])
    if marker is not None and 0 <= plot.x.share(marker) <= 1:
        for row in range(plot.height):
            canvas.put(plot.column(marker), plot.top + row, "┊", "faint")
    heads = []
    for look, (xs, ys) in zip(looks, points, strict=True):
        past = np.full(len(xs), True) if marker is None else xs <= marker
        shown = past if hide_future else np.full(len(xs), True)
        plot.curve(xs[shown], ys[shown], palette.series(look))
        # Glyphs tell the curves apart without colour: on every point if they are few, or else on the newest.
        marked = (
            np.flatnonzero(shown)
            if 5 * len(xs) <= plot.width
            else np.flatnonzero(past & np.isfinite(ys))[-1:]
        )
        heads += [(xs[at], ys[at], GLYPHS[look % len(GLYPHS)], palette.series(look)) for at in marked]
    for head in heads:
        plot.point(*head)
    return plot
