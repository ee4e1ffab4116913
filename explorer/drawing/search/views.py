"""The pictures that greedy, beam, A* and exhaustive search have in every lab."""

from collections.abc import Callable

from engine.core.case import Case
from engine.core.run import Run
from engine.inference.search.astar import AStarRun
from engine.inference.search.beam_run import BeamRun
from engine.inference.search.exhaustive import ExhaustiveRun
from engine.inference.search.greedy import WalkRun
from explorer.drawing.search.sketch import Sketch
from explorer.drawing.story import Story
lazy from explorer.drawing.search.beam_story import BeamTreeStory
lazy from explorer.drawing.search.exhaustive import ExhaustiveStory
lazy from explorer.drawing.search.exhaustive_sketched import SketchedExhaustiveStory
lazy from explorer.drawing.search.frontier import FrontierStory
lazy from explorer.drawing.search.greedy import GreedyStory
lazy from explorer.drawing.search.greedy_sketched import SketchedGreedyStory
lazy from explorer.drawing.search.top_k import TopKStory


def search_views(
    case: Case, run: Run, probabilities: bool = False, sketch: Sketch | None = None
) -> dict[str, Callable[[], Story]]:
    """Empty for any other run. The first view has the run's own steps."""
    if isinstance(run, BeamRun):
        return {
            "beam": lambda: BeamTreeStory(case, run, probabilities=probabilities, sketch=sketch),
            "top K": lambda: TopKStory(case, run, sketch),
        }
    if isinstance(run, AStarRun):
        return {"frontier": lambda: FrontierStory(case, run, probabilities=probabilities, sketch=sketch)}
    if isinstance(run, ExhaustiveRun):
        counting = SketchedExhaustiveStory if sketch else ExhaustiveStory
        return {"counting": lambda: counting(case, run, probabilities=probabilities, sketch=sketch)}
    if isinstance(run, WalkRun):
        options = SketchedGreedyStory if sketch else GreedyStory
        return {"options": lambda: options(case, run, probabilities=probabilities, sketch=sketch)}
    return {}
