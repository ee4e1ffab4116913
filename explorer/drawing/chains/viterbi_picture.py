"""Viterbi on the trellis: the ways into one cell, the back-pointers that it keeps, and the backtrace."""

from collections.abc import Sequence
from functools import cached_property

from engine.core.arrays import FORBIDDEN
from engine.core.hmm_scores import HMMScores
from engine.core.scores import Choice, Output
from engine.inference.chain.viterbi import ViterbiRun
from explorer.drawing.chains.arithmetic import is_tied
from explorer.drawing.chains.chain_story import ChainStory
from explorer.drawing.chains.hmm_words import with_own_words
from explorer.drawing.chains.recurrence import Working, best_first, shortening
from explorer.drawing.chains.trellis_content import (
    Fan,
    Gauge,
    LabelNode,
    Spoke,
    TrellisContent,
    TrellisLink,
    path_link,
)


class ViterbiPicture:
    def __init__(self, story: ChainStory[ViterbiRun], columns: Sequence[Sequence[int]]) -> None:
        self.story, self.run, self.chain, self.scale = story, story.run, story.chain, story.scale
        self.columns = columns

    @cached_property
    def figure_width(self) -> int:
        return self.scale.widest(self.run.chart)

    def is_filled(self, run_step: int, cell: Choice) -> bool:
        return cell.position * len(self.chain.labels) + cell.choice <= run_step

    def prefix(self, cell: Choice) -> Output:
        """The best path that ends in a cell."""
        labels = [cell.choice]
        for position in range(cell.position, 0, -1):
            labels.append(int(self.run.backpointer[position, labels[-1]]))
        return tuple(reversed(labels))

    def filling(self, headline: str, run_step: int, cell: Choice, asking: bool = False) -> TrellisContent:
        """A cell with its ways in. When `asking`, neither its score nor its best way shows."""
        path = self.prefix(cell) if self.run.chart[cell] > FORBIDDEN and not asking else ()

        is_hmm = isinstance(self.chain, HMMScores)

        def pointer(at: Choice) -> str:
            return f"◂ {'came from ' if is_hmm else ''}{self.chain.labels[self.run.backpointer[at]]}"

        def node(at: Choice) -> LabelNode:
            if at == cell:
                now = LabelNode(
                    "◆", "current", [Gauge("?" if asking else self.scale.shown(self.run.chart[at]))]
                )
                has_pointer = is_hmm and at.position and not asking and self.run.chart[at] > FORBIDDEN
                return now._replace(remark=pointer(at)) if has_pointer else now
            if not self.is_filled(run_step, at):
                return LabelNode()
            found = self._node(at, path[at.position : at.position + 1] == (at.choice,), run_step)
            if at.position and at.position == cell.position and self.run.chart[at] > FORBIDDEN:
                # The fan takes the place of this word's back-pointers.
                return found._replace(remark=pointer(at))
            return found

        def links(position: int) -> list[TrellisLink]:
            if asking and position == cell.position - 1:
                # The options' numbers go here.
                return []
            return self._pointers(run_step, position) + path_link(path, position)

        fans = [self._ways_in(cell, asking)] if cell.position else []
        opened = (cell.position - 1, cell.position)
        return TrellisContent(
            headline, cell, self.columns.__getitem__, node, links, self.figure_width, opened, fans
        )

    def _ways_in(self, cell: Choice, asking: bool) -> Fan:
        scale, before, ways = self.scale, cell.position - 1, self.run.ways_in(*cell)
        moves, winner = self.chain.transitions_into(cell.position)[:, cell.choice], self.run.backpointer[cell]
        spokes = []
        for label in self.columns[before]:
            if ways[label] == FORBIDDEN:
                continue
            move, named = scale.applied(moves[label]), scale.named("transition", moves[label])
            total = scale.equals([self.run.chart[before, label], moves[label]])
            if asking:
                spokes.append(Spoke(label, "", notes=[named, move]))
                continue
            verdict = " tie" if is_tied(ways[label], ways[winner]) else ""
            verdict = " best" if label == winner else verdict
            plain, tight = f"{move} {total}", f"{move}{total}".replace(" ", "")
            notes = [f"{named} {total}{verdict}", plain + verdict, plain, tight, tight]
            spokes.append(Spoke(label, "best" if label == winner else "dim", label == winner, notes))
        emission = scale.named("emission", self.chain.emissions[cell])
        brief = scale.applied(self.chain.emissions[cell]).replace(" ", "")
        notes = [emission, brief, ""] if asking else [emission, emission, brief, brief, ""]
        spokes.sort(key=lambda one: one.heavy)
        fan = Fan(cell, before, spokes, notes, captions=("transition", "emission"))
        if asking or not isinstance(self.chain, HMMScores):
            return fan
        # Its captions name the factors, so its notes need not.
        spokes = [one._replace(notes=one.notes[1:]) for one in spokes]
        product = f"{scale.shown(ways[winner])} {scale.applied(self.chain.emissions[cell])}"
        return with_own_words(
            fan._replace(spokes=spokes, notes=[product, product, brief, ""]), self.chain, scale
        )

    def tracing(self, headline: str, first: int, focus: Choice, asking: bool = False) -> TrellisContent:
        """The full trellis, with the best path from its end back to the word `first`."""
        path = self.run.best.output

        def node(at: Choice) -> LabelNode:
            found = self._node(at, at.position >= first and path[at.position] == at.choice, len(self.run))
            return found._replace(glyph="◆", style="current") if at == focus and first else found

        def links(position: int) -> list[TrellisLink]:
            if asking and position < first:
                return []
            traced = path_link(path, position, backwards=True) if position > first else []
            return self._pointers(len(self.run), position) + traced

        answer = dict(enumerate(path[first:], first))
        return TrellisContent(
            headline, focus, self.columns.__getitem__, node, links, self.figure_width, answer=answer
        )

    def _node(self, cell: Choice, on_path: bool, run_step: int) -> LabelNode:
        """It is shaded against the best that its word has yet."""
        filled, score = run_step + 1 - cell.position * len(self.chain.labels), float(self.run.chart[cell])
        weight = self.scale.weight(score, float(self.run.chart[cell.position, :filled].max()))
        glyph, style = ("●", "best") if on_path else (" ", "")
        return LabelNode(glyph, style, [Gauge(self.scale.shown(score))], weight)

    def _pointers(self, run_step: int, position: int) -> list[TrellisLink]:
        cells = (Choice(position, label) for label in self.columns[position])
        return [
            TrellisLink(int(self.run.backpointer[cell]), cell.choice, backwards=True)
            for cell in cells
            if self.is_filled(run_step, cell) and self.run.chart[cell] > FORBIDDEN
        ]

    def recurrence(self, cell: Choice, asking: bool = False) -> Working:
        (position, label), chain, scale = cell, self.chain, self.scale
        name, emission = f"v({chain.labels[label]})", float(chain.emissions[cell])
        emitted = scale.named("emission", emission)
        if not position:
            start = float(chain.start[label])
            form = f"{name} = {scale.shown(start)} start {emitted} {scale.equals([start, emission])}"
            return Working("v is the score of the best path that ends in a cell", [form])
        rule = f"best score v = max(v before {scale.times} transition) {scale.times} emission"
        ways = self.run.ways_in(*cell)
        if ways.max() == FORBIDDEN:
            return Working(rule, [f"{name} = {scale.shown(FORBIDDEN)}: no way leads here"])
        if asking:
            return Working(rule, [f"{name} = the best way in {emitted} = ?"])
        listed = best_first(list({int(self.run.backpointer[cell]), *self.columns[position - 1]}), ways)
        terms, count = [scale.shown(ways[one]) for one in listed], int((ways > FORBIDDEN).sum())
        after = f" {emitted} {scale.equals([float(ways.max()), emission])}"
        return Working(rule, shortening(f"{name} = max", terms, count, after))

    def ending(self) -> Working:
        """The choice of the last label, where the backtrace starts."""
        chain, scale, last = self.chain, self.scale, self.run.chart[-1]
        totals, parts = last + chain.end, [last, chain.end] if chain.end.any() else [last]
        listed = best_first(self.columns[-1], totals)
        terms = [scale.term(chain.labels[one], [float(part[one]) for part in parts]) for one in listed]
        after, count = f" = {scale.shown(self.run.best.score)}", int((totals > FORBIDDEN).sum())
        ending = f" {scale.times} end" if chain.end.any() else ""
        rule = f"the best path's score = max(v in the last column{ending})"
        return Working(rule, shortening("best path = max", terms, count, after))
