"""Answers as arcs: from each head to its word, or from each mention to its antecedent."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from engine.core.arc_scores import ArcScores
from engine.core.link_scores import AntecedentScores
from engine.core.scores import Choice, Output
from explorer.drawing.analysis.lanes import Lane
from explorer.drawing.analysis.shaped_lanes import ShapedLanes, draw_label, label_width
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, width_of
from explorer.drawing.trees.arcs import Arc, draw_arcs, row_of, rows_taken, stack

_LONGEST_NAME, _NARROWEST_NAME, _GAP, _WIDEST_GAP = 24, 4, 2, 18
_MOST_DIFFERENCES, _MOST_NODES, _MOST_WORDED = 8, 40, 2
_MARKS = {"✗": "wrong", "⊘": "banned", "⚑": "pinned", "◆": "changed"}
_RISES = (3, 2, 1)
"""The rows from one level of arcs to the next."""


class _ArcPlan(NamedTuple):
    """One way to fit the answers in."""

    nodes: list[int]
    positions: list[int]
    """Those whose arcs are drawn."""
    rise: int = 1
    is_keyed: bool = False
    """Whether it says what an arrow means, as it must where too few are drawn to look like a tree."""

    @property
    def border(self) -> int:
        """The thickness of the box around each word."""
        return 1 if self.rise == _RISES[0] else 0


class ArcLanes(ShapedLanes):
    """Two answers share one row of words, over and under it.

    An input that is too long keeps the words at which they differ, and those that these are joined to.
    """

    def __init__(self, scores: ArcScores | AntecedentScores, outputs: Sequence[Output]) -> None:
        self.scores, self.outputs = scores, outputs
        is_tree = isinstance(scores, ArcScores)
        names = scores.names if isinstance(scores, ArcScores) else scores.mentions
        self.names = [clip(name, _LONGEST_NAME) for name in names]
        self._first = 1 if is_tree else 0
        """The node of position 0. A tree's first node is its root."""
        self.legend = "shared arcs: grey or hidden" if is_tree else "arrow: refers to"
        self.differing = [
            at for at, choices in enumerate(zip(*outputs, strict=True)) if len(set(choices)) > 1
        ]

    def glyph_of(self, mark: str) -> str:
        return "" if mark == "✗" and isinstance(self.scores, ArcScores) else mark

    def _ends(self, output: Output, position: int) -> tuple[int, int]:
        """The nodes that a choice's arrow leaves and enters. They are the same for a new entity."""
        if isinstance(self.scores, ArcScores):
            return output[position], position + 1
        return position, int(self.scores.antecedents[position, output[position]])

    def _joined(self, positions: Sequence[int]) -> set[int]:
        return {node for at in positions for output in self.outputs for node in self._ends(output, at)}

    def _span(self, node: int) -> int:
        return max(_NARROWEST_NAME, width_of(self.names[node])) + _GAP

    def _plans(self, width: int) -> Iterator[_ArcPlan]:
        """From the fullest to the barest."""
        for count in range(min(len(self.differing), _MOST_DIFFERENCES), -1, -1):
            shown = self.differing[:count]
            nodes = self._joined(shown)
            spare = width - sum(map(self._span, nodes))
            if spare < 0 or (self.differing and not shown):
                continue
            if shown and isinstance(self.scores, AntecedentScores):
                # Mentions are no sentence, so those that stand between would only be noise.
                yield from (_ArcPlan(sorted(nodes), shown, rise) for rise in _RISES)
                continue
            middle = shown[0] + self._first if shown else 0
            near = range(max(0, middle - _MOST_NODES), min(len(self.names), middle + _MOST_NODES))
            for node in sorted(set(near) - nodes, key=lambda node: abs(node - middle)):
                if (spare := spare - self._span(node)) < 0:
                    break
                nodes.add(node)
            positions = (node - self._first for node in sorted(nodes) if node >= self._first)
            every = [at for at in positions if self._joined([at]) <= nodes]
            yield _ArcPlan(sorted(nodes), every, _RISES[0])
            if shown:
                yield _ArcPlan(sorted(nodes), shown, _RISES[0], is_keyed=True)
            yield from (_ArcPlan(sorted(nodes), every, rise) for rise in _RISES[1:])
            yield _ArcPlan(sorted(nodes), shown)

    def _arcs(self, plan: _ArcPlan, output: Output) -> dict[int, Arc]:
        """By position, between the places of the nodes that show."""
        ends = {at: self._ends(output, at) for at in plan.positions}
        return {at: Arc(plan.nodes.index(a), plan.nodes.index(b)) for at, (a, b) in ends.items() if a != b}

    def _heights(self, plan: _ArcPlan, lanes: Sequence[Lane]) -> list[int]:
        """The rows that each lane has beside the words."""
        stacks = (stack(list(self._arcs(plan, one).values()), range(len(plan.nodes))) for one in self.outputs)
        return [
            max(rows_taken(max(levels, default=1), plan.rise), 1 + len(lane.results))
            for levels, lane in zip(stacks, lanes, strict=True)
        ]

    def _rows(self, plan: _ArcPlan, lanes: Sequence[Lane]) -> int:
        return sum(self._heights(plan, lanes)) + 1 + 2 * plan.border

    def _plan(self, lanes: Sequence[Lane], width: int, room: int) -> _ArcPlan | None:
        width -= label_width(lanes) + 1
        # Boxes need more room than the gaps between words have.
        plans = (
            one
            for one in self._plans(width)
            if sum(self._span(node) + 3 * one.border for node in one.nodes) <= width
        )
        return next((plan for plan in plans if plan.nodes and self._rows(plan, lanes) <= room), None)

    def rows_in(self, lanes: Sequence[Lane], width: int, room: int) -> int:
        plan = self._plan(lanes, width, room)
        return self._rows(plan, lanes) if plan else 0

    def draw(self, canvas: Canvas, lanes: Sequence[Lane]) -> None:
        if (plan := self._plan(lanes, canvas.width, canvas.height)) is None:
            return
        spans = list(map(self._span, plan.nodes))
        spare = canvas.width - label_width(lanes) - 1 - sum(spans)
        spans = [span + min(_WIDEST_GAP, spare // len(spans)) for span in spans]
        left = (canvas.width - label_width(lanes) - sum(spans) + 1) // 2
        starts = accumulate(spans, initial=left + label_width(lanes))
        xs = [start + span // 2 - 1 for start, span in zip(starts, spans, strict=False)]
        heights, top = self._heights(plan, lanes), 0
        for number, (lane, output, height) in enumerate(zip(lanes, self.outputs, heights, strict=True)):
            is_under = number > 0
            foot, rise = (top, plan.rise) if is_under else (top + height - 1, -plan.rise)
            self._draw_answer(canvas, plan, lane, output, xs, foot, rise)
            draw_label(canvas, left, top + (height - len(lane.results)) // 2, lane)
            if not is_under:
                self._draw_words(canvas, plan, xs, foot + 1 + plan.border)
                canvas.put(left, foot + 1 + plan.border, "head ─▶ word" if plan.is_keyed else "", "dim")
            top += height + 1 + 2 * plan.border

    def _draw_words(self, canvas: Canvas, plan: _ArcPlan, xs: Sequence[int], y: int) -> None:
        ends = []
        for node, x in zip(plan.nodes, xs, strict=True):
            start = x - width_of(self.names[node]) // 2
            style = "bold" if node - self._first in self.differing else ""
            end = canvas.put(start, y, self.names[node], style)
            if plan.border:
                canvas.box(start - 2, y - 1, end - start + 4, 3, "" if style else "faint")
            ends.append((node, start, end))
        for (node, _, end), (following, start, _) in pairwise(ends):
            if following > node + 1:
                canvas.put((end + start) // 2, y, "…", "dim")
        if isinstance(self.scores, ArcScores) and not plan.border:
            canvas.put(ends[0][1] - 2, y, "…" if plan.nodes[0] else "", "dim")
            canvas.put(ends[-1][2] + 1, y, "…" if plan.nodes[-1] < len(self.names) - 1 else "", "dim")

    def _draw_answer(
        self,
        canvas: Canvas,
        plan: _ArcPlan,
        lane: Lane,
        output: Output,
        xs: Sequence[int],
        foot: int,
        rise: int,
    ) -> None:
        arcs = self._arcs(plan, output)
        levels = dict(zip(arcs, stack(list(arcs.values()), range(len(xs))), strict=True))
        styles = {
            at: lane.style if at in self.differing or not self.differing else "dim" for at in plan.positions
        }
        made = {at: arc._replace(style=styles[at], heavy=at in self.differing) for at, arc in arcs.items()}
        draw_arcs(canvas, list(made.values()), [levels[at] for at in made], dict(enumerate(xs)), foot, rise)
        for at in plan.positions:
            x, mark, target = xs[plan.nodes.index(at + self._first)], lane.mark(at), Choice(at, output[at])
            if at in made:
                canvas.put(x, foot, canvas.glyph_at(x, foot), styles[at], target)
                self._draw_mark(canvas, mark, made[at], xs, levels[at], foot, rise)
            elif at in self.differing:
                text = f"{mark} a new entity".strip()
                end = x + len(text) // 2 if canvas.is_blank(x, foot) else x - 1
                canvas.put_right(end, foot, text, f"{styles[at]} bold", target)

    def _draw_mark(
        self, canvas: Canvas, mark: str, arc: Arc, xs: Sequence[int], level: int, foot: int, rise: int
    ) -> None:
        if mark:
            left, right = sorted((xs[arc.head], xs[arc.dependent]))
            text = f" {mark} {_MARKS[mark]} "
            text = text if len(text) + 4 <= right - left and len(self.differing) <= _MOST_WORDED else mark
            canvas.put_centred(left, right - left + 1, row_of(level, foot, rise), text, "marker")
