"""What the pictures of the general searches share: a hypothesis can be selected, pinned and explained."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.core.arc_scores import ArcScores
from engine.core.run import Run
from engine.core.scores import Choice, Output
from explorer.drawing.analysis.explain import choice_title, last_move_part, selected_score
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, percent
from explorer.drawing.search.ranked_rows import lowest_in_scale, trail
from explorer.drawing.search.sketch import Sketch
from explorer.drawing.story import RunStory

_MOST_TERMS = 3


@dataclass(frozen=True)
class HypothesisAt:
    """A hypothesis in a picture."""

    output: Output


@dataclass(eq=False)
class SearchStory[SomeRun: Run](RunStory[SomeRun]):
    sketch: Sketch | None = field(default=None, kw_only=True)
    """For a structure that a list of choices does not convey."""

    def choice(self, target: Target) -> Choice | None:
        if isinstance(target, HypothesisAt):
            return Choice(len(target.output) - 1, target.output[-1])
        return super().choice(target)

    def why(self, output: Output, score: float, more: Sequence[Part] = ()) -> Panel:
        total, title = last_move_part(self.case, output, score), choice_title(self.case, output)
        # The title names the choice, and a label that named it again would leave no room for its bar.
        terms = [term._replace(label=term.label.removesuffix(f" {title}")) for term in total.parts]
        if self.sketch or not self.run.scores.has_fixed_length:
            # The picture has the hypothesis itself, which a label would cut short.
            title, total = trail(self.run.scores, output, 60, last=1), total._replace(label="its score")
            terms = [
                term._replace(label="the earlier choices") if term.label.startswith("so far: ") else term
                for term in terms
            ]
        return Panel(f"why {title}", [total._replace(parts=terms), *more], self.probabilities)

    @property
    def in_percent(self) -> bool:
        """Whether scores are shown as the chances that they are the logs of."""
        scores = self.run.scores
        return not scores.has_fixed_length or (self.probabilities and isinstance(scores, ArcScores))

    def shown(self, score: float) -> str:
        if self.in_percent and self.sketch and score <= 0:
            return percent(math.exp(score))
        return super().shown(score)

    def in_brief(self, panel: Panel) -> Panel:
        """A sum for when nothing is selected: one line under a full picture, or else its terms."""
        if not self.sketch and self.run.scores.has_fixed_length:
            return without_features(panel)

        def figure(part: Part) -> str:
            value = part.value or 0.0
            return percent(math.exp(value)) if self.in_percent and value <= 0 else self.shown(value)

        total = panel.parts[0]
        parts = list(total.parts)
        if len(parts) > _MOST_TERMS:
            parts[1:] = [Part("this choice", sum(part.value or 0.0 for part in parts[1:]))]
        terms = [f"{figure(term)} for {term.label}" for term in parts]
        joint = " × " if self.in_percent or self.probabilities else " + "
        # Rounded percentages need not multiply out exactly.
        equals = "≈" if self.in_percent and self.sketch else "="
        line = f"{joint.join(terms).replace('+ -', '- ')} {equals} {figure(total)}"
        return panel._replace(parts=[Part(line, details=[total])])

    def selected_cell(self, selected: Target | None) -> Panel | None:
        return selected_score(self.case, selected, self.probabilities)


def without_features(panel: Panel) -> Panel:
    """Each sum with its terms alone. Their features wait for a selection, or for the full list."""

    def folded(term: Part) -> Part:
        return term._replace(parts=(), details=term.parts or term.details)

    return panel._replace(parts=[part._replace(parts=list(map(folded, part.parts))) for part in panel.parts])


def draw_headline(canvas: Canvas, text: str) -> int:
    """Say what is being decided, and give the row at which the picture starts."""
    canvas.put(0, 0, clip(text, canvas.width), "bold")
    return 1 if canvas.height < 20 else 2


def spread(scores: Sequence[float]) -> list[float]:
    """Bar lengths from 0 to 1. They are relative to the lowest score, which gets a short bar."""
    finite = [score for score in scores if math.isfinite(score)] or [0.0]
    low, high = lowest_in_scale(finite), max(finite)
    if high == low:
        return [1.0 if score >= low else 0.0 for score in scores]
    return [0.08 + 0.92 * (score - low) / (high - low) if score >= low else 0.0 for score in scores]


def proportions(scores: Sequence[float]) -> list[float]:
    """Bar lengths from 0 to 1, as ratios: of the scores or, if they are negative, of their exponentials."""
    best, lowest = max(scores), lowest_in_scale(scores)
    if best <= 0:
        return [math.exp(score - best) for score in scores]
    return [max(0.0, score / best) for score in scores] if lowest >= 0 else spread(scores)
