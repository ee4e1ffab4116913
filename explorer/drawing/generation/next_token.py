"""One step's probabilities after each rule, folded to fit some rows."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.analysis.next_token import RuleStage
from engine.core.arrays import FORBIDDEN, Ints
from engine.inference.text.ranking import TokenRanking
from explorer.drawing.primitives.text import percent, plural

# With this many rows, a token beyond the cut is named, however far down that is.
_ROOM_FOR_A_LOSER = 8
# Bars leave this much room to grow, so that turning a dial is seen to move them.
_HEADROOM = 1.25
# Under a pattern, the tokens that it allows come straight after this many of the model's favourites.
_FAVOURITES = 3


class Ranks(NamedTuple):
    """The tokens from one place in the list up to another. An empty range stands for the cut."""

    start: int
    stop: int


class NextTokenDistribution:
    """The probability of any range of tokens, at each stage. The list is in the model's order."""

    def __init__(self, stages: list[RuleStage], pattern: str | None) -> None:
        self.stages, self.model, self.final = stages, stages[0], stages[-1]
        self.cuts = [stage for stage in stages if stage.cuts]
        self.uncut = stages[-1 - len(self.cuts)]
        self.order = likeliest_first(self.model)
        if any(stage.name == pattern for stage in stages):
            rest = self.order[_FAVOURITES:]
            fits = (self.uncut.scores > FORBIDDEN)[rest]
            rest[:] = np.concatenate((rest[fits], rest[~fits]))
        self.allowed = len(self.order)
        are_left = [stage.scores > FORBIDDEN for stage in stages]
        self.kept = int(np.count_nonzero(are_left[-1]))
        self.kept_mass = float((self.uncut.chances * are_left[-1]).sum())
        self._lifetimes = np.sum(are_left, axis=0, dtype=np.int8)[self.order]
        """[place in the list]: through how many stages the token lasts."""
        self.border = int(np.flatnonzero(self._lifetimes == len(stages)).max(initial=0)) + 1
        """The place in the list from which nothing can be drawn."""
        peaks = [float(stage.chances.max()) for stage in stages]
        self.scale = max(min(1.0, _HEADROOM * max(peaks)), 1e-300)
        """The chance that a full bar stands for."""

    def done_in(self, phase: str) -> list[RuleStage]:
        return [stage for stage in self.stages if phase != "score" or not stage.cuts]

    def count_in(self, stage: RuleStage) -> int:
        return int(np.count_nonzero(stage.scores > FORBIDDEN))

    def rules_keep(self) -> str:
        """Such as "top-p 0.9 keeps"."""
        titles = [stage.title for stage in self.cuts]
        return " and ".join(titles) + (" keeps" if len(titles) == 1 else " keep")

    def cut_text(self) -> str:
        kept, mass = plural(self.kept, "token"), percent(self.kept_mass)
        return f"{self.rules_keep()} {kept}, with {mass} of the probability"

    def token(self, rank: int) -> int:
        return int(self.order[rank])

    def rank(self, token: int) -> int:
        return int(np.argmax(self.order == token))

    def share(self, stage: RuleStage, ranks: Ranks) -> float:
        return float(stage.chances.take(self.order[ranks.start : ranks.stop]).sum())

    def count_of(self, ranks: Ranks) -> int:
        """Among tokens that can be drawn, the few that a rule has forbidden are not counted."""
        alive = int(np.count_nonzero(self._lifetimes[ranks.start : ranks.stop] == len(self.stages)))
        return alive if alive and ranks.stop <= self.border else ranks.stop - ranks.start

    def remover(self, ranks: Ranks) -> RuleStage | None:
        """The stage at which the last of these tokens goes."""
        longest = int(self._lifetimes[ranks.start : ranks.stop].max())
        return self.stages[longest] if longest < len(self.stages) else None

    def rows(self, first: int, room: int, with_cut: bool, needed: list[int]) -> list[Ranks]:
        """From rank `first`, a row for each token that fits and each needed rank. The rest share rows."""
        border = self.border
        cut = [border] if with_cut and self.cuts and border < self.allowed else []
        if cut and border + 2 <= room:
            needed = [*needed, border - 1]
        elif cut and room >= _ROOM_FOR_A_LOSER:
            needed = [*needed, border]
        fixed_borders = {0, self.allowed, *cut, *needed, *(rank + 1 for rank in needed)}
        for count in range(min(max(room, 1), self.allowed - first), 0, -1):
            borders = sorted({*fixed_borders, *range(first, first + count + 1)})
            if len(borders) - 1 + len(cut) <= room:
                break
        # The cut's border comes twice, which makes the empty range.
        return [Ranks(*pair) for pair in pairwise(sorted(borders + cut))]


def likeliest_first(stage: RuleStage, most: int | None = None) -> Ints:
    """The tokens that a stage still has."""
    return TokenRanking(stage.scores).best(most or len(stage.scores))
