"""Rival continuations of one prompt, as running text or, with room, as tiles under bars of their chances."""

import math
from collections.abc import Sequence

from engine.core.run import Run
from engine.core.scores import Choice
from engine.core.text_scores import TextScores
from explorer.drawing.analysis.answer_figure import AnswerFigure
from explorer.drawing.generation.prose import RunningText, quoted
from explorer.drawing.generation.tiles import TokenTile, draw_columns, draw_tiles, tile_lines, tile_text
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip_start, percent, width_of

_WIDEST_MARGIN, _MOST_FIGURED = 3, 5
_ROWS_FOR_TILES, _TALLEST_BAR, _PROMPT_WIDTH, _WIDE = 6, 8, 20, 100


class AnswerTexts(AnswerFigure):
    legend = "a text's chance is the product of its tokens' chances"
    has_chances = True
    least_rows = 2

    def __init__(self, runs: Sequence[Run]) -> None:
        super().__init__(runs)
        text = runs[0].scores
        assert isinstance(text, TextScores)
        self.text = text
        self.prose = [RunningText(text, output) for output in self.outputs]
        self.terms = [list(map(text.value, text.cells(output))) for output in self.outputs]
        self.prompt = clip_start("".join(self.prose[0].words).strip(" "), _PROMPT_WIDTH)
        self.left = max(width_of(self.prompt), len("chance")) + 2
        widths = [sum(TokenTile(tile_text(piece)).width for piece in one.pieces) for one in self.prose]
        self.longest = max(map(len, self.outputs))
        self._width_in_tiles = self.left + max(widths) + 2

    def elsewhere(self, answer: int, position: int) -> tuple[str, str]:
        terms, output = self.terms[answer], self.outputs[answer]
        later = range(position + 1, len(output))
        worst = min(later, key=terms.__getitem__, default=None)
        return "", "elsewhere" if worst is None else f"later, at {quoted(self.text, output[worst])}"

    def draw(self, canvas: Canvas, answer: int, position: int) -> None:
        if canvas.height >= _ROWS_FOR_TILES and min(_WIDE, self._width_in_tiles) <= canvas.width:
            self._draw_tiles(canvas, answer, position)
            return
        prose, output = self.prose[answer], self.outputs[answer]
        placed, lines = prose.layout(canvas.width - 2), max(1, canvas.height)
        focus = placed[len(prose.words) + min(position, len(output) - 1)].line if placed else 0
        count = len([one for one in placed if one.position >= 0 and one.line < max(focus + 1, lines)])
        shown = [one._replace(x=one.x + 1) for one in prose.visible(canvas.width - 2, lines, count)]
        top = (canvas.height - shown[-1].line - 1) // 2 if shown else 0
        prose.draw(
            canvas,
            shown,
            top,
            lambda at: "marker" if at == position else "",
            lambda at: Choice(at, output[at]),
        )
        if count < len(output):
            canvas.put(canvas.width - 1, canvas.height - 1, "…", "dim")

    def _draw_tiles(self, canvas: Canvas, answer: int, position: int) -> None:
        """The line of tiles that holds the position."""
        prose, output = self.prose[answer], self.outputs[answer]
        spare = (canvas.width - self._width_in_tiles) // (2 * max(1, self.longest))
        margin = " " * max(0, min(spare, _WIDEST_MARGIN))
        shared = next(filter(self.is_disputed, range(self.longest)), 0)
        tiles = [
            TokenTile(
                margin + tile_text(piece) + margin,
                "",
                Choice(at, output[at]),
                "dim" if at < shared else "accent",
            )
            for at, piece in enumerate(prose.pieces)
        ]
        if position < len(tiles):
            tiles[position] = tiles[position]._replace(style="marker", frame="current")
        left, first = self.left, 0
        for shown in tile_lines(tiles, canvas.width - left - 2):
            if position < first + len(shown) or first + len(shown) == len(tiles):
                break
            first += len(shown)
        rise = min(_TALLEST_BAR, canvas.height - 4)
        y = (canvas.height - 3 + rise + 1) // 2
        chances = [math.exp(term) for term in self.terms[answer][first : first + len(shown)]]
        canvas.put_right(left - 1, y + 1, "…" if first else self.prompt, "italic")
        canvas.put_right(left - 1, y - 1, "chance", "dim")
        end = draw_tiles(canvas, left, y, shown)
        draw_columns(canvas, left, y, rise, shown, chances)
        if first + len(shown) < len(tiles):
            canvas.put(end + 1, y + 1, "…", "dim")
        for at, (tile, chance) in enumerate(zip(shown, chances, strict=True), first):
            above = y - 1 - max(1, math.ceil(min(1, chance) * rise))
            if 0 <= at - position < _MOST_FIGURED:
                canvas.put_centred(left, tile.width, above, percent(chance), tile.frame)
            left += tile.width

    def question(self, position: int) -> str:
        if len({output[:position] for output in self.outputs}) > 1:
            return f"what should token {position + 1} be?"
        before = "".join([*self.prose[0].words, *self.prose[0].pieces[:position]]).strip(" ")
        return f'what comes after "{clip_start(before, 30)}"?' if before else "how should the text start?"

    def reply(self, answer: int, position: int) -> str:
        return quoted(self.text, self.outputs[answer][position])

    def worth(self, answer: int, position: int) -> float | None:
        return self.terms[answer][position] if position < len(self.terms[answer]) else None
