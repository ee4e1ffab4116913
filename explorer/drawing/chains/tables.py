"""A chain's emissions and transitions as two heat maps, in which any number can be selected and changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import FORBIDDEN, Floats
from engine.core.chain_scores import ChainScores
from engine.core.hmm_scores import HMMScores
from engine.core.scores import Cell, Choice
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.heat_table import Heading, HeatCell, HeatTable
from explorer.drawing.primitives.palette import heat
from explorer.drawing.primitives.text import clip, score_text, width_of

MOST_UNFOLDED = 6
"""With more labels than this, a picture shows only those that matter."""
_MOST_ON_PAPER = 8
_FOLDED_LABELS, _FOLDED_WORDS = 4, 4
_NARROWEST_CELL, _WIDEST_CELL, _TALLEST_CELL, _LONGEST_NAME = 6, 14, 5, 10
_MOVES = (
    "transition: how well the column follows the row",
    "transition: row label → column label",
    "transition: row → column",
)
_HMM_MOVES = ("transition: each state's chance of the next", "transition: what comes next")


def fits_on_paper(chain: ChainScores) -> bool:
    """Whether a table is small enough to check by hand, and so keeps all its numbers."""
    return len(chain.labels) <= MOST_UNFOLDED and len(chain) <= _MOST_ON_PAPER


@dataclass(frozen=True)
class ScoreGrid:
    """One of the two tables."""

    titles: Sequence[str]
    """In ever shorter forms."""
    row_names: Sequence[str]
    column_names: Sequence[str]
    values: Floats
    rows: Sequence[int]
    columns: Sequence[int]
    """With `rows`, the order in which they are drawn."""
    cell: Callable[[int, int], Cell | None]
    focus: tuple[int, int]
    """A row and a column, either of which may be -1."""
    most: tuple[int, int] = (_MOST_ON_PAPER, _MOST_ON_PAPER)
    """How many rows and columns show at once."""
    marks_focus: bool = False


def tables_height(chain: ChainScores) -> int:
    return max(len(chain), len(chain.labels) + 2) + 2


def tables_width(chain: ChainScores, probabilities: bool) -> int:
    columns = max(len(chain.labels), len(chain.symbols) if isinstance(chain, HMMScores) else 0)
    return 2 * max(28, _LONGEST_NAME + 2 + _cell_width(chain.labels, probabilities) * columns)


def _cell_width(names: Sequence[str], probabilities: bool) -> int:
    return max(_NARROWEST_CELL + (3 if probabilities else 0), min(12, max(map(width_of, names)) + 1))


def draw_tables(
    canvas: Canvas, chain: ChainScores, focus: Choice, probabilities: bool, marks_ways_in: bool = False
) -> None:
    selected = canvas.selected if isinstance(canvas.selected, Cell) else None
    emissions = _symbols(chain, focus) if isinstance(chain, HMMScores) else _emissions(chain, focus, selected)
    grids, half = (emissions, _moves(chain, focus, selected)), canvas.width // 2
    tallest = max(min(len(grid.rows), grid.most[0]) for grid in grids)
    row_height = max(1, min(_TALLEST_CELL, (canvas.height - 3) // tallest))
    # A number sits in the middle of its cell.
    row_height -= 1 - row_height % 2
    for side, grid in enumerate(grids):
        pane = canvas.child(half - 1, canvas.height)
        _draw_grid(
            pane, replace(grid, marks_focus=True) if marks_ways_in else grid, row_height, probabilities
        )
        canvas.paste(pane, side * half, 0)


def is_folded(chain: ChainScores) -> bool:
    return len(chain.labels) > MOST_UNFOLDED


def _labels_at(chain: ChainScores, position: int) -> list[int]:
    """Of many labels, those that fit a word best go first."""
    if not is_folded(chain):
        return list(range(len(chain.labels)))
    order: list[int] = np.argsort(-chain.emissions[position], kind="stable").tolist()
    return order


def _emissions(chain: ChainScores, focus: Choice, selected: Cell | None) -> ScoreGrid:
    at = (selected.at[0], selected.at[-1]) if selected and selected.table == "emissions" else focus
    return ScoreGrid(
        ("emission: how well a label fits a word", "emission: word × label"),
        chain.tokens,
        chain.labels,
        chain.emissions,
        range(len(chain)),
        _labels_at(chain, focus.position),
        lambda position, label: Cell("emissions", (position, label)),
        at,
        (_FOLDED_WORDS, _FOLDED_LABELS) if is_folded(chain) else (_MOST_ON_PAPER, MOST_UNFOLDED),
        marks_focus=is_folded(chain),
    )


def _symbols(chain: HMMScores, focus: Choice) -> ScoreGrid:
    """An HMM's one table of emissions. A symbol is edited where it is first observed."""
    observed = chain.observations.tolist()
    with np.errstate(divide="ignore"):
        values = np.log(chain.model.emissions)

    def cell(state: int, symbol: int) -> Cell | None:
        return Cell("emissions", (observed.index(symbol), state)) if symbol in observed else None

    return ScoreGrid(
        ("emission: each state's chance of each symbol", "emission: what each state gives"),
        chain.labels,
        chain.symbols,
        values,
        range(len(chain.labels)),
        range(len(chain.symbols)),
        cell,
        (focus.choice, observed[focus.position]),
    )


def _moves(chain: ChainScores, focus: Choice, selected: Cell | None) -> ScoreGrid:
    """The transitions into the word in focus, and under them the start and the end."""
    count, position = len(chain.labels), max(1, focus.position)
    has_moves = bool(chain.transitions.size)
    moves = chain.transitions_into(position) if has_moves else np.zeros((count, count))
    ends = {count: "start", count + 1: "end"}
    has_end = not isinstance(chain, HMMScores) or chain.model.end is not None or chain.end.any()

    def cell(row: int, label: int) -> Cell:
        return Cell(ends[row], (label,)) if row in ends else chain.transition_cell(position, row, label)

    rows = [*(_labels_at(chain, position - 1) if has_moves else []), count, *([count + 1] if has_end else [])]
    if is_folded(chain) and not focus.position:
        rows.insert(0, rows.pop(rows.index(count)))
    at = (rows[0] if is_folded(chain) else -1, focus.choice)
    if selected and selected.table != "emissions":
        row = {name: row for row, name in ends.items()}.get(selected.table)
        at = (selected.at[-2] if row is None else row, selected.at[-1])
    return ScoreGrid(
        _HMM_MOVES if isinstance(chain, HMMScores) else _MOVES,
        [*chain.labels, "<start>", "<end>"],
        chain.labels,
        np.vstack([moves, chain.start, chain.end]),
        rows,
        _labels_at(chain, focus.position),
        cell,
        at,
        (_FOLDED_LABELS, _FOLDED_LABELS) if is_folded(chain) else (_MOST_ON_PAPER, MOST_UNFOLDED),
        marks_focus=is_folded(chain),
    )


def _in_view(order: Sequence[int], focus: int, room: int) -> Sequence[int]:
    """As many as there is room for, from the first if the one after the focus is then among them."""
    place = order.index(focus) if focus in order else 0
    first = 0 if place < room - 1 else window(place, len(order), room)
    return order[first : first + max(0, room)]


def _draw_grid(canvas: Canvas, grid: ScoreGrid, row_height: int, probabilities: bool) -> None:
    names = min(_LONGEST_NAME, max(width_of(grid.row_names[row]) for row in grid.rows)) + 1
    least, top = _cell_width(grid.column_names, probabilities), 2 if row_height == 1 else 3
    finite = grid.values[np.isfinite(grid.values)]
    # Whole numbers give up their decimal places before a column is left out.
    is_tight = len(grid.columns) <= grid.most[1] and names + least * len(grid.columns) > canvas.width
    is_whole = is_tight and not probabilities and bool(np.all((finite % 1 == 0) & (abs(finite) < 100)))
    if is_whole:
        least = max(4, 1 + max(map(width_of, grid.column_names)))
    columns = _in_view(grid.columns, grid.focus[1], min(grid.most[1], (canvas.width - names) // least))
    rows = _in_view(grid.rows, grid.focus[0], min(grid.most[0], (canvas.height - top) // row_height))
    widest = _WIDEST_CELL if row_height > 1 else least + 1
    width = max(least, min(widest, (canvas.width - names - 2) // max(1, len(columns))))
    left = max(0, (canvas.width - names - width * len(columns)) // 2)
    low, span = (finite.min(), np.ptp(finite) or 1.0) if finite.size else (0.0, 1.0)

    def cell_at(row_place: int, column_place: int) -> HeatCell:
        row, column = rows[row_place], columns[column_place]
        value, target = float(grid.values[row, column]), grid.cell(row, column)
        if value == FORBIDDEN:
            return HeatCell("✗", "bad", target)
        share = max(0.02, float((value - low) / span) ** 3)
        # With no row in focus, every label's row is, but not those of the start and the end.
        in_row = row == grid.focus[0] or (grid.focus[0] == -1 and row < len(grid.column_names))
        # Beside a picture of chances, deep shades would outshine the few that it uses.
        unused = "heat1" if grid.marks_focus and probabilities else heat(share)
        style = "marker" if grid.marks_focus and in_row and column == grid.focus[1] else unused
        text = f"{round(value)}" if is_whole else score_text(value, probabilities)
        return HeatCell(clip(text, width), style, target, fill=style)

    table = HeatTable(left + names, top, width)
    if row_height > 1:
        middle = (row_height - 1) // 2
        table = HeatTable(
            left + names, top, width - 1, 1, centred=True, row_height=row_height, text_line=middle
        )
    table.draw_column_names(canvas, top - 1, _headings(grid.column_names, columns, grid.focus[1]))
    table.draw_row_names(canvas, left, names - 1, _headings(grid.row_names, rows, grid.focus[0]))
    table.draw_cells(canvas, range(len(rows)), range(len(columns)), cell_at)
    title = next((one for one in grid.titles if width_of(one) <= canvas.width), grid.titles[-1])
    canvas.put_centred(0, canvas.width, 0, title, "accent")
    if len(columns) < len(grid.columns):
        canvas.put(left, top - 1, clip(f"{len(columns)} of {len(grid.columns)}", names + 1), "dim")


def _headings(names: Sequence[str], shown: Sequence[int], focus: int) -> dict[int, Heading]:
    return {
        place: Heading(names[one], "current" if one == focus else "bold") for place, one in enumerate(shown)
    }
