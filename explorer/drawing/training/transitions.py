"""The weights of one label following another."""

from functools import cached_property
from itertools import product

import numpy as np

from explorer.drawing.chains.glossary import MEANINGS
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.heat_table import Heading, HeatCell, HeatTable
from explorer.drawing.primitives.palette import level_of
from explorer.drawing.primitives.panel import Panel, Part, largest_first
from explorer.drawing.primitives.text import clip
from explorer.drawing.training.features import Weight, WeightsStory
from explorer.drawing.training.recorded import draw_headline

SHOWN = 6
# The shares of the heaviest weight at which a cell's colour deepens.
_STRENGTHS = (0.15, 0.45)
_FAVOURED, _AVOIDED = ("dim", "heat1", "heat3"), ("dim", "against1", "against2")


class TransitionsStory(WeightsStory):
    legend = "+ blue: this order is favoured  - red: it is avoided"
    least_inspector_rows = 0

    @cached_property
    def shown(self) -> list[int]:
        """The labels of the transitions that end up heaviest. The inspector lists the others."""
        table = self.models[-1].transitions
        pairs = np.unravel_index(np.argsort(-np.abs(table), axis=None, kind="stable"), table.shape)
        return sorted(list(dict.fromkeys(np.column_stack(pairs).ravel().tolist()))[:SHOWN])

    @cached_property
    def largest(self) -> float:
        return max(float(np.abs(model.transitions).max()) for model in self.models) or 1.0

    def _weight(self, first: int, following: int) -> Weight:
        return Weight(self.layout.sparse_size + first * len(self.labels) + following)

    def _value(self, index: int, weight: Weight) -> float:
        return float(self.models[index].weights[weight.index])

    def _extremes(self, index: int) -> tuple[Weight, Weight]:
        """The most favoured and the most avoided of those shown."""
        weights = [self._weight(first, following) for first in self.shown for following in self.shown]
        weights.sort(key=lambda weight: -self._value(index, weight))
        return weights[0], weights[-1]

    def draw(self, canvas: Canvas, index: int) -> None:
        top = draw_headline(canvas, f"Which tag follows which? The weights after {self.when(index)}")
        count, names = len(self.shown), self.label_width + len("first ")
        is_roomy = canvas.width >= 120 and canvas.height >= 24
        names += 8 if is_roomy or canvas.width >= 76 else 0
        width = max(6, min(18, (canvas.width - names) // count))
        pitch = max(1, min(5, (canvas.height - top - 2) // count))
        x = max(0, (canvas.width - names - count * width) // 2)
        y = top + max(0, (canvas.height - top - 2 - count * pitch) // 2)
        focus = self.holds(canvas.selected) or (None if pitch > 1 else self._extremes(index)[0])

        def cell_at(row: int, column: int) -> HeatCell:
            weight = self._weight(self.shown[row], self.shown[column])
            value = self._value(index, weight)
            level = level_of(abs(round(value, 1)) / self.largest, _STRENGTHS)
            style = (_FAVOURED if value > 0 else _AVOIDED)[level]
            text = f"▶{value:+z.1f}◀" if weight == focus and value else f"{value:+z.1f}"
            style = "marker" if weight == focus and value else style
            return HeatCell(text, style, weight, fill=style if pitch > 2 else "")

        table = HeatTable(
            x + names,
            y + 2,
            width - 1,
            gap=1,
            centred=True,
            row_height=pitch,
            text_line=pitch // 2 if is_roomy else 0,
        )
        headings = {place: Heading(self.labels[label]) for place, label in enumerate(self.shown)}
        canvas.put(x + names, y, " the next tag ".center(count * width - 1, "─"), "dim")
        canvas.put(x + (2 if is_roomy else 1), y + 1, "first tag", "dim")
        table.draw_column_names(canvas, y + 1, headings)
        indent = len("first ") if is_roomy else 1
        table.draw_row_names(canvas, x + indent, self.label_width - 1, headings)
        table.draw_cells(canvas, range(count), range(count), cell_at)
        if pitch > 1:
            for row, label in enumerate(self.shown):
                if pitch > 3:  # A blank line parts the rows.
                    canvas.put(table.left, table.top + row * pitch, " " * count * width)
                # On a low screen, a meaning under its tag would look like another tag.
                start, line = (indent, 1) if is_roomy else (indent + self.label_width, 0)
                meaning = clip(MEANINGS.get(self.labels[label], ""), names - start - 1)
                canvas.put(x + start, table.y_of(row) + line, meaning, "dim")
            self._mark_extremes(canvas, table, index)
        if count < len(self.labels) and y + 2 + count * pitch < canvas.height:
            canvas.put(
                x + names,
                y + 2 + count * pitch + (1 if is_roomy else 0),
                "the other tags are in the inspector",
                "dim",
            )

    def _mark_extremes(self, canvas: Canvas, table: HeatTable, index: int) -> None:
        """A frame round each of the two that the caption names, with what this step did to it."""
        places = {
            self._weight(first, following): (row, column)
            for (row, first), (column, following) in product(enumerate(self.shown), repeat=2)
        }
        looks = (("most favoured", "heat3 bold"), ("most avoided", "against2 bold"))
        if not (is_wide := table.cell_width > len(looks[0][0])):
            looks = (("highest", "heat4"), ("lowest", "against3"))
        for weight, (name, style) in zip(self._extremes(index), looks, strict=True):
            if not (now := self._value(index, weight)):
                continue
            (row, column), width = places[weight], table.cell_width
            x, y = table.x_of(column), table.y_of(row)
            if table.row_height > 3:
                canvas.box(
                    x - 1, table.top + row * table.row_height, width + 2, table.row_height + 1, "current"
                )
            change = f"{self._value(max(0, index - 1), weight):+z.1f} → {now:+z.1f}"
            change = change if is_wide else f"▶{now:+z.1f}◀"
            canvas.put(x, y, change.center(width), style, weight)
            canvas.put(x, y + 1, name.center(width), style)

    def narrate(self, index: int) -> str:
        if not self.models[index].transitions.any():
            return "Every transition weighs 0, so no label is expected after any other."
        best, worst = (
            f"{self.layout.words(one.index)} ({self._value(index, one):+.1f})"
            for one in self._extremes(index)
        )
        return f"At {self.when(index)}, of these, the model most favours {best} and most avoids {worst}."

    def inspect(self, index: int, selected: Target | None) -> Panel:
        meaning = "A path gets this weight each time that the second tag follows the first."
        panel = self.history(index, self.holds(selected) or self._extremes(index)[0], meaning)
        table = self.models[index].transitions
        every = [
            Part(f"{first} then {following}", value)
            for first, row in zip(self.labels, table.tolist(), strict=True)
            for following, value in zip(self.labels, row, strict=True)
        ]
        return panel._replace(parts=[*panel.parts, Part("", details=largest_first(every))])
