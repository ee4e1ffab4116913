"""Coreference: which mentions refer to the same thing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING

from engine.core import limits, progress
from engine.core.arrays import Floats
from engine.core.batching import batches
from engine.core.case import Case
from engine.core.errors import DecodelabError
from engine.core.kernel import repeated
from engine.core.options import option
from engine.core.settings import Settings
from engine.data.conllu import DEPREL, HEAD, UPOS
from engine.data.document import Document, Mention, Span
from engine.data.documents import (
    FORMATS,
    DocumentWriter,
    as_conllu,
    document_record,
    format_of,
    read_documents,
)
from engine.data.model_file import ModelFile
from engine.data.plain_text import sentences_of
from engine.data.ready import cards
from engine.data.source import Source
from engine.data.treebank import check_length, tree_of
from engine.inference.table import run_decoder
from engine.learning.settings import TrainSettings
from engine.metrics.coreference import METRICS, CorefTally
from engine.models.coref.mentions import Candidates, MentionPairs
from engine.models.coref.model import Analysis, CorefDetail, CorefModel
from engine.models.coref.training import RANKER_DEFAULTS, CorefTraining, gold_entities
from engine.models.coref.words import Words
from engine.tasks.table import task_named
from engine.tasks.task import (
    EncoderOptions,
    Prediction,
    Report,
    Table,
    Task,
    TaskOptions,
    Training,
    across_texts,
)

if TYPE_CHECKING:
    from engine.models.encoder.model import Encoder
    from engine.models.parser.parser import Parse, Parser

DEFAULT_DECODER = "greedy"
DEFAULT_LINK_BONUS = 1.2
LINK_BONUS_WITH_ENCODER = 0.5
LARGE_PARSER = "en-parse-large"
# Well within what an encoder remembers, so that its one pass serves both the parser and the ranker.
_WORDS_AT_ONCE = 8_000


@dataclass(frozen=True)
class DocumentOptions(TaskOptions):
    format: str | None = option(
        None,
        "The input's format, if its name does not say: CorefUD, CoNLL-2012 columns or plain text.",
        choices=FORMATS,
        commands=("train", "predict", "eval"),
    )

    def annotated(self, source: Source) -> list[Document]:
        """The documents of a file that must mark mentions."""
        format = format_of(source, self.format, annotated=True)
        documents = [as_conllu(document, format) for document in read_documents(source, format)]
        if not any(document.mentions for document in documents):
            raise source.error("no mention is marked here, by Entity= or by brackets in the last column.")
        return documents


@dataclass(frozen=True)
class CorefOptions(DocumentOptions, EncoderOptions):
    write: str | None = option(
        None, "The output's format, if not the input's.", choices=FORMATS[:2], commands=("predict",)
    )
    gold_trees: bool = option(
        False, "Use the file's own tags and trees, not the parser's.", commands=("train", "predict", "eval")
    )
    parser: str | None = option(None, "The parser: a ready model's name or a file.")
    singletons: bool = option(False, "Score entities of one mention too.", commands=("eval",))
    link_bonus: float | None = option(
        None,
        "How much to favour a link over a new entity; the model's own unless told.",
        low=-100,
        high=100,
        notches=(-2, -1, 0, 0.5, 1, 1.5, 2, 3, 5),
        commands=("train", "predict", "eval", "explore"),
    )


class CorefTask(Task[CorefModel, CorefOptions]):
    name, kind, default_model = "coref", "clusters", "en-coref"
    options = CorefOptions

    def build(self, file: ModelFile) -> CorefModel:
        return CorefModel.from_file(file)

    def training(
        self, data: Source, dev: Source | None, options: CorefOptions, settings: TrainSettings
    ) -> Training:
        encoder, parser, bonus = None, None, DEFAULT_LINK_BONUS
        if options.encoder:
            from engine.models.encoder.model import load_encoder

            encoder, bonus = load_encoder(options.encoder), LINK_BONUS_WITH_ENCODER
            # One pass of the encoder then serves the parser too.
            parser = LARGE_PARSER if options.encoder == cards()[LARGE_PARSER]["encoder"] else None
        if options.link_bonus is not None:
            bonus = options.link_bonus
        options = replace(options, parser=options.parser or parser)
        documents = _parsed_corpus(data, options, encoder)
        held_out = _parsed_corpus(dev, options, encoder) if dev else []
        stages = CorefTraining(documents, settings, encoder)

        @cache
        def found(words: Words) -> MentionPairs:
            return stages.finder.find(Candidates(words))

        def conll_f1(corpus: Sequence[tuple[Document, Words]], weights: Floats) -> float:
            model, tally = stages.model(weights, bonus, parser), CorefTally()
            for document, words in corpus:
                answer = resolved(Analysis(model, found(words)), None, Settings())
                tally.add(_spans(document.mentions), _spans(answer))
            return tally.conll_f1

        return Training(
            stages.ranker.objective,
            RANKER_DEFAULTS,
            lambda weights: stages.model(weights, bonus, parser).to_file(),
            partial(conll_f1, held_out) if dev else None,
            partial(conll_f1, documents),
            "CoNLL F1",
        )

    def predict(
        self,
        model: CorefModel,
        source: Source,
        options: CorefOptions,
        decoder: str | None,
        settings: Settings,
    ) -> Iterator[Prediction]:
        format = format_of(source, options.format)
        return _predictions(model, read_documents(source, format), source, format, options, decoder, settings)

    def predict_texts(
        self,
        model: CorefModel,
        texts: Sequence[str],
        options: CorefOptions,
        decoder: str | None,
        settings: Settings,
    ) -> list[list[Prediction]]:
        format = options.format or "text"

        def predict(documents: Iterable[Document], source: Source) -> Iterator[Prediction]:
            return _predictions(model, documents, source, format, options, decoder, settings)

        return across_texts(texts, partial(read_documents, format=format), predict)

    def evaluate(
        self, model: CorefModel, gold: Source, options: CorefOptions, decoder: str | None, settings: Settings
    ) -> Report:
        tally, documents = CorefTally(options.singletons), options.annotated(gold)
        proposed = kept = wanted = 0
        for number, document in enumerate(documents):
            progress.report("Resolving documents", number, len(documents))
            analysis = analysed(model, document, gold, options).analysis
            key = _spans(document.mentions)
            tally.add(key, _spans(resolved(analysis, decoder, settings)))
            scored = {span for entity in key if len(entity) > 1 or options.singletons for span in entity}
            mentions = analysis.pairs.mentions
            proposed += len(scored & {one.span for one in mentions.candidates.spans})
            kept += len(scored & {one.span for one in mentions.spans})
            wanted += len(scored)
        report = _report(tally)
        stages = {"proposed": proposed / max(1, wanted), "kept": kept / max(1, wanted)}
        trees = "the file's" if options.gold_trees else "predicted"
        line = f"of the gold mentions, {stages['proposed']:.2%} were proposed and {stages['kept']:.2%} kept"
        figures = report.figures | {"mention_recall_by_stage": stages, "gold_trees": options.gold_trees}
        return Report(figures, [*report.summary, f"{line}, from {trees} trees"], report.tables)

    def evaluate_file(self, gold: Source, predicted: Source, options: CorefOptions) -> Report:
        tally = CorefTally(options.singletons)
        for key, response in paired_documents(gold, predicted, options):
            tally.add(_spans(key.mentions), _spans(response.mentions))
        return _report(tally)

    def case(self, model: CorefModel, text: str, options: CorefOptions) -> Case:
        return _case(model, typed_document(text), Source("the text"), options)

    def cases(self, model: CorefModel, source: Source, options: CorefOptions) -> Iterator[Case]:
        format = format_of(source, options.format)
        for document in read_documents(source, format):
            yield _case(model, as_conllu(document, format), source, options)


def _predictions(
    model: CorefModel,
    documents: Iterable[Document],
    source: Source,
    format: str,
    options: CorefOptions,
    decoder: str | None,
    settings: Settings,
) -> Iterator[Prediction]:
    writer, options = DocumentWriter(format, options.write or format), _for_model(options, model)
    for batch in document_batches(documents, source):
        with_all_trees = with_trees([as_conllu(document, format) for document in batch], source, options)
        for document, parsed in zip(batch, with_all_trees, strict=True):
            if format == "text":
                # Plain text has no annotation to keep, so it is given the trees that were found.
                document.sentences[:] = parsed.sentences
            mentions = resolved(analysed_trees(model, parsed, options).analysis, decoder, settings)
            yield Prediction(
                partial(writer.written, document, mentions, parsed),
                partial(document_record, document, mentions),
                partial(writer.pieces, document, mentions, parsed),
            )


def typed_document(text: str) -> Document:
    if not (sentences := sentences_of(text)):
        raise DecodelabError("The text has no words. Type a sentence or two.")
    return Document("", sentences, [])


@cache
def _parser(name: str | None) -> Parser:
    parser: Parser = task_named("parse").load(name)
    parser.tag_columns = ("upos",)
    return parser


def check_document_length(words: int) -> None:
    limits.DOCUMENT_LENGTH.check(words, "The document", "Split it into several.")


def document_batches(documents: Iterable[Document], source: Source) -> Iterator[list[Document]]:
    """Short documents are parsed together, which is several times as fast."""
    return batches(documents, _WORDS_AT_ONCE, lambda one: one.offsets[-1], growing=source.is_pipe)


def with_trees(documents: Sequence[Document], source: Source, options: CorefOptions) -> list[Document]:
    """The documents with the tags and trees that coreference is to use."""
    for document in documents:
        check_document_length(document.offsets[-1])
    sentences = [sentence for document in documents for sentence in document.sentences]
    if options.gold_trees:
        for sentence in sentences:
            tree_of(sentence, source)
        return list(documents)
    for sentence in sentences:
        check_length(sentence, source)
    parses = iter(_parser(options.parser).parse([sentence.words for sentence in sentences]))
    return [with_parses(one, list(islice(parses, len(one.sentences)))) for one in documents]


def with_parses(document: Document, parses: Sequence[Parse]) -> Document:
    sentences, written = [], cache(str)
    for sentence, parse in zip(document.sentences, parses, strict=True):
        if "upos" not in parse.tags:
            raise DecodelabError("Coreference needs a parser that was trained with UPOS tags.")
        columns = {UPOS: parse.tags["upos"], HEAD: list(map(written, parse.heads)), DEPREL: parse.labels}
        sentences.append(sentence.with_columns(columns))
    return replace(document, sentences=sentences)


def analysed(model: CorefModel, document: Document, source: Source, options: CorefOptions) -> CorefDetail:
    """The document parsed, with its mentions found and their links scored."""
    return analysed_trees(model, with_trees([document], source, _for_model(options, model))[0], options)


def _for_model(options: CorefOptions, model: CorefModel) -> CorefOptions:
    return replace(options, parser=options.parser or model.parser)


def analysed_trees(model: CorefModel, parsed: Document, options: CorefOptions) -> CorefDetail:
    if options.link_bonus is not None:
        model = replace(model, link_bonus=options.link_bonus)
    return CorefDetail(parsed, model.analyse(Words(parsed.sentences)))


def resolved(analysis: Analysis, decoder: str | None, settings: Settings) -> list[Mention]:
    """The mentions with their entities, as a decoder clusters them."""
    scores = analysis.scores
    with repeated(len(scores)):
        run = run_decoder(scores, decoder or DEFAULT_DECODER, settings)
    return analysis.mentions(run.best.output)


def paired_documents(
    gold: Source, predicted: Source, options: DocumentOptions
) -> Iterator[tuple[Document, Document]]:
    """Each gold document with its predicted one: by name if the names match, and otherwise in order."""
    keys, format = options.annotated(gold), format_of(predicted, options.format, annotated=True)
    responses = list(read_documents(predicted, format))
    if len(keys) != len(responses):
        raise predicted.error(f"there are {len(responses):,} documents here, and {len(keys):,} in {gold}.")
    named = {document.name: document for document in responses}
    if sorted(named) == sorted(key.name for key in keys):
        responses = [named[key.name] for key in keys]
    for key, response in zip(keys, responses, strict=True):
        if len(key.words) != len(response.words):
            raise predicted.error(
                f"the document '{response.name}' has {len(response.words):,} words here, "
                f"and {len(key.words):,} in {gold}."
            )
        yield key, response


def _parsed_corpus(
    source: Source, options: CorefOptions, encoder: Encoder | None
) -> list[tuple[Document, Words]]:
    documents, corpus = options.annotated(source), []
    if encoder:
        # Once stored, the vectors are found by the parser and by every later stage.
        encoder.vectors([sentence.words for one in documents for sentence in one.sentences], keep=True)
    for number, document in enumerate(documents):
        progress.report(f"Parsing {source}", number, len(documents))
        corpus.append((document, Words(with_trees([document], source, options)[0].sentences)))
    return corpus


def _spans(mentions: Sequence[Mention]) -> list[list[Span]]:
    return [[one.span for one in entity] for entity in Document("", [], list(mentions)).entities()]


def _case(model: CorefModel, document: Document, source: Source, options: CorefOptions) -> Case:
    detail = analysed(model, document, source, options)
    analysis = detail.analysis
    text = document.name or " ".join(one.comment("text") or " ".join(one.words) for one in document.sentences)
    case = Case(text, analysis.scores, DEFAULT_DECODER, explain=analysis.explain, detail=detail)
    if not document.mentions:
        return case
    try:
        entities = gold_entities(analysis.pairs, {mention.span: mention for mention in document.mentions})
        case = replace(case, gold=analysis.scores.output_for(entities))
    except DecodelabError as problem:
        return replace(case, unreachable=str(problem))
    missed = detail.missed()
    if not missed:
        return case
    more = f" and {len(missed) - 1:,} more" if len(missed) > 1 else ""
    return replace(case, unreachable=f'The mention finder missed "{document.text(missed[0])}"{more}.')


def _report(tally: CorefTally) -> Report:
    figures = tally.figures()
    rows: list[list[str | float]] = [
        [name, *tally.scores(metric).values()] for metric, name in METRICS.items()
    ]
    singletons = "with" if tally.singletons else "without"
    return Report(
        figures | {"singletons": tally.singletons},
        [f"CoNLL F1 {tally.conll_f1:.2%} (exact spans, {singletons} singletons)"],
        [Table("Coreference", ("metric", "precision", "recall", "F1"), rows)],
    )
