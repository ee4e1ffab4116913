"""Running a tagger over a stream of sentences, with any decoder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.core import progress
from engine.core.batching import batches
from engine.core.case import AllowedMoves, Case
from engine.core.chain_scores import ChainScores
from engine.core.errors import DecodelabError
from engine.core.second_process import map_ahead
from engine.core.settings import Settings
from engine.data.label_kinds import BLANK
from engine.data.label_spans import in_scheme, neighbours
from engine.data.offsets import spaced, word_offsets
from engine.data.schemes import closest_scheme
from engine.data.sentence import Sentence
from engine.data.source import STANDARD_INPUT, Source
from engine.data.tagged import Tagged
from engine.inference.chain.packed import PackedChains
from engine.inference.table import run_decoder
from engine.models.tagger.features import Item, words_in
from engine.models.tagger.model import Tagger
from engine.models.tagger.scorer import Labelling, TagScorer
from engine.tasks.tag_files import item_of

if TYPE_CHECKING:
    from engine.models.tagger.confidence import SureLabelling

WORDS_IN_BATCH = 30_000
_SENTENCES_JUDGED = 200


class DecodedSentence(NamedTuple):
    tagged: Tagged
    item: Item
    ranked: list[Labelling]
    """Best first."""
    sure: Callable[[], SureLabelling]
    """The best labels with their confidences, which are found only when they are asked for."""

    def record(self) -> dict[str, Any]:
        """For `--json`."""
        words, sure, sentence = list(words_in(self.item)), self.sure(), self.tagged.sentence
        offsets = word_offsets(sentence) if isinstance(sentence, Sentence) else None
        spans = [
            {
                "text": spaced(words[first:past], offsets and offsets[first:past]),
                "label": label,
                "start": offsets[first][0] if offsets else None,
                "end": offsets[past - 1][1] if offsets else None,
                "positions": [first, past],
                "confidence": confidence,
            }
            for (first, past, label), confidence in sure.spans
        ]
        results = [{"output": labels, "score": score} for labels, score in self.ranked]
        found = {"confidences": sure.confidences, "spans": spans, "results": results}
        return {"words": words, "offsets": offsets, **results[0], **found}


def decode_sentences(
    model: TagScorer,
    sentences: Iterable[Tagged],
    source: Source,
    obey: bool,
    decoder: str | None,
    settings: Settings,
) -> Iterator[DecodedSentence]:
    if isinstance(model, Tagger) and model.skips is not None and decoder is None and settings.k == 1:
        yield from _decode_documents(model, sentences, source, obey)
        return
    decoder = decoder or "viterbi"

    def searched(tagged: Tagged, item: Item, scores: ChainScores) -> DecodedSentence:
        try:
            results = run_decoder(scores, decoder, settings).results
        except DecodelabError as problem:
            raise type(problem)(f"{source.where(tagged.sentence.line)}: {problem}") from None
        ranked = [(scores.write_output(output), score) for output, score in results]
        return DecodedSentence(
            tagged, item, ranked, lambda: _confidences(model, [PackedChains.of(scores)], ranked[:1])[0]
        )

    read = _batches_of_items(model, sentences, source)
    if isinstance(model, Tagger) and decoder == "viterbi" and settings.k == 1:
        # Someone may be waiting at a pipe, and an encoder uses every core by itself.
        alone = source.is_pipe or model.head is not None
        for batch, items, bests in map_ahead(partial(model.best, obey=obey), read, alone):
            yield from _decoded_together(model, batch, items, bests, obey)
    else:
        for batch, items in read:
            yield from map(searched, batch, items, model.chains(items, obey), strict=True)


def _decoded_together(
    model: Tagger, batch: list[Tagged], items: list[Item], bests: list[Labelling], obey: bool
) -> Iterator[DecodedSentence]:
    of_batch = cache(lambda: _confidences(model, model.packed(items, obey), bests))

    def sure(number: int) -> SureLabelling:
        return of_batch()[number]

    for number, (tagged, item, best) in enumerate(zip(batch, items, bests, strict=True)):
        yield DecodedSentence(tagged, item, [best], partial(sure, number))


def _confidences(
    model: TagScorer, packs: Iterable[PackedChains], bests: list[Labelling]
) -> list[SureLabelling]:
    from engine.models.tagger.confidence import with_confidences

    return with_confidences(model, packs, (labels for labels, _ in bests))


def _decode_documents(
    model: Tagger, sentences: Iterable[Tagged], source: Source, obey: bool
) -> Iterator[DecodedSentence]:
    from engine.models.skip_chain import tag_document

    for document in documents_of(sentences):
        items = [item_of(tagged, source, model.inputs) for tagged in document]
        yield from _decoded_together(model, document, items, tag_document(model, items, obey), obey)


def documents_of(sentences: Iterable[Tagged]) -> Iterator[list[Tagged]]:
    """A very long one is cut, so that memory stays flat."""
    document: list[Tagged] = []
    words = 0
    for tagged in sentences:
        if document and (tagged.opens_document or words >= WORDS_IN_BATCH):
            yield document
            document, words = [], 0
        document.append(tagged)
        words += len(tagged.sentence)
    if document:
        yield document


def gold_reader(
    model: TagScorer, sentences: Iterator[Tagged], source: Source
) -> tuple[Callable[[Tagged], list[str]], Iterator[Tagged]]:
    """What gives a sentence's right labels as the model would write them, and all the sentences still."""
    opening = list(islice(sentences, _SENTENCES_JUDGED if model.scheme else 0))
    moves = Counter(pair for tagged in opening for pair in neighbours(tagged.labels or []))
    own, sentences = closest_scheme(moves), chain(opening, sentences)
    if not (scheme := model.scheme) or not own or closest_scheme(moves, [scheme]):
        return lambda tagged: tagged.labels or [], sentences
    progress.note(f"The labels of {source} follow {own}. They are rewritten in the model's scheme, {scheme}.")
    return lambda tagged: in_scheme(tagged.labels or [], scheme, model.labels), sentences


def scored_cases(model: TagScorer, sentences: Iterator[Tagged], source: Source, obey: bool) -> Iterator[Case]:
    gold_of, sentences = gold_reader(model, sentences, source)
    for batch, items in _batches_of_items(model, sentences, source):
        for tagged, item, scores in zip(batch, items, model.chains(items, obey), strict=True):
            yield case_of(model, item, scores, gold_of(tagged))


def case_of(model: TagScorer, item: Item, scores: ChainScores, gold: list[str] | None = None) -> Case:
    rules = AllowedMoves(*model.allowed) if model.allowed else None
    case = Case(" ".join(words_in(item)), scores, "viterbi", explain=model.explain(item), detail=rules)
    if gold is None or set(gold) <= {BLANK, ""}:
        return case
    for position, label in enumerate(gold):
        if label not in model.labels:
            return replace(
                case, unreachable=f"The model has no label {label}, which {scores.place(position)} needs."
            )
    return replace(case, gold=tuple(map(model.labels.index, gold)))


def _batches_of_items(
    model: TagScorer, sentences: Iterable[Tagged], source: Source
) -> Iterator[tuple[list[Tagged], list[Item]]]:
    """From a pipe the batches start small, so that the first answers come at once."""
    inputs, done = model.inputs, 0
    piped = source.name == STANDARD_INPUT
    for batch in batches(sentences, WORDS_IN_BATCH, lambda tagged: len(tagged.sentence), growing=piped):
        yield batch, [item_of(tagged, source, inputs) for tagged in batch]
        done += len(batch)
        progress.report("Tagging sentences", done)
