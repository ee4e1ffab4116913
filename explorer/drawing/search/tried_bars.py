"""The latest scores of an exhaustive search as bars, with room on their right to point at the newest."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.core.cluster_scores import ClusterScores
from engine.core.factor_graph import FactorGraph
from engine.inference.search.exhaustive import ExhaustiveRun
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import number, upright_bar
from explorer.drawing.search.ranked_rows import lowest_in_scale

_POINTER_ROOM, _WIDEST_PITCH = 16, 10
_FIGURED_PITCH, _MOST_FIGURED = 4, 20
_SHORTEST = 0.08


@dataclass
class TriedBars:
    canvas: Canvas
    run: ExhaustiveRun
    index: int
    best: float
    shown: Callable[[float], str]
    in_percent: bool

    def __post_init__(self) -> None:
        self.count, self.tall = len(self.run.totals), self.canvas.height - 2
        self.pitch = max(2, min(_WIDEST_PITCH, self.canvas.width // self.count))
        self.first = max(0, self.index + 1 - max(1, (self.canvas.width - _POINTER_ROOM) // self.pitch))
        self.totals: list[float] = self.run.totals[self.first : self.index + 1].tolist()
        self.floor: float = min(self.totals)
        if isinstance(self.run.scores, ClusterScores):  # A clash would flatten all the other bars.
            self.floor = lowest_in_scale([*self.totals, self.best])
        elif isinstance(self.run.scores, FactorGraph):
            self.floor = min(0.0, self.floor)

    def _height(self, score: float) -> float:
        if self.best <= self.floor:
            return 1.0
        return _SHORTEST + (1 - _SHORTEST) * max(0.0, score - self.floor) / (self.best - self.floor)

    def draw(self) -> None:
        canvas, pitch = self.canvas, self.pitch
        if self.tall < 2:
            return
        key = " (log scale)" if self.in_percent else ""
        key = "; ✗ breaks a rule" if min(self.totals) < self.floor else key
        title = f"─ a bar for each {self.run.scores.structure_noun} tried: taller is better{key} "
        canvas.put(0, 0, title.ljust(canvas.width, "─"), "dim")
        is_new_best = self.index > 0 and self.index in self.run.records
        canvas.put(0, 1, "_" * canvas.width, "current" if is_new_best else "good")
        words = f" {'now ' if is_new_best else ''}to beat: {self.shown(self.best)}"
        canvas.put_right(canvas.width, 1, words, "current" if is_new_best else "best")
        for place in range(len(self.totals), min(self.count - self.first, canvas.width // pitch)):
            canvas.put_centred(place * pitch, pitch - 1, canvas.height - 1, "?", "faint")
        records = set(self.run.records.tolist())
        for at, score in enumerate(self.totals, self.first):
            style = "best" if at in records else "dim"
            self._draw_bar(
                (at - self.first) * pitch, score, "current" if at == self.index else style, at in records
            )
        if self.first:
            words = f"◂ {self.first:,} earlier"
            is_clear = all(canvas.is_blank(x, 2) for x in range(len(words)))
            canvas.put(0, 2 if is_clear else 1, words, "dim")
        self._point_at_newest()

    def _draw_bar(self, x: int, score: float, style: str, is_record: bool) -> None:
        canvas, width, foot = self.canvas, self.pitch - 1, self.canvas.height - 1
        if score < self.floor:
            canvas.put_centred(x, width, foot, "✗", style if style == "current" else "bad")
            return
        glyphs = upright_bar(self._height(score), self.tall)
        for rise, glyph in enumerate(glyphs):
            canvas.put(x, foot - rise, glyph * width, style)
        figure = number(score, 2 if width > 6 else 1)
        has_figures = self.pitch >= _FIGURED_PITCH and self.count <= _MOST_FIGURED and not self.in_percent
        if has_figures and len(glyphs) > 1 and len(figure) <= width:
            canvas.put(x, foot, figure.center(width), f"{style} selected")
        elif has_figures and not is_record and len(figure) <= width:
            canvas.put(x, foot - 1, figure.center(width), style)
        if is_record:
            # On the line, the star of an earlier best would suggest a tie.
            canvas.put_centred(x, width, max(foot - len(glyphs), 2 if score < self.best else 1), "★", style)

    def _point_at_newest(self) -> None:
        canvas, end, height = self.canvas, len(self.totals) * self.pitch, self._height(self.totals[-1])
        rows = len(upright_bar(height, self.tall))
        if self.totals[-1] < self.floor or height * self.tall < 1.5:
            y = canvas.height - 1 - rows
            canvas.put(end - self.pitch + (self.pitch - 2) // 2, y, "▼ this one", "current")
        else:
            y = canvas.height - max(2, rows - 1)
            canvas.put(end, y, "◀ this one", "current")
        if left := self.count - self.index - 1:
            row = canvas.height - (3 if y == canvas.height - 2 else 2)
            canvas.put_right(canvas.width, row, f"{left:,} still to try", "dim")
