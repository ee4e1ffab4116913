"""A corpus's list: how much of it is right, a line for each input, and a preview of one."""

from collections.abc import Sequence

from engine.analysis.survey import Finding
from engine.core.arc_scores import ArcScores
from explorer.drawing.analysis.explain import answerer
from explorer.drawing.analysis.lanes import BOXED_HEIGHT, Lane, Lanes
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, number, percent, width_of
from explorer.drawing.trees.corrections import draw_corrections

TEXT_COLUMN = 29
_WIDTH_WITH_MISTAKES = 120


def draw_summary(canvas: Canvas, y: int, findings: Sequence[Finding]) -> None:
    """One bar of all the inputs that have a right answer, cut where the right ones end."""
    judged = [one.is_right for one in findings if one.case.gold is not None]
    if not judged:
        return
    width = canvas.width - 2
    right = round(width * sum(judged) / len(judged))
    for x, length, name, style in (
        (1, right, "✓ wholly right", "good"),
        (1 + right, width - right, "✗ with mistakes", "bad"),
    ):
        canvas.put(
            x, y, (name if len(name) <= length else name[0])[:length].center(length), f"{style} selected"
        )


def has_trees(findings: Sequence[Finding]) -> bool:
    return bool(findings) and isinstance(findings[0].case.scores, ArcScores)


def draw_headings(
    canvas: Canvas, y: int, audited: bool, at_partings: bool = False, of_trees: bool = False
) -> None:
    text, mistakes = "text (red: a mistake)", "its mistakes: ✗ predicted  ✓ correct"
    if of_trees:
        text, mistakes = "text (red: attached to the wrong word)", "its first mistake"
    text = "text (orange: where they part)" if at_partings else text
    for x, title in (
        (3, "input"),
        (9, "gap" if audited else "errors"),
        (17, "confidence"),
        (TEXT_COLUMN, "text" if audited else text),
    ):
        canvas.put(x, y, title, "dim")
    if not audited and _text_end(canvas) < canvas.width:
        canvas.put(_text_end(canvas) + 2, y, mistakes, "dim")


def _text_end(canvas: Canvas) -> int:
    """On a wide screen the text leaves room for its mistakes to be spelt out."""
    return canvas.width // 2 + 8 if canvas.width >= _WIDTH_WITH_MISTAKES else canvas.width


def draw_finding(canvas: Canvas, finding: Finding, y: int, style: str, focus: int | None) -> None:
    canvas.put_right(8, y, str(finding.number + 1), f"{style} dim")
    mark, colour = _outcome(finding)
    canvas.put(9, y, mark, f"{style} {colour}")
    if finding.confidence is not None:
        filled = round(finding.confidence * 4)
        x = canvas.put(17, y, "━" * filled, f"{style} accent")
        canvas.put(x, y, "─" * (4 - filled), f"{style} faint")
        canvas.put_right(26, y, percent(finding.confidence).replace("<0.1", "0"), style)
    end = _text_end(canvas) if finding.mistakes else canvas.width
    spell_out = _draw_wrong_head if has_trees([finding]) else _draw_mistakes
    spell_out(canvas, finding, end + 2, y, style)
    problem = finding.problem
    if not problem and finding.audit and not finding.audit.is_best and finding.audit.faults:
        problem = "as from " + " or ".join(finding.audit.faults)
    if problem:
        canvas.put(TEXT_COLUMN, y, clip(problem, end - TEXT_COLUMN - 1), f"{style} bad")
    else:
        draw_text(canvas, finding, range(TEXT_COLUMN, end - 1), y, style, focus, finding.mistakes)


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


def _draw_wrong_head(canvas: Canvas, finding: Finding, x: int, y: int, style: str) -> None:
    for at, (right, found) in zip(finding.mistakes[:1], finding.confusions(), strict=False):
        word, right, found = (clip(one, 12) for one in (finding.case.scores.position_name(at), right, found))
        x = canvas.put(x, y, f'"{word}" should hang from ', style)
        x = canvas.put(x, y, f'"{right}"', f"{style} good")
        canvas.put(canvas.put(x, y, ", not from ", style), y, f'"{found}"', f"{style} bad")


def _draw_mistakes(canvas: Canvas, finding: Finding, x: int, y: int, style: str) -> None:
    scores, end = finding.case.scores, canvas.width - 2
    for place, (at, (right, found)) in enumerate(zip(finding.mistakes, finding.confusions(), strict=False)):
        word = f"{scores.position_name(at)} " if scores.is_sentence else ""
        if place and x + width_of(f"{word}✗{found} ✓{right}") > end:
            canvas.put(x - 2, y, "…", f"{style} dim")
            return
        x = canvas.put(x, y, word, style)
        x = canvas.put(x, y, clip(f"✗{found}", (end - x) * 2 // 3), f"{style} bad") + 1
        x = canvas.put(x, y, clip(f"✓{right}", end - x), f"{style} good") + 3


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


def preview_height(screen_height: int, of_trees: bool) -> int:
    if of_trees:
        return max(4, screen_height // 2)
    return 2 + 2 * BOXED_HEIGHT if screen_height >= 32 else 4


def draw_preview(canvas: Canvas, finding: Finding, focus: int | None) -> None:
    """Row 0 is left blank."""
    case, found = finding.case, finding.output
    other = case.predicted or case.gold or ()
    if not found and not other:
        canvas.paragraph(1, 1, canvas.width - 2, finding.problem, "bad")
        return

    if isinstance(case.scores, ArcScores) and found:
        names = (finding.decoder, "correct")
        if case.predicted:
            found, other, names = other, found, ("yours", finding.decoder)
        pane = canvas.child(canvas.width, canvas.height - 1)
        draw_corrections(pane, case.scores, found, other, names, focus or 0)
        canvas.paste(pane, 0, 1)
        return

    def mark(at: int) -> str:
        return "✗" if other and found[at : at + 1] != other[at : at + 1] else ""

    def no_mark(_: int) -> str:
        return ""

    lanes = [
        Lane(answerer(finding.decoder), "series1", found, no_mark if case.predicted else mark),
        Lane("yours", "series0", other, mark) if case.predicted else Lane("correct", "good", other, no_mark),
    ]
    pitch = (canvas.height - 2) // 2
    lanes = [lane for lane in lanes if lane.output]
    Lanes(case.scores, [found, other]).draw(canvas, lanes, pitch, focus or 0, results=("", 0))
