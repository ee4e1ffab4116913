"""What each stage of `annotate` adds to a document. A stage that is not asked for imports nothing."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.core.arrays import softmax
from engine.core.settings import Settings
from engine.data.document import Document, Mention
from engine.library.annotated import AnnotatedSpan, AnnotatedText

if TYPE_CHECKING:
    from engine.models.coref.model import CorefModel
    from engine.models.linker.model import Linker
    from engine.models.parser.parser import Parse, Parser
    from engine.models.tagger.scorer import TagScorer
    from engine.tasks.coref import CorefOptions
    from engine.tasks.link import LinkOptions
    from engine.tasks.parse_options import ParseOptions
    from engine.tasks.tag_options import TagOptions


_TYPE_OF_LABEL = {"PER": "person", "LOC": "place", "ORG": "organization"}
# The name tagger errs about as often as the linker does, so its label settles only the close calls.
_CLASH_COST = 2.0


class Draft(NamedTuple):
    document: AnnotatedText
    parses: list[Parse]
    """Kept for coreference, which learned from the parser's own tags."""


class DraftSentence(NamedTuple):
    draft: Draft
    span: AnnotatedSpan


def _words(sentences: list[DraftSentence]) -> list[list[str]]:
    return [[token.text for token in one.span.tokens] for one in sentences]


def add_tags(sentences: list[DraftSentence], tagger: TagScorer, options: TagOptions) -> None:
    from engine.models.tagger.confidence import sure_labellings

    answers = sure_labellings(tagger, _words(sentences), not options.unconstrained)
    for (_, span), answer in zip(sentences, answers, strict=True):
        for token, label, confidence in zip(span.tokens, answer.labels, answer.confidences, strict=True):
            token.upos, token.confidence = label, confidence


def add_names(sentences: list[DraftSentence], tagger: TagScorer, options: TagOptions) -> None:
    from engine.models.tagger.confidence import sure_labellings

    answers = sure_labellings(tagger, _words(sentences), not options.unconstrained)
    for ((document, _), span), answer in zip(sentences, answers, strict=True):
        first = span.tokens[0].position
        for (start, end, label), confidence in answer.spans:
            name = document.span(first + start, first + end, label=label, confidence=confidence)
            document.entities.append(name)


def add_trees(sentences: list[DraftSentence], parser: Parser, options: ParseOptions) -> None:
    from engine.models.parser.confidence import sure_parses

    for (draft, span), (parse, sure) in zip(sentences, sure_parses(parser, _words(sentences)), strict=True):
        draft.parses.append(parse)
        for token, head, relation, confidence in zip(
            span.tokens, parse.heads, parse.labels, sure, strict=True
        ):
            token.head, token.relation, token.head_confidence = head, relation, confidence


def add_clusters(draft: Draft, model: CorefModel, options: CorefOptions) -> None:
    from engine.tasks.coref import analysed_trees, resolved, with_parses

    document = draft.document
    parsed = with_parses(Document("", document.blank_rows, []), draft.parses)
    analysis = analysed_trees(model, parsed, options).analysis
    scores, rows = analysis.scores, {one.span: row for row, one in enumerate(analysis.pairs.mentions.spans)}
    for entity in Document("", [], resolved(analysis, None, Settings())).entities():
        if len(entity) == 1:
            continue
        members = [rows[mention.span] for mention in entity]
        agrees = np.isin(scores.antecedents[members], members)
        agrees[1:, 0] = False  # Choice 0, which names the mention itself, is to have no antecedent.
        shares = (softmax(scores.links[members]) * agrees).sum(axis=1).clip(0, 1).tolist()
        document.clusters.append(
            [document.span(*one.span, confidence=share) for one, share in zip(entity, shares, strict=True)]
        )


def add_links(draft: Draft, linker: Linker, options: LinkOptions) -> None:
    """The names in one cluster get one link, so that "Lovelace" gains from "Ada Lovelace"."""
    document = draft.document
    if not document.entities:
        return
    cluster_of = {
        one.positions: number for number, cluster in enumerate(document.clusters) for one in cluster
    }
    groups: dict[object, list[AnnotatedSpan]] = {}
    for name in document.entities:
        groups.setdefault((name.label, cluster_of.get(name.positions, name.text)), []).append(name)
    entities = [[Mention(*name.positions, "") for name in names] for names in groups.values()]
    linking = linker.link(Document("", document.blank_rows, []), entities)
    for number, names in enumerate(groups.values()):
        entries = linking.options(number)
        clashes = [entry is not None and _contradicts(entry.type, names[0].label) for entry in entries]
        chances = softmax(linking.scores(number) - np.where(clashes, _CLASH_COST, 0))
        best = entries[int(chances.argmax())]
        for name in names:
            name.link, name.link_confidence = best.identifier if best else None, float(chances.max())


def _contradicts(entry_type: str, label: str | None) -> bool:
    """As a river does a name that is labelled as a person. Other types and labels say nothing."""
    return (
        label in _TYPE_OF_LABEL
        and entry_type in _TYPE_OF_LABEL.values()
        and entry_type != _TYPE_OF_LABEL[label]
    )


SENTENCE_STEPS: dict[str, Callable[..., None]] = {"tag": add_tags, "ner": add_names, "parse": add_trees}
DOCUMENT_STEPS: dict[str, Callable[..., None]] = {"coref": add_clusters, "link": add_links}
