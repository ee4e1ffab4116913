"""The parsing lab."""

from typing import Any, ClassVar

from engine.core.case import Case
from engine.core.run import Run
from engine.inference.tree.eisner import EisnerRun
from engine.inference.tree.greedy_heads import GreedyHeadsRun
from engine.inference.tree.mst import MstRun
from engine.inference.tree.shape import find_cycles
from explorer.drawing.searches import search_views
from explorer.drawing.trees.best_heads import BestHeadsStory
from explorer.drawing.trees.chart import ChartStory
from explorer.drawing.trees.cycles import CyclesStory
from explorer.drawing.trees.finished import ArcsStory, MarginalsStory, OutlineStory, ScoresStory
from explorer.drawing.trees.k_best import KBestStory
from explorer.drawing.trees.partial import PartialStory
from explorer.drawing.trees.reading import Reading
from explorer.labs.decoding import DecodingLab
from explorer.labs.lab import Views
from explorer.labs.state import LabState

TELESCOPE = "I saw the person on the hill with a telescope"


class ParsingLab(DecodingLab):
    name = task = "parse"
    opening: ClassVar[dict[str, Any]] = {"text": TELESCOPE}
    prompt = "A sentence to parse"

    def views(self, case: Case, run: Run, state: LabState) -> Views:
        reading = Reading(case, run, state.constraints)
        views = _own_steps(reading, run)
        if len(run.best.output) < len(reading.scores):  # The search is still running.
            return views
        if not find_cycles(run.best.output):
            views["tree"] = lambda: ArcsStory(reading, run)
            views["outline"] = lambda: OutlineStory(reading, run)
        views["k best"] = lambda: KBestStory(reading)
        views["scores"] = lambda: ScoresStory(reading, run)
        views["marginals"] = lambda: MarginalsStory(reading, run)
        return views


def _own_steps(reading: Reading, run: Run) -> Views:
    if isinstance(run, EisnerRun):
        return {"chart": lambda: ChartStory(reading, run)}
    if isinstance(run, MstRun):
        return {"cycles": lambda: CyclesStory(reading, run)}
    if isinstance(run, GreedyHeadsRun):
        return {"heads": lambda: BestHeadsStory(reading, run)}
    general = search_views(reading.case, run)
    return {"arcs": lambda: PartialStory(reading, run, next(iter(general.values()))()), **general}
