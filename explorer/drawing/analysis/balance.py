"""The features that part two answers, each as a bar on the side of the answer that it favours."""

import math
from collections.abc import Sequence

from explorer.drawing.analysis.grounds import Grounds
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.panel import Part
from explorer.drawing.primitives.text import clip, score_text, width_of

SIDE_STYLES = ("series1", "series0")
_LONGEST_BAR, _LONGEST_NAME, _FIGURE = 48, 56, 7
_SHORT_NAME = 20
_GLYPHS = {"": "▆", "dim": "░", "bold": "▆"}


def draw_balance(
    canvas: Canvas, grounds: Grounds, names: tuple[str, str], total: float, probabilities: bool, most: int
) -> None:
    """A reason's value is positive if it speaks for the first name. There are `most` rows at the most."""
    rows = _rows(grounds.parts, min(most, canvas.height - 1), total, probabilities)
    if not rows:
        return
    named = min(_LONGEST_NAME, canvas.width // 2, max(width_of(name) for name, _, _ in rows))
    room = min(2 * (_LONGEST_BAR + _FIGURE), canvas.width - named - 4)
    headings = f"◀ favours {names[0]}", f"favours {names[1]} ▶"
    amounts = [amount for _, amount, _ in rows if math.isfinite(amount)]
    extents = max([1e-9, *amounts]), -min([-1e-9, *amounts])
    # The axis stands where it leaves the most room for the bars, and enough for the heading on its right.
    before = _FIGURE + round((room - 2 * _FIGURE) * extents[0] / sum(extents))
    before = max(width_of(headings[0]) // 2, min(before, room - width_of(headings[1]) - 1))
    unit = min(max(1, before - _FIGURE) / extents[0], max(1, room - before - _FIGURE) / extents[1])
    left = (canvas.width - named - 2 - room) // 2
    middle, pitch = left + named + 1 + before, 2 if canvas.height > 2 * len(rows) else 1
    start = canvas.put_right(middle - 1, 0, headings[0], f"{SIDE_STYLES[0]} bold")
    canvas.put(left, 0, grounds.caption if left + width_of(grounds.caption) < start else "", "dim")
    canvas.put(middle + 2, 0, headings[1], f"{SIDE_STYLES[1]} bold")
    canvas.line([(middle, 0), (middle, pitch * len(rows))], "faint")
    for number, (name, amount, style) in enumerate(rows, 1):
        y, size = pitch * number, abs(amount) if math.isfinite(amount) else min(extents)
        block = _GLYPHS[style] * max(1, round(size * unit))
        figure = ("×" if probabilities else "") + score_text(abs(amount), probabilities)
        figure = figure if math.isfinite(amount) else "∞"
        end = canvas.put(left, y, clip(name, named), style) + 1
        if name in grounds.choices and width_of(name) <= named:
            one, other = grounds.choices[name]
            start = canvas.put_right(end - 1, y, other, f"{SIDE_STYLES[1]} bold")
            canvas.put_right(start - len(" or "), y, one, f"{SIDE_STYLES[0]} bold")
        if pitch > 1 or named <= _SHORT_NAME:
            # The name is far from its bar.
            canvas.put(end, y, "·" * (middle - end - 1), "faint")
        if amount > 0:
            canvas.put_right(middle, y, f" {figure} {block}", SIDE_STYLES[0])
        else:
            canvas.put(middle + 1, y, f"{block} {figure}", SIDE_STYLES[1])


def _rows(
    reasons: Sequence[Part], room: int, total: float, probabilities: bool
) -> list[tuple[str, float, str]]:
    """The name, the amount and the style of each row: the heaviest reasons, the rest, and their sum."""
    rows = [(one.label, one.value or 0.0, "") for one in reasons]
    last = [("= all together", total, "bold")] if room > min(3, len(rows)) and len(rows) > 1 else []
    room -= len(last)
    if len(rows) > room > 0:
        # The rest takes up the rounding, so that the rows add up as they are printed.
        rest = total - sum(amount if probabilities else round(amount, 2) for _, amount, _ in rows[: room - 1])
        if not math.isfinite(total):
            rest = sum(amount for _, amount, _ in rows[room - 1 :])
        rows[room - 1 :] = [(f"{len(rows) - room + 1} smaller reasons", rest, "dim")]
    return (rows + last) if room > 0 else []
