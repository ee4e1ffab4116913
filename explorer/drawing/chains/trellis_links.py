"""What is drawn in the gap between two words: single links, and the fan that a step works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from explorer.drawing.chains.strokes import Stroke, draw_strokes
from explorer.drawing.chains.trellis_content import Fan, TrellisLink
from explorer.drawing.chains.trellis_layout import note_in, stretch_for
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import width_of, wrap

_TOO_NARROW_FOR_BOTH, _CAPTION_LINES = 3, 2


def _leaving_order(links: Sequence[tuple[int, int]]) -> list[int]:
    """The rows that links turn out of. A link must have left its row before another turns into it."""
    turning = [(start, end) for start, end in links if start != end]
    entered = {end for _, end in turning}
    # Of those that go down the lowest leaves first, and of those that go up the highest.
    turning.sort(key=lambda link: (link[0] not in entered, -link[0] if link[1] > link[0] else link[0]))
    return list(dict.fromkeys(start for start, _ in turning))


@dataclass(frozen=True)
class Gap:
    canvas: Canvas
    left: int
    right: int
    """Its last column."""
    before: Mapping[int, int]
    after: Mapping[int, int]
    """With `before`, the row at which a line meets each label that shows."""
    fold: int
    """The row that stands for the labels that do not."""

    def draw_links(self, links: Sequence[TrellisLink]) -> None:
        """Light links run straight, so that each can be followed alone. A heavy one is a solid line."""
        shown = [one for one in links if one.previous in self.before and one.label in self.after]
        light, width = [one for one in shown if not one.heavy and not one.solid], self.right - self.left + 1
        if len(light) > 2 * width or (width <= _TOO_NARROW_FOR_BOTH and any(one.heavy for one in links)):
            # So many in so narrow a gap would be a blot.
            light = []
        strokes = [Stroke(self.before[one.previous], self.after[one.label], one.style) for one in light]
        draw_strokes(self.canvas, self.left, width, strokes)
        for link in light:
            if link.backwards:
                self.canvas.put(self.left, self.before[link.previous], "◂", link.style)
        heavy = [
            one for one in links if one.heavy and (one.previous in self.before or one.label in self.after)
        ]
        self._draw_solid([one for one in shown if one.solid] + heavy)

    def _draw_solid(self, links: Sequence[TrellisLink]) -> None:
        """The links that leave a node share a lane, in which they turn up or down."""
        ends = [
            (self.before.get(one.previous, self.fold), self.after.get(one.label, self.fold)) for one in links
        ]
        straight = {
            start for link, (start, end) in zip(links, ends, strict=True) if link.heavy and start == end
        }
        starts = _leaving_order(ends)
        lanes = {
            start: self.left + (self.right - self.left) * place // (len(starts) + 1)
            for place, start in enumerate(starts, 1)
        }
        for link, (start, end) in zip(links, ends, strict=True):
            lane = lanes.get(start, self.left)
            if link.heavy and abs(start - end) > 1 and end in straight and lane < self.right - 3:
                # It joins a straight link. One bend would make an H, which does not say which way it goes.
                beside, joint = end + (1 if start > end else -1), self.right - 2
                points = [(self.left, start), (lane, start), (lane, beside), (joint, beside), (joint, end)]
                self.canvas.line(points, link.style, heavy=True)
            else:
                self._draw_line(start, lane, end, link.style, link.heavy)
        for link, (start, end) in zip(links, ends, strict=True):
            if link.heavy and link.backwards:
                self.canvas.put(self.left, start, "◀", link.style)
            elif link.heavy:
                self.canvas.put(self.right, end, "✗" if link.style == "bad" else "▶", link.style)

    def draw_fan(self, fan: Fan, brevity: int) -> None:
        """Each spoke has a row to itself, for its note, until it joins the others near the hub."""
        canvas, is_inward = self.canvas, fan.position < fan.hub.position
        ends, hubs = (self.before, self.after) if is_inward else (self.after, self.before)
        spokes = [spoke for spoke in fan.spokes if spoke.label in ends]
        if not spokes or fan.hub.choice not in hubs:
            return
        hub, note, style = hubs[fan.hub.choice], note_in(fan.notes, brevity), spokes[-1].style
        reach = stretch_for(fan.notes, fan.hub_captions, brevity) + 4 if note else 2
        lane = self.right - reach if is_inward else self.left + reach
        for spoke in spokes:
            start, end = (ends[spoke.label], hub) if is_inward else (hub, ends[spoke.label])
            self._draw_line(start, lane, end, spoke.style, spoke.heavy)
        for spoke in spokes:
            x = self.left + 1 if is_inward else lane + 1
            text, caption = note_in(spoke.notes, brevity), note_in(spoke.captions, brevity)
            width = (lane - 1 if is_inward else self.right) - x
            self._note(x, ends[spoke.label], width, text, caption, spoke.style)
            if not is_inward and not fan.backwards:
                head = "▶" if spoke.heavy else "▸"
                canvas.put(self.right, ends[spoke.label], "✗" if spoke.style == "bad" else head, spoke.style)
        x, caption = lane + 2 if is_inward else self.left + 1, note_in(fan.hub_captions, brevity)
        self._note(x, hub, reach - 2, note, caption, style)
        if fan.joint and len(spokes) > 1:
            canvas.put(lane - 1, hub, f" {fan.joint} ", f"{style} selected")
        if fan.backwards:
            canvas.put(self.left, hub, "◀", style)
        if is_inward:
            canvas.put(self.right, hub, "▶", style)
        if fan.hub_captions:
            return
        if fan.captions[0] not in note_in(spokes[-1].notes, brevity):
            self._caption(self.left + 1, min(ends.values()) - 1, fan.captions[0])
        if note and fan.captions[1] not in note:
            self._caption(lane + 2 if is_inward else self.left + 1, hub - 1, fan.captions[1], style)

    def _note(self, x: int, y: int, width: int, note: str, caption: str, style: str) -> None:
        """In a stretch of line. With a caption the line is left whole, between the two."""
        if not caption:
            self.canvas.put(x, y, note and f" {note} ", style)
            return
        self.canvas.put_centred(x, width, y - 1, note, f"{style} bold")
        for row, line in enumerate(wrap(caption, width)[:_CAPTION_LINES], y + 1):
            self._caption(x + (width - width_of(line)) // 2, row, line)

    def _caption(self, x: int, y: int, text: str, style: str = "dim") -> None:
        """It is left out if it would cover or run into anything."""
        width = width_of(text)
        if x + width <= self.right + 1 and all(self.canvas.is_blank(x + at, y) for at in range(-1, width)):
            self.canvas.put(x, y, text, style)

    def _draw_line(self, start: int, lane: int, end: int, style: str, heavy: bool) -> None:
        self.canvas.line([(self.left, start), (lane, start), (lane, end), (self.right, end)], style, heavy)
