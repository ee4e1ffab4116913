"""What the general searches see of a structure."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from engine.core import limits
from engine.core.arrays import FORBIDDEN, Bools, Floats, Ints
from engine.core.errors import DecodelabError
from engine.core.scores import Output


class Problem[States](ABC):
    """A search space, asked about a whole batch of states at once.

    Each structure has exactly one sequence of actions, which is its `Output`. The methods that give a
    [state, action] table describe a move before it is made, so a search advances only the moves it keeps.
    Where outputs differ in length, no score may be above zero: the beam's stopping rule counts on it.
    """

    depth: int
    """The most actions that a structure takes."""
    is_recorded = False
    """A picture will ask about the one hypothesis that is being walked, so slow work is worth keeping."""
    lengths_vary = False
    """Whether outputs differ in length, so that a length penalty applies."""
    most_expansions = limits.EXPANSIONS.most

    @abstractmethod
    def start(self) -> States:
        """A batch of one state, in which nothing has been chosen."""

    @abstractmethod
    def scores(self, states: States) -> Floats:
        """[state, action]: what the move adds. Minus infinity if it is forbidden or leads nowhere."""

    @abstractmethod
    def advance(self, states: States, parents: Ints, actions: Ints) -> States:
        """The batch whose state i is `states[parents[i]]` after `actions[i]`. Leaves `states` usable."""

    def follow(self, state: States, action: int) -> States:
        """`advance` for a lone walk from the start. It never goes back, so `state` may be spoilt."""
        return self.advance(state, np.array([0]), np.array([action]))

    def finishes(self, states: States, steps: int) -> Bools | bool:
        """[state, action], or one answer for all: the move completes a structure.

        `steps` counts the actions of the longest of the states.
        """
        return steps + 1 >= self.depth

    def count(self) -> int | None:
        """How many structures there are, forbidden ones included, if that is known."""
        return None

    def keys(self, states: States) -> Ints | None:
        """[state, action]: equal where two moves reach states with the same future."""
        return None

    def estimates(self, states: States, exact: bool) -> Floats | float:
        """[state, action], or one for all: no less than the most that can be added after the move."""
        raise DecodelabError("A* needs an estimate of the future, and this kind of structure has none.")

    def flaw(self, output: Output) -> str:
        """Why an output is no structure under any scores or settings; empty if there is no such reason."""
        return ""

    def action_lengths(self) -> Ints | None:
        """[action]: the characters that it adds, at least 1, for beams organised by length."""
        return None

    def join(self, batches: Sequence[States]) -> States:
        """Several batches as one. Needed only with `action_lengths`."""
        raise NotImplementedError

    def normalised(self, score: float, length: int, penalty: float) -> float:
        """A score after the length penalty."""
        return float(score / length**penalty) if self.lengths_vary and length else float(score)

    def best_normalised(self, score: float, length: int, penalty: float) -> float:
        """The highest normalised score that an unfinished hypothesis could reach, at any length."""
        return max(self.normalised(score, end, penalty) for end in (length + 1, self.depth))

    def replay(self, output: Output) -> float:
        """The score of an output, or minus infinity if this space does not hold it."""
        states, total = self.start(), 0.0
        for steps, action in enumerate(output):
            row = self.scores(states)
            if not 0 <= action < row.shape[1] or row[0, action] == FORBIDDEN:
                return FORBIDDEN
            total += float(row[0, action])
            if np.broadcast_to(self.finishes(states, steps), row.shape)[0, action]:
                return total if steps + 1 == len(output) else FORBIDDEN
            states = self.advance(states, np.array([0]), np.array([action]))
        return FORBIDDEN if self.depth else 0.0
