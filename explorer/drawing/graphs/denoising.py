"""Belief propagation on a grid: the picture as it is cleaned up, and what moves one of its pixels."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import softmax
from explorer.drawing.graphs.belief_words import rounds_text
from explorer.drawing.graphs.cards import VariableAt
from explorer.drawing.graphs.messages import MessagesStory
from explorer.drawing.graphs.panes import graph_pane
from explorer.drawing.graphs.pixels import PixelImage, belief_image, difference_image, draw_images
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, plural, width_of

_TALL_FOOTER, _LOW_FOOTER, _LEAST_WIDTH = 13, 3, 140
_CROSS_WIDTH, _TILE_WIDTH = 63, 9
_SIDES = {(-1, 0): ("left", "▶"), (1, 0): ("right", "◀"), (0, -1): ("above", "▼"), (0, 1): ("below", "▲")}
"""By the step to a neighbour: where it is, and the arrow of its message."""


@dataclass(eq=False)
class DenoisingStory(MessagesStory):
    def legend_at(self, index: int) -> str:
        clamped = "  ◆ clamped" if any(self.context.clamped) else ""
        return f"fainter: less sure{clamped}  ↑↓ then p flips a pixel"

    def headline(self, index: int) -> str:
        if not 0 < index < len(self) - 1:
            return super().headline(index)
        flips = int((self.at(index).leaders != self.at(self.before(index)).leaders).sum())
        change = "1 flips" if flips == 1 else f"{flips:,} flip"
        return f"{rounds_text(self, index)}: every pixel hears from its neighbours, and {change}"

    def narrate(self, index: int) -> str:
        if self.unclamped is not None or not 0 < index < len(self) - 1 or not self.accuracies:
            return super().narrate(index)
        return (
            f"{self.context.introduction.setting} Messages have taken accuracy "
            f"from {self.accuracies[0]:.0%} to {self.accuracies[index]:.0%}."
        ).strip()

    def inspect(self, index: int, selected: Target | None) -> Panel:
        panel = super().inspect(index, selected)
        if selected is not None or not index:
            return panel
        rule = "Its own evidence and its neighbours' messages are multiplied, and then rescaled."
        parts = [Part(rule, details=panel.parts[0].details), *panel.parts[1:]]
        name = self.context.name(self.focus(index))
        return panel._replace(title=panel.title.replace(name, "the marked pixel"), parts=parts)

    def draw_question(self, canvas: Canvas, index: int) -> None:
        index = max(0, index - 1)
        with graph_pane(canvas, self.headline(index)) as picture:
            draw_images(picture, self.context.layout, self._images(index), 1, self.context.layout.middle)

    def draw(self, canvas: Canvas, index: int) -> None:
        layout, selected = self.context.layout, canvas.selected
        focus = self.focus(index) if index else layout.middle
        if isinstance(selected, VariableAt) and selected.variable < len(self.graph):
            focus = selected.variable
        below = _LOW_FOOTER if canvas.height >= layout.rows + 2 + _LOW_FOOTER else 0
        if canvas.width >= _LEAST_WIDTH and canvas.height >= layout.rows + 4 + _TALL_FOOTER:
            below = _TALL_FOOTER

        def draw_footer(footer: Canvas) -> None:
            if below == _TALL_FOOTER:
                self._draw_tall_footer(footer, index, focus)
            else:
                self._draw_in_words(footer, index, focus)

        with graph_pane(canvas, self.headline(index), below, 0, draw_footer) as picture:
            draw_images(picture, layout, self._images(index), 1, focus, marks_focus=index > 0)

    def _images(self, index: int) -> list[PixelImage]:
        clamped = self.context.clamped
        images = [
            belief_image("the noisy input", self.at(0).beliefs, clamped),
            belief_image(f"believed after {plural(index, 'round')}", self.at(index).beliefs, clamped),
        ]
        if self.unclamped is not None:
            images.append(difference_image("clamp's effect", np.abs(self.effects(index)).max(axis=1)))
        return images

    def _heard(self, index: int, variable: int, state: int) -> dict[tuple[int, int], tuple[int, float]]:
        """By the step to each neighbour: that neighbour, and its message's share for a state."""
        columns, incidence, heard = self.context.layout.columns, self.context.incidence, {}
        for link in incidence.edges(variable) if index else ():
            for other in incidence.scope(link):
                step = (other % columns - variable % columns, other // columns - variable // columns)
                if step in _SIDES:
                    heard[step] = other, float(softmax(self.at(index).messages.message(link))[state])
        return heard

    def _draw_in_words(self, canvas: Canvas, index: int, focus: int) -> None:
        if not index:
            return
        state = self.told_state(focus, index)
        name, heard = self.context.state(focus, state), self._heard(index, focus, state)
        own, now = (self.at(one).beliefs[focus, state] for one in (0, index))
        x = canvas.put(2, 1, "◉ ", "marker") + 1
        canvas.put(
            x,
            1,
            f"On its own this pixel is {own:.0%} {name}. With its neighbours: {now:.0%} {name}.",
            "current",
        )
        sides = ", ".join(f"{_SIDES[step][0]} {share:.0%}" for step, (_, share) in heard.items())
        canvas.put(x, 2, clip(f"Their messages for {name}: {sides}", canvas.width - x))

    def _draw_tall_footer(self, canvas: Canvas, index: int, focus: int) -> None:
        layout, truth = self.context.layout, self.context.truth
        self._draw_cross(cross := canvas.child(_CROSS_WIDTH, canvas.height - 1), index, focus)
        canvas.paste(cross, 1, 1)
        left = _CROSS_WIDTH + 4
        if len(truth) == len(self.graph) and layout.rows + 3 <= canvas.height and layout.columns <= 20:
            sure = np.eye(self.graph.unary.shape[1])[[truth[one] for one in range(len(truth))]]
            image = belief_image("the true picture", sure, [False] * len(truth))
            sheet = Canvas(2 * layout.columns + 4, canvas.height - 1)
            draw_images(sheet, layout, [image], -1, focus)
            canvas.paste(sheet, left, 1)
            left += sheet.width + 3
        self.draw_curve(plot := canvas.child(canvas.width - left - 1, canvas.height - 1), index)
        canvas.paste(plot, left, 1)

    def _draw_cross(self, canvas: Canvas, index: int, focus: int) -> None:
        """A pixel between its four neighbours, with what each of them says."""
        state = self.told_state(focus, index)
        name, before = self.context.state(focus, state), self.at(max(0, index - 1)).beliefs
        x, y = (canvas.width - _TILE_WIDTH) // 2, canvas.height // 2 - 1
        canvas.box(0, 0, canvas.width, canvas.height, "faint")
        canvas.put(
            2, 0, " ◉ close up: what its neighbours tell it " if index else " no message yet ", "current"
        )
        pixel = belief_image("", before, self.context.clamped).pixel
        for (across, down), (other, share) in self._heard(index, focus, state).items():
            glyph, style = pixel(other)
            left, top = x + 24 * across, y + 4 * down
            for line in (top, top + 1):
                canvas.put(left, line, glyph * _TILE_WIDTH, style)
            arrow, words = _SIDES[across, down][1], f"{share:.0%} {name}"
            if across:
                words = f"─ {words} ─{arrow}" if across < 0 else f"{arrow}─ {words} ─"
                canvas.put_centred(x + (_TILE_WIDTH if across > 0 else -16), 16, y + 1, words)
            else:
                row = y - 1 if down < 0 else y + 2
                canvas.put(x + 3, row + down, "│")
                canvas.put(x + 3, row, arrow)
                canvas.put(x + 5, row + down, words)
        own, now = (self.at(one).beliefs[focus, state] for one in (0, index))
        for line, words in enumerate(("now", f"{now:.0%} {name}"), y):
            canvas.put(x, line, clip(words, _TILE_WIDTH).center(_TILE_WIDTH), "marker")
        alone = f" on its own: {own:.0%} {name} "
        canvas.put(canvas.width - 2 - width_of(alone), canvas.height - 1, alone, "current")
