"""One variable of a graph of any size, with its factors, their messages to it, and its neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.drawing.graphs.belief_panel import in_one_line
from explorer.drawing.graphs.beliefs import BeliefStory
from explorer.drawing.graphs.neighbourhood_picture import NeighbourhoodPicture
from explorer.drawing.graphs.panes import graph_pane
from explorer.drawing.graphs.quizzes import largest_gain
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.panel import Part
from explorer.drawing.story import Move


@dataclass(eq=False)
class NeighbourhoodStory(BeliefStory):
    has_brief_inspector = True
    least_inspector_rows = 0
    least_pull = 0.02

    def legend_at(self, index: int) -> str:
        return f"on each arrow: a message · [ ] {self.context.clamped_as}"

    @cached_property
    def centre(self) -> int:
        """Unless the user chose, a variable with a handful of neighbours, whose belief they change a lot."""
        if self.context.centre is not None:
            return self.context.centre
        last = self.at(len(self) - 1)
        change = np.abs(last.beliefs - self.at(0).beliefs).sum(axis=1)
        degrees = self.context.incidence.degrees
        is_asked = np.isin(np.arange(len(change)), list(self.context.truth))
        has_a_handful = (degrees >= 4) & (degrees <= 9)
        return int((change + np.where(has_a_handful, 2, 0) + np.where(is_asked, 4, 0)).argmax())

    def focus(self, index: int) -> int:
        return self.centre

    def watched(self) -> int:
        return self.centre

    def headline(self, index: int) -> str:
        name = self.context.full_name(self.centre)
        return super().headline(index) if index else f"What will its neighbours make {name} believe?"

    def draw(self, canvas: Canvas, index: int) -> None:
        with graph_pane(canvas, self.headline(index)) as picture:
            NeighbourhoodPicture(picture, self, self.centre, index).draw()

    def reasons(self, variable: int, state: int, index: int, odds: Part) -> list[Part]:
        return [in_one_line(super().reasons(variable, state, index, odds), int(self.graph.sizes[variable]))]

    def facts(self, index: int) -> dict[str, float | str]:
        return {**super().facts(index), "is_right": 0 if self.is_wrong(self.centre, index) else 1}

    def move(self, index: int) -> Move | None:
        return largest_gain(self, self.centre, index)
