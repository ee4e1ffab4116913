"""The story of a beam search: each round's candidates are made, perhaps merged, and then cut down to K."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from engine.core.arc_scores import ArcScores
from engine.core.scores import Output
from engine.inference.search.beam_run import BeamCandidate, BeamRun, BeamStep, Status
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel
from explorer.drawing.primitives.text import clip, plural, width_of
from explorer.drawing.search.beam_fan import CandidateFan
from explorer.drawing.search.beam_quiz import beam_question
from explorer.drawing.search.beam_ranking import RoundRanking
from explorer.drawing.search.beam_tree import SurvivorTree
from explorer.drawing.search.hypotheses import HypothesisAt, SearchStory, draw_headline
from explorer.drawing.search.ranked_rows import cell_text, contrasting, has_entities, trail
from explorer.drawing.story import Move

_NARROWEST_WITH_TREE, _NARROWEST_WITH_BOTH = 56, 100
"""Panes for a ranking with a tree, and with a sketch too."""
_PRUNED_NAMED = 3
_LEGENDS = {
    "expand": "▶? being extended  ○ candidate  ✗ kept once, but led nowhere",
    "merge": "○ candidate  ≈ merged: a better one ends the same way  ✗ led nowhere",
}


@dataclass(eq=False)
class BeamTreeStory(SearchStory[BeamRun]):
    def __post_init__(self) -> None:
        if self.sketch:
            self.sketch = self.sketch.over_ranking()
            self.least_inspector_rows = 0

    def legend_at(self, index: int) -> str:
        if self._is_fan(self.run.step(index)):
            return "▶ a way to extend it  #1 … the best few, which will be kept"
        if self.sketch and self.run.step(index).phase != "merge":
            return "#1 … kept, by rank  ✗ pruned"
        return _LEGENDS.get(
            self.run.step(index).phase, "#1 … kept, by rank  ✗ pruned, now or earlier  ━ the best so far"
        )

    def draw(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, self.run.step(index))

    def draw_question(self, canvas: Canvas, index: int) -> None:
        step, question = self.run.step(index), beam_question(self.run, index, self.shown)
        if question is None:
            super().draw_question(canvas, index)
            return
        task = f"The beam has room for {self.run.settings.beam:,}"
        if step.phase == "merge":
            task = "Some end alike"
        top = draw_headline(canvas, f"At {self._place(step.round)}: {self._making(step.round)}. {task}")
        fan = canvas.child(canvas.width, canvas.height - top)
        name = partial(trail, self.run.scores) if self.sketch else self._trail
        CandidateFan(fan, self.run, step, question.options, name, self.shown).draw()
        canvas.paste(fan, 0, top)

    def _draw(self, canvas: Canvas, step: BeamStep) -> None:
        headline, key = self._headline(step), self.run.scores.names_key()
        top = draw_headline(canvas, headline)
        if width_of(headline + key) + 2 <= canvas.width:
            canvas.put_right(canvas.width, 0, key, "dim")
        leaders = self.run.rounds[step.round - 1].survivors() if step.round else []
        path = self._traced(step, canvas.selected) or (leaders[0].output if leaders else ())
        if self.sketch:
            top = self.sketch.draw(canvas, top, path, len(path) if step.phase == "finish" else step.round)
        if self._is_fan(step):
            self._draw_fan(canvas, top, step)
        else:
            self._draw_round(canvas, top, canvas.height - top, step)

    def _is_fan(self, step: BeamStep) -> bool:
        """With a sketch to show the past, a round's candidates can have the whole width."""
        return self.sketch is not None and step.phase == "expand"

    def _draw_fan(self, canvas: Canvas, top: int, step: BeamStep) -> None:
        held, fan = self.run.rounds[step.round], canvas.child(canvas.width, canvas.height - top)
        best = max(held.candidates, key=lambda one: one.score)
        picked = next((one for one in held.candidates if HypothesisAt(one.output) == canvas.selected), best)
        CandidateFan(
            fan, self.run, step, [picked], partial(trail, self.run.scores), self.shown, marks_kept=True
        ).draw()
        canvas.paste(fan, 0, top)

    def _draw_round(self, canvas: Canvas, top: int, height: int, step: BeamStep) -> None:
        """The tree of survivors and, beside it, the ranking."""
        path = self._traced(step, canvas.selected)
        has_tree = canvas.width >= _NARROWEST_WITH_TREE
        if self.sketch and canvas.width < _NARROWEST_WITH_BOTH:
            whole = canvas.child(canvas.width, height)
            RoundRanking(whole, self.run, step, path, self._with_parent(step), self.shown, "#").draw()
            canvas.paste(whole, 0, top)
            return
        ranking = canvas.child(max(33, canvas.width * 3 // 8) if has_tree else canvas.width, height)
        RoundRanking(ranking, self.run, step, path, self._trail, self.shown).draw()
        left = canvas.width - ranking.width
        canvas.paste(ranking, left, top)
        if has_tree:
            rule = left - (2 if canvas.width < 100 else 3)
            tree = canvas.child(rule, height)
            SurvivorTree(tree, self.run, step, path, self._name, 18 if self.sketch else 12).draw()
            canvas.paste(tree, 0, top)
            canvas.line([(rule, top), (rule, top + height - 1)], "faint")

    def _with_parent(self, step: BeamStep) -> Callable[[Output, int], str]:
        """Names for a ranking with no tree beside it."""
        ranked = sorted(self.run.rounds[step.round].candidates, key=lambda one: -one.score)
        best = ranked[: self.run.settings.beam + _PRUNED_NAMED]
        return contrasting(self.run.scores, [one.output for one in best])

    def _traced(self, step: BeamStep, selected: Target | None) -> Output:
        """The selected hypothesis or, once the round is decided, the best."""
        if one := self._candidate(step, selected):
            return one.output
        if step.phase == "finish":
            return self.run.best.output
        return self.run.rounds[step.round].survivors()[0].output if step.phase == "prune" else ()

    def _candidate(self, step: BeamStep, selected: Target | None) -> BeamCandidate | None:
        if not isinstance(selected, HypothesisAt):
            return None
        made = (one for past in self.run.rounds[: step.round + 1] for one in past.candidates)
        return next((one for one in made if one.output == selected.output), None)

    def _name(self, output: Output) -> str:
        return cell_text(self.run.scores, output, len(output) - 1)

    def _trail(self, output: Output, width: int) -> str:
        scores = self.run.scores
        if has_entities(scores) or isinstance(scores, ArcScores):
            # The tree has the earlier choices, which would read "new new new", or as a scrambled sentence.
            in_full = trail(scores, output, 2 * width, last=1)
            return in_full if 30 < width >= width_of(in_full) else clip(self._name(output), width)
        return trail(scores, output, width, in_context=False)

    def _place(self, number: int) -> str:
        """A round's position, as a sentence names it."""
        return f'"{clip(self.run.scores.position_name(number), 16)}"'

    def _parents(self, number: int) -> int:
        """How many hypotheses a round extends."""
        if not number:
            return 1
        return len([one for one in self.run.rounds[number - 1].candidates if one.status == Status.KEPT])

    def _choices(self, number: int) -> int | None:
        """How many ways there are to extend a hypothesis, if that is the same for all."""
        return self.run.scores.label_count()

    def _making(self, number: int) -> str:
        """Where a round's candidates come from, as a product if every hypothesis has the same choices."""
        size, parents = self.run.rounds[number].size, self._parents(number)
        made = plural(size, "candidate")
        if number and (choices := self._choices(number)) and parents * choices == size:
            return f"{parents:,} kept × {plural(choices, self.run.scores.choice_noun)} = {made}"
        return made

    def _headline(self, step: BeamStep) -> str:
        held, place = self.run.rounds[step.round], self._place(step.round)
        if step.phase == "finish":
            return f"The answer is the best {self.run.scores.structure_noun} that reached the end"
        if step.phase == "merge":
            return f"At {place}, {held.merged:,} of {plural(held.size, 'candidate')} are merged away"
        if step.phase == "expand":
            width = self.run.settings.beam
            question = f"Which {width:,} to keep?" if held.size > width else "All fit in the beam"
            return f"At {place}: {self._making(step.round)}. {question}"
        return f"At {place}: {self._making(step.round)}. {self._keeping(step.round)}"

    def _keeping(self, number: int) -> str:
        held = self.run.rounds[number]
        kept = len(held.survivors())
        return "All are kept" if kept == held.size else f"The best {min(kept, self.run.settings.beam):,} stay"

    def narrate(self, index: int) -> str:
        step, scores, width = self.run.step(index), self.run.scores, self.run.settings.beam
        held = self.run.rounds[step.round]
        if step.phase == "finish":
            return (
                f"The best finished hypothesis scores {self.shown(self.run.best.score)}. "
                "A pruned one might have ended higher. Press c to find out."
            )
        if step.phase == "expand":
            parents = self._parents(step.round)
            if parents > 1:
                start = f"Each of the {parents} hypotheses is extended"
            elif step.round:
                start = "The one hypothesis is extended"
            else:
                start = "The search starts"
            return (
                f"{start} with every {scores.choice_noun} for {self._place(step.round)}, "
                f"which makes {plural(held.size, 'candidate')}."
            )
        if step.phase == "merge":
            if not held.merged:
                return "No two candidates are in the same state, so none is merged."
            return (
                "Candidates in the same state have the same future, so only the best of each stays. "
                f"{held.merged:,} are merged away."
            )
        kept, rivals = held.survivors(), held.size - held.merged
        if len(kept) == rivals:
            return f"A beam of {width} has room for all {plural(rivals, 'candidate')}, so nothing is pruned."
        return (
            f"The beam keeps the best {len(kept)} of {rivals:,}. "
            f"All below {self.shown(kept[-1].score)} are pruned and can never come back."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        step = self.run.step(index)
        if one := self._candidate(step, selected):
            return self.why(one.output, one.score)
        ranked = sorted(self.run.rounds[step.round].candidates, key=lambda one: -one.score)
        return self.selected_cell(selected) or self.in_brief(self.why(ranked[0].output, ranked[0].score))

    def status(self, index: int) -> str:
        rounds = self.run.rounds[: self.run.step(index).round + 1]
        return f"{plural(sum(one.size for one in rounds), 'candidate')} in {plural(len(rounds), 'round')}"

    def move(self, index: int) -> Move | None:
        question = beam_question(self.run, index, self.shown)
        return question.as_move(self.run) if question else None
