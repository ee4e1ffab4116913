"""The generation lab: every strategy on a language model, or on a table of next tokens."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from engine.analysis.beam_widths import widening
from engine.analysis.compare import contenders
from engine.analysis.generated import generate_with, repetition
from engine.analysis.judging import beats, search_score
from engine.analysis.label_bias import can_list, label_bias
from engine.analysis.token_reading import read_tokens
from engine.core.case import Case
from engine.core.run import Run
from engine.core.sampling_rules import TOP_P
from engine.core.settings import Settings
from engine.core.text_scores import TextScores
from engine.inference.search.beam_run import BeamRun
from engine.inference.search.greedy import WalkRun
from engine.inference.table import DECODERS, run_decoder
from engine.inference.text.contrastive import ContrastiveRun
from engine.inference.text.sampling import SampleRun
from engine.inference.text.speculative import SpeculativeRun
from explorer.drawing.primitives.text import clip
from explorer.drawing.scene import Notice
from explorer.labs.decoding import DecodingLab
from explorer.labs.lab import LabExample, Session, TypedQuestion, Views
from explorer.labs.state import LabState
lazy from engine.inference.search.exhaustive import ExhaustiveRun
lazy from explorer.drawing.analysis.answer_figure import AnswerFigure
lazy from explorer.drawing.generation.answer_texts import AnswerTexts
lazy from explorer.drawing.generation.beam_text import BeamTextStory
lazy from explorer.drawing.generation.contrastive import ContrastiveStory
lazy from explorer.drawing.generation.distribution import DistributionStory
lazy from explorer.drawing.generation.exhaustive_texts import ExhaustiveTextsStory
lazy from explorer.drawing.generation.framed_prompt import FramedPromptStory
lazy from explorer.drawing.generation.label_bias import LabelBiasStory
lazy from explorer.drawing.generation.masked_mass import MaskedMassStory
lazy from explorer.drawing.generation.nucleus import NucleusStory
lazy from explorer.drawing.generation.side_by_side import SideBySideStory
lazy from explorer.drawing.generation.speculative import SpeculativeStory
lazy from explorer.drawing.generation.surprise import ContinuationStory, SurpriseStory
lazy from explorer.drawing.generation.widths import WidthsStory
lazy from explorer.drawing.search.views import search_views

WHY_NOT_THIS = "why not this"


def _outscores(decoder: str, session: Session) -> bool:
    """By the session's own measure, its text beats the one that a decoder finds on raw scores."""
    assert session.run is not None
    scores, settings = session.run.scores, session.run.settings
    other = run_decoder(scores, decoder, replace(settings, length_penalty=0)).best.output
    return beats(session.run.best.score, search_score(scores, other, settings))


def _loops_less_than_greedy(session: Session) -> bool:
    assert session.run is not None
    greedy = run_decoder(session.run.scores, "greedy", replace(session.run.settings, repetition_penalty=1))
    return repetition(session.run.best.output) < repetition(greedy.best.output)


def _nucleus_varies(session: Session) -> bool:
    assert isinstance(session.run, SampleRun)
    sizes: list[int] = [pick.working.cut.kept for pick in session.run.picks]
    return max(sizes) >= 10 * min(sizes)


def _wider_is_shorter(session: Session) -> bool:
    assert session.run is not None and isinstance(session.run.scores, TextScores)
    found = widening(session.run.scores, session.run.settings)
    raw = [len(one.output) for one in found if not one.penalty]
    return raw[-1] < min(raw[0], len(found[-1].output))


def _masking_misleads(session: Session) -> bool:
    assert session.run is not None and isinstance(session.run.scores, TextScores)
    bias = label_bias(session.run.scores, session.run.settings)
    return bias.greedy != bias.exact


def _pattern_views(text: TextScores, run: Run) -> Views:
    if not run.settings.has_pattern:
        return {}
    settings, output = run.settings, run.best.output
    views: Views = {
        "mask": lambda: MaskedMassStory(text, read_tokens(text, settings, output, samples=False), settings)
    }
    if can_list(text, settings):
        views["label bias"] = lambda: LabelBiasStory(text, label_bias(text, settings))
    return views


def _surprise_views(text: TextScores, run: Run, decoder: str, asked: str | None) -> Views:
    """The decoder's text and, if the user has typed one, another continuation."""
    read = partial(read_tokens, text, run.settings, samples=DECODERS[decoder].samples)
    views: Views = {"surprise": lambda: SurpriseStory(text, read(run.best.output))}
    if asked is not None:
        tokens = text.tokens_to_score(asked)
        views[WHY_NOT_THIS] = lambda: ContinuationStory(text, read(tokens), decoder, run.best.output)
    return views


def _set_side_by_side(in_use: str) -> list[str]:
    """The decoders that the table marks for it. A sampler that is in use takes the usual sampler's place."""
    names = [name for name, row in DECODERS.items() if row.side_by_side]
    if DECODERS[in_use].samples:
        return [in_use if DECODERS[name].samples else name for name in names]
    return names


class GenerationLab(DecodingLab):
    """The class of a decoder's run chooses its pictures."""

    name = task = "lm"
    opening: ClassVar[dict[str, Any]] = {"text": "The food was", "settings": Settings(max_tokens=30)}
    prompt = "The text to continue"
    examples = (
        LabExample(
            "The nucleus shrinks where the model is sure, and grows where it is not.",
            {"text": "Please let me", "decoder": "top-p", "step": 1},
            _nucleus_varies,
        ),
        LabExample(
            "Greedy falls into a loop, and contrastive search does not.",
            {"text": "They played for", "decoder": "contrastive", "view": "side by side", "step": -1},
            _loops_less_than_greedy,
        ),
        LabExample(
            "A wider beam finds a likelier text that says less. A length penalty brings the rest back.",
            {"text": "She was very", "decoder": "beam", "view": "widths"},
            _wider_is_shorter,
        ),
        LabExample(
            "The likeliest first token is not the start of the likeliest text.",
            {"file": "samples/lm-greedy-loses.json", "decoder": "beam", "step": -1},
            partial(_outscores, "greedy"),
        ),
        LabExample(
            "Raw scores favour a short text. Divided by length, a longer one wins.",
            {
                "file": "samples/lm-short-or-long.json",
                "decoder": "beam",
                "settings": Settings(beam=2, length_penalty=1),
                "step": -1,
            },
            partial(_outscores, "exhaustive"),
        ),
        LabExample(
            "Masking token by token favours a text that the model does not. That is label bias.",
            {
                "file": "samples/lm-label-bias.json",
                "decoder": "greedy",
                "settings": Settings(choices="very good,not bad,awful"),
                "view": "label bias",
            },
            _masking_misleads,
        ),
    )

    def answer_figure(self, case: Case, state: LabState, runs: Sequence[Run]) -> AnswerFigure:
        return AnswerTexts(runs)

    def views(self, case: Case, run: Run, state: LabState) -> Views:
        if isinstance(run, SpeculativeRun):
            return {"draft": partial(SpeculativeStory, case, run)}
        if isinstance(run, ContrastiveRun):
            return {"candidates": partial(ContrastiveStory, case, run)}
        if isinstance(run, WalkRun):
            views: Views = {"next token": partial(DistributionStory, case, run)}
            if isinstance(run, SampleRun) and all(pick.working.cut.made_by(TOP_P) for pick in run.picks):
                views["nucleus"] = partial(NucleusStory, run)
            return views
        if isinstance(run, ExhaustiveRun):
            return {"counting": partial(ExhaustiveTextsStory, case, run)}
        views = search_views(case, run)
        if isinstance(run, BeamRun):
            return {"beam": partial(BeamTextStory, case, run), "top K": views["top K"]}
        return views

    def offers(self, option: str, session: Session) -> bool:
        assert session.case is not None and isinstance(session.case.scores, TextScores)
        if option == "draft_tokens":
            return isinstance(session.run, SpeculativeRun)
        return option == "chat" and session.case.scores.model.has_chat_template

    def why_question(self, session: Session, state: LabState) -> TypedQuestion | None:
        assert session.run is not None and isinstance(session.run.scores, TextScores)
        written = session.run.scores.continuation(session.run.best.output)

        def changes(typed: str) -> dict[str, Any]:
            # Nobody types the space before a first word, so it gets one where the decoder's text has one.
            asked = f" {typed}" if written[:1] == " " and typed[:1].isalnum() else typed
            return {"options": {**state.options, "score": asked}, "view": WHY_NOT_THIS, "step": 0}

        return TypedQuestion("Why not this continuation?", state.options.get("score") or written, changes)

    def open(self, state: LabState) -> Session:
        session = super().open(state)
        assert session.case is not None and session.run is not None
        text, run = session.case.scores, session.run
        assert isinstance(text, TextScores)
        names = state.compared or _set_side_by_side(session.decoder)

        def side_by_side() -> SideBySideStory:
            return SideBySideStory(
                text, [generate_with(text, one) for one in contenders(names, "lm", state.settings)]
            )

        notice = session.notice
        if notice and isinstance(run, WalkRun | SpeculativeRun):
            # A walk does not look for the best text, so a pin is no verdict on its search.
            notice = Notice(
                f'The text now goes "{clip(text.output_text(run.best.output), 70)}". Press u to go back.'
            )
        # Before the views that every lab has.
        own = {name: session.views[name] for name in self.views(session.case, run, state)}
        if isinstance(run, BeamRun):
            own["widths"] = lambda: WidthsStory(text, state.settings, widening(text, state.settings))
        if text.framed.is_answered:
            own["prompt"] = partial(FramedPromptStory, text)
        own |= _pattern_views(text, run)
        reading = _surprise_views(text, run, session.decoder, state.options.get("score"))
        views = {**own, "side by side": side_by_side, **session.views, **reading}
        if WHY_NOT_THIS in views:
            views = {WHY_NOT_THIS: views[WHY_NOT_THIS], **views}
        return replace(session, views=views, notice=notice)
