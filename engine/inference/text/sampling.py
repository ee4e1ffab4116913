"""Sampling, with temperature, then top-k (Fan et al., 2018), then top-p (Holtzman et al., 2020)."""

from random import Random
from typing import NamedTuple

import numpy as np

from engine.core import progress
from engine.core.arrays import FORBIDDEN, Floats
from engine.core.run import Result
from engine.core.settings import Settings
from engine.core.text_scores import TextScores
from engine.inference.search.galloping import Gallop, gallop
from engine.inference.search.greedy import Pick, WalkRun, walk
from engine.inference.text.problem import TextProblem
from engine.inference.text.ranking import Ranking
from engine.inference.text.staged_run import StagedRun

# So that 0.5 and 0.25 reach 0.75, after their trip through logarithms.
ROUNDING = 1e-12
TEXTS_IN_A_BATCH = 64


class Cut(NamedTuple):
    kept: int
    """How many of the likeliest tokens can be drawn."""
    by: str
    """The setting that drew the line; empty if every token is kept."""
    search: Gallop | None = None


class Draw(NamedTuple):
    cut: Cut
    number: float
    """The random number, from 0 to 1."""
    rank: int


class SampleRun(StagedRun):
    """Each pick's working is a `Draw`. Of several samples, the steps are those of the likeliest."""

    phases = ("score", "cut", "draw")


def find_cut(ranking: Ranking, settings: Settings) -> Cut:
    if not settings.temperature:
        return Cut(1, "temperature")

    # Cut: keep the k likeliest; then gallop to the fewest of those that hold p of their mass.
    cut = Cut(ranking.allowed, "")
    if settings.top_k is not None and settings.top_k < cut.kept:
        cut = Cut(settings.top_k, "top_k")
    if settings.top_p is not None and settings.top_p < 1:
        wanted = settings.top_p * ranking.mass(cut.kept) * (1 - ROUNDING)
        search = gallop(lambda rank: ranking.mass(rank + 1) >= wanted)
        cut = Cut(search.position + 1, "top_p", search)

    return cut


def draw_token(options: Floats, settings: Settings, number: float) -> Pick:
    ranking = Ranking(options, settings.temperature)
    cut = find_cut(ranking, settings)

    # Draw: lay the kept tokens end to end, likeliest first, and see where the random number falls.
    spot = number * ranking.mass(cut.kept)
    rank = gallop(lambda rank: rank + 1 >= cut.kept or ranking.mass(rank + 1) > spot).position
    return Pick(ranking.token(rank), Draw(cut, number, rank))


def sample(scores: TextScores, settings: Settings, record: bool) -> WalkRun:
    problem = TextProblem(scores, settings)
    # Each text has its own numbers, one a step, so that a change of settings moves the bars but not the draw.
    dice = [Random(f"{settings.seed}/{text}") for text in range(settings.k)]

    def walk_with(die: Random) -> WalkRun:
        return walk(
            scores,
            settings,
            problem,
            lambda _, row: draw_token(row, settings, die.random()),
            record,
            SampleRun,
        )

    run = SampleRun(scores, settings, [], 0, [], [])
    if record or settings.k == 1:
        for one in map(walk_with, dice):
            if not run.results or one.best.score > max(result.score for result in run.results):
                run.options, run.picks = one.options, one.picks
            run.results.append(one.best)
            run.work += one.work
    else:
        for first in range(0, settings.k, TEXTS_IN_A_BATCH):
            progress.report("Sampling", first, settings.k)
            _sample_together(problem, dice[first : first + TEXTS_IN_A_BATCH], run)
    run.results.sort(key=lambda result: -result.score)
    return run


def _sample_together(problem: TextProblem, dice: list[Random], run: WalkRun) -> None:
    """Add the texts that a walk with each die would give, asking the model about them all at once."""
    states, going = problem.start(), [(die, 0, 0.0) for die in dice]
    for position in range(problem.depth):
        rows = problem.scores(states)
        if rows.max(axis=1).min() == FORBIDDEN:
            raise run.scores.dead_end(position)
        ends = np.broadcast_to(problem.finishes(states, position), rows.shape)
        moves: dict[tuple[int, int], int] = {}
        walkers, going = going, []
        for die, state, before in walkers:
            token = draw_token(rows[state], run.settings, die.random()).action
            total = before + float(rows[state, token])
            run.work += rows.shape[1]
            if ends[state, token]:
                run.results.append(Result((*states[state].prefix, token), total))
            else:
                going.append((die, moves.setdefault((state, token), len(moves)), total))
        if not going:
            return
        states = problem.advance(states, *np.array(list(moves)).T)


SampleRun.source = (walk, find_cut, draw_token)
