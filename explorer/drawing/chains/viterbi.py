"""Viterbi's steps and their words: the trellis filling in, and the backtrace."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engine.core.arrays import FORBIDDEN, Ints
from engine.core.hmm_scores import HMMScores
from engine.core.run import first_difference
from engine.core.scores import Cell, Choice
from engine.inference.chain.viterbi import ViterbiRun
from engine.inference.search.exhaustive import count_text
from explorer.drawing.analysis.explain import output_part, selected_score
from explorer.drawing.chains.arithmetic import is_tied
from explorer.drawing.chains.cell_story import CellByCellStory
from explorer.drawing.chains.chain_story import first_few
from explorer.drawing.chains.glance import at_a_glance
from explorer.drawing.chains.glossary import MEANINGS
from explorer.drawing.chains.hmm_words import model_panel
from explorer.drawing.chains.paths import paths_content
from explorer.drawing.chains.quizzes import best_way_in
from explorer.drawing.chains.recurrence import Working
from explorer.drawing.chains.rules import rule_remark
from explorer.drawing.chains.trellis_content import TrellisContent
from explorer.drawing.chains.viterbi_picture import ViterbiPicture
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part, cell_part
from explorer.drawing.primitives.text import plural
from explorer.drawing.story import Move


class ViterbiStory(CellByCellStory[ViterbiRun]):
    legend = "◆ now  ━━ best path to it  ◂⠒ back-pointer  ▪ or bluer: scores high"

    def legend_at(self, index: int) -> str:
        if isinstance(self.chain, HMMScores):
            return "boxes: hidden states  ▼ what was seen  ━━ the best way in"
        return self.legend if index else "◆ now  ⠒⠒ the paths to choose from"

    @cached_property
    def columns(self) -> Sequence[Sequence[int]]:
        """Chosen from the right, so that the back-pointers of what shows lead to what shows."""
        columns: list[list[int]] = []
        sources: list[int] = []
        for position in reversed(range(len(self.chain))):
            merit = self.run.chart[position]
            needed = [self.run.best.output[position], int(merit.argmax()), *self.named_at(position), *sources]
            columns.append(self.kept_labels(position, needed, merit))
            sources = self.run.backpointer[position, columns[-1]].tolist()
        return columns[::-1]

    @cached_property
    def visits(self) -> Ints:
        return np.concatenate([self.sweep(), np.arange(self.run.chart.size, len(self.run))])

    @cached_property
    def picture(self) -> ViterbiPicture:
        return ViterbiPicture(self, self.columns)

    def _filled(self, index: int, selected: Target | None) -> Choice | None:
        """The selected cell, if it holds a score yet."""
        cell = self.cell_of(selected)
        return cell if cell and self.picture.is_filled(self.run_step(index), cell) else None

    def _paths(self) -> str:
        length, labels = self.run.chart.shape
        return count_text(labels**length) if length < 9 else f"{labels}^{length}"

    def draw(self, canvas: Canvas, index: int) -> None:
        self.draw_trellis(canvas, *self._content(index, canvas.selected))

    def draw_preview(self, canvas: Canvas, index: int) -> None:
        content = at_a_glance(self._content(index, None)[0], self.chain, self.scale.applied)
        self.draw_trellis(canvas, content, None)

    def _content(self, index: int, target: Target | None) -> tuple[TrellisContent, Working]:
        step, selected, best = self.step(index), self._filled(index, target), self.run.best
        cell = selected or Choice(step.position, step.label)
        if step.phase == "rank":
            output, score = self.run.results[step.rank]
            parting = first_difference(output, best.output)
            content = paths_content(
                self, f"Path {step.rank + 1}, beside the best", parting, output, best.output
            )
            working = Working("", [f"it scores {self.shown(score)}, and the best {self.shown(best.score)}"])
        elif step.phase == "backtrace" and not selected:
            headline = f"Backtrace: follow the back-pointers from the best last {self.chain.choice_noun}"
            if not step.position:
                headline = "The back-pointers have traced the best path"
            content, working = self.picture.tracing(headline, step.position, cell), self.picture.ending()
        else:
            headline = f"What is the best path that ends in {self.name(*cell)}?"
            content = self.picture.filling(headline, self.run_step(index), cell)
            if not index and not selected:
                choice, position = self.chain.choice_noun, self.chain.position_noun
                question = f"One {choice} for each {position}: which of {self._paths()} paths is best?"
                content = self.opening(content, question)
            working = self.picture.recurrence(cell)
        return content, working

    def draw_question(self, canvas: Canvas, index: int) -> None:
        step = self.step(index)
        if step.phase == "backtrace" and step.position < len(self.chain) - 1:
            later = Choice(step.position + 1, self.run.best.output[step.position + 1])
            content = self.picture.tracing(
                "Backtrace: follow the back-pointers", later.position, later, asking=True
            )
            self.draw_trellis(canvas, content, Working())
            return
        cell = Choice(step.position, step.label)
        headline = f"What is the best path that ends in {self.name(*cell)}?"
        content = self.picture.filling(headline, self.run_step(index), cell, asking=True)
        self.draw_trellis(canvas, content, self.picture.recurrence(cell, asking=True))

    def narrate(self, index: int) -> str:
        step, chart, labels = self.step(index), self.run.chart, self.chain.labels
        here = self.name(step.position, step.label)
        if step.phase == "rank":
            result = self.run.results[step.rank]
            return (
                f"Path {step.rank + 1} scores {self.shown(result.score)}. "
                f"To find runners-up, each cell keeps its {self.run.settings.k} best ways in, not just one."
            )
        if step.phase == "backtrace":
            if not step.position:
                ended = " with its end score" if self.chain.end[self.run.best.output[-1]] else ""
                rivals = "that obey you" if self.case.constraints else count_text(len(labels) ** len(chart))
                return (
                    "The pointers have led back to the start. "
                    f"This path, at {self.shown(self.run.best.score)}"
                    f"{ended}, is the best of all {rivals}.{rule_remark(self.case, self.run.best.output)}"
                )
            if step.position == len(chart) - 1:
                ending = ", with the score for ending there," if self.chain.end.any() else ""
                return (
                    f"The lattice is full. In the last column {labels[step.label]}{ending} is best, "
                    "so the backtrace starts there."
                )
            return (
                f"The pointer of {self.name(step.position + 1, self.run.best.output[step.position + 1])} "
                f"leads back to {here}."
            )
        if chart[step.position, step.label] == FORBIDDEN:
            return f"No allowed path reaches {here}."
        if step.phase == "start":
            advice = " Press → to step, or space to play." if not index else ""
            return (
                f"Nothing comes before {here}, so it scores only its start "
                f"and its emission (how well it fits the {self.chain.position_noun}).{advice}"
            )
        return self._narrate_fill(Choice(step.position, step.label))

    def _narrate_fill(self, cell: Choice) -> str:
        ways, labels, here = self.run.ways_in(*cell), self.chain.labels, self.name(*cell)
        count, winner = int((ways > FORBIDDEN).sum()), int(self.run.backpointer[cell])
        if count == 1:
            return f"The only allowed way to reach {here} is through {labels[winner]}."
        tied = [labels[one] for one in np.flatnonzero(is_tied(ways, ways[winner])) if one != winner]
        if tied:
            rivals = " and ".join(tied) if len(tied) < 3 else f"{len(tied)} others"
            return (
                f"Of the {count} ways to reach {here}, the one through {labels[winner]} ties with {rivals}. "
                f"Any would do as well; Viterbi keeps {labels[winner]}."
            )
        others = f"The other {count - 1}" if count > 2 else "The other"
        return (
            f"Of the {count} ways to reach {here}, the one through {labels[winner]} is best, "
            f"and gets the back-pointer. {others} can never win."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        step, chosen = self.step(index), self._filled(index, selected)
        if not chosen and (panel := selected_score(self.case, selected, self.probabilities)):
            return panel
        if step.phase == "rank":
            return Panel(
                f"path {step.rank + 1}",
                [output_part(self.case, *self.run.results[step.rank], "score")],
                self.probabilities,
            )
        if chosen is None and index == len(self) - 1 and (answer := self.answer_panel()):
            return answer
        position, label = chosen or Choice(step.position, step.label)
        labels, total, rest = self.chain.labels, float(self.run.chart[position, label]), []
        if position:
            previous = int(self.run.backpointer[position, label])
            parts = [
                Part(self.name(position - 1, previous), float(self.run.chart[position - 1, previous])),
                cell_part(self.case, self.chain.transition_cell(position, previous, label)),
            ]
            ways = self.run.ways_in(position, label)
            rest = [Part(""), Part("The ways in, before the emission", style="dim")]
            rest += first_few(
                [
                    Part(f"through {labels[one]}", float(ways[one]), style="best" if one == previous else "")
                    for one in np.argsort(-ways, kind="stable").tolist()
                    if ways[one] > FORBIDDEN
                ]
            )
        else:
            parts = [cell_part(self.case, Cell("start", (label,)))]
        parts.append(
            cell_part(
                self.case,
                self.chain.choice_cell(position, label),
                "emission: fit to the word" if self.case.explain else "emission",
            )
        )
        if position == len(self.chain) - 1 and self.chain.end[label]:
            ending = [Part("this cell", total), cell_part(self.case, Cell("end", (label,)))]
            rest.insert(0, Part("the whole path", total + float(self.chain.end[label]), ending))
        here = self.name(position, label)
        if selected is None and isinstance(self.chain, HMMScores):
            return model_panel(self.chain, [Part(here, total, parts), *rest], self.probabilities)
        meaning = MEANINGS.get(labels[label], labels[label])
        meaning = "" if meaning.lower() == labels[label].lower() else f" ({meaning})"
        return Panel(f"why {here}{meaning}", [Part(here, total, parts), *rest], self.probabilities)

    def chapter(self, index: int) -> object:
        step = self.step(index)
        return step.position if step.phase in ("start", "fill") else (step.phase, step.rank)

    def status(self, index: int) -> str:
        labels = len(self.chain.labels)
        cells = min(self.run_step(index) + 1, self.run.chart.size)
        read = min(cells, labels) + max(0, cells - labels) * labels
        return f"{plural(read, 'score')} read, for {self._paths()} paths"

    def move(self, index: int) -> Move | None:
        step = self.step(index)
        cell = Choice(step.position, step.label)
        if step.phase == "fill" and self.run.chart[cell] > FORBIDDEN:
            question = f"Through which cell comes the best way to {self.name(*cell)}?"
        elif step.phase == "backtrace" and step.position < len(self.chain) - 1:
            cell = Choice(step.position + 1, self.run.best.output[step.position + 1])
            question = f"Follow the pointer back from {self.name(*cell)}. Where does it lead?"
        else:
            return None
        shown = self.columns[cell.position - 1]
        options = best_way_in(self.run, cell, shown, self.scale, is_filling=step.phase == "fill")
        return Move(question, options) if len(options) > 1 and any(one.right for one in options) else None
