"""What the frontier and the beam share as rankings: their rows' names, their scale and their spacing."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.cells import set_cell_size

from engine.core.arc_scores import ArcScores
from engine.core.cluster_scores import ClusterScores
from engine.core.scores import Output, Scores
from explorer.drawing.analysis.aligned import joint_of, text_along
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, width_of

STACKED_HEIGHT = 24
"""From this height, a ranking's companion is drawn at full size."""
_HOPELESS_GAP = 50.0
_SHORT_BAR = 12
"""In fewer cells than this, a bar needs fractions of a cell to tell close scores apart."""


def has_entities(scores: Scores) -> bool:
    return isinstance(scores, ClusterScores)


def title_width(scores: Scores) -> int:
    """The room that a position's name is sure of. Over a mention or an arc, a part would not do."""
    return 16 if isinstance(scores, ClusterScores | ArcScores) else 6


def cell_text(scores: Scores, output: Output, position: int) -> str:
    """A choice under the name of its position. A bare head would read as a word of a scrambled sentence."""
    name = text_along(scores, output, position)
    return scores.choice_in_context(position, name) if isinstance(scores, ArcScores) else name


def trail(
    scores: Scores, output: Output, width: int, in_context: bool = True, last: int | None = None
) -> str:
    """As many of a hypothesis's last choices as fit whole, or just so many `last` ones."""
    positions = range(len(output))[-(last or width) :]
    names = [text_along(scores, output, position) for position in positions]
    if in_context:
        names = list(map(scores.choice_in_context, positions, names, strict=True))
    joint = joint_of(names)
    text = ""
    for position, name in zip(reversed(positions), reversed(names), strict=True):
        longer = name + joint + text if text else name
        if width_of(longer) + (2 if position and not last else 0) > width:
            return f"… {text}" if text else clip(name, width)
        text = longer
    return text


def contrasting(scores: Scores, outputs: Sequence[Output]) -> Callable[[Output, int], str]:
    """Names for rivals of one length: the last choice, after the latest earlier one that they disagree on."""
    earlier_positions = reversed(range(len(outputs[0]) - 1))
    disputed = next((at for at in earlier_positions if len({one[at] for one in outputs}) > 1), None)

    def earlier(output: Output) -> str:
        return "" if disputed is None else trail(scores, output[: disputed + 1], 24, last=1)

    column = max(width_of(earlier(one)) for one in outputs)

    def name(output: Output, width: int) -> str:
        own = trail(scores, output, width, last=1)
        return clip(f"{earlier(output):<{column}}  then  {own}" if column else own, width)

    return name


def in_columns(scores: Scores, outputs: Sequence[Output]) -> tuple[str, Callable[[Output, int], str]]:
    """A heading, and names under it, for rivals of one length: the latest choices that they disagree on."""
    last = len(outputs[0]) - 1
    disputed = [at for at in range(last) if len({one[at] for one in outputs}) > 1]
    positions = [*disputed[-1 if has_entities(scores) else -2 :], last]
    titles = [clip(scores.position_name(at), title_width(scores)) for at in positions]
    if has_entities(scores):  # Two bare choices side by side would read as a phrase: "new new".
        titles = [*["earlier"] * (len(titles) - 1), f'"{titles[-1]}"']

    def cell(output: Output, at: int) -> str:
        if not has_entities(scores):
            return cell_text(scores, output, at)
        if at < last:
            return trail(scores, output[: at + 1], 20, last=1)
        return cell_text(scores, output, at) if output[at] else "a new entity"

    widths = [
        max(width_of(title), *(width_of(cell(one, at)) for one in outputs)) + 2
        for title, at in zip(titles, positions, strict=True)
    ]

    def joined(cells: Iterable[str]) -> str:
        return "".join(map(set_cell_size, cells, widths, strict=True)).rstrip()

    return joined(titles), lambda output, width: clip(joined(cell(output, at) for at in positions), width)


def lowest_in_scale(scores: Sequence[float]) -> float:
    """The lowest score that a bar should measure. One that is all but forbidden would flatten the rest."""
    best = max(scores)
    return min(score for score in scores if best - score <= max(_HOPELESS_GAP, abs(best)))


class RowSpacing(NamedTuple):
    pitch: int
    """From the top of one bar to the top of the next."""

    @classmethod
    def filling(cls, height: int, rows: int) -> RowSpacing:
        return cls(max(1, min(4, height // max(1, rows))))

    def draw_bar(self, canvas: Canvas, x: int, y: int, length: int, share: float, style: str) -> None:
        if self.pitch > 2 or length < _SHORT_BAR:
            BarChart(x, length, pitch=self.pitch if self.pitch > 2 else 1).draw_row(
                canvas, y, Bar(share, style)
            )
        else:
            canvas.put(x, y, self.solid * round(share * length), style)

    @property
    def thickness(self) -> int:
        return 1 if self.pitch < 3 else 2

    @property
    def solid(self) -> str:
        """Full blocks on neighbouring lines would merge into one shape."""
        return "█" if self.pitch > 1 else "■"

    @property
    def hollow(self) -> str:
        return "▒" if self.pitch > 1 else "□"

    @property
    def tip(self) -> str:
        return "┃" if self.pitch > 1 else "▸"
