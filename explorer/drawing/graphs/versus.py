"""Sum-product's beliefs beside the exact marginals."""

from dataclasses import dataclass, field

import numpy as np

from engine.core.arrays import Floats
from engine.inference.graph.junction_tree import Beliefs
from explorer.drawing.canvas import Canvas, window
from explorer.drawing.graphs.beliefs import BeliefStory
from explorer.drawing.graphs.cards import Node
from explorer.drawing.graphs.messages import PLOT_HEIGHT, PLOT_WIDTH, TALL
from explorer.drawing.graphs.pixels import belief_picture, draw_pictures, heat_picture, height_needed
from explorer.drawing.panel import Part
from explorer.drawing.plot import Series, draw_plot
from explorer.drawing.text import bar, clip, number, percent, width_of


@dataclass(eq=False)
class VersusStory(BeliefStory):
    exact: Beliefs = field(kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.worst = [float(self.errors(index).max()) for index in range(len(self))]
        self._log_partition = self.run.messages.estimate().log_partition
        self._order = np.argsort(-self.errors(len(self) - 1).round(4), kind="stable").tolist()

    def legend_at(self, index: int) -> str:
        return (
            "error: ░ over 0.5 points  ▒ 3  ▓ 10  █ 30"
            if self.subject.layout.is_grid
            else "the worst variable first"
        )

    def errors(self, index: int) -> Floats:
        errors: Floats = np.abs(self.at(index).beliefs - self.exact.variables).max(axis=1)
        return errors

    def focus(self, index: int) -> int:
        return int(self.errors(index).argmax())

    def draw(self, canvas: Canvas, index: int) -> None:
        layout, width, height = self.subject.layout, canvas.width, canvas.height
        if layout.is_grid:
            spare = height - height_needed(layout, width, 3) - 1
            below, beside = min(spare, 18) * (spare >= PLOT_HEIGHT), 0
        else:
            below = min(height * 2 // 5, 16) * (height >= TALL)
            beside = PLOT_WIDTH * (not below and width >= 70)
        picture = canvas.child(width - beside - bool(beside), height - below, scrolls=True)
        if layout.is_grid:
            pictures = [
                belief_picture(f"BP, round {index}", self.at(index).beliefs, self.subject.clamped),
                belief_picture("exact", self.exact.variables, self.subject.clamped),
                heat_picture("error", self.errors(index)),
            ]
            draw_pictures(picture, layout, pictures, 0, layout.middle)
        else:
            self._draw_bars(picture, index)
        canvas.paste(picture, 0, 0)
        if below or beside:
            curve = canvas.child(beside or width, below or height)
            # The first series only keeps zero on the axis.
            series = [Series("", [np.nan], [0]), Series("", range(len(self)), 100 * np.array(self.worst), 1)]
            draw_plot(
                curve,
                series,
                title="largest error, in points",
                x_label="round",
                marker=index,
                hide_future=True,
            )
            canvas.paste(curve, width - curve.width, height - curve.height)

    def _draw_bars(self, canvas: Canvas, index: int) -> None:
        pitch = 3 if 3 * len(self.graph) - 1 <= canvas.height or canvas.height > 16 else 2
        room = max(1, (canvas.height + pitch - 2) // pitch)
        chosen = canvas.selected.variable if isinstance(canvas.selected, Node) else -1
        first = window(
            self._order.index(chosen) if 0 <= chosen < len(self.graph) else 0, len(self.graph), room
        )
        shown, beliefs, focus = self._order[first : first + room], self.at(index).beliefs, self.focus(index)
        left = min(canvas.width // 4, max(width_of(self.subject.name(one)) for one in shown) + 6) + 1
        top = (canvas.height - pitch * len(shown) + pitch - 2) // 2
        for y, variable in zip(range(top, canvas.height, pitch), shown, strict=False):
            state = int(self.exact.variables[variable].argmax())
            style = "current" if variable == focus else "bold"
            canvas.put(0, y, clip(self.subject.name(variable), left - 1), style, Node(variable))
            canvas.put(0, y + 1, clip(f"= {self.subject.state(variable, state)}", left - 1), "dim")
            for row, (name, table, look) in enumerate(
                (("BP", beliefs, "series1"), ("exact", self.exact.variables, "series2"))
            ):
                share = float(table[variable, state])
                canvas.put(left, y + row, name, look)
                end = canvas.put(left + 6, y + row, bar(share, canvas.width - left - 13), look)
                canvas.put(end + 1, y + row, f"{share:.1%}", look)

    def notes(self, variable: int, index: int) -> list[Part]:
        state = int(self.at(index).leaders[variable])
        share = percent(self.exact.variables[variable, state])
        exact = f"Exactly, it is {share} {self.subject.state(variable, state)}."
        return [Part(exact, style="good"), *super().notes(variable, index)]

    def narrate(self, index: int) -> str:
        error, name = 100 * self.worst[index], self.subject.name(self.focus(index))
        gap = (
            f"is furthest off at {name}, by {error:.1f} points"
            if error >= 0.05
            else "matches every exact marginal"
        )
        if index < len(self) - 1:
            return f"{f'After round {index}' if index else 'Before any message'}, BP {gap}."
        ending = "has converged, and" if self.run.converged else "has not converged. It"
        return (
            f"BP {ending} {gap}. It puts log Z at {number(self._log_partition)}; "
            f"the exact value is {number(self.exact.log_partition)}."
        )

    def facts(self, index: int) -> dict[str, float | str]:
        return {**super().facts(index), "error": self.worst[index]}
