"""A sequence as one strip of cells, with galloping search's jumps over it and what is left under it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from engine.inference.search.galloping import Gallop, Probe
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import width_of

_TALL, _MARGIN, _MOST_CELLS, _MOST_LEVELS = 24, 9, 9, 6
_ASKED_WIDTH = 7
"""A cell that a question offers holds the number of its option too."""
_ROWS_UNDER = 4
"""The positions, the comparison, and the bracket with its words."""


class Lookup(NamedTuple):
    title: str
    wanted: str
    gallop: Gallop
    value_at: Callable[[int], str]
    """Empty past the end of the sequence."""
    outcome: str

    def comparison(self, probe: Probe) -> str:
        value = self.value_at(probe.at)
        if not value:
            return "past the end"
        return (
            f"{value} ≥ {self.wanted}: far enough" if probe.reached else f"{value} < {self.wanted}: too small"
        )


@dataclass(frozen=True)
class Read:
    at: int


class GallopStrip:
    """The latest reads, and any `unread` places that a question offers. Unread stretches are closed up."""

    def __init__(
        self, canvas: Canvas, lookup: Lookup, probes: Sequence[Probe], unread: Sequence[int] = ()
    ) -> None:
        self.canvas, self.lookup, self.probes = canvas, lookup, probes
        self.is_tall = canvas.height >= _TALL
        self.thickness = 3 if self.is_tall else 1
        rows = canvas.height - (3 if self.is_tall else 1) - self.thickness - _ROWS_UNDER - 1
        self.rise = max(1, min(3, rows // _MOST_LEVELS))
        self.levels = max(0, min(_MOST_LEVELS, rows // self.rise))
        below = max(0, rows - self.levels * self.rise + 1) // 2
        self.top = canvas.height - below - _ROWS_UNDER - self.thickness
        self.read = {probe.at: probe for probe in probes}
        self.cells = self._place(unread)

    def _text(self, at: int) -> str:
        return (self.lookup.value_at(at) or "end") if at in self.read else "?"

    def _place(self, unread: Sequence[int]) -> dict[int, range]:
        """The columns of each cell. The room that they leave goes to the gaps, by how much each skips."""
        last, room = self.probes[-1], self.canvas.width - _MARGIN - 1
        bounds = {last.low - 1, last.high} & self.read.keys()
        for count in range(_MOST_CELLS, 0, -1):
            recent = [probe.at for probe in self.probes[-count:]]
            places = sorted({*recent, *unread, *(at for at in self.read if at in bounds)})
            padding = 6 if self.is_tall else 2
            widths = [max(width_of(self._text(at)), len(f"{at:,}")) + padding for at in places]
            widths = [
                max(one, _ASKED_WIDTH) if at in unread else one
                for at, one in zip(places, widths, strict=True)
            ]
            spare = room - sum(widths) - len(places)
            if spare >= len(places):
                break
        skipped = [after - at - 1 for at, after in pairwise(places)]
        skipped.append(places[-1] + 1 if last.high is None else 0)
        cells, x = {}, _MARGIN
        for at, width, skip in zip(places, widths, skipped, strict=True):
            cells[at] = range(x, x + width)
            x += width + 1 + max(0, spare) * skip // max(1, sum(skipped))
        return cells

    def _middle(self, at: int) -> int:
        return self.cells[at][len(self.cells[at]) // 2]

    def draw(self, is_over: bool) -> None:
        canvas, last = self.canvas, self.probes[-1]
        canvas.put_centred(0, canvas.width, 1 if self.is_tall else 0, self.lookup.title, "bold")
        focus = self.lookup.gallop.position if is_over else last.at
        self._draw_jumps(is_over)
        self._draw_cells(focus)
        y = self.top + self.thickness + 1
        if is_over:
            self._point_at(focus, y, "★ the answer", "best")
        else:
            self._point_at(focus, y, self.lookup.comparison(last), "current")
            self._draw_stretch(y + 1)

    def _draw_cells(self, focus: int) -> None:
        canvas, middle, under = self.canvas, self.top + self.thickness // 2, self.top + self.thickness
        canvas.put(0, middle, "value", "dim")
        canvas.put(0, under, "position", "dim")
        for at, columns in self.cells.items():
            style = "strip dim"
            if at in self.read:
                style = "tint2" if self.read[at].reached else "against1"
            style = "marker" if at == focus else style
            if at + 1 not in self.cells:
                end = min(
                    (one.start for one in self.cells.values() if one.start > columns.start),
                    default=canvas.width,
                )
                canvas.put(columns.stop, middle, "·" * (end - columns.stop), "dim")
            for row in range(self.top, under):
                canvas.put(columns.start, row, " " * len(columns), style)
            canvas.put_centred(columns.start, len(columns), middle, self._text(at), style, Read(at))
            canvas.put_centred(columns.start, len(columns), under, f"{at:,}", "dim")

    def _draw_jumps(self, is_over: bool) -> None:
        """The longer a jump, the higher. Halving jumps nest, so only as many show as there are levels."""
        jumps = list(pairwise(probe.at for probe in self.probes))
        if self.probes[-1].phase == "bisect":
            doublings = sum(probe.phase == "double" for probe in self.probes) - 1
            jumps = jumps[doublings - 1 :][-self.levels :]
        jumps = [jump for jump in jumps if self.levels and set(jump) <= self.cells.keys()]
        highest = min(self.levels, len(jumps))
        for rank, (start, end) in enumerate(sorted(jumps, key=lambda jump: -abs(jump[1] - jump[0]))):
            y = self.top - 1 - max(1, highest - rank) * self.rise
            is_new = end == self.probes[-1].at and not is_over
            style = "current" if is_new else "accent"
            left, right = self._middle(start) + (1 if start < end else -1), self._middle(end)
            self.canvas.line(
                [(left, self.top - 1), (left, y), (right, y), (right, self.top - 1)], style, is_new
            )
            self.canvas.put(right, self.top - 1, "▼", style)
            size = f"{end - start:+,}"
            gap = abs(right - left) - 1
            label = f" jump {size} " if gap >= len(size) + 9 else size
            if len(label) <= gap:
                self.canvas.put_centred(min(left, right) + 1, gap, y, label, style)

    def _point_at(self, at: int, y: int, text: str, style: str) -> None:
        x = self._middle(at)
        if x + 2 + width_of(text) <= self.canvas.width:
            self.canvas.put(x, y, f"▲ {text}", style)
        else:
            self.canvas.put_right(x + 1, y, f"{text} ▲", style)

    def _draw_stretch(self, y: int) -> None:
        """Brackets under what is ruled out, and under where the answer can still be."""
        canvas, last = self.canvas, self.probes[-1]
        left = self.cells[last.low - 1].stop if last.low else _MARGIN
        if last.low:
            self._draw_bracket(_MARGIN, left, y, "╯", "bad")
            canvas.put_centred(
                _MARGIN, left - _MARGIN, y + 1, "ruled out" if left - _MARGIN > 9 else "", "bad"
            )
        right = canvas.width if last.high is None else self.cells[last.high].stop
        self._draw_bracket(left, right, y, "▶" if last.high is None else "╯", "good")
        text = "the answer is in here"
        start = max(left, (left + right - len(text)) // 2)
        canvas.put(min(start, canvas.width - len(text)), y + 1, text, "good")

    def _draw_bracket(self, left: int, right: int, y: int, end: str, style: str) -> None:
        self.canvas.put(left, y, f"╰{'─' * (right - left - 2)}{end}", style)
