"""Exhaustive search over trees and clusterings: the one being tried and the best so far, each as itself."""

from copy import copy
from dataclasses import dataclass

from engine.core.arc_scores import ArcScores
from engine.core.cluster_scores import ClusterScores
from engine.core.scores import Cell, Output
from explorer.drawing.analysis.explain import output_part
from explorer.drawing.primitives.canvas import Area, Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part, largest_first
from explorer.drawing.primitives.text import clip
from explorer.drawing.search.exhaustive import ExhaustiveStory
from explorer.drawing.search.hypotheses import draw_headline
from explorer.drawing.search.plain_words import chance_text, clash_in
from explorer.drawing.search.sketch import Sketch
from explorer.drawing.search.tried_bars import TriedBars
lazy from explorer.drawing.trees.diagram import WordPositions

_LEAST_HEIGHT, _TALL, _SIDE_BY_SIDE, _LABELS_WIDTH = 16, 30, 130, 14


@dataclass(eq=False)
class SketchedExhaustiveStory(ExhaustiveStory):
    least_inspector_rows = 0

    def __post_init__(self) -> None:
        self.has_brief_inspector = True

    def shown(self, score: float) -> str:
        if not self.in_percent:
            return super().shown(score)
        # Rounded up to 100%, the best so far would leave no reason to go on.
        return chance_text(score).replace("100%", "over 99%")

    def draw_question(self, canvas: Canvas, index: int) -> None:
        """The question is about the choices in a row."""
        super().draw(canvas, max(0, index - 1))

    def draw(self, canvas: Canvas, index: int) -> None:
        if not self.sketch or canvas.height < _LEAST_HEIGHT:
            super().draw(canvas, index)
            return
        step, scores = self.run.step(index), self.run.scores
        best = max(step.leader, step.tried, key=lambda one: one.score)
        exhibits = [("trying", step.tried, "current"), ("best so far", best, "best")]
        if step.phase != "enumerate":
            exhibits = [("the best", best, "best")]
        y, is_tall = draw_headline(canvas, self.headline(index)), canvas.height >= _TALL
        if is_tall:
            canvas.put(0, 1, self._caption(self.sketch), "dim")
            y += 1
        is_short = (
            isinstance(scores, ArcScores) and WordPositions(scores.names).width <= canvas.width // 2 - 2
        )
        if is_short or canvas.width >= _SIDE_BY_SIDE:
            width, tall = canvas.width // len(exhibits), self.sketch.rows[1] + 4 if is_tall else 8
            is_beaten = 0 < index < self.count and best is not step.tried
            weakest = self._weakest(index) if is_beaten and is_short and not is_tall else None
            for column, (title, (output, score), style) in enumerate(exhibits):
                place = Area(column * width + 1, y + 1, width - 2, tall - 1)
                self._draw_sketch(canvas, self.sketch, output, place, None if column else weakest)
                canvas.box(column * width, y, width, tall, style)
                unit = "chance " if self.in_percent and not is_tall else ""
                words = f" {title}: {unit}{self.shown(score)} "
                canvas.put(column * width + 2, y, clip(words, width - 4), style)
            if isinstance(scores, ArcScores) and not is_tall:  # There is no caption, so the frames explain.
                canvas.put_right(canvas.width - 2, y + tall - 1, " a→b: word b depends on word a ", "dim")
                if weakest:
                    canvas.put(2, y + tall - 1, clip(f" weakest: {weakest.label} ", width - 4), "bad bold")
            y += tall + (1 if is_tall else 0)
        else:
            tall = 5 if isinstance(scores, ArcScores) else 4
            for title, (output, score), style in exhibits:
                place = Area(_LABELS_WIDTH, y, canvas.width - _LABELS_WIDTH, tall)
                self._draw_sketch(canvas, self.sketch, output, place)
                canvas.put(0, y + tall - 3, title, style)
                canvas.put(
                    0,
                    y + tall - 2,
                    self.shown(score) if self.in_percent else f"score {self.shown(score)}",
                    style,
                )
                y += tall
        chart = canvas.child(canvas.width, canvas.height - y)
        TriedBars(chart, self.run, min(index, self.count - 1), best.score, self.shown, self.in_percent).draw()
        canvas.paste(chart, 0, y)

    def _caption(self, sketch: Sketch) -> str:
        if isinstance(self.run.scores, ClusterScores):
            return "A clustering says which mentions are the same person or thing: those share a colour."
        return sketch.caption

    def legend_at(self, index: int) -> str:
        colours = "one colour: one person or thing   " if isinstance(self.run.scores, ClusterScores) else ""
        return f"{colours}★ a new best (⇧→ skips to it)"

    def _draw_sketch(
        self, canvas: Canvas, sketch: Sketch, output: Output, place: Area, weakest: Part | None = None
    ) -> None:
        sheet, marked = Canvas(place.width, min(place.height, sketch.rows[1] + 2)), len(output)
        if weakest and isinstance(weakest.target, Cell):
            sketch, marked = copy(sketch), weakest.target.at[1] - 1
            sketch.newest_style, sketch.earlier_style = "bad", "dim"
        sketch.draw_output(sheet, output, marked)
        sheet.spots.clear()
        canvas.paste(sheet, place.x, place.y + (place.height - sheet.height) // 2)
        if clash := clash_in(self.run.scores, output):
            y = place.y + (place.height + sheet.height) // 2 - 1
            canvas.put_centred(place.x, place.width, y, f"✗ {clash}", "bad bold")

    def _weakest(self, index: int) -> Part | None:
        """The lowest term of the one being tried, among those that the best so far does without."""
        step = self.run.step(index)
        shared = set(self.run.scores.cells(step.leader.output))
        terms = [one for one in output_part(self.case, *step.tried, "").parts if one.target not in shared]
        return min(terms, key=lambda one: one.value or 0.0, default=None)

    def narrate(self, index: int) -> str:
        step = self.run.step(index)
        if (
            0 < index < self.count
            and step.tried.score < step.leader.score
            and (clash := clash_in(self.run.scores, step.tried.output))
        ):
            return (
                f"{clash}, but this clustering joins them. "
                f"So it scores only {self.shown(step.tried.score)}, and the best so far stays."
            )
        if (
            not 0 < index < self.count
            or step.tried.score > step.leader.score
            or not (weakest := self._weakest(index))
        ):
            return super().narrate(index)
        return (
            f"It scores {self.shown(step.tried.score)}, which does not beat {self.shown(step.leader.score)}. "
            f"Its weakest part: {weakest.label} ({self.shown(weakest.value or 0.0)})."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := self.selected_cell(selected):
            return panel
        total = output_part(self.case, *self.run.step(index).tried, "its score")
        noun, verb = self.run.scores.structure_noun, "multiplies" if self.in_percent else "adds up"
        lines = [
            Part(
                f"A {noun}'s score {verb} the scores of its parts.",
                details=[total._replace(parts=largest_first(total.parts))],
            ),
            Part(f"Trying all {self.count:,} finds the best for certain, but longer inputs have far more."),
        ]
        return Panel("exhaustive search", lines, self.probabilities)
