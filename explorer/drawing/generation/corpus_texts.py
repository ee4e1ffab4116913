"""A list of prompts, each with what was written after it. For one, where two decoders part."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.analysis.survey import Finding
from engine.core.arrays import Floats, softmax
from engine.core.scores import Output
from engine.core.text_scores import TextScores
from engine.inference.table import DECODERS
from explorer.drawing.analysis.corpus import PicturedLook, put_centred_row
from explorer.drawing.generation.prose import quoted
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, clip_start, percent, width_of

_PROMPT_COLUMN, _WIDTH_WITH_RIVAL = 10, 120
_TALL = 40
_TOKEN_WIDTH, _REMARK_WIDTH, _TOKENS_SHOWN = 13, 32, 5


class TextsLook(PicturedLook):
    def __init__(self, first: Finding) -> None:
        self.decoder, self.rival = first.decoder, first.rival

    def draw_headings(self, canvas: Canvas, y: int, audited: bool, at_partings: bool = False) -> None:
        canvas.put(3, y, "line", "dim")
        x = canvas.put(_PROMPT_COLUMN, y, "your prompt, ", "dim")
        canvas.put(x, y, f"and what {self.decoder} wrote next", "current")
        if (x := _rivals_column(canvas)) < canvas.width:
            canvas.put(x, y, f"what {self.rival} writes", "series0 bold")

    def draw_finding(self, canvas: Canvas, finding: Finding, y: int, style: str, focus: int | None) -> None:
        canvas.put_right(7, y, str(finding.number + 1), f"{style} dim")
        middle = _rivals_column(canvas)
        if finding.problem:
            canvas.put(_PROMPT_COLUMN, y, clip(finding.problem, middle - _PROMPT_COLUMN), f"{style} bad")
            return
        _draw_text(canvas, finding, finding.output, range(_PROMPT_COLUMN, middle - 2), y, style, "current")
        if middle < canvas.width:
            room = range(middle, canvas.width - 1)
            _draw_text(canvas, finding, finding.rivals_output, room, y, style, "series0 bold")

    def draw_preview(self, canvas: Canvas, finding: Finding, focus: int | None) -> None:
        if not finding.output:
            super().draw_preview(canvas, finding, focus)
            return
        at, text = finding.parting, finding.case.scores
        assert isinstance(text, TextScores)
        if at is None or at >= min(len(finding.output), len(finding.rivals_output)):
            put_centred_row(canvas, 1, [(f"{self.decoder} and {self.rival} write the same text.", "bold")])
            return
        branches = [
            _Branch(self.decoder, finding.output, "current"),
            _Branch(self.rival, finding.rivals_output, "series0 bold"),
        ]
        left, names = canvas.width // 20, max(len(self.decoder), len(self.rival)) + 2
        for y, (decoder, output, style) in enumerate(branches, 1):
            canvas.put(left, y, decoder, style)
            _draw_parting(canvas, text, output, at, range(left + names, canvas.width - 1), y, style)
        canvas.put(left, 4, "They part at the marked token. The model's chances there:", "bold")
        pane = canvas.child(canvas.width - 2 * left, canvas.height - 5)
        _draw_chances(pane, text, at, branches)
        canvas.paste(pane, left, 5)


class _Branch(NamedTuple):
    decoder: str
    output: Output
    style: str


def _draw_parting(
    canvas: Canvas, text: TextScores, output: Output, at: int, room: range, y: int, style: str
) -> None:
    shared, parted = text.whole_text(output[:at]), text.whole_text(output[: at + 1])
    token = parted[len(shared) :]
    x = canvas.put(room.start, y, clip_start(shared, len(room) // 2) + (" " if token.startswith(" ") else ""))
    x = canvas.put(x, y, token.removeprefix(" "), f"{style} selected")
    canvas.put(x, y, clip(text.whole_text(output)[len(parted) :], room.stop - x))


def _draw_chances(canvas: Canvas, text: TextScores, at: int, branches: Sequence[_Branch]) -> None:
    """The likeliest tokens as ranked bars, with those that the decoders took among them."""
    chances = _chances(text, branches[0].output[: at + 1])
    takers = {branch.output[at]: branch for branch in branches}
    others = [token for token in np.argsort(-chances)[:_TOKENS_SHOWN].tolist() if token not in takers]
    tokens = sorted(
        [*takers, *others][: max(2, min(_TOKENS_SHOWN, canvas.height))], key=lambda one: -chances[one]
    )
    if canvas.height > 3 * _TOKENS_SHOWN:
        rest = percent(max(0.0, 1 - float(chances[tokens].sum())))
        canvas.put(_TOKEN_WIDTH, canvas.height - 2, f"All other tokens share the other {rest}.")
    pitch, room = max(1, canvas.height // len(tokens)), canvas.width - _TOKEN_WIDTH - _REMARK_WIDTH
    for place, token in enumerate(tokens):
        taker, y = takers.get(token), place * pitch + (1 if pitch > 1 else 0)
        style, share = taker.style if taker else "dim", chances[token] / max(chances[tokens[0]], 1e-300)
        length = max(1, round(room * share))
        words = style if taker else ""
        canvas.put_right(_TOKEN_WIDTH - 1, y, clip(quoted(text, token), _TOKEN_WIDTH - 1), words)
        for line in range(y, y + max(1, pitch - 1)):
            canvas.put(_TOKEN_WIDTH, line, ("█" if pitch > 1 else "▆") * length, style)
        x = canvas.put(_TOKEN_WIDTH + length + 1, y, percent(chances[token]), words)
        if taker:
            how = "drew it at random" if DECODERS[taker.decoder].samples else "takes it"
            canvas.put(x + 1, y, f"◀ {taker.decoder} {how}", style)


def _rivals_column(canvas: Canvas) -> int:
    return canvas.width // 2 + 5 if canvas.width >= _WIDTH_WITH_RIVAL else canvas.width


def _draw_text(
    canvas: Canvas, finding: Finding, output: Output, room: range, y: int, style: str, written_style: str
) -> None:
    text = finding.case.scores
    assert isinstance(text, TextScores)
    x = canvas.put(room.start, y, clip_start(finding.case.text, len(room) // 2), style)
    written = text.continuation(output) or " (no more)"
    # A tall screen has a blank line under each row.
    if canvas.height >= _TALL and width_of(written) > room.stop - x and " " in written[1 : room.stop - x]:
        cut = written.rindex(" ", 0, room.stop - x)
        canvas.put(room.start + 2, y + 1, clip(written[cut + 1 :], len(room) - 2), written_style)
        written = written[:cut]
    canvas.put(x, y, clip(written, room.stop - x), f"{style} {written_style}")


@lru_cache(maxsize=4)
def _chances(text: TextScores, output: Output) -> Floats:
    """Of every token in the place of the last. They are kept, since finding them runs the model."""
    *_, row = text.rows_along(output)
    # The token for unknown words is never written, so it has no share.
    return softmax(text.adjusted(row[None], [output[:-1]])[0])
