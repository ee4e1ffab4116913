"""A* on a large graph. Priorities hardly differ there, so each hypothesis is a strip of its states."""

from dataclasses import dataclass, field

from engine.inference.search.astar import SearchNode
from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.graphs.nodes import filled
from explorer.drawing.primitives.canvas import Canvas, Target, window
from explorer.drawing.primitives.palette import series, tint
from explorer.drawing.primitives.panel import Panel
from explorer.drawing.primitives.text import clip, plural
from explorer.drawing.search.frontier import MOST_REACHED, FrontierStory
from explorer.drawing.search.frontier_bars import estimate_of
from explorer.drawing.search.hypotheses import HypothesisAt, draw_headline

_LEFT, _NAME_WIDTH, _PRIORITY_WIDTH, _PLACE_WIDTH, _WIDEST_CELL = 4, 10, 7, 11, 3
_SHORTEST_BAR, _LONGEST_BAR = 14, 34
_MOST_NEW, _MOST_OLDER, _MOST_KEYED = 4, 3, 6
_LEAST_HEIGHT = 15
# For a height at least so great: the thickness of a strip, and the rows from one to the next.
_ROWS = ((37, (3, 4)), (32, (2, 3)), (0, (1, 1)))


@dataclass(eq=False)
class FrontierStripsStory(FrontierStory):
    context: GraphContext = field(kw_only=True)

    def draw(self, canvas: Canvas, index: int) -> None:
        step = self.run.step(index)
        if canvas.height < _LEAST_HEIGHT or step.phase != "expand" or step.node is None:
            super().draw(canvas, index)
            return
        queue, waiting = self.run.frontier(index, MOST_REACHED)
        _Strips(canvas, self, step.node, queue).draw(waiting, self.added(index))

    def inspect(self, index: int, selected: Target | None) -> Panel:
        """With nothing selected, it is about the likeliest of the choices that this step tries."""
        taken = self.run.step(index).node
        queue = self.run.frontier(index, MOST_REACHED)[0] if taken and selected is None else []
        best = next((one for one in queue if taken and one.output[:-1] == taken.output), None)
        return self.in_brief(self.why(best.output, best.score)) if best else super().inspect(index, selected)

    def narrate(self, index: int) -> str:
        step = self.run.step(index)
        if step.phase != "expand" or step.node is None:
            return super().narrate(index)
        state, name = self.context.introduction.state_noun, self.context.name(len(step.node.output))
        return (
            f"A* takes the partial answer with the highest priority, tries each {state} for {name}, "
            "and puts the results back in its queue."
        )


class _Strips:
    def __init__(
        self, canvas: Canvas, story: FrontierStripsStory, taken: SearchNode, queue: list[SearchNode]
    ) -> None:
        self.canvas, self.story, self.context = canvas, story, story.context
        self.taken, self.queue = taken, queue
        self.noun = story.context.introduction.noun or "variable"
        self.state_noun, self.count = story.context.introduction.state_noun, len(story.context.graph)
        room = max(1, canvas.width - _LEFT - _NAME_WIDTH - _PRIORITY_WIDTH - _PLACE_WIDTH - _SHORTEST_BAR - 1)
        self.cell = max(1, min(_WIDEST_CELL, room // self.count))
        shown = min(self.count, room)
        first = window(len(taken.output), self.count, shown)
        self.variables = range(first, first + shown)
        self.bar_left = _LEFT + self.cell * shown + 1 + _NAME_WIDTH
        self.bar_length = min(_LONGEST_BAR, _SHORTEST_BAR + room - self.cell * shown)
        self.priority_end = self.bar_left + self.bar_length + _PRIORITY_WIDTH
        self.thickness, self.pitch = next(one for least, one in _ROWS if canvas.height >= least)

    def draw(self, waiting: int, added: int) -> None:
        canvas, taken, gap = self.canvas, self.taken, 2 if self.pitch == 3 else 1
        job = f"Give each of {plural(self.count, self.noun)} a {self.state_noun}"
        y = draw_headline(canvas, f"{job}. A* extends its most promising partial answer.")
        self._draw_key(y)
        y += 2
        canvas.put(0, y, "It takes the top of its queue,", "current")
        x = canvas.put_right(self.priority_end, y, " = priority", "bold")
        canvas.put_right(canvas.put_right(x, y, " + ░ hoped", "dim"), y, "█ scored")
        self._draw_row(y + gap, taken, "current")
        middle = (self.thickness - 1) // 2
        stem, y = y + gap + middle, y + gap + self.pitch

        name = self.context.name(len(taken.output))
        canvas.put(
            _LEFT, y, f"and queues it again with each {self.state_noun} for the next {self.noun}:", "current"
        )
        column = _LEFT + self.variables.index(len(taken.output)) * self.cell
        canvas.put(column, y + 1, f"▼ {name}", "current")
        new = [one for one in self.queue if one.output[:-1] == taken.output][:_MOST_NEW]
        y += 2
        for node in new:
            canvas.line([(2, stem), (0, stem), (0, y + middle), (1, y + middle)], "current")
            canvas.put(2, y + middle, "▶", "current")
            self._draw_row(y, node, "bold")
            y += self.pitch

        y += 1 if self.pitch == 1 else 0
        older = [one for one in self.queue if one not in new]
        room = max(0, min(_MOST_OLDER, (canvas.height - y - gap - 1) // self.pitch))
        focus = next((at for at, one in enumerate(older) if HypothesisAt(one.output) == canvas.selected), 0)
        older = older[window(focus, len(older), room) :][:room] if room else []
        if older:
            canvas.put(0, y, f"The best of the {waiting - added:,} that wait from earlier steps:", "dim")
        for row, node in enumerate(older):
            self._draw_row(y + gap + row * self.pitch, node, "")
        self._draw_sum(canvas.height - 1)

    def _draw_key(self, y: int) -> None:
        x = self.canvas.put(0, y, f"A cell for each {self.noun}:", "dim") + 1
        for state, name in enumerate(self.context.shared_states[:_MOST_KEYED]):
            x = self.canvas.put(x, y, self.context.initials[state], filled(series(state)))
            x = self.canvas.put(x + 1, y, clip(name, 12), series(state)) + 2
        self.canvas.put(x, y, "· not yet", "dim")

    def _draw_row(self, y: int, node: SearchNode, style: str) -> None:
        canvas, output, initials = self.canvas, node.output, self.context.initials
        middle = (self.thickness - 1) // 2
        for place, variable in enumerate(self.variables):
            mark, look = "·", "dim"
            if variable < len(output):
                state = output[variable]
                mark = initials[state] if state < len(initials) else self.context.state(variable, state)[:1]
                is_new = style == "bold" and variable == len(output) - 1
                look = filled(series(state)) if is_new else f"{tint(state)} {series(state)}"
            for line in range(self.thickness):
                text = (mark if line == middle else "").center(self.cell - 1 if self.cell > 2 else self.cell)
                canvas.put(_LEFT + place * self.cell, y + line, text, look)
        y += middle
        x, last = _LEFT + len(self.variables) * self.cell + 1, len(output) - 1
        words = (
            self.context.listed_state(last, output[last])
            if style == "bold"
            else f"{len(output)} of {self.count}"
        )
        canvas.put(x, y, clip(words, _NAME_WIDTH), style or "dim", HypothesisAt(output))
        canvas.put_right(self.priority_end, y, self.story.shown(node.priority), f"{style} bold")
        # The one taken has the highest priority. Bars would mislead where scores can be negative.
        if 0 <= node.score <= node.priority <= self.taken.priority and self.taken.priority:
            scored, whole = (
                round(self.bar_length * one / self.taken.priority) for one in (node.score, node.priority)
            )
            solid, hollow = "█░" if self.pitch > 1 else "▆░"
            canvas.put(canvas.put(self.bar_left, y, solid * scored), y, hollow * (whole - scored), "dim")
        if node is not self.taken:
            place = self.queue.index(node) + 1
            words = "◀ next up" if place == 1 else f"rank {place}"
            canvas.put(self.priority_end + 2, y, words, "current" if place == 1 else "dim")

    def _draw_sum(self, y: int) -> None:
        taken, shown = self.taken, self.story.shown
        rest = plural(self.count - len(taken.output), self.noun)
        words = (
            f"{shown(taken.priority)} = {shown(taken.score)} scored so far + "
            f"{shown(estimate_of(taken, False))} hoped for from the other {rest}"
        )
        self.canvas.put(0, y, clip(words, self.canvas.width), "current")
