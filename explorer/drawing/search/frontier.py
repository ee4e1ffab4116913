"""The story of an A* search: its ranked frontier, beside a lattice of what it has visited."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from engine.core.arc_scores import ArcScores
from engine.core.scores import TableScores
from engine.inference.search.astar import AStarRun, SearchNode
from explorer.drawing.primitives.canvas import Canvas, Target, window
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import percent, plural
from explorer.drawing.search.frontier_bars import FrontierBars, estimate_of, rows_that_fit
from explorer.drawing.search.frontier_names import goes_by_newest
from explorer.drawing.search.frontier_quiz import OPTIONS, next_taken
from explorer.drawing.search.hypotheses import HypothesisAt, SearchStory, draw_headline
from explorer.drawing.search.ranked_rows import STACKED_HEIGHT, trail
from explorer.drawing.search.text_tree import draw_text_tree
from explorer.drawing.search.visited import MOST_CHOICES, VisitedLattice
from explorer.drawing.story import Move

# The selection can be moved this far down the frontier.
MOST_REACHED = 200
_NARROWEST_BARS = 46
_LOWEST_BARS = 12
_ROOMY_WIDTH = 140
_TEXT_GOES_ON = "Which whole text is likeliest? A* always extends the likeliest so far"
_TEXT_ENDS = "A* stops: the likeliest text so far is a whole one"
_TALL_TREE = 15
_HEADLINES = {
    "expand": "A* extended the one with the highest",
    "merge": "A* dropped a repeat with the highest",
    "finish": "A* stops: a whole one has the highest",
}


@dataclass(eq=False)
class FrontierStory(SearchStory[AStarRun]):
    def __post_init__(self) -> None:
        self.is_text = not self.run.scores.has_fixed_length
        self._is_tree = isinstance(self.run.scores, ArcScores)
        if self.sketch:  # As in the ranking: the one taken, and its successor.
            self.sketch = self.sketch.over_ranking()
            self.sketch.earlier_style, self.sketch.newest_style = "current", "best"
            if self._is_tree:
                self.sketch.rows = (self.sketch.rows[0], _TALL_TREE)
        if self.sketch or self.is_text:
            self.least_inspector_rows = 0

    @cached_property
    def _depths(self) -> list[int]:
        lengths = (self.run.expansions[pop.expansion].hypothesis.length + 1 for pop in self.run.pops)
        return [0, *accumulate(lengths, max, initial=0)]

    @cached_property
    def _lattice(self) -> VisitedLattice | None:
        scores = self.run.scores
        if self.sketch:  # It has the room, and a lattice's rows would have no names.
            return None
        if isinstance(scores, TableScores) and scores.choices.shape[1] <= MOST_CHOICES:
            return VisitedLattice(self.run, scores)
        return None

    def legend_at(self, index: int) -> str:
        """A lattice of many choices is drawn only where there is room, so it has its key with it."""
        key = self._lattice.key(index) if self._lattice and self._lattice.fits_narrow else ""
        return f"{self.run.scores.names_key()}  {key}".strip()

    def chapter(self, index: int) -> object:
        """A chapter ends when the search first gets deeper."""
        return self._depths[index]

    def draw(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, index, asking=False)

    def draw_question(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, max(0, index - 1), asking=True)

    def _draw(self, canvas: Canvas, index: int, asking: bool) -> None:
        step, noun = self.run.step(index), self.run.scores.structure_noun
        headline = _HEADLINES[step.phase] if step.node else f"Which {noun} is best? A* ranks by"
        if self.is_text:
            top = draw_headline(canvas, _TEXT_ENDS if step.phase == "finish" else _TEXT_GOES_ON)
            self._draw_texts(canvas, top + 1, index, asking)
            return
        if self.in_percent and step.phase == "expand" and step.node:
            headline = "A* extends the partial tree that could reach the highest"
        top = draw_headline(canvas, headline)
        solid, hollow = "■□" if canvas.height < STACKED_HEIGHT else "█▒"
        if self.in_percent:  # Its bars are of the product alone.
            canvas.put(len(headline) + 1, 0, "chance", "bold")
        else:
            x = canvas.put(len(headline) + 1, 0, f"{solid} score so far", "accent")
            canvas.put(
                x, 0, f" {'×' if self.probabilities else '+'} {hollow} estimate of the rest", "series1"
            )
        lattice, width, height = self._lattice, canvas.width, canvas.height
        taken = step.node.output if step.node else ()
        if self.sketch:
            successors = (one.output for one in self.run.frontier(index, 1)[0] if one.output[:-1] == taken)
            # The newest choice says more than a question mark, unless it gives a question's answer away.
            drawn = next(successors, taken) if goes_by_newest(self.run.scores) and not asking else taken
            top = self.sketch.draw(canvas, top, drawn, len(taken))
        if lattice and height >= max(STACKED_HEIGHT, lattice.wide_height(0)) and width >= _ROOMY_WIDTH:
            # The headline ends before this lattice, which so has the whole height.
            beside, pane = (
                canvas.child(width * 3 // 7, height),
                canvas.child(width * 4 // 7 - 4, height - top),
            )
            listed = self._draw_bars(pane, pane.width, pane.height, index, asking)
            lattice.draw_wide(beside, index, [node.output for node in listed])
            canvas.paste(beside, width - beside.width, 0)
        else:
            self._draw_panes(pane := canvas.child(width, height - top), index, asking)
        canvas.paste(pane, 0, top)

    def _draw_texts(self, canvas: Canvas, top: int, index: int, asking: bool) -> None:
        """The ranking and, in a large pane, the same texts as a tree."""
        has_tree = canvas.height >= STACKED_HEIGHT and canvas.width >= _ROOMY_WIDTH and not asking
        left, node = canvas.width * 2 // 5 if has_tree else 0, self.run.step(index).node
        pane = canvas.child(canvas.width - left, canvas.height - top)
        listed = self._draw_bars(pane, pane.width, pane.height, index, asking)
        canvas.paste(pane, left, top)
        if has_tree:
            tree = canvas.child(left - 4, pane.height)
            draw_text_tree(tree, self.run.scores, [one.output for one in listed], node.output if node else ())
            canvas.paste(tree, 0, top)

    def _draw_panes(self, canvas: Canvas, index: int, asking: bool) -> None:
        lattice, width, height = self._lattice, canvas.width, canvas.height
        if lattice and height >= max(STACKED_HEIGHT, lattice.wide_height(height // 2) + _LOWEST_BARS):
            below = canvas.child(width, lattice.wide_height(height // 2))
            listed = self._draw_bars(canvas, width, height - below.height, index, asking)
            lattice.draw_wide(below, index, [node.output for node in listed])
            canvas.paste(below, 0, height - below.height)
        elif lattice and lattice.fits_narrow and width - lattice.narrow_width - 3 >= _NARROWEST_BARS:
            beside = canvas.child(lattice.narrow_width, height)
            left = width - beside.width
            listed = self._draw_bars(canvas, left - 3, height, index, asking)
            canvas.line([(left - 2, 0), (left - 2, height - 1)], "faint")
            lattice.draw_narrow(beside, index, [node.output for node in listed])
            canvas.paste(beside, left, 0)
        else:
            self._draw_bars(canvas, width, height, index, asking)

    def _draw_bars(
        self, canvas: Canvas, width: int, height: int, index: int, asking: bool
    ) -> list[SearchNode]:
        """Draw the ranking, and give the nodes that it lists."""
        rows, first_rank = rows_that_fit(height, bool(self.sketch)), None
        if asking:
            nodes, waiting = self.run.frontier(index, max(rows, OPTIONS))
            # In the order of their paths, as the ranking would be the answer.
            nodes.sort(key=lambda node: node.output)
        else:
            follows = isinstance(canvas.selected, HypothesisAt)
            nodes, waiting = self.run.frontier(index, MOST_REACHED if follows else rows)
            targets = [HypothesisAt(node.output) for node in nodes]
            focus = next((row for row, target in enumerate(targets) if target == canvas.selected), 0)
            first = window(focus, len(nodes), rows)
            nodes, first_rank = nodes[first : first + rows], first + 1
        pane, step = canvas.child(width, height), self.run.step(index)
        FrontierBars(pane, self, step, nodes, waiting, self.added(index), first_rank).draw()
        canvas.paste(pane, 0, 0)
        return nodes

    def added(self, index: int) -> int:
        step = self.run.step(index)
        return len(self.run.expansions[step.expanded - 1].actions) if step.phase == "expand" else 0

    def narrate(self, index: int) -> str:
        step, scores = self.run.step(index), self.run.scores
        if step.node is None:
            count = plural(len(self.run.expansions[0].actions), scores.choice_noun)
            return (
                f'A* starts with {count} for "{scores.position_name(0)}", '
                "ranked by priority: the score so far, with an estimate of the rest."
            )
        node = step.node
        name, total = trail(scores, node.output, 24), self.shown(node.priority)
        opening = name
        if self.is_text:
            return self._text_sentence(index, node)
        if self.sketch:  # Its choices are too long to list.
            name, opening = f"the top {scores.structure_noun}", f"The top {scores.structure_noun}"
        if step.phase == "merge":
            return (
                f"{opening} is taken from the top, but a better hypothesis has already been through "
                "the same state, so it is dropped."
            )
        if step.phase == "expand":
            if self.in_percent:
                word = scores.position_name(len(node.output))
                return (
                    f"The tree taken could reach {total}, and none in the queue could reach more. "
                    f'Each head for "{word}" makes a new tree, which joins the queue.'
                )
            before = self.run.step(index - 1).node
            has_turned = before is not None and before.output != node.output[:-1]
            verb = "has turned back to" if has_turned else "takes"
            sign = "×" if self.probabilities else "+"
            added = plural(self.added(index), "successor")
            return (
                f"A* {verb} {name}, the highest priority: {self.shown(node.score)} so far {sign} "
                f"{self.shown(estimate_of(node, self.probabilities))} estimated = {total}. It adds {added}."
            )
        if self.run.settings.estimate == "weighted":
            return (
                f"{opening} is complete at {total}. "
                "The weighted estimate can be too low, so a better one may still be waiting."
            )
        return (
            f"{opening} is complete at {total}, and nothing that waits can promise more, "
            "so nothing left is better."
        )

    def _text_sentence(self, index: int, node: SearchNode) -> str:
        words, chance = trail(self.run.scores, node.output, 30), percent(math.exp(node.score))
        if self.run.step(index).phase == "finish":
            return f'"{words}" is complete at {chance}. Every other text has less, and can only lose more.'
        return (
            f'A* takes "{words}", the likeliest text so far ({chance}), and tries each next token. '
            "More tokens can only lower a text's chance."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        nodes = self.run.frontier(index, MOST_REACHED if isinstance(selected, HypothesisAt) else 1)[0]
        taken = self.run.step(index).node
        node = next((one for one in nodes if HypothesisAt(one.output) == selected), None)
        if node is None and (panel := self.selected_cell(selected)):
            return panel
        node = node or taken or nodes[0]
        terms = [
            Part("score so far", node.score),
            Part("a guess at the rest", node.priority - node.score, style="series1"),
        ]
        panel = self.why(node.output, node.score)
        path = panel.parts[0]
        # Here "so far" means the whole hypothesis, and not the one that it extends.
        steps = [part._replace(label=part.label.removeprefix("so far: ")) for part in path.parts]
        parts = [
            Part("priority", node.priority, terms),
            Part(""),
            path._replace(label="score so far", parts=steps),
        ]
        if selected:
            return panel._replace(parts=parts)
        # The picture and the caption have the priority.
        return self.in_brief(panel._replace(parts=parts[-1:]))

    def status(self, index: int) -> str:
        if self._lattice and not self._lattice.fits_narrow:
            return self._lattice.count_text(index)
        return f"{plural(self.run.step(index).expanded, 'expansion')}, with the start"

    def move(self, index: int) -> Move | None:
        return next_taken(self.run, index, self.shown)
