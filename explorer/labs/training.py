"""The training lab: a CRF learns from a small corpus, and the optimisers race."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from engine.core import limits, progress
from engine.core.arrays import Floats
from engine.core.case import Case
from engine.core.errors import DecodelabError
from engine.core.options import Checked, from_mapping, option
from engine.data.tagged import FORMATS
from engine.learning.fit import Iteration, completed, fit
from engine.learning.race import FewWeights, map_race, overlapping_pair, race
from engine.learning.recording import Recording
from engine.learning.settings import OPTIMIZERS, TrainSettings
from engine.learning.sweep import sweep
from engine.models.tagger.features import words_in
from engine.models.tagger.model import Tagger
from engine.tasks.tag import TagOptions, TagTask
from engine.tasks.task import TaskOptions, Training
from explorer.drawing.story import Story
from explorer.labs.lab import Lab, LabExample, Session, Views
from explorer.labs.state import LabState
lazy from explorer.drawing.training.contours import ContourStory
lazy from explorer.drawing.training.counts import CountsStory
lazy from explorer.drawing.training.curves import CurvesStory
lazy from explorer.drawing.training.features import FeaturesStory
lazy from explorer.drawing.training.lattice import LearningLatticeStory
lazy from explorer.drawing.training.race import RaceStory
lazy from explorer.drawing.training.sentence import WatchedSentence
lazy from explorer.drawing.training.sweep import SweepStory
lazy from explorer.drawing.training.transitions import TransitionsStory

SAMPLE, SAMPLE_DEV = "samples/tagged-train.conllu", "samples/tagged-dev.conllu"
SAMPLE_TEMPLATES = "samples/small-templates.txt"
SAMPLE_TEXT = "I know that you like jazz ."
"""The first sentence of the dev sample. With other data it stands for the first of that."""
MOST_ITERATIONS = 150
_DIAL = ("explore",)


@dataclass(frozen=True)
class TrainingOptions(TaskOptions):
    l2: float = option(
        1.0,
        "The penalty on the squared weights.",
        low=1e-6,
        notches=(0.001, 0.01, 0.1, 1, 10, 100),
        commands=_DIAL,
    )
    optimizer: str = option("lbfgs", "The trainer.", choices=OPTIMIZERS, commands=_DIAL)
    data: str | None = option(None, "Tagged sentences to train on, in place of the sample.")
    dev: str | None = option(None, "Held-out tagged sentences.")
    format: str | None = option(
        None, "The format of those files, if their names do not say.", choices=FORMATS
    )
    column: str | None = option(None, "Where their labels are: upos, xpos, or a column's number from 1.")
    word_column: str | None = option(None, "Where their words are: a heading, a key, or a number from 1.")
    sentence_column: str | None = option(None, "The column in which a new value starts a sentence.")
    label_names: str | None = option(
        None, "The names of labels that are given as numbers, or a file of them."
    )


def start_recording(training: Training, settings: TrainSettings) -> Recording:
    settings = completed(settings, training.objective)
    return Recording(training.objective, settings, training.dev_score, training.score_name, training.model)


def example_text(training: Training) -> str | None:
    return " ".join(words_in(training.example.item)) if training.example else None


@lru_cache(maxsize=1)
def _sentence_scorer(training: Training, text: str | None) -> Callable[[Tagger], Case]:
    """From a model to the watched sentence. Each model of a run scores it once, however often it is shown."""

    @lru_cache(maxsize=512)
    def case_of(model: Tagger) -> Case:
        if text is not None and text not in (SAMPLE_TEXT, example_text(training)):
            return TagTask().case(model, text, TagOptions())
        item, labels, _ = training.example
        limits.LAB_LENGTH.check(len(item), "The sentence")
        gold = tuple(map(model.labels.index, labels)) if set(labels) <= set(model.labels) else None
        return Case(text or "", model.chain(item), gold=gold, explain=model.explain(item))

    return case_of


def run_views(training: Training, recording: Recording, text: str | None) -> Views:
    """The pictures of one run, for any task. A tagger adds those of its weights and its lattice."""
    views: Views = {"curves": lambda: CurvesStory(recording), "counts": lambda: CountsStory(recording)}
    if not isinstance(recording.snapshots[0].model, Tagger):
        return views

    sentence = cache(lambda: WatchedSentence(recording, _sentence_scorer(training, text)))

    def curves() -> Story:
        try:
            return CurvesStory(recording, sentence())
        except DecodelabError:  # The curves can do without a sentence that cannot be shown.
            return CurvesStory(recording)

    return views | {
        "curves": curves,
        "features": lambda: FeaturesStory(recording),
        "transitions": lambda: TransitionsStory(recording),
        "lattice": lambda: LearningLatticeStory(recording, sentence()),
    }


class Experiments:
    """The training runs, races and sweep on one corpus. Each is run when first asked for, and kept."""

    def __init__(self, options: TrainingOptions) -> None:
        data, dev = (options.data, options.dev) if options.data else (SAMPLE, options.dev or SAMPLE_DEV)
        self.name = Path(data).name
        reading = TagOptions(
            options.encoding,
            format=options.format,
            column=options.column,
            word_column=options.word_column,
            sentence_column=options.sentence_column,
            label_names=options.label_names,
            templates=None if options.data else SAMPLE_TEMPLATES,
        )
        # How the user's own files were read is worth a notice, and how the sample was is not.
        with nullcontext() if options.data or options.dev else progress.watched_by(progress.Watcher()):
            self.training = TagTask().training(
                options.source(data), options.source(dev) if dev else None, reading, TrainSettings()
            )
        self._recordings: dict[tuple[str, float], Recording] = {}
        self.race, self.contours, self.sweep = cache(self._race), cache(self._contours), cache(self._sweep)

    def recording(self, optimizer: str, l2: float, show: Callable[[Recording], None]) -> Recording:
        if (optimizer, l2) not in self._recordings:
            # To the end and not to the best on dev, so that the counts can be seen to meet.
            settings = TrainSettings(optimizer, l2, max_iterations=MOST_ITERATIONS, tolerance=1e-6)
            if optimizer == "stochastic":
                settings = replace(settings, max_iterations=30, batch_size=8)
            recording = start_recording(self.training, settings)

            def watch(iteration: Iteration, weights: Floats) -> None:
                recording.watch(iteration, weights)
                show(recording)

            recording.finish(fit(self.training.objective, settings, watch=watch).stopped)
            self._recordings[optimizer, l2] = recording
        return self._recordings[optimizer, l2]

    def _race(self, l2: float) -> Story:
        settings = TrainSettings(l2=l2, max_iterations=MOST_ITERATIONS, tolerance=1e-5)
        return RaceStory(race(self.training.objective, settings))

    def _contours(self, l2: float) -> Story:
        objective = self.training.objective
        pair = FewWeights(objective, overlapping_pair(objective))
        return ContourStory(*map_race(pair, l2), [pair.weight_name(0), pair.weight_name(1)])

    def _sweep(self) -> Story:
        training = self.training
        assert training.dev_score is not None
        settings = TrainSettings(max_iterations=MOST_ITERATIONS)
        result = sweep(
            training.objective,
            settings,
            training.dev_score,
            train_score=training.train_score,
            strongest=10,
            steps=6,
        )
        return SweepStory(result, training.score_name)


def _story(session: Session, view: str) -> Any:
    return session.views[view]()


def _wins_the_race(session: Session) -> bool:
    steepest, _, lbfgs = _story(session, "race").finishes
    return lbfgs is not None and (steepest is None or steepest > 2 * lbfgs)


def _zigzags(session: Session) -> bool:
    steepest, *others = map(len, _story(session, "contours").paths)
    return steepest > 2 * max(others)


def _memorises(session: Session) -> bool:
    strongest, *_, weakest = _story(session, "sweep").trials
    return bool(weakest.train_score - weakest.dev_score > 0.05 > strongest.train_score - strongest.dev_score)


def _counts_meet(session: Session) -> bool:
    observed, expected, penalty = _story(session, "counts").snapshots[-1].terms
    return bool(np.abs(observed - expected - penalty).max() < 0.1 and np.abs(penalty).max() > 3)


class TrainingLab(Lab):
    name = "train"
    opening: ClassVar[dict[str, Any]] = {"text": SAMPLE_TEXT}
    prompt = "A sentence to tag as the model learns"
    unused_in: ClassVar[dict[str, tuple[str, ...]]] = {
        "race": ("optimizer",),
        "contours": ("optimizer",),
        "sweep": ("optimizer", "l2"),
    }
    examples = (
        LabExample(
            "A strong penalty keeps the expected counts from the observed",
            {"view": "counts", "options": {"l2": 10}, "step": -1},
            _counts_meet,
        ),
        LabExample(
            "L-BFGS needs under half the passes of steepest ascent",
            {"view": "race", "options": {"l2": 0.1}, "step": -1},
            _wins_the_race,
        ),
        LabExample("Steepest ascent zigzags along a ridge", {"view": "contours", "step": -1}, _zigzags),
        LabExample(
            "As the penalty falls, training accuracy pulls away from dev",
            {"view": "sweep", "step": -1},
            _memorises,
        ),
    )

    def __init__(self) -> None:
        self._experiments = lru_cache(maxsize=2)(Experiments)

    def options(self) -> type[Checked]:
        return TrainingOptions

    def open(self, state: LabState) -> Session:
        options = from_mapping(TrainingOptions, state.options)
        lab = self._experiments(replace(options, l2=1.0, optimizer="lbfgs"))
        training = lab.training

        def session(recording: Recording) -> Session:
            views = run_views(training, recording, state.text)
            races: Views = {
                "race": lambda: lab.race(options.l2),
                "contours": lambda: lab.contours(options.l2),
            }
            if training.dev_score:
                races["sweep"] = lab.sweep
            first = {name: views.pop(name) for name in ("curves", "counts")}
            return Session(first | races | views, lab.name)

        def unfinished(recording: Recording) -> None:
            # Not the races, which would hold the run up, and not when a step in between is wanted.
            if state.step in (0, -1):
                progress.publish(
                    lambda: Session(run_views(training, recording.so_far(), state.text), lab.name)
                )

        return session(lab.recording(options.optimizer, options.l2, unfinished))
