"""How a panel is drawn: down columns, in as much detail as fits."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, score_text, width_of, wrap

_NARROWEST, _WIDEST, _GAP = 37, 52, 2
_MOST_COLUMNS = 3
# How many terms of an inner sum are shown, where there is room. The last of them is "N more".
_TERMS = (5, 4, 3)
_OUTER_TERMS = 16


class _Line(NamedTuple):
    part: Part
    depth: int
    has_bar: bool
    continues: bool = False
    """It is a later line of some wrapped text."""

    @property
    def is_feature(self) -> bool:
        return self.depth > 1


type _Columns = list[list[_Line]]


def draw_panel(canvas: Canvas, panel: Panel) -> None:
    """Flow the panel down one column or, in a wide and low space, down several."""
    count, width = _columns_in(canvas.width, canvas.height, panel)
    if canvas.height:
        _draw_columns(canvas, panel, _fitted(panel, width, count, canvas.height), width)


def draw_whole_panel(canvas: Canvas, panel: Panel) -> None:
    """Every number of the panel, with each feature under its own name, in a column that scrolls."""
    width = canvas.width - 2
    lines = list(_unfolded(panel.parts, width))
    canvas.look_at(0, 0, canvas.width, len(lines))
    _draw_columns(canvas, panel, [lines], width)


def rows_wanted(panel: Panel, width: int = 156, most: int = 6) -> int:
    """The fewest rows, up to `most`, in which a wide strip shows the top few terms of every sum."""
    count, column_width = _columns_in(width, 1, panel)
    lines = _lines(panel.parts, column_width, _TERMS[0], _OUTER_TERMS, not panel.probabilities)
    return next((rows for rows in range(1, most) if len(_packed(lines, rows, rows)) <= count), most)


def _columns_in(width: int, height: int, panel: Panel) -> tuple[int, int]:
    """How many columns there are, and how wide."""
    if all(part.value is None for part in panel.parts):
        return 1, width
    count = max(1, min(_MOST_COLUMNS, (width + _GAP) // (_NARROWEST + _GAP))) if height < 10 else 1
    return count, min(_WIDEST, (width + _GAP) // count - _GAP)


def _draw_columns(canvas: Canvas, panel: Panel, columns: _Columns, width: int) -> None:
    # Features are far smaller than the scores that they make up, so their dashed bars have their own scale.
    largest = {False: 0.0, True: 0.0}
    for column in columns:
        for line in column:
            if line.has_bar and math.isfinite(size := abs(line.part.value or 0.0)):
                largest[line.is_feature] = max(largest[line.is_feature], size)
    for number, column in enumerate(columns):
        x = number * (width + _GAP)
        # With no rule between two columns, a total and the next column's term read across as one sum.
        room = width - 1 if number < len(columns) - 1 else width
        for y in range(max(map(len, columns)) if number else 0):
            canvas.put(x - _GAP, y, "│", "faint")
        for y, line in enumerate(column):
            if line.part.value is None:
                canvas.put(x, y, line.part.label, line.part.style, line.part.target)
            else:
                _draw_number(canvas, line, x, y, room, largest[line.is_feature], panel.probabilities)


def _draw_number(
    canvas: Canvas, line: _Line, x: int, y: int, width: int, largest: float, multiply: bool
) -> None:
    part, depth, value = line.part, line.depth, line.part.value or 0.0
    text = part.shown or score_text(value, multiply)
    number_style = "bold" if depth == 0 else ""
    label_style = "dim" if line.is_feature else ""
    end = min(canvas.put_right(x + width, y, text, part.style or number_style), x + width - 6) - 1
    indents = ("", "× " if multiply else "+ ", "    ", "      ")
    label = indents[min(depth, 3)] + part.label
    canvas.put(x, y, clip(label, end - x), part.style or label_style, part.target)
    start = end - width // 5
    if line.has_bar and largest and math.isfinite(value) and x + width_of(label) < start and not multiply:
        whole, half = divmod(round(2 * (width // 5) * abs(value) / largest), 2)
        glyph = "╍" if line.is_feature else "━"
        canvas.put(start, y, glyph * whole + "╸" * half, "accent" if value > 0 else "bad")


def _fitted(panel: Panel, width: int, count: int, height: int) -> _Columns:
    """The fullest layout that fits. The first part may take all the room before it loses its detail."""
    rounds = not panel.probabilities
    # A long sentence has hundreds of parts. These are more than can show, even with blank ones between.
    panel = panel._replace(parts=panel.parts[: 2 * count * height + 2])
    for terms in _TERMS:
        lines = _lines(panel.parts, width, terms, _OUTER_TERMS, rounds)
        if len(columns := _packed(lines, height, height)) <= count:
            return columns
    layouts = [(4, outer) for outer in (12, 9, 7, 5)] + [(3, 5), (2, 5), (0, 5)]
    for parts, tried in ((panel.parts, layouts[:4]), (panel.parts[:1], layouts[3:])):
        for terms, outer in tried:
            for kept_together in (height, 0):
                if len(_packed(_lines(parts, width, terms, outer, rounds), height, kept_together)) <= count:
                    lines = _lines(panel.parts, width, terms, outer, rounds)
                    return _packed(lines, height, kept_together)[:count]
    return _packed(_lines(panel.parts, width, 0, 5, rounds), height, 0)[:count]


def _packed(lines: Sequence[_Line], height: int, kept_together: int) -> _Columns:
    """Columns of lines. A block of up to `kept_together` lines is not split between two."""
    columns: _Columns = [[]]
    for block in _blocks(lines):
        size = sum(1 for line in block if line.part.label)
        if size and columns[-1] and size <= kept_together and len(columns[-1]) + len(block) > height:
            columns.append([])
        for line in block:
            if line.part.label and len(columns[-1]) == height:
                columns.append([])
            if line.part.label or 0 < len(columns[-1]) < height:
                columns[-1].append(line)
    return [column for column in columns if column]


def _blocks(lines: Sequence[_Line]) -> _Columns:
    """Lines that belong together: a sum with its terms, a paragraph, or what follows a blank."""
    blocks: _Columns = []
    for number, line in enumerate(lines):
        has_terms = number + 1 < len(lines) and lines[number + 1].depth > line.depth
        follows_terms = number > 0 and lines[number - 1].depth > line.depth
        is_first_term = number > 0 and lines[number - 1].depth < line.depth
        follows_heading = number > 0 and lines[number - 1].part.value is None
        starts_sum = has_terms and not is_first_term and not follows_heading
        starts_paragraph = not line.continues and number + 1 < len(lines) and lines[number + 1].continues
        if not blocks or not line.part.label or follows_terms or starts_sum or starts_paragraph:
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _text_lines(part: Part, width: int, depth: int) -> list[_Line]:
    lines = enumerate(wrap(part.label, width))
    return [_Line(part._replace(label=text), depth, False, continues=at > 0) for at, text in lines]


def _unfolded(parts: Sequence[Part], width: int, depth: int = 0) -> Iterator[_Line]:
    for part in parts:
        if part.value is None:
            yield from _text_lines(part, width, depth)
            yield from _unfolded(part.details, width, depth)
        else:
            yield _Line(part, depth, depth < 3 and _has_bar(part, depth))
            yield from _unfolded(part.parts or part.details, width, depth + 1)


def _lines(
    parts: Sequence[Part], width: int, terms: int, outer: int, rounds: bool, depth: int = 0
) -> list[_Line]:
    """The lines of the parts. A sum shows at most `outer` of its terms, and a sum within it `terms`."""
    lines = []
    for part in parts:
        if part.value is None:
            lines += _text_lines(part, width, depth)
            continue
        is_of_features = any(term.details for term in part.parts)
        limit = terms if depth else outer
        if is_of_features and not depth:
            limit = min(outer, _TERMS[0])
        lines.append(_Line(part, depth, _has_bar(part, depth)))
        if part.parts and limit:
            shown = _folded(part.parts, limit)
            shown = _rounded(shown, part.value) if rounds else shown
            lines += _lines(shown, width, terms, outer, rounds, depth + 1)
    return lines


def _has_bar(part: Part, depth: int) -> bool:
    """Every number has a bar, except a total and a remainder of features."""
    if depth == 0:
        return not part.parts
    return depth == 1 or not part.label.endswith(" more")


def _folded(parts: Sequence[Part], most: int) -> Sequence[Part]:
    """At most `most` parts, of which the last is the sum of those that were left out."""
    if len(parts) <= most:
        return parts
    rest = parts[most - 1 :]
    return [*parts[: most - 1], Part(f"{len(rest)} more", sum(part.value or 0.0 for part in rest))]


def _rounded(parts: Sequence[Part], total: float) -> Sequence[Part]:
    """Parts that still add up to the total when all are rounded to two places.

    A number may be shown elsewhere on the screen too, so the rounding error goes into the last part
    only if that is itself a sum. Otherwise it gets a line of its own.
    """
    values = [part.value or 0.0 for part in parts]
    if not all(map(math.isfinite, [total, *values])) or any(part.shown for part in parts):
        return parts
    missing = round(round(total, 2) - sum(round(value, 2) for value in values), 2)
    if not missing or abs(missing) > 0.01 * len(parts):
        return parts
    if parts[-1].parts or parts[-1].details or parts[-1].label.endswith(" more"):
        return [*parts[:-1], parts[-1]._replace(value=round(values[-1], 2) + missing)]
    return [*parts, Part("rounding", missing, style="dim")]
