"""Score every structure. It is the judge of all the other decoders, and hopeless on a real sentence."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.core import limits, progress
from engine.core.arrays import FORBIDDEN, Floats, Ints
from engine.core.errors import LimitError
from engine.core.run import Result, Run, Step
from engine.core.scores import Scores
from engine.core.settings import Settings
from engine.inference.table import problem_for

# A generous rate, so that the time quoted in a refusal is no exaggeration.
STRUCTURES_A_SECOND = 100_000_000
_UNITS = (("years", 31_557_600), ("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1))


class Level(NamedTuple):
    """The moves made at one depth, each as `parent * width + action`."""

    width: int
    going_on: Ints
    finishing: Ints


@dataclass(frozen=True)
class ExhaustiveStep(Step):
    tried: Result
    leader: Result
    """The best of those tried before; on the first step, the one tried."""


@dataclass(eq=False)
class ExhaustiveRun(Run):
    """One step for each structure that is not forbidden, and one to "finish" with the best."""

    levels: list[Level]
    totals: Floats

    def __len__(self) -> int:
        return len(self.totals) + bool(len(self.totals))

    def structure(self, index: int) -> Result:
        depth, rank = 0, index
        while rank >= len(self.levels[depth].finishing):
            rank -= len(self.levels[depth].finishing)
            depth += 1
        parent, action = divmod(int(self.levels[depth].finishing[rank]), self.levels[depth].width)
        actions = [action]
        for level in reversed(self.levels[:depth]):
            parent, action = divmod(int(level.going_on[parent]), level.width)
            actions.append(action)
        return Result(tuple(reversed(actions)), float(self.totals[index]))

    @cached_property
    def records(self) -> Ints:
        """The steps that found a new best."""
        best_before = np.concatenate(([FORBIDDEN], np.maximum.accumulate(self.totals)[:-1]))
        return np.flatnonzero(self.totals > best_before)

    def step(self, index: int) -> ExhaustiveStep:
        if index == len(self.totals):
            return ExhaustiveStep("finish", len(self.best.output) - 1, self.best, self.best)
        leader = int(self.records[max(0, int(np.searchsorted(self.records, index)) - 1)])
        tried = self.structure(index)
        return ExhaustiveStep("enumerate", len(tried.output) - 1, tried, self.structure(leader))

    def step_deciding(self, position: int) -> int:
        return len(self.totals)


def exhaustive(scores: Scores, settings: Settings, record: bool) -> ExhaustiveRun:
    problem = problem_for(scores, settings)
    _refuse_if_too_many(problem.count() or 0, scores)
    if not problem.depth:
        return ExhaustiveRun(scores, settings, [Result((), 0.0)], 0, [], np.zeros(0))
    levels: list[Level] = []
    finals: list[Floats] = []
    states, totals, work = problem.start(), np.zeros(1), 0
    for depth in range(problem.depth):
        progress.report("Exhaustive search", depth, problem.depth)

        # Enumerate: extend every prefix in every way, and prune nothing.
        extended = totals[:, None] + problem.scores(states)
        allowed = extended > FORBIDDEN
        ends = np.asarray(problem.finishes(states, depth))
        level = Level(extended.shape[1], np.flatnonzero(allowed & ~ends), np.flatnonzero(allowed & ends))
        scale = problem.normalised(1.0, depth + 1, settings.length_penalty)
        finals.append(extended.ravel()[level.finishing] * scale)

        levels.append(level)
        work += extended.size
        if not len(level.going_on):
            break
        _refuse_if_too_many(sum(map(len, finals)) + len(level.going_on), scores, "at least ")
        totals = extended.ravel()[level.going_on]
        states = problem.advance(states, *np.divmod(level.going_on, level.width))

    run = ExhaustiveRun(scores, settings, [], work, levels, np.concatenate(finals))
    if not len(run):
        raise scores.dead_end(len(levels) - 1)

    # Finish: only now that all have been scored is the best one known.
    cut = max(0, len(run.totals) - settings.k)
    contenders = np.flatnonzero(run.totals >= np.partition(run.totals, cut)[cut])
    ranked = contenders[np.argsort(-run.totals[contenders], kind="stable")]
    run.results = [run.structure(int(index)) for index in ranked[: settings.k]]
    return run


def count_text(count: int) -> str:
    """A count of any size, in full while it can be read."""
    if count < 10**30:
        return f"{count:,}"
    exponent = math.log10(count)
    return f"{10 ** (exponent % 1):.1f}e{int(exponent)}"


def time_text(count: int) -> str:
    """How long exhaustive search would take over this many structures."""
    for unit, seconds in _UNITS:
        amount = count // (STRUCTURES_A_SECOND * seconds)
        if amount >= 2:
            return f"{count_text(amount)} {unit}"
    return f"{Decimal(count) / STRUCTURES_A_SECOND:.2g} seconds"


def _refuse_if_too_many(count: int, scores: Scores, hedge: str = "") -> None:
    if count > limits.EXHAUSTIVE.most:
        raise LimitError(
            f"Exhaustive search would try {hedge}{count_text(count)} {scores.structure_noun}s, which takes "
            f"{hedge}{time_text(count)} at {STRUCTURES_A_SECOND:,} a second. Its limit is "
            f"{limits.EXHAUSTIVE.most:,}. Use a shorter input or another decoder."
        )


ExhaustiveRun.source = (exhaustive,)
