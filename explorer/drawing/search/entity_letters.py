"""In a search over clusterings, a hypothesis is a row of letters: one for each mention, naming its entity."""

import re

from engine.core.cluster_scores import ClusterScores
from engine.core.scores import Output, Scores
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.text import clip, width_of

# Blue and orange are left to the bars.
_COLOURS = (2, 3, 5, 6, 4, 7)
_LATEST, _WIDEST_MENTION = 8, 16


def has_entities(scores: Scores) -> bool:
    return isinstance(scores, ClusterScores)


def title_width(scores: Scores) -> int:
    """The room that a position's name is sure of. Letters say nothing without the mentions over them."""
    return _WIDEST_MENTION if has_entities(scores) else 6


def _style(letter: str) -> str:
    return f"{series(_COLOURS[(ord(letter[0]) - ord('A')) % len(_COLOURS)])} bold"


def colour_letters(canvas: Canvas, x: int, y: int, letters: str) -> None:
    """Write over a row of letters, each in its entity's colour."""
    for found in re.finditer(r"[A-Z]\d*", letters):
        canvas.put(x + found.start(), y, found[0], _style(found[0]))


def draw_entities(canvas: Canvas, y: int, title: str, scores: Scores, output: Output) -> None:
    """Spell out what a hypothesis says of its latest mentions, as far as there is room."""
    members: dict[str, list[str]] = {}
    for position in range(len(output))[-_LATEST:]:
        name = clip(scores.position_name(position), _WIDEST_MENTION)
        members.setdefault(scores.name_along(output, position), []).append(name)
    x = canvas.put(0, y, title if members else "", "dim") + 1
    for letter, names in members.items():
        words = " = ".join(names)
        if x + width_of(letter) + 8 > canvas.width:
            canvas.put(x - 1, y, "…", "dim")
            return
        x = canvas.put(x, y, f" {letter} ", f"{_style(letter)} selected") + 1
        x = canvas.put(x, y, clip(words, canvas.width - x), _style(letter).removesuffix(" bold")) + 2
