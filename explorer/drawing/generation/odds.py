"""One step's probabilities, before and after the temperature and the cut, folded to fit some rows."""

import math
from itertools import pairwise
from typing import NamedTuple

from engine.core.arrays import Floats
from engine.core.settings import Settings
from engine.inference.text.ranking import Ranking
from engine.inference.text.sampling import Cut, find_cut

HEAD = 100


class Ranks(NamedTuple):
    """The tokens from one rank up to another. An empty stretch stands for the cut."""

    start: int
    stop: int


class Odds:
    def __init__(self, row: Floats, settings: Settings | None) -> None:
        """Without settings nothing is heated or cut."""
        self.row, self.plain = row, Ranking(row)
        temperature = settings.temperature if settings else 1
        self.heated = self.plain if temperature == 1 else Ranking(row, temperature)
        self.allowed = self.plain.allowed
        self.cut = find_cut(self.heated, settings) if settings else Cut(self.allowed, "")
        self.head: list[int] = self.plain.best(HEAD).tolist()

    def token(self, rank: int) -> int:
        return self.head[rank] if rank < len(self.head) else self.plain.token(rank)

    def given(self, ranks: Ranks) -> float:
        """By the model."""
        return (self.plain.mass(ranks.stop) - self.plain.mass(ranks.start)) * math.exp(self.row[self.head[0]])

    def warmed(self, ranks: Ranks) -> float:
        return (self.heated.mass(ranks.stop) - self.heated.mass(ranks.start)) / self.heated.total

    def drawn(self, ranks: Ranks) -> float:
        """The chance of being drawn."""
        kept = self.cut.kept
        return self.warmed(Ranks(min(ranks.start, kept), min(ranks.stop, kept))) / self.held

    @property
    def held(self) -> float:
        return self.warmed(Ranks(0, self.cut.kept))

    def rows(self, first: int, room: int, with_cut: bool, needed: list[int]) -> list[Ranks]:
        """From rank `first`, as many tokens as fit, with the needed ranks and the rest in stretches."""
        cut = [self.cut.kept] if with_cut and self.cut.kept < self.allowed else []
        if cut and room > 14:
            needed = [*needed, cut[0] - 1, cut[0]]
        elif cut and cut[0] <= room:
            needed = [*needed, cut[0] - 1]
        for head in range(min(max(room, 1), self.allowed - first), 0, -1):
            borders = sorted(
                {
                    0,
                    *range(first, first + head + 1),
                    *needed,
                    *(rank + 1 for rank in needed),
                    *cut,
                    self.allowed,
                }
            )
            if len(borders) - 1 + len(cut) <= room:
                break
        return [Ranks(*pair) for pair in pairwise(sorted(borders + cut))]
