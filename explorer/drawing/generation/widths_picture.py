"""The geometry of ever wider beams: each token's cost over its word, and who wins by each way of counting."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.analysis.beam_widths import WidthOutcome
from engine.core.text_scores import TextScores
from explorer.drawing.generation.prose import piece
from explorer.drawing.generation.tiles import is_roomy, tile_text
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.text import bar, clip, number, upright_bar, width_of

_LEFT, _WIDEST_TOKEN, _NARROWEST_TOKEN, _MOST_PADDING = 13, 12, 3, 9
_WINS = " wins "


class CostedText(NamedTuple):
    outcome: WidthOutcome
    name: str
    origin: str
    """Which beam wrote it."""

    @property
    def costs(self) -> list[float]:
        return [-term for term in self.outcome.log_probabilities]


class Scoreboard(NamedTuple):
    """The texts under one way of counting."""

    heading: str
    penalty: float
    is_current: bool
    waiting: str = ""
    """What stands in the room of the bars, while their turn is still to come."""


class _CostColumns(NamedTuple):
    """How one text's tokens are drawn."""

    y: int
    rows_per_cost: float
    padding: int
    style: str


def draw_contest(
    canvas: Canvas, text: TextScores, texts: Sequence[CostedText], boards: Sequence[Scoreboard], top: int
) -> None:
    thickness = 3 if is_roomy(canvas) else 1
    gap = 1 if canvas.height >= 16 else 0
    board_height = 2 + 2 * thickness + gap + (2 if is_roomy(canvas) else 0)
    board_y = canvas.height - board_height
    # Each text has a row for its words and a blank one; in a roomy pane, one for the figures too.
    between = 3 if is_roomy(canvas) else 1 + gap
    peaks = [max(*one.costs, 1e-9) for one in texts]
    rows = max(len(texts), board_y - top - len(texts) * between - thickness // 3)
    rows_per_cost = min((rows - (len(texts) - 1) / 2) / sum(peaks), 0.65 * rows / max(peaks))
    words = [_words(text, one) for one in texts]
    spare = min((canvas.width - _LEFT - sum(map(_width, some))) // len(some) - 1 for some in words)
    y = top + (1 if is_roomy(canvas) else 0)
    for place, (one, peak) in enumerate(zip(texts, peaks, strict=True)):
        y += len(upright_bar(peak * rows_per_cost, 1))
        canvas.put(0, y - 1, f"{one.name} text", f"{series(place)} bold", one.outcome)
        canvas.put(0, y, clip(one.origin, _LEFT - 1), "dim")
        columns = _CostColumns(y, rows_per_cost, max(0, min(spare, _MOST_PADDING)), series(place))
        _draw_tokens(canvas, words[place], one.costs, columns)
        y += between
    width = (canvas.width - 1) // len(boards)
    for place, board in enumerate(boards):
        area = Area(place * (canvas.width - width), board_y, width, board_height)
        _draw_board(canvas, board, texts, area, thickness)


def _words(text: TextScores, one: CostedText) -> list[str]:
    output = one.outcome.output
    return [clip(tile_text(piece(text, output, at)), _WIDEST_TOKEN) for at in range(len(output))]


def _width(word: str) -> int:
    return max(_NARROWEST_TOKEN, width_of(word))


def _draw_tokens(canvas: Canvas, words: Sequence[str], costs: Sequence[float], columns: _CostColumns) -> None:
    """Each under a column as high as its cost."""
    x, (y, rows_per_cost, padding, style) = _LEFT, columns
    for at, (word, cost) in enumerate(zip(words, costs, strict=True)):
        width, rest = _width(word) + padding, f"+{len(words) - at} more"
        if x + width + (0 if at == len(words) - 1 else len(rest) + 1) > canvas.width:
            canvas.put(x, y, rest, "dim")
            return
        column = upright_bar(cost * rows_per_cost, 1)
        for rise, glyph in enumerate(column, 1):
            canvas.put(x, y - rise, glyph * width, style)
        if is_roomy(canvas) and padding:
            canvas.put_centred(x, width, y - len(column) - 1, number(cost), style)
        canvas.put_centred(x, width, y, word, "bold")
        x += width + 1


def _draw_board(
    canvas: Canvas, board: Scoreboard, texts: Sequence[CostedText], area: Area, thickness: int
) -> None:
    canvas.box(*area, "current" if board.is_current else "faint")
    heading = clip(f" {board.heading} ", area.width - 2)
    canvas.put(area.x + 1, area.y, heading, "current" if board.is_current else "")
    if board.waiting:
        canvas.put_centred(area.x, area.width, area.y + area.height // 2, board.waiting, "dim")
        return
    costs = [sum(one.costs) / len(one.costs) ** board.penalty for one in texts]
    figures = [_figure(one, board.penalty, is_roomy(canvas)) for one in texts]
    left = area.x + 3 + max(len(one.name) for one in texts)
    length = area.x + area.width - left - max(map(len, figures)) - len(_WINS) - 4
    margin = 2 if thickness > 1 else 1
    rows = (area.y + margin, area.y + area.height - margin - thickness)
    for place, (one, cost, figure, top) in enumerate(zip(texts, costs, figures, rows, strict=False)):
        glyphs, middle = bar(cost / (max(costs) or 1), length), top + thickness // 2
        canvas.put(area.x + 2, middle, one.name, f"{series(place)} bold")
        for y in range(top, top + thickness):
            canvas.put(left, y, glyphs, series(place))
        end = canvas.put(left + len(glyphs) + 1, middle, figure, "bold")
        if cost < max(costs):
            canvas.put(end + 1, middle, _WINS, "marker" if board.is_current else "selected")


def _figure(one: CostedText, penalty: float, in_full: bool) -> str:
    total, length = sum(one.costs), len(one.costs)
    cost = number(total / length**penalty)
    return f"{number(total)} ÷ {length}{power_of(penalty)} = {cost}" if penalty and in_full else cost


def power_of(penalty: float) -> str:
    return "" if penalty == 1 else f"^{penalty:g}"
