"""The k best paths, one to a step, with where each leaves the best."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from engine.core.hmm_scores import HMMScores
from engine.core.run import first_difference
from engine.core.scores import Choice
from engine.inference.chain.viterbi import ViterbiRun
from explorer.drawing.analysis.aligned import Aligned
from explorer.drawing.analysis.explain import output_part, selected_score, shown_gap
from explorer.drawing.chains.chain_story import ChainStory
from explorer.drawing.chains.paths import paths_content
from explorer.drawing.chains.recurrence import slim_bar
from explorer.drawing.chains.tables import fits_on_paper
from explorer.drawing.chains.trellis_content import LabelNode, TrellisContent
from explorer.drawing.primitives.canvas import Canvas, Target, window
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import gap_text, percent, plural

_ROWS_LISTED, _HEIGHT_WITH_TRELLIS = 10, 28
_RANK, _FIGURES = 5, 16


@dataclass(eq=False)
class KBestPathsStory(ChainStory[ViterbiRun]):
    log_partition: float
    legend = "◆ this path  * where it differs from the best"
    least_inspector_rows = 2

    def __len__(self) -> int:
        return len(self.run.results)

    @cached_property
    def aligned(self) -> Aligned:
        return Aligned(self.chain, [result.output for result in self.run.results])

    @cached_property
    def _listed(self) -> int:
        """A long HMM's trellis has numbers of its own, its times, and so it lists fewer."""
        is_numbered = isinstance(self.chain, HMMScores) and not fits_on_paper(self.chain)
        return min(len(self), _ROWS_LISTED - 2 if is_numbered else _ROWS_LISTED)

    def _parting(self, index: int) -> int:
        """The first position at which a path differs from the best one."""
        if not index:
            return 0
        return first_difference(self.run.results[index].output, self.run.best.output)

    def draw(self, canvas: Canvas, index: int) -> None:
        headline = f"The {plural(len(self), 'best path')}, and how likely each is"
        top = 1
        if canvas.height >= _HEIGHT_WITH_TRELLIS:
            top = canvas.height - self._listed - 2
            upper, path = canvas.child(canvas.width, top - 1, scrolls=True), self.run.results[index].output
            headline += f": path {index + 1} beside the best" if index else ""
            content = paths_content(self, headline, self._parting(index), path, self.run.best.output)
            self.draw_trellis(upper, self._named_paths(content, index), None)
            canvas.paste(upper, 0, 0, scrolls=True)
        else:
            canvas.put_centred(0, canvas.width, 0, headline, "bold")
        ranking = canvas.child(min(canvas.width, max(78, self.aligned.starts[-1] + 60)), canvas.height - top)
        self._draw_ranking(ranking, index, selectable=top == 1)
        canvas.paste(ranking, (canvas.width - ranking.width) // 2, top)

    def _named_paths(self, content: TrellisContent, index: int) -> TrellisContent:
        """Each path has its name under the last of its nodes that is not on the other."""
        path, best = self.run.results[index].output, self.run.best.output
        last = max((at for at, label in enumerate(path) if label != best[at]), default=len(path) - 1)
        names = {Choice(last, path[last]): f"path {index + 1}", Choice(last, best[last]): "the best"}

        def node(at: Choice) -> LabelNode:
            return content.node(at)._replace(remark=names.get(at, ""))

        note = "a number is the path's score up to that word"
        return replace(content, node=node, answer=None, note=note, note_style="dim")

    def _draw_ranking(self, canvas: Canvas, index: int, selectable: bool) -> None:
        length, best = canvas.width // 5, self.run.best
        bars = canvas.width - length - _FIGURES // 2
        words = canvas.child(bars - _FIGURES // 2 - 1, canvas.height)
        focus = self.cell_of(canvas.selected) or Choice(self._parting(index), 0)
        columns = self.aligned.columns(_RANK, words.width - _RANK, focus.position, spreading=4)
        self.aligned.draw_names(words, 0, columns)
        canvas.put_right(bars - 2, 0, "score", "dim")
        canvas.put(bars, 0, "probability", "dim")
        count = min(self._listed, canvas.height - 1)
        first = window(index, len(self), count)
        for y, rank in enumerate(range(first, first + count), 1):
            output, score = self.run.results[rank]
            style = "current" if rank == index else ""
            words.put(0, y, f"{'◆' if rank == index else ' '}{rank + 1:>2}", style or "dim")
            same, different = (
                ("", style or ("dim" if rank else "best")),
                ("*", "marker" if style else "series1"),
            )
            looks = [same if a == b else different for a, b in zip(output, best.output, strict=True)]
            self.aligned.draw_output(
                words, y, columns, output, looks.__getitem__, selectable and rank == index
            )
            canvas.put_right(bars - 2, y, self.shown(score), style or "dim")
            end = canvas.put(bars, y, slim_bar(math.exp(score - best.score), length), style or "accent")
            canvas.put(end + 1, y, percent(math.exp(score - self.log_partition)), style)
        canvas.paste(words, 0, 0)

    def narrate(self, index: int) -> str:
        output, score = self.run.results[index]
        share = percent(math.exp(score - self.log_partition))
        if not index:
            return f"The best path has {share} of the probability. Step on to see the readings that lost."
        changed = sum(a != b for a, b in zip(output, self.run.best.output, strict=True))
        at, gap = self._parting(index), shown_gap(self.run.best.score, score, self.probabilities)
        return (
            f"Path {index + 1} has {self.name(at, output[at])}, "
            f"differs at {plural(changed, 'word')} and scores "
            f"{gap_text(gap, self.probabilities)} less: "
            f"probability {share}."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        score = output_part(self.case, *self.run.results[index], "score")
        text = "A path's score is made of how well each label fits its word, and follows the label before."
        whole = Panel(f"path {index + 1}", [Part(text, details=[score])], self.probabilities)
        return selected_score(self.case, selected, self.probabilities) or whole

    def chapter(self, index: int) -> object:
        return index

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        return self.run.source, "rank"
