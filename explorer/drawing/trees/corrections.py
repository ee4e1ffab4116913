"""A tree with its mistakes: its own arcs over the words, and the arcs that it should have had under them."""

from engine.core.arc_scores import ArcScores
from engine.core.scores import Output
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.prose import put_row
from explorer.drawing.primitives.text import clip, width_of
from explorer.drawing.trees.arcs import Arc
from explorer.drawing.trees.diagram import Diagram
from explorer.drawing.trees.sentence import arcs_of


def draw_corrections(
    canvas: Canvas, scores: ArcScores, found: Output, right: Output, names: tuple[str, str], focus: int
) -> None:
    """`names` says whose each tree is. With no `right` tree, none of the arcs is marked."""
    wrong = [word for (head, word), other in zip(arcs_of(found), right, strict=False) if head != other]
    finder, judge = names
    arcs = [
        Arc(head, word, [f"✗ {finder}", "✗"], "bad bold", True)
        if word in wrong
        else Arc(head, word, style="dim")
        for head, word in arcs_of(found)
    ]
    mended = [Arc(right[word - 1], word, [f"✓ {judge}", "✓"], "best", True, below=True) for word in wrong]
    key = [(f"{finder}: each arrow goes from a head to the word that depends on it", "dim")]
    if focus + 1 in wrong:
        word, taken, wanted = (clip(scores.names[one], 12) for one in (focus + 1, found[focus], right[focus]))
        key = [(f'"{word}" should hang from ', "bold"), (f'"{wanted}"', "best")]
        key += [(", not from ", "bold"), (f'"{taken}"', "bad bold")]
    put_row(canvas, (canvas.width - sum(width_of(text) for text, _ in key)) // 2, 0, key)
    pane = canvas.child(canvas.width, canvas.height - 1)
    styles = dict.fromkeys(wrong, "bad bold")
    Diagram(scores.names, arcs).draw(pane, arcs + mended, focus + 1, styles, kept_under=0)
    canvas.paste(pane, 0, 1)
