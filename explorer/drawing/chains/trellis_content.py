"""What one step shows on the trellis, whatever the size of the screen."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.core.scores import Choice, Output


class Gauge(NamedTuple):
    """A number that a node holds."""

    figure: str
    length: float = 0.0
    """Of its bar, from 0 to 1, where the word is drawn as a bar chart."""
    style: str = ""
    symbol: str = ""
    """Written before it, such as its name where a node holds several."""


class LabelNode(NamedTuple):
    """One label at one word."""

    glyph: str = " "
    style: str = "faint"
    gauges: Sequence[Gauge] = ()
    weight: float | None = None
    """How deeply it is shaded, from 0 to 1."""
    result: Gauge | None = None
    """What its gauges come to together."""
    remark: str = ""
    """Only a large node has room for it."""


class Spoke(NamedTuple):
    label: int
    style: str
    heavy: bool = False
    notes: Sequence[str] = ()
    """Written on it, in ever shorter forms."""
    captions: Sequence[str] = ()
    """What its note is, in a form for each of the note's. It goes under the line."""


class Fan(NamedTuple):
    """The ways between one node and the labels of a neighbouring word, which is what a step works on."""

    hub: Choice
    position: int
    """Of that neighbour."""
    spokes: Sequence[Spoke]
    """The most important last."""
    notes: Sequence[str] = ()
    """Written where the spokes have joined, in a form for each form of theirs."""
    backwards: bool = False
    """Whether its arrow points left."""
    captions: tuple[str, str] = ("", "")
    """What the spokes' notes and its own are, for when their forms are too short to say."""
    hub_captions: Sequence[str] = ()
    """As a spoke's, for its own note."""
    joint: str = ""
    """The sign where its spokes join."""

    @property
    def gap(self) -> int:
        """The position to the right of it."""
        return max(self.hub.position, self.position)

    def without_captions(self) -> Fan:
        """For nodes that are too low to have rows over and under each line."""
        return self._replace(spokes=[spoke._replace(captions=()) for spoke in self.spokes], hub_captions=())


class TrellisLink(NamedTuple):
    previous: int
    label: int
    style: str = "dim"
    heavy: bool = False
    backwards: bool = False
    """Whether its arrow points at the word before."""
    solid: bool = False
    """A light link is otherwise dotted."""


def path_link(
    path: Output, position: int, style: str = "best", heavy: bool = True, backwards: bool = False
) -> list[TrellisLink]:
    """The link of a path into a position, if it has one there."""
    if not 0 < position < len(path):
        return []
    return [TrellisLink(path[position - 1], path[position], style, heavy, backwards)]


@dataclass(frozen=True)
class TrellisContent:
    """Labels, nodes and links are asked for only in the visible columns."""

    headline: str
    focus: Choice
    """Its label is -1 while the step is about a whole word."""
    labels: Callable[[int], Sequence[int]]
    """Those that a word shows, equally many for all words. The others are folded."""
    node: Callable[[Choice], LabelNode]
    links: Callable[[int], Sequence[TrellisLink]]
    """The links into a position, the most important last."""
    figure_width: int
    opened: Collection[int] = ()
    """The words whose numbers the step uses. The others' show only if they are few and there is room."""
    fans: Sequence[Fan] = ()
    gauge_count: int = 1
    symbol_width: int = 0
    has_bars: bool = False
    """Whether the word in focus is drawn as a bar chart."""
    answer: Mapping[int, int] | None = field(default_factory=dict)
    """The label to write under each word. With None, no row is kept for them."""
    answer_style: str = "best"
    note: str = ""
    """Under the nodes, on the right."""
    note_style: str = "bold"
    opens_all: bool = True
    """False if no other word's nodes have anything to show."""
    wanted_gap: int = 0
    """The width that its links need between two words, to be told apart."""
