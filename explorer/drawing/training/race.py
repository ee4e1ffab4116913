"""Three optimisers on the same data: how far each still is from the optimum, against the work it has done."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from engine.learning.directions import ConjugateGradient, QuasiNewton, Steepest
from engine.learning.fit import Iteration
from engine.learning.race import Trajectory
from explorer.drawing.primitives import palette
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.plot import GLYPHS, Series, draw_plot, percentage
from explorer.drawing.primitives.text import clip
from explorer.drawing.story import Move, MoveOption, Story
from explorer.drawing.training.recorded import under_headline

FINISH = 0.001
"""The race ends this close to the optimum."""
_STANDINGS_WIDTH = 23
RULES = (Steepest, ConjugateGradient, QuasiNewton)
METHODS = (
    "Steepest ascent always follows the slope, so each turn undoes part of the last.",
    "Conjugate gradient mixes in its last direction, so as to keep what it has gained.",
    "L-BFGS learns the curvature from its last few moves, and seldom needs a second try on a line.",
)


@dataclass(frozen=True)
class OptimiserAt:
    place: int


class OptimisersStory(Story):
    """A picture of the three optimisers, each of which can be selected by its name."""

    has_brief_inspector = True

    def __init__(self, trajectories: dict[str, Trajectory]) -> None:
        self.names, self.trajectories = list(trajectories), list(trajectories.values())
        self.optimum = min(trajectory.history[-1].objective for trajectory in self.trajectories)

    def draw_name(self, canvas: Canvas, x: int, y: int, place: int, style: str = "") -> int:
        return canvas.put(
            x,
            y,
            clip(f"{GLYPHS[place]} {self.names[place]}", canvas.width - x - 1),
            style or palette.series(place),
            OptimiserAt(place),
        )

    def standings(self, title: str, index: int, selected: Target | None) -> Panel:
        place, values = self.in_question(index, selected), self.objectives(index)
        reached = (f"{name} {value:,.2f}" for name, value in zip(self.names, values, strict=True))
        figures = f"The objective {title}: {', '.join(reached)}. At best it is {self.optimum:,.2f}."
        return Panel(
            f"how {self.names[place]} works", [Part(METHODS[place]), Part("", details=[Part(figures)])]
        )

    @abstractmethod
    def objectives(self, index: int) -> list[float]:
        """The objective that each has reached."""

    def in_question(self, index: int, selected: Target | None) -> int:
        """The selected optimiser, or else the one in the lead."""
        if isinstance(selected, OptimiserAt):
            return selected.place
        values = self.objectives(index)
        return values.index(min(values))

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        return self.code_of(index, None)

    def code_of(self, index: int, selected: Target | None) -> tuple[Sequence[Callable[..., Any]], str]:
        return (RULES[self.in_question(index, selected)].direction,), "direction"


class RaceStory(OptimisersStory):
    legend = "lower is better  ╌ finish: the objective is within 0.1% of its optimum"

    def __init__(self, trajectories: dict[str, Trajectory]) -> None:
        super().__init__(trajectories)
        self.finishes = [
            next((one.evaluations for one in trajectory.history if self._gap(one) <= FINISH), None)
            for trajectory in self.trajectories
        ]
        pairs = zip(self.finishes, self.trajectories, strict=True)
        self.passes = max(finish or trajectory.history[-1].evaluations for finish, trajectory in pairs)
        self.series = []
        for place, trajectory in enumerate(self.trajectories):
            run = [
                one for one in trajectory.history if one.evaluations <= (self.finishes[place] or self.passes)
            ]
            gaps = [max(self._gap(one), FINISH * 0.7) for one in run]
            self.series.append(Series("", [one.evaluations for one in run], gaps, place))

    def __len__(self) -> int:
        return self.passes

    def _gap(self, iteration: Iteration) -> float:
        return iteration.objective / self.optimum - 1 if self.optimum else 0.0

    def _reached(self, index: int) -> list[Iteration]:
        return [
            [one for one in trajectory.history if one.evaluations <= index + 1][-1]
            for trajectory in self.trajectories
        ]

    def chapter(self, index: int) -> object:
        return sum(finish is not None and finish <= index + 1 for finish in self.finishes), (index + 1) // 20

    def objectives(self, index: int) -> list[float]:
        return [one.objective for one in self._reached(index)]

    def draw(self, canvas: Canvas, index: int) -> None:
        with under_headline(canvas, "Three optimisers race to the same best weights") as body:
            chart = body.child(body.width - _STANDINGS_WIDTH, body.height)
            self._draw_curves(chart, index)
            body.paste(chart, 0, 0)
            self._draw_standings(body, index)

    def _draw_standings(self, canvas: Canvas, index: int) -> None:
        """The optimisers from the last to the first, as their curves lie from the top down."""
        gaps = [self._gap(one) for one in self._reached(index)]
        arrivals = [finish if finish and finish <= index + 1 else math.inf for finish in self.finishes]
        order = sorted(range(len(gaps)), key=lambda place: (arrivals[place], gaps[place]), reverse=True)
        x, pitch = canvas.width - _STANDINGS_WIDTH + 1, max(2, min(4, canvas.height // 3))
        for row, place in enumerate(order):
            y = max(0, (canvas.height - 3 * pitch) // 2) + row * pitch
            self.draw_name(canvas, x, y, place)
            if arrivals[place] < math.inf:
                canvas.put(x + 2, y + 1, f"done in {arrivals[place]} passes", "bold")
            else:
                canvas.put(x + 2, y + 1, f"{100 * gaps[place]:.3g}% to go", "dim")

    def _draw_curves(self, canvas: Canvas, index: int) -> None:
        plot = draw_plot(
            canvas,
            self.series,
            title="how far from the best",
            x_label="passes over the data",
            log_y=True,
            marker=index + 1,
            hide_future=True,
            y_format=percentage,
        )
        row = plot.row(FINISH)
        for column in range(plot.left, plot.left + plot.width):
            if canvas.is_blank(column, row):
                canvas.put(column, row, "╌", "faint")
        canvas.put(plot.left + 1, row, " finish ", "dim")

    def narrate(self, index: int) -> str:
        if not index:
            return (
                "All three start from the same weights. "
                "A pass over the data gives one gradient, and costs each the same."
            )
        done = sorted(
            (at, name) for at, name in zip(self.finishes, self.names, strict=True) if at and at <= index + 1
        )
        gaps = [self._gap(one) for one in self._reached(index)]
        running = [
            f"{name} is {100 * gap:.3g}% above"
            for name, gap in sorted(zip(self.names, gaps, strict=True), key=lambda pair: pair[1])
            if gap > FINISH
        ]
        if not done:
            return f"After {index + 1} passes {running[0]} the optimum, {running[1]} and {running[2]}."
        arrivals = ", ".join(f"{name} in {at}" for at, name in done)
        return "; ".join([f"Passes to come within 0.1% of the optimum: {arrivals}", *running]) + "."

    def inspect(self, index: int, selected: Target | None) -> Panel:
        return self.standings(f"after pass {index + 1}", index, selected)

    def move(self, index: int) -> Move | None:
        if index != 1:
            return None
        first = min(finish for finish in self.finishes if finish)
        options = [
            MoveOption(
                OptimiserAt(place),
                self.names[place],
                finish == first,
                f"It needs {finish or f'more than {self.passes}'} passes. {METHODS[place]}",
            )
            for place, finish in enumerate(self.finishes)
        ]
        return Move(
            "Which optimiser comes within 0.1% of the optimum in the fewest passes over the data?", options
        )

    def facts(self, index: int) -> dict[str, float | str]:
        pairs = zip(self.names, self.finishes, strict=True)
        return {f"passes for {name}": finish or f"over {self.passes}" for name, finish in pairs}
