"""The optimisers' paths on a contour map of the likelihood of a CRF with two weights."""

from collections.abc import Sequence

import numpy as np

from engine.learning.race import Surface, Trajectory
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.plot import GLYPHS, Axis, Plot
from explorer.drawing.primitives.text import plural
from explorer.drawing.story import Move, MoveOption
from explorer.drawing.training.race import METHODS, OptimiserAt, OptimisersStory
from explorer.drawing.training.recorded import under_headline

LEVELS = (0.02, 0.12, 0.4)
"""How far below the summit the contours lie, where the start is at 1."""
SHADES = ("heat3", "heat2", "heat1", "strip")
ARRIVED = 0.02
"""A path ends this close to the summit, along the ridge and across it."""
_SIDE, _ROOMY, _FEW_MOVES, _FOR_NUMBER = 21, 120, 6, 3


class ContourStory(OptimisersStory):
    legend = "each place is a pair of weights  bluer: they fit better"
    least_inspector_rows = 0

    def __init__(
        self, trajectories: dict[str, Trajectory], surface: Surface, weight_names: Sequence[str]
    ) -> None:
        super().__init__(trajectories)
        self.surface, self.weight_names = surface, weight_names
        self.paths, self.arrived = [], []
        for trajectory in self.trajectories:
            path = surface.ridge.places(trajectory.path)
            near = np.flatnonzero(np.abs(path).max(axis=1) < ARRIVED)
            self.paths.append(path[: near[0] + 1] if len(near) else path)
            self.arrived.append(bool(len(near)))
            if len(near):  # It is nearer than a cell is wide, and must not seem to miss.
                self.paths[-1][-1] = 0
        self._grounds: dict[tuple[int, int], list[list[tuple[str, str]]]] = {}

    def __len__(self) -> int:
        return max(map(len, self.paths))

    def _ground(self, plot: Plot) -> list[list[tuple[str, str]]]:
        size = (plot.height, plot.width)
        if size not in self._grounds:
            descent = self.trajectories[0].history[0].objective - self.optimum or 1.0
            bands = np.searchsorted(LEVELS, (self.surface.grid(*size)[::-1] - self.optimum) / descent)
            self._grounds[size] = [[(" ", SHADES[band]) for band in row] for row in bands.tolist()]
        return self._grounds[size]

    def objectives(self, index: int) -> list[float]:
        pairs = zip(self.trajectories, self.paths, strict=True)
        return [trajectory.history[min(index, len(path) - 1)].objective for trajectory, path in pairs]

    def in_question(self, index: int, selected: Target | None) -> int:
        """The selected optimiser, or else the one that climbs longest."""
        if isinstance(selected, OptimiserAt):
            return selected.place
        return max(range(len(self.paths)), key=lambda place: len(self.paths[place])) if index > 1 else 0

    def draw(self, canvas: Canvas, index: int) -> None:
        with under_headline(canvas, "Three optimisers climb the same hill, seen from above") as body:
            pitch = max(1, (body.height + 1) // len(self.paths))
            gap = 1 if pitch > 4 else 0
            top = (body.height + gap + 1 - pitch * len(self.paths)) // 2
            side = _SIDE if body.width < _ROOMY else _SIDE + 6
            for place in range(len(self.paths)):
                lane, y = body.child(body.width - side - 1, pitch - gap), top + place * pitch
                self._draw_map(lane, index, place)
                body.paste(lane, side, y)
                self._draw_standing(body, y + max(0, (lane.height - 2) // 2), index, place)

    def draw_question(self, canvas: Canvas, index: int) -> None:
        """Moved over, so that each optimiser has room for its number before it."""
        pane = canvas.child(canvas.width - _FOR_NUMBER, canvas.height)
        super().draw_question(pane, index)
        canvas.paste(pane, _FOR_NUMBER, 0)

    def _draw_standing(self, canvas: Canvas, y: int, index: int, place: int) -> None:
        moves = plural(min(index, len(self.paths[place]) - 1), "move")
        self.draw_name(canvas, 0, y, place, self._style(index, place))
        if index:
            canvas.put(2, y + 1, f"top in {moves}" if self._is_done(index, place) else f"{moves} so far")

    def _is_done(self, index: int, place: int) -> bool:
        return self.arrived[place] and index >= len(self.paths[place]) - 1

    def _style(self, index: int, place: int) -> str:
        return "best" if self._is_done(index, place) else "current"

    def _draw_map(self, canvas: Canvas, index: int, place: int) -> None:
        x, y = (Axis(ends) for ends in zip(self.surface.low, self.surface.high, strict=True))
        plot = Plot(canvas, x, y, has_axes=False)
        plot.fill(self._ground(plot))
        path, style = self.paths[place][: index + 1], self._style(index, place)
        plot.curve(path[:, 0], path[:, 1], style)
        # On a low map, marks at every turn of a zigzag would hide it.
        if canvas.height > 2 * len(self.paths) or len(path) <= _FEW_MOVES:
            for along, across in path[1:]:
                plot.point(along, across, GLYPHS[place], style)
        plot.point(path[-1, 0], path[-1, 1], GLYPHS[place], style)
        plot.point(0, 0, "★ top", "bold")
        plot.point(path[0, 0], path[0, 1], "○", "bold")
        canvas.put_right(plot.column(path[0, 0]), plot.row(path[0, 1]), "start ", "strip bold")

    def narrate(self, index: int) -> str:
        if not index:
            return (
                "A CRF with just two weights. Its likelihood is a narrow ridge, drawn wider here, "
                "and all three optimisers climb it from ○ to ★."
            )
        if index == 1:
            return "All three first go straight uphill. On a long ridge that misses the summit."
        places = (place for place in range(len(self.paths)) if self._is_done(index, place))
        done = [(len(self.paths[place]) - 1, self.names[place]) for place in places]
        if index < len(self.paths[0]) - 1 or not done:
            return (
                "Steepest ascent goes straight uphill, so it zigzags across the ridge. "
                "The others use their earlier moves to turn along it."
            )
        return f"Moves to the summit: {', '.join(f'{name} {steps}' for steps, name in sorted(done))}."

    def inspect(self, index: int, selected: Target | None) -> Panel:
        panel = self.standings(f"after {plural(index, 'move')}", index, selected)
        weights = Part(f"The two weights are those of {' and of '.join(self.weight_names)}.")
        return panel._replace(parts=[*panel.parts, Part("", details=[weights])])

    def move(self, index: int) -> Move | None:
        if index != 1:
            return None
        options = [
            MoveOption(
                OptimiserAt(place),
                self.names[place],
                len(path) == len(self),
                f"It takes {'' if self.arrived[place] else 'over '}{plural(len(path) - 1, 'move')}. "
                f"{METHODS[place]}",
            )
            for place, path in enumerate(self.paths)
        ]
        return Move("Which optimiser needs the most moves to reach the summit?", options)

    def facts(self, index: int) -> dict[str, float | str]:
        moves = {
            f"moves for {name}": len(path) - 1 for name, path in zip(self.names, self.paths, strict=True)
        }
        return {"across": self.weight_names[0], "up": self.weight_names[1], **moves}
