"""Which sense of a word is meant."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.core import limits, progress
from engine.core.arrays import Floats, softmax
from engine.core.batching import batches
from engine.core.case import Case
from engine.core.errors import DecodelabError
from engine.core.options import option
from engine.core.settings import Settings
from engine.data.model_file import ModelFile
from engine.data.plain_text import words_of
from engine.data.senses import (
    PARTS_OF_SPEECH,
    SenseInstance,
    SensePassage,
    is_sense_corpus,
    read_keys,
    read_passages,
    split_lemma,
)
from engine.data.source import Source
from engine.data.texts import read_texts
from engine.data.vectors import read_vectors
from engine.data.wordnet import read_wordnet
from engine.learning.settings import TrainSettings
from engine.metrics.labels import Counts, counts_by_name
from engine.models.encoder.model import load_encoder
from engine.models.sense.encoder_model import EncoderSenseModel
from engine.models.sense.encoder_training import EncoderSenseTrainer
from engine.models.sense.inventory import inventory_of
from engine.models.sense.lexicon import DIMENSIONS, gloss_texts, gloss_vectors, lexicon_of
from engine.models.sense.model import SenseModel
from engine.models.sense.scorer import SenseScorer
from engine.models.sense.training import SenseTrainer
from engine.models.sense.use_case import WordUse
from engine.tasks.label_tables import counts_table
from engine.tasks.task import EncoderOptions, Prediction, Report, Task, Training

_TRAIN = ("train",)
_WORDS_AT_ONCE = 10_000
_WORDS_FOR_A_LAB = 1000
_MOST_WORDS_LISTED = 20


@dataclass(frozen=True)
class SenseOptions(EncoderOptions):
    keys: str | None = option(
        None,
        "The right answers, if they are not in the XML or beside it.",
        commands=("train", "eval", "explore"),
    )
    word: str | None = option(
        None, "The word to look at, or its number in the sentence.", commands=("explore",)
    )
    format: str | None = option(
        None, "For when the file's name does not say.", choices=("xml", "text"), commands=("predict",)
    )
    wordnet: str | None = option(
        None,
        "A folder of WordNet's files, for senses that the data lacks, glosses and names.",
        commands=_TRAIN,
    )
    vectors: str | None = option(
        None, "A word2vec or GloVe text file, in place of vectors built from the data.", commands=_TRAIN
    )
    dimensions: int | None = option(
        None,
        "Of the vectors: 200, or 100 if built from under 500,000 words.",
        low=1,
        high=1000,
        commands=_TRAIN,
    )
    vocabulary: int = option(50_000, "The most words that get a vector.", low=1, commands=_TRAIN)
    collocations: bool = option(True, "Add the exact words around as features.", commands=_TRAIN)
    max_collocations: int = option(2_000_000, "The most collocations to keep.", low=1, commands=_TRAIN)
    words: str | None = option(None, "A file that lists the only lemmas to learn.", commands=_TRAIN)
    examples: str | None = option(None, "More sense-tagged text, to add to the data.", commands=_TRAIN)
    prior_weight: float = option(
        1.0,
        "Scales how much a sense's frequency counts. Lower it for text unlike the data.",
        low=0,
        high=1,
        commands=_TRAIN,
    )
    ignore_pos: bool = option(
        False, "Let a word's noun and verb senses compete, as they must in untagged text.", commands=_TRAIN
    )


class SenseTask(Task[SenseScorer, SenseOptions]):
    name, default_model = "sense", "en-senses"
    options = SenseOptions

    def build(self, file: ModelFile) -> SenseScorer:
        kind = EncoderSenseModel if "encoder" in file.header else SenseModel
        return kind.from_file(file)

    def training(
        self, data: Source, dev: Source | None, options: SenseOptions, settings: TrainSettings
    ) -> Training:
        held_out = list(_tagged(dev, SenseOptions(options.encoding))) if dev else []
        passages = list(_tagged(data, options))
        if options.examples:
            passages += _tagged(options.source(options.examples), SenseOptions(options.encoding))
        return training_on(passages, held_out, options, settings.seed)

    def predict(
        self,
        model: SenseScorer,
        source: Source,
        options: SenseOptions,
        decoder: str | None,
        settings: Settings,
    ) -> Iterator[Prediction]:
        is_xml = options.format == "xml" if options.format else is_sense_corpus(source)
        answered = unknown = 0
        for use, keys, scores in scored_uses(model, passages_in(model, source, is_xml)):
            if keys:
                answered += 1
                yield _prediction(model, use, keys, scores, is_xml)
            else:
                unknown += 1
        if unknown:
            progress.note(
                f"{unknown:,} instances are of words that the model does not know, and get no answer."
            )
        elif not answered:
            progress.note("The text has no word whose senses this model tells apart.")

    def evaluate(
        self, model: SenseScorer, gold: Source, options: SenseOptions, decoder: str | None, settings: Settings
    ) -> Report:
        answers = list(_answers(model, _tagged(gold, options)))
        firsts = ((use, next(iter(model.inventory.senses_of(use.lemma)), None)) for use, _ in answers)
        report, baseline = _report(answers), _counted(firsts)[0].recall
        summary = [*report.summary, f"always giving the commonest sense would score {baseline:.2%}"]
        return Report({**report.figures, "first_sense_accuracy": baseline}, summary, report.tables)

    def evaluate_file(self, gold: Source, predicted: Source, options: SenseOptions) -> Report:
        uses, answers = (
            [use for passage in _tagged(gold, options) for use in passage.uses],
            read_keys(predicted),
        )
        known = {use.id: use.senses for use in uses}
        for name, keys in answers.items():
            if name not in known:
                raise predicted.error(f"{gold} has no instance '{name}'.")
            if len(keys) > 1 and not set(keys) <= set(known[name]):
                raise predicted.error(f"the instance '{name}' has {len(keys)} answers. Give one.")
        return _report([(use, answers.get(use.id, (None,))[0]) for use in uses])

    def case(self, model: SenseScorer, text: str, options: SenseOptions) -> Case:
        words = words_of(text)
        limits.LAB_LENGTH.check(len(words), "The text")
        uses = model.inventory.uses_in(words)
        use = _picked(model, words, uses, options.word)
        passage = SensePassage(words, [use])
        ((_, keys, scores),) = model.scores([passage])
        others = [one.start for one in uses if one is not use]
        return WordUse(model, passage, use, others).case(keys, scores, text)

    def cases(self, model: SenseScorer, source: Source, options: SenseOptions) -> Iterator[Case]:
        """The instances whose senses the model tells apart."""
        passages = passages_in(model, source, is_sense_corpus(source))
        if options.keys:
            passages = read_passages(source, options.source(options.keys))
        for batch in batches(passages, _WORDS_FOR_A_LAB, lambda passage: len(passage.words)):
            owners = (passage for passage in batch for _ in passage.uses)
            for passage, (use, keys, scores) in zip(owners, model.scores(batch), strict=True):
                if len(keys) > 1:
                    yield WordUse(model, passage, use).case(keys, scores)


def _picked(
    model: SenseScorer, words: list[str], uses: list[SenseInstance], wanted: str | None
) -> SenseInstance:
    """The word that was asked for, or else the rarest that has several senses."""
    if not uses:
        known = ", ".join([word for word in reversed(model.inventory.forms) if word.isalpha()][:12])
        raise DecodelabError(f"This model knows the senses of none of these words. Try one such as: {known}.")
    for use in uses:
        if wanted and wanted.lower() in (words[use.start].lower(), use.lemma, str(use.start + 1)):
            return use
    rarest = uses[int(model.rarities([words[use.start] for use in uses]).argmax())]
    if wanted:
        progress.note(
            f'"{wanted}" is not a word here whose senses are known, so this is "{words[rarest.start]}".'
        )
    return rarest


def training_on(
    passages: list[SensePassage], held_out: list[SensePassage], options: SenseOptions, seed: int
) -> Training:
    trainer = _trainer(passages, options, seed)

    def dev_score(weights: Floats) -> float:
        return _counted(_answers(trainer.model(weights), held_out))[0].recall

    return Training(
        trainer.objective,
        trainer.defaults,
        lambda weights: trainer.model(weights).to_file(),
        dev_score if held_out else None,
        trainer.objective.accuracy,
    )


def _trainer(
    passages: list[SensePassage], options: SenseOptions, seed: int
) -> SenseTrainer | EncoderSenseTrainer:
    words = set(options.source(options.words).text().lower().split()) if options.words else None
    given = read_vectors(options.source(options.vectors)) if options.vectors else None
    wordnet = read_wordnet(Source(options.wordnet)) if options.wordnet else None
    inventory = inventory_of(passages, wordnet, words, options.ignore_pos)
    if not wordnet and len(inventory.senses) > 1000:
        progress.note(
            "Only the words and senses of the data will be known. --wordnet FOLDER adds all others."
        )
    if options.encoder:
        if given:
            raise DecodelabError("Give --vectors or --encoder, not both: an encoder has its own vectors.")
        encoder = load_encoder(options.encoder)
        return EncoderSenseTrainer(
            passages, inventory, encoder, wordnet, options.dimensions or DIMENSIONS, options.prior_weight
        )
    glosses = gloss_texts(wordnet) if wordnet else []
    texts = [passage.words for passage in passages]
    lexicon = lexicon_of(texts + glosses, given, options.dimensions, options.vocabulary, seed)
    meanings = gloss_vectors(wordnet, glosses, lexicon, inventory.ambiguous_keys) if wordnet else None
    most_collocations = options.max_collocations if options.collocations else 0
    return SenseTrainer(passages, inventory, lexicon, meanings, most_collocations, options.prior_weight)


def _tagged(source: Source, options: SenseOptions) -> Iterator[SensePassage]:
    found = False
    for passage in read_passages(source, options.source(options.keys) if options.keys else None):
        found = found or any(use.senses for use in passage.uses)
        yield passage
    if not found:
        raise source.error(
            "no word here is tagged with a sense. If the answers are in another file, use --keys."
        )


def passages_in(model: SenseScorer, source: Source, is_xml: bool) -> Iterator[SensePassage]:
    """A corpus's own instances or, in plain text, every word that has several senses."""
    if is_xml:
        yield from read_passages(source)
        return
    for number, sentence in enumerate(read_texts(source, None, by_sentences=True), 1):
        yield SensePassage(sentence.words, model.inventory.uses_in(sentence.words, f"s{number}."))


def scored_uses(
    model: SenseScorer, passages: Iterable[SensePassage]
) -> Iterator[tuple[SenseInstance, list[str], Floats]]:
    done = 0
    for batch in batches(passages, _WORDS_AT_ONCE, lambda passage: len(passage.words)):
        yield from model.scores(batch)
        done += len(batch)
        progress.report("Choosing senses", done)


def _answers(
    model: SenseScorer, passages: Iterable[SensePassage]
) -> Iterator[tuple[SenseInstance, str | None]]:
    return (
        (use, keys[scores.argmax()] if keys else None) for use, keys, scores in scored_uses(model, passages)
    )


def _counted(answers: Iterable[tuple[SenseInstance, str | None]]) -> tuple[Counts, dict[str, Counts]]:
    """In all, and by word or, where there are many words, by part of speech."""
    outcomes = [(use.lemma, key in use.senses, key is not None) for use, key in answers if use.senses]
    if len({lemma for lemma, _, _ in outcomes}) > _MOST_WORDS_LISTED:
        outcomes = [
            (PARTS_OF_SPEECH.get(split_lemma(lemma)[1], "other"), hit, said) for lemma, hit, said in outcomes
        ]
    right = Counter(name for name, is_right, _ in outcomes if is_right)
    given = Counter(name for name, _, is_given in outcomes if is_given)
    gold = Counter(name for name, _, _ in outcomes)
    return Counts(right.total(), given.total(), gold.total()), counts_by_name(right, given, gold)


def _report(answers: list[tuple[SenseInstance, str | None]]) -> Report:
    total, groups = _counted(answers)
    summary = [f"accuracy {total.recall:.2%} ({total.right:,} of {total.gold:,} instances)"]
    if total.predicted < total.gold:
        scores = f"precision is {total.precision:.2%} and F1 {total.f1:.2%}"
        summary.append(f"{total.gold - total.predicted:,} got no answer, so {scores}")
    figures = {"accuracy": total.recall, **total.figures(), "answered": total.predicted}
    by_group = {name: counts.recall for name, counts in groups.items()}
    return Report({**figures, "accuracy_by_group": by_group}, summary, [counts_table("", "words", groups)])


def _prediction(
    model: SenseScorer, use: SenseInstance, keys: list[str], scores: Floats, as_key: bool
) -> Prediction:
    best = keys[scores.argmax()]

    def text() -> str:
        if as_key:
            return f"{use.id} {best}\n"
        return f"{use.id}\t{use.lemma}\t{best}\t{softmax(scores).max():.2f}\t{model.inventory.name(best)}\n"

    def record() -> dict[str, object]:
        shares = softmax(scores)
        ranked = {keys[one]: float(shares[one]) for one in np.argsort(-scores, kind="stable")}
        name = model.inventory.name(best)
        return {"id": use.id, "lemma": use.lemma, "sense": best, "name": name, "probabilities": ranked}

    return Prediction(text, record)
