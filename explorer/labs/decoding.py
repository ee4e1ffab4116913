"""The base of every lab that decodes. Pins, edits, comparison and the verdict come with it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from engine.core import limits, progress
from engine.core.case import Case
from engine.core.errors import DecodelabError, UnknownNameError
from engine.core.options import Checked, from_mapping
from engine.core.run import Run
from engine.core.scores import TableScores
from engine.inference.table import decoders_for, opening_decoder, run_decoder
from engine.tasks.table import task_named
from explorer.drawing.story import Story
from explorer.labs.inputs import holds_scores, model_of, stored_cases
from explorer.labs.lab import Lab, Session, Views
from explorer.labs.state import LabState
from explorer.labs.table import LABS
lazy from engine.analysis.compare import compare, contenders, usual_rivals
lazy from engine.analysis.verdict import judge
lazy from explorer.drawing.analysis.answer_cards import AnswerCardsStory
lazy from explorer.drawing.analysis.answer_figure import AnswerFigure
lazy from explorer.drawing.analysis.compare import CompareStory
lazy from explorer.drawing.analysis.verdicts import predicted_story, verdict_story, why_not_story


class DecodingLab(Lab):
    """A lab that runs a decoder on one case. A subclass supplies the `views` of the run."""

    given: Sequence[Case] = ()
    """Cases that are at hand already, from the corpus browser or a user's program."""
    _latest: tuple[object, object, Case] | None = None

    @abstractmethod
    def views(self, case: Case, run: Run, state: LabState) -> Views:
        """The pictures of a run. `searches.search_views` has those of the general searches."""

    def answer_figure(self, case: Case, state: LabState, runs: Sequence[Run]) -> AnswerFigure | None:
        """How "compare" draws rival answers. With None they race as rows of labels."""
        return None

    def options(self) -> type[Checked]:
        return task_named(self.task).options if self.task else Checked

    def typed_case(self, state: LabState) -> Case:
        """The case for `state.text`. Score files and corpora do not come through here."""
        options = from_mapping(self.options(), state.options)
        text = self.opening.get("text", "") if state.text is None else state.text
        return task_named(self.task).case(model_of(state, self.task), text, options)

    def warm_up(self, state: LabState) -> None:
        # Any other model may take long, and must be able to show its progress.
        if state.model is not None or holds_scores(state) or not self.task:
            return
        task = task_named(self.task)
        if task.default_model and state.options.keys().isdisjoint(task.loading_options):
            # A model builds its tables when it is first used.
            self.typed_case(replace(state, text=None, options={}))

    def open(self, state: LabState) -> Session:
        free = _with_answer(self._scored(state), state.answer)
        if state.edits:
            free = replace(free, scores=free.scores.edited(dict(state.edits)))
        case = free
        if state.constraints:
            case = replace(
                free, scores=free.scores.constrained(state.constraints), constraints=state.constraints
            )
        decoder = state.decoder or case.decoder or opening_decoder(case.scores)
        from_model = not holds_scores(state) and bool(self.task) and not (self.given and state.file is None)
        model = (state.model or task_named(self.task).default_model) if from_model else ""

        def session_of(run: Run) -> Session:
            views = self.views(case, run, state)
            return Session(
                views, case.text, model, decoder, case, run, free, takes_options=from_model or not self.task
            )

        with progress.publishing_as(session_of):
            run = run_decoder(case.scores, decoder, state.settings, record=True)
        if not len(run):
            raise DecodelabError(f"There is no {case.scores.position_noun} here to decide on.")
        with progress.publishing_as(None):
            return self._with_questions(session_of(run), case, free, run, state)

    def _with_questions(self, session: Session, case: Case, free: Case, run: Run, state: LabState) -> Session:
        """Add the views that every decoding lab has: compare, verdict, why not and your decoder."""
        views, main = dict(session.views), next(iter(session.views))
        scale = state.probabilities and self.shows_probabilities
        decoder = session.decoder
        names = state.compared or usual_rivals(case.scores, decoder, state.settings)

        def picture_of(other: Run) -> Story:
            return next(iter(self.views(case, other, state).values()))()

        def compared() -> Story:
            rivals = contenders(names, case.scores.kind, state.settings)
            comparison = compare(case.scores, rivals, record=True)
            if figure := self.answer_figure(case, state, comparison.distinct_runs()):
                return AnswerCardsStory(case, comparison, scale, figure)
            return CompareStory(case, comparison, scale)

        def judged() -> Story:
            verdict = judge(case, run)
            shown = replace(verdict, step=picture_of(run).step_of(verdict.step))
            return verdict_story(case, run, shown, decoder, main, scale)

        if len(decoders_for(case.scores.kind)) > 1:
            views["compare"] = compared
        else:
            # A classifier has no decoder to name, to change or to compare.
            session = replace(session, decoder="")
        if case.gold is not None or case.unreachable:
            views["verdict"] = judged
        if case.predicted is not None:
            views["your decoder"] = lambda: predicted_story(free, state.settings, scale)
        if not state.constraints:
            return replace(session, views=views, compared=names)
        runs = run_decoder(free.scores, decoder, state.settings), run
        why_not = why_not_story(free, case, *runs, scale, lambda: self.answer_figure(free, state, runs))
        return replace(
            session, views={**views, "why not": lambda: why_not}, compared=names, notice=why_not.notice()
        )

    def _scored(self, state: LabState) -> Case:
        """The input's case, kept so that a new decoder, pin or dial does not run the model again."""
        latest = self._latest
        # The table is held as well as its id, so that no other table can get that id.
        key = (state.text, state.file, id(state.table), state.item, state.model, dict(state.options))
        if latest is None or latest[0] != key:
            latest = self._latest = (key, state.table, self._read(state))
        return latest[2]

    def _read(self, state: LabState) -> Case:
        if state.text is None and state.table is None and state.item < len(self.given):
            case = self.given[state.item]
        elif state.table is not None or state.file is not None:
            found = next(islice(stored_cases(state, self.task), state.item, None), None)
            if found is None:
                raise DecodelabError(f"{state.file or 'The table'} has no input number {state.item + 1}.")
            if holds_scores(state) and found.scores.kind not in LABS[self.name].kinds:
                raise DecodelabError(f"These are {found.scores.kind} scores, which this lab does not show.")
            case = found
        else:
            case = self.typed_case(state)
        if isinstance(case.scores, TableScores) and case.scores.is_sentence:
            limits.LAB_LENGTH.check(len(case.scores), "This input", "Use `decodelab predict` for it.")
        return case


def _with_answer(case: Case, answer: tuple[str, ...] | None) -> Case:
    if answer is None:
        return case
    if not answer:
        return replace(case, gold=None, unreachable="")
    try:
        return replace(case, gold=case.scores.read_output(answer), unreachable="")
    except UnknownNameError as problem:
        return replace(case, gold=None, unreachable=str(problem))
