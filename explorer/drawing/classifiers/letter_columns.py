"""A name read from left to right: under each letter, the odds after it and the hidden state behind them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.scores import Choice
from engine.models.surname.name_case import ReadName
from explorer.drawing.classifiers.probabilities import ChangingOdds
from explorer.drawing.classifiers.ranked import RankedRow, chance, draw_name
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.palette import SHADES
from explorer.drawing.primitives.text import clip, upright_bar

_LEFT, _FIGURE, _NOTE = 15, 6, 17
_NARROWEST, _WIDEST, _TALLEST = 2, 11, 6
_MIDDLING, _TALL = 14, 28


@dataclass(frozen=True)
class Unit:
    number: int


class LetterColumns:
    def __init__(self, read: ReadName, odds: ChangingOdds) -> None:
        self.odds, self.states = odds, read.letters.states
        self.letters = ["", *read.name.replace(" ", "␣"), "end"]
        """What each step reads. Before the first letter the state is all zeros, so step 0 has no column."""
        self._liveliest = np.argsort(-self.states[1:].std(axis=0), kind="stable")
        # Most units stay near zero, so even bands would all but hide the differences between them.
        weak, strong = np.quantile(abs(self.states[1:]), (0.3, 0.75))
        self._bands = np.searchsorted((-strong, -weak, weak, strong), self.states)

    def languages_in(self, height: int) -> int:
        """How many rows of languages a pane has. At a middle height, one less buys the rest taller bars."""
        return 4 if _MIDDLING <= height < _TALL else len(self.odds.shown) + 1

    def draw(self, canvas: Canvas, index: int, rows: Sequence[RankedRow]) -> None:
        is_tall, count = canvas.height >= _TALL, len(self.states) - 1
        room = canvas.width - _LEFT - _FIGURE - _NOTE
        pitch = max(_NARROWEST, min(_WIDEST, room // count))
        visible = max(1, min(count, room // pitch))
        first = 1 + window(index - 1, count, visible)
        left = max(0, (room - visible * pitch) // 2)
        xs = {first + place: left + _LEFT + place * pitch for place in range(visible)}
        width = pitch - (2 if pitch > 6 else 1)
        y = self._draw_letters(canvas, left, xs, width, index, is_tall)
        units = 6 if is_tall else max(1, min(3, canvas.height - y - len(rows) - 4))
        charted = [row for row in rows if not row.is_fold]
        spare = canvas.height - y - units - (3 if is_tall else 1) - (len(rows) - len(charted))
        height = max(1, min(_TALLEST, spare // len(charted)))
        end = left + _LEFT + visible * pitch
        for row in rows:
            y += 1 if row.is_fold else height
            draw_name(canvas, left, y - 1, _LEFT - 4, row)
            if not row.is_fold:
                self._draw_odds(canvas, row, xs, width, y - 1, height, index)
            canvas.put_right(end + _FIGURE - 1, y - 1, chance(row.share or 0.0), f"{row.style} bold")
            note_style = row.style if row.is_chosen and row.note_style == "dim" else row.note_style
            canvas.put(end + _FIGURE, y - 1, clip(row.note, _NOTE), note_style)
        y = min(y + (2 if is_tall else 1), canvas.height - units)
        self._draw_memory(canvas, xs, width, range(y, y + units), index)
        self._draw_memory_key(canvas, left, end + 2, range(y, y + units))

    def _draw_letters(
        self, canvas: Canvas, left: int, xs: dict[int, int], width: int, index: int, is_tall: bool
    ) -> int:
        """Give the row after them."""
        y = 1 if is_tall else 0
        canvas.put(left + 3, y, "letters" if min(xs) == 1 else "letters …", "bold")
        for step, x in xs.items():
            style = "bold strip" if step < index else "dim"
            if step == index:
                style = "marker"
            for line in range(2 * y + 1):
                canvas.put(x, line, " " * width, style)
            letter = self.letters[step]
            canvas.put_centred(x, width, y, letter if len(letter) <= width else "∎", style)
        return 2 * y + 1

    def _draw_odds(
        self, canvas: Canvas, row: RankedRow, xs: dict[int, int], width: int, y: int, height: int, index: int
    ) -> None:
        """A language's probability after each letter so far, as columns that stand on row `y`."""
        assert isinstance(row.target, Choice)
        # The highest column so far stops short of the row above. Later ones would give the answer away.
        scale = max(0.5, float(self.odds.probabilities[: index + 1].max())) * (1 + 0.6 / height)
        for step, x in xs.items():
            if step > index:
                canvas.put_centred(x, width, y, "·", "faint")
                continue
            share = float(self.odds.probabilities[step, row.target.choice])
            for rise, glyph in enumerate(upright_bar(share / scale, height)):
                canvas.put(x, y - rise, glyph * width, row.style)

    def _draw_memory(self, canvas: Canvas, xs: dict[int, int], width: int, lines: range, index: int) -> None:
        units = self._liveliest[: len(lines)]
        # Units that stay high lie together, so that a change from one letter to the next stands out.
        units = units[np.argsort(-self.states[1:, units].mean(axis=0), kind="stable")]
        for y, unit in zip(lines, units.tolist(), strict=False):
            for step, x in xs.items():
                if step > index:
                    break
                band, target = self._bands[step, unit], Unit(unit) if step == index else None
                canvas.put(x, y, SHADES[band] * width, f"signed{band}", target)
                if target is not None and target == canvas.selected:
                    canvas.put(x, y, "◆" * width, "marker")

    def _draw_memory_key(self, canvas: Canvas, left: int, x: int, lines: range) -> None:
        y = lines[(len(lines) - 1) // 2]
        canvas.put(left + 3, y, "its memory", "bold")
        if len(lines) > 1:
            canvas.put(x, y + 1, f"{len(lines)} of its {self.states.shape[1]} units", "dim")
        x = canvas.put(x, y, "low ", "dim")
        for band, glyph in enumerate(SHADES):
            x = canvas.put(x, y, glyph * 2, f"signed{band}")
        canvas.put(x, y, " high", "dim")
