"""Exhaustive search at work: the structure being tried, the best so far, and a bar for each score."""

from dataclasses import dataclass

import numpy as np

from engine.core.run import first_difference
from engine.core.scores import Choice
from engine.inference.search.exhaustive import ExhaustiveRun, time_text
from explorer.drawing.analysis.aligned import prefix_text
from explorer.drawing.analysis.explain import output_part
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import plural, upright_bar, width_of
from explorer.drawing.search.choice_chain import ChoiceChain
from explorer.drawing.search.hypotheses import SearchStory, draw_headline, spread
from explorer.drawing.search.ranked_rows import lowest_in_scale
from explorer.drawing.story import Move, MoveOption

_LABELS_WIDTH = 22


@dataclass(eq=False)
class ExhaustiveStory(SearchStory[ExhaustiveRun]):
    legend = "⇧→ skips to the next new best, which gets a ★"

    def __post_init__(self) -> None:
        self.has_brief_inspector = self.run.scores.label_count() is not None

    @property
    def count(self) -> int:
        return len(self.run.totals)

    def chapter(self, index: int) -> object:
        return int(np.searchsorted(self.run.records, index))

    def chapter_end(self, index: int, by: int) -> int:
        """The next step that finds a new best, or the previous one."""
        records = self.run.records
        if by > 0:
            later = records[records > index]
            return int(later[0]) if len(later) else len(self) - 1
        earlier = records[records < index]
        return int(earlier[-1]) if len(earlier) else 0

    def draw(self, canvas: Canvas, index: int) -> None:
        step = self.run.step(index)
        tried, best = step.tried, max(step.leader, step.tried, key=lambda one: one.score)
        top = draw_headline(canvas, self.headline(index))
        before = self.run.structure(index - 1).output if 0 < index < self.count else tried.output
        turned = first_difference(before, tried.output)
        outputs = [tried.output, best.output, self.run.best.output]
        chain = ChoiceChain(canvas, self.run.scores, outputs, _LABELS_WIDTH, max(map(len, outputs)))
        chain.draw_names(top)
        y = top + 1 + chain.height // 2
        if step.phase == "enumerate":
            canvas.put(0, y, "trying", "current")
            canvas.put_right(_LABELS_WIDTH - 2, y, self.shown(tried.score), "current")
            chain.draw(y, tried.output, lambda at: "current" if at >= turned else "", selectable=True)
        y += chain.height
        canvas.put(0, y, "best so far" if step.phase == "enumerate" else "the best", "best")
        canvas.put_right(_LABELS_WIDTH - 2, y, self.shown(best.score), "best")
        chain.draw(y, best.output, lambda _: "best", selectable=step.phase != "enumerate")
        y += 1 if chain.height == 1 else 3
        history = canvas.child(canvas.width, canvas.height - y)
        self._draw_history(history, min(index, self.count - 1), best.score)
        canvas.paste(history, 0, y)

    def headline(self, index: int) -> str:
        step, noun = self.run.step(index), self.run.scores.structure_noun
        if step.phase != "enumerate":
            return f"Every {noun} has been tried, so the best is certain"
        if not index:
            return f"Which of the {plural(self.count, noun)} is best? Try them all, one by one"
        verdict = "a new best" if step.tried.score > step.leader.score else "no better than the best so far"
        return f"Trying {noun} {index + 1:,} of {self.count:,}: {verdict}"

    def _draw_history(self, canvas: Canvas, index: int, best: float) -> None:
        """The latest scores as bars, on a scale from the lowest of them up to the best so far."""
        left, top, tall = width_of(self.shown(best)) + 3, 2, canvas.height - 2
        if tall <= 0:
            return
        pitch = max(2, min(8, (canvas.width - left) // self.count))
        first = max(0, index + 1 - max(1, (canvas.width - left) // pitch))
        totals = self.run.totals[first : index + 1].tolist()
        which = f"{self.run.scores.structure_noun}s {first + 1:,} to {index + 1:,}" if index else "the first"
        canvas.put(0, 0, f"─ the scores of {which} ".ljust(canvas.width, "─"), "dim")
        *heights, _ = spread([*totals, best])
        canvas.put_right(left - 1, canvas.height - 1, self.shown(lowest_in_scale([*totals, best])), "dim")
        canvas.put(left, top - 1, "━" * (canvas.width - left), "good")
        canvas.put_right(canvas.width - 3, top - 1, " the score to beat ", "best")
        canvas.put_right(left - 1, top - 1, self.shown(best), "best")
        records = set(self.run.records.tolist())
        for at, height in zip(range(first, index + 1), heights, strict=False):
            glyphs, x = upright_bar(height, tall), left + (at - first) * pitch
            style = "best" if at in records else "dim"
            if at == index:
                style = "current"
            for rise, glyph in enumerate(glyphs):
                canvas.put(x, top + tall - 1 - rise, glyph * (pitch - 1), style)
            if at == index or at in records:
                mark = "★" if at in records else "▼"
                above = (x + (pitch - 2) // 2, top + tall - 1 - len(glyphs))
                canvas.put(*above, mark, style)
                if at not in records and above[1] > top:
                    words = f"this one: {self.shown(totals[-1])}"
                    self._label(canvas, words, above[0] + 1, above[1] - 1, top)

    def _label(self, canvas: Canvas, words: str, end: int, y: int, top: int) -> None:
        """Write words that end at a column, in the lowest row from `y` up in which they cover no bar."""
        columns = range(end - width_of(words), end)
        for row in range(y, top - 1, -1):
            if all(canvas.is_blank(x, row) for x in columns):
                canvas.put_right(end, row, words, "current")
                for below in range(row + 1, y + 1):
                    canvas.put(end - 1, below, "│", "current")
                return

    def narrate(self, index: int) -> str:
        step, noun = self.run.step(index), self.run.scores.structure_noun
        if index == len(self) - 1:
            return (
                f"All {plural(self.count, noun)} have been scored, so the best, "
                f"at {self.shown(self.run.best.score)}, is certain. Nothing was shared between them."
            )
        if not index:
            return (
                f"Exhaustive search scores each of the {plural(self.count, noun)} in turn. "
                f"The first scores {self.shown(step.tried.score)}."
            )
        if step.tried.score > step.leader.score:
            return (
                f"A new best: {self.shown(step.tried.score)} beats {self.shown(step.leader.score)}. "
                f"Only trying the other {self.count - index - 1:,} can show that it stays the best."
            )
        return (
            f'With another {self.run.scores.choice_noun} for "{self._turned(index)}", '
            f"this {noun} scores {self.shown(step.tried.score)}, "
            f"which does not beat {self.shown(step.leader.score)}."
        )

    def _turned(self, index: int) -> str:
        """The first position at which a structure differs from the one before."""
        before, now = (self.run.structure(one).output for one in (index - 1, index))
        return self.run.scores.position_name(first_difference(before, now))

    def inspect(self, index: int, selected: Target | None) -> Panel:
        tried, scores = self.run.step(index).tried, self.run.scores
        total = output_part(self.case, *tried, f"this {scores.structure_noun}")
        if panel := self.selected_cell(selected):
            return panel
        if labels := scores.label_count():
            parts = [
                Part(f"At 100 million paths a second, 10 words would take {time_text(labels**10)},"),
                Part(f"and 20 words {time_text(labels**20)}.", details=[total]),
            ]
            return Panel(f"each word multiplies the paths by {labels:,}", parts, self.probabilities)
        title = "the best" if index == self.count else f"{scores.structure_noun} {index + 1:,}"
        return Panel(title, [total], self.probabilities)

    def status(self, index: int) -> str:
        return plural(int(np.searchsorted(self.run.records, index, "right")), "new best")

    def move(self, index: int) -> Move | None:
        if (
            not 0 < index < self.count
            or len(after := self.run.structure(index).output)
            != len(before := self.run.structure(index - 1).output)
            or len(after) < 2
        ):
            return None
        scores = self.run.scores
        turning = next(at for at in range(len(after)) if before[at] != after[at])
        reason = (
            f"Like an odometer, the last wheel that has a {scores.choice_noun} left turns, "
            f"and those after it start again: {prefix_text(scores, after)}."
        )
        options = [
            MoveOption(Choice(at, choice), scores.position_name(at), at == turning, reason)
            for at, choice in enumerate(before)
        ]
        return Move(
            f"For the next {scores.structure_noun}, which is the leftmost {scores.position_noun} to change?",
            options,
        )
