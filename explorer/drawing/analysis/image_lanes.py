"""Answers on a grid of variables, as images side by side."""

from collections.abc import Sequence

from engine.core.factor_graph import FactorGraph
from explorer.drawing.analysis.lanes import Lane
from explorer.drawing.analysis.shaped_lanes import ShapedLanes
from explorer.drawing.graphs.layout import GraphLayout
from explorer.drawing.graphs.pixels import GAP, PixelImage, draw_images, height_needed
from explorer.drawing.primitives import palette
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip


def _style_of(mark: str) -> str:
    return "bad" if mark == "✗" else "pinned"


class ImageLanes(ShapedLanes):
    def __init__(self, graph: FactorGraph, layout: GraphLayout) -> None:
        self.layout, self.is_binary = layout, int(graph.sizes.max()) == 2
        self.state = clip(graph.choice_name(0, 1), 8)

    def glyph_of(self, mark: str) -> str:
        return ""

    def rows_in(self, lanes: Sequence[Lane], width: int, room: int) -> int:
        if width // len(lanes) < self.layout.columns + GAP:
            return 0
        heights = (height_needed(self.layout, width // len(lanes), 1), 1 + self.layout.rows)
        return next((height + 1 for height in heights if height < room), 0)

    def draw(self, canvas: Canvas, lanes: Sequence[Lane]) -> None:
        width = canvas.width // len(lanes)
        for number, lane in enumerate(lanes):
            pane = canvas.child(width - GAP, canvas.height - 1)
            draw_images(pane, self.layout, [self._image(lane)], 0, 0)
            canvas.paste(pane, number * width + GAP // 2, 0)
            if mark := next(filter(None, map(lane.mark, range(len(lane.output)))), ""):
                key = f"▓ extra {self.state}   ░ missing {self.state}" if self.is_binary else "▓░ differs"
                canvas.put_centred(number * width, width, pane.height, key, _style_of(mark))

    def _image(self, lane: Lane) -> PixelImage:
        def pixel(variable: int) -> tuple[str, str]:
            state = lane.output[variable]
            style = lane.style if self.is_binary else palette.series(state)
            if lane.mark(variable):
                return ("▓" if state else "░"), _style_of(lane.mark(variable))
            return (palette.SHADES[-1], style) if state else (palette.SHADES[0], "faint")

        result = "".join(text for line in lane.results[:1] for text, _ in line)
        return PixelImage(f"{lane.name}: {result}" if result else lane.name, pixel)
