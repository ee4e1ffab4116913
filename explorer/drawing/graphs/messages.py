"""The whole graph, with its messages moving and its beliefs settling."""

from dataclasses import dataclass

import numpy as np

from engine.inference.graph.incidence import Link
from explorer.drawing.canvas import Canvas
from explorer.drawing.graphs.beliefs import VISIBLE, BeliefStory
from explorer.drawing.graphs.cards import Node, template_key
from explorer.drawing.graphs.layout import MOST_CARDS
from explorer.drawing.graphs.pixels import Picture, belief_picture, draw_pictures, heat_picture, height_needed
from explorer.drawing.story import Move, Option

PLOT_WIDTH, PLOT_HEIGHT = 29, 7
TALL = 26


@dataclass(eq=False)
class MessagesStory(BeliefStory):
    def legend_at(self, index: int) -> str:
        if self.subject.layout.is_grid:
            return "░▒▓ unsure  ◆ clamped  ↑↓ then p flips a pixel"
        if len(self.graph) > MOST_CARDS:
            wrong = "  ✗ wrong" * bool(self.accuracies)
            return (
                f"likeliest label, in capitals if over 50%  [ ] {self.subject.clamped_as}  » changed{wrong}"
            )
        effect = "▴▾ the clamp's effect" if self.unclamped else "↑↓ p clamps"
        return f"{template_key(self.graph)}  □ own scores  ▶ message  {effect}"

    def draw(self, canvas: Canvas, index: int) -> None:
        layout, width, height = self.subject.layout, canvas.width, canvas.height
        if layout.is_grid:
            pictures = self._pictures(index)
            needed = height_needed(layout, width, len(pictures))
            below = height - needed - 1 if height - needed > PLOT_HEIGHT else 0
            beside = PLOT_WIDTH * (
                not below and width >= len(pictures) * (layout.columns + 2) + PLOT_WIDTH - 1
            )
            below = min(below, 18)
        else:
            is_flat = layout.rows == 1 and height >= PLOT_HEIGHT + 4
            below = min(height * 2 // 5, 16) if height >= TALL else PLOT_HEIGHT * is_flat
            below = PLOT_HEIGHT + 3 if height >= TALL and len(self.graph) > MOST_CARDS else below
            beside = PLOT_WIDTH * (not below and width >= 70)
            if beside and self.subject.sketch(width, height).has_cards:
                beside *= self.subject.sketch(width - beside - 1, height).has_cards
        picture = canvas.child(width - beside - bool(beside), height - below, scrolls=True)
        if layout.is_grid:
            draw_pictures(picture, layout, pictures, 1, layout.middle)
        else:
            self._draw_sketch(picture, index)
        canvas.paste(picture, 0, 0)
        if below or beside:
            curves = canvas.child(beside or width, below or height)
            self.draw_curves(curves, index)
            canvas.paste(curves, width - curves.width, height - curves.height)

    def _draw_sketch(self, canvas: Canvas, index: int) -> None:
        sketch, effects = self.subject.sketch(canvas.width, canvas.height), self.effects(index)
        focus = self.focus(index)
        chosen = canvas.selected.variable if isinstance(canvas.selected, Node) else focus
        lit = [] if sketch.has_cards else self.subject.factors_at(min(chosen, len(self.graph) - 1))
        links = (
            Link(factor.group, factor.factor, place)
            for factor in (sketch.scopes if sketch.has_cards else lit)
            for place in range(len(sketch.scopes[factor]))
        )
        arrows = {link: style for link in links if (style := self.arrow_style(link, index))}
        sketch.draw(canvas, lambda variable: self.card(variable, index, focus, effects), arrows, lit)

    def _pictures(self, index: int) -> list[Picture]:
        pictures = [
            belief_picture("own scores", self.at(0).beliefs, self.subject.clamped),
            belief_picture(f"round {index}", self.at(index).beliefs, self.subject.clamped),
        ]
        if self.unclamped is not None:
            pictures.append(heat_picture("clamp's effect", np.abs(self.effects(index)).max(axis=1)))
        return pictures

    def move(self, index: int) -> Move | None:
        shifts = self.shifts(index)
        ranked = [one for one in np.argsort(-shifts, kind="stable").tolist() if not self.subject.clamped[one]]
        if len(ranked) < 2 or shifts.max() < 4 * VISIBLE:
            return None
        options = [
            Option(
                Node(variable),
                self.subject.name(variable),
                bool(shifts[variable] > shifts.max() - VISIBLE),
                f"The messages to {self.subject.name(variable)} move its belief by "
                f"{100 * shifts[variable]:.0f} points. The most is {100 * shifts.max():.0f}.",
            )
            for variable in sorted(ranked[:: max(1, len(ranked) // 4)][:5])
        ]
        return Move("Every factor is about to send its messages. Whose belief will move the most?", options)
