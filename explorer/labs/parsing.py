"""The parsing lab."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from engine.core.case import Case
from engine.core.run import Result, Run
from engine.core.settings import Settings
from engine.inference.table import run_decoder
from engine.inference.tree.eisner import EisnerRun
from engine.inference.tree.greedy_heads import GreedyHeadsRun
from engine.inference.tree.mst import MstRun
from engine.inference.tree.shape import find_cycles, is_projective, roots_of
from explorer.labs.decoding import DecodingLab
from explorer.labs.lab import LabExample, Session, Views
from explorer.labs.state import LabState
lazy from explorer.drawing.analysis.answer_figure import AnswerFigure
lazy from explorer.drawing.search.views import search_views
lazy from explorer.drawing.trees.answer_trees import AnswerTrees
lazy from explorer.drawing.trees.best_heads import BestHeadsStory
lazy from explorer.drawing.trees.cycles.story import ChuLiuEdmondsStory
lazy from explorer.drawing.trees.eisner.story import ChartStory
lazy from explorer.drawing.trees.finished import ArcMarginalsStory, ArcsStory, OutlineStory, ScoresStory
lazy from explorer.drawing.trees.k_best import FEWEST_TREES, KBestTreesStory
lazy from explorer.drawing.trees.partial import PartialTreeStory
lazy from explorer.drawing.trees.sentence import ParsedSentence
lazy from explorer.drawing.trees.sketch import TreeSketch
lazy from explorer.drawing.trees.transitions.story import ArcStandardStory

TELESCOPE = "I saw the person on the hill with a telescope"
OPENING = "Visiting relatives can be boring"
"""Short and ambiguous, and its words' best heads form a cycle."""
_CYCLE = "samples/tree-cycle.json"


def _best_trees(session: Session, decoder: str, k: int = 1) -> list[Result]:
    assert session.case is not None
    return run_decoder(session.case.scores, decoder, Settings(k=k)).results


def _three_readings(session: Session) -> bool:
    words = ["ROOT", *TELESCOPE.split()]
    heads = {words[tree[-1]] for tree, _ in _best_trees(session, session.decoder, FEWEST_TREES)}
    return heads >= {"saw", "person", "hill"}


def _has_cycle(session: Session) -> bool:
    return bool(find_cycles(_best_trees(session, "independent")[0].output))


def _has_several_roots(session: Session) -> bool:
    return len(roots_of(_best_trees(session, "independent")[0].output)) > 1


def _is_projective(session: Session) -> bool:
    return is_projective(_best_trees(session, session.decoder)[0].output)


def _loses_with(decoder: str, session: Session) -> bool:
    return _best_trees(session, decoder)[0].score < _best_trees(session, "mst")[0].score


class ParsingLab(DecodingLab):
    name = task = "parse"
    opening: ClassVar[dict[str, Any]] = {"text": OPENING}
    prompt = "A sentence to parse"
    examples = (
        LabExample(
            "Who has the telescope? Three readings are among the best trees.",
            {"text": TELESCOPE, "view": "k best"},
            _three_readings,
        ),
        LabExample(
            "Each word's best head, taken alone, makes a cycle and no tree.",
            {"file": _CYCLE, "decoder": "independent", "step": -1},
            _has_cycle,
        ),
        LabExample(
            "Chu-Liu-Edmonds contracts a cycle to find which arc must go.",
            {"file": _CYCLE, "decoder": "mst"},
            _has_cycle,
        ),
        LabExample(
            "Two words want the root, and the one that loses least gives way.",
            {"file": "samples/tree-two-roots.json", "decoder": "mst"},
            _has_several_roots,
        ),
        LabExample(
            "The best tree has crossing arcs, so Eisner's algorithm cannot find it.",
            {"file": "samples/tree-crossing.json", "decoder": "eisner", "view": "tree"},
            partial(_loses_with, "eisner"),
        ),
        LabExample(
            "Greedy search gives the root to the first word that wants it, and pays later.",
            {"file": "samples/tree-early-root.json", "decoder": "greedy"},
            partial(_loses_with, "greedy"),
        ),
        LabExample(
            "Build a tree with a stack, as an arc-standard parser does. Press S, L or R.",
            {"text": "She gave me a book", "view": "transitions"},
            _is_projective,
        ),
        LabExample(
            "No arc-standard moves build a tree whose arcs cross.",
            {"file": "samples/tree-crossing.json", "decoder": "mst", "view": "transitions", "step": -1},
            lambda session: not _is_projective(session),
        ),
    )

    def answer_figure(self, case: Case, state: LabState, runs: Sequence[Run]) -> AnswerFigure:
        return AnswerTrees(case, runs)

    def views(self, case: Case, run: Run, state: LabState) -> Views:
        reading = ParsedSentence(case, run, state.constraints)
        views = _own_steps(reading, run)
        if len(run.best.output) < len(reading.scores):  # The search is still running.
            return views
        if not find_cycles(run.best.output):
            views["tree"] = lambda: ArcsStory(reading, run)
            views["outline"] = lambda: OutlineStory(reading, run)
        views["k best"] = lambda: KBestTreesStory(reading)
        views["scores"] = lambda: ScoresStory(reading, run)
        views["marginals"] = lambda: ArcMarginalsStory(reading, run)
        if "tree" in views:
            views["transitions"] = lambda: ArcStandardStory(reading, run, state.moves)
        return views


def _own_steps(reading: ParsedSentence, run: Run) -> Views:
    if isinstance(run, EisnerRun):
        return {"chart": lambda: ChartStory(reading, run)}
    if isinstance(run, MstRun):
        return {"cycles": lambda: ChuLiuEdmondsStory(reading, run)}
    if isinstance(run, GreedyHeadsRun):
        return {"heads": lambda: BestHeadsStory(reading, run)}
    general = search_views(reading.case, run, reading.in_percent, TreeSketch(reading))
    return {"arcs": lambda: PartialTreeStory(reading, run, next(iter(general.values()))()), **general}
