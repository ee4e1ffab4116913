"""Search over clusterings: each mention in turn joins one of the entities so far, or starts another."""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from engine.core.arrays import FORBIDDEN, Floats, Ints, logsumexp
from engine.core.cluster_scores import NEVER, ClusterScores
from engine.core.kernel import kernel
from engine.core.problem import Problem
from engine.core.settings import Settings
from engine.inference.clusters.links import best_future_scores

# Exact Bell numbers take quadratic time, and past this many mentions only their size can be read anyway.
_EXACT_BELL = 200
_ROWS_AT_ONCE = 4096


class Clusterings(NamedTuple):
    """A batch of ways to cluster the same first few mentions."""

    entities: Ints
    """[state, mention]: the first mention of its entity."""
    sorts: Ints
    """[state, first mention]: a bit for each sort of mention that the entity holds."""


class ClusterProblem(Problem[Clusterings]):
    def __init__(self, scores: ClusterScores, settings: Settings) -> None:
        self._scores, self.depth = scores, len(scores)
        # States are copied at every step, so they are as narrow as mentions and the bits of sorts allow.
        self._dtype = np.promote_types(np.uint16, np.min_scalar_type(self.depth))
        self._walked = tuple(np.empty((2, self.depth), self._dtype))
        self._widths = (scores.antecedents >= 0).sum(axis=1).tolist()
        self._totals = np.zeros(self.depth)
        for first in range(0, self.depth, _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            self._totals[rows] = logsumexp(scores.links[rows])
        self._shifts = np.where(self._totals > FORBIDDEN, self._totals, 0.0)
        self._size_discount = np.arange(scores.links.shape[1] + 1.0).clip(1) ** -scores.crowding
        """[number of links pooled]: what their sum is multiplied by."""
        self._penalties = np.zeros((len(scores.clashes), 1))
        """[a mention's sort, the bits of the sorts in an entity]: the sum of their clashes."""
        for clashes in scores.clashes.T:
            self._penalties = np.concatenate([self._penalties, self._penalties + clashes[:, None]], axis=1)
        self._future = best_future_scores(self._totals + self._penalties.max(axis=1)[scores.sorts])

    def start(self) -> Clusterings:
        return Clusterings(np.zeros((1, 0), self._dtype), np.zeros((1, 0), self._dtype))

    def scores(self, states: Clusterings) -> Floats:
        """[state, choice]: the score of starting an entity, or of joining that of each antecedent."""
        given, mention = self._scores, states.entities.shape[1]
        width = self._widths[mention]
        scores, nearest = entity_scores(
            *states,
            given.antecedents[mention, :width],
            given.links[mention, :width],
            float(self._shifts[mention]),
            self._size_discount,
            self._penalties[given.sorts[mention]],
            np.fromiter(given.apart.get(mention, ()), np.intp),
        )
        for _, choice, pinned in given.rules.get(mention, ()):
            named = nearest == (nearest[:, [choice]] if choice < width else -1)
            scores[named != pinned] = FORBIDDEN
        return scores

    def advance(self, states: Clusterings, parents: Ints, actions: Ints) -> Clusterings:
        mention, batch = states.entities.shape[1], np.arange(len(parents))
        entities, sorts = np.empty((2, len(parents), mention + 1), self._dtype)
        entities[:, :-1], entities[:, -1] = states.entities[parents], mention
        sorts[:, :-1], sorts[:, -1] = states.sorts[parents], 0
        joined = entities[batch, self._scores.antecedents[mention][actions]]
        entities[:, -1] = joined
        sorts[batch, joined] |= 1 << self._scores.sorts[mention]
        return Clusterings(entities, sorts)

    def follow(self, state: Clusterings, action: int) -> Clusterings:
        # Copying a book's state at every mention would take quadratic time, so a walk writes in one table.
        mention = state.entities.shape[1]
        entities, sorts = self._walked
        entities[mention], sorts[mention] = mention, 0
        joined = entities[mention] = entities[self._scores.antecedents[mention, action]]
        sorts[joined] |= 1 << self._scores.sorts[mention]
        return Clusterings(entities[None, : mention + 1], sorts[None, : mention + 1])

    def count(self) -> int:
        return bell_number(self.depth)

    def estimates(self, states: Clusterings, exact: bool) -> float:
        """An upper bound: no entity scores more than all of a mention's links pooled."""
        return float(self._future[states.entities.shape[1]])


@kernel(lambda entities, sorts, antecedents, *_: 4 * len(entities) * len(antecedents))
def entity_scores(
    entities: Ints,
    sorts: Ints,
    antecedents: Ints,
    links: Floats,
    shift: float,
    size_discount: Floats,
    penalties: Floats,
    apart: Ints,
) -> tuple[Floats, Ints]:
    """[state, choice]: the next mention's score, and the choice that names the entity's nearest member."""
    shape = (len(entities), len(antecedents))
    scores, nearest = np.full(shape, FORBIDDEN), np.zeros(shape, np.intp)
    # The floor keeps a very unlikely link from rounding to a forbidden one.
    weights = [math.exp(max(link - shift, -700)) if link > FORBIDDEN else 0.0 for link in links]
    for state in range(len(entities)):
        entity_of = entities[state]
        # Each choice's entity. The first choice starts a new one.
        met = [int(entity_of[earlier]) if at else -1 for at, earlier in enumerate(antecedents)]
        pooled, sizes = [0.0] * len(links), [0] * len(links)

        # Pool: the links into one entity add up, under its nearest member.
        for choice in range(len(links)):
            place = nearest[state, choice] = met.index(met[choice])
            pooled[place] += weights[choice]
            sizes[place] += 1

        for choice, entity in enumerate(met):
            weight = pooled[choice] * size_discount[sizes[choice]]
            score = math.log(weight) + shift if weight > 0 else FORBIDDEN

            # Clash: pay for each sort of member that this mention disagrees with.
            if choice:
                score += penalties[sorts[state, entity]]
            for other in apart:
                if entity_of[other] == entity:
                    score += NEVER

            scores[state, choice] = score
    return scores, nearest


def bell_number(count: int) -> int:
    """The ways to cluster so many mentions. Past `_EXACT_BELL` of them, its first few digits are right."""
    if count > _EXACT_BELL:
        # Dobinski's formula: the sum over k of k^n / k!, divided by e.
        logs = np.log(np.arange(1, count + 1))
        digits = float(logsumexp(count * logs - np.cumsum(logs)) - 1) / np.log(10)
        leading: int = round(10 ** (digits % 1 + 8))
        return leading * int(10 ** (int(digits) - 8))
    row = [1]
    for _ in range(count):
        row = list(accumulate(row, initial=row[-1]))
    return row[0]
