"""Why one node of a large network has its label and not another: its own words, and each neighbour."""

from engine.core.scores import Output
from explorer.drawing.analysis.balance import SIDE_STYLES
from explorer.drawing.analysis.explain import shown_gap
from explorer.drawing.analysis.grounds import Grounds
from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.panel import Part, largest_first
from explorer.drawing.primitives.text import clip

_PLAIN_ROWS, _PLAIN_PITCH, _BOXED_ROWS, _BOXED_PITCH = 4, 18, 6, 38


class NodeAmongNeighbours:
    """A neighbour has the colour of the answer that gives the node the same label."""

    def __init__(self, context: GraphContext, one: Output, other: Output, node: int) -> None:
        self.context, self.output, self.node = context, one, node
        scopes = (
            context.graph.groups[at.group].scopes[at.factor].tolist() for at in context.factors_at(node)
        )
        self.styles = dict(zip((other[node], one[node]), reversed(SIDE_STYLES), strict=True))
        self.change = " → ".join(dict.fromkeys(context.state(node, output[node]) for output in (one, other)))
        near = dict.fromkeys(at for scope in scopes for at in scope if at != node)
        self.neighbours = sorted(near, key=lambda at: one[at] not in self.styles)

    def rows_in(self, width: int, room: int) -> int:
        return next((rows for rows in (_BOXED_ROWS, _PLAIN_ROWS) if rows <= room), 0)

    def _title(self, node: int) -> str:
        return self.context.captions[node] if self.context.captions else ""

    def draw(self, canvas: Canvas) -> None:
        is_boxed, middle, bus = canvas.height == _BOXED_ROWS, canvas.width // 2, canvas.height - 2
        pitch = _BOXED_PITCH if is_boxed else _PLAIN_PITCH
        shown = self.neighbours[: max(1, canvas.width // pitch)]
        for place, at in enumerate(shown):
            x, style = (
                middle - len(shown) * pitch // 2 + place * pitch,
                self.styles.get(self.output[at], "dim"),
            )
            centre = x + pitch // 2
            canvas.line([(centre, bus - 1), (centre, bus), (middle, bus), (middle, bus + 1)], "dim")
            text = f"{self.context.name(at)}: {self.context.state(at, self.output[at])}"
            if is_boxed:
                canvas.box(x + 1, 0, pitch - 2, bus, style)
                canvas.put_centred(x + 2, pitch - 4, 2, self._title(at), "italic")
            canvas.put_centred(x + 1, pitch - 2, 1, text, f"{style} bold")
        named = f'{self.context.name(self.node)} "{clip(self._title(self.node), 32)}"'.removesuffix(' ""')
        title = f"{named}: {self.change}"
        if not is_boxed:
            # Without their titles, nothing would say what the neighbours are.
            noun, label = self.context.introduction.noun or "variable", self.context.introduction.state_noun
            heading = f"The {noun}s linked to {self.context.name(self.node)}, each with its {label}:"
            canvas.put_centred(0, canvas.width, 0, heading)
        canvas.put_centred(0, canvas.width, bus + 1, title, "current")
        if hidden := len(self.neighbours) - len(shown):
            canvas.put_right(canvas.width - 1, bus + 1, f"and {hidden:,} more", "dim")


def node_grounds(context: GraphContext, one: Output, other: Output, node: int) -> Grounds:
    graph, links = context.graph, []
    for factor in context.factors_at(node):
        scope = graph.groups[factor.group].scopes[factor.factor].tolist()
        cells = (
            graph.factor_cell(factor.group, factor.factor, (output[at] for at in scope))
            for output in (one, other)
        )
        first, second = map(graph.value, cells)
        label = ", ".join(
            f"{context.name(at)} is {clip(context.state(at, one[at]), 12)}" for at in scope if at != node
        )
        if amount := round(first - second, 2):
            links.append(
                Part(
                    f"its neighbour {label}" if label else graph.factor_name(factor.group, factor.factor),
                    amount,
                )
            )
    own = float(graph.unary[node, one[node]] - graph.unary[node, other[node]])
    rest = (
        shown_gap(graph.score(one), graph.score(other), False)
        - sum(part.value or 0.0 for part in links)
        - own
    )
    name = "its own words" if context.captions else "its own evidence"
    if one[:node] + one[node + 1 :] == other[:node] + other[node + 1 :]:
        # Nothing else has changed, so the rest is only rounding.
        parts = [Part(name, own + rest)]
    else:
        parts = [Part(name, own), Part("the others that changed", rest)]
    return Grounds(f"why, for {context.name(node)}", largest_first(links + parts))
