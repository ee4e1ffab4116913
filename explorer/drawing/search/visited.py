"""A small lattice of every choice at every position, which shows how few of them A* has visited."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from engine.core.arrays import FORBIDDEN
from engine.core.scores import Output, TableScores, letter_for
from engine.inference.search.astar import AStarRun
from explorer.drawing.analysis.aligned import choice_text
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.text import clip, width_of

MOST_CHOICES = 20
"""A lattice with more choices at a position is not small."""
_MOST_NARROW_CHOICES = 8
_WORD_WIDTH, _CELL_WIDTH = 5, 2
_NEVER = np.iinfo(np.int64).max


class VisitedLattice:
    def __init__(self, run: AStarRun, scores: TableScores) -> None:
        self.run, self.scores = run, scores
        self.allowed = scores.choices > FORBIDDEN
        self.length, self.choices = len(self.allowed), int(self.allowed.shape[1])
        self.first_visit = np.full(self.allowed.shape, _NEVER)
        for index, pop in reversed(list(enumerate(run.pops, 1))):
            expansion = run.expansions[pop.expansion]
            self.first_visit[expansion.hypothesis.length, expansion.actions[pop.rank]] = index
        self.first_reach = np.full(self.allowed.shape, _NEVER)
        """The step from which a hypothesis that ends in a cell has been on the frontier."""
        for number, expansion in reversed(list(enumerate(run.expansions))):
            if len(expansion.actions):
                made_at = bisect_right(run.expanded_by, number)
                self.first_reach[expansion.hypothesis.length, expansion.actions] = made_at
        self.labels = []
        if scores.label_count() is not None:
            self.labels = [choice_text(scores, 0, choice) for choice in range(self.choices)]

    @property
    def fits_narrow(self) -> bool:
        return self.choices <= _MOST_NARROW_CHOICES

    @property
    def narrow_width(self) -> int:
        return max(22, _WORD_WIDTH + 1 + self.choices * _CELL_WIDTH)

    def wide_height(self, room: int) -> int:
        return 4 + (self.choices - 1) * self._pitch(room)

    def _pitch(self, room: int) -> int:
        return max(1, min(7, (room - 3) // max(1, self.choices - 1)))

    def draw_narrow(self, canvas: Canvas, index: int, listed: Sequence[Output]) -> None:
        """A row for each position, since a low pane has no room for a row for each choice."""
        canvas.put(0, 0, self.count_text(index), "bold")
        left = min(_WORD_WIDTH + 5, canvas.width - self.choices * _CELL_WIDTH)
        rows = max(1, canvas.height - 2)
        for choice, label in enumerate(self.labels):
            canvas.put(left + choice * _CELL_WIDTH, 1, label[:1], "dim")
        pitch = 2 if 2 * self.length - 1 <= rows else 1
        marks = self._marks(index, listed)
        path = self._successor(index, listed) or self._path(index)
        for row, position in enumerate(self._positions(index, rows)):
            y = 2 + row * pitch
            if pitch > 1 and 0 < position < len(path):
                x, next_x = (left + choice * _CELL_WIDTH for choice in path[position - 1 : position + 1])
                canvas.line(
                    [(x, y - 2), (x, y - 1), (next_x, y - 1), (next_x, y)], self._link_style(index, position)
                )
                canvas.put(x, y - 2, "◆", self._style(index))
            canvas.put(0, y, clip(self.scores.position_name(position), left - 1), "dim")
            for choice in np.flatnonzero(self.allowed[position]).tolist():
                canvas.put(left + choice * _CELL_WIDTH, y, *self._look(marks, index, position, choice))

    def _link_style(self, index: int, position: int) -> str:
        return self._style(index) if position < len(self._path(index)) else "good"

    def draw_wide(self, canvas: Canvas, index: int, listed: Sequence[Output]) -> None:
        """A column for each position, with the path of the hypothesis that was taken."""
        canvas.put(0, 0, f"─ the lattice: {self.count_text(index)} ".ljust(canvas.width, "─"), "dim")
        if not self.fits_narrow:
            canvas.put_right(canvas.width, canvas.height - 1, self.key(index), "dim")
        left = min(9, max(map(width_of, self.labels), default=0)) + 3
        step = max(7, min(20, (canvas.width - left) // self.length))
        positions = self._positions(index, (canvas.width - left) // step)
        marks = self._marks(index, listed, fans_out=True)
        top = 3 if self.choices < 10 else 2
        pitch = max(
            1, min(7, (canvas.height - (1 if self.fits_narrow else 2) - top) // max(1, self.choices - 1))
        )
        rows = [top + choice * pitch for choice in range(self.choices)]
        for choice, label in enumerate(self.labels):
            canvas.put(0, rows[choice], clip(label, left - 2), "dim")
        path = self._successor(index, listed) or self._path(index)
        on_path = [
            (left + column * step, rows[path[position]], position)
            for column, position in enumerate(positions)
            if position < len(path)
        ]
        for x, y, position in on_path:
            if position + 1 == len(self._path(index)) and position + 1 in positions:
                for choice in self._new_choices(index):
                    fork = x + step - 2
                    canvas.line([(x, y), (fork, y), (fork, rows[choice]), (fork + 2, rows[choice])], "good")
        for (x, y, _), (next_x, next_y, position) in pairwise(on_path):
            points = [(x, y), (next_x - 2, y), (next_x - 2, next_y), (next_x, next_y)]
            canvas.line(points, self._link_style(index, position))
        for column, position in enumerate(positions):
            x = left + column * step
            canvas.put(x, 1, clip(self.scores.position_name(position), step - 1), "bold")
            for choice in np.flatnonzero(self.allowed[position]).tolist():
                mark, style = self._look(marks, index, position, choice)
                if mark in "◆●":
                    name = choice_text(self.scores, position, choice)
                    # A state with only a number has the letter that the ranking gives it.
                    is_lettered = name == str(choice) and self.scores.names_key()
                    mark = clip(mark + (letter_for(choice) if is_lettered else name), step - 2)
                    style += " lit"
                canvas.put(x, rows[choice], mark, style)

    def key(self, index: int) -> str:
        """The marks that this step's lattice has."""
        has_strayed = np.count_nonzero(self.first_visit <= index) > len(self._path(index))
        entries = {
            "◆ just taken": bool(self._path(index)),
            "● visited": has_strayed,
            "○ waiting": True,
            "· not reached": (self.allowed & (self.first_reach > index)).any(),
        }
        return "  ".join(entry for entry, is_shown in entries.items() if is_shown)

    def _new_choices(self, index: int) -> list[int]:
        """Those by which this step has extended its hypothesis."""
        step = self.run.step(index)
        choices: list[int] = self.run.expansions[step.expanded - 1].actions.tolist()
        return choices if step.phase == "expand" else []

    def _successor(self, index: int, listed: Sequence[Output]) -> Output:
        """The best of the hypotheses that this step has added, if it is listed."""
        path = self._path(index)
        return next((output for output in listed if path and output[:-1] == path), ())

    def count_text(self, index: int) -> str:
        return f"visited {np.count_nonzero(self.first_visit <= index):,} of {self.allowed.sum():,} cells"

    def _positions(self, index: int, room: int) -> range:
        first = window(self.run.step(index).position, self.length, room)
        return range(first, min(self.length, first + room))

    def _path(self, index: int) -> Output:
        node = self.run.step(index).node
        return node.output if node else ()

    def _style(self, index: int) -> str:
        return "best" if self.run.step(index).phase == "finish" else "current"

    def _marks(
        self, index: int, listed: Sequence[Output], fans_out: bool = False
    ) -> dict[tuple[int, int], tuple[str, str]]:
        """The marks of the cells that the ranking names and, if it `fans_out`, of all the new ones."""
        path = self._path(index)
        ends = {(len(output) - 1, output[-1]): "good" if output[:-1] == path else "dim" for output in listed}
        ends |= {(len(path), choice): "good" for choice in self._new_choices(index) if fans_out}
        marks = {cell: ("○", style) for cell, style in ends.items() if self.first_visit[cell] > index}
        return marks | dict.fromkeys(enumerate(path), ("◆", self._style(index)))

    def _look(
        self, marks: dict[tuple[int, int], tuple[str, str]], index: int, position: int, choice: int
    ) -> tuple[str, str]:
        if (position, choice) in marks:
            return marks[position, choice]
        if self.first_visit[position, choice] <= index:
            return "●", "accent"
        return ("○", "dim") if self.first_reach[position, choice] <= index else ("·", "faint")
