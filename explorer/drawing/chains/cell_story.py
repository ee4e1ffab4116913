"""The base of the stories that fill a trellis cell by cell, and pass over the cells that are folded."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.core.arrays import Ints
from engine.core.case import Case
from engine.core.hmm_scores import HMMScores
from engine.core.run import Run
from engine.core.scores import Choice
from engine.inference.chain.viterbi import CellStep
from explorer.drawing.chains.chain_story import ChainStory
from explorer.drawing.chains.paths import every_link
from explorer.drawing.chains.trellis_content import LabelNode, TrellisContent


class CellByCellStory[SomeRun: Run](ChainStory[SomeRun]):
    least_inspector_rows = 2

    def __init__(self, case: Case, run: SomeRun, *, probabilities: bool = False) -> None:
        super().__init__(case, run, probabilities=probabilities)
        if isinstance(self.chain, HMMScores):
            self.least_inspector_rows = 0

    @property
    @abstractmethod
    def columns(self) -> Sequence[Sequence[int]]:
        """The labels that each word shows, equally many for all."""

    @property
    @abstractmethod
    def visits(self) -> Ints:
        """The steps of the run that this story stops at, in order."""

    def __len__(self) -> int:
        return len(self.visits)

    def run_step(self, index: int) -> int:
        return int(self.visits[index])

    def step_of(self, run_step: int) -> int:
        return max(0, int(np.searchsorted(self.visits, run_step, side="right")) - 1)

    def step(self, index: int) -> CellStep:
        step = self.run.step(self.run_step(index))
        assert isinstance(step, CellStep)
        return step

    def code(self, index: int) -> tuple[Sequence[Callable[..., Any]], str]:
        return super().code(self.run_step(index))

    def opening(self, content: TrellisContent, question: str) -> TrellisContent:
        """The first frame: the question, over all the paths that it is about."""

        def node(cell: Choice) -> LabelNode:
            own = content.node(cell)
            return own._replace(style="") if own.style == "faint" else own

        return replace(
            content, headline=question, node=node, links=partial(every_link, self.chain, self.columns)
        )

    def sweep(self, backwards: bool = False) -> Ints:
        """The place of each shown cell in a sweep over all cells."""
        columns = np.array(self.columns[::-1] if backwards else self.columns)
        places: Ints = (columns + len(self.chain.labels) * np.arange(len(columns))[:, None]).ravel()
        return places
