"""Rival answers to one input, each drawn as its own lab would draw it. `answer_cards.py` lays them out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache

from engine.core.run import Run
from explorer.drawing.primitives.canvas import Canvas
from explorer.drawing.primitives.text import clip


class AnswerFigure(ABC):
    """An answer is known by its place among the runs, of which the first has the best."""

    legend = ""
    setting = ""
    """A sentence on what the input stands for."""
    total_name = "total score"
    has_chances = False
    """Whether its scores are the logs of probabilities."""
    has_bars = True
    most_cards = 4
    least_rows = 4
    least_columns: int | None = None
    """With so many for each, answers stand side by side. None if they never do."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._turning_points = cache(self.turning_points)
        self.scores = runs[0].scores
        self.outputs = [run.best.output for run in runs]

    def is_disputed(self, position: int) -> bool:
        return len({output[position : position + 1] for output in self.outputs}) > 1

    def summary(self, answer: int, position: int) -> str:
        """What to say in place of its choice's score, under a figure that leaves room for no bar."""
        return ""

    def elsewhere(self, answer: int, position: int) -> tuple[str, str]:
        """Its turning points, as the caption of a position cites them."""
        return self._turning_points(answer)

    def turning_points(self, answer: int) -> tuple[str, str]:
        """Where an answer gains most on the best, if anywhere, and where it loses most: 'at "flies"'."""
        positions = range(len(self.outputs[answer]))
        leads = [(self.worth(answer, at) or 0.0) - (self.worth(0, at) or 0.0) for at in positions]
        gain, loss = (
            self.scores.position_name(pick(positions, key=leads.__getitem__)) for pick in (max, min)
        )
        return f'at "{clip(gain, 16)}"' if max(leads) > 0 else "", f'at "{clip(loss, 16)}"'

    @abstractmethod
    def draw(self, canvas: Canvas, answer: int, position: int) -> None:
        """A whole answer, with its choice at a position highlighted."""

    @abstractmethod
    def question(self, position: int) -> str:
        """What is decided at a position, to follow a colon."""

    @abstractmethod
    def reply(self, answer: int, position: int) -> str:
        """An answer's choice there, to follow "picks"."""

    @abstractmethod
    def worth(self, answer: int, position: int) -> float | None:
        """The part of an answer's score that its choice there earns. None if it ended earlier."""
