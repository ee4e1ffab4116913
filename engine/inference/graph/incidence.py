"""Which factors touch which variable."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Bools, offsets_of
from engine.core.factor_graph import FactorGraph


class Link(NamedTuple):
    """Where a factor meets one of its variables."""

    group: int
    factor: int
    place: int


class Incidence:
    def __init__(self, graph: FactorGraph) -> None:
        self.graph = graph
        variables = np.concatenate([np.zeros(0, np.int64), *(group.scopes.ravel() for group in graph.groups)])
        self.degrees = np.bincount(variables, minlength=len(graph))
        self._slots = np.argsort(variables, kind="stable")
        self._starts = offsets_of(self.degrees)
        self._group_starts = offsets_of([group.scopes.size for group in graph.groups])

    def links(self, variable: int) -> list[Link]:
        slots = self._slots[self._starts[variable] : self._starts[variable + 1]]
        groups = np.searchsorted(self._group_starts, slots, side="right") - 1
        return [
            Link(group, *divmod(slot, len(self.graph.groups[group].shape)))
            for group, slot in zip(
                groups.tolist(), (slots - self._group_starts[groups]).tolist(), strict=True
            )
        ]

    def scope(self, link: Link) -> list[int]:
        scope: list[int] = self.graph.groups[link.group].scopes[link.factor].tolist()
        return scope

    def neighbours(self, variable: int) -> list[int]:
        touched = (other for link in self.links(variable) for other in self.scope(link))
        return [other for other in dict.fromkeys(touched) if other != variable]

    def outwards(self, among: Bools) -> Iterator[int]:
        """These variables, breadth first, one connected part after another."""
        waiting = among.copy()
        for start in np.flatnonzero(among).tolist():
            queue = [start] if waiting[start] else []
            waiting[start] = False
            for variable in queue:
                yield variable
                fresh = [other for other in self.neighbours(variable) if waiting[other]]
                waiting[fresh] = False
                queue += fresh
