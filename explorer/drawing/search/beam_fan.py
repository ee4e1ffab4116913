"""A round of beam search before it is decided: each hypothesis fans out into its candidates, unranked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from engine.core.scores import Output
from engine.inference.search.beam_run import BeamCandidate, BeamRun, BeamStep, Status
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.text import clip, width_of
from explorer.drawing.search.beam_tree import kept_mark
from explorer.drawing.search.hypotheses import HypothesisAt, proportions, spread
from explorer.drawing.search.ranked_rows import RowSpacing, trail

_MOST_LISTED, _WIDEST_PARENT = 8, 38
_ALIKE = 0.8
"""If every bar would be longer than this, they are measured from the lowest score."""
_NUMBER_ROOM = 3
"""Before each candidate, for the number of its option."""


@dataclass
class CandidateFan:
    canvas: Canvas
    run: BeamRun
    step: BeamStep
    """The step that decides."""
    asked: Sequence[BeamCandidate]
    name: Callable[[Output, int], str]
    """A hypothesis, in at most so many cells."""
    shown: Callable[[float], str]
    marks_kept: bool = False
    """Outside a question, those that will be kept stand out, and each is named by its last choice alone."""

    def __post_init__(self) -> None:
        held = self.run.rounds[self.step.round]
        is_merging = self.step.phase != "prune"
        rivals = [one for one in held.candidates if is_merging or one.status != Status.MERGED]
        ranked = sorted(rivals, key=lambda one: -one.score)
        room = min(_MOST_LISTED, self.canvas.height - 2)
        places = sorted(map(ranked.index, self.asked))
        first = window((places[0] + places[-1] + 1) // 2, len(ranked), room)
        listed = [*dict.fromkeys([*self.asked, *ranked[first : first + room]])][: max(room, len(self.asked))]
        self.listed = sorted(listed, key=lambda one: (one.output[:-1], one.output))
        if self.marks_kept:  # The order is no secret, so the best come first.
            parents = list(dict.fromkeys(one.output[:-1] for one in ranked))
            self.listed.sort(key=lambda one: (parents.index(one.output[:-1]), -one.score))
        self.higher = min(map(ranked.index, listed))
        self.lower = held.size - (0 if is_merging else held.merged) - self.higher - len(listed)

    def draw(self) -> None:
        canvas = self.canvas
        families = {
            parent: list(family) for parent, family in groupby(self.listed, lambda one: one.output[:-1])
        }
        room = canvas.height - (2 if self.higher or self.lower else 1)
        spacing = RowSpacing.filling(room - len(families), len(self.listed))
        gap = 1 if len(self.listed) + len(families) <= room else 0
        reserved = min(canvas.width * 2 // 5, _WIDEST_PARENT) if self.marks_kept else canvas.width // 5
        parents = {parent: self.name(parent, reserved) if parent else "start" for parent in families}
        names = {one: self._candidate_name(one) for one in self.listed}
        kept = [one.output for one in self.run.rounds[self.step.round].survivors() if self.marks_kept]
        box_end = max(map(width_of, parents.values())) + 4
        reach = max(2, canvas.width // (26 if self.marks_kept else 14))
        fork = box_end + reach
        left = fork + reach + _NUMBER_ROOM + (2 if self.marks_kept else 1)
        bars = left + max(map(width_of, names.values())) + 2
        length = canvas.width - bars - max(width_of(self.shown(one.score)) for one in self.listed) - 1

        top = max(0, room - len(self.listed) * spacing.pitch - gap * len(families)) // 2
        shares = dict(zip(self.listed, proportions([one.score for one in self.listed]), strict=True))
        are_alike = self.marks_kept and min(shares.values()) > _ALIKE
        self._draw_headings(top, left, bars, are_alike)
        if are_alike:
            shares = dict(zip(self.listed, spread([one.score for one in self.listed]), strict=True))
        least = min(map(len, families.values()))
        y = top + 1 + gap
        for parent, family in families.items():
            rows = range(y, y + len(family) * spacing.pitch, spacing.pitch)
            middle = (rows[0] + rows[-1]) // 2
            is_boxed = (least if self.marks_kept else len(family)) * spacing.pitch >= 3
            if is_boxed:
                canvas.box(0, middle - 1, box_end, 3, "accent")
            end = canvas.put(2, middle, parents[parent], "bold")
            for one, row in zip(family, rows, strict=True):
                start = box_end - 1 if is_boxed else end + 1
                canvas.line([(start, middle), (fork, middle), (fork, row), (fork + reach, row)], "accent")
                canvas.put(fork + reach, row, "▶", "accent")
                style = "accent"
                if one.output in kept:
                    style = "best"
                    canvas.put_right(
                        left - 1, row, kept_mark(self.run.rounds[self.step.round], one.output, "#"), style
                    )
                elif self.marks_kept:
                    style = "dim"
                canvas.put(left, row, names[one], style if kept else "bold", HypothesisAt(one.output))
                canvas.put(bars, row, "▏" if kept else "", style)
                spacing.draw_bar(canvas, bars, row, length, shares[one], style)
                figure = self.shown(one.score)
                canvas.put(bars + round(shares[one] * length) + 1, row, figure, style if kept else "")
            y = rows.stop + gap
        left_out = {"higher": self.higher, "lower": self.lower}
        if told := [f"{count:,} {word}" for word, count in left_out.items() if count]:
            text = clip(f"not shown: {' and '.join(told)}", canvas.width - left)
            canvas.put(left, min(y - gap, canvas.height - 1), text, "dim")

    def _candidate_name(self, one: BeamCandidate) -> str:
        if self.marks_kept:
            return trail(self.run.scores, one.output, self.canvas.width // 3, last=1)
        return self.name(one.output, self.canvas.width // 4)

    def _draw_headings(self, y: int, left: int, bars: int, are_alike: bool) -> None:
        canvas, scores, number = self.canvas, self.run.scores, self.step.round
        kept = "kept"
        if number and scores.has_fixed_length:
            kept = f'kept at "{scores.position_name(number - 1)}"'
        canvas.put(0, y, clip(kept if number else "", left - 2), "dim")
        end = canvas.put(left, y, "candidates", "dim")
        x, words = max(bars, end + 3), "score so far: higher is better"
        if are_alike:
            words = "score (bars zoomed in)"
        canvas.put(x, y, words if x + len(words) <= canvas.width else "score so far", "dim")
