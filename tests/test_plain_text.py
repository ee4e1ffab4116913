import textwrap
from itertools import pairwise

import pytest

from engine.core.errors import DecodelabError
from engine.data.conllu import read_conllu
from engine.data.plain_text import read_text, sentences_of, words_of
from engine.data.source import Source
from engine.data.tokenise import tokenise


def texts(text):
    return [sentence.comment("text") for sentence in sentences_of(text)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I can't, won’t and cannot!", "I ca n't , wo n’t and can not !"),
        ("Ann's dogs' e-mail is well-known...", "Ann 's dogs ' e-mail is well - known ..."),
        ("Dr. Li paid $3,000.50 (5%) at 9:30pm.", "Dr. Li paid $ 3,000.50 ( 5 % ) at 9:30 pm ."),
        (
            "See https://a.example/b?c=1, or ann@a.example.",
            "See https://a.example/b?c=1 , or ann@a.example .",
        ),
        ("'Dogs' in the U.S., e.g. mine :)", "' Dogs ' in the U.S. , e.g. mine :)"),
        ("हिन्दी, cafe\u0301! «Straße» 東京。", "हिन्दी , cafe\u0301 ! « Straße » 東京 。"),
        ("hi👩\u200d🔬🇳🇿", "hi 👩\u200d🔬 🇳🇿"),
    ],
)
def test_words_follow_ud(text, words):
    assert words_of(text) == words.split()


def test_no_character_is_lost():
    text = "".join(chr(code) + "a.'"[code % 4 :] for code in range(1, 0x3100))
    assert "".join(tokenise(text)) == "".join(text.split())


def test_sentences_end_at_stops_but_not_at_abbreviations():
    sentences = [
        "1. Mr. J. Smith left at 5 p.m. on Monday.",
        '"Why?" she asked.',
        "We live in the U.S.",
        "It is big!",
    ]
    assert texts(" ".join(sentences)) == sentences


def test_a_line_is_a_sentence_unless_the_paragraph_is_wrapped():
    lines = ["the quick brown fox jumps over the lazy dog", "fruit flies like a banana more than a pear"]
    assert texts("\n".join(lines)) == lines
    lines = ["Storm closes the old harbour for a second week", "Council agrees to pay for a new lifeboat."]
    assert texts("\n".join(lines)) == lines
    prose = [
        "The committee had met only twice since the storm destroyed the wall that Ann Lee built.",
        "It agreed on Tuesday that the money raised by the schools should go to a new lifeboat.",
    ]
    for width in range(35, 130):
        assert texts(textwrap.fill(" ".join(prose), width)) == prose
    wrapped = textwrap.fill(" ".join(prose * 40), 72)
    assert texts(f"A title\n\n{wrapped}\n\nThe end") == ["A title", *prose * 40, "The end"]


def test_rows_keep_the_spacing_and_read_back():
    _, sentence = sentences_of("Hi\r\n\r\nI don't.")
    rows = [line.split("\t") for line in sentence.written().splitlines()[1:-1]]
    assert [(row[0], row[1], row[9]) for row in rows] == [
        ("1", "I", "_"),
        ("2-3", "don't", "SpaceAfter=No"),
        ("2", "do", "_"),
        ("3", "n't", "_"),
        ("4", ".", "_"),
    ]
    assert sentence.line == 3


def test_split_text_is_left_alone(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("\ufeffdon't stop. 5\u00a0000  \r\n\r\n#\t_".encode())
    assert [one.words for one in read_text(Source(str(path)), split=True)] == [
        ["don't", "stop.", "5\u00a0000"],
        ["#", "_"],
    ]


def test_an_empty_input_is_refused():
    with pytest.raises(DecodelabError, match="no words"):
        words_of(" \t")


def test_word_f1_on_ewt(corpora):
    def spans(words):
        ends = [0]
        for word in words:
            ends.append(ends[-1] + len("".join(word.split())))
        return set(pairwise(ends))

    right = total = 0
    for sentence in read_conllu(Source(str(corpora / "ud-ewt" / "en_ewt-ud-test.conllu.gz"))):
        gold, found = spans(sentence.words), spans(tokenise(sentence.comment("text")))
        right, total = right + 2 * len(gold & found), total + len(gold) + len(found)
    assert right / total >= 0.985


def test_a_sentence_is_written_alike_before_and_after_its_rows_are_made():
    as_columns, as_rows = sentences_of("I can't go. I can't go.")
    as_rows.rows[0][2] = "I"
    lemmas, tags = ["I", *"____"], list("ABCDE")
    changed = as_columns.with_columns({2: lemmas, 3: tags}).with_comments(["# note"])
    assert changed.written() == as_rows.with_column(3, tags).with_comments(["# note"]).written()
    assert changed.rows[3] == ["4", "go", "_", "D", *"_____", "SpaceAfter=No"]
    assert as_columns.column(3) == list("_____")
