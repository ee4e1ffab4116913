"""Entity linking: which entry of a knowledge base an entity is."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from engine.core.arrays import Floats
from engine.core.case import Case
from engine.core.errors import DecodelabError
from engine.core.options import option
from engine.core.settings import Settings
from engine.data.corefud import with_heads
from engine.data.document import Document, Mention, in_reading_order
from engine.data.documents import DocumentWriter, as_conllu, document_record, format_of, read_documents
from engine.data.knowledge_base import KnowledgeBaseEntry, read_entries, write_entries
from engine.data.model_file import ModelFile
from engine.data.output import check_writable, write_text
from engine.data.source import Source
from engine.learning.settings import TrainSettings
from engine.metrics.labels import score_labels
from engine.models.coref.model import CorefModel
from engine.models.coref.words import Words
from engine.models.linker.baselines import exact_title, most_frequent_link
from engine.models.linker.index import KnowledgeBase, entries_from, title_entry
from engine.models.linker.lookups import Lookups
from engine.models.linker.model import Linker
from engine.models.linker.names import Context
from engine.models.linker.training import a_fifth_of, linker_examples
from engine.models.linker.typer import train_typer
from engine.tasks.coref import (
    CorefOptions,
    CorefTask,
    DocumentOptions,
    document_batches,
    paired_documents,
    resolved,
    typed_document,
    with_trees,
)
from engine.tasks.task import Prediction, Report, Task, Training, across_texts

_WORDS_LISTED = 30
_BASELINES = {"exact_title": exact_title, "most_frequent_link": most_frequent_link}


@dataclass(frozen=True)
class LinkOptions(DocumentOptions):
    kb: str | None = option(
        None, "A knowledge base, in place of the model's: a plain file or a linked corpus."
    )
    titles: str | None = option(
        None,
        "Linked corpora, between commas, whose titles join the knowledge base with no aliases.",
        commands=("train", "predict", "eval"),
    )
    save_kb: str | None = option(None, "Also write the knowledge base to this file.", commands=("train",))
    coref: str | None = option(
        None, "The model that finds entities where none are marked.", commands=("predict", "explore")
    )


class LinkTask(Task[Linker, LinkOptions]):
    name, default_model = "link", "en-link"
    options = LinkOptions

    def build(self, file: ModelFile) -> Linker:
        return Linker.from_file(file)

    def training(
        self, data: Source, dev: Source | None, options: LinkOptions, settings: TrainSettings
    ) -> Training:
        if options.save_kb:
            check_writable(
                options.save_kb, [data.name, dev.name if dev else None, options.kb, *_title_files(options)]
            )
        documents, held_out = _linked(data, options), _linked(dev, options) if dev else []
        contexts, given = list(map(Context, documents)), _given_entries([], options)
        base = KnowledgeBase(entries_from(contexts, given))
        if options.save_kb:
            write_text(options.save_kb, write_entries(base.entries))
        learnable = linker_examples(contexts, given)

        typer = train_typer(contexts)

        def linker(weights: Floats) -> Linker:
            return Linker(learnable.table(weights), base, typer)

        def accuracy(corpus: list[Document], weights: Floats) -> float:
            return score_labels(_wanted(base, corpus), _answers(linker(weights), corpus)).accuracy

        return Training(
            learnable.objective,
            TrainSettings(l2=1.0, max_iterations=100, patience=0),
            lambda weights: linker(weights).to_file(),
            partial(accuracy, held_out) if dev else None,
            partial(accuracy, documents),
        )

    def predict(
        self, model: Linker, source: Source, options: LinkOptions, decoder: str | None, settings: Settings
    ) -> Iterator[Prediction]:
        return _predictions(model, documents_to_link(source, options), source, options)

    def predict_texts(
        self,
        model: Linker,
        texts: Sequence[str],
        options: LinkOptions,
        decoder: str | None,
        settings: Settings,
    ) -> list[list[Prediction]]:
        read = partial(documents_to_link, options=options)
        return across_texts(texts, read, partial(_predictions, model, options=options))

    def evaluate(
        self, model: Linker, gold: Source, options: LinkOptions, decoder: str | None, settings: Settings
    ) -> Report:
        linker, documents = with_knowledge_base(model, options), _linked(gold, options)
        base, hidden = linker.base, a_fifth_of(linker.base)
        wanted = _wanted(base, documents)
        figures: dict[str, Any] = {"accuracy": score_labels(wanted, _answers(linker, documents)).accuracy}
        for name, baseline in _BASELINES.items():
            answers = [
                answer
                for context in map(Context, documents)
                for entity in _linked_entities(context.document)
                for answer in [baseline(base, context.names(entity))] * _linked_count(entity)
            ]
            figures[name] = score_labels(wanted, answers).accuracy
        thinned = score_labels(_wanted(base, documents, hidden), _answers(linker, documents, hidden))
        absent = thinned.per_label.get("")
        found = {name: getattr(absent, name, 0.0) for name in ("precision", "recall", "f1")}
        known = sum(map(bool, wanted)) / len(wanted)
        figures |= {
            "mentions": len(wanted),
            "in_kb": known,
            "not_in_kb": found | {"accuracy": thinned.accuracy},
        }
        summary = [
            f"accuracy {figures['accuracy']:.2%} on {len(wanted):,} linked mentions, in gold entities",
            f"baselines: exact title {figures['exact_title']:.2%}, "
            f"most frequent link {figures['most_frequent_link']:.2%}",
            f'the knowledge base has {known:.2%} of them; for the rest, "not in it" is the right answer',
            f'with a fifth of the titles out: accuracy {thinned.accuracy:.2%}; "not in it" has '
            f"precision {found['precision']:.2%}, recall {found['recall']:.2%}, F1 {found['f1']:.2%}",
        ]
        return Report(figures, summary)

    def evaluate_file(self, gold: Source, predicted: Source, options: LinkOptions) -> Report:
        wanted, answers = [], []
        for key, response in paired_documents(gold, predicted, options):
            given = {mention.span: mention.identity for mention in response.mentions}
            wanted += [mention.identity for mention in key.mentions if mention.identity]
            answers += [given.get(mention.span, "") for mention in key.mentions if mention.identity]
        if not wanted:
            raise gold.error(_NO_LINKS)
        accuracy = score_labels(wanted, answers).accuracy
        summary = [f"accuracy {accuracy:.2%} on {len(wanted):,} linked mentions"]
        return Report({"accuracy": accuracy, "mentions": len(wanted)}, summary)

    def case(self, model: Linker, text: str, options: LinkOptions) -> Case:
        (document,) = with_entities([typed_document(text)], Source("the text"), options)
        lookups = Lookups(with_knowledge_base(model, options), document)
        if not lookups.entities:
            raise DecodelabError(
                "There is no name here to look up. Try a text with a person or a place in it."
            )
        return lookups.case(text)

    def cases(self, model: Linker, source: Source, options: LinkOptions) -> Iterator[Case]:
        linker = with_knowledge_base(model, options)
        for read in documents_to_link(source, options):
            (document,) = with_entities([read], source, options)
            yield Lookups(linker, document).case(document.name or " ".join(document.words[:_WORDS_LISTED]))


_NO_LINKS = "no mention is linked here. `# global.Entity` must name an `identity` field."


def documents_to_link(source: Source, options: LinkOptions) -> Iterator[Document]:
    format = format_of(source, options.format)
    return (as_conllu(document, format) for document in read_documents(source, format))


@lru_cache(maxsize=1)
def _coref(name: str | None) -> CorefModel:
    return CorefTask().load(name)


def with_entities(documents: Iterable[Document], source: Source, options: LinkOptions) -> Iterator[Document]:
    """Each document with its own mentions, or with those that coreference finds if it marks none."""
    for batch in document_batches(documents, source):
        unmarked = [document for document in batch if not document.mentions]
        found = _resolved(unmarked, source, _coref(options.coref)) if unmarked else []
        by_document = dict(zip(unmarked, found, strict=True))
        yield from (by_document.get(document, document) for document in batch)


def _resolved(documents: Sequence[Document], source: Source, model: CorefModel) -> list[Document]:
    found = []
    all_parsed = with_trees(documents, source, CorefOptions(parser=model.parser))
    for document, parsed in zip(documents, all_parsed, strict=True):
        mentions = resolved(model.analyse(Words(parsed.sentences)), None, Settings())
        found.append(replace(with_heads(document, mentions, parsed), mentions=mentions))
    return found


def _predictions(
    model: Linker, documents: Iterable[Document], source: Source, options: LinkOptions
) -> Iterator[Prediction]:
    linker, writer = with_knowledge_base(model, options), DocumentWriter("conllu", "conllu")
    for document in with_entities(documents, source, options):
        entities = document.entities()
        linking = linker.link(document, entities)
        entries = [linking.best(number) for number in range(len(entities))]
        mentions = in_reading_order(
            mention._replace(identity=entry.identifier if entry else "")
            for entity, entry in zip(entities, entries, strict=True)
            for mention in entity
        )
        yield Prediction(
            partial(writer.written, document, mentions),
            partial(_record, document, entries),
            partial(writer.pieces, document, mentions),
        )


def with_knowledge_base(linker: Linker, options: LinkOptions) -> Linker:
    """The linker with the knowledge base that the options ask for."""
    if not (options.kb or options.titles):
        return linker
    return replace(linker, base=KnowledgeBase(_given_entries(linker.base.entries, options)))


def _given_entries(own: Sequence[KnowledgeBaseEntry], options: LinkOptions) -> list[KnowledgeBaseEntry]:
    if options.kb and (source := options.source(options.kb)).suffix == ".conllu":
        own = entries_from(list(map(Context, _linked(source, replace(options, format=None)))))
    elif options.kb:
        own = read_entries(options.source(options.kb))
    entries = {entry.identifier: entry for entry in own}
    for name in _title_files(options):
        for document in _linked(options.source(name), options):
            for identity in filter(None, (mention.identity for mention in document.mentions)):
                entries.setdefault(identity, title_entry(identity))
    return list(entries.values())


def _title_files(options: LinkOptions) -> list[str]:
    return list(filter(None, (options.titles or "").split(",")))


def _linked(source: Source, options: LinkOptions) -> list[Document]:
    documents = options.annotated(source)
    if not any(map(_linked_entities, documents)):
        raise source.error(_NO_LINKS)
    return documents


def _linked_count(entity: Sequence[Mention]) -> int:
    return sum(bool(mention.identity) for mention in entity)


def _linked_entities(document: Document) -> list[list[Mention]]:
    return list(filter(_linked_count, document.entities()))


def _wanted(base: KnowledgeBase, documents: Sequence[Document], hidden: Container[int] = ()) -> list[str]:
    """The right answer for each linked mention, entity by entity; empty if the knowledge base lacks it."""
    numbers = [
        base.number_meant(one.identity)
        for document in documents
        for entity in document.entities()
        for one in entity
        if one.identity
    ]
    return ["" if one is None or one in hidden else base.entries[one].identifier for one in numbers]


def _answers(linker: Linker, documents: Sequence[Document], hidden: Container[int] = ()) -> list[str]:
    answers = []
    for document in documents:
        entities = _linked_entities(document)
        for entity, identifier in zip(
            entities, linker.link(document, entities, hidden).identifiers(), strict=True
        ):
            answers += [identifier] * _linked_count(entity)
    return answers


def _record(document: Document, entries: Sequence[KnowledgeBaseEntry | None]) -> dict[str, Any]:
    links = [entry and {"identifier": entry.identifier, "title": entry.title} for entry in entries]
    return document_record(document, document.mentions) | {"links": links}
