"""A heat map with a row for each dependent and a column for each head."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from engine.core.arrays import FORBIDDEN, Floats
from engine.core.scores import Choice
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.heat_table import Heading, HeatCell, HeatTable
from explorer.drawing.primitives.palette import heat, shade
from explorer.drawing.primitives.text import clip, number, width_of
from explorer.drawing.trees.arcs import Arc, draw_arcs, rows_taken, stack
from explorer.drawing.trees.layout import TALL

_NARROWEST, _WIDEST = 5, 16
_MOST_FIGURES, _PAPER_CELLS = 26, 36
LEAST_SHARE = 0.005
"""A smaller one is drawn as a dot."""
_ROW_HEIGHTS = (4, 2)
"""With a blank line taken off, each leaves a middle line for the number."""
_MOST_ARCS, _HEIGHT_FOR_ARCS = 3, 10
_MOST_ROWS_IN_FULL = 24


class GridRow(NamedTuple):
    name: str
    scores: Floats
    chosen: int
    """The head that is marked, or -1."""
    probabilities: Floats | None = None
    """Shown in place of the scores."""
    scale: tuple[float, float] = (0.0, 1.0)
    """The scores that get the palest shade and the deepest."""

    def shares(self) -> Floats:
        if self.probabilities is not None:
            return self.probabilities
        low, high = self.scale
        # Cubed, so that only the few strong arcs stand out.
        return np.clip((self.scores - low) / (high - low or 1.0), 0, 1) ** 3


@lru_cache(maxsize=16384)
def brief(score: float, room: int = 5) -> str:
    """A score in as many digits as it needs and there is room for."""
    if abs(score) >= 1e7:
        return number(score, 0).replace("+", "")
    for places in (2, 1):
        if len(text := number(score, places).rstrip("0").rstrip(".")) <= room:
            return text
    return number(score, 0)


@cache
def _style(percentage: int) -> str:
    return heat(percentage / 100).replace("faint", "dim")


def draw_grid(
    canvas: Canvas,
    heads: Sequence[str],
    rows: Sequence[GridRow],
    row: int,
    column: int,
    arcs: Sequence[Arc] = (),
    is_unfolding: bool = False,
) -> None:
    """The names stay in view while the cells scroll to the given one. Row -1 is none.

    The columns' names are the sentence, so `arcs` are drawn over them: the first, and those of the rest that
    fit. One that `is_unfolding` marks its heads row by row, and keeps room for the arcs to come.
    """
    longest = max(width_of(one.name) for one in rows) + len("▸")
    margin = min(max(longest, 9), 9 if canvas.width < 18 + (_NARROWEST + 1) * len(heads) else 16) + 1
    pitch = max(_NARROWEST, min(_WIDEST, (canvas.width - margin) // len(heads)))
    rise = 2 if canvas.height >= TALL else 1
    over = rows_taken(_MOST_ARCS, rise) if (arcs or is_unfolding) and canvas.height >= _HEIGHT_FOR_ARCS else 0
    room = min(pitch // 3, (canvas.height - 1 - over) // len(rows))
    tall = next((height for height in _ROW_HEIGHTS if height <= room), 1)
    # Rows that touch are parted from the sentence, if there is a line to spare.
    under = 2 if is_unfolding and tall == 1 and over + 2 + len(rows) <= canvas.height else 1
    width, height = margin + pitch * len(heads), over + under + tall * len(rows)
    canvas.look_at(margin + column * pitch - margin // 2, 1 + over // 2 + row * tall, width, height)
    left, top = max(0, (canvas.width - width) // 2), max(0, (canvas.height - height) // 2)
    first = canvas.left // pitch
    columns = range(max(0, first - 1), min(len(heads), first + canvas.width // pitch + 1))
    gap = 1 if pitch > _NARROWEST + 1 else 0
    table = HeatTable(
        left + margin,
        top + over + under,
        pitch - gap,
        gap,
        centred=True,
        row_height=tall,
        text_line=tall // 2,
    )
    places = range(max(0, canvas.top // tall - 1), min(len(rows), (canvas.top + canvas.height) // tall + 1))
    shares = {place: rows[place].shares().tolist() for place in places}
    figured = _worth_a_figure(rows, shares, columns, row) | {(row, column)}

    def cell_at(place: int, head: int) -> HeatCell:
        arc, has_figure = Choice(place, head), (place, head) in figured
        cell = _cell(rows[place], arc, shares[place][head], table.cell_width, has_figure, place == row)
        # Rows that touch would merge their cells, so only the newest head is bright.
        if is_unfolding and tall == 1 and row >= 0 and rows[row].chosen >= 0 and cell.fill:
            if (place, head) == (row, rows[row].chosen):
                return cell._replace(style="marker")
            if place != row:
                return cell._replace(style="heat2" if head == rows[place].chosen else "dim")
        if place == row and not cell.fill:
            return cell._replace(style=f"{cell.style} lit", fill="lit", is_placeholder=False)
        return cell

    for place in places:
        one = rows[place]
        first_line = top + over + under + place * tall
        if place == row:
            for line in range(tall):
                canvas.put(left + margin, first_line + line, " " * (width - margin - gap), "lit")
        own: Sequence[int] = columns
        if len(rows) > _MOST_ROWS_IN_FULL and abs(place - row) > 1:
            # Nearly all its cells are dots, and one write does for those. Keys select only in the next row.
            dots = shade(0).center(table.cell_width).ljust(pitch) * len(columns)
            canvas.put(table.x_of(columns[0]), table.y_of(place), dots, _style(0))
            is_plain = (np.array(shares[place]) < LEAST_SHARE) & (one.scores > FORBIDDEN)
            own = [head for head in columns if head == one.chosen or not is_plain[head]]
        table.draw_cells(canvas, [place], own, cell_at)
        if tall > 1:  # It is rows that add up, so a blank line keeps them apart.
            canvas.put(left, first_line, " " * width)
        # The names are drawn over any cells that have scrolled beneath them.
        canvas.put(left + canvas.left, table.y_of(place), " " * margin)
        name = Heading(f"▸{one.name}" if place == row else one.name, "current" if place == row else "bold")
        table.draw_row_names(canvas, left + canvas.left, margin - 1, {place: name}, right_aligned=True)
    names_y = top + canvas.top + over
    for y in range(names_y - over, names_y + 1):
        canvas.put(canvas.left, y, " " * canvas.width)
    if over and arcs:
        xs = {head: left + margin + head * pitch + (table.cell_width - 1) // 2 for head in range(len(heads))}
        while max(levels := stack(arcs, range(len(heads)))) > _MOST_ARCS:
            arcs = arcs[:-1]
        rise = max(one for one in range(1, 2 * rise + 1) if rows_taken(max(levels), one) <= over)
        draw_arcs(canvas, arcs, levels, xs, names_y - 1, -rise)
    if under > 1:
        canvas.put(left, names_y + 1, "─" * (width - gap), "faint")
    names = {head: Heading(heads[head], "bold" if head else "dim") for head in columns}
    table.draw_column_names(canvas, names_y, names)
    canvas.put(left + canvas.left, names_y, "word╲head ".rjust(margin), "dim")


def _worth_a_figure(
    rows: Sequence[GridRow], shares: Mapping[int, Sequence[float]], columns: range, row: int
) -> set[tuple[int, int]]:
    """Every cell of a table that could be checked on paper. Of a larger one, the strongest near the row."""
    cells = [(place, head) for place in shares for head in columns]
    if len(rows) * (len(rows) + 1) <= _PAPER_CELLS:
        return set(cells)
    strong = [
        (place, head) for place, head in cells if shares[place][head] >= 0.01 or head == rows[place].chosen
    ]
    strong.sort(key=lambda cell: (abs(cell[0] - row), -shares[cell[0]][cell[1]]))
    return set(strong[:_MOST_FIGURES])


def _cell(
    row: GridRow, arc: Choice, share: float, width: int, has_figure: bool, is_current: bool
) -> HeatCell:
    score = float(row.scores[arc.choice])
    if score == FORBIDDEN:
        return HeatCell("×", "faint", is_placeholder=True)
    if not has_figure:
        text = shade(share)
    elif row.probabilities is None:
        text = brief(score, width - 2)
    else:
        text = f"{share:.0%}" if share >= LEAST_SHARE else "·"
    fill = style = _style(int(100 * share) if share > 0 else 0)
    if arc.choice == row.chosen:
        text = f"●{text}"
        style = f"current {style}" if is_current else style
    return HeatCell(clip(text, width), style, arc, fill="" if fill == "dim" else fill)
