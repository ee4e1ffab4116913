"""Several strategies on one prompt, each with its log-probability and its repetition."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

from engine.analysis.generated import Generation, repeats, repetition
from engine.core.text_scores import TextScores
from engine.inference.table import DECODERS
from explorer.drawing.generation.prose import RunningText, branch, quoted
from explorer.drawing.generation.tiles import (
    TokenTile,
    draw_columns,
    draw_tiles,
    is_roomy,
    tile_lines,
    tile_text,
)
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.palette import series
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, clip_start, percent, plural
from explorer.drawing.story import Story

_GUTTER, _NARROWEST_TILE = 22, 5


@dataclass(frozen=True)
class GeneratedToken:
    """A token of one of the texts, as a selection."""

    generation: int
    position: int


def _usual_chance(generation: Generation, count: int | None = None) -> float:
    """The geometric mean of the probabilities of its first tokens."""
    terms = generation.log_probabilities[:count]
    return math.exp(sum(terms) / len(terms))


class SideBySideStory(Story):
    """A step for each token."""

    legend = "yellow: just written  underlined: said before  Enter: branch"

    def __init__(self, text: TextScores, generations: list[Generation]) -> None:
        self.text, self.generations = text, generations
        self.prose = [RunningText(text, one.output) for one in generations]
        self.repeats = [repeats(one.output) for one in generations]

    def __len__(self) -> int:
        return max(len(one.output) for one in self.generations)

    def draw(self, canvas: Canvas, index: int) -> None:
        roomy, lanes = is_roomy(canvas), len(self.generations)
        top = 1 if canvas.height > 2 * lanes else 0
        if top:
            prompt = f'"{clip_start(self.text.prompt, canvas.width // 2)}"' if self.text.prompt else "nothing"
            headline = f"{plural(lanes, 'strategy')} continue {prompt}: token {index + 1}"
            canvas.put_centred(0, canvas.width, 0, headline, "accent bold")
        top += 1 if roomy else 0
        rows = max(2, min((canvas.height - top + 1) // lanes, 9))
        for which in range(lanes):
            y = top + which * rows
            self._draw_title(canvas, which, index, y)
            if roomy and rows > 4:
                self._draw_tiles(canvas, which, index, y + 1, rows - 2)
                continue
            prose, count = self.prose[which], min(index + 1, len(self.generations[which].output))
            placed = prose.visible(canvas.width, max(1, rows - 2), count)
            prose.draw(
                canvas, placed, y + 1, partial(self._style, which, index), partial(GeneratedToken, which)
            )

    def _style(self, which: int, index: int, position: int) -> str:
        if position == index:
            return "marker"
        is_repeat = any(start <= position < start + 4 <= index + 1 for start in self.repeats[which])
        return "bad underline" if is_repeat else ""

    def _draw_title(self, canvas: Canvas, which: int, index: int, y: int) -> None:
        one, colour, roomy = self.generations[which], series(which), is_roomy(canvas)
        length = 20 if roomy else 6
        right = canvas.width - length - 35
        canvas.put(0, y, " " * canvas.width, "strip")
        x = canvas.put(1, y, one.name, f"strip bold {colour}") + 2
        if roomy:
            canvas.put(x, y, clip(DECODERS[one.decoder].summary, right - x - 1), "strip dim")
        if share := repetition(one.output[: index + 1]):
            canvas.put(right, y, f"↺ {percent(share)} repeats", "strip bad bold")
        chance = _usual_chance(one, index + 1)
        canvas.put(right + 17, y, "avg. chance", "strip dim")
        bar = Bar(chance, f"strip {colour}", percent(chance), "strip")
        BarChart(right + 34, length).draw_row(canvas, y, bar)

    def _draw_tiles(self, canvas: Canvas, which: int, index: int, y: int, height: int) -> None:
        """The latest tokens that fit, each under a bar of its chance."""
        pieces = self.prose[which].pieces[: index + 1]
        tiles = [
            TokenTile(
                tile_text(pieces[at]), self._style(which, index, at), GeneratedToken(which, at), series(which)
            )
            for at in range(len(pieces))[-canvas.width // _NARROWEST_TILE :]
        ]
        shown = tile_lines(tiles[::-1], canvas.width - _GUTTER)[0][::-1]
        terms = self.generations[which].log_probabilities[len(pieces) - len(shown) : len(pieces)]
        y += height - 3
        prompt = clip_start(self.text.lead, _GUTTER - 2) if len(shown) == len(pieces) else "…"
        canvas.put_right(_GUTTER - 1, y + 1, prompt, "italic")
        draw_tiles(canvas, _GUTTER, y, shown)
        if height > 3:
            canvas.put_right(_GUTTER - 1, y - 1, "each token's chance", "dim")
            draw_columns(canvas, _GUTTER, y, height - 3, shown, [math.exp(term) for term in terms])

    def narrate(self, index: int) -> str:
        if index < len(self) - 1:
            added = [
                f"{one.decoder} {quoted(self.text, one.output[index])}"
                for one in self.generations
                if index < len(one.output)
            ]
            ended = [one.decoder for one in self.generations if index >= len(one.output)]
            rest = f" Already ended: {', '.join(ended)}." if ended else ""
            return f"Each adds a token by its own rule: {', '.join(added)}.{rest}"
        likeliest = max(self.generations, key=_usual_chance)
        least_likely = min(self.generations, key=_usual_chance)
        looping = max(self.generations, key=lambda one: repetition(one.output))
        repeated_share = repetition(looping.output)
        ranked = f"Token for token, {likeliest.decoder} is likeliest and {least_likely.decoder} least likely."
        if likeliest is least_likely:
            ranked = "Token for token, they are equally likely."
        if not repeated_share:
            return f"{ranked} None repeats a run of 4 tokens."
        name = looping.decoder.capitalize()
        return f"{ranked} {name} repeats most: {percent(repeated_share)} of its runs of 4 tokens."

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if isinstance(selected, GeneratedToken) and self.activate(selected):
            one = self.generations[selected.generation]
            log_probability = one.log_probabilities[selected.position]
            return Panel(
                f"{quoted(self.text, one.output[selected.position])} in {one.decoder}",
                [
                    Part(f"log of its probability, {percent(math.exp(log_probability))}", log_probability),
                    Part("Enter makes every strategy go on from here.", style="dim"),
                ],
            )
        parts = [Part(one.name, sum(one.log_probabilities[: index + 1])) for one in self.generations]
        return Panel("log-probability of each text so far: nearer 0 is likelier", parts)

    def activate(self, target: Target) -> dict[str, Any] | None:
        if not isinstance(target, GeneratedToken) or target.generation >= len(self.generations):
            return None
        output = self.generations[target.generation].output
        return branch(output[: target.position + 1]) if target.position < len(output) else None
