"""The story of the next token: what the model expects, what each rule does to that, and what is taken."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

from engine.analysis.next_token import stages_after
from engine.core.arrays import FORBIDDEN
from engine.core.case import Case
from engine.core.scores import Choice
from engine.inference.search.greedy import WalkRun, WalkStep
from engine.inference.text.problem import TextProblem
from engine.inference.text.sampling import SampleRun
from explorer.drawing.generation.distribution_picture import NAMES_WIDTH, DistributionPicture, FoldedTokens
from explorer.drawing.generation.distribution_quiz import distribution_move
from explorer.drawing.generation.next_token import NextTokenDistribution, Ranks
from explorer.drawing.generation.prose import TokenInText, quoted
from explorer.drawing.generation.tiles import masthead_rows
from explorer.drawing.generation.walking import BRANCH_HINT, WalkingStory
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import percent, plural
from explorer.drawing.story import Move

_TOY_VOCABULARY, _HEIGHT_FOR_STRIPS = 20, 17


class DistributionStory(WalkingStory):
    """Greedy search or sampling: a row for each likely token, and a column of bars for each stage."""

    legend = "● taken  ✗ removed  ░ many together  ↑↓ Enter: branch"
    has_brief_inspector = True

    def __init__(self, case: Case, run: WalkRun) -> None:
        super().__init__(case, run)
        self.samples = isinstance(run, SampleRun)
        if self.samples:
            self.legend = "longer: likelier  ✗ removed  ↑↓ a token, Enter: branch"
            self.least_inspector_rows = 0
        self.problem = TextProblem(self.text, run.settings)
        self.distribution_at = lru_cache(8)(self._distribution)

    def legend_at(self, index: int) -> str:
        legend = super().legend_at(index)
        is_plain = len(self.distribution_at(self.run.step(index).position).stages) == 1
        return legend.replace("✗ removed  ", "") if is_plain else legend

    def _distribution(self, position: int) -> NextTokenDistribution:
        text, problem, prefix = self.text, self.problem, self.output[:position]
        # The run holds the scores that the rules left. Only if there were rules is the model asked again.
        is_changed = problem.masks or problem.penalty != 1 or text.constraints or text.model.never
        row = text.model_row(prefix) if is_changed else self.run.options[position]
        stages = stages_after(problem, prefix, row, self.samples)
        return NextTokenDistribution(stages, problem.pattern.name if problem.pattern else None)

    @cached_property
    def _suits_strips(self) -> bool:
        """Whether a strip for each stage can stand in for the table, which is slower to read.

        Rules that take out tokens here and there need the table, which names them.
        """
        problem, stages = self.problem, self.distribution_at(0).stages
        if problem.masks or problem.penalty != 1 or problem.width <= _TOY_VOCABULARY:
            return False
        return any(stage.cuts or stage.name == "temperature" for stage in stages)

    def _taken(self, step: WalkStep) -> int:
        """The place in the list of the token that is taken."""
        return self.distribution_at(step.position).rank(step.pick.action)

    def draw(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, index, needs_table=canvas.selected is not None or any(canvas.pan))

    def draw_question(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, max(0, index - 1), needs_table=True)

    def draw_answer(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, index, needs_table=True)

    def _draw(self, canvas: Canvas, index: int, needs_table: bool) -> None:
        step = self.run.step(index)
        is_penalised = self.run.settings.repetition_penalty != 1
        picture = DistributionPicture(
            self.text,
            self.distribution_at(step.position),
            step,
            self.samples,
            self._taken(step) if self.is_decided(index) else None,
            step.position in self.pinned,
            {*self.text.prompt_tokens, *step.prefix} if is_penalised else (),
        )
        # A toy vocabulary shows whole on a projector, if the text shares the titles' row.
        shares_row = self.samples and canvas.height < 11 and self.problem.width <= _TOY_VOCABULARY
        top = 0 if shares_row else masthead_rows(canvas)
        if self._suits_strips and not needs_table and canvas.height >= _HEIGHT_FOR_STRIPS:
            picture.strips.draw_stages(canvas, top)
        else:
            picture.draw(canvas, top, self._selected(step, canvas.selected))
        corner = canvas.child(NAMES_WIDTH - 1, 1) if shares_row else canvas
        self.draw_text(corner, index, "Draw the next token:" if self.samples else "Take the likeliest token:")
        if shares_row:
            canvas.paste(corner, 0, 0)

    def narrate(self, index: int) -> str:
        step = self.run.step(index)
        distribution, token = self.distribution_at(step.position), step.pick.action
        if step.phase == "score":
            return self._scoring(distribution)
        if step.phase == "cut" and not distribution.cuts:
            return f"Nothing is cut here: any of the {distribution.kept:,} can be drawn, however unlikely."
        if step.phase == "cut":
            start, best = distribution.cut_text().capitalize(), int(distribution.uncut.scores.argmax())
            if distribution.final.scores[best] == FORBIDDEN:
                return f"{start}. Even {quoted(self.text, best)} goes: it is less surprising than is typical."
            return (
                f"{start}. The other {distribution.count_in(distribution.uncut) - distribution.kept:,} "
                "cannot be drawn, and the kept ones grow to add up to 100%."
            )
        name = quoted(self.text, token)
        if step.position in self.pinned:
            chance = percent(distribution.model.chances[token])
            return f"You fixed {name} here; the model gives it {chance}.{self.ending(index)}"
        if not self.samples:
            which = "token" if token == distribution.token(0) else "token that the rules leave"
            return f"Greedy takes the likeliest {which}, {name}, and never looks back.{self.ending(index)}"
        rank = step.pick.working.rank
        place = f"number {rank + 1:,} in line" if rank else "the likeliest"
        return (
            f"The random number {step.pick.working.number:.2f} lands on {name}, {place}, "
            f"which had a {percent(distribution.final.chances[token])} chance.{self.ending(index)}"
        )

    def _scoring(self, distribution: NextTokenDistribution) -> str:
        """The model's favourite, and what became of it before any cut."""
        best, stage = distribution.token(0), distribution.uncut
        start = (
            f"The model scores {plural(distribution.allowed, 'token')}. "
            f"It likes {quoted(self.text, best)} best, at {percent(distribution.model.chances[best])}."
        )
        remover, after = distribution.remover(Ranks(0, 1)), percent(stage.chances[best])
        if remover and not remover.cuts:
            return f'{start} But the rule "{remover.title}" removes it.'
        if stage is distribution.model:
            return start
        if stage.name == "temperature":
            verb = "sharpens" if self.run.settings.temperature < 1 else "flattens"
            return f"{start} {stage.title.capitalize()} {verb} that to {after}."
        return f'{start} After the rule "{stage.title}" it has {after}.'

    def _selected(self, step: WalkStep, selected: Target | None) -> int | None:
        row = self.distribution_at(step.position).model.scores
        if isinstance(selected, Choice) and selected.position == step.position and selected.choice < len(row):
            return selected.choice if row[selected.choice] > FORBIDDEN else None
        return None

    def inspect(self, index: int, selected: Target | None) -> Panel:
        hint = ""
        if isinstance(selected, TokenInText) and selected.position < len(self.output):
            index, hint = self.run.step_deciding(selected.position), "Enter goes to its step."
        step = self.run.step(index)
        distribution, chosen = self.distribution_at(step.position), self._selected(step, selected)
        if isinstance(selected, FoldedTokens) and selected.ranks.stop <= distribution.allowed:
            ranks = selected.ranks
            title, hint = f"tokens {ranks.start + 1:,} to {ranks.stop:,}", "J and K scroll through them."
        else:
            rank = self._taken(step) if self.is_decided(index) else 0
            if chosen is not None:
                rank, hint = distribution.rank(chosen), BRANCH_HINT
            ranks = Ranks(rank, rank + 1)
            token, scores = distribution.token(rank), distribution.model.scores
            place = len(scores[scores > scores[token]]) if self.problem.pattern else rank
            title = f"{quoted(self.text, token)}, number {place + 1:,} of {distribution.allowed:,}"
        parts, hints = [], [Part(hint, style="dim")] if hint else []
        for stage in distribution.done_in(step.phase):
            if stage is distribution.remover(ranks):
                parts.append(Part(f"✗ removed by {stage.title}", style="bad"))
                break
            share = distribution.share(stage, ranks)
            parts.append(
                Part(
                    "the model's chance" if stage is distribution.model else f"after {stage.title}",
                    share,
                    shown=percent(share),
                )
            )
        return Panel(title, [*parts, *self.chosen_so_far(index), *hints])

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        functions, phase = super().code(index)
        if phase == "cut" and (cuts := self.run.step(index).pick.working.cut.by_rule):
            return (*(one.rule.keep for one in cuts), *functions), phase
        return functions, phase

    def facts(self, index: int) -> dict[str, float | str]:
        distribution = self.distribution_at(self.run.step(index).position)
        return {"kept": distribution.kept, "top chance": float(distribution.final.chances.max())}

    def move(self, index: int) -> Move | None:
        step = self.run.step(index)
        if step.phase == "score" or step.position in self.pinned:
            return None
        return distribution_move(self.text, self.distribution_at(step.position), step, self.samples)
