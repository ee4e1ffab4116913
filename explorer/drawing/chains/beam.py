"""A beam on the trellis: the few cells at each word that its survivors go through."""

from functools import cache, cached_property

import numpy as np

from engine.core.arrays import FORBIDDEN
from engine.core.scores import Choice, Output
from engine.inference.search.beam_run import BeamCandidate, BeamRun, BeamStep
from explorer.drawing.chains.recurrence import RANKING_HEIGHT, WayRow, Working, listing
from explorer.drawing.chains.search_story import SearchOnTrellis
from explorer.drawing.chains.tables import is_folded
from explorer.drawing.chains.trellis_content import Gauge, LabelNode, TrellisContent, TrellisLink
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import plural
from explorer.drawing.search.ranked_rows import trail

_MOST_LINKS, _NAMED, _PATH_WIDTH, _GAP = 40, 3, 24, 9
_PRUNED_SHOWN = 2
_RULE = "a cell shows the best path that ends in it"


class BeamTrellis(SearchOnTrellis[BeamRun]):
    least_inspector_rows = 0
    method = (
        "At each word, every kept path is extended by every label. "
        "Only the best few stay in the beam; the rest are gone for good."
    )

    def legend_at(self, index: int) -> str:
        if self.run.step(index).phase in ("prune", "finish"):
            return "● kept at that word  ✗ pruned  ━ paths in the beam now"
        return "━ a path in the beam  ○ where it could go next  ▆ score"

    @cached_property
    def _rankings(self) -> dict[int, list[BeamCandidate]]:
        return {}

    def _ranked(self, position: int) -> list[BeamCandidate]:
        """A round's candidates, the survivors and then the best first."""
        if position not in self._rankings:
            made = self.run.rounds[position].candidates
            self._rankings[position] = sorted(made, key=lambda one: (not one.survives, -one.score))
        return self._rankings[position]

    def _best_in(self, cell: Choice) -> BeamCandidate | None:
        return next((one for one in self._ranked(cell.position) if one.output[-1] == cell.choice), None)

    def hypothesis_in(self, index: int, cell: Choice) -> Output | None:
        found = self._best_in(cell) if cell.position <= self.run.step(index).round else None
        return found.output if found else None

    def _labels(self, position: int, here: int) -> list[int]:
        """Of many labels, those in the search are ranked as the beam ranks them."""
        ranked = [one.output[-1] for one in self._ranked(position)] if position <= here else []
        labels = self.kept_labels(position, ranked, self.chain.emissions[position])
        if is_folded(self.chain):
            return [label for label in dict.fromkeys([*ranked, *labels]) if label in labels]
        return labels

    def draw(self, canvas: Canvas, index: int) -> None:
        step = self.run.step(index)
        here = step.round
        decided = here + 1 if step.phase in ("prune", "finish") else here
        paths = [one.output for one in self._ranked(decided - 1) if one.survives] if decided else []
        if step.phase == "finish":
            paths = [self.run.best.output]

        def node(at: Choice) -> LabelNode:
            one = self._best_in(at) if at.position <= here else None
            if one is None:
                return LabelNode()
            if at.position >= decided:
                return LabelNode("○", "", [Gauge(self.shown(one.score), style="accent")])
            count = sum(path[at.position] == at.choice for path in paths)
            if not count and one.survives and at.position < here:
                return LabelNode("●", "good")
            if not count:
                return LabelNode("✗", "dim", [Gauge("pruned")] if at.position == here else [])
            figure = f"{count} kept" if count > 1 else "kept"
            return LabelNode("●", "best", [Gauge(figure)] if at.position == here else [])

        def links(position: int) -> list[TrellisLink]:
            if position > here:
                return []
            if position >= decided:
                moves = dict.fromkeys(one.output[-2:] for one in self._ranked(position)[:_MOST_LINKS])
                return [TrellisLink(before, label, "accent") for before, label in moves]
            moves = dict.fromkeys(path[position - 1 : position + 1] for path in paths[:_MOST_LINKS])
            kept = [TrellisLink(before, label, "best", heavy=True) for before, label in moves]
            return kept + (self._dead_ends(here, paths) if position == here else [])

        scores = np.array([one.score for one in self._ranked(here)])
        content = TrellisContent(
            self._headline(step),
            Choice(here, paths[0][here] if decided > here else -1),
            cache(lambda position: self._labels(position, here)),
            node,
            links,
            max(len("pruned"), len(f"{len(paths)} kept"), self.scale.widest(scores)),
            wanted_gap=_GAP,
            answer=dict(enumerate(paths[0])) if step.phase == "finish" else None,
            opens_all=False,
        )
        self.draw_trellis(canvas, content, self._working(here, decided > here))

    def _dead_ends(self, position: int, kept: list[Output]) -> list[TrellisLink]:
        """The best of the paths that were pruned, where they end in a cell that no kept path does."""
        alive = {path[position] for path in kept}
        lost = [one.output for one in self._ranked(position) if not one.survives][:_PRUNED_SHOWN]
        return [TrellisLink(path[-2], path[-1], "dim", solid=True) for path in lost if path[-1] not in alive]

    def _headline(self, step: BeamStep) -> str:
        held, word = self.run.rounds[step.round], self.word(step.round)
        if step.phase == "finish":
            return "The answer is the best path that the beam kept to the end"
        if step.phase == "prune":
            return f"The beam keeps {len(held.survivors()):,} of {plural(held.size, 'path')} at {word}"
        return f"{plural(held.size, 'path')} reach {word}. Which will the beam keep?"

    def _working(self, position: int, is_decided: bool) -> Working:
        ranked = self._ranked(position)
        kept = [one for one in ranked if one.survives]
        lost = ranked[len(kept) :]

        def row(one: BeamCandidate, remark: str = "", style: str = "") -> WayRow:
            texts = [trail(self.chain, one.output, _PATH_WIDTH), self.shown(one.score)]
            return WayRow(texts, self.scale.length(one.score, ranked[0].score), remark, style)

        def terms(paths: list[BeamCandidate]) -> list[str]:
            return [" ".join(row(one).texts) for one in paths]

        if not is_decided or kept[-1].score == FORBIDDEN:
            best = sorted(ranked, key=lambda one: -one.score)[:RANKING_HEIGHT]
            return Working(_RULE, ways=[row(one) for one in best], is_ranking=True)
        room = RANKING_HEIGHT - 2 if lost else RANKING_HEIGHT
        rows = [row(one, "● kept", "best") for one in kept[:room]]
        if len(kept) > room:
            rows[-1] = row(kept[-1], f"● last of {len(kept):,} kept", "best")
        if lost:
            rows.append(WayRow([], 0.0, f"the other {len(lost):,} cannot come back", "dim"))
            rows += [row(one, f"✗ {one.status.name.lower()}", "dim") for one in lost[:RANKING_HEIGHT]]
        rows[0] = rows[0]._replace(texts=[rows[0].texts[0], f"score {rows[0].texts[1]}"])
        return Working(
            forms=listing("● kept: ", terms(kept[:_NAMED]), len(kept)),
            ways=rows[:RANKING_HEIGHT],
            summary=listing("✗ pruned: ", terms(lost[:_PRUNED_SHOWN]), len(lost)),
            is_ranking=True,
        )
