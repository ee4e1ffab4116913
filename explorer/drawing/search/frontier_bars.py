"""A*'s frontier as a ranking: each hypothesis is a bar of its score so far and its estimate of the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from engine.inference.search.astar import AStarRun, AStarStep, SearchNode
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, percent, plural, width_of
from explorer.drawing.search.frontier_names import FrontierNames, goes_by_newest
from explorer.drawing.search.hypotheses import HypothesisAt, SearchStory
from explorer.drawing.search.ranked_rows import RowSpacing, cell_text, lowest_in_scale

_FEW_ROWS, _MOST_ROWS = 5, 9
_OTHER_LINES = 3
_NAME_LEFT = 5
_TIGHT = 12
"""Under a sketch, a ranking in fewer rows than this says less."""
_SHORTEST_BAR = 20
_TAKEN = {"expand": ("▶", "current"), "merge": ("≈", "current"), "finish": ("★", "best")}


def rows_that_fit(height: int, has_sketch: bool) -> int:
    if has_sketch and height < _TIGHT:
        return max(1, min(_FEW_ROWS - 1, height - _OTHER_LINES - 1))
    most = _FEW_ROWS if has_sketch else _MOST_ROWS
    return max(1, min(_FEW_ROWS, height - _OTHER_LINES - 1), min(most, (height - 7) // 3))


def estimate_of(node: SearchNode, probabilities: bool) -> float:
    """Its estimate of the rest, such that the sum still holds when it is printed to two places."""
    if probabilities:
        return node.priority - node.score
    return round(node.priority, 2) - round(node.score, 2)


@dataclass
class FrontierBars:
    canvas: Canvas
    story: SearchStory[AStarRun]
    step: AStarStep
    nodes: Sequence[SearchNode]
    """Those to list, in order."""
    waiting: int
    added: int
    """How many of those that wait came in this step."""
    first_rank: int | None
    """The rank of the first that is listed. In a question they have none."""

    def __post_init__(self) -> None:
        story = self.story
        self.scores, self.sketch, self.probabilities = story.run.scores, story.sketch, story.probabilities
        shown = [*self.nodes, self.step.node] if self.step.node else self.nodes
        width = self.canvas.width
        self.is_text = not self.scores.has_fixed_length
        self.has_ages = goes_by_newest(self.scores)
        self.sign = "×" if self.probabilities else "+"
        self.spacing = RowSpacing.filling(
            self.canvas.height - 4, rows_that_fit(self.canvas.height, bool(self.sketch)) + 1
        )
        self.look = self.spacing
        """The bars keep the glyphs that the headline's key has, even if they are then spread out."""
        has_rows_to_spare = self.canvas.height >= 4 + 2 * len(self.nodes)
        if (self.sketch or self.is_text) and self.spacing.pitch == 1 and has_rows_to_spare:
            self.spacing = RowSpacing(2)
        room = width * 2 // 5 if self.sketch and self.canvas.height < _TIGHT else width // 2 + 2
        self.naming = FrontierNames(self.scores, self.step.node, bool(self.sketch))
        self.heading, self.names = self.naming.of(shown, room, width * 2 // 5)
        self.bar_left = _NAME_LEFT + max(12, *map(width_of, (self.heading, *self.names.values()))) + 1

        self.digits = max(len(text) for node in shown for text in self._terms(node))
        self.spells_sums = width - self.bar_left - (3 * self.digits + 8) >= _SHORTEST_BAR
        self.spells_sums = self.spells_sums and not story.in_percent
        figures = 3 * self.digits + 8 if self.spells_sums else self.digits + 2
        self.bar_length = max(3, width - self.bar_left - figures)

        lowest = lowest_in_scale([node.priority for node in shown])
        ends = [0.0, *(end for node in shown if node.priority >= lowest for end in node[1:])]
        self.best = max(node.priority for node in shown)
        self.low, self.span = min(ends), max(ends) - min(ends) or 1.0

    def draw(self) -> None:
        canvas, pitch, taken = self.canvas, self.spacing.pitch, self.step.node
        y, gap = 0, min(2, self.look.pitch)
        canvas.put(_NAME_LEFT, y, self.heading, "bold")
        if self.spells_sums:
            x = canvas.put_right(canvas.width, y, " = priority", "bold")
            x = canvas.put_right(x, y, f" {self.sign} estimate", "series1")
            canvas.put_right(x, y, "so far", "accent")
        elif self.has_ages and self.story.in_percent:
            canvas.put(self.bar_left, y, "could reach", "bold")
        else:
            canvas.put_right(canvas.width, y, "its chance so far" if self.is_text else "priority", "dim")
        taken_y = gap
        if taken:
            self._draw_row(taken_y, taken, *_TAKEN[self.step.phase])

        # A low pane has no line to spare between the rows, but may have one under the hypothesis taken.
        y += gap + max(pitch, min(2, canvas.height - len(self.nodes) - _OTHER_LINES))
        order = "likeliest first" if self.is_text else "highest priority first"
        if self.first_rank is None:
            order = "in no order"
        if self.first_rank and self.first_rank > 1:
            order = f"from place {self.first_rank} down"
        title = f"the frontier, {order}"
        is_tight = bool(self.sketch) and canvas.height < _TIGHT
        if self.has_ages:  # Its rows say which are new.
            is_tight = True
            title = "the queue, best first" if self.first_rank == 1 else title
        elif is_tight and self.added and taken:
            title = f"the queue, best first, now with its {plural(self.added, 'successor')}"
        canvas.put(0, y, f"─ {title} ".ljust(canvas.width, "─"), "dim")
        if self.added and taken and not is_tight and y > taken_y + self.spacing.thickness:
            words = f"its {plural(self.added, 'successor')} joined the frontier"
            canvas.put(_NAME_LEFT, y - 1, clip(words, canvas.width - _NAME_LEFT), "good")
        parent = taken.output if taken else ()
        # The word would read as one of the choices beside it.
        flag = "──▶" if self.sketch or self.is_text else "new"
        for row, node in enumerate(self.nodes):
            top = y + gap + row * pitch
            # A question needs that margin for the numbers of its options.
            is_new = node.output[:-1] == parent and self.first_rank is not None
            self._draw_row(top, node, flag if is_new else "", "")
            if is_new and taken:
                canvas.line([(0, taken_y + 1), (0, top), (1, top)], "good")
                canvas.put(0, taken_y + 1, "│", "good")
                canvas.put(1, top, flag, "good")
        unlisted = self.added - len([node for node in self.nodes if node.output[:-1] == parent])
        if rest := self.waiting - len(self.nodes) - (self.first_rank or 1) + 1:
            also = f"; {unlisted:,} of them are new" if unlisted and self.first_rank == 1 else ""
            bottom = y + gap + (len(self.nodes) - 1) * pitch + self.spacing.thickness
            if also and self.sketch and taken:
                canvas.line([(0, taken_y + 1), (0, bottom), (1, bottom)], "good")
                canvas.put(0, taken_y + 1, "│", "good")
                canvas.put(1, bottom, flag, "good")
            canvas.put(_NAME_LEFT, bottom, f"{rest:,} more waiting, none higher{also}", "dim")

    def _terms(self, node: SearchNode) -> list[str]:
        if self.is_text:
            return ["", "", percent(math.exp(node.priority))]
        terms = (node.score, estimate_of(node, self.probabilities), node.priority)
        return [self.story.shown(term) for term in terms]

    def _column(self, value: float) -> int:
        share = max(0.0, min(1.0, (value - self.low) / self.span))
        return self.bar_left + round(share * (self.bar_length - 1))

    def _light_last_choice(self, y: int, node: SearchNode) -> None:
        """What a row adds has its entity's colour, and the choices before that stand back."""
        position = len(node.output) - 1
        is_new = self.has_ages and self.naming.age(node) == "new"
        end = self.canvas.put(_NAME_LEFT, y, self.names[node], "good" if is_new else "dim")
        if self.names[node].endswith(last := cell_text(self.scores, node.output, position)):
            colour = self.sketch.choice_style(node.output, position) if self.sketch else ""
            self.canvas.put_right(end, y, last, "best" if is_new else f"{colour} bold")

    def _draw_row(self, y: int, node: SearchNode, mark: str, style: str) -> None:
        canvas = self.canvas
        canvas.put(0 if style else 1, y, mark, style or "good")
        canvas.put(_NAME_LEFT, y, self.names[node], style, HypothesisAt(node.output))
        if self.sketch and not style and canvas.selected != HypothesisAt(node.output):
            self._light_last_choice(y, node)
        if self.story.in_percent:
            self._draw_chance(y, node, style)
        else:
            self._draw_sum(y, node, style)
        score, estimate, priority = (text.rjust(self.digits) for text in self._terms(node))
        if self.has_ages and self.story.in_percent:
            tip = round(math.exp(node.priority - self.best) * self.bar_length)
            canvas.put(self.bar_left + max(1, tip) + 1, y, priority.strip(), style or "bold")
            return
        x = canvas.put_right(canvas.width, y, priority, style or "bold")
        if self.spells_sums:
            x = canvas.put_right(x, y, f" {self.sign} {estimate} = ", "series1")
            canvas.put_right(x, y, score, "accent")

    def _draw_chance(self, y: int, node: SearchNode, style: str) -> None:
        """Probabilities as lengths, since bars of their logs would be longest for the worst."""
        share = math.exp(node.priority - self.best)
        is_new = self.step.node is not None and node.output[:-1] == self.step.node.output
        if not style and self.first_rank is not None and (self.sketch or self.look.pitch > 1):
            style = "good" if is_new else "accent"
        for line in range(y, y + self.spacing.thickness):
            glyphs = self.look.solid * round(share * self.bar_length) or "▏"
            self.canvas.put(self.bar_left, line, glyphs, style or "accent")

    def _draw_sum(self, y: int, node: SearchNode, style: str) -> None:
        canvas = self.canvas
        zero, total = self._column(0.0), self._column(node.priority)
        # Measured back from the tip, so that equal estimates are drawn equally long.
        estimate_length = round((node.priority - node.score) / self.span * (self.bar_length - 1))
        so_far = max(self.bar_left, min(total - estimate_length, self.bar_left + self.bar_length - 1))
        for line in range(y, y + self.spacing.thickness):
            if node.priority < self.low:
                canvas.put(self.bar_left, y, clip("◂ far lower", self.bar_length), "dim")
                break
            canvas.put(min(zero, so_far), line, self.look.solid * abs(so_far - zero), "accent")
            canvas.put(min(so_far, total), line, self.look.hollow * abs(total - so_far), "series1")
            # Where bars can run backwards, their far end is not the priority.
            if self.low < 0 or self.look.pitch > 1:
                canvas.put(total, line, self.look.tip, style or "bold")
