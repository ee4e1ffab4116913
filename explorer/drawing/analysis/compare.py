"""Several decoders' paths through one chain, as a race, a word at a step."""

import math
from functools import partial

from engine.analysis.compare import Comparison
from engine.analysis.judging import beats
from engine.core.case import Case
from engine.core.scores import Output
from explorer.drawing.analysis.aligned import choice_text
from explorer.drawing.analysis.comparison import ComparisonStory
from explorer.drawing.analysis.explain import selected_score, shown_gap
from explorer.drawing.analysis.lanes import Lane, Lanes
from explorer.drawing.chains.arithmetic import Arithmetic
from explorer.drawing.primitives.canvas import Canvas, Row, Target
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, gap_text, score_text

_WIDEST_PITCH, _MOST_TOTALS = 8, 24
_RESULT_WIDTH = 21


class CompareStory(ComparisonStory):
    legend = "◆ not the final winner's choice  under each: the score so far"

    def __init__(self, case: Case, comparison: Comparison, probabilities: bool) -> None:
        super().__init__(case, comparison, probabilities)
        self.lanes = Lanes(case.scores, [*self.outputs, case.gold or ()])

    def _so_far(self, output: Output, position: int) -> float:
        return sum(map(self.case.scores.value, self.case.scores.cells(output[: position + 1])))

    def draw(self, canvas: Canvas, index: int) -> None:
        is_last, best, parting = index == len(self) - 1, self.winner.run.best.output, self.comparison.parting
        focus = parting if is_last and parting is not None else index
        reach = _MOST_TOTALS // len(self.entries)

        def mark(output: Output, at: int) -> str:
            return "" if output[at : at + 1] == best[at : at + 1] else "◆"

        def total(output: Output, at: int) -> str:
            is_near = len(self) <= reach or abs(at - focus) < reach // 2
            return score_text(self._so_far(output, at), self.probabilities) if is_near else ""

        bars = 4 if canvas.width < 100 else 20
        results = [self._result(number, bars) for number in range(len(self.entries))]
        if not is_last:
            results = self._standings(index, _RESULT_WIDTH + bars, 1 if canvas.height < 30 else 2)
        lanes = [
            Lane(name, series(number), output[: index + 1], partial(mark, output), result, length=len(output))
            for number, (name, output, result) in enumerate(
                zip(self.names, self.outputs, results, strict=True)
            )
        ]
        lanes = [lane._replace(under=partial(total, lane.output)) for lane in lanes]
        if self.case.gold is not None and canvas.height > 3 + len(lanes):
            lanes.append(Lane("right", "", self.case.gold, lambda at: ""))
        heading = "score, gap to the best" if self.comparison.is_exact else "score, gap to the best here"
        width = max(len(heading), _RESULT_WIDTH + bars)
        top = 1 if canvas.height < 20 else 3
        # The right answer's lane has nothing under it.
        room = canvas.height - top - 2 + (1 if len(lanes) > len(self.entries) else 0)
        pitch = max(1, min(_WIDEST_PITCH, room // len(lanes)))
        spare = max(0, room - pitch * len(lanes)) // 2
        canvas.put_centred(0, canvas.width, spare + top // 2, self._headline(index), "bold")
        pane = canvas.child(canvas.width, canvas.height - top - spare, scrolls=True)
        self.lanes.draw(
            pane,
            lanes,
            pitch,
            focus,
            results=(heading if is_last else "score so far", width),
            current=-1 if is_last else index,
            parting=parting if parting is not None and parting <= index else None,
        )
        canvas.paste(pane, 0, top + spare)

    def _headline(self, index: int) -> str:
        noun = self.case.scores.structure_noun
        if 0 < index < len(self) - 1:
            totals = self._totals(index)
            leaders = [
                name for name, one in zip(self.names, totals, strict=True) if not beats(max(totals), one)
            ]
            if len(leaders) < len(totals):
                who = f"{' and '.join(leaders)} {'is' if len(leaders) == 1 else 'are'}"
                return f"A race to the best {noun}: {who} ahead so far. Will it last?"
        if index < len(self) - 1:
            return f"One input, one model: which decoder finds the best {noun}?"
        return self.outcome()

    def _result(self, number: int, bars: int) -> list[Row]:
        entry = self.entries[number]
        gap = shown_gap(self.comparison.best_score, entry.score, self.probabilities)
        score = score_text(entry.score, self.probabilities)
        outcome: Row = [(f"{score}  ", "bold"), ("✓ the best", "best")]
        if not math.isfinite(gap):
            outcome = [(f"✗ no valid {self.case.scores.structure_noun}", "bad")]
        elif self.comparison.search_error(entry):
            outcome[1] = (f"✗ {gap_text(gap, self.probabilities)} less", "bad bold")
        most = max(one.run.work for one in self.entries) or 1
        length = round(bars * entry.run.work / most)
        return [
            outcome,
            [
                (("▆" * length or "▏"), series(number)),
                (f" {entry.run.work:,} scores read", "dim"),
            ],
        ]

    def _totals(self, index: int) -> list[float]:
        return [self._so_far(output, index) for output in self.outputs]

    def _standings(self, index: int, width: int, thickness: int) -> list[list[Row]]:
        totals = self._totals(index)
        top, standings = max(totals), []
        for number, total in enumerate(totals):
            place = ("ahead", "best") if beats(top, min(totals)) else ("level", "dim")
            if beats(top, total):
                place = (
                    f"{gap_text(shown_gap(top, total, self.probabilities), self.probabilities)} behind",
                    "",
                )
            length = round(width * Arithmetic(self.probabilities).length(total, top))
            figures: Row = [(f"{score_text(total, self.probabilities)}  ", "bold"), place]
            standings.append([figures, *[[("█" * length or "▏", series(number))]] * thickness])
        return standings

    def narrate(self, index: int) -> str:
        scores, parting, is_last = self.case.scores, self.comparison.parting, index == len(self) - 1
        if len(self.entries) == 1:
            return self.without_rivals()
        if not is_last and (parting is None or index < parting):
            everyone = "both" if len(self.entries) == 2 else f"all {len(self.entries)}"
            return f"Up to {scores.place(index)}, {everyone} decoders' answers are the same."
        if parting is None:
            return self.agreement()
        if index == parting and not is_last:
            return f"They part at {scores.place(index)}: {self._choices(parting)}."
        parted = f"They parted at {scores.place(parting)}, where {self._choices(parting)}."
        if not is_last:
            return f"{parted} Only the final score counts."
        outcome = f"{' and '.join(self.losers)} missed the best score" if self.losers else "their answers tie"
        return f"{parted} In the end {outcome}."

    def _choices(self, position: int) -> str:
        takers: dict[str, list[str]] = {}
        for name, entry in zip(self.names, self.entries, strict=True):
            taken = entry.run.best.output[position : position + 1]
            text = choice_text(self.case.scores, position, taken[0]) if taken else "nothing"
            takers.setdefault(clip(text, 16) if text.isalnum() else f'"{clip(text, 16)}"', []).append(name)
        return "; ".join(f"{' and '.join(names)} took {text}" for text, names in takers.items())

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := selected_score(self.case, selected, self.probabilities):
            return panel
        if index == len(self) - 1:
            return self.gap_panel or Panel("time taken", [*self.troubles(), *self.times()])
        scores, parts = self.case.scores, []
        for name, output in zip(self.names, self.outputs, strict=True):
            before = self._so_far(output, index - 1) if index else 0.0
            gain = shown_gap(self._so_far(output, index), before, self.probabilities)
            parts.append(Part(f"{name}, with {choice_text(scores, index, output[index])}", gain))
        return Panel(f"what {scores.place(index)} adds to each score", parts, self.probabilities)
