"""Each label's heaviest features, as they grow."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.learning.recording import Recording
from engine.models.tagger.model import Tagger
from explorer.drawing.chains.glossary import MEANINGS
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip, width_of
from explorer.drawing.training.recorded import RecordedStory, draw_headline

MOST = 3
COLUMN, NAME_WIDTH = 44, 23
_RANKS = ("best clue", "second", "third")
_MEANING_WIDTH, _MOST_ROWS = 18, 13


@dataclass(frozen=True)
class Weight:
    index: int


@lru_cache(maxsize=512)
def heaviest(model: Tagger) -> list[list[int]]:
    """For each label, the indices of its largest positive weights."""
    weights, labels = model.layout.parts(model.weights).states, model.layout.states.outcomes
    lists = []
    for label in range(len(model.labels)):
        own = np.flatnonzero((labels == label) & (weights > 0))
        lists.append(own[np.argsort(-weights[own], kind="stable")[:MOST]].tolist())
    return lists


class WeightsStory(RecordedStory):
    """A picture of a tagger's weights. The inspector shows the selected one's earlier values."""

    has_brief_inspector = True

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self.models: list[Tagger] = [snapshot.model for snapshot in self.snapshots]
        self.layout, self.labels = self.models[-1].layout, self.models[-1].labels
        self.label_width = min(12, max(map(width_of, self.labels))) + 1

    def holds(self, target: Target | None) -> Weight | None:
        return target if isinstance(target, Weight) and target.index < self.layout.size else None

    def history(self, index: int, weight: Weight, meaning: str) -> Panel:
        steps = sorted({index * share // 8 for share in (2, 4)} - {0} | {index})
        values = (f"{self.models[step].weights[weight.index]:z.2f} at {self.when(step)}" for step in steps)
        parts = [Part(f"Weight: {', '.join(values)}."), Part(meaning, style="dim")]
        return Panel(self.layout.words(weight.index), parts)


class FeaturesStory(WeightsStory):
    legend = "▆ weight: how strongly it speaks for the tag  ▒ gained in this step"

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording)
        self.lists = [heaviest(model) for model in self.models]
        last = self.models[-1].weights
        self.order = sorted(range(len(self.labels)), key=lambda label: -last[self.lists[-1][label]].sum())
        """The labels with the strongest evidence come first."""
        self.largest = (
            max(float(self.models[step].weights[self._top(step)]) for step in range(len(self))) or 1.0
        )

    def _top(self, index: int) -> int:
        firsts = [listed[0] for listed in self.lists[index] if listed]
        return max(firsts, key=lambda weight: self.models[index].weights[weight], default=0)

    def draw(self, canvas: Canvas, index: int) -> None:
        top = draw_headline(canvas, f"The best evidence for each tag after {self.when(index)}")
        left = self.label_width + 1
        if self._is_glossed_beside(canvas.width):
            left += _MEANING_WIDTH
        columns = min(MOST, max(1, (canvas.width - left) // COLUMN))
        width = (canvas.width - left - 1) // columns
        canvas.put(1, top, "tag", "dim")
        for column, rank in enumerate(_RANKS[:columns]):
            end = left + column * width + min(NAME_WIDTH, width - 16)
            canvas.put_right(end, top, rank, "dim")
            canvas.put(end + 4, top, "its weight", "dim")
        top += 2 if canvas.height >= 13 else 1
        body = canvas.child(canvas.width, canvas.height - top, scrolls=True)
        self._draw_rows(body, index, left, columns, width)
        canvas.paste(body, 0, top, scrolls=True)

    def _is_glossed_beside(self, width: int) -> bool:
        """With one clue for each tag, there is room beside it to say what the tag means."""
        return 70 <= width < 2 * COLUMN and any(label in MEANINGS for label in self.labels)

    def _draw_rows(self, canvas: Canvas, index: int, left: int, columns: int, width: int) -> None:
        pitch = max(3 if canvas.height >= 28 else 2, math.ceil(canvas.height / _MOST_ROWS))
        chosen, lists = self.holds(canvas.selected), [self.lists[index][label] for label in self.order]
        focus = chosen or Weight(self._top(index))
        # The view follows a selection, and otherwise stays still.
        row = next((at for at, listed in enumerate(lists) if chosen and chosen.index in listed), 0)
        canvas.look_at(0, row * pitch, canvas.width, (len(lists) - 1) * pitch + 1)
        for row in range(canvas.top // pitch, min(len(lists), (canvas.top + canvas.height) // pitch + 2)):
            label, y = self.labels[self.order[row]], row * pitch
            canvas.put(1, y, clip(label, self.label_width - 1), "bold")
            if self._is_glossed_beside(canvas.width):
                canvas.put(self.label_width + 1, y, MEANINGS.get(label, ""), "dim")
            elif pitch > 2 and MEANINGS.get(label, label).upper() != label:
                canvas.put(1, y + 1, MEANINGS.get(label, ""), "dim")
            if not lists[row]:
                canvas.put(left + 1, y, "no evidence yet", "faint")
            for column, weight in enumerate(lists[row][:columns]):
                name = clip(self.layout.words(weight).removeprefix(f"{label}: "), min(NAME_WIDTH, width - 16))
                style, x = "current" if weight == focus.index else "", left + column * width
                start = x + min(NAME_WIDTH, width - 16) + 1
                canvas.put_right(start - 1, y, name, style, Weight(weight))
                before, now = (
                    float(self.models[step].weights[weight]) for step in (max(0, index - 1), index)
                )
                kept, whole = (
                    round(max(0, one) / self.largest * (x + width - start - 5))
                    for one in (min(before, now), now)
                )
                end = canvas.put(start, y, "▆" * kept, style or "accent")
                canvas.put(
                    canvas.put(end, y, "▒" * (whole - kept), "good") + 1, y, f"{now:.1f}", style or "dim"
                )

    def narrate(self, index: int) -> str:
        if not any(self.lists[index]):
            return (
                "No feature has any weight yet. "
                "The first step raises those that are commonest with each label."
            )
        top = self._top(index)
        told = (
            f"The heaviest weight at {self.when(index)} is {clip(self.layout.words(top), 40)}, at "
            f"{self.models[index].weights[top]:.2f}."
        )
        if not index:
            return told
        # Only the first rows are sure to be on the screen.
        pairs = [(self.lists[index - 1][label], self.lists[index][label]) for label in self.order[:5]]
        risen = [now[0] for before, now in pairs if before and now and before[0] != now[0]]
        return told + (f" {clip(self.layout.words(risen[0]), 40)} now leads its row." if risen else "")

    def inspect(self, index: int, selected: Target | None) -> Panel:
        weight = self.holds(selected) or Weight(self._top(index))
        return self.history(
            index, weight, "A word with this feature gets the weight added to that tag's score."
        )
