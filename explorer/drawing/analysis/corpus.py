"""A corpus's list: how much of it is right, a line for each input, and a preview of one."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.analysis.survey import Finding
from explorer.drawing.analysis.explain import answerer
from explorer.drawing.analysis.lanes import BOXED_HEIGHT, Lane, Lanes
from explorer.drawing.primitives.canvas import Canvas, Row
from explorer.drawing.primitives.prose import put_row
from explorer.drawing.primitives.text import clip, number, percent, plural, width_of

TEXT_COLUMN = 29
_WIDTH_WITH_MISTAKES = 120


class Share(NamedTuple):
    """A part of the summary bar."""

    inputs: int
    name: str
    style: str
    brief: str
    """Its name where room is short."""


class CorpusLook:
    """For sentences with a label on each word, and for whatever has no look of its own."""

    text_heading, mistakes_heading = "text (red: a mistake)", "its mistakes: ✗ predicted  ✓ correct"

    def shares(self, findings: Sequence[Finding]) -> list[Share]:
        """Of the inputs that have a right answer."""
        judged = [one.is_right for one in findings if one.case.gold is not None]
        right = sum(judged)
        return [
            Share(right, "✓ wholly right", "good", "✓"),
            Share(len(judged) - right, "✗ with mistakes", "bad", "✗"),
        ]

    def draw_summary(self, canvas: Canvas, y: int, findings: Sequence[Finding]) -> None:
        """One bar, cut into the shares."""
        shares = [share for share in self.shares(findings) if share.inputs]
        total, counted, x = sum(share.inputs for share in shares), 0, 0
        for inputs, name, style, brief in shares:
            counted += inputs
            length = round((canvas.width - 2) * counted / total) - x
            words = next((one for one in (name, brief, name[0]) if len(one) <= length), "")
            canvas.put(1 + x, y, words.center(length), f"{style} selected")
            x += length

    def draw_headings(self, canvas: Canvas, y: int, audited: bool, at_partings: bool = False) -> None:
        text = "text (orange: where they part)" if at_partings else self.text_heading
        for x, title in (
            (3, "input"),
            (9, "gap" if audited else "errors"),
            (17, "confidence"),
            (TEXT_COLUMN, "text" if audited else text),
        ):
            canvas.put(x, y, title, "dim")
        if not audited and _text_end(canvas) < canvas.width:
            canvas.put(_text_end(canvas) + 2, y, self.mistakes_heading, "dim")

    def draw_finding(self, canvas: Canvas, finding: Finding, y: int, style: str, focus: int | None) -> None:
        canvas.put_right(8, y, str(finding.number + 1), f"{style} dim")
        mark, colour = _outcome(finding)
        canvas.put(9, y, mark, f"{style} {colour}")
        draw_confidence(canvas, 17, y, finding.confidence, style)
        end = _text_end(canvas) if finding.mistakes else canvas.width
        self.draw_mistakes(canvas, finding, end + 2, y, style)
        problem = finding.problem
        if not problem and finding.audit and not finding.audit.is_best and finding.audit.faults:
            problem = "as from " + " or ".join(finding.audit.faults)
        if problem:
            canvas.put(TEXT_COLUMN, y, clip(problem, end - TEXT_COLUMN - 1), f"{style} bad")
        else:
            draw_text(canvas, finding, range(TEXT_COLUMN, end - 1), y, style, focus, finding.mistakes)

    def draw_mistakes(self, canvas: Canvas, finding: Finding, x: int, y: int, style: str) -> None:
        scores, end = finding.case.scores, canvas.width - 2
        for place, (at, (right, found)) in enumerate(
            zip(finding.mistakes, finding.confusions(), strict=False)
        ):
            word = f"{scores.position_name(at)} " if scores.is_sentence else ""
            if place and x + width_of(f"{word}✗{found} ✓{right}") > end:
                canvas.put(x - 2, y, "…", f"{style} dim")
                return
            x = canvas.put(x, y, word, style)
            x = canvas.put(x, y, clip(f"✗{found}", (end - x) * 2 // 3), f"{style} bad") + 1
            x = canvas.put(x, y, clip(f"✓{right}", end - x), f"{style} good") + 3

    def row_spacing(self, room: int, inputs: int) -> int:
        return 2 if room > 24 else 1

    def preview_height(self, screen_height: int) -> int:
        return 2 + 2 * BOXED_HEIGHT if screen_height >= 32 else 4

    def draw_preview(self, canvas: Canvas, finding: Finding, focus: int | None) -> None:
        """Row 0 is left blank."""
        case, found = finding.case, finding.output
        other = case.predicted or case.gold or ()
        if not found and not other:
            canvas.paragraph(1, 1, canvas.width - 2, finding.problem, "bad")
            return

        def mark(at: int) -> str:
            return "✗" if other and found[at : at + 1] != other[at : at + 1] else ""

        def no_mark(_: int) -> str:
            return ""

        lanes = [
            Lane(answerer(finding.decoder), "series1", found, no_mark if case.predicted else mark),
            Lane("yours", "series0", other, mark)
            if case.predicted
            else Lane("correct", "good", other, no_mark),
        ]
        pitch = (canvas.height - 2) // 2
        lanes = [lane for lane in lanes if lane.output]
        Lanes(case.scores, [found, other]).draw(canvas, lanes, pitch, focus or 0, results=("", 0))


class PicturedLook(CorpusLook):
    """Half of the screen is a picture of the selected input."""

    def row_spacing(self, room: int, inputs: int) -> int:
        if room <= 12:
            return 1
        return 3 if 3 * inputs < room else 2

    def preview_height(self, screen_height: int) -> int:
        return max(4, screen_height // 2)


def counted(shares: Sequence[Share], noun: str = "") -> list[Share]:
    """With their counts after their marks, as in "✓ 2 wholly right"."""
    counts = (plural(share.inputs, noun) if noun else f"{share.inputs:,}" for share in shares)
    return [
        share._replace(name=share.name.replace(" ", f" {count} ", 1), brief=f"{share.brief} {share.inputs:,}")
        for share, count in zip(shares, counts, strict=True)
    ]


def draw_confidence(canvas: Canvas, x: int, y: int, confidence: float | None, style: str) -> None:
    if confidence is not None:
        filled = round(confidence * 4)
        canvas.put(canvas.put(x, y, "━" * filled, f"{style} accent"), y, "─" * (4 - filled), f"{style} faint")
        canvas.put_right(x + 9, y, percent(confidence).replace("<0.1", "0"), style)


def put_centred_row(canvas: Canvas, y: int, row: Row) -> None:
    put_row(canvas, max(0, canvas.width - sum(width_of(text) for text, _ in row)) // 2, y, row)


def _text_end(canvas: Canvas) -> int:
    """On a wide screen the text leaves room for its mistakes to be spelt out."""
    return canvas.width // 2 + 8 if canvas.width >= _WIDTH_WITH_MISTAKES else canvas.width


def draw_text(
    canvas: Canvas, finding: Finding, room: range, y: int, style: str, focus: int | None, wrong: Sequence[int]
) -> None:
    """An input with its `wrong` words marked. It loses its start only if the focus would not show."""
    scores, x = finding.case.scores, room.start
    if not scores.is_sentence:
        canvas.put(x, y, clip(finding.case.text[:400], len(room)), style)
        return
    words = [scores.position_name(position) for position in range(len(finding.output))]
    first = 0
    if focus and width_of(" ".join(words[: focus + 1])) > len(room):
        first, x = max(0, focus - len(room) // 12), canvas.put(x, y, "… ", f"{style} dim")
    for position in range(first, len(words)):
        if x >= room.stop:
            break
        look = "series1 underline" if position == focus else ""
        look = "bad bold underline" if position in wrong else look
        x = canvas.put(x, y, clip(words[position], room.stop - x), f"{style} {look}") + 1


def _outcome(finding: Finding) -> tuple[str, str]:
    """The text and style of an input's cell in the column of errors."""
    if finding.audit:
        return ("✓", "good") if finding.audit.is_best else (clip(number(finding.audit.gap), 7), "bad")
    errors = len(finding.mistakes)
    if errors > 6:
        return f"✗ {errors}", "bad"
    if errors:
        return "✗" * errors, "bad"
    if finding.case.unreachable:
        return "∅", "bad"
    return ("✓", "good") if finding.is_right else ("", "")
