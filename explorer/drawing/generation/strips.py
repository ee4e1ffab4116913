"""Tokens end to end from 0 to 1, each as wide as its chance, and the random number that falls among them."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.next_token import RuleStage
from engine.core.scores import Choice
from engine.core.text_scores import TextScores
from engine.inference.search.greedy import WalkStep
from explorer.drawing.generation.next_token import NextTokenDistribution
from explorer.drawing.generation.prose import quoted, token_name
from explorer.drawing.generation.tiles import is_roomy
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, percent, plural, width_of

_COLUMNS_A_FIGURE = 30
_NARROWEST = 0.7
"""The least part of a cell for which a token gets a place of its own."""


@dataclass(frozen=True)
class TokenStrips:
    """One step of sampling."""

    text: TextScores
    distribution: NextTokenDistribution
    step: WalkStep
    drawn: int | None
    """The token, once the random number has chosen one."""

    def draw_stages(self, canvas: Canvas, top: int) -> None:
        """A strip for each stage, one under another."""
        stages, done = self.distribution.stages, self.distribution.done_in(self.step.phase)
        pitch = max(2, min(5 if len(stages) > 2 else 6, (canvas.height - top - 4) // max(1, len(stages) - 1)))
        if is_roomy(canvas):
            pitch = min(12, (canvas.height - top - 1) // len(stages))
        rows = min(6, pitch - 4) if pitch > 6 else min(2, pitch - 1)
        if top + (len(stages) - 1) * pitch + rows + 2 < canvas.height:
            top += 1
        for number, stage in enumerate(stages):
            y = top + number * pitch
            if number >= len(done):
                canvas.put(0, y, f"{number + 1}. {stage.title} comes next", "dim")
                continue
            end = canvas.put(0, y, f"{number + 1}. {stage.title}", "bold")
            canvas.put(end + 1, y, clip(self._doing(number), canvas.width - end - 1))
            cells = self.draw_strip(canvas, stage, y + 1, rows, is_labelled=True)
            if number + 1 < len(done) and done[number + 1].cuts:
                self._draw_cut(canvas, stage, done[number + 1], y + 1, rows)
            if stage is stages[-1]:
                self.draw_axis(canvas, y + 1 + rows, cells, "")
            elif cells and self.drawn is not None and pitch > rows + 2:
                words = f"{token_name(self.text, self.drawn)} {percent(stage.chances[self.drawn])}"
                x = min((cells.start + cells.stop - width_of(words)) // 2, canvas.width - width_of(words))
                canvas.put(max(0, x), y + 1 + rows, words, "good")

    def _doing(self, number: int) -> str:
        stage, before = self.distribution.stages[number], self.distribution.stages[max(0, number - 1)]
        count = plural(self.distribution.count_in(stage), "token")
        if not number:
            return f"gives {count} a chance each, likeliest first"
        if stage.cuts:
            grow = "grows" if self.distribution.count_in(stage) == 1 else "grow"
            return f"keeps {count}, which {grow} to fill the line"
        if stage.name != "temperature":
            return stage.effect
        return "widens the likely ones" if stage.chances.max() > before.chances.max() else "evens them out"

    def _draw_cut(self, canvas: Canvas, stage: RuleStage, cut: RuleStage, y: int, rows: int) -> None:
        """Strike out the end of a strip, where the next rule drops it."""
        least = stage.chances[cut.chances > 0].min()
        dropped = float(stage.chances[(cut.chances == 0) & (stage.chances <= least)].sum())
        width = max(1, round(dropped * canvas.width))
        for line in range(y, y + rows):
            canvas.put_right(canvas.width, line, " " * width, "against2")
        words = next((one for one in (f"✗ cut by {cut.name}", "✗ cut") if len(one) <= width), "✗")
        middle = y + (rows - 1) // 2
        canvas.put_centred(canvas.width - width, width, middle, words, "against2")
        if width > 4 and rows > 1:
            canvas.put_centred(canvas.width - width, width, middle + 1, percent(dropped), "against2")

    def draw_strip(
        self, canvas: Canvas, stage: RuleStage, y: int, rows: int, is_labelled: bool = False
    ) -> range:
        """Give the columns of the token that is drawn, if it is wide enough to have any.

        With no table to stand in for them, the tokens of a strip that `is_labelled` have figures and targets.
        """
        found, middle = range(0), y + (rows - 1) // 2
        for line in range(rows):
            canvas.put(0, y + line, "▏" * canvas.width, "heat1 dim")
        reached, named = 0.0, 0
        visible = np.flatnonzero(stage.chances >= _NARROWEST / canvas.width).tolist()
        for token in sorted(visible, key=lambda one: -stage.scores[one]):
            cells = stage.chances[token] * canvas.width
            start, end = round(reached), round(reached + cells)
            reached, named = reached + cells, named + 1
            style, edge = f"heat{1 + named % 2}", "▏"
            if token == self.drawn:
                found, style, edge = range(start, end), "best selected", ""
            for line in range(y, y + rows if end > start else y):
                is_target = is_labelled and line == middle and stage is self.distribution.model
                target = Choice(self.step.position, token) if is_target else None
                canvas.put(start, line, edge.ljust(end - start), style, target)
            if width_of(name := token_name(self.text, token)) < end - start:
                canvas.put_centred(start + 1, end - start - 1, middle, name, style)
                if (
                    is_labelled
                    and rows > 1
                    and named <= canvas.width // _COLUMNS_A_FIGURE
                    and end - start > 4
                ):
                    canvas.put_centred(
                        start + 1, end - start - 1, middle + 1, percent(stage.chances[token]), style
                    )
        rest = f" {plural(self.distribution.count_in(stage) - named, 'rare token')} "
        if len(rest) + 2 < canvas.width - reached:
            for line in range(y, y + rows):
                canvas.put(round(reached) + 2, line, rest if line == middle else " " * len(rest), "heat1")
        return found

    def draw_axis(self, canvas: Canvas, y: int, cells: range, caption: str) -> None:
        """Under a strip: the random number, which points into `cells`, or until there is one the caption."""
        canvas.put(0, y, "0", "dim")
        canvas.put_right(canvas.width, y, "1", "dim")
        if self.drawn is None:
            canvas.put_centred(0, canvas.width, y, caption, "dim")
            return
        number = self.step.pick.working.number
        x = int(number * canvas.width)
        if cells:  # Rounding must not make the pointer miss its token.
            x = max(cells[0], min(x, cells[-1]))
        label = f"random number {number:.2f} draws {quoted(self.text, self.drawn)}"
        if 2 * x < canvas.width:
            canvas.put(x, y, f"▲ {label}", "best")
        else:
            canvas.put_right(x + 1, y, f"{label} ▲", "best")
