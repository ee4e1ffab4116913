"""Greedy search: the choices made so far, and the next one's options as bars."""

import numpy as np

from engine.core.arrays import FORBIDDEN
from engine.core.scores import Choice, Output
from engine.inference.search.greedy import WalkRun
from explorer.drawing.analysis.aligned import choice_text
from explorer.drawing.primitives.canvas import Canvas, Target, window
from explorer.drawing.primitives.panel import Panel
from explorer.drawing.primitives.text import clip, plural, width_of
from explorer.drawing.search.choice_chain import ChoiceChain
from explorer.drawing.search.hypotheses import SearchStory, draw_headline, proportions, without_features
from explorer.drawing.search.ranked_rows import RowSpacing
from explorer.drawing.story import Move, MoveOption

_MOST_ROWS, MOST_REACHED = 6, 200


class GreedyStory(SearchStory[WalkRun]):
    def totals(self, index: int, most: int) -> dict[int, float]:
        """The score with each of the best options added, in the options' own order."""
        step = self.run.step(index)
        before = sum(
            float(row[pick.action])
            for row, pick in zip(self.run.options, self.run.picks[: step.position], strict=False)
        )
        best = sorted({*np.argsort(-step.options, kind="stable")[: max(1, most)].tolist(), step.pick.action})
        return {
            action: before + float(step.options[action])
            for action in best
            if step.options[action] > FORBIDDEN
        }

    def legend_at(self, index: int) -> str:
        is_chosen = self.run.step(index).phase == "choose"
        return (
            "● taken  ✗ never looked at again" if is_chosen else "○ an option, with the score it would reach"
        )

    def draw(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, index, asking=False)

    def draw_question(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, max(0, index - 1), asking=True)

    def _draw(self, canvas: Canvas, index: int, asking: bool) -> None:
        step, scores = self.run.step(index), self.run.scores
        is_chosen, place = step.phase == "choose", f'"{clip(scores.position_name(step.position), 20)}"'
        headline = f"Which {scores.choice_noun} scores most at {place}, right now?"
        if is_chosen:
            headline = f"Greedy takes the best {scores.choice_noun} at {place}, and never looks back"
        y = draw_headline(canvas, headline)
        chain = ChoiceChain(canvas, scores, [self.run.best.output], 1, step.position)
        chain.draw_names(y, step.position)
        taken = self.run.best.output[: step.position + 1 if is_chosen else step.position]
        chain.draw(
            y + 1 + chain.height // 2,
            taken,
            lambda at: "best" if at == step.position else "accent",
            selectable=False,
            asks=not is_chosen,
        )
        y += 1 + chain.height
        canvas.line([(0, y), (canvas.width - 1, y)], "faint")
        canvas.put(chain.x_of(step.position), y, "┴", "faint")
        pane = canvas.child(canvas.width, canvas.height - y - 1)
        self._draw_options(pane, index, asking)
        canvas.paste(pane, 0, y + 1)

    def _draw_options(self, canvas: Canvas, index: int, asking: bool) -> None:
        """The best few, ranked. Selecting the count of the rest brings the next into view."""
        step, room = self.run.step(index), max(1, min(_MOST_ROWS, canvas.height - 2))
        selected = canvas.selected if isinstance(canvas.selected, Choice) else None
        totals = self.totals(index, MOST_REACHED if selected else room + 1)
        ranked = sorted(totals, key=lambda action: -totals[action])
        targets = [Choice(step.position, action) for action in ranked]
        first = window(targets.index(selected) if selected in targets else 0, len(ranked), room)
        shown = sorted(ranked[:room]) if asking else ranked[first : first + room]
        names = [clip(choice_text(self.run.scores, step.position, action), 24) for action in shown]
        spacing = RowSpacing.filling(canvas.height - 2, len(shown))
        left, top = max(map(width_of, names)) + 8, min(2, spacing.pitch)
        canvas.put_right(canvas.width, 0, f"score so far, with this {self.run.scores.choice_noun}", "dim")
        shares = proportions([totals[action] for action in shown])
        for row, (action, name, share) in enumerate(zip(shown, names, shares, strict=True)):
            y, mark, style = top + row * spacing.pitch, "" if asking else "○", ""
            if step.phase == "choose":
                mark, style = ("●", "best") if action == step.pick.action else ("✗", "dim")
            canvas.put(2, y, mark, style)
            canvas.put(4, y, name, style, Choice(step.position, action))
            spacing.draw_bar(canvas, left, y, canvas.width - left - 10, share, style or "accent")
            canvas.put_right(canvas.width, y, self.shown(totals[action]), style)
        if (rest := int((step.options > FORBIDDEN).sum()) - len(shown) - first) > 0:
            y = min(canvas.height - 1, top + len(shown) * spacing.pitch)
            following = next(iter(targets[first + room :]), None)
            canvas.put(4, y, f"{rest:,} more, none higher", "dim", following)

    def narrate(self, index: int) -> str:
        step, scores = self.run.step(index), self.run.scores
        count = int((step.options > FORBIDDEN).sum())
        place = f'"{scores.position_name(step.position)}"'
        if step.phase == "score":
            given = ", given the choices made so far" if step.position else ""
            return (
                f"Greedy scores {plural(count, scores.choice_noun)} for {place}{given}. "
                "It does not look ahead."
            )
        name = choice_text(scores, step.position, step.pick.action)
        if index == len(self) - 1:
            return (
                f"{name} ends the {scores.structure_noun} at {self.shown(self.run.best.score)}. "
                "Press c to see whether another decoder does better."
            )
        if count > 2:
            rest = f" The other {count - 1:,} are dropped for good."
        elif count == 2:
            rest = " The other is dropped for good."
        else:
            rest = ""
        return f"{name} scores highest at {place}, so greedy takes it.{rest}"

    def inspect(self, index: int, selected: Target | None) -> Panel:
        step = self.run.step(index)
        position, action = step.position, step.pick.action
        if (
            isinstance(selected, Choice)
            and selected.position <= position
            and selected.choice < len(self.run.options[selected.position])
        ):
            position, action = selected
        elif panel := self.selected_cell(selected):
            return panel
        output: Output = (*self.run.best.output[:position], action)
        before = max(self.totals(2 * position, 1).values()) - float(self.run.options[position].max())
        panel = self.why(output, before + float(self.run.options[position][action]))
        return panel if selected else without_features(panel)

    def status(self, index: int) -> str:
        read = sum(len(row) for row in self.run.options[: index // 2 + 1])
        return f"{read:,} scores read"

    def move(self, index: int) -> Move | None:
        step, scores = self.run.step(index), self.run.scores
        totals = self.totals(index, 5)
        if step.phase != "choose" or len(totals) < 2:
            return None
        top, winner = totals[step.pick.action], choice_text(scores, step.position, step.pick.action)
        options = []
        for action, total in totals.items():
            name = choice_text(scores, step.position, action)
            reason = f"{name} reaches {self.shown(total)}, " + (
                "and nothing scores more right now."
                if total >= top
                else f"but {winner} reaches {self.shown(top)}."
            )
            options.append(MoveOption(Choice(step.position, action), name, total >= top, reason))
        return Move(
            f'Which {scores.choice_noun} does greedy take at "{scores.position_name(step.position)}"?',
            options,
        )
