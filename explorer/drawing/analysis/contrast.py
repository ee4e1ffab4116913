"""Two answers compared, each in its own shape, over what favours one or the other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from engine.analysis.judging import beats
from engine.core.case import Case
from engine.core.chain_scores import ChainScores
from engine.core.class_scores import ClassScores
from engine.core.run import first_difference
from engine.core.scores import Output
from explorer.drawing.analysis.balance import SIDE_STYLES, draw_balance
from explorer.drawing.analysis.class_lanes import ClassLanes
from explorer.drawing.analysis.explain import (
    gap_part,
    selected_score,
    shown_gap,
)
from explorer.drawing.analysis.grounds import Grounds, by_move, grounds_of
from explorer.drawing.analysis.image_lanes import ImageLanes
from explorer.drawing.analysis.lanes import BOXED_HEIGHT, Lane, Lanes
from explorer.drawing.analysis.path_lanes import PathLanes
from explorer.drawing.analysis.shaped_lanes import Band, ShapedLanes
from explorer.drawing.analysis.shapes import shaped_lanes
from explorer.drawing.primitives.canvas import Canvas, Row, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import score_text, width_of, wrap
from explorer.drawing.scene import Notice
from explorer.drawing.story import Story
lazy from explorer.drawing.analysis.missed import missed_mentions
lazy from explorer.drawing.analysis.one_node import NodeAmongNeighbours
lazy from explorer.drawing.analysis.passage import Passage, passage_of

_TALL, _TALLEST, _LEAST_FOR_BALANCE, _FOR_PASSAGE = 24, 36, 5, 4

_MOST_REASONS, _MOST_UNDER_ROWS, _WIDEST_GAP, _SHORT_NAME = 6, 8, 3, 14


class Side(NamedTuple):
    name: str
    output: Output
    score: float


@dataclass(eq=False)
class ContrastStory(Story):
    case: Case
    headline: str
    style: str
    sentence: str
    found: Side
    wanted: Side | None
    probabilities: bool
    on_enter: dict[str, Any] | None = None
    advice: str = ""
    """What would help."""
    pins: Sequence[int] | None = None
    """The positions that the user has pinned, if the wanted answer is the user's."""
    bans: Sequence[int] = ()
    """The positions at which the user has banned the found answer's choice."""
    keys: str = ""
    """What the notice of it says can be done next."""
    marks_wrong: bool = True
    """Whether the choices that only the found answer has are mistakes."""
    is_audit: bool = False
    """The found answer is from the user's own decoder, so every score in which it differs matters."""

    has_brief_inspector = True

    def __post_init__(self) -> None:
        scores = self.case.scores
        self.sides = [self.found] + ([self.wanted] if self.wanted else [])
        outputs = one, other = self.found.output, self.sides[-1].output
        self.differing = [at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b]
        self.lanes = Lanes(scores, outputs)
        self.shaped = shaped_lanes(scores, outputs[: len(self.sides)])
        if isinstance(scores, ClassScores) and len(scores):
            self.shaped = ClassLanes(self.case, scores, outputs)
        self.grounds = grounds_of(self.case, one, other)
        if self.is_audit and isinstance(scores, ChainScores):
            self.shaped = PathLanes(scores, outputs, self.probabilities)
            self.grounds = by_move(scores, one, other)
        self.enlarged: tuple[PathLanes, Grounds] | None = None
        """With no features to tell of, a large screen has room to spell out two paths."""
        if isinstance(scores, ChainScores) and self.differing and not (self.case.explain or self.shaped):
            self.enlarged = PathLanes(scores, outputs, self.probabilities), by_move(scores, one, other)
        self.passage: Passage | NodeAmongNeighbours | None = None
        """What the answers are about, to go over them."""
        self.missed = None
        if self.shaped or not isinstance(scores, ChainScores):
            self.least_inspector_rows = 0
            self.passage = passage_of(self.case, outputs, self.differing)
            self.missed = missed_mentions(self.case) if self.on_enter else None

    def legend_at(self, index: int) -> str:
        return "  ".join(key for key in self._keys() if key)

    def _keys(self) -> list[str]:
        if self.missed:
            return ["underlined: the mentions that were found"]
        meanings = {}
        if self.pins is not None:
            meanings["⊘"] = "your ban" if self.bans else ""
            meanings["⚑"] = "your pin" if self.pins else ""
            meanings["◆"] = "changed to obey you" if set(self.differing) - set(self.pins) else ""
        elif self.marks_wrong and self.found.output != self.sides[-1].output:
            meanings["✗"] = "wrong" if self.shaped else "a wrong choice"
        glyphs = {
            self.shaped.glyph_of(mark) if self.shaped else mark: text for mark, text in meanings.items()
        }
        return [
            self.shaped.legend if self.shaped else "",
            *(f"{glyph} {text}" for glyph, text in glyphs.items() if glyph and text),
            "Enter shows where it went wrong" if self.on_enter else "",
        ]

    def __len__(self) -> int:
        return 1

    def draw(self, canvas: Canvas, index: int) -> None:
        lanes = [
            Lane(side.name, style, side.output, partial(self._mark, side), [self._result(side)])
            for side, style in zip(self.sides, SIDE_STYLES, strict=False)
        ]
        if self.missed and canvas.height > 3:
            self._draw_stacked(canvas, self.missed.bands(canvas.width, canvas.height - 1))
        elif self.shaped and (bands := self._bands(canvas, self.shaped, self.grounds, lanes)):
            self._draw_stacked(canvas, bands)
        elif self.enlarged and canvas.height >= _TALLEST and self.enlarged[0].can_be_large(canvas.width):
            self._draw_stacked(canvas, self._bands(canvas, *self.enlarged, lanes))
        else:
            self._draw_in_rows(canvas, lanes)

    def _mark(self, side: Side, at: int) -> str:
        differs = self.found.output[at : at + 1] != self.sides[-1].output[at : at + 1]
        if self.pins is None:
            return "✗" if differs and self.marks_wrong and side is self.found else ""
        if side is self.found:
            return "⊘" if at in self.bans else ""
        if at in self.pins:
            return "⚑"
        return "◆" if differs else ""

    def _bands(self, canvas: Canvas, shaped: ShapedLanes, grounds: Grounds, lanes: list[Lane]) -> list[Band]:
        """The passage, the answers and the balance. There are none if the answers do not fit."""
        is_tall, count = canvas.height >= _TALL, len(grounds.parts)
        rows = min(_MOST_REASONS, count + 1 if count > 1 else count)
        if isinstance(shaped, ImageLanes) and not is_tall:
            rows = min(rows, 2)
        least = 2 * rows + 1 if is_tall else min(_LEAST_FOR_BALANCE, rows + 1)
        room = canvas.height - 1 - (least if count else 0)
        most_for_passage = _FOR_PASSAGE + 2 if is_tall else _FOR_PASSAGE
        left = room - (self.passage.rows_in(canvas.width, most_for_passage) if self.passage else 0)
        # The answers leave some rows for the passage and for gaps, if they can.
        rooms = [left - (4 if is_tall else 2), left - 1, room]
        answers = next(filter(None, (shaped.rows_in(lanes, canvas.width, one) for one in rooms)), 0)
        if not answers:
            return []
        bands: list[Band] = [(answers, partial(shaped.draw, lanes=lanes))]
        if self.passage:
            passage = self.passage.rows_in(canvas.width, min(room - answers - 1, most_for_passage))
            bands.insert(0, (passage, self.passage.draw))
        spare = canvas.height - 1 - sum(height + 1 for height, _ in bands if height) - 1
        balance = 2 * rows + 1 if 2 * rows + 1 <= spare else max(least, min(rows + 1, spare))
        return [*bands, (balance if count else 0, partial(self._draw_balance, grounds=grounds, most=rows))]

    def _draw_stacked(self, canvas: Canvas, bands: list[Band]) -> None:
        """Under the headline, with the spare rows between them."""
        bands = [band for band in bands if band[0]]
        spare = canvas.height - 1 - sum(rows for rows, _ in bands)
        # A lone spare row goes over the last band. Of more, the first that is left goes under the headline.
        turns = [len(bands) - 1, *range(len(bands) - 1)] if spare > 1 else list(range(len(bands)))
        gaps = [min(_WIDEST_GAP, (spare + turn) // len(bands)) for turn in turns]
        y = (spare - sum(gaps)) // 2
        canvas.put_centred(0, canvas.width, y, self.headline, f"{self.style} bold")
        for (rows, draw), gap in zip(bands, gaps, strict=True):
            draw(pane := canvas.child(canvas.width, rows))
            canvas.paste(pane, 0, y + 1 + gap)
            y += gap + rows

    def _draw_in_rows(self, canvas: Canvas, lanes: list[Lane]) -> None:
        is_large = canvas.height >= _TALL
        pitch = BOXED_HEIGHT + 1 if is_large else 1
        pitch += 1 if 12 < canvas.height < _TALL else 0
        below_headline = 1 if canvas.height > 12 else 0
        # The headline takes the row that the lanes leave over their words.
        height = 2 + pitch * len(self.sides)
        under = below_headline + height + (1 if is_large or (pitch == 1 and canvas.height > 10) else 0)
        wanted = under + (2 * min(_MOST_UNDER_ROWS, len(self.grounds.parts) + 1) + 1) + 1
        top = max(0, canvas.height - wanted) // 2
        pane = canvas.child(canvas.width, height, scrolls=True)
        width = max(sum(width_of(text) for text, _ in lane.results[0]) for lane in lanes)
        one, other = self.found.output, self.sides[-1].output
        self.lanes.draw(
            pane, lanes, pitch, 0 if one == other else first_difference(one, other), results=("score", width)
        )
        canvas.paste(pane, 0, top + below_headline)
        canvas.put_centred(0, canvas.width, top, self.headline, f"{self.style} bold")
        self._draw_balance(balance := canvas.child(canvas.width, canvas.height - top - under), self.grounds)
        canvas.paste(balance, 0, top + under)

    def _draw_balance(self, canvas: Canvas, grounds: Grounds, most: int = _MOST_UNDER_ROWS) -> None:
        if not self.wanted or not grounds.parts:
            return
        names, scores = [self.found.name, self.wanted.name], self.case.scores
        if isinstance(self.shaped, ClassLanes) and len(self.differing) == 1:
            at = self.differing[0]
            classes = [scores.choice_name(at, side.output[at]) for side in self.sides]
            names = classes if max(map(width_of, classes)) <= _SHORT_NAME else names
        total = self._gap.value if self._gap else 0.0
        draw_balance(canvas, grounds, (names[0], names[1]), total or 0.0, self.probabilities, most)

    def _result(self, side: Side) -> Row:
        is_higher = beats(side.score, min(one.score for one in self.sides))
        score = score_text(side.score, self.probabilities)
        if self.shaped is None or isinstance(self.shaped, ClassLanes | PathLanes):
            return [(score, "bold"), (" ◀ higher" if is_higher else "", "bold" if self.shaped else "best")]
        return [(f"score {score}", "bold" if is_higher else "")]

    def narrate(self, index: int) -> str:
        return self.sentence

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := selected_score(self.case, selected, self.probabilities):
            return panel
        # The picture has the heaviest reasons already, so they are only this panel's details.
        line = Part(self.advice, details=self.gap_panel.parts)
        return Panel("what would help", [line], self.probabilities) if self.advice else self.gap_panel

    @cached_property
    def _gap(self) -> Part | None:
        one, other = self.found, self.sides[-1]
        printed = shown_gap(one.score, other.score, self.probabilities)
        return gap_part(self.case, f"lead of {one.name} over {other.name}", one.output, other.output, printed)

    @cached_property
    def gap_panel(self) -> Panel:
        other = self.sides[-1]
        if not math.isfinite(self.found.score + other.score):
            return Panel("the difference", [Part("One of these answers is not allowed, so it has no score.")])
        return Panel("the difference", [self._gap], self.probabilities) if self._gap else Panel("", [])

    def activate(self, target: Target) -> dict[str, Any] | None:
        return self.on_enter

    def notice(self) -> Notice:
        return Notice(wrap(self.sentence + self.keys, 400)[0], self.gap_panel if self.grounds.parts else None)
