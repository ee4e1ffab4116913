"""One round of a beam search as bars: its candidates in rank order, with a cut after the K that are kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.core.scores import Output
from engine.inference.search.beam_run import BeamCandidate, BeamRun, BeamStep, Status
from explorer.drawing.primitives.canvas import Canvas, window
from explorer.drawing.primitives.text import width_of
from explorer.drawing.search.beam_tree import kept_mark
from explorer.drawing.search.hypotheses import HypothesisAt, proportions
from explorer.drawing.search.ranked_rows import RowSpacing

_MOST_KEPT, _MOST_PRUNED, _MOST_UNDECIDED = 12, 3, 8
_LOOKS = {
    Status.KEPT: ("●", "accent"),
    Status.FINISHED: ("✓", "good"),
    Status.PRUNED: ("✗", "dim"),
    Status.MERGED: ("≈", "series5"),
}


@dataclass
class RoundRanking:
    canvas: Canvas
    run: BeamRun
    step: BeamStep
    path: Output
    """The hypothesis to pick out, and to keep in view."""
    name: Callable[[Output, int], str]
    """A hypothesis, in at most so many cells."""
    shown: Callable[[float], str]
    rank_sign: str = ""

    def __post_init__(self) -> None:
        self.round = self.run.rounds[self.step.round]
        self.is_cut = self.step.phase in ("prune", "finish")
        self.ranked = sorted(self.round.candidates, key=lambda one: -one.score)

    def draw(self) -> None:
        heading = "this round, best first" if self.is_cut else "candidates"
        self.canvas.put(0, 0, heading, "dim")
        self.canvas.put_right(
            self.canvas.width, 0, "score so far" if self.canvas.width > 35 else "score", "dim"
        )
        if self.is_cut:
            self._draw_cut()
        else:
            self._draw_families()

    def _draw_families(self) -> None:
        """Before the cut: the best few, with the best successor of every hypothesis, family by family."""
        room = self.canvas.height - 2
        count = max(1, min(room, _MOST_UNDECIDED))
        eldest: dict[Output, BeamCandidate] = {}
        for one in self.ranked:
            eldest.setdefault(one.output[:-1], one)
        wanted = dict.fromkeys([*self.ranked[:2], *eldest.values(), *self.ranked[:count]])
        places = {parent: place for place, parent in enumerate(eldest)}
        listed = sorted([*wanted][:count], key=lambda one: (places[one.output[:-1]], -one.score))
        spacing = RowSpacing.filling(room, len(listed))
        top = min(2, spacing.pitch)
        if rest := self.round.size - len(listed):
            y = min(self.canvas.height - 1, top + len(listed) * spacing.pitch)
            self.canvas.put(0, y, f"○ {rest:,} more", "dim")
        self._draw_rows({one: top + row * spacing.pitch for row, one in enumerate(listed)}, spacing)

    def _draw_cut(self) -> None:
        """Selecting a count of those that are left out brings the next of them into view."""
        canvas, kept = self.canvas, self.round.survivors()
        pruned = [one for one in self.ranked if one.status == Status.PRUNED]
        room = canvas.height - 3
        above = max(2, min(_MOST_KEPT, room - 1 if pruned else room))
        shown_kept = self._in_view(kept, above if len(kept) <= above else above - 1)
        slots = min(above, len(kept))
        shown_pruned = self._in_view(pruned, max(1, min(_MOST_PRUNED, room - slots)))
        spacing = RowSpacing.filling(room - 1, slots + len(shown_pruned))

        top = min(2, spacing.pitch)
        y = top + slots * spacing.pitch
        rows = {one: top + row * spacing.pitch for row, one in enumerate(shown_kept)}
        rows |= {one: y + top + row * spacing.pitch for row, one in enumerate(shown_pruned)}
        self._draw_rows(rows, spacing)

        if rest := len(kept) - len(shown_kept):
            canvas.put(0, y - spacing.pitch, f"● {rest:,} more kept", "accent", _after(shown_kept, kept))
        if pruned:
            words = f"╌╌ cut: the beam keeps {self.run.settings.beam:,} "
            canvas.put(0, y, words.ljust(canvas.width, "╌"), "bad bold")
            y = min(canvas.height - 1, y + top + len(shown_pruned) * spacing.pitch)
        rest = self.round.size - self.round.merged - len(kept) - len(shown_pruned)
        counts = [f"✗ {rest:,} more pruned"] if rest else []
        counts += [f"≈ {self.round.merged:,} merged"] if self.round.merged else []
        if counts:
            canvas.put(0, y, "  ".join(counts), "dim", _after(shown_pruned, pruned))

    def _in_view(self, ranked: list[BeamCandidate], room: int) -> list[BeamCandidate]:
        focus = next((row for row, one in enumerate(ranked) if one.output == self.path), 0)
        first = window(focus, len(ranked), room)
        return ranked[first : first + room]

    def _look(self, one: BeamCandidate) -> tuple[str, str]:
        is_known = self.is_cut or (self.step.phase == "merge" and one.status == Status.MERGED)
        mark, style = _LOOKS[one.status] if is_known else ("○", "")
        if self.is_cut and one.status == Status.KEPT:
            mark = kept_mark(self.round, one.output, self.rank_sign)
        if self.step.phase == "finish" and one.output == self.run.best.output:
            mark = "★"
        return mark, "best" if one.output == self.path else style

    def _draw_rows(self, rows: dict[BeamCandidate, int], spacing: RowSpacing) -> None:
        canvas = self.canvas
        digits = max(width_of(self.shown(one.score)) for one in rows)
        names = {one: self.name(one.output, (canvas.width - digits - 4) * 3 // 4) for one in rows}
        left = max(map(width_of, names.values())) + 3 + len(self.rank_sign)
        length = canvas.width - left - digits - 1
        for (one, y), share in zip(rows.items(), proportions([one.score for one in rows]), strict=True):
            mark, style = self._look(one)
            canvas.put(
                0, y, f"{mark:<{1 + len(self.rank_sign)}} {names[one]}", style, HypothesisAt(one.output)
            )
            canvas.put_right(canvas.width, y, self.shown(one.score), style)
            spacing.draw_bar(canvas, left, y, length, share, style or "accent")


def _after(shown: Sequence[BeamCandidate], ranked: Sequence[BeamCandidate]) -> HypothesisAt | None:
    following = ranked[ranked.index(shown[-1]) + 1 :] if shown else ()
    return HypothesisAt(following[0].output) if following else None
