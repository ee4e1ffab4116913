"""One walk from the start to a finished structure. Greedy search and sampling differ in how they choose."""

from collections.abc import Callable
from dataclasses import dataclass, field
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
    """The action taken at one position."""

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
    terms: dict[Output, list[float]] = field(default_factory=dict, kw_only=True)
    """For each result, what each of its choices added to its score."""

    def __len__(self) -> int:
        return 2 * len(self.picks)

    def step(self, index: int) -> WalkStep:
        position, stage = divmod(index, 2)
        prefix = tuple(pick.action for pick in self.picks[:position])
        phase = ("score", "choose")[stage]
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
    run = _WalkRecord(scores, settings, run_type, record)
    problem.is_recorded = record
    state = problem.start()
    for position in range(problem.depth):
        # Score: every way to go on from the one hypothesis that we hold.
        options = problem.scores(state)[0]
        if options.max() == FORBIDDEN:
            raise scores.dead_end(position)

        # Choose: take one and forget the others. There is no way back.
        pick = choose(state, options)
        run.add(options, pick)
        if completes(problem, state, position, pick.action, len(options)):
            break
        state = problem.follow(state, pick.action)
    return run.so_far()


def take_best(state: Any, options: Floats) -> Pick:
    # Choose: greedy search takes the highest score.
    return Pick(int(options.argmax()))


def completes(problem: Problem[Any], state: Any, position: int, action: int, actions: int) -> bool:
    finishes = problem.finishes(state, position)
    if isinstance(finishes, bool):
        return finishes
    return bool(np.broadcast_to(finishes, (1, actions))[0, action])


class _WalkRecord:
    """The output of a walk as it grows; and, if it is recorded, the options at each position."""

    def __init__(self, scores: Scores, settings: Settings, run_type: type[WalkRun], record: bool) -> None:
        self.scores, self.settings, self.run_type, self.record = scores, settings, run_type, record
        self.output: list[int] = []
        self.options: list[Floats] = []
        self.picks: list[Pick] = []
        self.terms: list[float] = []
        self.score, self.work = 0.0, 0

    def add(self, options: Floats, pick: Pick) -> None:
        self.output.append(pick.action)
        self.terms.append(float(options[pick.action]))
        self.score += self.terms[-1]
        self.work += len(options)
        if self.record:
            self.options.append(options)
            self.picks.append(pick)
            progress.publish(self.so_far)

    def so_far(self) -> WalkRun:
        results = [Result(tuple(self.output), self.score)]
        run = self.run_type(self.scores, self.settings, results, self.work, self.options[:], self.picks[:])
        run.terms[run.best.output] = self.terms[:]
        return run


def greedy(scores: Scores, settings: Settings, record: bool) -> WalkRun:
    return walk(scores, settings, problem_for(scores, settings), take_best, record)


WalkRun.source = (walk, take_best)
