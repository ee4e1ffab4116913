"""The working under a trellis: the recurrence with one step's numbers, and with room a small worksheet."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.core.arrays import FORBIDDEN, Floats
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import bar, clip, width_of

WORKSHEET_HEIGHT, RANKING_HEIGHT = 9, 6
WAYS_LISTED = 4
_BAR, _REMARK = 24, 20


class WayRow(NamedTuple):
    """One of the things that a step weighs up, as a row of the worksheet."""

    texts: Sequence[str]
    length: float
    """Of its bar, from 0 to 1."""
    remark: str = ""
    style: str = ""
    solid: float = 1.0
    """The share of its bar that is certain. The rest is hatched."""


class Working(NamedTuple):
    rule: str = ""
    """In symbols or words."""
    forms: Sequence[str] = ()
    """The same with numbers, in ever shorter forms."""
    headings: Sequence[str] = ()
    ways: Sequence[WayRow] = ()
    summary: Sequence[str] = ()
    """The gist of the ways in ever shorter forms. It takes the rule's place where they have no room."""
    is_ranking: bool = False
    """The ways say it all. Where they fit they stand alone, and one without texts is a cut across them."""


def slim_bar(length: float, width: int) -> str:
    """A bar that stands clear of the one in the row above."""
    return "▆" * round(length * width) or bar(min(length, 1e-9), width)


def best_first(shown: Sequence[int], ways: Floats) -> list[int]:
    """The best few of the labels that are drawn, less any that are forbidden."""
    allowed = [label for label in shown if ways[label] > FORBIDDEN]
    return sorted(allowed, key=lambda label: -ways[label])[:WAYS_LISTED]


def shortening(before: str, terms: Sequence[str], count: int, after: str, joint: str = ", ") -> list[str]:
    """A formula over `count` terms, with ever fewer of them written out."""
    lists = ([*terms[:kept], *(["…"] if kept < count else [])] for kept in range(len(terms), -1, -1))
    return [f"{before}({joint.join(listed)}){after}" for listed in lists]


def listing(before: str, terms: Sequence[str], count: int) -> list[str]:
    """A list of `count` things, of which ever fewer are written out."""
    lists = ([*terms[:kept], *(["…"] if kept < count else [])] for kept in range(len(terms), 0, -1))
    return [before + ", ".join(listed) for listed in lists]


def draw_working(canvas: Canvas, working: Working) -> None:
    if working.is_ranking and canvas.height >= RANKING_HEIGHT:
        pitch = 2 if canvas.height >= 2 * RANKING_HEIGHT else 1
        _draw_ways(canvas, working.ways, 0, pitch, "█" if pitch > 1 else "■")
        return
    y = 0
    has_sheet = canvas.height >= WORKSHEET_HEIGHT
    has_summary = bool(working.summary) and not has_sheet and canvas.height > 1
    if working.rule and not has_summary and (canvas.height > 1 or not working.forms):
        canvas.put_centred(0, canvas.width, y, working.rule, "dim")
        y += 1
    if working.forms:
        canvas.put_centred(0, canvas.width, y, _fitting(working.forms, canvas.width), "current")
    if has_summary:
        canvas.put_centred(0, canvas.width, 1, _fitting(working.summary, canvas.width))
    if has_sheet and working.ways:
        _draw_ways(canvas, [WayRow(working.headings, 0.0, style="dim"), *working.ways], 3)


def _fitting(forms: Sequence[str], width: int) -> str:
    return next((one for one in forms if width_of(one) <= width), forms[-1])


def _draw_ways(canvas: Canvas, rows: Sequence[WayRow], top: int, pitch: int = 1, glyph: str = "▆") -> None:
    widths = [
        3 + max(width_of(row.texts[column]) for row in rows if column < len(row.texts))
        for column in range(len(rows[0].texts))
    ]
    length = min(_BAR * pitch, canvas.width - sum(widths) - _REMARK)
    left = max(0, (canvas.width - sum(widths) - max(0, length) - _REMARK) // 2)
    for place, (texts, share, remark, style, solid) in enumerate(rows):
        y = top + place * pitch
        if not texts:
            width = sum(widths) + max(0, length) + _REMARK
            canvas.put(left, y, f" {remark} ".center(width, "┄"), style)
            continue
        x = left
        for text, width in zip(texts, widths, strict=False):
            x += width
            canvas.put_right(x, y, text, style)
        glyphs = slim_bar(share, length).replace("▆", glyph)
        glyphs = glyphs[: round(solid * len(glyphs))].ljust(len(glyphs), "░")
        end = canvas.put(left + sum(widths) + 2, y, glyphs, style or "accent")
        canvas.put(end + 1, y, clip(remark, canvas.width - end - 1), style)
