"""One walk from the start to a finished structure. Greedy search and sampling differ in how they choose."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.core import progress
from engine.core.arrays import FORBIDDEN, Floats
from engine.core.problem import Problem
from engine.core.run import Result, Run, Step
from engine.core.scores import Output, Scores
from engine.core.settings import Settings
from engine.inference.table import problem_for


class Pick(NamedTuple):
    action: int
    working: Any = None
    """How the action was chosen, for a picture of it."""


Chooser = Callable[[Any, Floats], Pick]
"""From a batch of one state, and its score for each action, to the action to take."""


@dataclass(frozen=True)
class WalkStep(Step):
    prefix: Output
    """The choices made before this one."""
    options: Floats
    pick: Pick


@dataclass(eq=False)
class WalkRun(Run):
    """Two steps at each position: "score" the options, then "choose" one."""

    options: list[Floats]
    picks: list[Pick]

    def __len__(self) -> int:
        return 2 * len(self.picks)

    def step(self, index: int) -> WalkStep:
        position, chosen = divmod(index, 2)
        prefix = tuple(pick.action for pick in self.picks[:position])
        phase = "choose" if chosen else "score"
        return WalkStep(phase, position, prefix, self.options[position], self.picks[position])

    def step_deciding(self, position: int) -> int:
        return min(2 * position + 1, len(self) - 1)


def walk(
    scores: Scores,
    settings: Settings,
    problem: Problem[Any],
    choose: Chooser,
    record: bool,
    run_type: type[WalkRun] = WalkRun,
) -> WalkRun:
    output: list[int] = []
    rows: list[Floats] = []
    picks: list[Pick] = []
    state, total, work = problem.start(), 0.0, 0

    def so_far() -> WalkRun:
        return run_type(scores, settings, [Result(tuple(output), total)], work, rows[:], picks[:])

    for position in range(problem.depth):
        # Score: every way to go on from the one hypothesis that we hold.
        options = problem.scores(state)
        if options.max() == FORBIDDEN:
            raise scores.dead_end(position)

        # Choose: take one and forget the others. There is no way back.
        pick = choose(state, options[0])
        output.append(pick.action)
        total += float(options[0, pick.action])

        work += options.size
        if record:
            rows.append(options[0])
            picks.append(pick)
            progress.publish(so_far)
        ends = problem.finishes(state, position)
        if ends if isinstance(ends, bool) else np.broadcast_to(ends, options.shape)[0, pick.action]:
            break
        state = problem.advance(state, np.array([0]), np.array([pick.action]))
    return so_far()


def take_best(state: Any, options: Floats) -> Pick:
    return Pick(int(options.argmax()))


def greedy(scores: Scores, settings: Settings, record: bool) -> WalkRun:
    return walk(scores, settings, problem_for(scores, settings), take_best, record)


WalkRun.source = (walk, take_best)
