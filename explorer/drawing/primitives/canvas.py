"""A grid of styled cells that pictures are drawn on."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from explorer.drawing.primitives.junctions import DOWN, HEAVY, LEFT, RIGHT, UP, junction
from explorer.drawing.primitives.text import cells_of, clip, width_of, wrap

Target = Hashable
"""Whatever a part of a picture stands for. A user can select it by key or by mouse."""
Row = list[tuple[str, str]]
"""Runs of (text, style)."""

_DIGIT = re.compile("[0-9]")


class Spot(NamedTuple):
    """Where a target was drawn, in the canvas's own cells. It may lie outside them."""

    x: int
    y: int
    width: int
    target: Target
    current: bool
    """Whether it is what the step is about, and so where selecting starts."""
    visible: bool = True


class Area(NamedTuple):
    """A rectangle of cells."""

    x: int
    y: int
    width: int
    height: int

    def including(self, other: Area) -> Area:
        if not self.height or not other.height:
            return self if self.height else other
        x, y = min(self.x, other.x), min(self.y, other.y)
        right = max(self.x + self.width, other.x + other.width)
        return Area(x, y, right - x, max(self.y + self.height, other.y + other.height) - y)


class Canvas:
    """Drawing is clipped, never wrapped, so any coordinates are safe.

    A picture larger than the canvas calls `look_at` first and then draws in its own coordinates.
    """

    def __init__(
        self, width: int, height: int, selected: Target | None = None, pan: tuple[int, int] = (0, 0)
    ) -> None:
        self.width, self.height = max(0, width), max(0, height)
        self.selected, self.pan = selected, pan
        self.left = self.top = 0
        self.content = (self.width, self.height)
        self.spots: list[Spot] = []
        self._glyphs = [[" "] * self.width for _ in range(self.height)]
        self._styles = [[""] * self.width for _ in range(self.height)]
        self._joins: defaultdict[int, bytearray] = defaultdict(partial(bytearray, self.width))
        """[y][x]: the directions in which lines leave a cell."""

    def look_at(self, x: int, y: int, width: int, height: int) -> None:
        """Scroll a picture of this size so that (x, y) shows, and then as far as the user has panned."""
        self.content = (width, height)
        follow_x, follow_y = window(x, width, self.width), window(y, height, self.height)
        self.left = max(0, min(follow_x + self.pan[0], width - self.width))
        self.top = max(0, min(follow_y + self.pan[1], height - self.height))
        self.pan = (self.left - follow_x, self.top - follow_y)

    def put(self, x: int, y: int, text: str, style: str = "", target: Target | None = None) -> int:
        """Write text, which is never markup, and give the column after it."""
        cells = cells_of(text)
        if target is not None:
            self.spots.append(Spot(x - self.left, y - self.top, len(cells), target, "current" in style))
            if target == self.selected:
                style += " selected"
        self._write(x - self.left, y - self.top, cells, [style] * len(cells))
        # Part of a number would read as another number.
        end, right_edge = x + len(cells), self.left + self.width
        is_cut = x < self.left < end or x < right_edge < end
        if is_cut and _DIGIT.search(text):
            self._write(0 if x < self.left else self.width - 1, y - self.top, "…", [style])
        return end

    def put_right(self, end: int, y: int, text: str, style: str = "", target: Target | None = None) -> int:
        """Write text that ends before column `end`, and give the column at which it starts."""
        start = end - width_of(text)
        self.put(start, y, text, style, target)
        return start

    def put_centred(
        self, x: int, width: int, y: int, text: str, style: str = "", target: Target | None = None
    ) -> None:
        text = clip(text, width)
        self.put(x + (width - width_of(text)) // 2, y, text, style, target)

    def paragraph(self, x: int, y: int, width: int, text: str, style: str = "") -> int:
        """Write wrapped text, and give the row after it."""
        lines = wrap(text, width)
        for offset, line in enumerate(lines):
            self.put(x, y + offset, line, style)
        return y + len(lines)

    def line(self, points: Sequence[tuple[int, int]], style: str = "", heavy: bool = False) -> None:
        """Join points by horizontal and vertical strokes. Where lines meet they get a junction."""
        weight = HEAVY if heavy else 1
        for (x1, y1), (x2, y2) in pairwise((x - self.left, y - self.top) for x, y in points):
            if y1 == y2 and x1 != x2 and 0 <= y1 < self.height:
                low, high = sorted((x1, x2))
                columns: Sequence[int] = range(max(low, 0), min(high + 1, self.width))
                if len(columns) > 2 and self._stroke(
                    columns[1], columns[-1], y1, weight * (LEFT | RIGHT), style
                ):
                    columns = (columns[0], columns[-1])
                for x in columns:
                    self._join(x, y1, weight * _directions(x, low, high, LEFT, RIGHT), style)
            elif x1 == x2 and y1 != y2 and 0 <= x1 < self.width:
                low, high = sorted((y1, y2))
                for y in range(max(low, 0), min(high + 1, self.height)):
                    self._join(x1, y, weight * _directions(y, low, high, UP, DOWN), style)

    def box(self, x: int, y: int, width: int, height: int, style: str = "") -> None:
        right, bottom = x + width - 1, y + height - 1
        self.line([(x, y), (right, y), (right, bottom), (x, bottom), (x, y)], style)

    def child(self, width: int, height: int, scrolls: bool = False) -> Canvas:
        """A blank canvas to `paste` later. The one that `scrolls` takes the user's panning."""
        return Canvas(width, height, self.selected, self.pan if scrolls else (0, 0))

    def paste(self, other: Canvas, x: int, y: int, scrolls: bool = False) -> None:
        x, y = x - self.left, y - self.top
        for row, (glyphs, styles) in enumerate(zip(other._glyphs, other._styles, strict=True)):
            self._write(x, y + row, glyphs, styles)
        self.spots += [other._placed(spot, x, y) for spot in other.spots]
        if scrolls:
            self.pan = other.pan
            self._draw_scroll_arrows(other, x, y)

    def _draw_scroll_arrows(self, other: Canvas, x: int, y: int) -> None:
        """An arrow on each edge of a pasted canvas beyond which there is more to see."""
        if other.width <= 1 or not other.height:
            return
        right, bottom = other.width - 1, other.height - 1
        upwards, leftwards = range(bottom, -1, -1), range(right - 1, -1, -1)
        edges = {}
        if other.left > 0:
            edges["◂"] = [(0, row) for row in upwards]
        if other.left + other.width < other.content[0]:
            edges["▸"] = [(right, row) for row in upwards]
        if other.top > 0:
            edges["▴"] = [(column, 0) for column in leftwards]
        if other.top + other.height < other.content[1]:
            edges["▾"] = [(column, bottom) for column in leftwards]
        for arrow, places in edges.items():
            # It takes the first blank cell along its edge, to keep off the text.
            blanks = [(column, row) for column, row in places if other._glyphs[row][column] == " "]
            blanks.sort(key=lambda cell: bool(other._styles[cell[1]][cell[0]]))  # And off a patch of colour.
            column, row = (blanks or places)[0]
            self._write(x + column, y + row, arrow, ["accent"])

    def inked(self) -> Area:
        """The least area that holds all that was drawn; for a picture that scrolls, the whole canvas."""
        if self.content[0] > self.width or self.content[1] > self.height:
            return Area(0, 0, self.width, self.height)
        area = Area(0, 0, 0, 0)
        for y, (glyphs, styles) in enumerate(zip(self._glyphs, self._styles, strict=True)):
            # A blank cell with a style may be a patch of colour.
            if used := [x for x, glyph in enumerate(glyphs) if glyph != " " or styles[x]]:
                area = area.including(Area(used[0], y, used[-1] + 1 - used[0], 1))
        return area

    def cropped(self, area: Area) -> Canvas:
        if (area.width, area.height) == (self.width, self.height):
            return self
        part = self.child(area.width, area.height)
        part.paste(self, -area.x, -area.y)
        return part

    def shows(self, spot: Spot) -> bool:
        return spot.visible and 0 <= spot.y < self.height and -spot.width < spot.x < self.width

    def glyph_at(self, x: int, y: int) -> str:
        """The glyph in a cell, or an empty string outside the canvas."""
        x, y = x - self.left, y - self.top
        return self._glyphs[y][x] if 0 <= x < self.width and 0 <= y < self.height else ""

    def is_blank(self, x: int, y: int) -> bool:
        return self.glyph_at(x, y) == " "

    def target_at(self, x: int, y: int) -> Target | None:
        hits = (spot for spot in reversed(self.spots) if spot.y == y and spot.x <= x < spot.x + spot.width)
        return next((spot.target for spot in hits if spot.visible), None)

    def rows(self) -> list[Row]:
        return [
            [
                ("".join(map(itemgetter(0), run)), style)
                for style, run in groupby(zip(glyphs, styles, strict=True), itemgetter(1))
            ]
            for glyphs, styles in zip(self._glyphs, self._styles, strict=True)
        ]

    def plain(self) -> str:
        return "\n".join("".join(glyphs).rstrip() for glyphs in self._glyphs)

    def _placed(self, spot: Spot, x: int, y: int) -> Spot:
        return Spot(spot.x + x, spot.y + y, spot.width, spot.target, spot.current, self.shows(spot))

    def _stroke(self, start: int, end: int, y: int, directions: int, style: str) -> bool:
        """Draw a level stretch at one go, unless it meets another line. Say whether it was drawn."""
        joins, count = self._joins[y], end - start
        if joins.count(0, start, end) < count:
            return False
        joins[start:end] = bytes([directions]) * count
        self._write(start, y, [junction(directions)] * count, [style] * count)
        return True

    def _join(self, x: int, y: int, directions: int, style: str) -> None:
        directions |= self._joins[y][x]
        self._joins[y][x] = directions
        row = self._glyphs[y]
        if row[x] and (x + 1 == self.width or row[x + 1]):
            # No wide character is in the way. Boxes make this the commonest write, so it takes a short cut.
            row[x], self._styles[y][x] = junction(directions), style
        else:
            self._write(x, y, junction(directions), [style])

    def _write(self, x: int, y: int, cells: Sequence[str], styles: list[str]) -> None:
        start, end = max(x, 0), min(x + len(cells), self.width)
        if not 0 <= y < self.height or start >= end:
            return
        row = self._glyphs[y]
        # Half of a wide character cannot be shown, whether it is overwritten or clipped.
        if not row[start]:
            row[start - 1] = " "
        if end < self.width and not row[end]:
            row[end] = " "
        row[start:end] = cells[start - x : end - x]
        self._styles[y][start:end] = styles[start - x : end - x]
        if not row[start]:
            row[start] = " "
        if end - x < len(cells) and not cells[end - x]:
            row[end - 1] = " "


def _directions(at: int, low: int, high: int, backwards: int, forwards: int) -> int:
    """The directions in which a stroke from `low` to `high` leaves one of its cells."""
    if at == low:
        return forwards
    if at == high:
        return backwards
    return backwards | forwards


def window(focus: int, count: int, room: int) -> int:
    """The first of `count` items to show, when `room` of them fit and `focus` must be one."""
    return max(0, min(focus - room // 2, count - room))
