"""Exhaustive search over texts: a row for each one tried, with its chance as a bar."""

import math
from dataclasses import dataclass

from engine.core.scores import Output
from engine.core.text_scores import TextScores
from explorer.drawing.analysis.aligned import choice_text
from explorer.drawing.generation.prose import END
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, plural, width_of
from explorer.drawing.search.exhaustive import ExhaustiveStory
from explorer.drawing.search.hypotheses import draw_headline
from explorer.drawing.search.plain_words import chance_text

_LEAST_HEIGHT, _MOST_ROWS, _MOST_TERMS, _NOTE_WIDTH = 10, 10, 6, 28


@dataclass(eq=False)
class ExhaustiveTextsStory(ExhaustiveStory):
    legend = "⇧→ skips to the next new best"
    least_inspector_rows = 0

    def __post_init__(self) -> None:
        assert isinstance(self.run.scores, TextScores)
        self.text, self.has_brief_inspector = self.run.scores, True

    def shown(self, score: float) -> str:
        return chance_text(score)

    def _tokens(self, output: Output) -> list[str]:
        ends = self.text.model.ends
        return [END if one in ends else choice_text(self.text, at, one) for at, one in enumerate(output)]

    def _words(self, output: Output) -> str:
        return '"' + " ".join(self._tokens(output)).removesuffix(f" {END}") + '"'

    def draw_question(self, canvas: Canvas, index: int) -> None:
        """The question is about the tokens in a row."""
        super().draw(canvas, max(0, index - 1))

    def draw(self, canvas: Canvas, index: int) -> None:
        if canvas.height < _LEAST_HEIGHT:
            super().draw(canvas, index)
            return
        top = draw_headline(canvas, self.headline(index))
        self._draw_product(canvas, index, top + 1)
        top += 4 if canvas.height < 20 else 5
        canvas.put(
            0, top, "─ every text that the model can write, and its chance ".ljust(canvas.width, "─"), "dim"
        )
        self._draw_rows(rows := canvas.child(canvas.width, canvas.height - top - 1), index)
        canvas.paste(rows, 0, top + 1)

    def _draw_product(self, canvas: Canvas, index: int, y: int) -> None:
        """The text in hand, with each token's chance under it."""
        step = self.run.step(index)
        output, score = step.tried if index < self.count else self.run.best
        style, x = "current" if index < self.count else "best", 12
        canvas.put(1, y, "its tokens", "dim")
        canvas.put(1, y + 1, "chances", "dim")
        chances = [self.shown(self.text.value(cell)) for cell in self.text.cells(output)]
        for at, (token, chance) in enumerate(zip(self._tokens(output), chances, strict=False)):
            width = max(width_of(token), len(chance)) + 4
            if at == _MOST_TERMS or x + width + 22 > canvas.width:
                x = canvas.put(x + 1, y + 1, "× …", "dim") + 1
                break
            canvas.put(x, y + 1, " × " if at else "", "dim")
            x += 3 if at else 1
            canvas.put(x, y, token.center(width), f"{style} selected")
            canvas.put(x, y + 1, chance.center(width))
            x += width
        canvas.put(x + 1, y + 1, f"= {self.shown(score)}", style)

    def _draw_rows(self, canvas: Canvas, index: int) -> None:
        """The latest tries, after the best so far if that is older."""
        last, room = min(index, self.count - 1), min(_MOST_ROWS, canvas.height - 2)
        leader = int(self.run.records[self.run.records <= last][-1])
        tried = list(range(last + 1)[-room:])
        tried[0] = min(tried[0], leader)
        waiting = range(last + 1, self.count)[: room - len(tried)]
        pitch = max(1, min(4, (canvas.height - 1) // (len(tried) + len(waiting))))
        names = [self._words(self.run.structure(one).output) for one in tried]
        label_width = min(canvas.width // 3, max(12, *map(width_of, names)))
        length = max(4, canvas.width - label_width - _NOTE_WIDTH - 8)
        chart = BarChart(
            label_width + 8, length, "after", 6, label_width, pitch=pitch - 1, is_dense=pitch < 3
        )
        top = 1 if pitch < 3 else 2
        for row, (at, name) in enumerate(zip(tried, names, strict=True)):
            score, style, note = float(self.run.totals[at]), "dim", ""
            if at == leader:
                style, note = "best", "★ best so far" if index < self.count else "★ the best"
            if at == index:
                style, note = "current", "◀ this one" + (" ★" if at == leader else "")
            share = math.exp(score - self.run.totals[leader])
            figure = f"{self.shown(score)}  {note}"
            canvas.put_right(5, top + row * pitch, f"{at + 1}.", "dim")
            chart.draw_row(
                canvas, top + row * pitch, Bar(share, style, figure, label=name, label_style=style)
            )
        for row, at in enumerate(waiting, len(tried)):
            canvas.put_right(5, top + row * pitch, f"{at + 1}.", "faint")
            canvas.put(6, top + row * pitch, "not tried yet", "faint")
        if (rest := self.count - last - 1 - len(waiting)) > 0:
            canvas.put_right(canvas.width, canvas.height - 1, f"{rest:,} more to try", "dim")

    def narrate(self, index: int) -> str:
        step = self.run.step(index)
        if index == self.count:
            best = clip(self._words(self.run.best.output), 40)
            return f"All {plural(self.count, 'text')} have been scored, so {best} is surely the likeliest."
        said = f"{clip(self._words(step.tried.output), 40)} has a chance of {self.shown(step.tried.score)}"
        if not index:
            return f"Exhaustive search scores every text in turn. {said}."
        verb = "beats" if step.tried.score > step.leader.score else "does not beat"
        leader = clip(self._words(step.leader.output), 40)
        return f"{said}, which {verb} {leader} at {self.shown(step.leader.score)}."

    def inspect(self, index: int, selected: Target | None) -> Panel:
        panel = super().inspect(index, selected)
        if selected is not None:
            return panel
        lines = [
            Part("A text's chance is the product of its tokens' chances.", details=panel.parts),
            Part(f"Trying all {self.count:,} finds the best for certain, but a real model has far too many."),
        ]
        return Panel("exhaustive search", lines)
