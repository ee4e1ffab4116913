"""Top-K selection at work: a round's candidates as bars, compared and swapped until the best stand first."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

import numpy as np

from engine.core.arc_scores import ArcScores
from engine.core.case import Case
from engine.core.chain_scores import ChainScores
from engine.core.cluster_scores import ClusterScores
from engine.core.run import first_difference
from engine.core.scores import Output
from engine.core.text_scores import TextScores
from engine.inference.search.beam_run import BeamCandidate, BeamRound, BeamRun, Status
from engine.inference.search.selection import heap_select, quicksort_front, select, sift_down
from explorer.drawing.generation.prose import END
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, clip_start, number, plural
from explorer.drawing.search.heap_rows import OTHER_ROWS, HeapRows
from explorer.drawing.search.hypotheses import HypothesisAt, draw_headline
from explorer.drawing.search.ranked_rows import contrasting, has_entities, in_columns, trail
from explorer.drawing.search.selection_bars import SelectionBars, candidate_name
from explorer.drawing.search.selection_replay import SelectionMoment, replayed
from explorer.drawing.search.sketch import Sketch
from explorer.drawing.story import Move, MoveOption, Story

METHODS = ("sort", "quickselect", "heap")
# As many candidates as have a column each on a narrow screen.
_MOST_CANDIDATES, _MOST_ROUNDS = 72, 60
_WIDTH_FOR_PARENTS = 110
_HOW = {
    "heap": (
        "The first {k} slots are a heap with the weakest on top, at the left. "
        "A candidate need only beat that one."
    ),
    "quickselect": (
        "Each candidate is compared with a pivot. The side that cannot hold the top {k} is left unsorted."
    ),
    "sort": "A full sort puts every candidate in order, though only the first {k} matter.",
}
_HEADLINES = {
    "heap": "A heap holds the best {k} so far of {candidates}",
    "quickselect": "Quickselect narrows down to the best {k} of {candidates}",
    "sort": "A full sort orders all of {candidates}, to keep {k}",
}


def _rivals(beam_round: BeamRound) -> list[BeamCandidate]:
    """The candidates that are drawn, in the order they were made: of many, the best."""
    rivals = [one for one in beam_round.candidates if one.status != Status.MERGED]
    best = set(sorted(rivals, key=lambda one: -one.score)[:_MOST_CANDIDATES])
    return [one for one in rivals if one in best]


def _quoted_text(text: TextScores, output: Output, width: int) -> str:
    ending = f" {END}" if text.has_ended(output) else ""
    return f'"{clip_start(text.output_text(output).strip(), width - 2 - len(ending))}"{ending}'


class TopKStory(Story):
    """For each round: the candidates as they come, a step for each comparison, and the outcome."""

    legend = "a bar is a candidate's score  ┈ the score to beat"

    def __init__(self, case: Case, run: BeamRun, sketch: Sketch | None = None) -> None:
        self.case, self.run, self.method, self.k = case, run, run.settings.selection, run.settings.beam
        self.sketch = sketch.over_ranking() if sketch else None
        self.has_rows = self.method == "heap" and not isinstance(run.scores, ChainScores)
        if self.has_rows:
            self.legend, self.least_inspector_rows = "a longer bar is a higher score", 0
        self.rivals = list(map(_rivals, run.rounds[:_MOST_ROUNDS]))
        self._comparisons = lru_cache(None)(self._counted)
        self._moments = lru_cache(2)(lambda chapter: replayed(self.rivals[chapter], self.k, self.method))
        steps = (self._comparisons(chapter, self.method) + 2 for chapter in range(len(self.rivals)))
        self.starts = [0, *accumulate(steps)]

    def _counted(self, chapter: int, method: str) -> int:
        return select(np.array([one.score for one in self.rivals[chapter]]), self.k, method).comparisons

    def __len__(self) -> int:
        return self.starts[-1]

    def chapter(self, index: int) -> int:
        return bisect_right(self.starts, index) - 1

    def _moment(self, index: int) -> SelectionMoment:
        chapter = self.chapter(index)
        return self._moments(chapter)[index - self.starts[chapter]]

    def _made(self, index: int) -> int:
        """The comparisons of this round, up to a step."""
        chapter = self.chapter(index)
        return min(index - self.starts[chapter], self._comparisons(chapter, self.method))

    def _name(self, one: BeamCandidate) -> str:
        scores = self.run.scores
        if not scores.has_fixed_length:
            return f'"{candidate_name(scores, one)}"'
        return trail(scores, one.output, 40, last=1) if self.has_rows else candidate_name(scores, one)

    def draw(self, canvas: Canvas, index: int) -> None:
        self._draw(canvas, index, self._moment(index))

    def draw_question(self, canvas: Canvas, index: int) -> None:
        moment = self._moment(index)
        self._draw(canvas, index, moment._replace(pair=moment.pair[:1]))

    def _draw(self, canvas: Canvas, index: int, moment: SelectionMoment) -> None:
        if self.has_rows:
            self._draw_rows(canvas, index, moment)
            return
        held, scores, count = self.run.rounds[self.chapter(index)], self.run.scores, len(moment.slots)
        k, place = min(self.k, count), clip(scores.position_name(len(moment.slots[0].output) - 1), 12)
        candidates = f'{plural(count, "candidate")} for "{place}"'
        if count < held.size - held.merged:
            candidates = f"a shortlist of {count} from {held.size - held.merged:,}"
        top = draw_headline(canvas, _HEADLINES[self.method].format(k=k, candidates=candidates))
        rival = "the pivot: "
        if self.method == "heap":
            rival = "the weakest in the heap: " if moment.pair and moment.pair[0] >= k else ""
        pane = canvas.child(canvas.width, canvas.height - top, scrolls=True)
        SelectionBars(pane, scores, moment, k, rival, self.method == "heap", self._outcome(moment)).draw()
        canvas.paste(pane, 0, top, scrolls=True)

    def _draw_rows(self, canvas: Canvas, index: int, moment: SelectionMoment) -> None:
        scores, (slots, pair, _) = self.run.scores, moment
        k, is_over = min(self.k, len(slots)), index + 1 in self.starts
        doing = "Each newcomer has only to beat the weakest"
        if pair and pair[0] < k:
            doing = "The heap compares two, to find its weakest"
        top = draw_headline(canvas, f"Keep the best {k} of {plural(len(slots), 'candidate')}. {doing}")
        shown, heading = slots[pair[0] if pair else 0].output, ""
        note: str | None = None
        name: Callable[[Output, int], str] = partial(trail, scores)
        if isinstance(scores, TextScores):
            canvas.put(0, top, f'Each goes on from "{clip_start(scores.prompt, canvas.width - 22)}"', "dim")
            top, name = top + 2, partial(_quoted_text, scores)
        elif canvas.width >= _WIDTH_FOR_PARENTS and isinstance(scores, ArcScores | ClusterScores):
            name = contrasting(scores, [one.output for one in slots])
        elif isinstance(scores, ArcScores):
            name, note = partial(trail, scores, last=1), self._parting(moment)
        elif canvas.width < _WIDTH_FOR_PARENTS:
            (heading, name), note = in_columns(scores, [one.output for one in slots]), ""
        if self.sketch and canvas.height >= k + OTHER_ROWS + self.sketch.rows[0] + 2:
            if not isinstance(scores, ArcScores):  # An arc is named in its row, and these pictures are not.
                self.sketch.caption = (
                    "The newcomer (▶) says:" if pair and pair[0] >= k else "One of them says:"
                )
            top = self.sketch.draw(canvas, top, shown, len(shown) - 1)
        # Pink is an entity's colour.
        weakest = "series1" if isinstance(scores, ClusterScores) else "series3"
        pane = canvas.child(canvas.width, canvas.height - top)
        HeapRows(
            pane, moment, k, name, is_over, note, heading, weakest, bool(heading) and has_entities(scores)
        ).draw()
        canvas.paste(pane, 0, top)

    def _parting(self, moment: SelectionMoment) -> str:
        """The earlier choice in which a newcomer differs from the weakest that is kept, if any."""
        if not moment.pair or moment.pair[0] < self.k:
            return ""
        own, weakest = moment.slots[moment.pair[0]].output, moment.slots[0].output
        at = first_difference(own, weakest)
        if at >= len(own) - 1:
            return ""
        return f"(unlike the weakest, it has: {trail(self.run.scores, own[: at + 1], 40, last=1)})"

    def _outcome(self, moment: SelectionMoment) -> str:
        if len(moment.pair) < 2 or (self.method == "heap" and moment.pair[0] < self.k):
            return ""
        one, other = (moment.slots[slot].score for slot in moment.pair)
        if one == other:
            return " ties"
        if self.method == "heap":
            return " is higher: ◀ it goes in" if one > other else " is lower: rejected"
        return " is higher: ◀ it goes left" if one > other else " is lower: it stays"

    def narrate(self, index: int) -> str:
        slots, pair, _ = self._moment(index)
        k, made = min(self.k, len(slots)), self._made(index)
        if index + 1 in self.starts:
            return (
                f"After {plural(made, 'comparison')} the best {k} of {len(slots)} stand first, in order. "
                f"All three methods end with the same {k}."
            )
        if not pair:
            how = _HOW[self.method].format(k=k)
            return how.replace(", at the left", "") if self.has_rows else how
        one, other = (slots[slot] for slot in pair)
        first, second = (f"{self._name(each)} ({number(each.score)})" for each in (one, other))
        if self.has_rows and pair[0] >= k:  # Their last choices alone may be the same.
            scored = f"The newcomer scores {number(one.score)}, and the weakest kept {number(other.score)}."
            return f"{scored} So the newcomer {'takes its place' if one.score > other.score else 'is out'}."
        if one.score == other.score:
            return f"{first} ties with {second}. The one that came earlier wins."
        wins = one.score > other.score
        verb = "beats" if wins else "loses to"
        if self.method != "heap":
            aside = " Neither can be kept, but a sort orders them too." if self._is_wasted(index) else ""
            return (
                f"{first} {verb} the pivot, {second}, so it {'goes left' if wins else 'stays right'}.{aside}"
            )
        if pair[0] < k:
            return f"The heap puts itself in order: {first} {verb} {second}."
        return f"{first} {verb} the weakest kept, {second}, so it {'takes that place' if wins else 'is out'}."

    def _is_wasted(self, index: int) -> bool:
        """Whether the top K are in order already."""
        return self._moment(index).ranges[0].end >= self.k

    def facts(self, index: int) -> dict[str, float | str]:
        return {f"{method} comparisons": self._comparisons(self.chapter(index), method) for method in METHODS}

    def inspect(self, index: int, selected: Target | None) -> Panel:
        rivals = self.rivals[self.chapter(index)]
        counts = {method: self._comparisons(self.chapter(index), method) for method in METHODS}
        parts = [
            Part(f"{method} ◀" if method == self.method else method, count, shown=f"{count:,}")
            for method, count in counts.items()
        ]
        if self.has_rows:
            line = ", ".join(f"{method} {count:,}" for method, count in counts.items())
            parts = [Part(f"By each method: {line}.")]
        parts += [
            Part(f"selected: {self._name(one)}", one.score, style="accent")
            for one in rivals
            if HypothesisAt(one.output) == selected
        ]
        parts.append(Part("Press o to choose another method.", style="dim"))
        return Panel(f"comparisons in all, to find the top {self.k} of {len(rivals)}", parts)

    def status(self, index: int) -> str:
        return f"{self.method}: {plural(self._made(index), 'comparison')} so far"

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        if self.method != "heap":
            return (quicksort_front,), "compare"
        pair = self._moment(index).pair
        within_heap = bool(pair) and pair[0] < self.k
        return (heap_select, sift_down), "sift" if within_heap else "compare"

    def move(self, index: int) -> Move | None:
        slots, pair, _ = self._moment(index)
        if self.method != "heap" or not pair or pair[0] < self.k or self.k < 2:
            return None
        kept = sorted(slots[: self.k], key=lambda one: one.output)
        options = [
            MoveOption(
                HypothesisAt(one.output),
                f"{self._name(one)} {number(one.score)}",
                one.score == slots[0].score,
                f"The heap's top is the weakest that it holds, at {number(slots[0].score)}. "
                "Only that one can be pushed out.",
            )
            for one in kept
        ]
        return Move(
            f"Next comes {self._name(slots[pair[0]])} at {number(slots[pair[0]].score)}. "
            "Which kept candidate must it beat?",
            options,
        )
