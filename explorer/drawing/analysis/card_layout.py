"""Where the cards of rival answers go: side by side if their figures are narrow, or else stacked."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.drawing.analysis.answer_figure import AnswerFigure
from explorer.drawing.primitives.canvas import Area, Canvas
from explorer.drawing.primitives.prose import put_row
from explorer.drawing.primitives.text import clip, width_of

_GAP = 3
_NOTES_WIDTH, _WIDE, _TALL = 44, 130, 24


class AnswerCard(NamedTuple):
    answer: int
    titles: Sequence[str]
    """Ways to say whose it is, the longest first."""
    is_best: bool
    move: str
    """Its choice at the step's position."""
    summary: str
    total: tuple[str, str]
    """A label and a figure."""
    share: float
    standing: tuple[str, str]
    """Words and their style."""
    remark: str

    def put_bar(self, canvas: Canvas, x: int, y: int, length: int, glyphs: str) -> None:
        filled = length if self.is_best else int(length * self.share)
        glyph, track = glyphs[0], glyphs[1]
        canvas.put(x, y, track * length, "faint")
        canvas.put(x, y, glyph * filled or "▏", "good" if self.is_best else "bad")


def _abreast(figure: AnswerFigure, width: int) -> int:
    return (width + _GAP) // (figure.least_columns + _GAP) if figure.least_columns else 0


def cards_that_fit(figure: AnswerFigure, width: int, height: int) -> int:
    stacked = height // (figure.least_rows + 2)
    return max(1, min(figure.most_cards, max(_abreast(figure, width), stacked)))


def draw_cards(canvas: Canvas, figure: AnswerFigure, position: int, cards: Sequence[AnswerCard]) -> None:
    count = len(cards)
    is_abreast = 1 < count <= _abreast(figure, canvas.width)
    for number, card in enumerate(cards):
        if is_abreast:
            pitch = (canvas.width + _GAP) // count
            place = Area(number * pitch, 0, pitch - _GAP, canvas.height)
            if number:
                canvas.line([(place.x - 2, 0), (place.x - 2, canvas.height - 1)], "faint")
        else:
            pitch = canvas.height // count
            place = Area(0, number * pitch, canvas.width, pitch)
        _draw_title(canvas, card, place)
        x, y, width, height = place._replace(y=place.y + 1, height=place.height - 1)
        if is_abreast or (count == 1 and width < _WIDE):
            is_tall = canvas.height >= _TALL and figure.has_bars
            height -= 7 if is_tall else 3
            across = width - 2 if is_tall or count == 1 else min(width - 2, _NOTES_WIDTH)
            _draw_notes(canvas, card, Area(x + 1, y + height, across, 7 if is_tall else 3))
        elif width >= _WIDE and height >= 3:
            width -= _NOTES_WIDTH + _GAP
            rows = 7 if height >= 9 else 3
            _draw_notes(canvas, card, Area(width + _GAP, y + (height - rows) // 2, _NOTES_WIDTH - 1, rows))
        else:
            height -= 1
            _draw_footer(canvas, card, y + height, cards)
        pane = canvas.child(width, height, scrolls=True)
        figure.draw(pane, card.answer, position)
        canvas.paste(pane, x, y, scrolls=pane.content != (width, height))


def _draw_title(canvas: Canvas, card: AnswerCard, place: Area) -> None:
    room = place.width - 2
    title = next((one for one in card.titles if width_of(one) <= room), card.titles[-1])
    band = "tint2 bold" if card.is_best else "against1 bold"
    canvas.put(place.x, place.y, " " * place.width, band)
    end = canvas.put(place.x + 1, place.y, clip(title, room), band)
    if end + width_of(card.remark) + 3 < place.x + place.width:
        canvas.put_right(place.x + place.width - 1, place.y, card.remark, band)


def _draw_notes(canvas: Canvas, card: AnswerCard, place: Area) -> None:
    """The move and the total in three rows, and in more a bar of the total too."""
    x, y, width, height = place
    is_airy, (words, style) = height > 3, card.standing
    shares_row = width_of(": ".join(card.total) + words) < width
    y += 1 if shares_row else 0
    canvas.put(x, y, clip(card.move if is_airy else card.summary or card.move, width), "current")
    y += 2 if is_airy else 1
    _put_total(canvas, card, x, y)
    y += 0 if shares_row else 1
    canvas.put(x + width - width_of(words) if shares_row else x, y, words, style)
    for row in (1, 2) if is_airy else ():
        card.put_bar(canvas, x, y + row, width, "█░")


def _draw_footer(canvas: Canvas, card: AnswerCard, y: int, cards: Sequence[AnswerCard]) -> None:
    """The total and its bar in one row. The bars of all the cards start in one column."""
    left = 3 + max(width_of(": ".join(one.total)) for one in cards)
    right = canvas.width - 3 - max(width_of(one.standing[0]) for one in cards)
    _put_total(canvas, card, 1, y)
    card.put_bar(canvas, left, y, right - left, "━┄")
    canvas.put(right + 2, y, *card.standing)


def _put_total(canvas: Canvas, card: AnswerCard, x: int, y: int) -> None:
    label, total = card.total
    put_row(canvas, x, y, [(f"{label}: ", ""), (total, "bold")])
