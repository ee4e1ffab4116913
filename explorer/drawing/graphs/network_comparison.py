"""Sum-product beside the exact marginals on a network: where it is off, and by how much."""

from dataclasses import dataclass

from explorer.drawing.graphs.cards import Card, VariableAt
from explorer.drawing.graphs.exact_comparison import NO_GAP, ExactComparisonStory
from explorer.drawing.graphs.nodes import NodeLook
from explorer.drawing.graphs.panes import TALL, graph_pane
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import bar, clip, number, plural

_MAP_WIDTH, _PLOT_WIDTH, _BARS_HEIGHT = 150, 44, 14


@dataclass(eq=False)
class NetworkComparisonStory(ExactComparisonStory):
    has_brief_inspector = True
    least_inspector_rows = 0
    most_listed = 4

    def legend_at(self, index: int) -> str:
        return "red: BP's error, in percentage points"

    def headline(self, index: int) -> str:
        if not index or self.worst[index] < NO_GAP:
            return super().headline(index)
        name = self.context.full_name(self.focus(index))
        return f"After {plural(index, 'round')}, belief propagation (BP) is furthest from exact at {name}"

    def draw(self, canvas: Canvas, index: int) -> None:
        has_map = self.context.layout.shows_all and canvas.width >= _MAP_WIDTH and canvas.height >= TALL + 10
        lower = canvas.child(canvas.width, _BARS_HEIGHT if has_map else canvas.height - 2)
        upper = canvas.child(canvas.width, canvas.height - lower.height - 1)
        bars = lower.child(canvas.width, lower.height - 2)
        listed, said = self.listed(bars, index), self.context.introduction
        with graph_pane(
            upper,
            self.headline(index),
            0,
            _PLOT_WIDTH if has_map else 0,
            lambda to: self.draw_errors(to, index),
        ) as picture:
            if has_map:
                self._draw_map(picture, index, listed)
        canvas.paste(upper, 0, 0)
        if has_map:
            canvas.put(0, 2, "red: where BP is most off, in points", "dim")
        which = f"{plural(len(listed), said.noun or 'variable')} of {len(self.graph):,}"
        title = f"─ the chance of the likeliest {said.state_noun}, for {which}: the worst first "
        lower.put(0, 0, clip(title, canvas.width).ljust(canvas.width, "─"), "dim")
        self.draw_bars(bars, index, listed)
        lower.paste(bars, 0, 2)
        canvas.paste(lower, 0, canvas.height - lower.height)

    def _draw_map(self, canvas: Canvas, index: int, listed: list[int]) -> None:
        focus = self.focus(index)

        def card(variable: int) -> Card:
            look = NodeLook("", "dim")
            if variable in listed and self.errors(index)[variable] >= NO_GAP:
                ours, exact = self.percentages(variable, index)
                look = NodeLook(
                    f"{ours - exact:+.1f}", "bad" if variable == focus else "series7", variable == focus
                )
            return Card(variable, "", "", look)

        self.context.diagram(canvas.width, canvas.height, lines=1).draw(canvas, card, {})

    def pair_of_bars(self, ours: float, exact: float, scale: float) -> tuple[int, str, int]:
        """These gaps are often less than a cell, so they are drawn in eighths."""
        shared, gap = round(scale * min(ours, exact)), scale * abs(ours - exact)
        if ours < exact:
            return shared, "▒" * round(gap), shared + round(gap)
        return shared, bar(gap / 100, 100), shared

    def narrate(self, index: int) -> str:
        variable = self.focus(index)
        if not index or self.worst[index] < NO_GAP:
            return super().narrate(index)
        ours, exact = self.percentages(variable, index)
        state = self.context.state(variable, self.told_state(variable, index))
        why = "More rounds of messages may close the gap."
        if index == len(self) - 1 and not self.run.converged:
            why = "It has not converged."
        elif index == len(self) - 1:
            why = "It has converged, but on a loop evidence counts twice."
        return (
            f"BP puts {self.context.name(variable)} at {ours:.1f}% {state}; "
            f"summing over every assignment gives {exact:.1f}%. {why}"
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if isinstance(selected, VariableAt):
            return super().inspect(index, selected)
        estimate, exact = number(self.log_partition), number(self.exact.log_partition)
        total = Part(f"BP ends by putting log Z at {estimate}; the exact value is {exact}.")
        lines = [
            Part(f"{self.context.introduction.setting} BP only passes messages between neighbours.".strip()),
            Part("That is quick, but on a loop evidence can come round and count twice.", details=[total]),
        ]
        return Panel("why BP can be off", lines if self.context.incidence.has_loop else [lines[0], total])
