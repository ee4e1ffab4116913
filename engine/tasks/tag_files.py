"""A tagger's input, from a file or from typed text, and its answers written back."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest

from engine.core.errors import DecodelabError
from engine.data.attributes import Attributed
from engine.data.conllu import ConlluWriter
from engine.data.crfsuite import Items
from engine.data.records import JSON_SUFFIXES
from engine.data.sentence import Sentence
from engine.data.source import Source
from engine.data.tagged import Hints, Tagged, labelled, read_tagged
from engine.models.tagger.features import Inputs, Item, WordColumns
from engine.models.tagger.scorer import Labelling, TagScorer
from engine.tasks.tag_options import TagOptions
lazy from engine.data.label_names import label_names
lazy from engine.data.plain_text import words_of
lazy from engine.data.tagged_spans import SpanTagged, in_common

_SENTENCES_JUDGED = 200


def read_sentences(
    source: Source, options: TagOptions, model: TagScorer | None, with_labels: bool, named: bool = False
) -> Iterator[Tagged]:
    """The model, if there is one, helps to tell the layout. `named` is for a command's second file."""
    hints = replace(_hints(options), labelled=with_labels)
    if model:
        hints = replace(
            hints, known_labels=model.labels, trained_column=model.column, inputs=model.inputs.width
        )
        if model.inputs.attributes is not None and source.suffix != ".conllu":
            if source.content and "\t" not in source.content and not options.format:
                raise DecodelabError(
                    "This model reads attributes and not words. Open it with engine.CRF.load."
                )
            hints = replace(hints, format=options.format or "crfsuite")
    return read_tagged(source, hints, named)


def _hints(options: TagOptions) -> Hints:
    given = options.label_names
    names = label_names(given, options.encoding, options.column) if given else None
    return Hints(
        options.format, options.column, options.word_column, options.sentence_column, names, options.split
    )


def feature_columns(sentences: Iterator[Tagged]) -> tuple[list[int], Iterator[Tagged]]:
    """The columns to learn from, counted from the word's, and all the sentences still.

    A column that never changes is a filler, which the text to be tagged need not have.
    """
    read: list[Tagged] = []
    values: dict[int, set[str]] = {}
    for tagged in sentences:
        read.append(tagged)
        for offset in range(1, tagged.further_columns + 1):
            assert isinstance(tagged.sentence, Sentence)
            values.setdefault(offset, set()).update(tagged.sentence.column(tagged.word_column + offset))
        if all(len(seen) > 1 for seen in values.values()):
            break
    return [offset for offset, seen in values.items() if len(seen) > 1], chain(read, sentences)


def read_answers(
    gold: Source, predicted: Source, options: TagOptions
) -> Iterator[tuple[list[str], list[str]]]:
    """The labels of each sentence in both files, which must hold the same words."""
    hints = _hints(options)
    right = labelled(read_tagged(gold, hints), gold)
    opening = list(islice(right, _SENTENCES_JUDGED))
    hints = replace(hints, predicted=True, known_labels={label for _, labels in opening for label in labels})
    if predicted.path.suffix.lower() in (*JSON_SUFFIXES, ".csv"):
        predicted = replace(predicted, like="")
    answers = labelled(read_tagged(predicted, hints, named=True), predicted)
    right = chain(opening, right)
    for wanted, given in zip_longest(right, answers):
        if wanted is None or given is None:
            raise predicted.error(f"this has {'fewer' if wanted else 'more'} sentences than {gold}.")
        one, other = wanted[0], given[0]
        if (
            isinstance(one, SpanTagged)
            and isinstance(other, SpanTagged)
            and one.whole.text == other.whole.text
        ):
            # Each file's spans may have cut the text into other words, so it is taken whole.
            yield from in_common(one.whole, other.whole)
            for tagged, rest in ((one, right), (other, answers)):
                _skip_to_end_of_text(tagged, rest)
        elif _words(one) == _words(other):
            yield wanted[1], given[1]
        else:
            message = f"the words differ from those of {gold.where(one.sentence.line)}."
            raise predicted.error(message, other.sentence.line)


def _skip_to_end_of_text(tagged: Tagged, rest: Iterator[tuple[Tagged, list[str]]]) -> None:
    while isinstance(tagged, SpanTagged) and not tagged.is_last:
        tagged, _ = next(rest)


def _words(tagged: Tagged) -> list[str] | int:
    return len(tagged.sentence) if isinstance(tagged.sentence, Items) else tagged.sentence.words


def item_of(tagged: Tagged, source: Source, inputs: Inputs) -> Item:
    """As much of a sentence as the model reads."""
    sentence, last = tagged.sentence, inputs.columns[-1]
    if isinstance(sentence, Items):
        return sentence.attributes
    if last == 0:
        return sentence.words
    if tagged.tag_column - tagged.word_column in inputs.columns:
        raise source.error("the templates read the column that holds the labels.", sentence.line)
    if tagged.word_column + last >= tagged.width:
        raise source.error(
            f"the templates read column {last} after the word, and there is none.", sentence.line
        )
    return WordColumns([sentence.column(tagged.word_column + column) for column in range(last + 1)])


def typed_item(text: str, inputs: Inputs, split: bool) -> Item:
    if inputs.attributes is not None:
        words = [word.split("|") for word in words_of(text, split=True)]
        item = Attributed.from_pairs([(name, 1.0) for name in word] for word in words)
        if set(item.names).isdisjoint(inputs.attributes):
            raise DecodelabError(
                "This model reads attributes and not words. Open a file of them with --file, or type each "
                f"word as its attributes, joined by |, such as {'|'.join(inputs.attributes[:2])}."
            )
        return replace(item, words=[word[0] for word in words])
    if inputs.width == 1:
        return words_of(text, split)
    further = inputs.width - 1
    rows = [word.rsplit("/", further) for word in words_of(text, split=True)]
    if any(len(row) < inputs.width for row in rows):
        raise DecodelabError(
            f"This model reads {inputs.width} columns. Type each word as word{'/TAG' * further}."
        )
    return WordColumns(list(zip(*rows, strict=True)))


def as_text(tagged: Tagged, ranked: list[Labelling], numbered: bool, conllu: ConlluWriter) -> str:
    """The sentence in the format that it came in; if `numbered`, once for each of its labellings."""
    labellings = [
        (labels, [f"# rank = {rank}", f"# score = {score:.4f}"] if numbered else [])
        for rank, (labels, score) in enumerate(ranked, 1)
    ]
    return tagged.written(labellings, conllu)
