"""What the rows of A*'s frontier are called: in columns if they fit, and otherwise by their ends."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core.arc_scores import ArcScores
from engine.core.factor_graph import FactorGraph
from engine.core.scores import Scores, TableScores
from engine.inference.search.astar import SearchNode
from explorer.drawing.primitives.text import clip, width_of
from explorer.drawing.search.ranked_rows import cell_text, title_width, trail

_LATEST_CHOICES, _MOST_PIPS = 6, 10

type _Names = tuple[str, dict[SearchNode, str]]
"""A heading, and each row's name."""


def goes_by_newest(scores: Scores) -> bool:
    """Whether a list of a hypothesis's choices would be a wall of words, so that its newest must do."""
    return isinstance(scores, ArcScores) or (isinstance(scores, FactorGraph) and len(scores) > _MOST_PIPS)


@dataclass(frozen=True)
class FrontierNames:
    scores: Scores
    taken: SearchNode | None
    has_sketch: bool

    def of(self, nodes: Sequence[SearchNode], room_for_columns: int, room_for_ends: int) -> _Names:
        return (
            self._newest(nodes)
            or self._aligned(nodes, room_for_columns)
            or self._trails(nodes, room_for_ends)
        )

    def _newest(self, nodes: Sequence[SearchNode]) -> _Names | None:
        """How far each has got, and with what."""
        if not goes_by_newest(self.scores):
            return None
        assert isinstance(self.scores, TableScores)
        count, names = len(self.scores), {}
        for node in nodes:
            done = len(node.output)
            progress = "●" * done + "○" * (count - done) if count <= _MOST_PIPS else f"{done} of {count}"
            arc = trail(self.scores, node.output, 30, last=1)
            if node is self.taken and done < count and not isinstance(self.scores, ArcScores):
                arc = f"{clip(self.scores.position_name(done), 12)}=?"
            names[node] = f"{self.age(node):<7}{progress:<{_MOST_PIPS + 2}}{arc}"
        titles = ("words done", "arc") if isinstance(self.scores, ArcScores) else ("done", "choice")
        return f"{'':<7}{titles[0]:<{_MOST_PIPS + 2}}newest {titles[1]}", names

    def age(self, node: SearchNode) -> str:
        taken = self.taken
        if node is taken:
            return "taken"
        parent = taken.output if taken else ()
        return "new" if node.output[:-1] == parent else "older"

    def _aligned(self, nodes: Sequence[SearchNode], room: int) -> _Names | None:
        """Whole hypotheses under the names of their positions, if they fit."""
        scores, positions = self.scores, range(max(len(node.output) for node in nodes))
        if self.has_sketch:
            positions = positions[-_LATEST_CHOICES:]
        if not scores.has_fixed_length or 2 * len(positions) > room:
            return None
        rows = [[clip(scores.position_name(at), title_width(scores)) for at in positions]]
        rows += [
            [cell_text(scores, node.output, at) for at in positions if at < len(node.output)]
            for node in nodes
        ]
        gap = 3 if self.has_sketch else 1
        widths = [
            max(width_of(row[at]) for row in rows if at < len(row)) + gap for at in range(len(positions))
        ]
        # The sketch has the earlier choices, so the latest are enough, as long as every row has one of them.
        while self.has_sketch and sum(widths) - gap > room and len(widths) > 1:
            rows, widths = [row[1:] for row in rows], widths[1:]
        if sum(widths) - gap > room or not all(rows):
            return None
        heading, *names = (
            "".join(
                name + " " * (width - width_of(name)) for name, width in zip(row, widths, strict=False)
            ).rstrip()
            for row in rows
        )
        return heading, dict(zip(nodes, names, strict=True))

    def _trails(self, nodes: Sequence[SearchNode], room: int) -> _Names:
        """Their ends. They differ in length, so one of labels says how far it has got."""
        names = {}
        for node in nodes:
            place = ""
            if self.scores.label_count() is not None:
                place = f' at "{clip(self.scores.position_name(len(node.output) - 1), 7)}"'
            names[node] = trail(self.scores, node.output, max(8, room + 4 - width_of(place))) + place
        return "", names
