"""Greedy search over trees, clusterings and graphs: each option drawn as the structure that it makes."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from engine.core.arrays import FORBIDDEN, softmax
from engine.core.cluster_scores import ClusterScores
from engine.core.factor_graph import FactorGraph
from engine.core.scores import Choice, Output
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Canvas, Target, window
from explorer.drawing.primitives.panel import Panel, Part, cell_part, largest_first
from explorer.drawing.primitives.text import clip, number, percent, width_of
from explorer.drawing.search.greedy import MOST_REACHED, GreedyStory
from explorer.drawing.search.hypotheses import draw_headline, proportions
from explorer.drawing.search.plain_words import answer_of, chance_text, factor_words, question_at
from explorer.drawing.search.sketch import Sketch
lazy from explorer.drawing.graphs.sketch import AssignmentSketch

_LEAST_HEIGHT, _CARDS_SIZE, _SIDE_WIDTH = 15, (130, 34), 58
_MOST_OPTIONS, _MOST_REASONS, _LEAST_BAR = 3, 2, 12


class _Option(NamedTuple):
    output: Output
    bar: Bar
    mark: str
    style: str


@dataclass(eq=False)
class SketchedGreedyStory(GreedyStory):
    def __post_init__(self) -> None:
        self._reasons = lru_cache(maxsize=16)(self._reasons_for)
        # A whole graph needs a tall pane, so in a low one the chain of choices and the inspector serve.
        self.is_whole_graph = isinstance(self.run.scores, FactorGraph) and isinstance(
            self.sketch, AssignmentSketch
        )
        if not self.is_whole_graph:
            self.has_brief_inspector, self.least_inspector_rows = True, 0

    def _bars(self, index: int, actions: list[int]) -> dict[int, Bar]:
        """By action. Log odds, which may be negative, read best as shares of the whole."""
        step = self.run.step(index)
        gains = step.options[actions].tolist()
        if isinstance(self.run.scores, ClusterScores | FactorGraph) and not self.is_whole_graph:
            shares = softmax(step.options)[actions].tolist()
            figures = list(map(percent, shares))
        elif self.in_percent:
            shares, figures = list(map(math.exp, gains)), list(map(chance_text, gains))
        else:
            shares, figures = proportions(gains), [f"{gain:+.2f}" for gain in gains]
        return {
            action: Bar(share, figure=figure)
            for action, share, figure in zip(actions, shares, figures, strict=True)
        }

    def _reasons_for(self, output: Output) -> list[Part]:
        """What the last choice's score is made of, the heaviest term first."""
        if self.sketch and (worded := self.sketch.reasons(output)) is not None:
            return worded
        scores, position = self.run.scores, len(output) - 1
        terms = [cell_part(self.case, cell) for cell in scores.last_cells(output)]
        if len(terms) == 1 and (terms[0].parts or self.in_percent):
            terms = list(terms[0].parts)
        if isinstance(scores, FactorGraph):
            own = scores.choice_cell(position, output[-1])
            # A factor that gives nothing says why an option lost, so it stays.
            factors = [one._replace(label=factor_words(one.label)) for one in terms if one.target != own]
            leaning = [
                one._replace(label="its own leaning") for one in terms if one.target == own and one.value
            ]
            return largest_first([*factors, *leaning])
        return largest_first([one for one in terms if one.value])

    def _options(self, index: int, selected: Target | None) -> tuple[list[_Option], Choice | None]:
        """The best few, ranked, and the one after them. Selecting that brings it into view."""
        step = self.run.step(index)
        totals = self.totals(index, MOST_REACHED if selected else _MOST_OPTIONS + 1)
        ranked = [Choice(step.position, one) for one in sorted(totals, key=lambda one: -totals[one])]
        at = next((place for place, one in enumerate(ranked) if one == selected), 0)
        first, options = window(at, len(ranked), _MOST_OPTIONS), []
        bars = self._bars(index, list(totals))
        for _, action in ranked[first : first + _MOST_OPTIONS]:
            is_best = action == step.pick.action
            mark, style = "○", "current" if is_best else "accent"
            if step.phase == "choose":
                mark, style = ("●", "best") if is_best else ("✗", "dim")
            options.append(
                _Option(
                    (*step.prefix, action),
                    bars[action]._replace(style=style),
                    mark,
                    style,
                )
            )
        return options, next(iter(ranked[first + _MOST_OPTIONS :]), None)

    def draw(self, canvas: Canvas, index: int) -> None:
        step, scores = self.run.step(index), self.run.scores
        has_cards = canvas.width >= _CARDS_SIZE[0] and canvas.height >= _CARDS_SIZE[1]
        if not self.sketch or canvas.height < _LEAST_HEIGHT or (self.is_whole_graph and not has_cards):
            super().draw(canvas, index)
            return
        options, following = self._options(index, canvas.selected)
        doing = "Greedy takes the best answer now" if step.phase == "choose" else "Greedy scores each answer"
        question = self.sketch.question(step.position) or question_at(scores, step.position)
        top = draw_headline(canvas, f"{question} {doing}")
        rest = int((step.options > FORBIDDEN).sum()) - len(options)
        if has_cards:
            canvas.put(0, 1, self.sketch.caption, "dim")
            self._draw_cards(canvas, self.sketch, options, canvas.height - (4 if rest else 3))
        else:
            top = self.sketch.draw(canvas, top, (*step.prefix, step.pick.action), step.position)
            self._draw_rows(canvas, options, top, canvas.height - top - (1 if rest else 0))
        if following:
            canvas.put(2, canvas.height - 1, f"and {rest:,} more, none higher", "dim", following)

    def _draw_name(self, canvas: Canvas, option: _Option, x: int, y: int) -> int:
        x = canvas.put(x, y, f"{option.mark} ", option.style)
        target = Choice(len(option.output) - 1, option.output[-1])
        return canvas.put(x, y, answer_of(self.run.scores, option.output), option.style, target)

    def _draw_rows(self, canvas: Canvas, options: list[_Option], top: int, height: int) -> None:
        is_chance = options[0].bar.figure.endswith("%") or self.in_percent
        title = "its chance" if is_chance else "what it adds to the score"
        title = f", {title} and its main reason" if any(map(self._cause, options)) else f", and {title}"
        canvas.put(0, top, f"─ each answer{title} ".ljust(canvas.width, "─"), "dim")
        pitch = max(1, min(4, (height - 1) // len(options)))
        left = 6 + max(width_of(answer_of(self.run.scores, one.output)) for one in options)
        causes = [self._cause(one) for one in options]
        length = max(_LEAST_BAR, canvas.width - left - 10 - max(map(width_of, causes)))
        chart, x = BarChart(left, length, "after", is_dense=True), left + length + 7
        for row, (option, cause) in enumerate(zip(options, causes, strict=True)):
            y = top + (2 if pitch > 2 or height > pitch * len(options) + 1 else 1) + row * pitch
            self._draw_name(canvas, option, 1, y)
            chart.draw_row(canvas, y, option.bar)
            canvas.put(x, y, clip(cause, canvas.width - x), "good" if cause.startswith("+") else "bad")

    def _cause(self, option: _Option) -> str:
        """The most that speaks for the winner, or against a loser."""
        sign = 1 if option.style in ("best", "current") else -1
        if isinstance(self.run.scores, FactorGraph) and (heaviest := self._reasons(option.output)[:1]):
            sign = 1 if (heaviest[0].value or 0.0) > 0 else -1  # A loser often has only less support.
        reasons = (one for one in self._reasons(option.output) if sign * (one.value or 0.0) > 0)
        return next((f"{'+' if sign > 0 else '-'} {one.label}" for one in reasons), "")

    def _draw_cards(self, canvas: Canvas, sketch: Sketch, options: list[_Option], height: int) -> None:
        """Each option's structure, beside its score and the reasons for that."""
        tall, left = height // max(2, len(options)), canvas.width - _SIDE_WIDTH
        for row, option in enumerate(options):
            top = 3 + row * tall
            sheet = Canvas(left - 6, min(tall - 2, sketch.rows[1]))
            sketch.draw_option(sheet, option.output)
            sheet.spots.clear()
            canvas.paste(sheet, 2, top + (tall - sheet.height + 1) // 2)
            canvas.box(
                0, top, canvas.width, tall, option.style if option.style in ("best", "current") else "faint"
            )
            reasons = self._reasons(option.output)
            if len(reasons) > _MOST_REASONS + 1:
                rest = sum(one.value or 0.0 for one in reasons[_MOST_REASONS:])
                reasons = [*reasons[:_MOST_REASONS], Part("smaller reasons, together", rest, style="dim")]
            y = top + (tall - len(reasons) - 4) // 2 + (0 if reasons else 1)
            x = self._draw_name(canvas, option, left, y)
            verdict = {"best": "taken", "current": "the highest", "dim": "dropped"}.get(option.style, "")
            canvas.put(x + 3, y, verdict, option.style)
            bar, total = option.bar, round(sum(round(one.value or 0.0, 2) for one in reasons), 2)
            if isinstance(self.run.scores, FactorGraph) and not self.is_whole_graph:
                bar = bar._replace(figure=f"{bar.figure} chance")
                reasons = [*reasons, Part("its score, which sets its chance", total, style="bold")]
            elif len(reasons) > 1:
                reasons = [*reasons, Part("its score, in all", total, style="bold")]
            BarChart(left, _SIDE_WIDTH - 14, "after", pitch=2).draw_row(canvas, y + 2, bar)
            for line, reason in enumerate(reasons, y + 4):
                style = "good" if (value := reason.value or 0.0) > 0 else "bad"
                canvas.put_right(
                    left + 7, line, f"{value:+.2f}" if abs(value) < 1e3 else number(value, 0), style
                )
                canvas.put(left + 9, line, clip(reason.label, _SIDE_WIDTH - 11), reason.style)

    def legend_at(self, index: int) -> str:
        if self.has_brief_inspector and self.run.step(index).phase != "choose":
            return "○ an answer that it could take"
        return super().legend_at(index)

    def narrate(self, index: int) -> str:
        step, scores = self.run.step(index), self.run.scores
        if not self.has_brief_inspector or step.phase != "choose" or index == len(self) - 1:
            return super().narrate(index)
        return (
            f'For "{scores.position_name(step.position)}", the best answer right now is: '
            f"{answer_of(scores, (*step.prefix, step.pick.action))}. Greedy takes it, and never looks back."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        panel = super().inspect(index, selected)
        if selected is not None:
            return panel
        if self.has_brief_inspector and isinstance(
            self.run.scores, FactorGraph
        ):  # The picture has the terms.
            line = "Each choice adds its own evidence, and a score for each neighbour that is already chosen."
            return Panel("how a choice is scored", [Part(line, details=panel.parts)])
        if self.has_brief_inspector:
            return self.in_brief(panel)
        return panel._replace(parts=[panel.parts[0]._replace(label="the total so far, made of")])
