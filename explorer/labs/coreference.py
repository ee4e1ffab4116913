"""The coreference lab and the entity-linking lab."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar

from engine.core import progress
from engine.core.case import Case
from engine.core.cluster_scores import ClusterScores
from engine.core.options import from_mapping
from engine.core.run import Run
from engine.core.settings import Settings
from engine.inference.table import run_decoder
from engine.models.coref.model import CorefDetail
from engine.models.linker.model import Linker
from engine.tasks.link import LinkOptions, LinkTask, with_knowledge_base
from explorer.labs.decoding import DecodingLab
from explorer.labs.inputs import loaded_model
from explorer.labs.lab import LabExample, Session, Views
from explorer.labs.state import LabState
lazy from explorer.drawing.analysis.answer_figure import AnswerFigure
lazy from explorer.drawing.coref.answer_entities import AnswerEntities
lazy from explorer.drawing.coref.linking import LinkingStory
lazy from explorer.drawing.coref.resolution import Resolution
lazy from explorer.drawing.coref.sketch import ClusteringSketch
lazy from explorer.drawing.coref.stages import DocumentStory
lazy from explorer.drawing.search.views import search_views

OPENING = "Victoria Chen runs Megabucks. She told Tom that the company needs him."


def _together(*names: str, decoder: str | None = None) -> Callable[[Session], bool]:
    def holds(session: Session) -> bool:
        assert session.case is not None and session.run is not None
        scores = session.case.scores
        run = run_decoder(scores, decoder, Settings()) if decoder else session.run
        entities = {
            scores.position_name(at): one for at, one in enumerate(scores.write_output(run.best.output))
        }
        return all(name in entities for name in names) and len({entities[name] for name in names}) == 1

    return holds


def _only_entities_keep_apart(session: Session) -> bool:
    return _together("he", "she", decoder="independent")(session) and not _together("he", "she")(session)


class CorefLab(DecodingLab):
    name = task = "coref"
    opening: ClassVar[dict[str, Any]] = {"text": OPENING}
    prompt = "A few sentences"
    examples = (
        LabExample(
            '"The company" finds its name by type alone',
            {"text": OPENING},
            _together("Megabucks", "the company"),
        ),
        LabExample(
            'Links alone put "he" and "she" in one entity (d: independent); whole-entity scores do not',
            {"text": "Dr. Chen said he would call. Dr. Chen said she would write."},
            _only_entities_keep_apart,
        ),
    )

    def answer_figure(self, case: Case, state: LabState, runs: Sequence[Run]) -> AnswerFigure:
        return AnswerEntities(case, runs)

    def views(self, case: Case, run: Run, state: LabState) -> Views:
        def document() -> DocumentStory:
            return DocumentStory(Resolution(case, run), loaded_model("link", None) if case.detail else None)

        sketch = None
        if isinstance(run.scores, ClusterScores) and isinstance(case.detail, CorefDetail):
            sketch = ClusteringSketch(run.scores, case.detail)
        return {"document": document, **search_views(case, run, state.probabilities, sketch)}

    def open(self, state: LabState) -> Session:
        # A search that is still running has no entities to show.
        with progress.publishing_as(None):
            return super().open(state)


def _links_to(title: str) -> Callable[[Session], bool]:
    def holds(session: Session) -> bool:
        assert session.run is not None
        return title in session.run.scores.write_output(session.run.best.output)

    return holds


@lru_cache(maxsize=2)
def _linker(model: str | None, options: LinkOptions) -> Linker:
    return with_knowledge_base(loaded_model("link", model), options)


class LinkLab(DecodingLab):
    name = task = "link"
    opening: ClassVar[dict[str, Any]] = {"text": "Armstrong was the first astronaut to walk on the Moon."}
    prompt = "A few sentences with names in them"
    examples = (
        LabExample(
            "Shared words beat fame: this Armstrong is not the trumpeter",
            opening,
            _links_to("Neil Armstrong"),
        ),
        LabExample(
            "With no telling context, the best known Paris wins",
            {"text": "We spent a week in Paris."},
            _links_to("Paris"),
        ),
        LabExample(
            "Here Paris is a prince, and no city",
            {"text": "Paris abducted Helen and started the Trojan War."},
            _links_to("Paris (mythical being)"),
        ),
        LabExample(
            "An army is led by a person, so Washington is no place",
            {"text": "Washington led the army in the Revolution."},
            _links_to("George Washington"),
        ),
        LabExample(
            "Your own knowledge base: context makes Mercury the metal, not the planet",
            {
                "text": "Mercury is a toxic metal, once used in thermometers.",
                "options": {"kb": "samples/knowledge-base.tsv"},
            },
            _links_to("Mercury (element)"),
        ),
    )

    def typed_case(self, state: LabState) -> Case:
        # A knowledge base is read once, and not again for each key that is typed.
        options = from_mapping(LinkOptions, state.options)
        linker = _linker(state.model, replace(options, coref=None))
        text = self.opening["text"] if state.text is None else state.text
        return LinkTask().case(linker, text, replace(options, kb=None, titles=None))

    def views(self, case: Case, run: Run, state: LabState) -> Views:
        return {"candidates": lambda: LinkingStory(case, run)}
