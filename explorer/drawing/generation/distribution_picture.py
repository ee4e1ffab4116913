"""The geometry of the next token: a row for each likely token, a column for each rule, and the draw."""

from collections.abc import Container
from dataclasses import dataclass

from engine.core.scores import Choice
from engine.core.text_scores import TextScores
from engine.inference.search.greedy import WalkStep
from explorer.drawing.generation.next_token import NextTokenDistribution, Ranks
from explorer.drawing.generation.prose import token_name
from explorer.drawing.generation.strips import TokenStrips
from explorer.drawing.generation.tiles import is_roomy
from explorer.drawing.primitives.bars import Bar, BarChart
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip, percent, plural

NAMES_WIDTH = 16
_MOST_ROWS = 10
# From this height on, a blank row parts the table from the text and from the draw.
_AIRY = 14
# With more columns than this, those in the middle print only the figure of the token in question.
_COLUMNS_WITH_FIGURES = 3


@dataclass(frozen=True)
class FoldedTokens:
    """A row that stands for many tokens."""

    ranks: Ranks


@dataclass(frozen=True)
class DistributionPicture:
    """One step of greedy search or of sampling."""

    text: TextScores
    distribution: NextTokenDistribution
    step: WalkStep
    samples: bool
    taken: int | None
    """The place in the list of the token that is taken, once one is."""
    is_pinned: bool
    penalised: Container[int]

    @property
    def strips(self) -> TokenStrips:
        is_drawn = self.taken is not None and not self.is_pinned
        return TokenStrips(
            self.text, self.distribution, self.step, self.step.pick.action if is_drawn else None
        )

    def draw(self, canvas: Canvas, top: int, selected: int | None) -> None:
        distribution, roomy = self.distribution, is_roomy(canvas)
        needed = [] if self.taken is None else [self.taken]
        if selected is not None:
            # With its neighbours, so that the arrow keys can go on down the list.
            rank = distribution.rank(selected)
            needed = list(range(max(0, rank - 1), min(rank + 2, distribution.allowed)))
        strip_rows = self._strip_rows(canvas, top)
        gap = 1 if not roomy and canvas.height >= _AIRY else 0
        top += gap
        first = top + (3 if roomy else 1)
        height = canvas.height - first - strip_rows - (gap if strip_rows else 0)
        room = min(_MOST_ROWS, height // 2) if roomy else min(_MOST_ROWS, height)
        if roomy and height >= 24:
            room = min(_MOST_ROWS, height // 3)
        canvas.pan = (0, max(0, min(canvas.pan[1], distribution.allowed - room + 2)))
        rows = distribution.rows(canvas.pan[1], room, self.step.phase != "score", needed)
        pitch = max(1, min(3, height // len(rows))) if roomy else 1
        left = 24 if roomy else NAMES_WIDTH
        width = (canvas.width - left) // len(distribution.stages)
        self._draw_titles(canvas, top, left, width)
        for number, ranks in enumerate(rows):
            self._draw_row(canvas, first + number * pitch + pitch // 3, ranks, left, width, pitch)
        if strip_rows:
            self._draw_line(canvas, canvas.height - strip_rows, strip_rows)

    def _strip_rows(self, canvas: Canvas, top: int) -> int:
        if not self.samples or canvas.height < (9 if self.step.phase == "score" else 8):
            return 0
        if is_roomy(canvas):
            return 6
        # On a projector the cut takes the row of the caption.
        if not top and self.step.phase == "cut" and self.distribution.cuts:
            return 1
        return 3 if canvas.height >= 12 and len(self.distribution.order) > 20 else 2

    def _draw_titles(self, canvas: Canvas, y: int, left: int, width: int) -> None:
        done = len(self.distribution.done_in(self.step.phase))
        canvas.put(2, y, "next token", "dim")
        for number, stage in enumerate(self.distribution.stages):
            title = f"→ {stage.title}" if number else "the model's chances"
            if len(title) >= width:
                title = f"→ {stage.title}".replace("temperature", "temp.") if number else stage.title
            if len(title) >= width:
                title = title.removeprefix("→ ")
            x = left + number * width
            canvas.put(x, y, clip(title, width - 1), "bold" if number < done else "faint")
            if is_roomy(canvas) and len(self.distribution.stages) > 1:
                canvas.put(x, y + 1, clip(stage.effect, width - 1), "dim" if number < done else "faint")

    def _draw_row(self, canvas: Canvas, y: int, ranks: Ranks, left: int, width: int, pitch: int) -> None:
        distribution, count = self.distribution, ranks.stop - ranks.start
        if not count:
            line = f"✂╌ {distribution.cut_text()} ".ljust(canvas.width, "╌")
            canvas.put(0, y, clip(line, canvas.width), "bad")
            return
        done, remover = distribution.done_in(self.step.phase), distribution.remover(ranks)
        mark, style = ("✗", "dim") if any(stage is remover for stage in done) else (" ", "")
        is_taken = ranks.start == self.taken and count == 1
        if is_taken:
            mark, style = ("◆", "pinned") if self.is_pinned else ("●", "best")
        if count == 1:
            token = distribution.token(ranks.start)
            name = clip(token_name(self.text, token), left - 4) + (" ↺" if token in self.penalised else "")
            canvas.put(0, y, f"{mark} {name}", style or "bold", Choice(self.step.position, token))
        else:
            canvas.put(
                0,
                y,
                clip(f"{mark} {plural(distribution.count_of(ranks), 'other')}", left - 1),
                "dim",
                FoldedTokens(ranks),
            )
        tag = "◀ drawn" if self.samples else "◀ taken"
        if self.is_pinned:
            tag = "◀ pinned"
        length = width - 7 - (len(tag) + 1 if width > 26 else 0)
        for number, stage in enumerate(done):
            x = left + number * width
            if stage is remover:
                label = f"✗ removed by {stage.name}"
                canvas.put(x, y, label if len(label) < width else f"✗ {stage.name}", "bad")
                return
            share = distribution.share(stage, ranks)
            has_figure = is_taken or number in (0, len(done) - 1) or len(done) <= _COLUMNS_WITH_FIGURES
            figure, part = percent(share) if has_figure else "", share / distribution.scale
            bar = Bar(part, style or "accent", figure)
            if count > 1:
                bar = Bar(part, "faint", figure, "dim", hatched=True)
            BarChart(x + 6, length, pitch=pitch, is_dense=pitch == 1).draw_row(canvas, y, bar)
            if is_taken and stage is done[-1] and (tip := 8 + round(part * length)) + len(tag) <= width:
                canvas.put(x + tip, y, tag, style)

    def _draw_line(self, canvas: Canvas, y: int, rows: int) -> None:
        """The tokens end to end from 0 to 1, and the random number that falls among them."""
        distribution, is_uncut = self.distribution, self.step.phase == "score"
        caption = f"{'all' if is_uncut else 'the kept'} tokens end to end, each as wide as its chance"
        thickness = 1
        if rows == 3:
            canvas.put_centred(0, canvas.width, y, f" The draw: {caption} ".center(canvas.width, "─"), "dim")
            y, caption = y + 1, ""
        elif rows > 3:
            canvas.put_centred(0, canvas.width, y + 1, f"The draw: {caption}", "bold")
            y, thickness, caption = y + 2, 3, ""
        stage = distribution.uncut if is_uncut else distribution.final
        cells = self.strips.draw_strip(canvas, stage, y, thickness)
        self.strips.draw_axis(canvas, y + thickness, cells, caption)
