"""A walk whose choice is made in stages."""

from dataclasses import replace
from typing import ClassVar

from engine.inference.search.greedy import WalkRun, WalkStep


class StagedRun(WalkRun):
    """A step for each of `phases` at each position."""

    phases: ClassVar[tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.phases) * len(self.picks)

    def step(self, index: int) -> WalkStep:
        position, stage = divmod(index, len(self.phases))
        return replace(super().step(2 * position), phase=self.phases[stage])

    def step_deciding(self, position: int) -> int:
        return min(len(self.phases) * (position + 1), len(self)) - 1
