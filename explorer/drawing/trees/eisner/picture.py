"""The frames of Eisner's algorithm: the goal, two spans joined into one, and a span taken apart."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.inference.tree.spans import COMPLETE, INCOMPLETE, Item
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, plural, width_of
from explorer.drawing.trees.arcs import Arc, draw_arcs, rows_taken, stack
from explorer.drawing.trees.eisner.chart_map import GOAL, NOW, PARTS, USED, Brick, ChartMap
from explorer.drawing.trees.eisner.shapes import DEPENDENT, SpanShape, WordRow
from explorer.drawing.trees.eisner.spans import (
    KINDS,
    STYLES,
    ScoredSplit,
    Spanning,
    Spans,
    Split,
    Stretch,
    stretch_of,
)
from explorer.drawing.trees.layout import draw_rule

_MARGIN = 8
"""Columns for the label beside each tier."""
_UNDER_SPLIT = 3
"""The words, the captions and a blank row."""
_TALLEST, _LEVELS_HELD, _MOST_HELD = 8, 4, 10
_SPLITS_SHOWN, _SPLIT_ROWS, _VERDICT_WIDTH, _MOST_SPLITS = 3, 3, 8, 4
_RIVAL_ROWS = _SPLITS_SHOWN * _SPLIT_ROWS + 3
_WIDTH_FOR_MAP, _WIDTH_FOR_RIVALS, _HEIGHT_FOR_RIVALS = 66, 104, 24
_HEIGHT_FOR_ARROW = 15
_KEY = (
    (COMPLETE, 0.0, "a head, at the tall end, with words that hang from it"),
    (INCOMPLETE, DEPENDENT, "an arc, whose low end may still gain words"),
)


class _Term(NamedTuple):
    text: str
    style: str = ""
    target: Spanning | None = None


class SpanPicture:
    """One frame. `index` is the last step whose span is in the chart."""

    def __init__(self, spans: Spans, canvas: Canvas, index: int) -> None:
        self.spans, self.parse, self.canvas, self.index = spans, spans.parse, canvas, index
        self.is_roomy = canvas.width >= _WIDTH_FOR_RIVALS and canvas.height >= _HEIGHT_FOR_RIVALS
        self.side = 0
        """Columns on the right for the map and, under it in a roomy pane, the rival splits.

        Beside a join the map waits until a place in it is selected. A small pane has it only then, and
        beside the goal.
        """
        if self.is_roomy:
            self.side = canvas.width * 2 // 5
            self.map = ChartMap(spans, self.side - 4, canvas.height - _RIVAL_ROWS - 1)
        else:
            self.map = ChartMap(spans, max(24, canvas.width * 2 // 7), canvas.height - 1)
            if canvas.width >= _WIDTH_FOR_MAP and (not index or isinstance(canvas.selected, Stretch)):
                self.side = self.map.width + 1

    def draw_goal(self) -> None:
        canvas, top = self.canvas, self.spans.top
        row = self._words(top[1:])
        key_rows = max(1, min(4, canvas.height // 9))
        gap = 1 if canvas.height > 10 else 0
        key_height = len(_KEY) * (key_rows + gap)
        rows = max(1, min(2 * _TALLEST, canvas.height - key_height - 2))
        y = max(0, (canvas.height - rows - key_height - 2) // 2)
        row.shape(top).draw(canvas, y + rows - 1, rows, "faint")
        row.shape(top).inscribe(canvas, y + rows - 1, rows, "", "dim")
        row.draw(canvas, y + rows, dict.fromkeys(row.xs, "bold"))
        canvas.put_centred(
            row.left, row.width, y + rows + 1, "the goal: one complete span from ROOT", "current"
        )
        if self.map.height <= rows + 3:
            self._draw_map(-1, {stretch_of(top): GOAL}, y, rows + 2)
        size = 2 + 6 * key_rows
        x = max(0, (canvas.width - size - 66) // 2)
        for number, (kind, low, meaning) in enumerate(_KEY, 1):
            base = y + rows + 1 + number * (key_rows + gap)
            SpanShape(x, x + size - 1, 1.0, low).draw(canvas, base, key_rows, STYLES[kind])
            end = canvas.put(x + size + 1, base, f"{KINDS[kind]}: ", f"{STYLES[kind]} bold")
            canvas.put(end, base, clip(meaning, canvas.width - end))

    def draw_joining(self, item: Item) -> None:
        """The two parts, the sum that joins them, the span that they make, and its arcs."""
        canvas, splits = self.canvas, self.spans.splits(item)
        row, room = self._words(_words_of(item, splits[:1])), canvas.height
        rise = 2 if room >= _HEIGHT_FOR_RIVALS else 1
        # Between the tiers goes the sum and, if there is room, the parts' own words and an arrow.
        is_airy = room >= _HEIGHT_FOR_ARROW
        between = 3 + rise if is_airy else 1
        fixed = between + 1
        kept = min(6, max(3, room - 4))  # For the shapes, the arrowheads and a blank row under the headline.
        levels = max(
            0, min(_LEVELS_HELD, self.parse.diagram.levels, room - fixed - kept - (2 if is_airy else 0))
        )
        held = rows_taken(levels, rise)
        rows = max(1, min(_TALLEST, (room - fixed - held) // 2))
        top = max(0, (room - fixed - held - 2 * rows + 1) // 2)
        upper = top + rows - 1
        lower = upper + between + rows
        marks = {}
        if splits:
            best = splits[0].split
            self._draw_parts(row, best, upper, rows, "pieces")
            marks = self._part_marks(best)
            self._draw_held(row, best, lower + 2, levels, rise)
            self._draw_sum(row, splits, upper + (3 if is_airy else 1))
            if is_airy:
                row.draw(canvas, upper + 1, _within(item, "bold"), selectable=False)
                for y, glyph in enumerate("┃▼"[-rise:], upper + 4):
                    canvas.put(row.shape(item).middle, y, glyph, "bold")
            elif canvas.is_blank(4, upper + 1):
                canvas.put(2, upper + 1, "▼", "bold")
        else:
            canvas.put_centred(row.left, row.width, upper, "no allowed arcs make this span", "bad")
        self._draw_whole(row, item, lower, rows, "current" if splits else "faint")
        marks[stretch_of(item)] = NOW._replace(figure=self.spans.figure(item))
        if self.is_roomy and splits and isinstance(canvas.selected, Stretch):
            self._draw_map(self.index, marks, 0, room - _RIVAL_ROWS - 1)
            self._draw_rivals(splits, room - _RIVAL_ROWS, _RIVAL_ROWS)
        elif self.is_roomy and splits:
            self._draw_rivals(splits, top, room - 2 * top)
        else:
            self._draw_map(self.index, marks, top, lower + held + 2 - top)

    def draw_tracing(self, found: Sequence[Item]) -> None:
        """The last of the `found` spans in its two parts, and beneath it the arcs that they have given."""
        canvas, item = self.canvas, found[-1]
        best = self.spans.splits(item)[:1]
        row = self._words(_words_of(item, best))
        arcs = [
            self.parse.labelled(*one[1:], "current" if one == item else "best")
            for one in found
            if one[0] == INCOMPLETE and one[1] in row.xs and one[2] in row.xs
        ]
        rise = 2 if canvas.height >= _HEIGHT_FOR_RIVALS else 1
        tree_height = min(rows_taken(self.parse.diagram.levels, rise) + 1, canvas.height // 2 + 1)
        rows = max(1, min(_TALLEST + 2, canvas.height - tree_height - _UNDER_SPLIT - rise + 1))
        height = rows + _UNDER_SPLIT + tree_height + rise - 1
        top = max(0, (canvas.height - height) // 2)
        self._draw_parts(row, best[0].split, top + rows - 1, rows, "split")
        row.draw(canvas, top + rows, _within(item, "bold"), selectable=False)
        self._draw_captions(row, best[0].split, top + rows + 1)
        words_y = top + height - 1
        levels = stack(arcs, range(self.spans.length + 1))
        # Of more levels than there is room for, the highest share the top row.
        highest = max(1, (tree_height - 2) // rise)
        draw_arcs(canvas, arcs, [min(level, highest) for level in levels], row.xs, words_y - 1, -rise)
        row.draw(canvas, words_y, {arc.dependent: "best" for arc in arcs})
        canvas.put(0, words_y - 1, "tree", "bold")
        marks = {stretch_of(one): USED for one in found} | self._part_marks(best[0].split)
        self._draw_map(self.index, marks | {stretch_of(item): NOW}, top, height)

    def draw_options(self, options: Sequence[ScoredSplit]) -> None:
        """Each split over the words, with its terms but not their total."""
        canvas, item = self.canvas, options[0].split.item
        sums = [self.spans.terms(split) for split, _ in options]
        side = max(map(width_of, sums)) + 4
        row = WordRow(self.parse.names, _words_of(item, options), 1, canvas.width - side - 1)
        pitch = max(1, min(_TALLEST, (canvas.height - 2) // len(options)))
        y = max(0, (canvas.height - 2 - pitch * len(options)) // 2) - 1
        for (split, _), text in zip(options, sums, strict=True):
            y += pitch
            for shape, part in zip(row.parts(split), split.parts, strict=True):
                shape.draw(canvas, y, max(1, pitch - 1), STYLES[part[0]])
            canvas.put(canvas.width - side + 3, y, text, "bold", split)
        row.draw(canvas, y + 1, _within(item, "bold"))
        caption = f"{KINDS[item[0]]} ?"
        canvas.put(row.centred(row.shape(item).middle, len(caption)), y + 2, caption, "current")

    def _words(self, needed: Collection[int]) -> WordRow:
        return WordRow(self.parse.names, set(needed), _MARGIN, self.canvas.width - _MARGIN - self.side)

    def _draw_map(self, index: int, marks: dict[Stretch, Brick], top: int, height: int) -> None:
        if self.side:
            x = self.canvas.width - (self.side + self.map.width) // 2
            self.map.draw(self.canvas, x, max(0, top + (height - self.map.height) // 2), index, marks)

    def _part_marks(self, split: Split) -> dict[Stretch, Brick]:
        return {
            stretch_of(part): PARTS[part[0]]._replace(figure=self.spans.figure(part)) for part in split.parts
        }

    def _draw_parts(self, row: WordRow, split: Split, base: int, rows: int, label: str) -> None:
        for part, shape in zip(split.parts, row.parts(split), strict=True):
            shape.draw(self.canvas, base, rows, STYLES[part[0]])
            shape.inscribe(self.canvas, base, rows, self.spans.figure(part), STYLES[part[0]])
        self.canvas.put(0, base, label, "bold")

    def _draw_captions(self, row: WordRow, split: Split, y: int) -> None:
        canvas, shapes = self.canvas, row.parts(split)
        left, right = sorted(zip(shapes, split.parts, strict=True), key=lambda one: one[0].middle)
        first, second = (self._caption(part) for _, part in (left, right))
        # The captions stand under their shapes, and push each other apart where those are narrow.
        starts = [left[0].middle - len(first) // 2, right[0].middle - len(second) // 2]
        shortfall = max(0, starts[0] + len(first) + 3 - starts[1])
        size = starts[1] + len(second) + shortfall - starts[0]
        start = row.centred(starts[0] - shortfall // 2 + size // 2, size)
        after = canvas.put(start, y, first, STYLES[left[1][0]], Spanning(left[1]))
        before = canvas.put_right(start + size, y, second, STYLES[right[1][0]], Spanning(right[1]))
        canvas.put((after + before - 1) // 2, y, self.parse.operator, "bold")

    def _draw_whole(self, row: WordRow, item: Item, base: int, rows: int, style: str) -> None:
        row.shape(item).draw(self.canvas, base, rows, style)
        row.shape(item).inscribe(self.canvas, base, rows, self.spans.figure(item), style)
        row.draw(self.canvas, base + 1, _within(item, "bold"))
        self.canvas.put(0, base, "joined", "current")

    def _draw_held(self, row: WordRow, split: Split, foot: int, most_levels: int, rise: int) -> None:
        """The arcs that a span stands for, in the colours of its parts. Inner ones give way if they must."""
        words, item = range(self.spans.length + 1), split.item
        candidates = [self.parse.scored(item[1], item[2], "current")] if item[0] == INCOMPLETE else []
        for part in split.parts:
            candidates += [self.parse.scored(*arc, STYLES[part[0]]) for arc in self.spans.arcs_in(part)]
        arcs: list[Arc] = []
        for arc in candidates:
            is_shown = arc.head in row.xs and arc.dependent in row.xs and len(arcs) < _MOST_HELD
            if is_shown and max(stack([*arcs, arc], words)) <= most_levels:
                arcs.append(arc)
        if arcs:
            draw_arcs(self.canvas, arcs, stack(arcs, words), row.xs, foot, rise)
            self.canvas.put(0, foot + 1, "its arcs", "bold")

    def _caption(self, item: Item) -> str:
        return f"{KINDS[item[0]]} {self.spans.figure(item)}"

    def _draw_sum(self, row: WordRow, splits: Sequence[ScoredSplit], y: int) -> None:
        """The best split's terms in the colours of its shapes. A table's also has the recurrence's max."""
        spans, parse, (best, *losers) = self.spans, self.parse, (split for split, _ in splits)
        first, second = (
            _Term(spans.figure(one), STYLES[one[0]], Spanning(one)) for one in best.parts_in_order
        )
        terms = [first, _Term(f" {parse.operator} "), second]
        if losers and not parse.in_percent:
            sums = [parse.sum_text(map(spans.score, one.parts_in_order)) for one in losers[:_SPLITS_SHOWN]]
            sums[_SPLITS_SHOWN - 1 :] = ["…"] if sums[_SPLITS_SHOWN - 1 :] else []
            terms = [_Term("max( "), *terms, _Term(",  " + ",  ".join(sums), "dim"), _Term(" )")]
        terms += [_Term(f" {parse.operator} arc {parse.figure(one)}") for one in spans.added_arc(best.item)]
        terms += [_Term(f" {parse.equals} "), _Term(spans.figure(best.item), "current", Spanning(best.item))]
        if losers and parse.in_percent:
            beaten = parse.figure(splits[1].score)
            terms.append(_Term(f", best of {len(splits)} ways (next: {beaten})", "dim"))
        x = row.centred(row.shape(best.item).middle, sum(width_of(term.text) for term in terms))
        for term in terms:
            x = self.canvas.put(x, y, *term)

    def _draw_rivals(self, splits: Sequence[ScoredSplit], top: int, height: int) -> None:
        """The best few splits, one above another, on the right."""
        corner, item = self.canvas.child(self.side - 6, height), splits[0].split.item
        shown = splits[: _SPLITS_SHOWN if height <= _RIVAL_ROWS else _MOST_SPLITS]
        pitch = min(_TALLEST, (height - 2) // len(shown))
        has_words = pitch > _SPLIT_ROWS + 1
        title = f"{plural(len(splits), 'way')} to join"
        draw_rule(corner, 0, f"the best {len(shown)} of {title}" if len(splits) > len(shown) else title)
        row = WordRow(self.parse.names, _words_of(item, shown), 0, corner.width - _VERDICT_WIDTH)
        rows = min(4, pitch - (3 if has_words else 1))
        for rank, (split, score) in enumerate(shown):
            y = rank * pitch + rows + (2 if has_words else 1)
            for shape, part in zip(row.parts(split), split.parts, strict=True):
                shape.draw(corner, y, rows, "faint" if rank else STYLES[part[0]])
            verdict, style = ("✗ lost", "dim") if rank else ("✓ kept", "best")
            corner.put_right(corner.width - 1, y - 1, verdict, style)
            corner.put_right(corner.width - 1, y, self.parse.figure(score), style)
            if has_words or rank == len(shown) - 1:
                row.draw(corner, y + 1, {split.at: "bold"}, selectable=False)
        self.canvas.paste(corner, self.canvas.width - corner.width, top)


def _words_of(item: Item, splits: Sequence[ScoredSplit]) -> set[int]:
    """The words at which the shapes start and stop."""
    return {*item[1:], *(word for split, _ in splits for part in split.parts for word in part[1:])}


def _within(item: Item, style: str) -> dict[int, str]:
    return dict.fromkeys(range(min(item[1:]), max(item[1:]) + 1), style)
