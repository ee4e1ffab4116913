"""The steps of Eisner's algorithm. The first shows the goal, and the last the tree."""

from engine.core.scores import Cell, Choice
from engine.inference.tree.eisner import EisnerRun
from engine.inference.tree.spans import INCOMPLETE, Item
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel
from explorer.drawing.story import Move
from explorer.drawing.trees.eisner import narration
from explorer.drawing.trees.eisner.picture import SpanPicture
from explorer.drawing.trees.eisner.quiz import split_move, split_options
from explorer.drawing.trees.eisner.spans import Spanning, Spans, Stretch, width_in_words
from explorer.drawing.trees.layout import under_headline
from explorer.drawing.trees.sentence import ParsedSentence, TreeStory


class ChartStory(TreeStory[EisnerRun]):
    legend = "tall end: the head · triangle: complete · trapezoid: incomplete"
    least_inspector_rows = 0

    def __init__(self, parse: ParsedSentence, run: EisnerRun) -> None:
        super().__init__(parse, run)
        self.spans = Spans(parse, run)
        self._stops = {run.step_filling(item) for item in self.spans.contenders}

    def _item(self, index: int) -> Item:
        return self.run.step(index).item

    def _is_tracing(self, index: int) -> bool:
        return index >= self.run.filling_steps

    def _is_last(self, index: int) -> bool:
        return index == len(self) - 1

    def _selected_span(self, index: int, selected: Target | None) -> Item | None:
        """The span that a selection stands for, if the chart holds it yet. Of a stretch, its best."""
        items = []
        if isinstance(selected, Stretch):
            items = selected.items
        elif isinstance(selected, Spanning):
            items = [selected.item]
        filled = [item for item in items if self.spans.is_filled(item, index)]
        if self._item(index) in filled:
            return self._item(index)
        return max(filled, key=self.spans.score, default=None)

    def passes_over(self, index: int) -> bool:
        return not self._is_tracing(index) and index not in self._stops

    def chapter(self, index: int) -> object:
        return 0 if self._is_tracing(index) else width_in_words(self._item(index))

    def choice(self, target: Target) -> Choice | None:
        if isinstance(target, Spanning) and target.item[0] == INCOMPLETE:
            target = Cell("arcs", target.item[1:])
        return super().choice(target)

    def draw(self, canvas: Canvas, index: int) -> None:
        spans, item = self.spans, self._item(index)
        selected = self._selected_span(index, canvas.selected)
        # A part that is selected in this frame stays in it, so that the selection can move on.
        own_parts = [part for split, _ in self.spans.splits(item)[:1] for part in split.parts]
        is_in_frame = selected == item or (isinstance(canvas.selected, Spanning) and selected in own_parts)
        if selected and width_in_words(selected) and not is_in_frame:
            self._draw_joining(canvas, index, selected)
        elif index == 0:
            with under_headline(canvas, narration.QUESTION) as sheet:
                SpanPicture(spans, sheet, index).draw_goal()
        elif self._is_last(index):
            self.draw_result(canvas, "The best tree without crossing arcs")
        elif self._is_tracing(index):
            with under_headline(canvas, narration.tracing_headline(spans, item)) as sheet:
                found = self.run.traced[: index - self.run.filling_steps + 1]
                SpanPicture(spans, sheet, index).draw_tracing(found)
        else:
            self._draw_joining(canvas, index, item)

    def _draw_joining(self, canvas: Canvas, index: int, item: Item) -> None:
        with under_headline(canvas, narration.joining_headline(self.spans, item)) as sheet:
            SpanPicture(self.spans, sheet, index).draw_joining(item)

    def draw_question(self, canvas: Canvas, index: int) -> None:
        if self.move(index) is None:
            super().draw_question(canvas, index)
            return
        item = self._item(index)
        with under_headline(canvas, narration.joining_headline(self.spans, item)) as sheet:
            SpanPicture(self.spans, sheet, index - 1).draw_options(split_options(self.spans, item))

    def move(self, index: int) -> Move | None:
        return None if self._is_tracing(index) else split_move(self.spans, self._item(index))

    def narrate(self, index: int) -> str:
        if index == 0:
            return narration.GOAL
        if self._is_last(index):
            return narration.closing_sentence(self.spans)
        if self._is_tracing(index):
            return narration.tracing_sentence(self.spans, self._item(index))
        return narration.joining_sentence(self.spans, self._item(index))

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := self.selected_panel(selected):
            return panel
        item = self._selected_span(index, selected)
        if item and isinstance(selected, Stretch):
            return narration.stretch_panel(self.spans, selected, index)
        if item is None and index == 0:
            return narration.goal_panel(self.spans)
        if item is None and self._is_last(index):
            return self.parse.tree_panel("the best tree", self.parse.heads)
        return (
            narration.span_panel(self.spans, item)
            if item
            else narration.meaning_panel(self.spans, self._item(index))
        )

    def legend_at(self, index: int) -> str:
        return "head ─▶ dependent" if self._is_last(index) else self.legend

    def facts(self, index: int) -> dict[str, float | str]:
        item = self._item(index)
        return {
            "item": self.spans.name(item),
            "item score": self.spans.score(item),
            "items": self.run.filling_steps,
        }

    def status(self, index: int) -> str:
        if self._is_tracing(index):
            return "the chart is full; backtrace"
        return f"Eisner: spans of {width_in_words(self._item(index)) + 1} words"
