"""The graph lab: belief propagation and the junction tree, on a sample or a UAI file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar

from engine.core.case import Case
from engine.core.errors import DecodelabError, unknown
from engine.core.factor_graph import FactorGraph
from engine.core.options import Checked, option
from engine.core.run import Run
from engine.core.scores import Constraint
from engine.core.settings import Settings
from engine.data.score_file import GRAPH_READERS
from engine.data.source import Source
from engine.inference.graph.bp import BeliefRun, bp
from engine.inference.graph.junction_tree import JunctionTreeRun, exact_beliefs, fits, junction_tree
from engine.tasks.network import NetworkDetail
from engine.tasks.task import TaskOptions
from explorer.labs.decoding import DecodingLab
from explorer.labs.graph_samples import INTRODUCTIONS, SAMPLES
from explorer.labs.inputs import stored_cases
from explorer.labs.lab import LabExample, Session, Views
from explorer.labs.state import LabState
lazy from engine.inference.search.astar import AStarRun
lazy from engine.inference.search.greedy import WalkRun
lazy from explorer.drawing.analysis.answer_figure import AnswerFigure
lazy from explorer.drawing.graphs.answer_states import AnswerStates
lazy from explorer.drawing.graphs.context import GraphContext, Introduction
lazy from explorer.drawing.graphs.denoising import DenoisingStory
lazy from explorer.drawing.graphs.elimination import EliminationStory
lazy from explorer.drawing.graphs.exact_comparison import ExactComparisonStory
lazy from explorer.drawing.graphs.frontier_strips import FrontierStripsStory
lazy from explorer.drawing.graphs.layout import MOST_CARDS
lazy from explorer.drawing.graphs.messages import MessagesStory
lazy from explorer.drawing.graphs.neighbourhood import NeighbourhoodStory
lazy from explorer.drawing.graphs.neighbours_sketch import NeighboursSketch
lazy from explorer.drawing.graphs.network_comparison import NetworkComparisonStory
lazy from explorer.drawing.graphs.sketch import AssignmentSketch
lazy from explorer.drawing.search.views import search_views

AROUND = "neighbours"
TEXTBOOK = Settings(product="sum", damping=0.0, iterations=50)
"""With no damping, a message crosses a chain in as many rounds as it has links."""


@dataclass(frozen=True)
class GraphOptions(TaskOptions):
    evidence: str | None = option(None, "Evidence for a .uai or .bif file.")
    node: str | None = option(None, "The variable whose neighbourhood is shown.")


def last_fact(session: Session, view: str, name: str, step: int = -1) -> float:
    story = session.views[view]()
    return float(story.facts(step % len(story))[name])


def _converged(session: Session) -> bool:
    return isinstance(session.run, BeliefRun) and session.run.converged


def _clears_the_thief(session: Session) -> bool:
    cases = (case for case in (session.unconstrained, session.case) if case)
    before, after = (
        exact_beliefs(case.scores).variables[0, 1] for case in cases if isinstance(case.scores, FactorGraph)
    )
    return bool(after < 0.5 < before)


class GraphLab(DecodingLab):
    name = "graph"
    opening: ClassVar[dict[str, Any]] = {"text": "loop", "settings": TEXTBOOK}
    prompt = f"{', '.join(SAMPLES)}, or a .uai or .bif file"
    examples: ClassVar[Sequence[LabExample]] = (
        LabExample(
            "On a chain, BP is exact",
            {"text": "chain", "view": "vs exact"},
            lambda s: last_fact(s, "vs exact", "error") < 1e-6,
        ),
        LabExample(
            "On a loop, BP settles on the wrong beliefs",
            {"text": "loop", "view": "vs exact"},
            lambda s: _converged(s) and last_fact(s, "vs exact", "error") > 0.02,
        ),
        LabExample("Without damping, BP never settles", {"text": "rivals"}, lambda s: not _converged(s)),
        LabExample(
            "With damping, the same graph settles",
            {"text": "rivals", "settings": replace(TEXTBOOK, damping=0.5, iterations=200)},
            _converged,
        ),
        LabExample(
            "Clamping the news explains the alarm away",
            {"text": "alarm", "constraints": (Constraint(3, 1, True),)},
            _clears_the_thief,
        ),
        LabExample(
            "Neighbours clean up a noisy picture",
            {"text": "picture"},
            lambda s: last_fact(s, "messages", "accuracy") > last_fact(s, "messages", "accuracy", 0),
        ),
        LabExample(
            "Eliminating a grid makes ever wider tables",
            {"text": "picture", "decoder": "junction-tree"},
            lambda s: last_fact(s, "elimination", "width") > 4,
        ),
    )

    def options(self) -> type[Checked]:
        return GraphOptions

    def typed_case(self, state: LabState) -> Case:
        text = (state.text or self.opening["text"]).strip()
        if Source(text).suffix in GRAPH_READERS:
            return next(stored_cases(replace(state, file=text), ""))
        if text.lower() not in SAMPLES:
            raise unknown("sample", text, SAMPLES)
        return SAMPLES[text.lower()]()

    def _scored(self, state: LabState) -> Case:
        # Going to another node changes no score, so it must not read or train again.
        options = {name: value for name, value in state.options.items() if name != "node"}
        return super()._scored(replace(state, options=options))

    def introduction(self, state: LabState) -> Introduction:
        sample = "" if state.file else (state.text or "").lower()
        return INTRODUCTIONS.get(sample, Introduction())

    def answer_figure(self, case: Case, state: LabState, runs: Sequence[Run]) -> AnswerFigure:
        assert isinstance(case.scores, FactorGraph)
        return AnswerStates(_graph_context(case, case.scores, state, self.introduction(state)), runs)

    def views(self, case: Case, run: Run, state: LabState) -> Views:
        graph = case.scores
        if not isinstance(graph, FactorGraph):
            raise DecodelabError(f"This lab shows factor graphs, and these scores are a {graph.kind}.")
        context = _graph_context(case, graph, state, self.introduction(state))
        settings = run.settings if isinstance(run, BeliefRun) else replace(state.settings, product="sum")

        @cache
        def passed(product: str | None) -> BeliefRun:
            if isinstance(run, BeliefRun) and product == settings.product:
                return run
            return bp(graph, replace(settings, product=product), record=True)

        def unclamped() -> BeliefRun | None:
            free = self._scored(state).scores.edited(dict(state.edits)) if state.constraints else None
            return bp(free, settings, record=True) if isinstance(free, FactorGraph) else None

        beliefs: Views = {
            AROUND: lambda: NeighbourhoodStory(case, passed(settings.product), context, unclamped())
        }
        if context.layout.shows_all:
            whole = DenoisingStory if context.layout.is_grid else MessagesStory
            beliefs = {
                "messages": lambda: whole(case, passed(settings.product), context, unclamped()),
                **beliefs,
            }
        is_large = isinstance(run, WalkRun) and len(graph) > MOST_CARDS
        sketch = NeighboursSketch(context) if is_large else AssignmentSketch(context)
        searches = search_views(case, run, sketch=sketch)
        if isinstance(run, AStarRun) and len(graph) > MOST_CARDS:
            searches["frontier"] = lambda: FrontierStripsStory(case, run, sketch=sketch, context=context)
        if not fits(graph):
            return {**searches, **beliefs}
        is_network = len(graph) > MOST_CARDS and not context.layout.is_grid
        comparison = NetworkComparisonStory if is_network else ExactComparisonStory
        beliefs["vs exact"] = lambda: comparison(case, passed("sum"), context, exact=exact_beliefs(graph))
        if isinstance(run, JunctionTreeRun):
            return {"elimination": lambda: EliminationStory(case, run, context), **beliefs}
        beliefs["elimination"] = lambda: EliminationStory(case, junction_tree(graph, settings, True), context)
        return {**searches, **beliefs}


def _graph_context(
    case: Case, graph: FactorGraph, state: LabState, introduction: Introduction
) -> GraphContext:
    def centring(variable: int) -> dict[str, Any]:
        return {"options": {**state.options, "node": graph.position_name(variable)}, "view": AROUND}

    # The option outlives the input that it was set on, so a name that this graph lacks is passed over.
    wanted = state.options.get("node")
    centre = None
    if wanted:
        centre = next((one for one in range(len(graph)) if graph.position_name(one) == wanted), None)
    if not isinstance(case.detail, NetworkDetail):
        return GraphContext(
            graph, centring, centre, dict(enumerate(case.gold or ())), introduction=introduction
        )
    nodes, labels = case.detail.network.nodes, {label: at for at, label in enumerate(graph.states[0])}
    truth = {
        node: labels.get(nodes.labels[node], -1) for node in case.detail.query.tolist() if nodes.labels[node]
    }
    return GraphContext(graph, centring, centre, truth, nodes.texts, "known", introduction)
