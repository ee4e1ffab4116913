"""A list of prompts, each with what was written after it. The selected one's tokens have their chances."""

from functools import lru_cache

from engine.analysis.survey import Finding
from engine.core.scores import Output, Scores
from engine.core.text_scores import TextScores
from explorer.drawing.analysis.corpus import PicturedLook, put_centred_row
from explorer.drawing.generation.answer_texts import AnswerTexts
from explorer.drawing.generation.prose import quoted
from explorer.drawing.primitives.canvas import Canvas, Row
from explorer.drawing.primitives.text import clip, clip_start

_PROMPT_COLUMN, _WIDTH_WITH_RIVAL = 10, 120


class TextsLook(PicturedLook):
    def __init__(self, first: Finding) -> None:
        self.decoder, self.rival = first.decoder, first.rival

    def draw_headings(self, canvas: Canvas, y: int, audited: bool, at_partings: bool = False) -> None:
        canvas.put(3, y, "line", "dim")
        x = canvas.put(_PROMPT_COLUMN, y, "your prompt, ", "dim")
        canvas.put(x, y, "and what the model wrote next", "accent bold")
        if (x := _rivals_column(canvas)) < canvas.width:
            canvas.put(x, y, f"what it writes if the decoder is {self.rival}", "dim")

    def draw_finding(self, canvas: Canvas, finding: Finding, y: int, style: str, focus: int | None) -> None:
        canvas.put_right(7, y, str(finding.number + 1), f"{style} dim")
        middle = _rivals_column(canvas)
        if finding.problem:
            canvas.put(_PROMPT_COLUMN, y, clip(finding.problem, middle - _PROMPT_COLUMN), f"{style} bad")
            return
        _draw_text(
            canvas, finding, finding.output, range(_PROMPT_COLUMN, middle - 2), y, style, "accent bold"
        )
        if middle < canvas.width:
            room = range(middle, canvas.width - 1)
            _draw_text(canvas, finding, finding.rivals_output, room, y, f"{style} dim", "bold")

    def draw_preview(self, canvas: Canvas, finding: Finding, focus: int | None) -> None:
        if not finding.output:
            super().draw_preview(canvas, finding, focus)
            return
        figure, at = _figure(finding.case.scores, finding.output), finding.parting
        caption: Row = [(f"Each token's chance. The decoder {self.rival} writes the same text.", "bold")]
        if at is not None and at < min(len(finding.output), len(finding.rivals_output)):
            instead = quoted(figure.text, finding.rivals_output[at])
            caption = [
                (f"Each token's chance. {self.decoder} took ", "bold"),
                (figure.reply(0, at), "current"),
                (f" where {self.rival} takes {instead}.", "bold"),
            ]
        put_centred_row(canvas, 1, caption)
        pane = canvas.child(canvas.width, canvas.height - 2)
        figure.draw(pane, 0, min(at or 0, len(finding.output) - 1))
        inked = pane.inked()
        canvas.paste(pane, (canvas.width - inked.width) // 2, 2)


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


@lru_cache(maxsize=8)
def _figure(text: Scores, output: Output) -> AnswerTexts:
    """Kept, since making it runs the model."""
    return AnswerTexts(text, [output])
