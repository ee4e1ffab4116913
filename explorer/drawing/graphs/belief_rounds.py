"""The beliefs after each round of belief propagation, and what each round is about."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Floats, Ints
from engine.inference.graph.bp import BeliefRun
from engine.inference.graph.messages import Messages
from explorer.drawing.graphs.context import GraphContext
from explorer.drawing.graphs.layout import MOST_CARDS
from explorer.drawing.story import RunStory

# A belief or a message that changes by less than this is drawn as still.
VISIBLE = 0.005
_WORTH_A_STOP = 0.01


class BeliefState(NamedTuple):
    """The state of belief propagation after one round."""

    messages: Messages
    beliefs: Floats
    """[variable, state]"""
    leaders: Ints


@dataclass(eq=False)
class BeliefRounds(RunStory[BeliefRun]):
    context: GraphContext
    unclamped: BeliefRun | None = None
    """The same run without the user's clamps, if there are any."""

    least_pull = VISIBLE
    """A message that is nearer than this to an even share is said to have no opinion."""

    def __post_init__(self) -> None:
        self.graph = self.context.graph
        self._belief_state = lru_cache(maxsize=6)(_belief_state)
        truth = self.context.truth
        asked, right = np.fromiter(truth, np.int64), np.fromiter(truth.values(), np.int64)
        self.accuracies: list[float] = []
        self.stops = [0]
        """The steps at which the beliefs have moved enough to see since the one before, and the last."""
        watched, shown = self.watched(), self.at(0).beliefs
        for index in range(len(self)):
            now = self.at(index)
            if truth:
                self.accuracies.append(float((now.leaders[asked] == right).mean()))
            if index == len(self) - 1 or np.abs(now.beliefs[watched] - shown[watched]).max() >= _WORTH_A_STOP:
                self.stops.append(index)
                shown = now.beliefs

    def watched(self) -> int | slice:
        """The variables whose beliefs the picture is about."""
        return slice(None)

    def passes_over(self, index: int) -> bool:
        return index not in self.stops

    def before(self, index: int) -> int:
        """The last stop before a step."""
        return self.stops[max(0, bisect_left(self.stops, index) - 1)]

    def at(self, index: int) -> BeliefState:
        return self._belief_state(self.run, max(0, index))

    def shifts(self, index: int) -> Floats:
        """[variable]: how much of its belief has moved since the last stop."""
        shifts: Floats = np.abs(self.at(index).beliefs - self.at(self.before(index)).beliefs).sum(axis=1) / 2
        return shifts

    def effects(self, index: int) -> Floats:
        """[variable, state]: what the user's clamps have added to its belief by this round."""
        if self.unclamped is None:
            return np.zeros(self.graph.unary.shape)
        return (
            self.at(index).beliefs
            - self._belief_state(self.unclamped, min(index, len(self.unclamped) - 1)).beliefs
        )

    def focus(self, index: int) -> int:
        """The variable that this step is about."""
        if index:
            return int(self.shifts(index).argmax())
        return next((one for one, fixed in enumerate(self.context.clamped) if not fixed), 0)

    def _is_told_one_way(self, variable: int) -> bool:
        """In a small graph, all that is said of a variable with two states is said of the second."""
        return bool(self.graph.sizes[variable] == 2 and len(self.graph) <= MOST_CARDS)

    def told_state(self, variable: int, index: int) -> int:
        """The state that has gained most since the last stop or, if none has gained much, the likeliest."""
        if self._is_told_one_way(variable) and not self.context.clamped[variable]:
            return 1
        now = self.at(index).beliefs[variable]
        gains = now - self.at(self.before(index)).beliefs[variable]
        return int((gains if gains.max() >= VISIBLE and index < len(self) - 1 else now).argmax())


def _belief_state(run: BeliefRun, index: int) -> BeliefState:
    messages = run.after(index)
    beliefs = messages.probabilities()
    return BeliefState(messages, beliefs, beliefs.argmax(axis=1))
