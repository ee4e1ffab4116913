"""`engine.train`: what `decodelab train` does, for a program."""

import os
from dataclasses import fields, replace
from typing import Any

from engine.core.errors import unknown
from engine.core.options import describe
from engine.data.source import Source
from engine.learning.fit import Fit, Interrupted, fit
from engine.learning.settings import TrainSettings
from engine.library.examples import examples_source
from engine.library.model import Model, checked_task
from engine.tasks.task import TaskOptions

# These say how a model is applied, and not only how its training data is read.
_KEPT_OPTIONS = ("parser", "edges", "known", "label_column")


class InterruptedTraining(Interrupted):
    """Ctrl-C, with the best model so far."""

    def __init__(self, so_far: Fit, model: Model) -> None:
        super().__init__(so_far)
        self.model = model


def train(task: str, data: Any, dev: Any = None, **options: Any) -> Model:
    """A model trained on a file or on examples. The keywords are the flags of `decodelab train TASK`."""
    chosen = checked_task(task)
    own = [one.name for one in fields(chosen.options) if "train" in (describe(one).commands or ["train"])]
    shared = [one.name for one in fields(TrainSettings)]
    for name, value in options.items():
        if name not in own + shared:
            raise unknown("setting", name, own + shared)
        if isinstance(value, os.PathLike):
            options[name] = str(value)
        elif name == "label_names" and isinstance(value, list | tuple):
            options[name] = ",".join(map(str, value))
    settings = TrainSettings(**{name: options[name] for name in shared if name in options})
    task_options: TaskOptions = chosen.options(**{name: options[name] for name in own if name in options})

    def source_of(given: Any, name: str) -> Source:
        if isinstance(given, str | os.PathLike):
            return task_options.source(str(given))
        written = examples_source(task, given, name)
        return replace(
            task_options.source(name), content=written.content, like=written.like, encoding="utf-8"
        )

    training = chosen.training(
        source_of(data, "data"), None if dev is None else source_of(dev, "dev"), task_options, settings
    )

    def model_of(fitted: Fit) -> Model:
        kept = {name: options[name] for name in _KEPT_OPTIONS if name in options}
        return Model(task, training.finish(fitted.weights), **kept)

    try:
        settings = settings.over(training.defaults)
        return model_of(fit(training.objective, settings, start=training.start, dev_score=training.dev_score))
    except Interrupted as stop:
        raise InterruptedTraining(stop.fit, model_of(stop.fit)) from None
