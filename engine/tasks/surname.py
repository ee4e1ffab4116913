"""The language of a surname."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.core import limits, progress
from engine.core.arrays import Floats
from engine.core.batching import batches
from engine.core.case import Case
from engine.core.errors import DecodelabError
from engine.core.options import option
from engine.core.settings import Settings
from engine.data.model_file import ModelFile
from engine.data.names import LabelledName, clean_name, read_names
from engine.data.source import Source
from engine.learning.settings import TrainSettings
from engine.metrics.labels import LabelScores, score_labels
from engine.models.neural.cells import CELLS
from engine.models.surname.model import MANY_NAMES, UNREADABLE, SurnameModel, SurnameNetwork, SurnameObjective
from engine.models.surname.name_case import ReadName
from engine.tasks.label_tables import label_tables
from engine.tasks.task import Prediction, Report, Task, TaskOptions, Training

_TRAIN = ("train",)


@dataclass(frozen=True)
class SurnameOptions(TaskOptions):
    """The size of the network, and its dropout."""

    cell: str = option("lstm", "The recurrent cell.", choices=tuple(CELLS), commands=_TRAIN)
    hidden: int = option(96, "Units in the hidden state.", low=1, high=4096, commands=_TRAIN)
    dropout: float = option(
        0.5, "The share of units left out of each step.", low=0, high=0.9, commands=_TRAIN
    )


class SurnameTask(Task[SurnameModel, SurnameOptions]):
    """A classifier, so it has no decoder."""

    name, default_model = "surname", "surname-languages"
    options = SurnameOptions

    def build(self, file: ModelFile) -> SurnameModel:
        return SurnameModel.from_file(file)

    def training(
        self, data: Source, dev: Source | None, options: SurnameOptions, settings: TrainSettings
    ) -> Training:
        listed = _labelled(data)
        names, held_out = list(dict.fromkeys(listed)), _labelled(dev) if dev else []
        if len(names) < len(listed):
            progress.note(f"{len(listed) - len(names):,} repeated lines are counted once.")
        network = SurnameNetwork.for_names(names, options.hidden, options.cell)
        if len(network.languages) > 2 * len({name.text for name in names}):
            raise data.error("there are far more languages than names. The name comes first on a line.")
        limits.LABELS.check(len(network.languages), str(data))
        if len(network.languages) < 2:
            raise data.error(f"every name is {network.languages[0]}. Training needs two languages or more.")

        def accuracy(weights: Floats, sample: list[LabelledName]) -> float:
            return _scored(SurnameModel(network, weights), sample).accuracy

        # A short list needs small batches, or it would be over in a few steps.
        batch_size = min(64, 1 + len(names) // 20)
        return Training(
            SurnameObjective(network, names, options.dropout, settings.seed),
            TrainSettings(
                "stochastic", l2=0.1, max_iterations=30, patience=0, batch_size=batch_size, rate=0.006
            ),
            lambda weights: SurnameModel(network, weights).to_file(),
            (lambda weights: accuracy(weights, held_out)) if dev else None,
            lambda weights: accuracy(weights, names),
        )

    def predict(
        self,
        model: SurnameModel,
        source: Source,
        options: SurnameOptions,
        decoder: str | None,
        settings: Settings,
    ) -> Iterator[Prediction]:
        names = (name.text for name in read_names(source, False, model.languages))
        warned = False
        for batch in batches(names, MANY_NAMES, growing=source.is_pipe):
            for name, probabilities in zip(batch, model.probabilities(batch), strict=True):
                if not warned and (letters := model.network.unknown_letters(name)):
                    progress.note(
                        f"{name!r} has letters that the model never met, such as {letters[0]!r}. "
                        f"A name made mostly of those gets the answer {UNREADABLE}."
                    )
                    warned = True
                languages = model.languages if model.can_read(name) else []
                yield _prediction(name, languages, probabilities, settings.k)

    def evaluate(
        self,
        model: SurnameModel,
        gold: Source,
        options: SurnameOptions,
        decoder: str | None,
        settings: Settings,
    ) -> Report:
        names = _labelled(gold)
        if not {name.language for name in names} & set(model.languages):
            raise gold.error("the model knows none of these languages. Does the name come first on a line?")
        return _report(_scored(model, names))

    def evaluate_file(self, gold: Source, predicted: Source, options: SurnameOptions) -> Report:
        right, answers = _labelled(gold), _labelled(predicted)
        if len(right) != len(answers):
            raise predicted.error(f"there are {len(answers):,} names here, and {len(right):,} in {gold}.")
        for number, (one, other) in enumerate(zip(right, answers, strict=True), 1):
            if one.text != other.text:
                raise predicted.error(f"name {number} is '{other.text}' here, and '{one.text}' in {gold}.")
        return _report(score_labels([name.language for name in right], [name.language for name in answers]))

    def case(self, model: SurnameModel, text: str, options: SurnameOptions) -> Case:
        if not (name := clean_name(text)):
            raise DecodelabError("The name is empty. Type a surname.")
        if not model.can_read(name):
            letter = model.network.unknown_letters(name)[0]
            raise DecodelabError(
                f"The model never met most of these letters, such as {letter!r}. Transliterate the name."
            )
        return ReadName(model, name).case()

    def cases(self, model: SurnameModel, source: Source, options: SurnameOptions) -> Iterator[Case]:
        names = read_names(source, False, model.languages)
        return (ReadName(model, name.text).case(name.language) for name in names)


def _labelled(source: Source) -> list[LabelledName]:
    if not (names := list(read_names(source))):
        raise source.error("there are no names here.")
    return names


def _scored(model: SurnameModel, names: Sequence[LabelledName]) -> LabelScores:
    return score_labels([name.language for name in names], model.classify([name.text for name in names]))


def _report(scores: LabelScores) -> Report:
    return Report(
        {"accuracy": scores.accuracy, "macro_f1": scores.macro_f1, "names": scores.total},
        [
            f"accuracy {scores.accuracy:.2%} ({scores.correct:,} of {scores.total:,} names)",
            f"macro-F1 {scores.macro_f1:.2%}",
        ],
        label_tables(scores),
    )


def _prediction(name: str, languages: list[str], probabilities: Floats, k: int) -> Prediction:
    """`languages` is empty for a name that cannot be read."""
    best = languages[probabilities.argmax()] if languages else UNREADABLE

    def ranked() -> list[tuple[str, float]]:
        return sorted(zip(languages, probabilities.tolist(), strict=False), key=lambda item: -item[1])

    def text() -> str:
        answers = [f"{language}\t{share:.4f}" for language, share in ranked()[:k]] if k > 1 else []
        return "\t".join([name, *(answers or [best])]) + "\n"

    return Prediction(text, lambda: {"name": name, "language": best, "probabilities": dict(ranked())})
