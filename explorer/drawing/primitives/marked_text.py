"""Text wrapped as a document, with its spans coloured and underlined, and links drawn between them.

A span's underline shows how far it reaches, even on a screen without colour.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.text import clip, width_of

_MARGIN = 3
_LONGEST_WORD = 30


class MarkedSpan(NamedTuple):
    start: int
    end: int
    target: Target


class SpanLook(NamedTuple):
    """How a span is drawn in one step."""

    style: str = ""
    """Of its words."""
    line_style: str = "faint"
    stroke: str = "─"
    """Of its underline; empty for none."""
    label: str = ""
    """What is written in its underline."""
    is_foremost: bool = False
    """Whether it covers the spans inside it."""


IN_QUESTION = SpanLook("marker", "current", "━", is_foremost=True)


class LinkArrow(NamedTuple):
    """From one span back to another. Links in the same lane join up."""

    mention: int
    antecedent: int
    style: str
    lane: int = 0
    heavy: bool = False
    label: str = ""


class Spacing(NamedTuple):
    """The rows that go with each line of text."""

    lanes: int
    """Over it, for links."""
    underlines: int

    @property
    def pitch(self) -> int:
        return self.lanes + 1 + self.underlines


class _Placed(NamedTuple):
    line: int
    x: int
    text: str

    @property
    def end(self) -> int:
        return self.x + width_of(self.text)


class _WrappedText(NamedTuple):
    words: list[_Placed]
    lines: list[range]
    """The words on each line."""


class MarkedText:
    """A document with spans. It is laid out once for each width, and only visible lines are drawn."""

    def __init__(self, runs: Sequence[Sequence[str]], spans: Sequence[MarkedSpan], gap: int = 1) -> None:
        """`runs` are the words, in runs that have no space in them, and `gap` is the space between runs."""
        self.spans = spans
        self.numbers = {span.target: number for number, span in enumerate(spans)}
        self._runs, self._gap = [[clip(word, _LONGEST_WORD) for word in run] for run in runs], gap
        self._layouts: dict[int, _WrappedText] = {}
        self._holders: list[list[int]] = [[] for run in runs for _ in run]
        """[word]: the spans that it is in, the shortest first."""
        self._levels = [0] * len(spans)
        """[span]: how many underlines lie between its words and its own."""
        for number in sorted(range(len(spans)), key=lambda one: spans[one].end - spans[one].start):
            own = self._holders[spans[number].start : spans[number].end]
            self._levels[number] = max((self._levels[inner[-1]] + 1 for inner in own if inner), default=0)
            for holders in own:
                holders.append(number)
        self._depth = 1 + max(self._levels, default=0)

    def fitted(self, width: int, room: int, lanes: int) -> tuple[int, Spacing]:
        """The rows to give the text, and the loosest spacing that fits, with up to so many lanes."""
        count = len(self._layout(width).lines)
        spacing = Spacing(min(lanes, 1), 1)
        spare = room // count - spacing.pitch
        if spare > 0:
            underlines = min(self._depth, 1 + (spare // 2 if lanes else spare))
            # Lines with no links over them still read better with a gap between them.
            most = max(lanes, 1) if count > 1 else lanes
            spacing = Spacing(min(most, spacing.lanes + spare + 1 - underlines), underlines)
        return min(count, max(1, room // spacing.pitch)) * spacing.pitch, spacing

    def draw(
        self,
        canvas: Canvas,
        spacing: Spacing,
        look: Callable[[int], SpanLook],
        focus: int,
        links: Sequence[LinkArrow] = (),
        lit: Mapping[int, SpanLook] = {},
        is_selectable: bool = True,
    ) -> None:
        """`focus` is the span to keep in view, unless the user has selected another. `lit` is for words."""
        text, pitch = self._layout(canvas.width), spacing.pitch
        focus = self.numbers.get(canvas.selected, focus)
        line = text.words[self.spans[focus].start].line if focus < len(self.spans) else 0
        # The line in focus sits low, because what it links to is above it.
        first = line - (canvas.height // pitch) * 3 // 4
        canvas.look_at(0, first * pitch + canvas.height // 2, canvas.width, len(text.lines) * pitch)
        for link in links if spacing.lanes else ():
            self._draw_link(canvas, text, link, spacing)
        top = max(0, canvas.top // pitch - 1)
        for number, words in enumerate(text.lines[top : top + canvas.height // pitch + 3], top):
            y = number * pitch + spacing.lanes
            looks = {span: look(span) for word in words for span in self._holders[word]}
            self._draw_words(canvas, text, words, y, looks, is_selectable)
            # Where rows are few, an inner underline interrupts the one around it.
            stretches = []
            for span in sorted(looks, key=lambda one: (looks[one].is_foremost, -self._levels[one])):
                start, end = max(self.spans[span].start, words[0]), min(self.spans[span].end, words.stop)
                below = y + min(1 + self._levels[span], spacing.underlines)
                stretches.append((text.words[start].x, text.words[end - 1].end, below, looks[span]))
            for place, stretch in enumerate(stretches, 1):
                _underline(canvas, *stretch, stretches[place:])
            for word in filter(lit.__contains__, words):
                canvas.put(text.words[word].x, y, text.words[word].text, lit[word].style)
                _underline(canvas, text.words[word].x, text.words[word].end, y + 1, lit[word])

    def _draw_words(
        self,
        canvas: Canvas,
        text: _WrappedText,
        words: range,
        y: int,
        looks: Mapping[int, SpanLook],
        is_selectable: bool,
    ) -> None:
        def put(x: int, written: str, holders: Sequence[int]) -> None:
            filled = sorted(
                (looks[one] for one in holders), key=lambda one: (not one.is_foremost, not one.style)
            )
            target = self.spans[holders[0]].target if is_selectable else None
            canvas.put(x, y, written, filled[0].style, target)

        for word in words:
            placed, holders = text.words[word], self._holders[word]
            if not holders:  # Most words, and the quickest to draw.
                canvas.put(placed.x, y, placed.text)
                continue
            put(placed.x, placed.text, holders)
            following = text.words[word + 1].x if word + 1 in words else placed.end
            going_on = [one for one in holders if self.spans[one].end > word + 1]
            if going_on and following > placed.end:
                put(placed.end, " " * (following - placed.end), going_on)

    def _anchor(self, text: _WrappedText, span: int) -> tuple[int, int]:
        """The column and line at which links meet a span: the middle of its first word."""
        word = text.words[self.spans[span].start]
        return (word.x + word.end) // 2, word.line

    def _draw_link(self, canvas: Canvas, text: _WrappedText, link: LinkArrow, spacing: Spacing) -> None:
        """Up from the mention, along a lane and the margin, and to the antecedent from above or below."""
        (x, line), (to_x, to_line) = self._anchor(text, link.mention), self._anchor(text, link.antecedent)
        y, to_y = (one * spacing.pitch + spacing.lanes for one in (line, to_line))
        if y < canvas.top or to_y > canvas.top + canvas.height:
            return
        # With several lanes, the lowest is kept for the arrowheads.
        over = y - 2 - link.lane % (spacing.lanes - 1) if spacing.lanes > 1 else y - 1
        if line == to_line:
            points, tip = [(x, y), (x, over), (to_x, over), (to_x, y)], (to_x, y - 1, "▼")
        else:
            under, margin = over - (line - to_line - 1) * spacing.pitch, link.lane % (_MARGIN - 1)
            detour = [(margin, over), (margin, under)] if under != over else []
            tip = (to_x, to_y + spacing.underlines + 1, "▲")
            points = [(x, y), (x, over), *detour, (to_x, under), (to_x, tip[1] - 1)]
        canvas.line(points, link.style, link.heavy)
        canvas.put(*tip, link.style)
        far, label = points[2][0], f" {link.label} "
        if link.label and abs(far - x) > len(label) + 2:
            canvas.put(far + 2 if far < x else far - 1 - len(label), over, label, link.style)

    def _layout(self, width: int) -> _WrappedText:
        if width not in self._layouts:
            self._layouts[width] = self._laid_out(width)
        return self._layouts[width]

    def _laid_out(self, width: int) -> _WrappedText:
        room = max(8, width - _MARGIN - 1)
        words: list[_Placed] = []
        firsts, x = [0], 0
        for run in self._runs:
            for number, word in enumerate(run):
                needed = width_of(word if number else "".join(run))
                if x and x + needed > room:
                    firsts.append(len(words))
                    x = 0
                words.append(_Placed(len(firsts) - 1, x, word))
                x += width_of(word)
            x += self._gap
        left = _MARGIN + (room - max((word.end for word in words), default=0)) // 2
        lines = [range(first, stop) for first, stop in zip(firsts, [*firsts[1:], len(words)], strict=True)]
        return _WrappedText([word._replace(x=word.x + max(left, 0)) for word in words], lines)


def _underline(
    canvas: Canvas,
    start: int,
    end: int,
    y: int,
    look: SpanLook,
    later: Sequence[tuple[int, int, int, SpanLook]] = (),
) -> None:
    """The label is left out if one of the `later` underlines would cut it to pieces."""
    canvas.put(start, y, look.stroke * (end - start), look.line_style)
    # A letter may overhang a short word, but a longer label would cover its neighbour's underline.
    if not look.label or len(look.label) > end - start + 2:
        return
    x = start + max(0, (end - start - len(look.label)) // 2)
    if not any(
        row == y and other.stroke and left < x + len(look.label) and x < right
        for left, right, row, other in later
    ):
        canvas.put(x, y, look.label, f"{look.line_style} bold")
