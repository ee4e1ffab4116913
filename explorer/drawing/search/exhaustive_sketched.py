"""Exhaustive search over structures: the one being tried and the best so far, each as itself."""

from copy import copy
from dataclasses import dataclass

from engine.core.arc_scores import ArcScores
from engine.core.cluster_scores import ClusterScores
from engine.core.factor_graph import FactorGraph
from engine.core.scores import Cell, Output
from explorer.drawing.analysis.explain import output_part
from explorer.drawing.primitives.canvas import Area, Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part, largest_first
from explorer.drawing.primitives.text import clip, number, plural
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
        if index and step.tried.score > step.leader.score:
            exhibits[1] = ("best before it", step.leader, "best")
        if step.phase != "enumerate":
            exhibits = [("the best", best, "best")]
        y, is_tall = draw_headline(canvas, self.headline(index)), canvas.height >= _TALL
        if is_tall or isinstance(scores, FactorGraph):
            canvas.put(0, 1, self._caption(self.sketch), "dim")
            y += 1
        is_short = (
            isinstance(scores, ArcScores) and WordPositions(scores.names).width <= canvas.width // 2 - 2
        )
        # In a low pane, plain scores are shorter than chances, and are what the bars measure.
        shown = number if self.in_percent and not is_tall else self.shown
        if is_short or canvas.width >= _SIDE_BY_SIDE:
            width, tall = canvas.width // len(exhibits), self.sketch.rows[1] + 4 if is_tall else 8
            is_beaten = 0 < index < self.count and best is not step.tried
            weakest = self._weakest(index) if is_beaten and is_short and not is_tall else None
            for column, (title, (output, score), style) in enumerate(exhibits):
                place = Area(column * width + 1, y + 1, width - 2, tall - 1)
                self._draw_sketch(canvas, self.sketch, output, place, None if column else weakest)
                canvas.box(column * width, y, width, tall, style)
                words = f" {title}: {'' if is_tall else 'score '}{shown(score)} "
                canvas.put(column * width + 2, y, clip(words, width - 4), style)
            y += tall + (1 if is_tall else 0)
        else:
            talls = [5, 5] if isinstance(scores, ArcScores) else [4, 4]
            if is_graph := isinstance(scores, FactorGraph):  # Only the first has room for its factors.
                talls = [5, 3]
            for tall, (title, (output, score), style) in zip(talls, exhibits, strict=False):
                place = Area(_LABELS_WIDTH, y, canvas.width - _LABELS_WIDTH, tall)
                self._draw_sketch(canvas, self.sketch, output, place)
                row = y + tall - (2 if is_graph else 3)
                canvas.put(0, row, title, style)
                canvas.put(0, row + 1, f"score {shown(score)}", style)
                y += tall
        chart = canvas.child(canvas.width, canvas.height - y)
        TriedBars(
            chart, self.run, min(index, self.count - 1), best.score, shown, self.in_percent and is_tall
        ).draw()
        canvas.paste(chart, 0, y)

    def _caption(self, sketch: Sketch) -> str:
        if isinstance(self.run.scores, ClusterScores):
            return "A clustering says which mentions are the same person or thing: those share a colour."
        return sketch.caption

    def legend_at(self, index: int) -> str:
        colours = "one colour: one person or thing   " if isinstance(self.run.scores, ClusterScores) else ""
        if isinstance(self.run.scores, ArcScores):
            return "a→b: word b depends on word a   ★ a new best (⇧→ skips)"
        return f"{colours}★ a new best (⇧→ skips to it)"

    def _draw_sketch(
        self, canvas: Canvas, sketch: Sketch, output: Output, place: Area, weakest: Part | None = None
    ) -> None:
        spare = 0 if isinstance(self.run.scores, FactorGraph) else 2
        sheet = Canvas(place.width, min(place.height, sketch.rows[1] + spare))
        if weakest and isinstance(weakest.target, Cell):
            sketch = copy(sketch)
            sketch.newest_style, sketch.earlier_style = "bad", "dim"
            sketch.draw_output(sheet, output, weakest.target.at[1] - 1)
        else:
            sketch.draw_whole(sheet, output)
        sheet.spots.clear()
        top = place.y + (place.height - sheet.height) // 2
        if isinstance(self.run.scores, ArcScores) and canvas.height < _TALL:  # The words of both line up.
            sheet = sheet.cropped(sheet.inked()._replace(x=0, width=sheet.width))
            top = place.y + place.height - 1 - sheet.height
        canvas.paste(sheet, place.x, top)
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
        """Chances are left to the picture, which in a low pane gives plain scores instead."""
        step, noun = self.run.step(index), self.run.scores.structure_noun
        if index == self.count:
            return f"All {plural(self.count, noun)} have been scored, so this one is surely the best."
        if not index:
            return (
                f"Exhaustive search scores each of the {plural(self.count, noun)} in turn. This is the first."
            )
        if step.tried.score > step.leader.score:
            left = self.count - index - 1
            scores = (
                ""
                if self.in_percent
                else f": {self.shown(step.tried.score)} beats {self.shown(step.leader.score)}"
            )
            return f"A new best{scores}. Only trying the other {left:,} can show that it stays the best."
        if clash := clash_in(self.run.scores, step.tried.output):
            return (
                f"{clash}, but this clustering joins them. "
                f"So it scores only {self.shown(step.tried.score)}, and the best so far stays."
            )
        # A graph's weak parts are factors that give nothing, and those are not among its terms.
        weakest = None if isinstance(self.run.scores, FactorGraph) else self._weakest(index)
        cause = f" Its weakest part: {weakest.label}." if weakest else ""
        return f"This {noun} does not beat the best so far, which stays.{cause}"

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := self.selected_cell(selected):
            return panel
        total = output_part(self.case, *self.run.step(index).tried, "its score")
        noun, verb = self.run.scores.structure_noun, "multiplies" if self.in_percent else "adds up"
        lines = [
            Part(
                f"Each {noun}'s score {verb} the scores of its parts.",
                details=[total._replace(parts=largest_first(total.parts))],
            ),
            Part(f"Trying all {self.count:,} finds the best for certain, but longer inputs have far more."),
        ]
        return Panel("exhaustive search", lines, self.probabilities)
