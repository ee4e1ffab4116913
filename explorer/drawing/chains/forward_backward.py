"""Forward-backward's steps and their words: two sweeps of sums, and the marginals that they make."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engine.core.arrays import FORBIDDEN, Ints, softmax
from engine.core.hmm_scores import HMMScores
from engine.core.scores import Cell, Choice
from engine.inference.chain.forward_backward import ForwardBackwardRun
from explorer.drawing.analysis.explain import selected_score
from explorer.drawing.chains.arithmetic import whole_percent
from explorer.drawing.chains.cell_story import CellByCellStory
from explorer.drawing.chains.chain_story import first_few
from explorer.drawing.chains.hmm_words import model_panel
from explorer.drawing.chains.quizzes import likeliest_label
from explorer.drawing.chains.recurrence import Working
from explorer.drawing.chains.rules import rule_remark
from explorer.drawing.chains.sweeps import Sweeps, z_name
from explorer.drawing.chains.sweeps_picture import SweepsPicture
from explorer.drawing.chains.sweeps_working import sweeps_working
from explorer.drawing.chains.tables import is_folded
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part, cell_part
from explorer.drawing.primitives.text import width_of
from explorer.drawing.story import Move

_NARROW, _LONGEST_SEEN = 90, 26


class ForwardBackwardStory(CellByCellStory[ForwardBackwardRun]):
    kept_when_folded = 3

    def legend_at(self, index: int) -> str:
        if isinstance(self.chain, HMMScores):
            return "boxes: hidden states  ▼ what was seen  ◆ now"
        if self.step(index).phase == "forward":
            return "◆ now  α all paths up to a cell  bar: share of its column  ━ a large term"
        return "◆ now  α weight of all paths up to a cell  β of all paths on from it"

    @cached_property
    def columns(self) -> Sequence[Sequence[int]]:
        through, output = self.run.alpha + self.run.beta, self.run.best.output
        return [self.kept_labels(at, [output[at]], merit) for at, merit in enumerate(through)]

    @cached_property
    def visits(self) -> Ints:
        size = self.run.alpha.size
        marginals = np.arange(2 * size, len(self.run))
        return np.concatenate([self.sweep(), size + self.sweep(backwards=True), marginals])

    @cached_property
    def picture(self) -> SweepsPicture:
        return SweepsPicture(self, self.columns)

    def sweeps(self, index: int) -> Sweeps:
        return Sweeps(self.run, self.run_step(index), self.columns)

    def draw(self, canvas: Canvas, index: int) -> None:
        sweeps = self.sweeps(index)
        cell = sweeps.subject(self.cell_of(canvas.selected))
        phase = sweeps.phase_of(cell)
        is_tight = phase == "marginal" and canvas.width < _NARROW and is_folded(self.chain)
        content_of = self.picture.narrow_marginal if is_tight else self.picture.content
        content = content_of(self._headline(phase, cell), sweeps, cell)
        if not index and canvas.selected is None:
            choice, position = self.chain.choice_noun, self.chain.position_noun
            content = self.opening(
                content, f"Over all paths, how likely is each {choice} at each {position}?"
            )
        self.draw_trellis(canvas, content, sweeps_working(sweeps, cell, self.scale))

    def _headline(self, phase: str, cell: Choice) -> str:
        if phase == "forward" and isinstance(self.chain, HMMScores):
            seen = f"{self.chain.observed} {' then '.join(self.chain.tokens[: cell.position + 1])}".strip()
            if width_of(seen) > _LONGEST_SEEN:
                seen = "all of this so far"
            return f"Forward: the chance to see {seen}, and be {self.name(*cell)}"
        if phase == "forward":
            return f"Forward →  α adds up all paths from the start to {self.name(*cell)}"
        if phase == "marginal":
            return f"Both together: how likely is {self.name(*cell)}, over all paths?"
        if cell.position == len(self.chain) - 1:
            return f"The last α add up to {z_name(self.chain)}. Now β starts back from the end"
        return f"← Backward  β adds up all paths from {self.name(*cell)} to the end"

    def draw_question(self, canvas: Canvas, index: int) -> None:
        position = self.step(index).position
        cell, headline = Choice(position, self.columns[position][0]), f"α × β at {self.word(position)}"
        content = self.picture.content(headline, self.sweeps(max(0, index - 1)), cell, asking=True)
        rule = (
            f"α × β / {z_name(self.chain)}"
            if self.probabilities
            else "α × β / Z = exp(log α + log β - log Z)"
        )
        self.draw_trellis(canvas, content, Working("", [f"P(label) = {rule}"]))

    def narrate(self, index: int) -> str:
        step = self.step(index)
        cell, here = Choice(step.position, step.label), self.name(step.position, step.label)
        if step.phase == "marginal":
            remark = rule_remark(self.case, self.run.best.output) if index == len(self) - 1 else ""
            share = whole_percent(float(self.run.probabilities[cell]))
            meaning = " That is its probability."
            return (
                f"α × β weighs all paths through {here}. "
                f"They hold {share} of the total, {z_name(self.chain)}.{remark or meaning}"
            )
        ways = self.sweeps(index).ways(cell)
        largest = ""
        if ways is not None:
            way = self.chain.labels[int(ways.argmax())]
            largest = f" The way through {way} brings {whole_percent(float(softmax(ways).max()))} of the sum."
        if step.phase == "backward":
            if step.position == len(self.chain) - 1:
                return (
                    f"The last α add up to {z_name(self.chain)}, the weight of all paths. "
                    f"Now back from the right: β of {here} is only its end score."
                )
            return f"Backward: β adds up every way to go on from {here} to the end.{largest}"
        if not step.position:
            return (
                f"Forward: α weighs all the ways to reach a cell. {here} has only its start and its emission."
            )
        return f"Forward: α adds up every way into {here}, not just the best.{largest}"

    def inspect(self, index: int, selected: Target | None) -> Panel:
        chosen = self.cell_of(selected)
        sweeps, run = self.sweeps(index), self.run
        if not (chosen and sweeps.phase_of(chosen)) and (
            panel := selected_score(self.case, selected, self.probabilities)
        ):
            return panel
        cell, log = sweeps.subject(chosen), self.scale.log
        forward, backward, here = float(run.alpha[cell]), float(run.beta[cell]), self.name(*cell)
        phase, ways = sweeps.phase_of(cell), sweeps.ways(cell)
        if phase == "marginal":
            return self._marginals_panel(cell)
        if phase == "backward":
            is_last = cell.position + 1 == len(self.chain)
            ending = [cell_part(self.case, Cell("end", (cell.choice,)))] if is_last else []
            parts = [Part(f"{log}β, {here}", backward, ending), Part(f"{log}α, from before", forward)]
        else:
            lead = (
                Part("all the ways in", float(np.logaddexp.reduce(ways)))
                if ways is not None
                else cell_part(self.case, Cell("start", (cell.choice,)))
            )
            emission = cell_part(self.case, self.chain.choice_cell(*cell), "emission")
            parts = [Part(f"{log}α, {here}", forward, [lead, emission] if forward > FORBIDDEN else [])]
        if ways is not None:
            shares = softmax(ways)
            parts += first_few(
                [
                    Part(f"through {self.chain.labels[one]}, {whole_percent(shares[one])}", float(ways[one]))
                    for one in np.argsort(-ways, kind="stable")
                    if ways[one] > FORBIDDEN
                ]
            )
        if selected is None and isinstance(self.chain, HMMScores):
            return model_panel(self.chain, parts, self.probabilities)
        return Panel(f"why {here}", parts, self.probabilities)

    def _marginals_panel(self, cell: Choice) -> Panel:
        """Every label's share at a word, with the sums that make it as its details."""
        run, log, shares = self.run, self.scale.log, self.run.probabilities[cell.position]
        parts = []
        for label in np.argsort(-shares, kind="stable").tolist():
            at, share = Choice(cell.position, label), float(shares[label])
            sums = [Part(f"{log}α", float(run.alpha[at])), Part(f"{log}β", float(run.beta[at]))]
            name, style = f"paths through {self.chain.labels[label]}", "current" if at == cell else ""
            parts.append(Part(name, share, style=style, shown=whole_percent(share), details=sums))
        return Panel(
            f"why {self.name(*cell)} has {whole_percent(shares[cell.choice])}",
            first_few(parts),
            self.probabilities,
        )

    def chapter(self, index: int) -> object:
        step = self.step(index)
        return step.phase, step.position

    def status(self, index: int) -> str:
        phases = {"forward": "forward sweep, α →", "backward": "backward sweep, ← β", "marginal": "marginals"}
        return phases[self.step(index).phase]

    def move(self, index: int) -> Move | None:
        step = self.step(index)
        if step.phase != "marginal" or len(self.chain.labels) < 2:
            return None
        return likeliest_label(self.run, step.position, self.columns[step.position])


class LabelMarginalsStory(ForwardBackwardStory):
    """Only the marginals, with a step for each word."""

    kept_when_folded, least_inspector_rows = 4, 4

    def legend_at(self, index: int) -> str:
        return "% over all paths  ━ most paths go this way  ⠒⠒ a tenth or more  ◆ now"

    @cached_property
    def visits(self) -> Ints:
        return np.arange(2 * self.run.alpha.size, len(self.run))

    def sweeps(self, index: int) -> Sweeps:
        return Sweeps(self.run, len(self.run) - 1, self.columns)

    def _likeliest(self, index: int) -> Choice:
        return Choice(index, self.run.best.output[index])

    def draw(self, canvas: Canvas, index: int) -> None:
        cell = self.cell_of(canvas.selected) or self._likeliest(index)
        headline = (
            f"Counting every path, how likely is each {self.chain.choice_noun} at {self.word(cell.position)}?"
        )
        share = whole_percent(self.run.probabilities[cell])
        working = Working("", [f"paths through {self.name(*cell)} hold {share} of the probability"])
        self.draw_trellis(canvas, self.picture.marginals(headline, cell), working)

    def narrate(self, index: int) -> str:
        shares = self.run.probabilities[index]
        best = [
            f"{self.chain.labels[one]} {whole_percent(shares[one])}"
            for one in np.argsort(-shares, kind="stable")[:3]
            if shares[one] >= 0.005
        ]
        return (
            f'Counting every path by its probability, "{self.chain.tokens[index]}" is {", ".join(best)}. '
            "The decoder forward-backward shows how."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        return super().inspect(index, selected or self._likeliest(index))

    def move(self, index: int) -> Move | None:
        return None
