"""One corpus in every layout, and what is refused or noted. The sentences are made up."""

import csv
import io
import json
import random
from itertools import accumulate, product

import pytest

from engine.core import progress
from engine.core.errors import DecodelabError
from engine.data.conllu import ConlluWriter
from engine.data.label_names import label_names
from engine.data.label_spans import lenient_spans
from engine.data.source import Source
from engine.data.tagged import Hints, labelled, read_tagged

WORDS = [
    "the",
    "dog",
    "Oslo",
    "Mira",
    "left",
    "word",
    "NA",
    "東",
    "né",
    "1/2",
    "7",
    "#",
    "#rain",
    ",",
    ";",
    '"',
    "'",
    "_",
    ".",
]
LABELS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]
NAMES = {str(number): label for number, label in enumerate(LABELS)}


def corpus(seed):
    rng, sentences = random.Random(seed), []
    for _ in range(rng.choice([3, 12, 300])):
        labels = []
        for _ in range(rng.randint(1, 5)):
            kind = rng.choice(["PER", "LOC"])
            labels += rng.choice([["O"], ["O"], [f"B-{kind}"], [f"B-{kind}", f"I-{kind}"]])
        sentences.append(([rng.choice(WORDS) for _ in labels], labels))
    return [*sentences, (["Mira", "Holt", "left"], ["B-PER", "I-PER", "O"])]


def joined(rows, separator, quoting):
    if quoting is None:
        return "".join(separator.join(map(str, row)) + "\n" for row in rows)
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return text.getvalue()


def tables(sentences):
    dialects = [("\t", None), (" ", None), *product(",;\t", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])]
    orders = [
        "word tag",
        "tag word",
        "id word tag",
        "word pos tag",
        "sentence word tag",
        "sentence id word pos tag",
    ]
    for (separator, quoting), order, headed, blanks in product(
        dialects, orders, [True, False], [True, False]
    ):
        names = order.split()
        if not blanks and names[0] not in ("id", "sentence"):
            continue
        rows = [[name.title() for name in names]] if headed else []
        for number, (words, labels) in enumerate(sentences, 1):
            for place, (word, label) in enumerate(zip(words, labels, strict=True), 1):
                cells = {"sentence": number, "id": place, "word": word, "pos": "NN", "tag": label}
                rows.append([cells[name] for name in names])
            rows += [[]] if blanks else []
        yield "a.csv" if separator in ",;" else "a.txt", joined(rows, separator, quoting), Hints()


def with_spans(words, labels):
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    spans = [(starts[start], starts[end] - 1, kind) for start, end, kind in lenient_spans(labels)]
    tokens = [
        {"text": word, "start": at, "end": at + len(word)} for word, at in zip(words, starts, strict=False)
    ]
    return " ".join(words), spans, tokens


def records(sentences):
    texts, split = [with_spans(*sentence) for sentence in sentences], Hints(split=True)

    def studio(text, spans):
        return [{"start": a, "end": b, "text": text[a:b], "labels": [kind]} for a, b, kind in spans]

    yield [{"id": "0", "tokens": words, "ner_tags": labels} for words, labels in sentences], Hints()
    numbered = [{"words": words, "tags": list(map(LABELS.index, labels))} for words, labels in sentences]
    yield numbered, Hints(label_names=NAMES)
    yield [{"sentence": " ".join(words), "labels": " ".join(labels)} for words, labels in sentences], Hints()
    yield [{"id": 1, "text": text, "label": [list(one) for one in spans]} for text, spans, _ in texts], split
    keys = ("start_offset", "end_offset", "label")
    yield (
        [
            {"text": text, "entities": [dict(zip(keys, one, strict=True)) for one in spans]}
            for text, spans, _ in texts
        ],
        split,
    )
    yield [{"text": text, "label": studio(text, spans)} for text, spans, _ in texts], split
    yield (
        [
            {
                "annotations": [{"result": [{"value": one} for one in studio(text, spans)]}],
                "data": {"text": text},
            }
            for text, spans, _ in texts
        ],
        split,
    )
    yield (
        [
            {
                "text": text,
                "tokens": tokens,
                "spans": [{"start": a, "end": b, "label": kind} for a, b, kind in spans],
            }
            for text, spans, tokens in texts
        ],
        Hints(),
    )


def layouts(sentences):
    yield from tables(sentences)
    for objects, hints in records(sentences):
        yield "a.jsonl", "".join(json.dumps(one) + "\n" for one in objects), hints
        yield "a.json", json.dumps(objects, indent=1, ensure_ascii=False), hints
        yield "export", json.dumps({"version": 1, "data": objects}), hints
        if "data" not in objects[0]:
            rows = [list(objects[0]), *(list(one.values()) for one in objects)]
            yield "a.csv", joined(rows, ",", csv.QUOTE_MINIMAL), hints
    for mark, between, after in (
        ("/", " ", "\n"),
        ("/", " ", "\n\n\t"),
        ("/", "\n", "\n\n"),
        ("_", " ", "\n"),
    ):
        lines = [between.join(map(mark.join, zip(*sentence, strict=True))) for sentence in sentences]
        yield "a.txt", after.join(lines), Hints()
    for cells, hints in (
        ("{}\t_\t_\t_\t_\t_\t_", Hints()),
        ("_\t_\t_\t_\t_\t_\tA=b|NE={}", Hints()),
        ("X\t_\t_\t_\t_\t_\tne={}", Hints(column="ne")),
    ):
        blocks = [
            "".join(
                f"{at}\t{word}\t_\t{cells.format(label)}\n"
                for at, (word, label) in enumerate(zip(*one, strict=True), 1)
            )
            for one in sentences
        ]
        yield "a.conll", "\n".join(blocks), hints


@pytest.fixture
def read(tmp_path):
    def sentences(name, text, hints=None, **options):
        (tmp_path / name).write_bytes(text.encode())
        source = Source(str(tmp_path / name))
        return [
            (one.sentence.words, labels)
            for one, labels in labelled(read_tagged(source, hints or Hints(**options)), source)
        ]

    return sentences


@pytest.fixture
def notes():
    class Listener(progress.Watcher):
        def note(self, message):
            heard.append(message)

    heard = []
    with progress.watched_by(Listener()):
        yield heard


@pytest.mark.parametrize("seed", range(6))
def test_one_corpus_reads_the_same_in_every_layout_and_after_it_is_written_back(read, tmp_path, seed):
    sentences = corpus(seed)
    savings = [("", "\n"), ("", "\r\n"), ("\ufeff", "\r\n"), ("", "\r")]
    for number, (name, text, hints) in enumerate(layouts(sentences)):
        mark, ending = savings[(number + seed) % len(savings)]
        assert read(name, mark + text.replace("\n", ending), hints) == sentences, text[:300]
        writer = ConlluWriter()
        again = "".join(
            one.written([(one.labels, [])], writer)
            for one in read_tagged(Source(str(tmp_path / name)), hints)
        )
        assert read(name, again, hints) == sentences, again[:300]


NESTED = "#\tsource\t[2009]\n1\tFC\tB-ORG\tO\n2\tUlm\tI-ORG\tB-LOC\n3\tsiegt\tO\tO\n"
TWO_LISTS = '{"tokens": ["Ulm"], "pos_tags": ["NNP"], "ner_tags": ["B-LOC"]}'
LOWER_CASE = "price cheap\ndish soup\nnone near\nnone me\n\nnone any\nprice dear\ndish rice\n"


@pytest.mark.parametrize(
    ("name", "text", "message", "options", "labels"),
    [
        ("a.tsv", NESTED, "--column 3 or --column 4", {"column": "3"}, ["B-ORG", "I-ORG", "O"]),
        (
            "a.tsv",
            NESTED.replace("B-LOC", "O"),
            "--column 3 or --column 4",
            {"column": "3"},
            ["B-ORG", "I-ORG", "O"],
        ),
        ("a.tsv", "Ulm\tB-LOC\t0.93\nwon\tO\t0.99\n", "--column 2 or", {"column": "2"}, ["B-LOC", "O"]),
        ("a.jsonl", TWO_LISTS, "--column pos_tags or --column ner_tags", {"column": "ner_tags"}, ["B-LOC"]),
        ("a.jsonl", '{"tokens": ["Ulm"], "tags": [3]}', "--label-names", {"label_names": NAMES}, ["B-LOC"]),
        (
            "a.csv",
            "word,gold,label\nUlm,B-LOC,O\n",
            "--column 2 or --column 3",
            {"column": "gold"},
            ["B-LOC"],
        ),
        ("a.txt", LOWER_CASE, "--word-column 2", {"word_column": "2"}, ["price", "dish", "none", "none"]),
    ],
)
def test_two_readings_are_refused_with_the_option_that_settles_it(read, name, text, message, options, labels):
    with pytest.raises(DecodelabError, match=message):
        read(name, text)
    assert read(name, text, **options)[0][1] == labels


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Wort;Etikett\nin;O\nUlm;B-LOC\n"),
        ("a.csv", "sep=;\nin;O\nUlm;B-LOC\n"),
        ("a.csv", "My corpus,\n,\nword,tag\nin,O\nUlm,B-LOC\n"),
        ("a.csv", ",sentence_id,words,labels\n0,0,in,O\n\n1,0,Ulm,B-LOC\n\n"),
        ("a.csv", "tag, word, note\nO, in\nB-LOC, Ulm, a town,,\n"),
        ("a.csv", "tokens,ner_tags\n['in' 'Ulm'],['O' 'B-LOC']\n"),
        ("a.txt", "0 2 in O\n3 6 Ulm B-LOC\n"),
        ("a.txt", "1-1\t0-2\tin\tO\n1-2\t3-6\tUlm\tB-LOC\n"),
        ("a.txt", "1. in O\n2. Ulm B-LOC\n"),
        ("a.txt", "in, O\nUlm, B-LOC\n"),
        ("a.tsv", "0\tin\tO\t_\n1\tUlm\tB-LOC\t_\n"),
        ("a.tsv", "in\tO\nUlm B-LOC\n"),
        ("a.txt", "O -DOCSTART-\n\nO in\nB-LOC Ulm\n"),
        ("a.conllup", "# global.columns = ID FORM NE MISC\n1\tin\tO\tx\n2\tUlm\tB-LOC\ty\n"),
        ("a.txt", "in/IN/O Ulm/NNP/B-LOC"),
        ("a.json", '[["in Ulm", {"entities": [[2, 6, "LOC"]]}]]'),
        ("a.txt", '{"data": "in Ulm", "label": [[3, 6, "LOC"]]}'),
        (
            "a.jsonl",
            '{"text": "no", "spans": [], "answer": "reject"}\n{"text": "in Ulm", "spans": [[3, 6, "LOC"]]}',
        ),
    ],
)
def test_other_ways_of_writing_one_sentence(read, name, text):
    assert read(name, text) == [(["in", "Ulm"], ["O", "B-LOC"])]


@pytest.mark.parametrize(
    "text",
    [
        "id,word,tag\na,in,O\nb,in,O\nb,Ulm,B-LOC\n",
        "word,tag,id\nin,O,1\nin,O,2\nUlm,B-LOC,2\n",
        "1,in,O\n2,in,O\n2,Ulm,B-LOC\n",
        "in,O,1\nin,O,2\nUlm,B-LOC,2\n",
    ],
)
def test_a_sentence_column_of_any_name_and_place(read, text):
    assert [words for words, _ in read("a.csv", text)] == [["in"], ["in", "Ulm"]]


def test_parts_of_speech_before_their_words_and_in_small_letters(read):
    assert read("a.txt", "DT the\nNN dog\n") == [(["the", "dog"], ["DT", "NN"])]
    assert read("ca01", "\n\n\tA/at 1-1/2/cd jury/nn-tl ./.\n") == [
        (["A", "1-1/2", "jury", "."], ["at", "cd", "nn-tl", "."])
    ]


def test_a_few_odd_rows_are_noted_and_many_are_refused(read, notes):
    clean = "in\tO\nUlm\tB-LOC\n\n"
    assert len(read("a.tsv", clean * 60 + "lost\n" + clean + "a\tb\tO\n" + clean)) == 62
    assert "lines 181 and 185: left out 2 odd rows" in notes[0]
    with pytest.raises(DecodelabError, match="line 181: this line has 1 column"):
        read("a.tsv", clean * 60 + ("lost\n" + clean) * 9)


@pytest.mark.parametrize(
    ("text", "spans", "wanted", "note"),
    [
        ("😀😀 in Ulm now", [[8, 11, "X"]], [["Ulm"]], "as a browser counts"),
        ("😀😀 in Ulm now", [[6, 9, "X"]], [["Ulm"]], None),
        ("Go in\r\nUlm now", [[6, 9, "X"]], [["Ulm"]], "CRLF"),
        ("in Ulmer hills", [[3, 6, "X"]], [["Ulm"]], "inside a word"),
        ("FC Ulm won", [[3, 6, "X"], [0, 6, "X"]], [["FC", "Ulm"]], "overlap"),
        ("See Yahoo! Japan now. Go.", [[4, 16, "X"]], [["Yahoo", "!", "Japan"]], None),
        ("他在北京住", [[2, 4, "X"]], [["北", "京"]], None),
    ],
)
def test_spans_of_characters_become_whole_words(read, notes, text, spans, wanted, note):
    sentences = read("a.jsonl", json.dumps({"text": text, "label": spans}))
    assert [
        words[start:end] for words, labels in sentences for start, end, _ in lenient_spans(labels)
    ] == wanted
    assert note in notes[0] if note else len(notes) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"text": "in Ulm", "label": [[3, 9, "X"]]}', "line 1: the span from 3 to 9"),
        (
            '{"text": "in Ulm", "label": [{"start": 0, "end": 2, "text": "Ulm", "labels": ["X"]}]}',
            "says 'Ulm'",
        ),
        ('{"text": "Ana in Ulm", "label": [[0, 2, "X"], [7, 9, "X"]]}', "one letter short"),
        (
            '{"text": "Ulm", "annotations": [{"label": 2, "start_offset": 0, "end_offset": 3}]}',
            "--label-names",
        ),
        ('{"text": "Mira Holt left", "spans": [[0, 2, "X"]]}', "count words"),
        ('{"text": "good film", "label": ["positive"]}', "no labels"),
        ('{"tokens": ["a", "b"], "tags": ["O"]}', "2 words, and 1 labels"),
        ('{"tokens": ["a"], "tags": ["O"]}\n\n{"tokens": [', "line 3: this is not JSON"),
        ('[\n{"tokens": ["a"], "tags": ["O"]},\n7]', "line 3: a record"),
    ],
)
def test_bad_records_are_named(read, text, message):
    with pytest.raises(DecodelabError, match=message):
        read("a.jsonl", text)


@pytest.mark.parametrize(
    "content",
    [
        "O\nB-X\n",
        '["O", "B-X"]',
        '{"B-X": 1, "O": 0}',
        '{"id2label": {"0": "O", "1": "B-X"}}',
        '{"features": {"id": {}, "ner_tags": {"feature": {"names": ["O", "B-X"]}}}}',
    ],
)
def test_label_names_in_a_file(tmp_path, content):
    (tmp_path / "names").write_text(content)
    assert (
        label_names(str(tmp_path / "names"), "utf-8")
        == label_names("O, B-X", "utf-8")
        == {"0": "O", "1": "B-X"}
    )


def test_a_file_of_label_names_that_numbers_nothing_is_refused(cli, tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"tokens": ["Oslo"], "ner_tags": [1]}\n')
    (tmp_path / "names.json").write_text('{"id2label": true}')
    status, _, message = cli("eval", "tag", tmp_path / "rows.jsonl", "--label-names", tmp_path / "names.json")
    assert status == 2 and "no names of labels" in message
