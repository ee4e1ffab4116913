"""A corpus of trees. The selected one has its arcs over the words, and the right ones under them."""

from engine.analysis.survey import Finding
from engine.core.arc_scores import ArcScores
from engine.core.scores import Output
from explorer.drawing.analysis.corpus import PicturedLook, put_centred_row
from explorer.drawing.primitives.canvas import Canvas, Row
from explorer.drawing.primitives.text import clip
from explorer.drawing.trees.arcs import Arc
from explorer.drawing.trees.diagram import Diagram
from explorer.drawing.trees.sentence import arcs_of


def _correction(scores: ArcScores, at: int, found: Output, right: Output, bold: str) -> Row:
    word, taken, wanted = (clip(scores.names[one], 12) for one in (at + 1, found[at], right[at]))
    return [
        (f'"{word}" should hang from ', bold),
        (f'"{wanted}"', f"good {bold}"),
        (", not from ", bold),
        (f'"{taken}"', f"bad {bold}"),
    ]


class TreesLook(PicturedLook):
    text_heading, mistakes_heading = "text (red: attached to the wrong word)", "its first mistake"

    def draw_mistakes(self, canvas: Canvas, finding: Finding, x: int, y: int, style: str) -> None:
        scores, gold = finding.case.scores, finding.case.gold
        if finding.mistakes and gold and isinstance(scores, ArcScores):
            for text, look in _correction(scores, finding.mistakes[0], finding.output, gold, ""):
                x = canvas.put(x, y, text, f"{style} {look}")

    def draw_preview(self, canvas: Canvas, finding: Finding, focus: int | None) -> None:
        case, at = finding.case, focus or 0
        if not finding.output or not isinstance(case.scores, ArcScores):
            super().draw_preview(canvas, finding, focus)
            return
        found, right, finder, judge = finding.output, case.gold or (), finding.decoder, "correct"
        if case.predicted:
            found, right, finder, judge = case.predicted, found, "yours", finder
        wrong = [word for (head, word), other in zip(arcs_of(found), right, strict=False) if head != other]
        arcs = [
            Arc(head, word, [f"✗ {finder}", "✗"], "bad bold", True)
            if word in wrong
            else Arc(head, word, style="dim")
            for head, word in arcs_of(found)
        ]
        mended = [Arc(right[word - 1], word, [f"✓ {judge}", "✓"], "best", True, below=True) for word in wrong]
        key = [(f"{finder}: each arrow goes from a head to the word that depends on it", "dim")]
        put_centred_row(
            canvas, 1, _correction(case.scores, at, found, right, "bold") if at + 1 in wrong else key
        )
        pane, styles = canvas.child(canvas.width, canvas.height - 2), dict.fromkeys(wrong, "bad bold")
        Diagram(case.scores.names, arcs).draw(pane, arcs + mended, at + 1, styles, kept_under=0)
        canvas.paste(pane, 0, 2)
