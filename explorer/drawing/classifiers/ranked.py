"""The answers to one question, each with its probability as a bar. They grow with the room, or fold."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.text import bar, clip, percent, width_of

_NAME_LEFT = 3
_FIGURE_WIDTH = 6
_USUAL_NOTE = 14
_ROOM_FOR_NOTES = 42
_SHORTEST_BAR = 8
_SMALLEST_DRAWN = 0.002
SMALLEST_CARD, _LARGEST_CARD = 5, 9
_WIDEST_PITCH = 5
_CLOSING_DATES = re.compile(r"( \([^()]*\d[^()]*\))+$")


class RankedRow(NamedTuple):
    name: str
    target: Target | None
    share: float | None = None
    """None while it is still to be worked out."""
    style: str = "accent"
    is_chosen: bool = False
    note: str = ""
    note_style: str = "dim"
    description: str = ""
    lit: Container[str] = ()
    """The words of the description that stand out, as it writes them."""
    stays: bool = False
    """Whether it is shown even where others are folded."""
    is_fold: bool = False
    """It stands for all the rows that do not fit."""


def chance(share: float) -> str:
    """A percentage that never claims all of the probability while a rival has some."""
    return ">99%" if 0.995 <= share < 1 else percent(share)


def against_gold(row: RankedRow) -> RankedRow:
    """The row of a right answer that the model missed. ✓ and ✗ are kept for a student's own answers."""
    return row._replace(note="◀ should have won", note_style="pinned", stays=True)


def draw_ranked(canvas: Canvas, rows: Sequence[RankedRow], most: int = 8, are_rivals: bool = True) -> None:
    """Rows that do not fit share the last one. Selecting that unfolds them, one at a time.

    Only rivals have shares that can be added up.
    """
    if not rows:
        return
    is_scored = any(row.share is not None for row in rows)
    # A description needs a line of its own, unless there is no bar yet and it can stand there.
    least = 2 if is_scored and canvas.height >= 5 and any(row.description for row in rows) else 1
    while True:
        shown = folded(rows, most, canvas.selected, are_rivals)
        described = len([row for row in shown if row.description])
        if most <= 2 or len(shown) + described * (least - 1) <= canvas.height:
            break
        most -= 1
    share = (canvas.height - (len(shown) - described) * SMALLEST_CARD) // max(1, described)
    if described and share >= SMALLEST_CARD:
        _draw_cards(canvas, shown, min(share, _LARGEST_CARD))
    else:
        _draw_lines(canvas, shown, described if len(shown) + described <= canvas.height else 0)


def folded(
    rows: Sequence[RankedRow], most: int, selected: Target | None, are_rivals: bool
) -> Sequence[RankedRow]:
    if len(rows) <= most:
        return rows
    places = range(len(rows))
    picked = next((at for at in places if selected is not None and rows[at].target == selected), -1)
    by_claim = sorted(places, key=lambda at: (at != picked, not rows[at].is_chosen, not rows[at].stays))
    kept, hidden = sorted(by_claim[: most - 1]), sorted(by_claim[most - 1 :])
    following = next((at for at in hidden if at > picked), hidden[0])
    shares = [share for at in hidden if are_rivals and (share := rows[at].share) is not None]
    share = sum(shares) if shares else None
    rest = RankedRow(f"{len(hidden)} more", rows[following].target, share, "dim", is_fold=True)
    if are_rivals:
        return [*(rows[at] for at in kept), rest]
    # With no share of its own, it is told by its place in the ranking and by the fate that its rows share.
    fates = {(rows[at].note, rows[at].note_style) for at in hidden}
    if len(fates) == 1:
        note, style = fates.pop()
        rest = rest._replace(name=f"{rest.name} {note}".rstrip(), style=style)
    return [rest if at == hidden[0] else rows[at] for at in sorted([*kept, hidden[0]])]


def _draw_lines(canvas: Canvas, rows: Sequence[RankedRow], described: int) -> None:
    """Name, figure, bar and note side by side. So many of the rows have a line for their description."""
    notes = max(_USUAL_NOTE, *(width_of(row.note) for row in rows))
    names = canvas.width * 7 // 20
    if notes == _USUAL_NOTE:  # A long name may shorten the bars, but not below their shortest.
        beside = _NAME_LEFT + _FIGURE_WIDTH + _SHORTEST_BAR + notes + 3
        names = max(canvas.width * 9 // 20, canvas.width - beside)
    figure = _NAME_LEFT + 1 + min(names, max(width_of(row.name) for row in rows))
    left = figure + _FIGURE_WIDTH
    length = canvas.width - left
    if canvas.width >= _ROOM_FOR_NOTES:
        length = max(_SHORTEST_BAR, length - 2 - notes)
    pitch = max(1, min(_WIDEST_PITCH, (canvas.height + 1 - described) // len(rows)))
    thickness = 1 if described else max(1, min(3, pitch - 1))
    y = 0
    for row in rows:
        middle = y + (thickness - 1) // 2
        draw_name(canvas, 0, middle, figure - _NAME_LEFT - 1, row)
        if row.share is None:
            canvas.put(figure + 1, middle, clip(row.note, canvas.width - figure - 1), row.note_style)
        else:
            _draw_bar(canvas, left, y, length, thickness, row)
            note = left + length + 2
            canvas.put(note, middle, clip(row.note, canvas.width - note), row.note_style)
        if row.description and described:
            _draw_description(canvas, _NAME_LEFT, y + 1, canvas.width - _NAME_LEFT, 1, row)
            y += 1
        elif row.description and row.share is None:
            _draw_description(canvas, figure + 1, y, canvas.width - figure - 1, 1, row)
        y += pitch


def _draw_cards(canvas: Canvas, rows: Sequence[RankedRow], height: int) -> None:
    """Each row in a box, with its name and note over its bar, and its description under that."""
    left, right = 2 + _NAME_LEFT, canvas.width - 1
    width = right - left - 2
    lines = 2 if height > 5 and any(width_of(row.description) > width for row in rows) else 1
    thickness = max(1, min(2, height - 3 - lines))
    gap = 1 if height >= 5 + lines + thickness else 0
    y = 0
    for row in rows:
        bar_rows = 0 if row.share is None else thickness
        bottom = y + 2 + bar_rows + (gap + lines if row.description else 0)
        corners = [(0, y), (right, y), (right, bottom), (0, bottom), (0, y)]
        canvas.line(corners, row.style if row.is_chosen else "faint", heavy=row.is_chosen)
        end = draw_name(canvas, 2, y + 1, width, row)
        canvas.put_right(right - 2, y + 1, clip(row.note, right - end - 5), row.note_style)
        if bar_rows:
            _draw_bar(canvas, left + _FIGURE_WIDTH, y + 2, width - _FIGURE_WIDTH, thickness, row)
        if row.description:
            _draw_description(canvas, left, bottom - lines, width, lines, row)
        y = bottom + (2 if bottom - y + 1 < height else 1)


def _name_style(row: RankedRow) -> str:
    return f"{row.style} bold" if row.is_chosen else row.style


def draw_name(canvas: Canvas, x: int, y: int, width: int, row: RankedRow) -> int:
    if row.is_chosen:
        canvas.put(x, y, "▶", _name_style(row))
    # The space before the name keeps a lesson's option number clear of it.
    return canvas.put(x + _NAME_LEFT - 1, y, " " + clip(row.name, width), _name_style(row), row.target)


def _draw_bar(canvas: Canvas, x: int, top: int, length: int, thickness: int, row: RankedRow) -> None:
    """With its figure before it."""
    share, middle = row.share or 0.0, top + (thickness - 1) // 2
    canvas.put_right(x - 1, middle, chance(share), _name_style(row))
    canvas.put(x, middle, "·" * length, "faint")
    glyphs = bar(share, length) if share >= _SMALLEST_DRAWN else ""
    if thickness == 1 and "█" in glyphs:  # Lower, or the bars of neighbouring rows would merge.
        glyphs = "▇" * round(share * length)
    for y in range(top, top + thickness):
        canvas.put(x, y, glyphs, row.style)


def _draw_description(canvas: Canvas, left: int, y: int, width: int, lines: int, row: RankedRow) -> None:
    x, last = left, y + lines - 1
    # Wrapping wastes the end of each line but the last.
    room, text = width * lines - 10 * (lines - 1), row.description
    if width_of(text) > room:
        text = _CLOSING_DATES.sub("", text)
    for word in _abridged(text.split(), row.lit, room):
        if x > left and x + width_of(word) > left + width and y < last:
            x, y = left, y + 1
        style = "" if row.is_chosen else "dim"
        if word in row.lit:
            style = f"{row.style} bold underline lit"
        x = canvas.put(x, y, clip(word, left + width - x), style) + 1


def _abridged(words: Sequence[str], lit: Container[str], room: int) -> list[str]:
    """As many of the words as fit, with … for each gap. Those near the start or a lit word stay longest."""
    anchors = [-1, *(at for at, word in enumerate(words) if word in lit)]
    by_claim = sorted(range(len(words)), key=lambda at: min(abs(at - anchor) for anchor in anchors))
    kept = set(by_claim[: max(1, room // 2)])
    while True:
        shown = [
            word if at in kept else "…"
            for at, word in enumerate(words)
            if at in kept or at == 0 or at - 1 in kept
        ]
        if len(kept) <= 1 or width_of(" ".join(shown)) <= room:
            return shown
        kept.remove(by_claim[len(kept) - 1])
