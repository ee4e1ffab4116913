"""Exhaustive search on the trellis: the path being tried, the best so far, and a list of the last few."""

from dataclasses import replace

from engine.core.arrays import FORBIDDEN
from engine.core.run import Result, first_difference
from engine.inference.search.exhaustive import ExhaustiveRun
from explorer.drawing.chains.paths import TRAIL_STYLES, paths_content
from explorer.drawing.chains.recurrence import WayRow, Working
from explorer.drawing.chains.search_story import SearchOnTrellis
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import plural
from explorer.drawing.search.ranked_rows import trail

_TRAILS, _PATH_WIDTH = len(TRAIL_STYLES), 30
_SHORTEST = 0.1


class ExhaustiveTrellis(SearchOnTrellis[ExhaustiveRun]):
    legend = "◆ being tried  ✗ tried just before  ● best so far"
    kept_when_folded, least_inspector_rows = 5, 0
    method = (
        "It scores every path from end to end, and remembers the best. "
        "That cannot miss, but each further word multiplies the work."
    )

    def draw(self, canvas: Canvas, index: int) -> None:
        step, count = self.run.step(index), len(self.run.totals)
        tried, best = step.tried, max(step.leader, step.tried, key=lambda one: one.score)
        if index == count:
            headline = f"The best of all {plural(count, 'path')}"
            content = paths_content(self, headline, step.position, best.output, best.output)
            self.draw_trellis(canvas, content, Working("", [f"it scores {self.shown(best.score)}"]))
            return
        earlier = [self.run.structure(one) for one in reversed(range(max(0, index - _TRAILS), index))]
        turned = first_difference(tried.output, earlier[0].output) if earlier else 0
        headline = f"Trying every path in turn: {index + 1:,} of {plural(count, 'path')}"
        if not index:
            headline = f"Which of {plural(count, 'path')} is best? Try them all, one by one"
        # Trails that part at the last word fan out from one node. Any others would be a tangle.
        trails = [one for one in earlier if one.output[:-1] == tried.output[:-1]]
        content = paths_content(self, headline, turned, tried.output, best.output, trails)
        content = replace(content, answer=None)
        self.draw_trellis(canvas, content, self._working(index, tried, step.leader, earlier))

    def _working(self, index: int, tried: Result, leader: Result, earlier: list[Result]) -> Working:
        scores = [one.score for one in (tried, leader, *earlier) if one.score > FORBIDDEN] or [0.0]
        top, low = max(scores), min(scores)

        def length(score: float) -> float:
            """Scores may be of either sign, so the bars start a little below the lowest."""
            if self.probabilities or score == FORBIDDEN or top == low:
                return self.scale.length(score, top)
            return _SHORTEST + (1 - _SHORTEST) * (score - low) / (top - low)

        def row(name: str, result: Result, style: str) -> WayRow:
            texts = [name, trail(self.chain, result.output, _PATH_WIDTH), self.shown(result.score)]
            return WayRow(texts, length(result.score), style=style)

        form = f"this path scores {self.shown(tried.score)}"
        rows = [row("this path", tried, "current")]
        rows += [row("" if back else "just before", one, "dim") for back, one in enumerate(earlier)]
        if tried.score > leader.score:
            form += f", more than {self.shown(leader.score)}: a new best"
            rows.append(row("the best until now", leader, "good"))
        elif index:
            form += f", which does not beat {self.shown(leader.score)}"
            rows.append(row("the best so far", leader, "best"))
        return Working("the numbers are this path's score as it adds up", [form], ["", "path", "score"], rows)
