"""A beam's survivors as a tree that grows to the right, with a row for each leaf and no crossing lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from engine.core.run import first_difference
from engine.core.scores import Output
from engine.inference.search.beam_run import BeamRound, BeamRun, BeamStep, Status
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, width_of
from explorer.drawing.search.hypotheses import HypothesisAt
from explorer.drawing.search.ranked_rows import has_entities, title_width

_NARROWEST_GAP, _WIDEST_GAP = 3, 12
_MOST_DEPTHS, _MOST_NUMBERED, _PRUNED_SHOWN = 30, 8, 3
_BOX_HEIGHT = 3
_DRAWING_ORDER = ("faint", "good", "accent", "best")


def kept_mark(beam_round: BeamRound, output: Output, sign: str = "") -> str:
    """Its rank, by which the tree and the ranking can be matched. A wide beam would be all numbers."""
    ranked = [one.output for one in beam_round.survivors()]
    return f"{sign}{ranked.index(output) + 1}" if len(ranked) <= _MOST_NUMBERED else "●"


@dataclass
class SurvivorTree:
    canvas: Canvas
    run: BeamRun
    step: BeamStep
    path: Output
    """The hypothesis to trace back to the start."""
    name: Callable[[Output], str]
    """What a hypothesis's last choice is called."""
    widest: int = 12
    """The most that such a name takes."""

    def __post_init__(self) -> None:
        self.is_cut = self.step.phase in ("prune", "finish")
        self.decided = self.run.rounds[: self.step.round + 1 if self.is_cut else self.step.round]
        self.has_titles = self.run.scores.has_fixed_length
        self.top = 1 if self.has_titles else 0
        room = max(1, self.canvas.height - self.top)

        latest = self.decided[-1].survivors() if self.decided else []
        self.hidden = len(latest) - room + 1 if len(latest) > room else 0
        self.tips = {one.output: one.status for one in latest[: len(latest) - self.hidden]}
        self.is_boxed = self.canvas.width >= 60 and room >= _BOX_HEIGHT * (len(self.tips) + 2)
        self.padding = 4 if self.is_boxed else 0
        self.leaves = dict(self.tips)
        most = room // _BOX_HEIGHT if self.is_boxed else min(room - 1, len(self.tips) + _PRUNED_SHOWN + 2)
        self._add_dead_ends(0 if self.hidden else most)
        self.columns = self._columns()
        self.leaves = {
            leaf: status
            for leaf, status in self.leaves.items()
            if leaf in self.tips or len(leaf) in self.columns
        }
        self.pitch = max(1, min(5 if self.is_boxed else 2, (room + 1) // max(1, len(self.leaves))))
        if self.is_boxed:
            self.pitch = max(_BOX_HEIGHT, self.pitch)
        self.rows = self._rows()

    def _add_dead_ends(self, most: int) -> None:
        """The best that this round has pruned, then the latest that were kept once and led nowhere."""
        if self.is_cut:
            pruned = [one for one in self.decided[-1].candidates if one.status == Status.PRUNED]
            pruned.sort(key=lambda one: -one.score)
            room = max(0, min(_PRUNED_SHOWN, most - len(self.leaves)))
            self.leaves |= {one.output: one.status for one in pruned[:room]}
        if has_entities(self.run.scores) and not self.is_boxed:
            return  # The columns in which they differ would not fit.
        if self.run.settings.organise == "length" and not self.has_titles:
            # Their successors may only be waiting for a later round.
            return
        earlier = (one for past in reversed(self.decided[-_MOST_DEPTHS:-1]) for one in past.survivors())
        for one in islice(earlier, 10 * most):
            is_leaf = not any(leaf[: len(one.output)] == one.output for leaf in self.leaves)
            if is_leaf and len(self.leaves) < most:
                self.leaves[one.output] = Status.FINISHED if one.status == Status.FINISHED else Status.PRUNED

    def _width_at(self, depth: int) -> int:
        names = [self.name(leaf[:depth]) for leaf in self.leaves if len(leaf) >= depth]
        width = min(self.widest, max(map(width_of, names), default=1))
        if self.has_titles:
            scores = self.run.scores
            title = width_of(clip(scores.position_name(depth - 1), title_width(scores)))
            width = max(width, title)
        return width + self.padding

    def _columns(self) -> dict[int, tuple[int, int]]:
        """The x and the width of each column that fits, by depth. The first and the latest come first."""
        deepest = max(map(len, self.tips), default=0)
        # At the right goes a leaf's mark or, before the cut, the stub of its candidates.
        room = self.canvas.width - (3 if self.is_cut else 9)
        widths: dict[int, int] = {}
        # Without the columns in which they differ, the survivors would all look alike.
        best = next(iter(self.tips), ())
        forks = [first_difference(best, tip) + 1 for tip in self.tips if tip != best and self.has_titles]
        # The first mention is always new, so it has no claim.
        start = [] if has_entities(self.run.scores) else [1]
        wanted = [deepest, *start, *forks, *range(deepest, 0, -1)[:_MOST_DEPTHS]]
        for depth in dict.fromkeys(wanted if deepest else []):
            width = self._width_at(depth)
            if widths and sum(widths.values()) + width + _NARROWEST_GAP * (len(widths) + 1) > room:
                break
            widths[depth] = width
        spare = room - sum(widths.values()) - _NARROWEST_GAP
        gap = max(_NARROWEST_GAP, min(_WIDEST_GAP, spare // max(1, len(widths) - 1)))
        if not self.is_boxed:
            gap = min(gap, _WIDEST_GAP // 2)
        columns, x = {}, _NARROWEST_GAP
        for depth in sorted(widths):
            columns[depth] = (x, widths[depth])
            x += widths[depth] + gap
        return columns

    def _rows(self) -> dict[Output, int]:
        """A node is on the row of its best leaf, so that each line of descent reads straight across."""
        rank: dict[Output, int] = {}
        for place, leaf in enumerate(self.leaves):
            for depth in self.columns:
                rank.setdefault(leaf[:depth], place)
        ordered = sorted(self.leaves, key=lambda leaf: [rank[leaf[:depth]] for depth in self.columns])
        first = self.top + (1 if self.is_boxed else 0)
        rows: dict[Output, int] = {(): first}
        for place, leaf in enumerate(ordered):
            for depth in self.columns:
                if depth <= len(leaf):
                    rows.setdefault(leaf[:depth], first + place * self.pitch)
        return rows

    def draw(self) -> None:
        styles = {node: self._style(node) for node in self.rows if node}
        for node in sorted(styles, key=lambda node: _DRAWING_ORDER.index(styles[node])):
            self._draw_edge(node, styles[node])
        for node, style in styles.items():
            self._draw_node(node, "dim" if style == "faint" else style)
        if not self.is_cut:
            self._draw_stubs()
        if self.hidden:
            self.canvas.put(_NARROWEST_GAP, self.canvas.height - 1, f"and {self.hidden:,} more kept", "dim")
        if self.has_titles:
            self._draw_titles()

    def _style(self, node: Output) -> str:
        if self.path[: len(node)] == node:
            return "best"
        if self.leaves.get(node) == Status.FINISHED:
            return "good"
        return "accent" if any(tip[: len(node)] == node for tip in self.tips) else "faint"

    def _end(self, node: Output) -> int:
        """The column just after a node."""
        if not node:
            return 0
        x, width = self.columns[len(node)]
        return x + (width if self.is_boxed else min(width, width_of(self.name(node))))

    def _draw_edge(self, node: Output, style: str) -> None:
        before = max((depth for depth in self.columns if depth < len(node)), default=0)
        parent, x, y = node[:before], self.columns[len(node)][0], self.rows[node]
        fork = x - (3 if self.is_boxed and before else 2)
        points = [(self._end(parent), self.rows[parent]), (fork, self.rows[parent]), (fork, y), (x - 1, y)]
        self.canvas.line(points, style, heavy=style == "best")
        if before + 1 < len(node):
            self.canvas.put(fork - 1, self.rows[parent], "…", style)

    def _draw_node(self, node: Output, style: str) -> None:
        (x, width), y = self.columns[len(node)], self.rows[node]
        if self.is_boxed:
            self.canvas.box(x, y - 1, width, _BOX_HEIGHT, style)
        is_new = self.is_cut and (node in self.tips or len(node) == self.step.position + 1)
        # This round's candidates are selected in the ranking.
        target = None if is_new else HypothesisAt(node)
        self.canvas.put(x + self.padding // 2, y, clip(self.name(node), width - self.padding), style, target)
        if node in self.leaves and (self.is_cut or self.leaves[node] != Status.KEPT):
            mark = "✓" if self.leaves[node] == Status.FINISHED else "✗"
            if self.leaves[node] == Status.KEPT:
                mark = kept_mark(self.decided[-1], node, "#")
            elif is_new and mark == "✗":
                style = "bad"
            self.canvas.put(self._end(node) + 1, y, mark, style)

    @property
    def _next_x(self) -> int:
        return max((x + width for x, width in self.columns.values()), default=0) + _NARROWEST_GAP

    def _draw_stubs(self) -> None:
        """Before the cut, each hypothesis that is being extended ends in a question."""
        growing: Sequence[Output] = [tip for tip, status in self.tips.items() if status == Status.KEPT]
        for tip in growing if self.decided else [()]:
            if tip in self.rows:
                y = self.rows[tip]
                self.canvas.line([(self._end(tip), y), (self._next_x - 1, y)], "accent")
                self.canvas.put(self._next_x - 1, y, "▶?", "current")

    def _draw_titles(self) -> None:
        canvas, title, current = self.canvas, self.run.scores.position_name, self.step.round + 1
        starts = {depth: x + self.padding // 2 for depth, (x, _) in self.columns.items()}
        starts.setdefault(current, self._next_x)
        for depth, following in zip(starts, [*starts][1:], strict=False):
            room = starts[following] - starts[depth] - 1
            if following > depth + 1:
                room -= 2
                canvas.put(starts[following] - 2, 0, "…", "dim")
            canvas.put(starts[depth], 0, clip(title(depth - 1), room), "bold")
        x = canvas.put(
            starts[current], 0, clip(title(current - 1), canvas.width - starts[current]), "current"
        )
        to_come = "  ".join(map(title, range(current, len(self.run.rounds))[:_MOST_DEPTHS]))
        x = max(x, self._next_x + self.padding) + 2
        if canvas.width - x > 3:
            canvas.put(x, 0, clip(to_come, canvas.width - x), "dim")
