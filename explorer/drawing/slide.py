"""A lesson's slide: a picture, and under it some words or a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from explorer.drawing.frame import TALL, draw_hints
from explorer.drawing.primitives.canvas import Canvas, Row, Spot, Target
from explorer.drawing.primitives.panel import Panel
from explorer.drawing.primitives.panel_layout import draw_panel
from explorer.drawing.primitives.prose import prose_rows, put_row
from explorer.drawing.primitives.text import clip, width_of, wrap
from explorer.drawing.scene import Control, Hint
from explorer.drawing.story import Story

_PICTURE_ROWS = 9
_TEXT_WIDTH, _PICTURE_WIDTH = 100, 150
_STYLES = {"": "", "✓": "best", "✗": "bad"}

_FREE = " ─━╌╍┄┈│┃"
"""The cells that a number can cover: blank, or with only a stretch of line."""


class SlideAnswer(NamedTuple):
    label: str
    target: Target | None
    mark: str
    """Empty, ✓ or ✗."""


@dataclass(frozen=True)
class SlideScene:
    title: str
    place: str
    caption: str
    story: Story | None
    index: int
    asking: bool
    """A question is open, so nothing that would answer it may show."""
    is_move: bool
    words: Sequence[tuple[str, str]]
    """Paragraphs with their styles."""
    answers: Sequence[SlideAnswer]
    cursor: int
    closing: Sequence[tuple[str, str]]
    """Paragraphs after the answers."""
    hints: Sequence[Hint]
    presenting: bool


def text_room(width: int, height: int, presenting: bool, has_picture: bool) -> tuple[int, int]:
    """The columns and rows that a page of words may take."""
    rows = height - 2
    if not presenting:
        rows -= 1  # The row of keys.
    if has_picture:
        rows -= _PICTURE_ROWS + (2 if height >= 24 else 0)
    return max(10, min(width - 2, _TEXT_WIDTH)), max(3, rows)


def draw_slide(canvas: Canvas, scene: SlideScene) -> None:
    width = text_room(canvas.width, canvas.height, scene.presenting, True)[0]
    words = _words(scene, width, is_spaced=canvas.height >= TALL)
    bottom = canvas.height if scene.presenting else canvas.height - 1
    left = (canvas.width - width) // 2
    if scene.story is not None and bottom - words.height - 2 >= 4:
        # The words keep the same room from page to page, so that the picture stays where it is.
        kept = max(words.height, min(5, bottom - 2 - _PICTURE_ROWS), canvas.height // 5)
        top = _draw_above_words(canvas, scene, scene.story, bottom - kept)
        if canvas.selected is not None and not scene.asking and bottom - top - words.height > 5:
            y = top + words.height + 1
            _draw_inspector(canvas, scene.story.inspect(scene.index, canvas.selected), left, y, bottom - y)
    else:
        top = max(1, (bottom - words.height) // 2)
    canvas.paste(words, left, top)
    canvas.put(0, 0, " " * canvas.width, "strip")
    end = canvas.put_right(canvas.width - 1, 0, scene.place, "strip dim") - 2
    x = canvas.put(1, 0, clip(scene.title, end - 1), "strip bold") + 2
    canvas.put(x, 0, clip(scene.caption, end - x), "strip accent")
    if not scene.presenting:
        draw_hints(canvas, scene.hints)


def _words(scene: SlideScene, width: int, is_spaced: bool) -> Canvas:
    """The paragraphs and the answers, on a canvas as high as they need."""
    opening, closing = _wrapped(scene.words, width, is_spaced), _wrapped(scene.closing, width)
    flow = _flowed(scene.answers, width, 5 if is_spaced else 0)
    gap = 1 if is_spaced and flow else 0
    answers_y = len(opening) + gap
    closing_y = answers_y + (flow[-1][1] + len(wrap(scene.answers[-1].label, width - 5)) + gap if flow else 0)
    canvas = Canvas(width + 1, closing_y + len(closing))
    for y, line in (*enumerate(opening), *enumerate(closing, closing_y)):
        put_row(canvas, 0, y, line)
    for number, (answer, (x, y)) in enumerate(zip(scene.answers, flow, strict=True)):
        style, control = _STYLES[answer.mark], Control(f"answer({number})")
        x = canvas.put(
            x, answers_y + y, f" {answer.mark or number + 1} ", f"{style or 'accent'} selected", control
        )
        if not style and number == scene.cursor:
            style = "lit current underline"
        for row, line in enumerate(prose_rows(answer.label, width - 5, style), answers_y + y):
            put_row(canvas, x, row, [(" ", style), *line, (" ", style)], control)
    return canvas


def _draw_above_words(canvas: Canvas, scene: SlideScene, story: Story, lowest: int) -> int:
    """The picture and its legend. Gives the row just under them, which is `lowest` at the most."""
    gap = 1 if canvas.height >= TALL else 0
    picture = canvas.child(min(canvas.width - 2, _PICTURE_WIDTH), lowest - 2 - 3 * gap, scrolls=True)
    if picture.width < 16:
        return lowest
    draw_slide_picture(picture, scene)
    # What the whole story leaves blank is shared out around the slide, not left between its parts.
    ink = story.inked(picture.width, picture.height).including(picture.inked())
    top = 1 + gap + (picture.height - ink.height) // 2
    canvas.paste(picture.cropped(ink), (canvas.width - ink.width) // 2, top, scrolls=True)

    y = top + ink.height + gap
    length = min(canvas.width, max(ink.width, _TEXT_WIDTH) + 2)
    start = (canvas.width - length) // 2
    canvas.put(start, y, "─" * length, "faint")
    legend = story.legend_at(scene.index)
    if scene.is_move:
        legend = _explaining(legend, picture)
    if canvas.width >= 76 and legend:
        canvas.put_right(start + length - 1, y, f" {clip(legend, length - 4)} ", "dim")
    return y + 1 + gap


def _explaining(legend: str, picture: Canvas) -> str:
    """A legend less its entries for marks that are not drawn, as most are not until a move is made."""
    drawn = set(picture.plain())
    entries = (entry.strip() for entry in legend.split("  ") if entry.strip())
    return "  ".join(entry for entry in entries if entry[0].isalnum() or entry[0] in drawn)


def draw_slide_picture(canvas: Canvas, scene: SlideScene) -> None:
    """The slide's picture alone, with the numbers of an open question's answers."""
    if scene.story is None:
        return
    if scene.asking and scene.is_move:
        scene.story.draw_question(canvas, scene.index)
    elif scene.is_move:
        scene.story.draw_answer(canvas, scene.index)
    else:
        scene.story.draw(canvas, scene.index)
    if scene.asking:
        _draw_badges(canvas, scene)


def _draw_inspector(canvas: Canvas, panel: Panel, x: int, y: int, height: int) -> None:
    pane = canvas.child(canvas.width - 2 * x, min(height - 1, 6))
    draw_panel(pane, panel)
    canvas.put(x, y, clip(panel.title, pane.width), "accent")
    canvas.paste(pane, x, y + 1)


def _draw_badges(canvas: Canvas, scene: SlideScene) -> None:
    """Put each answer's number, or its mark, at the part of the picture that it stands for."""
    spots = {}
    for number, answer in enumerate(scene.answers):
        drawn = (one for one in canvas.spots if one.target == answer.target and canvas.shows(one))
        if spot := next(drawn, None):
            spots[number] = spot._replace(x=spot.x + canvas.left, y=spot.y + canvas.top)
    for number, spot in spots.items():
        if place := _badge_place(canvas, spot, list(spots.values())):
            answer = scene.answers[number]
            style = _STYLES[answer.mark] or ("current" if number == scene.cursor else "accent")
            canvas.put(*place, answer.mark or str(number + 1), f"{style} selected", answer.target)


def _badge_place(canvas: Canvas, spot: Spot, options: Sequence[Spot]) -> tuple[int, int] | None:
    """The nearest cell to a target in which a number covers no text, touches none, and is not misread."""
    end, row = spot.x + spot.width, spot.y
    start = next((x for x in range(spot.x, end) if not canvas.is_blank(x, row)), spot.x)
    before = [(start - 2, row), (start - 1, row), (start - 3, row)]
    after = [(end + 1, row), (end + 2, row), (end, row)]
    around = [(x, row + rise) for rise in (-1, 1) for x in range(start, end)]
    # Where the options are a list, a number in another row would seem to belong to that row.
    apart = [abs(other.y - row) for other in options if other.y != row and abs(other.x - spot.x) < 8]
    # Between two options on a row, it would seem to belong to the second.
    is_followed = any(other.y == row and 0 <= other.x - end < 6 for other in options)
    places = before + (around + after if is_followed else after + around)
    if apart:
        places = before + after + (around if min(apart) >= 3 else [])
    for x, y in places:
        left, own, right = (canvas.glyph_at(x + side, y) for side in (-1, 0, 1))
        if own and own in _FREE and left in _FREE + "╭" and right in _FREE + "╮":
            return x, y
    return None


def _wrapped(paragraphs: Sequence[tuple[str, str]], width: int, is_spaced: bool = False) -> list[Row]:
    rows: list[Row] = []
    for text, style in paragraphs:
        if rows and is_spaced:
            rows.append([])
        rows += prose_rows(text, width, style)
    return rows


def _flowed(answers: Sequence[SlideAnswer], width: int, gap: int) -> list[tuple[int, int]]:
    """Where each answer starts: in one row if all fit, and otherwise filling rows."""
    places, x, y, height = [], 0, 0, 1
    for answer in answers:
        size = width_of(answer.label) + 6
        if x and (x + size - 1 > width or size > width // 2):
            x, y = 0, y + height
        places.append((x, y))
        x, height = x + (size + gap if size <= width // 2 else width), len(wrap(answer.label, width - 5))
    return places
