"""A sentence's best trees under any decoder, and how they are written out."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from engine.core.arc_scores import ArcScores
from engine.core.arrays import Floats
from engine.core.errors import DecodelabError
from engine.core.run import Result
from engine.core.settings import Settings
from engine.data.conllu import DEPREL, HEAD, TAG_COLUMNS, ConlluWriter
from engine.data.offsets import word_offsets
from engine.data.sentence import Sentence
from engine.data.source import Source
from engine.inference.table import find_marginals, run_decoder
from engine.inference.tree.batch import ranked_results
from engine.models.parser.confidence import head_confidences
from engine.models.parser.parser import EXACT_DECODERS, Parse, Parser, Scored


class RankedParse(NamedTuple):
    parse: Parse
    score: float
    probability: float | None
    """Among the trees that the decoder searches. Found only when there are several parses."""
    remarks: Sequence[str]
    confidences: Callable[[], list[float]]
    """The probability of each head, which is found only when it is asked for."""


class _Search(NamedTuple):
    results: list[Result]
    log_partition: float | None = None
    remarks: Sequence[str] = ()


def ranked_parses(
    model: Parser, sentences: list[Sentence], source: Source, decoder: str | None, settings: Settings
) -> list[list[RankedParse]]:
    """For each sentence, best first."""
    name = decoder or model.decoder

    def finish(numbers: list[int], scored: Scored) -> list[list[RankedParse]]:
        if name in EXACT_DECODERS and settings.k == 1 and not settings.projective:
            best = zip(scored.arcs, scored.best_trees(name, settings.multi_root), strict=True)
            batch = [_Search(ranked_results(arcs, heads[None])) for arcs, heads in best]
        else:
            numbered = zip(scored.arcs, numbers, strict=True)
            batch = [_search(arcs, sentences[number], source, name, settings) for arcs, number in numbered]
        return _labelled(model, scored, batch, settings.multi_root)

    parses = model.in_batches([sentence.words for sentence in sentences], finish)
    return [parses.get(number, []) for number in range(len(sentences))]


def _labelled(
    model: Parser, scored: Scored, batch: list[_Search], multi_root: bool
) -> list[list[RankedParse]]:
    """The batch is labelled a rank at a time. A sentence that has run out of trees repeats its last."""
    parses: list[list[RankedParse]] = [[] for _ in batch]
    for rank in range(max(len(found.results) for found in batch)):
        trees = [found.results[min(rank, len(found.results) - 1)].output for found in batch]
        labelled = model.labelled(scored, trees)
        sure = cache(partial(head_confidences, scored.arcs, labelled, model.temperature, multi_root))
        for place, (found, parse) in enumerate(zip(batch, labelled, strict=True)):
            if rank < len(found.results):
                score, total = found.results[rank].score, found.log_partition
                probability = None if total is None else math.exp(score - total)
                own = partial(_one_of, sure, place)
                parses[place].append(RankedParse(parse, score, probability, found.remarks, own))
    return parses


def _one_of(batch: Callable[[], list[list[float]]], place: int) -> list[float]:
    return batch()[place]


def _search(arcs: Floats, sentence: Sentence, source: Source, decoder: str, settings: Settings) -> _Search:
    try:
        run = run_decoder(ArcScores(arcs, sentence.words), decoder, settings)
    except DecodelabError as problem:
        raise type(problem)(f"{source.where(sentence.line)}: {problem}") from None
    total = find_marginals(run.scores, decoder, settings).log_partition if len(run.results) > 1 else None
    return _Search(run.results, total, run.remarks())


def as_conllu(sentence: Sentence, parses: list[RankedParse], with_tags: bool, writer: ConlluWriter) -> str:
    """A copy of the sentence for each parse."""
    copies = []
    for rank, (parse, score, probability, remarks, _) in enumerate(parses, 1):
        columns = {HEAD: list(map(str, parse.heads)), DEPREL: parse.labels}
        if with_tags:
            columns.update((TAG_COLUMNS[name], tags) for name, tags in parse.tags.items())
        parsed = sentence.with_columns(columns)
        notes = [f"# remark = {remark}" for remark in remarks]
        if probability is not None:
            notes += [f"# rank = {rank}", f"# score = {score:.4f}", f"# probability = {probability:.4g}"]
        copies.append(parsed.with_comments(notes))
    return writer.copies(copies)


def as_record(sentence: Sentence, parses: list[RankedParse]) -> dict[str, Any]:
    results = [
        {"output": parse.heads, "labels": parse.labels, "score": score}
        | ({} if probability is None else {"probability": probability})
        | ({"remarks": remarks} if remarks else {})
        for parse, score, probability, remarks, _ in parses
    ]
    words = {"tokens": sentence.words, "offsets": word_offsets(sentence), **parses[0].parse.tags}
    return words | {"confidences": parses[0].confidences(), "results": results}
