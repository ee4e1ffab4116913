"""A story is something to step through. The screen, the lessons and the exports all read one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from engine.core.case import Case
from engine.core.run import Run
from engine.core.scores import Cell, Choice, TableScores
from explorer.drawing.primitives.canvas import Area, Canvas, Target
from explorer.drawing.primitives.panel import Panel
from explorer.drawing.primitives.panel_layout import rows_wanted
from explorer.drawing.primitives.text import score_text


class MoveOption(NamedTuple):
    """One of the answers that a question offers."""

    target: Target
    """Where it is in the picture of the step before."""
    label: str
    right: bool
    reason: str
    """One sentence, with the numbers, on why it is right or wrong."""


class Move(NamedTuple):
    """The decision taken in a step, put as a question to one who sees only the step before."""

    question: str
    options: Sequence[MoveOption]


class Story(ABC):
    """A sequence of steps, each with a picture, a sentence and an inspector panel.

    Every method is a pure function of the step, and quick: slow work belongs in `__init__`.
    """

    legend = ""
    """What the glyphs mean, in a few words, for the picture's lower border."""
    has_brief_inspector = False
    """Its panels are two lines of text, whatever is selected, so the picture can have the other rows."""
    least_inspector_rows = 4
    """What its inspector gets on a low screen. With 0, it waits there for a selection or for its key."""

    shows_decoder = True
    """False if it is of another algorithm than the chosen decoder, which the top line then leaves out."""

    @abstractmethod
    def __len__(self) -> int:
        """The number of steps, at least 1."""

    @abstractmethod
    def draw(self, canvas: Canvas, index: int) -> None:
        """Draw a step. `canvas.selected` is the user's selection, which may be stale or of any type."""

    @abstractmethod
    def narrate(self, index: int) -> str:
        """One plain sentence on what happened and why. About 150 characters fit."""

    @abstractmethod
    def inspect(self, index: int, selected: Target | None) -> Panel:
        """The reasons for the selected number or, with nothing selected, for this step's."""

    def chapter(self, index: int) -> object:
        """A key for the group of steps that this one is in, such as one word's. Shift skips a whole group."""
        return index

    def chapter_end(self, index: int, by: int) -> int:
        """The last step of this chapter or the next (`by` is 1), or of the one before (`by` is -1)."""
        if by > 0 and index + 1 < len(self):
            index += 1
        chapter = self.chapter(index)
        while 0 <= index + by < len(self) and self.chapter(index + by) == chapter:
            index += by
        if by < 0:
            # This is now the first step of the chapter, and the one before it ends the previous chapter.
            index -= 1
        return max(0, index)

    def passes_over(self, index: int) -> bool:
        """Whether a step cannot matter, so that stepping and playing skip it. It keeps its number."""
        return False

    def stop_from(self, index: int, by: int) -> int:
        """The first step from this one that is not passed over, going the way of `by`."""
        while by and 0 < index < len(self) - 1 and self.passes_over(index):
            index += 1 if by > 0 else -1
        return index

    def status(self, index: int) -> str:
        """A few words beside the timeline, such as the work done so far."""
        return ""

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        """The functions that are running, and the phase whose `# Phase:` comment marks the lines to light."""
        return (), ""

    def code_of(self, index: int, selected: Target | None) -> tuple[Sequence[Callable[..., Any]], str]:
        """The same, for a picture of several algorithms, of which the user can select one."""
        return self.code(index)

    def move(self, index: int) -> Move | None:
        """What a student could be asked before seeing this step."""
        return None

    def legend_at(self, index: int) -> str:
        """The legend at a step. A story whose glyphs change from one stage to the next overrides it."""
        return self.legend

    @cached_property
    def inspector_rows(self) -> int:
        """The rows that its inspector needs in a wide strip. It is one number, so the picture never jumps."""
        return max(rows_wanted(self.inspect(step, None)) for step in self._some_steps())

    def inked(self, width: int, height: int) -> Area:
        """The part of a canvas of this size that its pictures use, judged by a few of them."""
        if (width, height) not in self._inked:
            area = Area(0, 0, 0, 0)
            for step in self._some_steps():
                self.draw(canvas := Canvas(width, height), step)
                area = area.including(canvas.inked())
            self._inked[width, height] = area
        return self._inked[width, height]

    @cached_property
    def _inked(self) -> dict[tuple[int, int], Area]:
        return {}

    def _some_steps(self) -> set[int]:
        return {round((len(self) - 1) * eighth / 8) for eighth in range(9)}

    def step_of(self, run_step: int) -> int:
        """The step that shows a step of the decoder's run, for a story with other steps besides."""
        return run_step

    def draw_question(self, canvas: Canvas, index: int) -> None:
        """The picture that goes with `move(index)`. It must not give the answer away."""
        self.draw(canvas, max(0, index - 1))

    def draw_answer(self, canvas: Canvas, index: int) -> None:
        """The picture once `move(index)` is answered. It must show the numbers that the reasons quote."""
        self.draw(canvas, index)

    def draw_preview(self, canvas: Canvas, index: int) -> None:
        """A step for one who only glances at it, on a small home screen."""
        self.draw(canvas, index)

    def facts(self, index: int) -> dict[str, float | str]:
        """Named values of this step, for a lesson to quote or to mark an answer by."""
        return {}

    def choice(self, target: Target) -> Choice | None:
        """What pinning or banning a target means."""
        return target if isinstance(target, Choice) else None

    def cell(self, target: Target) -> Cell | None:
        """The score that editing a target changes."""
        return target if isinstance(target, Cell) else None

    def shortcuts(self, index: int) -> dict[str, Target]:
        """Characters that `activate` a target at a step. They win over the lab's own keys."""
        return {}

    def activate(self, target: Target) -> dict[str, Any] | None:
        """What Enter on a target changes: new values for fields of the `LabState`."""
        return None


@dataclass(eq=False)
class RunStory[SomeRun: Run](Story):
    """A story with the same steps as a decoder's run."""

    case: Case
    run: SomeRun
    probabilities: bool = field(default=False, kw_only=True)

    def shown(self, score: float) -> str:
        return score_text(score, self.probabilities)

    def __len__(self) -> int:
        return max(1, len(self.run))

    def chapter(self, index: int) -> object:
        return self.run.step(index).position

    def status(self, index: int) -> str:
        return f"{self.run.work:,} scores read in all"

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        return type(self.run).source, self.run.step(index).phase

    def cell(self, target: Target) -> Cell | None:
        choice = self.choice(target)
        if choice is not None and isinstance(self.run.scores, TableScores):
            return self.run.scores.choice_cell(*choice)
        return super().cell(target)
