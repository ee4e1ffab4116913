"""Sum-product's beliefs beside the exact marginals."""

from dataclasses import dataclass, field
from functools import partial
from math import ceil

import numpy as np

from engine.core.arrays import Floats
from engine.inference.graph.junction_tree import Beliefs
from explorer.drawing.graphs.beliefs import BeliefStory
from explorer.drawing.graphs.cards import VariableAt
from explorer.drawing.graphs.panes import PLOT_HEIGHT, PLOT_WIDTH, graph_pane
from explorer.drawing.graphs.pixels import belief_image, difference_image, draw_images, height_needed
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.panel import Part
from explorer.drawing.primitives.plot import Series, draw_plot
from explorer.drawing.primitives.text import clip, number, plural, width_of

NO_GAP = 0.0005
_VERDICT_WIDTH, _HIGHEST_PLOT = 13, 20


@dataclass(eq=False)
class ExactComparisonStory(BeliefStory):
    exact: Beliefs = field(kw_only=True)
    most_listed = 6

    def __post_init__(self) -> None:
        super().__post_init__()
        self.worst = [float(self.errors(index).max()) for index in range(len(self))]
        self.log_partition = self.run.messages.estimate().log_partition
        self._order: list[int] = np.argsort(-self.errors(len(self) - 1).round(4), kind="stable").tolist()

    def legend_at(self, index: int) -> str:
        if self.context.layout.is_grid:
            return "error: ░ over 0.5 points  ▒ 3  ▓ 10  █ 30"
        return "the furthest off come first; ↓ shows more" if len(self.graph) > self.most_listed else ""

    def errors(self, index: int) -> Floats:
        errors: Floats = np.abs(self.at(index).beliefs - self.exact.variables).max(axis=1)
        return errors

    def focus(self, index: int) -> int:
        return int(self.errors(index).argmax())

    def draw(self, canvas: Canvas, index: int) -> None:
        layout, width, height = self.context.layout, canvas.width, canvas.height
        below = beside = 0
        if layout.is_grid:
            spare = height - height_needed(layout, width, 3) - 3
            if spare >= PLOT_HEIGHT:
                below = min(spare, 18)
        elif width >= 100:
            beside = max(PLOT_WIDTH - 3, width // 3)
        draw_errors = partial(self.draw_errors, index=index)
        with graph_pane(canvas, self.headline(index), below, beside, draw_errors) as picture:
            if layout.is_grid:
                images = [
                    belief_image(f"BP, round {index}", self.at(index).beliefs, self.context.clamped),
                    belief_image("exact", self.exact.variables, self.context.clamped),
                    difference_image("error", self.errors(index)),
                ]
                draw_images(picture, layout, images, 0, layout.middle)
            else:
                self.draw_bars(picture, index, self.listed(picture, index))

    def draw_errors(self, canvas: Canvas, index: int) -> None:
        # The first series only keeps zero on the axis.
        steps = self.plotted(index)
        series = [Series("", [np.nan], [0]), Series("", range(steps), 100 * np.array(self.worst[:steps]), 1)]
        plot = canvas.child(canvas.width, min(canvas.height, _HIGHEST_PLOT))
        draw_plot(
            plot, series, title="largest gap, in points", x_label="round", marker=index, hide_future=True
        )
        canvas.paste(plot, 0, (canvas.height - plot.height) // 2)

    def headline(self, index: int) -> str:
        if not index:
            return "Will belief propagation (BP) find the exact probabilities?"
        when = f"After {plural(index, 'round')}"
        if self.worst[index] < NO_GAP:
            return f"{when}, belief propagation (BP) is exact"
        variable = self.focus(index)
        state = self.told_state(variable, index)
        ours, exact = (table[variable, state] for _, table, _ in self._sides(index))
        name, said = self.context.name(variable), self.context.state(variable, state)
        return f"{when}, belief propagation (BP) puts {name} at {ours:.1%} {said}, not {exact:.1%}"

    def told_state(self, variable: int, index: int) -> int:
        """One state throughout: of more than two, the likeliest."""
        return 1 if self.graph.sizes[variable] == 2 else int(self.exact.variables[variable].argmax())

    def _sides(self, index: int) -> list[tuple[str, Floats, str]]:
        return [("BP", self.at(index).beliefs, "series1"), ("exact", self.exact.variables, "series2")]

    def listed(self, canvas: Canvas, index: int) -> list[int]:
        """All the variables in a fixed order or, if they are many, those that are furthest off now."""
        count = len(self.graph)
        if count <= min(canvas.height // 2, self.most_listed):
            return self._order
        order: list[int] = np.argsort(-self.errors(index), kind="stable").tolist()
        room = max(1, min(self.most_listed, (canvas.height + 1) // 3))
        chosen = canvas.selected.variable if isinstance(canvas.selected, VariableAt) else -1
        first = window(order.index(chosen) if 0 <= chosen < count else 0, count, room)
        return order[first : first + room]

    def percentages(self, variable: int, index: int) -> tuple[float, float]:
        """BP's and the exact one, rounded as they are printed, so that their gap agrees with them."""
        state = self.told_state(variable, index)
        ours, exact = (round(100 * float(table[variable, state]), 1) for _, table, _ in self._sides(index))
        return ours, exact

    def pair_of_bars(self, ours: float, exact: float, scale: float) -> tuple[int, str, int]:
        """BP's length, its red part (what it lacks, or has too much), and the exact bar's length."""
        longest, gap = round(scale * max(ours, exact)), ceil(scale * abs(ours - exact))
        if ours < exact:
            return longest - gap, "▒" * gap, longest
        return longest - gap, "▓" * gap, longest - gap

    def draw_bars(self, canvas: Canvas, index: int, listed: list[int]) -> None:
        """Two bars for each variable, with the gap between them hatched."""
        states = {one: self.told_state(one, index) for one in listed}
        pitch = max(2, min(8, (canvas.height + 1) // len(states)))
        thickness, focus = max(1, (pitch - 2) // 2), self.focus(index)
        names = [
            text
            for one in states
            for text in (self.context.name(one), f"= {self.context.listed_state(one, states[one])}")
        ]
        left = min(canvas.width // 4, max(map(width_of, names))) + 2
        start, length = left + 13, canvas.width - left - 14
        for y, (variable, state) in zip(range(0, canvas.height, pitch), states.items(), strict=False):
            style = "current" if variable == focus else "bold"
            canvas.put(0, y, clip(self.context.name(variable), left - 1), style, VariableAt(variable))
            canvas.put(0, y + 1, clip(f"= {self.context.listed_state(variable, state)}", left - 1), "dim")
            ours, exact = self.percentages(variable, index)
            solid, wrong, right = self.pair_of_bars(ours, exact, (length - _VERDICT_WIDTH) / 100)
            bars = [(ours, solid, wrong), (exact, right, "")]
            for row, (name, _, look) in enumerate(self._sides(index)):
                top, (share, cells, red) = y + row * thickness, bars[row]
                canvas.put(left, top, name, look)
                canvas.put_right(start - 1, top, f"{share:.1f}%", look)
                for line in range(top, top + thickness):
                    canvas.put(canvas.put(start, line, "█" * cells, look), line, red, "bad")
            if ours != exact:
                verdict = f"{abs(ours - exact):.1f} too {'low' if ours < exact else 'high'}"
                canvas.put(
                    start + solid + len(wrong) + 1, y, verdict, "bad bold" if variable == focus else "dim"
                )

    def notes(self, variable: int, index: int) -> list[Part]:
        if not self.context.layout.is_grid:  # The bars have the figure.
            return super().notes(variable, index)
        state = self.told_state(variable, index)
        share = self.exact.variables[variable, state]
        exact = f"The exact answer is {share:.1%} {self.context.state(variable, state)}."
        return [Part(exact, style="good"), *super().notes(variable, index)]

    def narrate(self, index: int) -> str:
        if index < len(self) - 1:
            why = "On a loop, evidence can come round and count twice, so BP may stay off."
            if not self.context.incidence.has_loop:
                why = "With no loop, BP is exact once the news has crossed the graph."
            return f"BP only passes messages; the exact answer sums over every assignment. {why}"
        gap = "matches every exact marginal"
        if self.worst[index] >= NO_GAP:
            gap = f"is furthest off at {self.context.name(self.focus(index))}"
        ending = "has converged, and" if self.run.converged else "has not converged. It"
        return (
            f"BP {ending} {gap}. It puts log Z at {number(self.log_partition)}; "
            f"the exact value is {number(self.exact.log_partition)}."
        )

    def facts(self, index: int) -> dict[str, float | str]:
        return {**super().facts(index), "error": self.worst[index]}
