"""The leading hypotheses of a search, each drawn as a tree of its own, one above another."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import width_of
from explorer.drawing.search.hypotheses import HypothesisAt
from explorer.drawing.trees.arcs import Arc, draw_arcs, rows_taken, stack
from explorer.drawing.trees.layout import draw_rule
from explorer.drawing.trees.ranking import Rival, RivalBars
from explorer.drawing.trees.sentence import ParsedSentence, arcs_of

_SIDE_WITH_WORKING, _WIDEST_SIDE, _MOST_TREES, _FIGURED_ARCS, _AIR = 28, 44, 4, 5, 3


class _Exhibit(NamedTuple):
    """One of the trees."""

    rank: int
    row: Rival
    arcs: list[Arc]
    levels: list[int]

    def height(self, rise: int) -> int:
        return rows_taken(max(self.levels), rise) + 1


class Gallery:
    """As many trees as the canvas has room for. With fewer than two, it is of no use and `fits` is false."""

    def __init__(self, canvas: Canvas, parse: ParsedSentence, ranking: RivalBars) -> None:
        self.canvas, self.parse, self.ranking = canvas, parse, ranking
        least = _SIDE_WITH_WORKING if ranking.rows[0].working else 0
        self.side = max(least, min(_WIDEST_SIDE, canvas.width // 4))
        self.exhibits: list[_Exhibit] = []
        if parse.diagram.columns.width > canvas.width - self.side - 2:
            return
        for count in range(_MOST_TREES, 1, -1):
            exhibits = [self._exhibit(row) for row in ranking.shown(count)]
            # A tree with its working is three lines of figures, which need air more than a third tree.
            air = _AIR * count if ranking.rows[0].working and count > 2 else 0
            if self._spare(exhibits, 1) >= air:
                self.exhibits = exhibits
                break

    @property
    def fits(self) -> bool:
        return bool(self.exhibits)

    def _exhibit(self, row: Rival) -> _Exhibit:
        leader = self.ranking.rows[0]
        assert isinstance(row.target, HypothesisAt) and isinstance(leader.target, HypothesisAt)
        arcs = [
            self.parse.scored(*arc, row.style)._replace(heavy=False) for arc in arcs_of(row.target.output)
        ]
        # In a long sentence, the other trees give figures only to the arcs that the first lacks.
        if row is not leader and len(arcs) > _FIGURED_ARCS:
            shared = set(arcs_of(leader.target.output))
            arcs = [arc._replace(labels=()) if arc[:2] in shared else arc for arc in arcs]
        return _Exhibit(
            self.ranking.rows.index(row) + 1, row, arcs, stack(arcs, range(len(self.parse.names)))
        )

    def _spare(self, exhibits: Sequence[_Exhibit], rise: int) -> int:
        """The rows that the trees and the cut leave over."""
        return self.canvas.height - sum(one.height(rise) for one in exhibits) - (1 if self.ranking.cut else 0)

    def draw(self) -> None:
        canvas, count, cut = self.canvas, len(self.exhibits), self.ranking.cut
        rise = 2 if self._spare(self.exhibits, 2) >= 2 * count else 1
        spare, unshown = self._spare(self.exhibits, rise), self.ranking.total - count
        if self.ranking.rows[0].working and unshown > 0 and spare >= count:
            words = f"and {unshown:,} more in the queue, none more promising"
            canvas.put_right(canvas.width, canvas.height - 1, words, "dim")
            spare -= 1
        rules = count - 2 if cut else count - 1
        has_rules = spare >= rules
        padding = (spare - (rules if has_rules else 0)) // count
        y = padding - padding // 2
        for number, exhibit in enumerate(self.exhibits):
            if number and self.exhibits[number - 1].rank <= cut < exhibit.rank:
                canvas.put(0, y, f" ✂ the beam keeps {cut} ".center(canvas.width, "╌"), "bad")
                y += 1
            elif number and has_rules:
                draw_rule(canvas, y, "")
                y += 1
            y += exhibit.height(rise) + (padding - padding // 2 if number else 0)
            self._draw_tree(exhibit, y - 1, rise)
            self._draw_standing(exhibit, y - 1)
            y += padding // 2

    def _draw_tree(self, exhibit: _Exhibit, y: int, rise: int) -> None:
        canvas, columns, style = self.canvas, self.parse.diagram.columns, exhibit.row.style
        (xs,) = columns.lines(canvas.width - self.side - 2)
        draw_arcs(canvas, exhibit.arcs, exhibit.levels, xs, y - 1, -rise)
        for word, x in xs.items():
            has_head = 0 < word <= len(exhibit.arcs)
            columns.draw_word(canvas, word, x, y, style if has_head else "dim", is_boxed=False)
            if word > len(exhibit.arcs) and exhibit.row.working:
                canvas.put(x, y - 1, "?", "accent" if style == "current" else "faint")

    def _draw_standing(self, exhibit: _Exhibit, y: int) -> None:
        """Its rank, its bar and the working behind that, on the rows up to `y`."""
        canvas, row, left = self.canvas, exhibit.row, self.canvas.width - self.side
        if row.working:
            working = (
                row.working if width_of(row.working) <= self.side else row.working.replace("at most ", "≤")
            )
            canvas.put(left, y, working, "" if row.style == "current" else "dim")
            y -= 1
        canvas.put(left, y - 1, f"{exhibit.rank}. {row.note}".rstrip(), row.style, row.target)
        BarChart(left, self.side - 7, "after").draw_row(canvas, y, Bar(row.share, row.style, row.figure))
