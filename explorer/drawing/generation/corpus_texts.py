"""A list of prompts, each with what was written after it. For one, where two decoders part."""

import math
from functools import lru_cache

from engine.analysis.survey import Finding
from engine.core.scores import Output
from engine.core.text_scores import TextScores
from engine.inference.table import DECODERS
from explorer.drawing.analysis.corpus import PicturedLook, put_centred_row
from explorer.drawing.generation.prose import quoted
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, clip_start, percent

_PROMPT_COLUMN, _WIDTH_WITH_RIVAL = 10, 120
_TOKEN_WIDTH, _THICKEST_BAR = 14, 3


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
        before = clip_start(text.whole_text(finding.output[:at]), canvas.width // 3)
        put_centred_row(
            canvas, 1, [(f'Where they part: the chance of each next token after "{before}"', "bold")]
        )
        branches = [(self.decoder, finding.output, "current"), (self.rival, finding.rivals_output, "series0")]
        chances = [_chance(text, output[: at + 1]) for _, output, _ in branches]
        thickness = max(1, min(_THICKEST_BAR, (canvas.height - 7) // 2))
        pitch = thickness + (3 if thickness > 2 else 2)
        left, top = canvas.width // 10, max(2, (canvas.height - 2 * pitch + 4) // 2)
        start, room = left + _TOKEN_WIDTH, canvas.width - 2 * left - _TOKEN_WIDTH - len(" 100%")
        for place, ((decoder, output, style), chance) in enumerate(zip(branches, chances, strict=True)):
            y, length = top + place * pitch, max(1, round(room * chance / max(*chances, 1e-300)))
            x = canvas.put(left, y, f"{decoder}: ", f"{style} bold")
            canvas.put(x, y, clip(DECODERS[decoder].summary, canvas.width - x), "dim")
            for line in range(y + 1, y + 1 + thickness):
                canvas.put(start, line, "█" * length, style)
            middle = y + 1 + thickness // 2
            canvas.put_right(
                start - 2, middle, clip(quoted(text, output[at]), _TOKEN_WIDTH - 2), f"{style} bold"
            )
            canvas.put(start + length + 1, middle, percent(chance), f"{style} bold")


def _rivals_column(canvas: Canvas) -> int:
    return canvas.width // 2 + 5 if canvas.width >= _WIDTH_WITH_RIVAL else canvas.width


def _draw_text(
    canvas: Canvas, finding: Finding, output: Output, room: range, y: int, style: str, written_style: str
) -> None:
    text = finding.case.scores
    assert isinstance(text, TextScores)
    x = canvas.put(room.start, y, clip_start(finding.case.text, len(room) // 2), style)
    written = text.continuation(output) or " (no more)"
    canvas.put(x, y, clip(written, room.stop - x), f"{style} {written_style}")


@lru_cache(maxsize=16)
def _chance(text: TextScores, output: Output) -> float:
    """Of its last token. It is kept, since finding it runs the model."""
    return math.exp(text.log_probabilities(output)[-1])
