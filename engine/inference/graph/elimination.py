"""The order in which to eliminate variables, which decides the cost of exact inference.

Eliminating a variable makes a table over it and its neighbours, and leaves those neighbours joined.
The best order is NP-hard to find, so a few greedy ones are tried (Kjærulff, 1990).
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import combinations, islice
from math import prod
from typing import NamedTuple

import numpy as np

from engine.core import limits, progress
from engine.core.arrays import Bools
from engine.core.factor_graph import FactorGraph
from engine.inference.graph.incidence import Incidence

Neighbours = dict[int, set[int]]
Eliminations = Iterator[tuple[int, set[int]]]

# An order is followed this far past the limit, so that a refusal can state its width.
HOPELESS_CELLS = 2**60
# One more try at ordering costs about as much, for each variable, as this many table entries.
CELLS_WORTH_A_TRY = 3_000
MOST_TRIES = 12
FIRST_PROBE = 2_000


class Plan(NamedTuple):
    cliques: list[list[int]]
    """For each step, the variable eliminated and then its neighbours, in the order of elimination."""
    width: int
    """The most neighbours that a variable has at its turn."""
    cells: int
    """The entries of all the tables."""
    free: Bools
    """[variable]: False if it has one state left, so that it is cut out of its factors and joins nothing."""
    finished: bool = True
    """If not, the order was given up, and the figures are those so far."""

    @property
    def fits(self) -> bool:
        return self.finished and self.cells <= limits.JUNCTION_TREE_CELLS.most


def best_plan(graph: FactorGraph, free: Bools) -> Plan:
    """A cheap order."""
    sizes = graph.sizes.tolist()

    # A large graph that is too wide usually shows it in a small part, which is far quicker to order.
    probe = FIRST_PROBE
    while 4 * probe < np.count_nonzero(free):
        part = np.zeros_like(free)
        part[list(islice(Incidence(graph).outwards(free), probe))] = True
        plan = _cheapest(neighbours_of(graph, part, np.flatnonzero(part).tolist()), sizes, part)
        if not plan.fits:
            return plan._replace(finished=False)
        probe *= 4
    return _cheapest(neighbours_of(graph, free, range(len(graph))), sizes, free)


def plan_in_order(graph: FactorGraph, order: Sequence[int]) -> Plan:
    free = np.ones(len(graph), dtype=bool)
    steps = _in_order(neighbours_of(graph, free, order), order)
    return _followed(steps, graph.sizes.tolist(), free, limits.JUNCTION_TREE_CELLS.most)


def neighbours_of(graph: FactorGraph, free: Bools, variables: Iterable[int]) -> Neighbours:
    """For each of the variables, the free ones with which it shares a factor, if it is free itself."""
    neighbours: Neighbours = {variable: set() for variable in variables}
    for group in graph.groups:
        for ones, others in combinations(group.scopes.T, 2):
            both = free[ones] & free[others]
            for one, other in zip(ones[both].tolist(), others[both].tolist(), strict=True):
                neighbours[one].add(other)
                neighbours[other].add(one)
    return neighbours


def _cheapest(neighbours: Neighbours, sizes: list[int], free: Bools) -> Plan:
    def attempt(strategy: Callable[[Neighbours], Eliminations], most: int) -> Plan:
        return _followed(strategy({one: set(near) for one, near in neighbours.items()}), sizes, free, most)

    best = attempt(_fewest_new_edges, HOPELESS_CELLS)
    for tries in range(1, MOST_TRIES):
        is_cheap = best.cells < CELLS_WORTH_A_TRY * len(neighbours) * tries**2
        if is_cheap or (tries > 1 and best.cells > 1000 * limits.JUNCTION_TREE_CELLS.most):
            break
        strategy = _sweep if tries == 1 else _shuffled(tries)
        rival = attempt(strategy, min(best.cells, HOPELESS_CELLS))
        if rival.finished and rival.cells < best.cells:
            best = rival
    return best


def _followed(steps: Eliminations, sizes: list[int], free: Bools, most_cells: int) -> Plan:
    taken: dict[int, set[int]] = {}
    width = cells = 0
    for variable, near in steps:
        taken[variable] = near
        width = max(width, len(near))
        cells += sizes[variable] * prod(map(sizes.__getitem__, near))
        if cells > most_cells:
            return Plan([], width, cells, free, finished=False)
        if not len(taken) % 1024:
            progress.report("Choosing an elimination order", len(taken), len(sizes))
    turn = {variable: step for step, variable in enumerate(taken)}.__getitem__
    return Plan([[variable, *sorted(near, key=turn)] for variable, near in taken.items()], width, cells, free)


def _in_order(neighbours: Neighbours, order: Iterable[int]) -> Eliminations:
    for variable in order:
        near = neighbours.pop(variable)
        yield variable, near
        for other in near:
            neighbours[other] |= near
            neighbours[other] -= {variable, other}


def _sweep(neighbours: Neighbours) -> Eliminations:
    """Advance as one front from a corner. On a grid, greedy orders leave many fronts that collide."""
    order: dict[int, None] = {}
    for corner in sorted(neighbours, key=lambda variable: len(neighbours[variable])):
        queue = [] if corner in order else [corner]
        order[corner] = None
        for variable in queue:
            fresh = sorted(other for other in neighbours[variable] if other not in order)
            order.update(dict.fromkeys(fresh))
            queue += fresh
    return _in_order(neighbours, order)


def _shuffled(seed: int) -> Callable[[Neighbours], Eliminations]:
    return lambda neighbours: _fewest_new_edges(neighbours, np.random.default_rng(seed))


def _fewest_new_edges(neighbours: Neighbours, random: np.random.Generator | None = None) -> Eliminations:
    """Min-fill. `gaps[v]` counts the pairs of v's neighbours that are not joined, and is kept up to date."""
    gaps = {
        variable: sum([len(near) - 1 - len(near & neighbours[other]) for other in near]) // 2
        for variable, near in neighbours.items()
    }
    tie_breaks = range(len(gaps)) if random is None else random.permutation(len(gaps)).tolist()
    rank = dict(zip(gaps, tie_breaks, strict=True))
    heap = [(count, rank[variable], variable) for variable, count in gaps.items()]
    heapify(heap)
    while neighbours:
        count, _, variable = heappop(heap)
        if variable not in neighbours or count != gaps[variable]:
            continue
        near = neighbours.pop(variable)
        yield variable, near
        touched = set(near)
        for one in near:
            around = neighbours[one]
            around.remove(variable)
            gaps[one] -= len(around) - len(around & near)
        for one in near if count else ():
            around = neighbours[one]
            for other in near - around:
                if other > one:
                    beyond = neighbours[other]
                    shared = around & beyond
                    gaps[one] += len(around) - len(shared)
                    gaps[other] += len(beyond) - len(shared)
                    for witness in shared:
                        gaps[witness] -= 1
                    touched |= shared
                    around.add(other)
                    beyond.add(one)
        for one in touched:
            heappush(heap, (gaps[one], rank[one], one))
