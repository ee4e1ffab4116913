"""The tagging lab: a CRF's lattice, or any chain's, under every decoder."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from engine.core.case import AllowedMoves, Case
from engine.core.chain_scores import ChainScores
from engine.core.hmm_scores import HMMScores
from engine.core.run import Run
from engine.core.settings import Settings
from engine.inference.chain.viterbi import ViterbiRun, viterbi
from engine.inference.table import run_decoder
from explorer.drawing.chains.glossary import MEANINGS
from explorer.drawing.story import Story
from explorer.labs.decoding import DecodingLab
from explorer.labs.lab import LabExample, Session, Views
from explorer.labs.state import LabState
lazy from engine.analysis.verdict import Blame, judge
lazy from engine.inference.chain.forward_backward import ForwardBackwardRun, forward_backward
lazy from engine.inference.search.astar import AStarRun
lazy from engine.inference.search.beam_run import BeamRun
lazy from engine.inference.search.exhaustive import ExhaustiveRun
lazy from engine.inference.search.greedy import WalkRun
lazy from engine.inference.search.independent import IndependentRun
lazy from explorer.drawing.chains.astar import AStarTrellis
lazy from explorer.drawing.chains.baum_welch import BaumWelchStory
lazy from explorer.drawing.chains.beam import BeamTrellis
lazy from explorer.drawing.chains.exhaustive import ExhaustiveTrellis
lazy from explorer.drawing.chains.forward_backward import ForwardBackwardStory, LabelMarginalsStory
lazy from explorer.drawing.chains.greedy import GreedyTrellis
lazy from explorer.drawing.chains.independent import IndependentTrellis
lazy from explorer.drawing.chains.k_best import KBestPathsStory
lazy from explorer.drawing.chains.rules import violations
lazy from explorer.drawing.chains.search_story import SearchOnTrellis
lazy from explorer.drawing.chains.tables_story import TablesStory
lazy from explorer.drawing.chains.viterbi import ViterbiStory
lazy from explorer.drawing.search.views import search_views

PATHS_LISTED = 10
_CUT = {"text": "This cut looks deep", "answer": ("DET", "NOUN", "VERB", "ADJ")}


def _blamed(blame: Blame, session: Session) -> bool:
    assert session.case is not None and session.run is not None
    return judge(session.case, session.run, find_beam=False).blame == blame


def _recovers(session: Session) -> bool:
    assert session.case is not None and session.run is not None
    greedy = run_decoder(session.case.scores, "greedy", Settings())
    return greedy.best.output != session.run.best.output == session.case.gold


def _breaks_a_rule(session: Session) -> bool:
    assert session.case is not None and session.run is not None
    return bool(violations(session.case, session.run.best.output))


class TaggingLab(DecodingLab):
    name = task = "tag"
    opening: ClassVar[dict[str, Any]] = {"text": _CUT["text"]}
    prompt = "A sentence to tag"
    shows_probabilities = True
    examples = (
        LabExample(
            'Greedy loses: it takes "This" for a pronoun, and cannot go back.',
            {**_CUT, "decoder": "greedy", "view": "compare", "step": -1},
            partial(_blamed, Blame.SEARCH),
        ),
        LabExample(
            "A beam of 2 recovers from the same mistake.",
            {**_CUT, "decoder": "beam", "settings": Settings(beam=2), "step": -1},
            _recovers,
        ),
        LabExample(
            "Unconstrained greedy breaks BIO. Turn the dial off to obey the rules.",
            {
                "text": "I saw the red Sea",
                "model": "en-ner",
                "decoder": "greedy",
                "options": {"unconstrained": True},
                "step": -1,
            },
            _breaks_a_rule,
        ),
        LabExample(
            "A garden path: the model is at fault, and no search can help.",
            {
                "text": "The old man the boats",
                "answer": ("DET", "NOUN", "VERB", "DET", "NOUN"),
                "view": "verdict",
            },
            partial(_blamed, Blame.MODEL),
        ),
        LabExample(
            "A table to check on paper, on which a beam of 2 beats greedy.",
            {"file": "samples/fruit-flies.json", "decoder": "beam", "settings": Settings(beam=2)},
            _recovers,
        ),
    )

    def glossary(self, session: Session) -> list[str]:
        labels = (
            session.case.scores.labels
            if session.case and isinstance(session.case.scores, ChainScores)
            else ()
        )
        if not set(labels) <= set(MEANINGS):
            return []
        return [
            "Labels: " + "; ".join(f"{label} {MEANINGS[label]}" for label in labels) + ".",
            "A feature such as suffix2=es is a fact about a word; "
            "its number is the weight that was learnt for it.",
        ]

    def offers(self, option: str, session: Session) -> bool:
        if option == "dtype":
            # Only a Hugging Face model has a precision, and a flag is enough for that.
            return False
        return option != "unconstrained" or bool(
            session.case and isinstance(session.case.detail, AllowedMoves)
        )

    def views(self, case: Case, run: Run, state: LabState) -> Views:
        chain, scale = case.scores, {"probabilities": state.probabilities}
        assert isinstance(chain, ChainScores)
        general = search_views(case, run, state.probabilities)

        def lattice() -> Story:
            if isinstance(run, ViterbiRun):
                return ViterbiStory(case, run, **scale)
            if isinstance(run, ForwardBackwardRun):
                return ForwardBackwardStory(case, run, **scale)
            if isinstance(run, IndependentRun):
                return IndependentTrellis(case, run, **scale)
            searches: dict[type[Run], type[SearchOnTrellis[Any]]] = {
                WalkRun: GreedyTrellis,
                BeamRun: BeamTrellis,
                AStarRun: AStarTrellis,
                ExhaustiveRun: ExhaustiveTrellis,
            }
            return searches[type(run)](case, run, next(iter(general.values()))(), **scale)

        def k_best() -> Story:
            settings = replace(run.settings, k=max(PATHS_LISTED, run.settings.k))
            log_partition = forward_backward(chain, settings, record=False).log_partition
            return KBestPathsStory(case, viterbi(chain, settings, record=True), log_partition, **scale)

        own: Views = (
            {**general, "lattice": lattice}
            if isinstance(run, BeamRun | AStarRun)
            else {"lattice": lattice, **general}
        )
        if isinstance(chain, HMMScores):
            own["baum-welch"] = partial(BaumWelchStory, chain)
        return {
            **own,
            "marginals": lambda: LabelMarginalsStory(
                case, forward_backward(chain, run.settings, record=True), **scale
            ),
            "k best": k_best,
            "scores": lambda: TablesStory(case, state.probabilities),
        }
